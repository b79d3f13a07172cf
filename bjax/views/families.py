"""What the built-in model sees of each family of lines: its harmonics, sidebands and setting.

Lines are read at multiples of the family's own fundamental, so another speed or another bearing
gives the same numbers. Speed and geometry, where known, only add to them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bjax.dsp.curves import Curves
from bjax.dsp.families import HARMONICS, SLIP, Families, strongest_families
from bjax.dsp.modulation_map import WIDE_BANDS, ModulationMap, Spectrum
from bjax.machine.faults import CAGE, FAULTS, RACES_AND_ELEMENTS
from bjax.machine.geometry import FaultOrders, fault_families
from bjax.machine.parts import MAINS_LINES_HZ

Columns = dict[str, np.ndarray]
_SIDEBANDS = (-1, 1, -2, 2)
_SPACING_SHARES = np.geomspace(1 / 26, 1 / 2.2, 160)  # of the fundamental, for any sidebands
_HUMP = np.linspace(0.97, 1.03, 9)  # of the fundamental: as far as slip spreads a line
_CAGE_ORDERS = np.linspace(0.34, 0.47, 14)  # of every usual bearing
# The small marks of sound bearings score up to this, and chance adds to a single stretch's best.
_MARKS_DB, _CHANCE_DB = 10.3, 2.9
_FAR = 0.12  # A line this far from where it is due is simply not there.


class Setting(NamedTuple):
    """What is known of the bearing: its shaft's rate, whether that was confirmed by a tacho or the
    signal, and its possible geometries."""

    shaft_hz: float | None = None
    confirmed: bool = False
    geometries: Sequence[FaultOrders] = ()

    @property
    def expected_hz(self) -> dict[str, np.ndarray]:
        """Each fault's first line, for each geometry."""
        if not (self.shaft_hz and self.geometries):
            return {}
        families = [fault_families(geometry) for geometry in self.geometries]
        return {f: self.shaft_hz * np.array([each[f].order for each in families]) for f in FAULTS}


def describe_families(
    spectrum: Spectrum, found: ModulationMap, setting: Setting
) -> tuple[Families, Columns]:
    """The strongest families of one channel, and what is seen of them, in (families,) columns.

    NaN stands for what needs a speed or a geometry that is not known.
    """
    expected = setting.expected_hz
    families = strongest_families(found, setting.shaft_hz, _ranges(expected))
    count, at = len(families.points), families.points[:, None]
    own, wide = Curves(found.db, families.bands), Curves.shared(found.wide_db, count)
    turn, hz = (setting.shaft_hz or np.nan) / found.step, found.step * at
    columns = _harmonics(own, wide, at) | _depths(found, families) | _sidebands(own, at, turn)
    columns["margin"] = families.scores - _MARKS_DB - _CHANCE_DB / found.averages**0.5
    columns |= _rivals(families, turn) | _machine(spectrum, own, at, hz, turn)
    return families, columns | _geometry(hz, expected) | {
        "confirmed": np.full(count, setting.confirmed)
    }


def as_rows(columns: Columns) -> np.ndarray:
    """(families, values)"""
    return np.array(list(columns.values()), np.float32).T


def _ranges(expected: dict[str, np.ndarray]) -> list[tuple[float, float]]:
    """Where each fault's line may lie, and most likely does: a shaft harmonic may be next to it."""
    lines = [*expected.values(), 2 * expected[CAGE]] if expected else []
    return [(hz.min() * (1 - s), hz.max() * (1 + s)) for hz in lines for s in (SLIP, SLIP / 5)]


def _harmonics(own: Curves, wide: Curves, at: np.ndarray) -> Columns:
    first, second, third, *later = own(at * HARMONICS).T
    everywhere = wide(at * HARMONICS[:4])
    fractions = own(at * np.array([1, 3, 1, 2, 1, 3]) / np.array([2, 2, 3, 3, 4, 4]))
    return {
        "first": first,
        "second": second,
        "third": third,
        "later": np.mean(later, axis=0),
        "first_three": (first + second + third) / 3,
        "weaker_of_two": np.minimum(first, second),
        "first_leads": first - np.max([second, third, *later], axis=0),
        "wide_first": everywhere[:, 0],
        "wide_later": everywhere[:, 1:].mean(axis=1),
        "fractions_lead": np.minimum(fractions[:, ::2], fractions[:, 1::2]).max(axis=1) - first,
        "hump": wide(at * _HUMP).mean(axis=1),
        "sharpness": first - own(at + np.array([-4, 4])).mean(axis=1),
    }


