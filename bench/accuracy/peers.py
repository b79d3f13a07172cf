"""The peers, untuned. All see recordings at the lowest training rate; crops are standardised."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import signal, stats
from sklearn.ensemble import RandomForestClassifier

from bench.accuracy.tasks import Fold, cut_clips, with_noise
from bench.peers import peer_python
from bjax.recordings.recording import Recording
from bjax.views.envelope_views import SPEED_TOLERANCE

CROP = 2048
CROPS_A_CLASS = 120  # for MiniRocket, twice as many with noise: its transform takes minutes
NOISE_DB = (6, 0, -6)


class Peer(NamedTuple):
    """`rows` turns a recording into rows; `learn(x, y, test, seed, jobs)` gives probabilities."""

    rows: Callable[[Recording], np.ndarray]
    learn: Callable[[np.ndarray, np.ndarray, np.ndarray, int, int], np.ndarray]
    on_clips: bool = False


def crops(recording: Recording) -> np.ndarray:
    frames = np.lib.stride_tricks.sliding_window_view(recording.signal[0], CROP)[::CROP]
    return stats.zscore(frames, axis=1).astype(np.float32)


def log_spectra(recording: Recording) -> np.ndarray:
    return np.log(np.abs(np.fft.rfft(crops(recording) * np.hanning(CROP)))[:, 1:] + 1e-6)


def envelope_features(clip: Recording) -> np.ndarray:
    """After Vieira et al., for each channel: five statistics of the signal as recorded, and the
    envelope's peaks at 20 fault harmonics, within the tolerance that we give a stated speed."""
    bpfo, bpfi, bsf, ftf = np.array(clip.orders) * clip.speed_rpm / 60 * clip.duration
    lines = np.outer([bpfo, bpfi, 2 * bsf, ftf], range(1, 6)).ravel()
    near = np.rint(np.outer(lines, [1 - SPEED_TOLERANCE, 1 + SPEED_TOLERANCE])).astype(int)
    high_pass = signal.butter(4, 500, "highpass", fs=clip.fs, output="sos")
    features = []
    for x in clip.signal - clip.signal.mean(axis=1, keepdims=True):
        envelope = np.abs(signal.hilbert(signal.sosfiltfilt(high_pass, x / x.std())))
        spectrum = np.abs(np.fft.rfft(envelope - envelope.mean())) / len(x)
        peak = abs(x).max()
        features += [x.std(), np.ptp(x), stats.kurtosis(x), stats.skew(x), peak / x.std()]
        features += [spectrum[low : high + 1].max() for low, high in near]
    return np.array([features])


def forest(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int, jobs: int) -> np.ndarray:
    return RandomForestClassifier(random_state=seed, n_jobs=jobs).fit(x, y).predict_proba(test)


def minirocket(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int, jobs: int) -> np.ndarray:
    python = peer_python("aeon", ["aeon"])
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/in.npz", x=x, y=y, test=test, seed=seed, jobs=jobs)
        subprocess.run(
            [python, "-P", Path(__file__).with_name("minirocket.py"), folder], check=True
        )
        return np.load(f"{folder}/out.npy")


def wdcnn(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int, jobs: int) -> np.ndarray:
    from bench.networks import WDCNN, train_and_predict

    return train_and_predict(WDCNN(int(y.max()) + 1), x, y, test, steps=1000, seed=seed)


PEERS = {
    "spectrum-forest": Peer(log_spectra, forest),
    "envelope-forest": Peer(envelope_features, forest, on_clips=True),
    "minirocket": Peer(crops, minirocket),
    "wdcnn": Peer(crops, wdcnn),
}


def _at_rate(recording: Recording, rate: float) -> Recording:
    resampled = signal.resample_poly(recording.signal, round(rate), round(recording.fs), axis=1)
    return replace(recording, signal=resampled, fs=rate)


def answer(
    peer: Peer, noisy: bool, fold: Fold, seed: int, jobs: int
) -> tuple[list[str], np.ndarray]:
    """A clip's probabilities are the mean over its rows."""
    rng = np.random.default_rng(seed)
    rate = min(r.fs for r in fold.train)
    train = [_at_rate(r, rate) for r in fold.train]
    if noisy:
        train += [with_noise(r, snr, rng) for r in train for snr in NOISE_DB]
    if peer.on_clips:
        train = cut_clips(train)
    rows = [peer.rows(r) for r in train]
    labels, y = np.unique([r.label for r in train], return_inverse=True)
    x, y = np.concatenate(rows), np.repeat(y, [len(r) for r in rows])
    most = CROPS_A_CLASS * (2 if noisy else 1) if peer.learn is minirocket else len(y)
    kept = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:most] for c in set(y)])
    test = [peer.rows(_at_rate(clip, rate)) for clip in fold.clips]
    probabilities = peer.learn(x[kept], y[kept], np.concatenate(test), seed, jobs)
    by_clip = np.split(probabilities, np.cumsum([len(r) for r in test])[:-1])
    return labels.tolist(), np.array([p.mean(axis=0) for p in by_clip])
