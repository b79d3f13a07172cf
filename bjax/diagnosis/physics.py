"""Naming a fault from its lines in the envelope spectrum, with no model and no labels."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from bjax.dsp.combs import (
    HARMONICS,
    SPEED_TOLERANCE,
    Family,
    candidates_between,
    candidates_near,
    comb_scores,
    fault_families,
    nearest_points,
)
from bjax.dsp.envelope_levels import EnvelopeLevels, envelope_levels
from bjax.recordings.recording import Recording

# The chance, for one stretch of noise, that any band shows a first harmonic of any fault.
FALSE_ALARM = 1e-3
_PLACES_A_BAND = 64  # independent frequencies tried for the four faults
_SUPPORT_CHANCE = 1e-3  # of a further line, at a place that the first harmonic fixes
_FEWEST_TURNS = 5
_COINCIDENCE = 0.004  # relative distance within which two lines are one
_MAINS_LINES = (100.0, 120.0)  # Hz
_SECOND_FAULT_DB = 8.0
_IMPULSIVE_KURTOSIS = 6.0  # three times that of noise


@dataclass(frozen=True)
class Comb:
    """A family of lines in the band that shows it best. Levels are in dB over the floor."""

    score_db: float
    frequency_hz: float
    band_hz: tuple[float, float]
    harmonics_db: tuple[float, ...]
    sidebands_db: tuple[float, ...]
    sideband_spacing_hz: float


@dataclass(frozen=True)
class Evidence:
    """`verdict` is a fault type, normal or unknown; `also` lists further faults.

    `combs` has each fault's best lines, `expected_hz` where the stated speed puts them, and
    `strongest` the strongest rhythm at any rate.
    """

    verdict: str
    reason: str
    channel: int
    strongest: Comb
    threshold_db: float
    combs: dict[str, Comb] = field(default_factory=dict)
    expected_hz: dict[str, float] = field(default_factory=dict)
    also: tuple[str, ...] = ()

    @property
    def names_a_fault(self) -> bool:
        return self.verdict in self.combs

    @property
    def leading(self) -> Comb:
        return self.combs.get(self.verdict, self.strongest)


def examine(recording: Recording) -> tuple[Evidence, EnvelopeLevels]:
    """The evidence of the channel that has the most to show, and the spectra behind it."""
    shaft = recording.speed_rpm / 60 if recording.speed_rpm else None
    families = fault_families(recording.orders) if recording.orders and shaft else {}
    top_order = max([6.0, *(family.order for family in families.values())])
    highest = shaft * top_order * (HARMONICS[-1] + 0.5) if shaft else recording.fs / 12
    found = []
    for channel, samples in enumerate(recording.signal):
        levels = envelope_levels(samples, recording.fs, shaft, highest)
        found.append((_weigh(levels, shaft, families, channel), levels))
    return max(found, key=lambda pair: (pair[0].names_a_fault, pair[0].leading.score_db))


def _weigh(
    levels: EnvelopeLevels, shaft: float | None, families: dict[str, Family], channel: int
) -> Evidence:
    # Every bearing shows faint lines if one listens long enough. So a first harmonic must be as
    # high as a single stretch would need, and averaging only steadies the measurement.
    threshold = levels.noise_ceiling_db(FALSE_ALARM / (_PLACES_A_BAND * len(levels.bands)), 1)
    support = levels.noise_ceiling_db(_SUPPORT_CHANCE, levels.averages)
    reach = len(levels.db) / 3
    strongest = _best_comb(levels, candidates_between(min(12, reach / 2), reach))

    def conclude(verdict: str, reason: str, also: tuple[str, ...] = ()) -> Evidence:
        return Evidence(verdict, reason, channel, strongest, threshold, combs, expected, also)

    def stands(comb: Comb, first_db: float) -> bool:
        others = (*comb.harmonics_db[1:], min(comb.sidebands_db, default=0))
        return comb.harmonics_db[0] >= first_db and max(others) >= support

    combs: dict[str, Comb] = {}
    expected = {fault: family.order * (shaft or 0) for fault, family in families.items()}
    rhythm = f"a rhythm at {strongest.frequency_hz:.1f} Hz"
    if not (shaft and families):
        missing = "the bearing (--bearing)" if shaft else "the speed (--rpm) and the bearing"
        heard = f"; the envelope has {rhythm}" if stands(strongest, threshold) else ""
        return conclude("unknown", f"naming a fault needs {missing}{heard}")

    true_shaft = _shaft_speed(levels, shaft, support)
    ambiguous = []
    for fault, family in families.items():
        combs[fault], doubtful = _fault_combs(levels, family, shaft, true_shaft)
        if stands(doubtful, threshold) and doubtful.score_db > combs[fault].score_db:
            ambiguous.append((fault, doubtful))
    if levels.seconds * shaft < _FEWEST_TURNS:
        return conclude("unknown", f"it covers under {_FEWEST_TURNS} turns of the shaft")

    ranked = sorted(combs, key=lambda fault: -combs[fault].score_db)
    shown = [f for f in ranked if stands(combs[f], threshold) and f not in dict(ambiguous)]
    if {"cage", "rolling_element"} <= set(shown):
        shown.remove("cage")  # A damaged element passes the load zone at the cage's rate.
    rival = max(ambiguous, key=lambda pair: pair[1].score_db, default=None)
    if shown and not (rival and rival[1].score_db > combs[shown[0]].score_db):
        first, comb = shown[0], combs[shown[0]]
        also = tuple(f for f in shown[1:] if _is_another_fault(combs[f], comb, true_shaft))
        heights = "/".join(f"{db:.0f}" for db in comb.harmonics_db)
        return conclude(first, f"harmonics of {comb.frequency_hz:.1f} Hz stand {heights} dB", also)
    if rival:
        return conclude(
            "unknown",
            f"lines at {rival[1].frequency_hz:.1f} Hz fit a fault ({rival[0]}), but also the "
            "shaft or the mains; measure at another speed",
        )
    if max(f.order for f in families.values()) * shaft * 2 > levels.bands[0][1]:
        return conclude("unknown", "the sample rate is too low to show this bearing's lines")
    best = combs[ranked[0]]
    if stands(best, max(threshold - 3, strongest.harmonics_db[0] - 6)):
        return conclude("unknown", f"faint lines ({ranked[0]}), too weak to name; measure again")
    is_foreign = not _is_machine_line(np.array([strongest.frequency_hz]), true_shaft)[0]
    if is_foreign and min(strongest.harmonics_db[:3]) >= threshold:
        return conclude("unknown", f"{rhythm} fits no fault; check the speed and the bearing")
    if levels.kurtosis > _IMPULSIVE_KURTOSIS:
        return conclude("unknown", "there are impacts, but not at a steady fault rate")
    return conclude("normal", "no fault's lines stand out of the noise")


def _fault_combs(
    levels: EnvelopeLevels, family: Family, stated_shaft: float, true_shaft: float
) -> tuple[Comb, Comb]:
    """The best comb that only this fault explains, and the best that the machine could too."""
    candidates = candidates_near(family.order * stated_shaft / levels.step)
    spacing = family.sideband / family.order
    taken = _is_machine_line(candidates * levels.step, true_shaft)
    doubtful = _best_comb(levels, candidates[taken], spacing)
    # Balls can lock to a whole order. The shaft's own harmonics are much alike, whereas a defect's
    # towers over its neighbours.
    towers = family.sideband == 1 and doubtful.harmonics_db[0] > 3 + max(
        doubtful.sidebands_db, default=0
    )
    if towers and not _is_machine_line(np.array([doubtful.frequency_hz]), stated_shaft)[0]:
        return _best_comb(levels, candidates, spacing), _best_comb(levels, candidates[:0])
    return _best_comb(levels, candidates[~taken], spacing), doubtful


def _best_comb(levels: EnvelopeLevels, candidates: np.ndarray, spacing: float = 0.0) -> Comb:
    """`spacing` is that of the sidebands, as a share of the fundamental."""
    if not len(candidates):
        return Comb(0.0, 0.0, levels.bands[0], (0.0,) * len(HARMONICS), (), 0.0)
    scores = comb_scores(levels.db, candidates)
    best, band = np.unravel_index(scores.argmax(), scores.shape)
    fundamental = candidates[best]

    def heights(multiples: np.ndarray) -> tuple[float, ...]:
        places = multiples * fundamental
        found = levels.db[nearest_points(places, len(levels.db)), band]
        return tuple((found * (places < len(levels.db))).tolist())

    return Comb(
        float(scores[best, band]),
        float(fundamental * levels.step),
        levels.bands[band],
        heights(HARMONICS),
        heights(np.array([1 - spacing, 1 + spacing])) if spacing else (),
        float(spacing * fundamental * levels.step),
    )


def _shaft_speed(levels: EnvelopeLevels, stated: float, support_db: float) -> float:
    """In Hz: as stated, unless the shaft's first two harmonics stand clearly elsewhere.

    Higher ones are no guide, since many bearings have a fault line close to them.
    """
    candidates = np.append(stated / levels.step, candidates_near(stated / levels.step))
    first, second = (levels.db[nearest_points(h * candidates, len(levels.db))] for h in (1, 2))
    heights = np.minimum(first, second).max(axis=1)
    if heights.max() < max(support_db, heights[0] + 3):
        return stated
    return float(candidates[heights == heights.max()].mean() * levels.step)


def _is_machine_line(frequencies: np.ndarray, shaft: float) -> np.ndarray:
    """Whether each is a harmonic of the shaft, or twice a mains frequency."""
    lines = [np.rint(frequencies / shaft) * shaft, *_MAINS_LINES]
    return np.any([abs(frequencies - line) < _COINCIDENCE * frequencies for line in lines], axis=0)


def _is_another_fault(comb: Comb, main: Comb, shaft: float) -> bool:
    """False for what the main fault explains: its harmonics and their sidebands."""
    spacings = np.array([shaft, main.sideband_spacing_hz])[:, None, None]
    sidebands = np.arange(4)[:, None] * main.frequency_hz + np.arange(-4, 5) * spacings
    nearest = np.abs(np.abs(sidebands) - comb.frequency_hz).min()
    return (
        nearest > SPEED_TOLERANCE / 2 * shaft and comb.score_db > main.score_db - _SECOND_FAULT_DB
    )
