"""Views of the envelope: fault lines, the strongest family of lines, and impulsiveness."""

from __future__ import annotations

import numpy as np

from bjax.machine.faults import FAULTS, RACES_AND_ELEMENTS
from bjax.machine.geometry import Family, fault_families
from bjax.views.batch import SEARCHED_SHARE, Batch
from bjax.views.peaks import HARMONICS, best_combs, highest_between, peak_near

#: How far from its place a line is sought, by a speed that is only stated: a nameplate's error
#: adds to the slip.
SPEED_TOLERANCE = 0.06
_SLIP_TOLERANCE = 0.05  # by a measured speed; slip is 1 or 2%, and more in a damaged bearing
LINE_ROWS = (*FAULTS, "shaft")
LEAD_COLUMNS = slice(13, 16)
# Which of LINE_ROWS each one competes with. The cage is no rival: its line comes with any fault.
_RIVALS = np.array([[b in RACES_AND_ELEMENTS and b != a for b in LINE_ROWS] for a in LINE_ROWS])
_FEWEST_CYCLES = 12  # a window; slower modulation is mostly a changing load
# As shares of the strongest fundamental. Below it lie the lines that tell its kind.
_SECTION_EDGES = np.linspace(0.05, 0.95, 9)
_ENVELOPE_QUANTILES = (0.1, 0.5, 0.9, 0.99, 1.0)


def _harmonics(batch: Batch, fundamental: np.ndarray) -> np.ndarray:
    """(8, ..., rows): the depths, then the levels."""
    places = np.multiply.outer(HARMONICS, fundamental)
    return np.vstack([peak_near(batch.depths, places, 2), peak_near(batch.mean_levels, places)])


def fault_lines(batch: Batch) -> np.ndarray | None:
    """16 values for each of LINE_ROWS, at the slip that suits that family best.

    They are four harmonics' depths and their levels, the sidebands' level and the harmonics' lead
    over it, the comb's three scores, and the lead of each over the best other fault.
    """
    if batch.shaft is None or not batch.orders:
        return None
    families = fault_families(batch.orders) | {"shaft": Family(1.0, 0.0)}
    tolerance = _SLIP_TOLERANCE if batch.confirmed else SPEED_TOLERANCE
    orders, sidebands = np.array([families[name] for name in LINE_ROWS]).T[..., None]
    nominal = np.minimum(orders * batch.shaft / batch.step, batch.n_points)
    combs = [best_combs(batch.levels, at * (1 - tolerance), at * (1 + tolerance)) for at in nominal]
    # From here on each is (values, families, rows).
    [fundamental], scores = np.split(np.swapaxes(combs, 0, 1), [1])
    harmonics = _harmonics(batch, fundamental)
    spacing = np.where(sidebands, sidebands / orders, 0.5)
    beside = np.array([1 - spacing, 1 + spacing, 2 - spacing, 2 + spacing])
    sideband = peak_near(batch.mean_levels, beside * fundamental).mean(axis=0)
    first_two = harmonics[len(HARMONICS) :][:2].mean(axis=0)
    leads = scores - np.where(_RIVALS[..., None], scores[:, None], 0).max(axis=2)
    lines = np.concatenate([harmonics, [sideband, first_two - sideband], scores, leads])
    return lines.T.reshape(len(batch.shaft), -1)


def periodicity(batch: Batch) -> np.ndarray:
    """The strongest family of lines, whatever its rate: its harmonics, and the lines below it."""
    highest = SEARCHED_SHARE * batch.spectra.band / batch.step / 2
    lowest = min(_FEWEST_CYCLES * batch.spectra.resolution / batch.step, highest / 2)
    bounds = np.outer([lowest, highest], np.ones(len(batch.mean_levels)))
    fundamental = best_combs(batch.mean_levels[:, None], *bounds).fundamental
    below = highest_between(batch.mean_levels, np.outer(_SECTION_EDGES, fundamental))
    return np.vstack([_harmonics(batch, fundamental), below]).T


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
