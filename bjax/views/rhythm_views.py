"""Views of the envelope: fault lines, the strongest rhythm, the order spectrum, impulsiveness."""

from __future__ import annotations

import numpy as np

from bjax.dsp.combs import (
    HARMONICS,
    Family,
    candidates_between,
    candidates_near,
    comb_scores,
    fault_families,
    nearest_points,
)
from bjax.views.batch import HIGHEST_ORDER, RHYTHM_BAND, Batch

LINE_ROWS = ("outer", "inner", "rolling_element", "cage", "shaft")
LEAD_COLUMNS = slice(13, 16)
ORDER_EDGES = np.geomspace(0.25, HIGHEST_ORDER, 33)
# Between the strongest rhythm's harmonics lie the sidebands that tell its kind.
RHYTHM_EDGES = np.linspace(0.05, 0.95, 9)
ENVELOPE_QUANTILES = (0.1, 0.5, 0.9, 0.99, 1.0)


def _peaks(spectrum: np.ndarray, positions: np.ndarray, reach: int = 1) -> np.ndarray:
    """The highest of (points, rows) within `reach` points of (k, rows) positions."""
    near = positions + np.arange(-reach, reach + 1)[:, None, None]
    return spectrum[nearest_points(near, len(spectrum)), np.arange(spectrum.shape[1])].max(axis=0)


def _best_comb(batch: Batch, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best fundamental, and (3, rows) scores: best band, all bands, prominence."""
    scores = comb_scores(batch.levels, candidates)
    best_band, all_bands = scores.max(axis=1), scores.mean(axis=1)
    both = best_band + all_bands
    best, rows = both.argmax(axis=0), np.arange(both.shape[1])
    prominence = both[best, rows] - np.sort(both, axis=0)[len(both) // 2]
    return candidates[best], np.stack([best_band[best, rows], all_bands[best, rows], prominence])


def _harmonics(batch: Batch, fundamental: np.ndarray) -> np.ndarray:
    """(8, rows): the depths, then the levels."""
    positions = HARMONICS[:, None] * fundamental
    return np.concatenate(
        [_peaks(batch.depths, positions, 2), _peaks(batch.mean_levels, positions)]
    )


def fault_lines(batch: Batch) -> np.ndarray | None:
    """16 values for each of LINE_ROWS, at the slip that suits that family best.

    They are four harmonics' depths and their levels, the sidebands' level and the harmonics' lead
    over it, the comb's three scores, and the lead of each over the best other fault.
    """
    if not (batch.shaft and batch.orders):
        return None
    points_an_order = batch.shaft / batch.envelopes.step
    rows = []
    for family in (*fault_families(batch.orders).values(), Family(1.0, 0.0)):
        nominal = min(family.order * points_an_order, len(batch.levels))
        fundamental, scores = _best_comb(batch, candidates_near(nominal))
        harmonics = _harmonics(batch, fundamental)
        spacing = family.sideband / family.order or 0.5
        beside = np.array([1 - spacing, 1 + spacing, 2 - spacing, 2 + spacing])[:, None]
        sidebands = _peaks(batch.mean_levels, beside * fundamental).mean(axis=0)
        rows.append(np.vstack([harmonics, sidebands, harmonics[4:6].mean(0) - sidebands, scores]))
    table = np.stack(rows)
    scores = table[:, -3:]
    rivals = [scores[[j for j in range(3) if j != i]].max(axis=0) for i in range(len(table))]
    return np.concatenate([table, scores - rivals], axis=1).reshape(-1, table.shape[-1]).T


def periodicity(batch: Batch) -> np.ndarray:
    """The strongest rhythm, whatever its rate: what is left to go on without speed or geometry."""
    highest = RHYTHM_BAND * batch.spectra.band / batch.envelopes.step / 2
    candidates = candidates_between(min(24, highest / 2), highest)
    fundamental = candidates[comb_scores(batch.mean_levels, candidates).argmax(axis=0)]
    points = np.arange(int(highest) + 1)[:, None]
    section = np.searchsorted(RHYTHM_EDGES, points / fundamental)
    below = np.zeros((len(RHYTHM_EDGES) + 1, len(fundamental)), np.float32)
    np.maximum.at(below, (section, np.arange(len(fundamental))), batch.mean_levels[: len(points)])
    return np.vstack([_harmonics(batch, fundamental), below[1:-1]]).T


def order_spectrum(batch: Batch) -> np.ndarray | None:
    """The highest envelope line between each pair of ORDER_EDGES."""
    if not batch.shaft:
        return None
    edges = nearest_points(ORDER_EDGES * batch.shaft / batch.envelopes.step, len(batch.levels))
    return np.maximum.reduceat(batch.mean_levels, edges, axis=0)[:-1].T


def impulsiveness(batch: Batch) -> np.ndarray:
    """The plain envelope's log variance, kurtosis and quantiles, and its skewness."""
    envelope = np.sort(batch.plain_envelope, axis=1)
    ranks = (np.array(ENVELOPE_QUANTILES) * (envelope.shape[1] - 1)).astype(int)
    squares = (envelope - 1) ** 2
    variance = squares.mean(axis=1) + 1e-6
    skewness = (squares * (envelope - 1)).mean(axis=1) / variance**1.5
    spread = np.column_stack(
        [variance, (squares**2).mean(axis=1) / variance**2, envelope[:, ranks]]
    )
    return np.column_stack([np.log(spread + 1e-6), skewness])
