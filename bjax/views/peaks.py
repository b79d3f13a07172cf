"""Compiled readings of (rows, points) curves, each row at its own places."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from forest_numba.jit import kernel

HARMONICS = np.arange(1, 5)
# The first harmonic counts most: higher ones of different faults nearly coincide.
_WEIGHTS = np.array([0.45, 0.2, 0.2, 0.15], np.float32)


def peak_near(curves: np.ndarray, places: np.ndarray, reach: int = 1) -> np.ndarray:
    """The highest within `reach` points of each of (..., rows) places, or the curve's end."""
    flat = np.ascontiguousarray(places, float).reshape(-1, len(curves))
    peaks = np.empty(flat.shape, np.float32)
    _read_peaks(np.ascontiguousarray(curves, np.float32), flat, reach, peaks)
    return peaks.reshape(places.shape)


@kernel
def _read_peaks(curves: np.ndarray, places: np.ndarray, reach: int, peaks: np.ndarray) -> None:
    last = curves.shape[1] - 1
    for at in range(len(places)):
        for row in range(len(curves)):
            peak = np.float32(-np.inf)
            for offset in range(-reach, reach + 1):
                point = int(min(places[at, row] + offset + 0.5, last))
                peak = max(peak, curves[row, max(point, 0)])
            peaks[at, row] = peak


class Combs(NamedTuple):
    """(rows,) each: the best `fundamental` in points, the weighted level at its harmonics in the
    `best_band` and over `all_bands`, and the `prominence` of their sum over other fundamentals'."""

    fundamental: np.ndarray
    best_band: np.ndarray
    all_bands: np.ndarray
    prominence: np.ndarray


def best_combs(levels: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> Combs:
    """In (rows, bands, points) levels, between (rows,) fundamentals. These are tried so closely
    that the last harmonic skips no point. Harmonics past the end count as 0."""
    found = np.empty((len(Combs._fields), len(levels)))
    _try_combs(levels, lowest, highest, found)
    return Combs(*found)


@kernel
def _try_combs(
    levels: np.ndarray, lowest: np.ndarray, highest: np.ndarray, found: np.ndarray
) -> None:
    steps, (_, bands, points) = len(HARMONICS), levels.shape
    for row in range(len(levels)):
        tried = range(int(lowest[row] * steps), int(highest[row] * steps) + 2)
        best, total = np.float32(-1), np.float32(0)
        for step in tried:
            top = mean = np.float32(0)
            for band in range(bands):
                score = np.float32(0)
                for harmonic in range(steps):
                    point = (HARMONICS[harmonic] * step + steps // 2) // steps
                    if point < points:
                        score += _WEIGHTS[harmonic] * levels[row, band, point]
                top, mean = max(top, score), mean + score
            mean /= np.float32(bands)
            total += top + mean
            if top + mean > best:
                best = top + mean
                found[0, row], found[1, row], found[2, row] = step / steps, top, mean
        found[3, row] = best - total / len(tried)


def highest_between(curves: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(sections, rows): each row's highest past one of its (edges, rows) and up to the next."""
    highest = np.zeros((len(edges) - 1, len(curves)), np.float32)
    _read_sections(curves, edges, highest)
    return highest


@kernel
def _read_sections(curves: np.ndarray, edges: np.ndarray, highest: np.ndarray) -> None:
    for at in range(len(highest)):
        for row in range(len(curves)):
            for level in curves[row, int(edges[at, row]) + 1 : int(edges[at + 1, row]) + 1]:
                highest[at, row] = max(highest[at, row], level)
