"""The passes that demodulation makes over float32 envelopes, compiled and in place."""

from __future__ import annotations

import numpy as np

from bjax.dsp.spectra import TINY
from forest_numba.jit import helper, kernel, summing_kernel


def take_logarithm(squared: np.ndarray, edge: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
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
def add_lines(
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


def resample_by_angle(envelopes: np.ndarray, even_steps: np.ndarray) -> None:
    """In place, (rows, bands, samples) at equal steps of angle, each the mean over its step."""
    edges, sums = np.empty((2, envelopes.shape[-1] + 1))
    _average_steps(envelopes, np.ascontiguousarray(even_steps, float), edges, sums)


@kernel
def _average_steps(
    envelopes: np.ndarray, even_steps: np.ndarray, edges: np.ndarray, sums: np.ndarray
) -> None:
    length, spans = envelopes.shape[2], even_steps.shape[1] - 1
    for row in range(len(envelopes)):
        for at in range(length + 1):
            edges[at] = length * _between(even_steps[row], at * spans / length)
        for band in range(envelopes.shape[1]):
            envelope = envelopes[row, band]
            sums[0] = total = 0.0
            for at in range(length):
                total += envelope[at]
                sums[at + 1] = total
            start = _between(sums, edges[0])
            for at in range(length):
                end = _between(sums, edges[at + 1])
                envelope[at] = max(end - start, 0.0) / max(edges[at + 1] - edges[at], TINY)
                start = end


@helper
def _between(values: np.ndarray, place: float) -> float:
    """On straight lines between the points, and on past the outermost."""
    at = min(max(int(place), 0), len(values) - 2)
    return values[at] + (place - at) * (values[at + 1] - values[at])
