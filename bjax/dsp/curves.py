"""Levels of lines in spectra, each read at the highest of three points, as no line is exact."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from forest_numba.jit import helper, kernel

_SKIRT = 8  # points; nearer than this, a sideband is the line itself


class Curves(NamedTuple):
    """`values` is (curves, points), never below 0, and `rows` is (families,): each one's curve."""

    values: np.ndarray
    rows: np.ndarray

    @classmethod
    def shared(cls, curve: np.ndarray, count: int) -> Curves:
        """One curve for `count` families."""
        return cls(curve[None].astype(np.float32, copy=False), np.zeros(count, np.intp))

    def __call__(self, places: np.ndarray) -> np.ndarray:
        """(families, k) places to levels; mirrored at 0, and 0 past the end."""
        levels = np.empty(places.shape, np.float32)
        _read(self.values, self.rows, places, levels)
        return levels

    def best_sidebands(self, at: np.ndarray, spacings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of (families, k) spacings, that with the best pairs around two harmonics of `at`.

        `at` and the best spacings are (families, 1). Their (families,) levels come second.
        """
        levels = np.zeros(spacings.shape, np.float32)
        _read_pairs(self.values, self.rows, at, spacings, levels)
        best = np.arange(len(at)), levels.argmax(axis=1)
        return spacings[best][:, None], levels[best]


@helper
def _level(curve: np.ndarray, place: float) -> np.float32:
    if not abs(place) + 0.5 < len(curve):
        return np.float32(0)
    at = int(abs(place) + 0.5)
    return max(curve[max(at - 1, 0)], curve[at], curve[min(at + 1, len(curve) - 1)])


@kernel
def _read(values: np.ndarray, rows: np.ndarray, places: np.ndarray, levels: np.ndarray) -> None:
    for family in range(len(rows)):
        for k in range(places.shape[1]):
            levels[family, k] = _level(values[rows[family]], places[family, k])


@kernel
def _read_pairs(
    values: np.ndarray, rows: np.ndarray, at: np.ndarray, spacings: np.ndarray, levels: np.ndarray
) -> None:
    for family in range(len(rows)):
        curve = values[rows[family]]
        for k in range(spacings.shape[1]):
            spacing = spacings[family, k]
            if spacing > _SKIRT:
                for line in (at[family, 0], 2 * at[family, 0]):
                    pair = min(_level(curve, line - spacing), _level(curve, line + spacing))
                    levels[family, k] += pair / 2
