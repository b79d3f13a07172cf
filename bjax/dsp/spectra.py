"""Band-limited spectra of windows. Every view starts here, so none sees gain, offset or rate."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.recordings.recording import FEWEST_SAMPLES
from forest_numba.jit import kernel

TINY = 1e-12
_SIXTH = np.float32(1 / 6)  # The squares of the taps -1, 2 and -1 add up to 6.


class Spectra(NamedTuple):
    """`values` is complex64 (rows, bins) with mean power 1; bins are `resolution` Hz apart."""

    values: np.ndarray
    resolution: float

    @property
    def n_bins(self) -> int:
        return self.values.shape[1]

    @property
    def band(self) -> float:
        return self.n_bins * self.resolution


def window_spectra(frames: np.ndarray, fs: float, band: float) -> Spectra:
    """Spectra up to `band` Hz of (rows, samples) frames. Dropping the rest is the resampling."""
    highest, lowest = frames.max(axis=1, keepdims=True), frames.min(axis=1, keepdims=True)
    span = np.where(highest > lowest, highest - lowest, 1)
    scaled = ((frames - lowest) / span).astype(np.float32, copy=False)
    scaled -= scaled.mean(axis=1, keepdims=True)
    fade_ends(scaled)
    length = max(frames.shape[1], FEWEST_SAMPLES)
    n_bins = max(round(band * length / fs), FEWEST_SAMPLES // 4)
    return Spectra(unit_power(fft.rfft(scaled, length)[:, :n_bins]), fs / length)


def fade_ends(frames: np.ndarray) -> np.ndarray:
    """In place. It keeps strong tones from leaking everywhere, and hardly marks the envelope."""
    if edge := frames.shape[1] // 100:
        fade = np.sin(np.pi / 2 * (np.arange(edge, dtype=np.float32) + 0.5) / edge) ** 2
        frames[:, :edge] *= fade
        frames[:, -edge:] *= fade[::-1]
    return frames


def power(values: np.ndarray) -> np.ndarray:
    """The squared magnitude of complex values."""
    squares = np.empty(values.shape, values.real.dtype)
    _square(values.ravel(), squares.ravel())
    return squares


@kernel
def _square(values: np.ndarray, squares: np.ndarray) -> None:
    for at in range(len(values)):
        squares[at] = values[at].real * values[at].real + values[at].imag * values[at].imag


def hann_power(values: np.ndarray) -> np.ndarray:
    """The power of (rows, bins) spectra under a Hann window, at the gain that leaves noise as it
    is. The window is three taps in frequency, so the first and last bins go without."""
    squares = np.empty(values.shape, np.float32)
    _square_windowed(np.ascontiguousarray(values, np.complex64), squares)
    for end in (0, -1):
        squares[:, end] = power(values[:, end])
    return squares


@kernel
def _square_windowed(values: np.ndarray, squares: np.ndarray) -> None:
    for row in range(len(values)):
        for at in range(values.shape[1] - 2):
            here = values[row, at + 1]
            bend = here + here - values[row, at + 2] - values[row, at]
            squares[row, at + 1] = (bend.real * bend.real + bend.imag * bend.imag) * _SIXTH


def unit_power(values: np.ndarray) -> np.ndarray:
    return values * (power(values).mean(axis=-1, keepdims=True) + TINY) ** -0.5


def block_means(values: np.ndarray, n_blocks: int) -> np.ndarray:
    """Means of `n_blocks` near-equal stretches of the last axis."""
    edges = np.arange(n_blocks + 1) * values.shape[-1] // n_blocks
    widths = np.maximum(np.diff(edges), 1).astype(values.dtype)
    return np.add.reduceat(values, edges[:-1], axis=-1) / widths


def median(values: np.ndarray) -> np.ndarray:
    """Along the first axis. On short arrays `np.median` takes several times as long."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def local_median(values: np.ndarray, width: int) -> np.ndarray:
    """The floor under the peaks along the last axis: medians of `width` points, joined."""
    length = values.shape[-1]
    width = min(width, length)
    blocks = values[..., : length // width * width].reshape(-1, length // width, width)
    medians = np.sort(blocks, axis=-1)[..., width // 2].copy()
    floor = np.empty((len(blocks), length), values.dtype)
    _join_medians(medians, np.arange(width, dtype=values.dtype) / width, floor)
    floor += TINY
    return floor.reshape(values.shape)


@kernel
def _join_medians(medians: np.ndarray, ramp: np.ndarray, floor: np.ndarray) -> None:
    """Straight lines from each block's centre to the next one's, and level beyond the outermost."""
    width, count = len(ramp), medians.shape[1]
    first = width - width // 2
    for row in range(len(floor)):
        floor[row, :first] = medians[row, 0]
        for block in range(count - 1):
            start, rise = medians[row, block], medians[row, block + 1] - medians[row, block]
            line = floor[row, first + block * width :]
            for at in range(width):
                line[at] = start + rise * ramp[at]
        floor[row, first + (count - 1) * width :] = medians[row, count - 1]


def peaks(db: np.ndarray, lowest: float) -> tuple[np.ndarray, np.ndarray]:
    """The places, between points, and the heights of a curve's maxima above `lowest`."""
    before, here, after = db[:-2], db[1:-1], db[2:]
    at = np.flatnonzero((here > lowest) & (here > before) & (here >= after))
    shift = (after[at] - before[at]) / (2 * (2 * here[at] - before[at] - after[at]))
    return at + 1 + shift, here[at]
