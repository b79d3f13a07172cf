"""Families of lines in a modulation map: a fundamental, its harmonics, and their best band."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bjax.dsp.modulation_map import ModulationMap

HARMONICS = np.arange(1, 7)
# The first harmonic counts most: higher ones of different faults nearly coincide.
_WEIGHTS = np.array([0.4, 0.2, 0.15, 0.1, 0.08, 0.07], np.float32)
_STEPS_A_POINT = 4  # so that the high harmonics step over no line
_APART = 3  # points, within which two fundamentals are one
_SLOWEST = 12  # points: six cycles a stretch. Slower modulation is drift.
_STRONGEST = 6  # families of any kind, and as many again that are no harmonic of the shaft
#: Slip moves a line by 1 or 2%, and a stated speed that the signal does not confirm a little more.
SLIP = 0.03


class Families(NamedTuple):
    """For each family its fundamental, in points of the map; its best band; and the weighted mean
    level of its (families, HARMONICS) harmonics there, in dB. Strongest first."""

    points: np.ndarray
    bands: np.ndarray
    scores: np.ndarray
    harmonics: np.ndarray


def _comb(db: np.ndarray, fundamentals: np.ndarray) -> np.ndarray:
    """(..., points) and (...) to their outer product. Harmonics past the end count as 0."""
    places = np.rint(fundamentals[..., None] * HARMONICS).astype(np.intp)
    inside = places < db.shape[-1]
    return (db.take(places, axis=-1, mode="clip") * (_WEIGHTS * inside)).sum(axis=-1)


def strongest_families(
    found: ModulationMap, shaft_hz: float | None, expected_hz: Sequence[tuple[float, float]] = ()
) -> Families:
    """Scan along the fundamental for the strongest families, and each expected range's best."""
    curve = found.best_db + found.wide_db
    count = max(len(curve) // 2, _SLOWEST + 1)
    scores = _comb(curve, np.arange(count * _STEPS_A_POINT) / _STEPS_A_POINT).reshape(count, -1)
    fundamentals = np.arange(count) + scores.argmax(axis=1) / _STEPS_A_POINT
    best = scores.max(axis=1)
    best[:_SLOWEST] = 0
    around = np.lib.stride_tricks.sliding_window_view(np.pad(best, _APART), 2 * _APART + 1)
    tops = np.flatnonzero(around.argmax(axis=1) == _APART)
    tops = tops[np.argsort(-best[tops], kind="stable")]
    others = tops[_STRONGEST:]
    if shaft_hz:
        turn = shaft_hz / found.step
        others = others[np.abs(fundamentals[others] - np.rint(others / turn) * turn) > 1]
    chosen = [*tops[:_STRONGEST], *others[:_STRONGEST]]
    for low, high in expected_hz:
        first, last = int(low / found.step), min(int(high / found.step) + 2, count)
        if first < last:
            chosen.append(first + best[first:last].argmax())

    nearby = fundamentals[np.unique(chosen or [_SLOWEST])][:, None] + np.linspace(-0.75, 0.75, 7)
    by_band = _comb(found.db, np.maximum(nearby, 1)).transpose(1, 0, 2).reshape(len(nearby), -1)
    bands, shifts = np.divmod(by_band.argmax(axis=1), nearby.shape[1])
    points, heights = np.maximum(nearby[np.arange(len(nearby)), shifts], 1), by_band.max(axis=1)
    order = np.argsort(-heights, kind="stable")
    places = np.rint(points[order, None] * HARMONICS).astype(np.intp)
    lines = found.db[bands[order, None], np.minimum(places, len(curve) - 1)] * (places < len(curve))
    return Families(points[order], bands[order], heights[order], lines)
