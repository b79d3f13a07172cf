"""Checks on a recording's quality, and recognising the same signal twice."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator, Sequence

import numpy as np

from bjax.recordings.recording import Recording

_CHUNK = 2**20  # Bounds the temporary arrays of a long recording.
_FLAT_BLOCK = 32  # Even a coarse converter seldom repeats one value so often.
_SHORTEST_FLAT_SECONDS = 0.01  # Longer than the crest of a clipped shaft-rate wave.
_NEIGHBOUR_LEVELS = 8  # Enough to estimate how many samples a level near the extreme holds.
_SKETCH = 512  # Samples that sort out nearly all unlike pairs cheaply.
_SAME_CORRELATION = 0.999  # A copy rounded to 6 bits passes; two takes on a rig do not.


def is_dead(recording: Recording) -> bool:
    """Whether any channel holds one value throughout."""
    return any(samples.min() == samples.max() for samples in recording.signal)


def quality_warnings(recording: Recording) -> list[str]:
    """A line for each channel that is constant, clips or has flat stretches."""
    warnings = []
    for at, samples in enumerate(recording.signal):
        name = recording.channels[at] if recording.channels else f"channel {at + 1}"
        where = f"{name}: " if len(recording.signal) > 1 else ""
        warnings += [where + finding for finding in _findings(samples, recording.fs)]
    return warnings


def _findings(samples: np.ndarray, fs: float) -> Iterator[str]:
    low, high = samples.min(), samples.max()
    if low == high:
        yield f"the signal is constant at {low:g}; check the sensor and its cable"
        return
    if clipped := _piled_up(samples, low) + _piled_up(samples, high):
        yield (
            f"clipping: {clipped} samples ({100 * clipped / len(samples):.2g}%) sit at the limit "
            "of the range, so peaks read low; record with less gain"
        )
    starts, lengths = _flat_stretches(samples)
    long = lengths >= max(2 * _FLAT_BLOCK, _SHORTEST_FLAT_SECONDS * fs)
    if long.any():
        yield (
            f"flat for {lengths[long].sum() / fs:.2g} s in {long.sum()} stretch(es), the first at "
            f"{starts[long][0] / fs:.2f} s; check for dropouts or padding"
        )


def _chunks(samples: np.ndarray) -> Iterator[np.ndarray]:
    return (samples[start : start + _CHUNK] for start in range(0, len(samples), _CHUNK))


def _piled_up(samples: np.ndarray, extreme: float) -> int:
    """How many samples equal `extreme`, if that is far more than the levels next to it hold.

    A coarse converter also repeats its highest value, but it repeats the next ones more.
    """
    count = sum(int(np.count_nonzero(chunk == extreme)) for chunk in _chunks(samples))
    if count < 3:
        return 0
    part = max(_chunks(samples), key=lambda chunk: np.count_nonzero(chunk == extreme))
    depths = np.abs(part - extreme)
    here = np.count_nonzero(depths == 0)
    nearest = min(int(here) + 4096, len(depths) - 1)
    cut = np.partition(depths, nearest)[nearest]
    levels, counts = np.unique(depths[depths <= cut], return_counts=True)
    if len(levels) == 1:
        return count
    step = np.diff(levels).min()
    neighbours = counts[1 : _NEIGHBOUR_LEVELS + 1]
    expected = float(neighbours.sum() * step / levels[len(neighbours)])
    ties = here - 1
    log_chance = ties * math.log(max(expected, 1e-300)) - expected - math.lgamma(ties + 1)
    stands_out = here >= 3 * neighbours[:2].max() and ties > expected
    return count if stands_out and log_chance < math.log(1e-3) else 0


def _flat_stretches(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and lengths of runs of one value, to the nearest block."""
    flags = [np.zeros(1, bool)]
    for chunk in _chunks(samples):
        blocks = chunk[: len(chunk) // _FLAT_BLOCK * _FLAT_BLOCK].reshape(-1, _FLAT_BLOCK)
        flat = blocks[:, 0] == blocks[:, -1]
        flat[flat] = np.ptp(blocks[flat], axis=1) == 0
        flags.append(flat)
    edges = np.flatnonzero(np.diff(np.concatenate([*flags, [False]]))) * _FLAT_BLOCK
    return edges[::2], edges[1::2] - edges[::2]


def fingerprint(recording: Recording) -> str:
    """A short key that is the same for the same signal in another format, gain, offset or sign.

    It is made of the length and of where the extremes lie, which rounding seldom moves. Where the
    recordings are at hand together, `signal_groups` is surer.
    """
    extremes = [
        sorted([int(part.argmin()), int(part.argmax())])
        for samples in recording.signal
        for part in np.array_split(samples, min(3, len(samples)))
    ]
    return hashlib.sha256(repr((recording.n_samples, extremes)).encode()).hexdigest()[:32]


def signal_groups(recordings: Sequence[Recording]) -> list[int]:
    """For each recording, the index of the first one with the same signal, else its own.

    The same means proportional from the first sample until the shorter ends, in the first
    channel, so coarsely rounded, rescaled and cut-short copies are found. Dead ones match nothing.
    """
    sketches = np.zeros((len(recordings), _SKETCH), np.float32)
    groups: list[int] = []
    first_with_key: dict[str, int] = {}
    for at, recording in enumerate(recordings):
        head = _unit_vector(recording.signal[0, :_SKETCH])
        sketches[at, : len(head)] = head
        alike = np.flatnonzero(np.abs(sketches[:at] @ sketches[at]) > 0.98).tolist()
        alike.append(first_with_key.setdefault(fingerprint(recording), at))
        firsts = sorted({groups[other] for other in alike if other < at})
        groups.append(next((i for i in firsts if _proportional(recordings[i], recording)), at))
    return groups


def _unit_vector(samples: np.ndarray) -> np.ndarray:
    centred = samples.astype(np.float64) - float(samples[0])
    centred -= centred.mean()
    return centred / (np.linalg.norm(centred) or 1.0)


def _proportional(first: Recording, second: Recording) -> bool:
    length = min(first.n_samples, second.n_samples, _CHUNK)
    a, b = (_unit_vector(recording.signal[0, :length]) for recording in (first, second))
    return bool(abs(a @ b) > _SAME_CORRELATION)
