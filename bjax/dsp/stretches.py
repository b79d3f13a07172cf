"""The spectra of stretches in which the shaft turns equally often, by time and by angle."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.modulation import Demodulation
from bjax.dsp.spectra import TINY, fade_ends, local_median
from bjax.dsp.speed.motion import Motion
from bjax.dsp.speed.traces import read_between
from forest_numba.jit import summing_kernel

_FFT_ROWS = 4  # SciPy transforms so many rows together, in little more than the time of one.
_CACHED_SAMPLES = 2**17  # So many keep the work in the processor's cache,
_MOST_SAMPLES = 2**20  # and so many bound its memory.
_FINER = 4  # times the samples, so that straight lines between them add no tones of their own
_KNOTS = 257  # eight a turn


class Stretches(NamedTuple):
    """(rows, bins) spectra of frames of `size` samples. Where the speed changes, `even_steps` is
    as `demodulate` takes it."""

    by_time: np.ndarray
    by_angle: np.ndarray
    size: int
    even_steps: np.ndarray | None = None


def batches(starts: np.ndarray, length: int, motion: Motion) -> list[np.ndarray]:
    """`starts`, split into those that `stretch_spectra` should take together."""
    rows = _FFT_ROWS * max(1, _CACHED_SAMPLES // (_FFT_ROWS * length))
    rows = max(1, min(rows, _MOST_SAMPLES // length)) if motion.steady else 1
    return [starts[first : first + rows] for first in range(0, len(starts), rows)]


def stretch_spectra(
    samples: np.ndarray, fs: float, motion: Motion, starts: np.ndarray, length: int, scale: float
) -> Stretches:
    """Of one of `batches`, over `scale`. `starts` and `length` count samples as the mean speed
    would have spent them."""
    if motion.steady:
        values = _spectra(samples, starts, length, scale)
        return Stretches(values, values, length)
    even = np.linspace(starts[0], starts[0] + length, _KNOTS) / fs
    places = fs * np.interp(even + TINY, motion.even_times, motion.times)
    size = min(fft.next_fast_len(max(16, math.ceil(np.ptp(places))), True), len(samples))
    first = min(int(places[0]), len(samples) - size)
    [values], steps = _spectra(samples, np.array([first]), size, scale), (places - first) / size
    by_angle, by_time = _without_moving_tones(values, steps, size, length)
    return Stretches(by_time, by_angle, size, steps[None])


def _spectra(samples: np.ndarray, starts: np.ndarray, size: int, scale: float) -> np.ndarray:
    centred = np.empty((len(starts), size), np.float32)
    for start, row in zip(starts, centred, strict=True):
        _centre(np.ascontiguousarray(samples[start : start + size]), scale, row)
    return fft.rfft(fade_ends(centred))


@summing_kernel
def _centre(frame: np.ndarray, scale: float, out: np.ndarray) -> None:
    total = 0.0
    for at in range(len(frame)):
        total += frame[at]
    mean = total / len(frame)
    for at in range(len(frame)):
        out[at] = (frame[at] - mean) / scale


def _without_moving_tones(
    values: np.ndarray, even_steps: np.ndarray, size: int, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """A frame's spectrum by angle, and that by time with the shaft's tones cut down to the floor.

    They are sharp only by angle. Left in, they would beat with each other in the envelope.
    """
    knots, n = np.linspace(0, 1, _KNOTS), fft.next_fast_len(2 * size, real=True)
    by_angle = _read_at(values, size, np.interp(np.arange(n) / n, knots, even_steps))
    magnitude, constants = np.abs(by_angle), Demodulation()
    ceiling = constants.tone_ceiling * local_median(magnitude, constants.tone_bins)
    rest = by_angle * (ceiling / np.maximum(ceiling, magnitude))
    by_time = _read_at(rest, n, np.interp(np.arange(size) / size, even_steps, knots))
    kept = np.zeros((1, length // 2 + 1), np.complex64)
    kept[0, : len(by_angle)] = by_angle[: kept.shape[1]] * (length / n)
    return kept, by_time[None]


def _read_at(values: np.ndarray, size: int, shares: np.ndarray) -> np.ndarray:
    """The spectrum of `size` samples, given theirs, when they are read at these shares of them."""
    fine = fft.irfft(values, _FINER * size) * _FINER
    return fft.rfft(read_between(fine, shares * len(fine)))
