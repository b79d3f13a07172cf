"""Families of lines in a modulation map: a fundamental, its harmonics, and their best band."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bjax.dsp.modulation_map import ModulationMap
from bjax.dsp.spectra import median
from forest_numba.jit import kernel

HARMONICS = np.arange(1, 7)
# The first harmonic counts most: higher ones of different faults nearly coincide.
_WEIGHTS = np.array([0.4, 0.2, 0.15, 0.1, 0.08, 0.07], np.float32)
_STEPS_A_POINT = 4  # so that the high harmonics step over no line
_APART = 3  # points, within which two fundamentals are one
_SLOWEST = 12  # points: six cycles a stretch. Slower modulation is drift.
_STRONGEST = 6  # families of any kind, and as many again that are no harmonic of the shaft
_NOISE_DB, _NOISE_WEIGHT = 5.0, 0.7  # over the curve's median; and how much of that is taken off
_NEARBY = np.linspace(-0.75, 0.75, 7)  # points by which one band's best comb may differ
#: Slip moves a line by 1 or 2%, and a stated speed that the signal does not confirm a little more.
SLIP = 0.03


class Families(NamedTuple):
    """For each family its fundamental, in points of the map; its best band; and the weighted mean
    level of its (families, HARMONICS) harmonics there, in dB. Strongest first."""

    points: np.ndarray
    bands: np.ndarray
    scores: np.ndarray
    harmonics: np.ndarray


def _best_combs(db: np.ndarray, tried: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each of (bands, points) curves, the best score in each row of fundamentals `tried`, and
    which of the row gave it: (bands, rows) each. Harmonics past the end count as 0."""
    scores = np.zeros((len(db), len(tried)), np.float32)
    which = np.zeros(scores.shape, np.intp)
    _try_combs(db, tried, scores, which)
    return scores, which


@kernel
def _try_combs(db: np.ndarray, tried: np.ndarray, scores: np.ndarray, which: np.ndarray) -> None:
    for band in range(len(db)):
        for row in range(len(tried)):
            for at in range(tried.shape[1]):
                score = np.float32(0)
                for harmonic in range(len(HARMONICS)):
                    place = round(tried[row, at] * HARMONICS[harmonic])
                    if place < db.shape[1]:
                        score += db[band, place] * _WEIGHTS[harmonic]
                if score > scores[band, row]:
                    scores[band, row], which[band, row] = score, at


def strongest_families(
    found: ModulationMap, shaft_hz: float | None, expected_hz: Sequence[tuple[float, float]] = ()
) -> Families:
    """Scan along the fundamental for the strongest families, and each expected range's best."""
    curve = found.best_db + found.wide_db
    # Noise at a missing harmonic would pull a lone line aside, so it counts for less.
    curve -= _NOISE_WEIGHT * np.minimum(curve, median(curve) + _NOISE_DB)
    count = max(len(curve) // 2, _SLOWEST + 1)
    tried = np.arange(count * _STEPS_A_POINT).reshape(count, -1) / _STEPS_A_POINT
    [best], [steps] = _best_combs(curve[None], tried)
    fundamentals = np.arange(count) + steps / _STEPS_A_POINT
    best[:_SLOWEST] = 0
    tops = _maxima(best, _APART)
    tops = tops[np.argsort(-best[tops], kind="stable")]
    others = tops[_STRONGEST:]
    if shaft_hz:
        turn = shaft_hz / found.step
        others = others[np.abs(fundamentals[others] - np.rint(others / turn) * turn) > 1]
    chosen, humps = [*tops[:_STRONGEST], *others[:_STRONGEST]], _maxima(best, 1)
    for low, high in expected_hz:
        inside = humps[(humps >= low / found.step - 1) & (humps <= high / found.step + 1)]
        chosen += inside[best[inside].argsort()[-1:]].tolist()

    points = fundamentals[sorted(set(chosen)) or [_SLOWEST]]
    by_band, _ = _best_combs(found.db, points[:, None] + _NEARBY)
    bands, heights = by_band.argmax(axis=0), by_band.max(axis=0)
    order = np.argsort(-heights, kind="stable")
    places = np.rint(points[order, None] * HARMONICS).astype(np.intp)
    lines = found.db[bands[order, None], np.minimum(places, len(curve) - 1)] * (places < len(curve))
    return Families(points[order], bands[order], heights[order], lines)


def _maxima(values: np.ndarray, reach: int) -> np.ndarray:
    """The places that are highest within `reach` either way, or the first of equals."""
    highest = values > 0
    for gap in range(1, reach + 1):
        highest[gap:] &= values[gap:] > values[:-gap]
        highest[:-gap] &= values[:-gap] >= values[gap:]
    return np.flatnonzero(highest)
