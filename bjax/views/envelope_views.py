"""Views of the envelope: fault lines, the strongest family of lines, and impulsiveness."""

from __future__ import annotations

import numpy as np

from bjax.machine.faults import FAULTS, RACES_AND_ELEMENTS
from bjax.machine.geometry import Family, fault_families
from bjax.views.batch import SEARCHED_SHARE, Batch, peak_near

#: How far from its place a line is sought, by a speed that is only stated: a nameplate's error
#: adds to the slip.
SPEED_TOLERANCE = 0.06
_SLIP_TOLERANCE = 0.05  # by a measured speed; slip is 1 or 2%, and more in a damaged bearing
HARMONICS = np.arange(1, 5)
LINE_ROWS = (*FAULTS, "shaft")
LEAD_COLUMNS = slice(13, 16)
# The first harmonic counts most: higher ones of different faults nearly coincide.
_HARMONIC_WEIGHTS = np.array([0.45, 0.2, 0.2, 0.15], np.float32)
_FEWEST_CYCLES = 12  # a window; slower modulation is mostly a changing load
# As shares of the strongest fundamental. Below it lie the lines that tell its kind.
_SECTION_EDGES = np.linspace(0.05, 0.95, 9)
_ENVELOPE_QUANTILES = (0.1, 0.5, 0.9, 0.99, 1.0)


def _combs(levels: np.ndarray, lowest: float, highest: float) -> tuple[np.ndarray, np.ndarray]:
    """Fundamentals, in points, so close that the last harmonic skips none; and the weighted level
    at each one's harmonics, (fundamentals, ...). Harmonics past the end count as 0."""
    candidates = np.arange(int(lowest * HARMONICS[-1]), int(highest * HARMONICS[-1]) + 2)
    candidates = candidates / HARMONICS[-1]
    scores = np.zeros((len(candidates), *levels.shape[1:]), levels.dtype)
    for harmonic, weight in zip(HARMONICS, _HARMONIC_WEIGHTS, strict=True):
        points = (harmonic * candidates + 0.5).astype(np.intp)
        inside = points[points < len(levels)]
        scores[: len(inside)] += weight * levels[inside]
    return candidates, scores


def _best_comb(batch: Batch, nominal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best fundamental near its own `nominal`, and (3, rows) scores: in the best band,
    over all bands, and above the other slips."""
    tolerance = _SLIP_TOLERANCE if batch.confirmed else SPEED_TOLERANCE
    lowest, highest = nominal * (1 - tolerance), nominal * (1 + tolerance)
    candidates, scores = _combs(batch.levels, lowest.min(), highest.max())
    best_band, all_bands = scores.max(axis=1), scores.mean(axis=1)
    gap = 1 / HARMONICS[-1]
    allowed = (candidates[:, None] > lowest - gap) & (candidates[:, None] <= highest + gap)
    both = (best_band + all_bands) * allowed
    best = np.where(allowed, both, -1).argmax(axis=0), np.arange(len(nominal))
    prominence = both[best] - both.sum(axis=0) / allowed.sum(axis=0)
    return candidates[best[0]], np.stack([best_band[best], all_bands[best], prominence])


def _harmonics(batch: Batch, fundamental: np.ndarray) -> np.ndarray:
    """(8, rows): the depths, then the levels."""
    places = HARMONICS[:, None] * fundamental
    return np.vstack([peak_near(batch.depths, places, 2), peak_near(batch.mean_levels, places)])


def fault_lines(batch: Batch) -> np.ndarray | None:
    """16 values for each of LINE_ROWS, at the slip that suits that family best.

    They are four harmonics' depths and their levels, the sidebands' level and the harmonics' lead
    over it, the comb's three scores, and the lead of each over the best other fault.
    """
    if batch.shaft is None or not batch.orders:
        return None
    families = fault_families(batch.orders) | {"shaft": Family(1.0, 0.0)}
    lines, scores = {}, {}
    for name, family in families.items():
        nominal = np.minimum(family.order * batch.shaft / batch.step, batch.n_points)
        fundamental, scores[name] = _best_comb(batch, nominal)
        harmonics = _harmonics(batch, fundamental)
        spacing = family.sideband / family.order or 0.5
        beside = np.array([1 - spacing, 1 + spacing, 2 - spacing, 2 + spacing])[:, None]
        sidebands = peak_near(batch.mean_levels, beside * fundamental).mean(axis=0)
        first_two = harmonics[len(HARMONICS) :][:2].mean(axis=0)
        lines[name] = np.vstack([harmonics, sidebands, first_two - sidebands, scores[name]])

    def lead(name: str) -> np.ndarray:
        # The cage is no rival: its line comes with any fault.
        return scores[name] - np.max([scores[f] for f in RACES_AND_ELEMENTS if f != name], axis=0)

    return np.vstack([part for name in LINE_ROWS for part in (lines[name], lead(name))]).T


def periodicity(batch: Batch) -> np.ndarray:
    """The strongest family of lines, whatever its rate: its harmonics, and the lines below it."""
    highest = SEARCHED_SHARE * batch.spectra.band / batch.step / 2
    lowest = min(_FEWEST_CYCLES * batch.spectra.resolution / batch.step, highest / 2)
    candidates, scores = _combs(batch.mean_levels, lowest, highest)
    fundamental = candidates[scores.argmax(axis=0)]
    points = np.arange(int(highest) + 1)[:, None]
    section = np.searchsorted(_SECTION_EDGES, points / fundamental)
    below = np.zeros((len(_SECTION_EDGES) + 1, len(fundamental)), np.float32)
    np.maximum.at(below, (section, np.arange(len(fundamental))), batch.mean_levels[: len(points)])
    return np.vstack([_harmonics(batch, fundamental), below[1:-1]]).T


def impulsiveness(batch: Batch) -> np.ndarray:
    """The plain envelope's log variance, kurtosis and quantiles, and its skewness."""
    envelope = np.sort(batch.plain_envelope, axis=1)
    ranks = (np.array(_ENVELOPE_QUANTILES) * (envelope.shape[1] - 1)).astype(int)
    squares = (envelope - 1) ** 2
    variance = squares.mean(axis=1) + 1e-6
    skewness = (squares * (envelope - 1)).mean(axis=1) / variance**1.5
    spread = np.column_stack(
        [variance, (squares**2).mean(axis=1) / variance**2, envelope[:, ranks]]
    )
    return np.column_stack([np.log(spread + 1e-6), skewness])