def _depths(found: ModulationMap, families: Families) -> Columns:
    places, count = families.points[:, None] * HARMONICS[:3], len(families.points)
    depth, db = found.depth[:WIDE_BANDS], found.db[:WIDE_BANDS]
    # Over the floor's own depth, or noise alone would be deep in a narrow band.
    wide = Curves.shared(np.sqrt((depth**2 * (1 - 10 ** (-db / 10))).max(axis=0)), count)(places)
    own = Curves(found.depth, families.bands)(places)
    low, high = found.bands[families.bands].T
    return {
        "depth": own[:, 0],
        "later_depth": own[:, 1:].mean(axis=1),
        "wide_depth": wide[:, 0],
        "later_wide_depth": wide[:, 1:].mean(axis=1),
        "later_share": (own[:, 1:].mean(axis=1) + 0.01) / (own[:, 0] + 0.01),
        "band_share": (high - low) / found.bands[0, 1],
        "kurtosis": found.kurtosis[families.bands],
        "wide_kurtosis": np.full(count, found.kurtosis[:WIDE_BANDS].max()),
        # Blows that come and go, as a damaged ball's do, leave much at the lowest frequencies.
        "drift": np.full(count, found.drift),
        "averages": np.full(count, found.averages),
    }


def _sidebands(own: Curves, at: np.ndarray, turn: float) -> Columns:
    """With no speed, the best spacing of any stands in for the shaft's."""
    free, free_level = own.best_sidebands(at, at * _SPACING_SHARES)
    shaft = free if np.isnan(turn) else np.full_like(at, turn)
    cage, cage_level = own.best_sidebands(at, shaft * _CAGE_ORDERS)
    lines = own(at * HARMONICS[:3])
    below, above, *further = (own(at * HARMONICS[:3] + k * shaft) for k in _SIDEBANDS)
    pairs, first = np.minimum(below, above), lines[:, 0]
    combs = [own((at + k * shaft) * HARMONICS[:3]).mean(axis=1) for k in _SIDEBANDS]
    return {
        "lower_sideband": below[:, 0],
        "upper_sideband": above[:, 0],
        "first_pair_lead": pairs[:, 0] - first,
        "pairs_lead": (pairs - lines).mean(axis=1),
        "second_pairs_lead": (np.minimum(*further) - lines).mean(axis=1),
        "neighbours_lead": np.max(combs, axis=0) - lines.mean(axis=1),
        "free_pair_lead": free_level - first,
        "free_spacing": (free / at if np.isnan(turn) else free / turn)[:, 0],
        "free_off_whole": _off_whole(at / free)[:, 0],
        "cage_pair_lead": cage_level - first,
        "cage_lead": own(cage * HARMONICS[:2]).max(axis=1) - first,
        "shaft_lead": own(shaft * HARMONICS[:2]).max(axis=1) - first,
    }


def _off_whole(ratios: np.ndarray) -> np.ndarray:
    return np.abs(ratios - np.rint(ratios))


def _rivals(families: Families, turn: float) -> Columns:
    """How far a stronger family leads one that may be its harmonic, fraction or sideband."""
    at, leads = families.points[:, None], families.scores - families.scores[:, None]
    ratios, gaps = at / families.points, (at - families.points) / turn
    multiple = (ratios > 1.5) & (_off_whole(ratios) * families.points < 1 + 0.4 * ratios)
    beside = (np.abs(gaps) > 0.5) & (_off_whole(gaps) * turn < 1.5)
    related = {"fundamental_lead": multiple, "multiple_lead": multiple.T, "carrier_lead": beside}
    return {"rival_lead": leads.max(axis=1)} | {
        name: np.where(kind, leads, -30).max(axis=1) for name, kind in related.items()
    }


def _machine(
    spectrum: Spectrum, own: Curves, at: np.ndarray, hz: np.ndarray, turn: float
) -> Columns:
    """Signs of vanes, pistons or the supply. They shake the machine at their own rates, as a defect
    hardly does, and lie at whole orders, half orders or the mains' lines."""
    raw = Curves.shared(spectrum.db, len(hz))
    tones, order = raw(hz / spectrum.step * np.array([0.5, 1, 2])), at[:, 0] / turn
    mains = np.minimum(np.abs(hz / MAINS_LINES_HZ - 1).min(axis=1), _FAR)
    whole, half = (_off_whole(k * order) / (k * order) for k in (1, 2))
    # A shaft's harmonic has its own multiples at whole orders; a defect's drift away from them.
    nearest = (np.rint(order) * turn)[:, None]
    locked = (own(nearest * HARMONICS[1:4]) - own(at * HARMONICS[1:4])).mean(axis=1)
    return {
        "tone": tones[:, 1],
        "tone_lead": tones.max(axis=1) - own(at)[:, 0],
        "order": order,
        "from_mains": mains,
        "from_shaft": whole,
        "from_machine": np.fmin(half, mains),
        "past_even_order": order / np.maximum(2 * np.rint(order / 2), 2) - 1,
        "locked_lead": locked + 0 * order,
        "cycles": at[:, 0],
    }


def _geometry(hz: np.ndarray, expected: dict[str, np.ndarray]) -> Columns:
    """How far each family lies from each fault's nearest possible line, as a share."""
    due = {fault: expected.get(fault, np.array([np.nan])) for fault in FAULTS}
    due["twice_cage"] = 2 * due[CAGE]
    misses = {f"from_{k}": np.minimum(np.abs(hz / v - 1).min(axis=1), _FAR) for k, v in due.items()}
    nearest = np.min([misses[f"from_{fault}"] for fault in RACES_AND_ELEMENTS], axis=0)
    # The more geometries are possible, the less a fit says.
    return misses | {"from_any_fault": nearest, "chance_fit": nearest * len(due[CAGE])}
