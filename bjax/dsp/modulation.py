"""Demodulation in a tree of carrier bands: how fast, and how deeply, each band's level varies."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.spectra import TINY, hann_power, local_median, power
from forest_numba.jit import kernel, summing_kernel

#: Envelope spectra have two points a bin, so that a line between bins keeps its height.
POINTS_A_BIN = 2
#: (first bin, width in bins) of a carrier band.
Band = tuple[int, int]


@dataclass(frozen=True)
class Demodulation:
    """The constants of demodulation. A saved model carries its own.

    Args:
        tone_ceiling: Tones are cut down to this many times the floor beside them.
        tone_bins: That floor is the median of so many bins: two shaft orders, which is wider than
            a tone and narrower than the sharpest resonance.
        tilt_blocks: The spectrum is levelled in so many blocks, so that quiet stretches of it count
            and a sharp resonance still leads its band.
        log_offset: Added to the squared envelope, of mean 1, before its logarithm. Faint modulation
            passes as it is, and a stray knock weighs little.
        edge_share: So much of each end of an envelope is left out: cutting a strong tone off makes
            a click there.
    """

    tone_ceiling: float = 2.0
    tone_bins: int = 64
    tilt_blocks: int = 16
    log_offset: float = 0.3
    edge_share: float = 0.02


class Envelopes(NamedTuple):
    """`power` is (rows, bands, points), the squared depth at half cycles a frame; it is 0 past a
    band's width. `kurtosis` is (rows, bands), that of each envelope: 2 for noise."""

    power: np.ndarray
    kurtosis: np.ndarray


