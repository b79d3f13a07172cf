"""Families of lines in an envelope spectrum: a defect's harmonics and their sidebands."""

from __future__ import annotations

import numpy as np

from bjax.machine.geometry import Family as Family
from bjax.machine.geometry import fault_families as fault_families

# Slip moves a line by 1 or 2%, and a nameplate speed may be a few more off.
SPEED_TOLERANCE = 0.06
HARMONICS = np.arange(1, 5)
# The first harmonic counts most: higher ones of different faults nearly coincide.
HARMONIC_WEIGHTS = np.array([0.45, 0.2, 0.2, 0.15], np.float32)


def candidates_between(lowest: float, highest: float) -> np.ndarray:
    """Fundamentals, in points of a spectrum, so close that the last harmonic skips no point."""
    return np.linspace(lowest, highest, int((highest - lowest) * HARMONICS[-1]) + 2)


def candidates_near(fundamental: float) -> np.ndarray:
    spread = SPEED_TOLERANCE * fundamental
    return candidates_between(fundamental - spread, fundamental + spread)


def nearest_points(positions: np.ndarray, n_points: int) -> np.ndarray:
    return np.minimum(np.maximum(np.rint(positions), 0), n_points - 1).astype(np.intp)


def comb_scores(levels: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """The weighted mean level at each candidate's harmonics: (points, ...) to (candidates, ...).

    Harmonics past the end of the spectrum count as 0.
    """
    scores = np.zeros((len(candidates), *levels.shape[1:]), levels.dtype)
    for harmonic, weight in zip(HARMONICS, HARMONIC_WEIGHTS, strict=True):
        inside = candidates[harmonic * candidates < len(levels)]
        scores[: len(inside)] += weight * levels.take(
            nearest_points(harmonic * inside, len(levels)), axis=0
        )
    return scores
