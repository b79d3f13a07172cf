"""From a tacho's raw signal to the times of its pulses, and from those to speeds."""

from __future__ import annotations

import numpy as np

_LEVEL_BLOCKS = 64  # A pulse's height is the third highest of their peaks, so a spike is ignored.
_CHUNK = 2**20  # samples; bounds the memory of an hour's pulse train
_NEIGHBOURS = 15  # intervals; outvotes a few bad pulses in a row, yet follows a run-up
_BOUNCE = 0.15  # of an interval: no mark is that close to the last, but a bouncing contact is
_STRAY = 1.35  # intervals: a pulse whose neighbours are this close lies between two true ones
_JUMP = 0.08  # No shaft gains and loses this share of its speed within a few turns.
_REGULAR = 0.6  # Noise on a dead channel gives far fewer even intervals than this share.


def pulse_times(samples: np.ndarray, fs: float) -> np.ndarray:
    """Seconds at which a pulse train rises, between samples. Ripple does not trigger it twice."""
    blocks = np.array_split(samples, min(_LEVEL_BLOCKS, len(samples)))
    rank = min(2, len(blocks) - 1)
    low = float(np.sort([np.nan_to_num(np.fmin.reduce(block)) for block in blocks])[rank])
    high = float(np.sort([np.nan_to_num(np.fmax.reduce(block)) for block in blocks])[-1 - rank])
    armed_below, fires_above = low + 0.35 * (high - low), low + 0.6 * (high - low)
    found, armed = [np.empty(0)], False
    for start in range(0, len(samples) - 1, _CHUNK):
        chunk = np.nan_to_num(samples[start : start + _CHUNK + 1].astype(np.float64), nan=low)
        above = chunk > fires_above
        rises = np.flatnonzero(above[1:] & ~above[:-1])
        lows = np.cumsum(chunk < armed_below) + armed
        fired = rises[np.diff(lows[rises], prepend=0) > 0]
        armed = bool(lows[-1] > (lows[rises[-1]] if len(rises) else 0))
        between = (fires_above - chunk[fired]) / (chunk[fired + 1] - chunk[fired])
        found.append(start + fired + between)
    return np.concatenate(found) / fs


def running_percentile(values: np.ndarray, width: int, percentile: float = 50) -> np.ndarray:
    """Of each value's `width` neighbours. The median leaves a rise or a fall as it is."""
    from scipy.ndimage import percentile_filter  # Slow to import, and most files have no tacho.

    return percentile_filter(values, percentile, size=width, mode="nearest")


def _usual_intervals(times: np.ndarray) -> np.ndarray:
    # Above the median, as bounces can be half of all intervals.
    intervals = np.diff(times)
    margin = _NEIGHBOURS // 2
    padded = np.pad(intervals, margin, "reflect")
    return running_percentile(padded, _NEIGHBOURS, 62)[margin:-margin]


def debounced(times: np.ndarray) -> np.ndarray:
    """Pulse times without the echoes that follow a pulse at once."""
    return times[np.r_[True, np.diff(times) > _BOUNCE * _usual_intervals(times)]]


def _recounted(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The times without stray pulses, and each one's number, which skips the missed ones."""
    stray = times[2:] - times[:-2] < _STRAY * _usual_intervals(times)[1:]
    kept = times[np.r_[True, ~stray, True]]
    steps = np.maximum(np.rint(np.diff(kept) / _usual_intervals(kept)), 1)
    return kept, np.r_[0, np.cumsum(steps)]


def _rates(times: np.ndarray, counts: np.ndarray, span: int) -> tuple[np.ndarray, np.ndarray]:
    """Pulses a second over `span` pulses from each pulse on, and the middle of each stretch."""
    starts = np.arange(0, len(times), max(1, span // 4))
    ends = np.minimum(np.searchsorted(counts, counts[starts] + span), len(times) - 1)
    whole = counts[ends] - counts[starts] >= span
    starts, ends = starts[whole], ends[whole]
    rates = (counts[ends] - counts[starts]) / (times[ends] - times[starts])
    return (times[starts] + times[ends]) / 2, rates


def pulse_rates(times: np.ndarray, span: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Seconds, and the pulses a second then; None if the pulses are too irregular to be a shaft's.

    Args:
        times: (pulses,) rising, debounced.
        span: The pulses to time together. Over a whole turn, uneven marks cancel.
    """
    span = min(span, len(times) - 1)
    counted = _rates(times, np.arange(len(times)), span)
    recounted = _rates(*_recounted(times), span)
    # Recounting mends missed and stray pulses, but would take very uneven marks for such.
    middles, rates = min((counted, recounted), key=lambda pair: _roughness(pair[1]))
    intervals = np.diff(times)
    repeats = max(
        np.mean(np.abs(np.log(intervals[lag:] / intervals[:-lag])) < 0.25)
        for lag in {1, 2, span}
        if lag < len(intervals)
    )
    plausible = np.abs(rates / running_percentile(rates, _NEIGHBOURS) - 1) < _JUMP
    if min(repeats, plausible.mean()) < _REGULAR:
        return None
    return middles[plausible], rates[plausible]


def _roughness(rates: np.ndarray) -> float:
    return float(np.abs(np.diff(np.log(rates))).mean()) if len(rates) > 1 else np.inf