def band_tree(n_bins: int, narrowest: int, most: int = 11) -> list[Band]:
    """The whole range, then half-overlapping halves, quarters and so on, to `narrowest` bins.

    Each width keeps its lowest `most` bands, as resonances grow wider with their frequency.
    """
    bands, width = [(0, n_bins)], n_bins // 2
    while width >= narrowest:
        starts = range(0, n_bins - width + 1, width // 2)[:most]
        bands += [(start, width) for start in starts]
        width //= 2
    return bands


def whiten(values: np.ndarray, constants: Demodulation) -> np.ndarray:
    """Level (rows, bins) spectra and cut their tones down to the floor. Phases are kept.

    A strong tone has wide skirts, which would pass for a resonance and beat with other tones'.
    A Hann window has none, so the floor is taken under one, and what it does not show is damped.
    """
    values = np.ascontiguousarray(values, np.complex64)
    windowed, whitened = np.sqrt(hann_power(values)), np.empty_like(values)
    floor = local_median(windowed, constants.tone_bins)
    tilt = local_median(floor, max(1, values.shape[1] // constants.tilt_blocks))
    _damp(values, windowed, np.float32(constants.tone_ceiling) * floor, tilt, whitened)
    return whitened


@kernel
def _damp(
    values: np.ndarray,
    windowed: np.ndarray,
    ceilings: np.ndarray,
    tilt: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(values)):
        for at in range(values.shape[1]):
            real, imag, ceiling = values[row, at].real, values[row, at].imag, ceilings[row, at]
            magnitude = math.sqrt(real * real + imag * imag)
            # as much as noise and lines ever differ
            genuine = max(np.float32(2) * windowed[row, at], np.float32(1.5) * ceiling)
            gain = ceiling / max(ceiling, magnitude) * genuine / max(genuine, magnitude)
            gain /= tilt[row, at]
            out[row, at] = complex(real * gain, imag * gain)


def demodulate(
    values: np.ndarray,
    bands: list[Band],
    n_points: int,
    constants: Demodulation,
    even_steps: np.ndarray | None = None,
    summed: bool = False,
) -> Envelopes:
    """Spectra of the log envelope of each band of (rows, bins) complex spectra.

    `even_steps` is (rows, knots): where in each frame, from 0 to 1, the shaft passes equal steps
    of angle. Bands are cut in hertz, where resonances stay, and envelopes are then resampled by
    angle, where lines stay. If `summed`, the power has one row, the sum of all.
    """
    whitened = whiten(values, constants)
    rows, n_out = len(values), n_points // POINTS_A_BIN + 1
    powers = np.zeros((1 if summed else rows, len(bands), POINTS_A_BIN * n_out), np.float32)
    kurtosis = np.empty((rows, len(bands)), np.float32)
    for width in dict.fromkeys(width for _, width in bands):
        numbers = [i for i, band in enumerate(bands) if band[1] == width]
        # So many samples keep the squared envelope's aliases above the points that are kept.
        kept = min(n_out, width)
        cut = np.zeros((rows, len(numbers), fft.next_fast_len(width + kept, True)), np.complex64)
        for at, number in enumerate(numbers):
            cut[:, at, :width] = whitened[:, bands[number][0] : bands[number][0] + width]
        squared = power(fft.ifft(cut, overwrite_x=True))
        if even_steps is not None:
            squared = _by_angle(squared, even_steps)
        edge = int(constants.edge_share * squared.shape[-1])
        kurtosis[:, numbers], inside = _take_logarithm(squared, edge, constants.log_offset)
        if even_steps is not None:  # A level that rises with the speed is no modulation.
            ramp = np.linspace(-1, 1, inside.shape[-1], dtype=np.float32)
            inside -= (inside @ ramp)[..., None] * (ramp / (ramp @ ramp))
        _add_lines(fft.rfft(squared), kept, 2 / inside.shape[-1], np.array(numbers), powers)
    return Envelopes(powers[..., :n_points], kurtosis)


def _take_logarithm(squared: np.ndarray, edge: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
    """In place, with a mean of 0 and edges of 0. Gives the kurtosis before, and the inside."""
    envelopes, kurtosis = squared.reshape(-1, squared.shape[-1]), np.empty(squared.shape[:-1])
    _normalise(envelopes, edge, np.float32(offset), kurtosis.ravel())
    np.log(envelopes, out=envelopes)  # NumPy's is vectorised, and Numba's is not.
    _centre(envelopes, edge)
    return kurtosis, squared[..., edge : squared.shape[-1] - edge]


@summing_kernel
def _normalise(envelopes: np.ndarray, edge: int, offset: float, kurtosis: np.ndarray) -> None:
    """Give each row a mean of 1 + `offset`, and edges of 1."""
    end = envelopes.shape[1] - edge
    for row in range(len(envelopes)):
        inside = envelopes[row, edge:end]
        total = squares = 0.0
        for at in range(len(inside)):
            total += inside[at]
            squares += np.float64(inside[at]) * inside[at]
        scale = np.float32(1 / (total / len(inside) + TINY))
        kurtosis[row] = squares / len(inside) * scale * scale
        for at in range(len(inside)):
            inside[at] = inside[at] * scale + offset
        envelopes[row, :edge] = envelopes[row, end:] = 1


@summing_kernel
def _centre(envelopes: np.ndarray, edge: int) -> None:
    for row in range(len(envelopes)):
        inside = envelopes[row, edge : envelopes.shape[1] - edge]
        total = 0.0
        for at in range(len(inside)):
            total += inside[at]
        mean = np.float32(total / len(inside))
        for at in range(len(inside)):
            inside[at] -= mean


@kernel
def _add_lines(
    spectra: np.ndarray, kept: int, scale: float, numbers: np.ndarray, powers: np.ndarray
) -> None:
    """Add the first `kept` bins of (rows, numbers, bins) spectra to those bands of `powers`."""
    on_a_bin, between = np.float32(scale * scale), np.float32(scale * scale / 2)
    for row in range(len(spectra)):
        for band in range(len(numbers)):
            lines, points = spectra[row, band], powers[row % len(powers), numbers[band]]
            for at in range(kept):
                # A line midway between two bins shows in them with opposite signs.
                line, step = lines[at], lines[at + 1] - lines[at]
                points[2 * at] += on_a_bin * (line.real * line.real + line.imag * line.imag)
                points[2 * at + 1] += between * (step.real * step.real + step.imag * step.imag)


def _by_angle(envelopes: np.ndarray, even_steps: np.ndarray) -> np.ndarray:
    """(rows, bands, samples) at equal steps of angle, each the mean over its step."""
    length = envelopes.shape[-1]
    grid, knots = np.linspace(0, 1, length + 1), np.linspace(0, 1, even_steps.shape[1])
    resampled = np.empty_like(envelopes)
    for row, steps in enumerate(even_steps):
        edges = np.interp(grid, knots, steps) * length
        whole = np.minimum(edges.astype(np.intp), length - 1)
        sums = np.cumsum(envelopes[row], axis=-1, dtype=np.float64)
        areas = sums[:, whole] - (whole + 1 - edges) * envelopes[row][:, whole]
        resampled[row] = np.maximum(np.diff(areas), 0) / np.maximum(np.diff(edges), TINY)
    return resampled
