"""The usual alarm rules. Each learns from a point's first recordings, and alarms on any channel.

Each takes a dict of (recordings, channels, ...) features and gives a flag a recording.
"""

import numpy as np
from scipy import signal, stats
from sklearn.ensemble import IsolationForest

LEARNED = 15
BANDS = 8


def features(recording):
    x = recording.signal - recording.signal.mean(axis=1, keepdims=True, dtype=float)
    rms = x.std(axis=1)
    spectrum = np.abs(np.fft.rfft(x)) ** 2
    high = signal.sosfilt(signal.butter(4, 2000, "high", fs=recording.fs, output="sos"), x)
    envelope = np.abs(np.fft.rfft(np.abs(signal.hilbert(high)))) ** 2
    below_1_khz = envelope[:, 2 : round(1000 * recording.duration)]
    return {
        "rms": rms,
        "shape": np.column_stack([stats.kurtosis(x, axis=1), np.abs(x).max(axis=1) / rms]),
        "bands": _db_in_blocks(spectrum, BANDS),
        "envelope": _db_in_blocks(below_1_khz, 4 * BANDS),
    }


def _db_in_blocks(power, count):
    blocks = np.array_split(power, count, axis=1)
    return 10 * np.log10(np.column_stack([block.mean(axis=1) for block in blocks]))


def in_a_row(flags, count):
    """Of (recordings, channels)."""
    flags = flags & (np.arange(len(flags)) >= LEARNED)[:, None]
    return np.all([np.roll(flags, lag, axis=0) for lag in range(count)], axis=0).any(axis=1) & (
        np.arange(len(flags)) >= LEARNED
    )


def three_sigma(found):
    first = found["rms"][:LEARNED]
    return in_a_row(found["rms"] > first.mean(axis=0) + 3 * first.std(axis=0), 3)


def doubled(found):
    return in_a_row(found["rms"] > 2 * found["rms"][:LEARNED].mean(axis=0), 2)


def cusum(found, slack=3.0, limit=15.0):
    levels = np.log(found["rms"])
    scores = (levels - levels[:LEARNED].mean(axis=0)) / levels[:LEARNED].std(axis=0)
    sums = np.zeros_like(scores)
    for at in range(LEARNED, len(scores)):
        sums[at] = np.maximum(sums[at - 1] + scores[at] - slack, 0)
    return in_a_row(sums > limit, 1)


def isolation_forest(found):
    table = np.concatenate([np.log(found["rms"])[..., None], found["bands"], found["shape"]], 2)
    flags = []
    for rows in table.swapaxes(0, 1):
        scores = IsolationForest(random_state=0).fit(rows[:LEARNED]).score_samples(rows)
        flags.append(scores < scores[:LEARNED].min())
    return in_a_row(np.column_stack(flags), 2)


def growing_baseline(found, deviations=4.0):
    table = np.concatenate([found["bands"], found["envelope"]], axis=2)
    flags = np.zeros(table.shape[:2], bool)
    for at in range(LEARNED, len(table)):
        sound = table[:at][~flags[:at].any(axis=1)]
        flags[at] = (table[at] > sound.mean(axis=0) + deviations * sound.std(axis=0)).any(axis=1)
    return in_a_row(flags, 2)


PEERS = {
    "RMS over mean + 3 SD, three in a row": three_sigma,
    "RMS doubled, two in a row": doubled,
    "CUSUM of log RMS": cusum,
    "isolation forest on levels, kurtosis and crest": isolation_forest,
    "8 bands and the envelope spectrum, growing baseline": growing_baseline,
}
