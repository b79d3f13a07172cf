"""The finding step: every channel's families of lines, each with what could have made it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.dsp.families import SLIP
from bjax.dsp.measurement import Measurement
from bjax.machine.faults import CAGE, FAULTS, INNER, ROLLING_ELEMENT
from bjax.machine.parts import MAINS_LINES_HZ, Bearing
from bjax.model.builtin import CLASSES, ECHO, classify_families
from bjax.views.families import Setting, describe_families

# What a sound machine's lines are, as an analyst would name them.
ONCE_A_TURN = "impacts_once_a_turn"
SHAFT_HARMONICS = "shaft_harmonics"
GEAR_OR_VANE = "gear_or_vane"
ELECTRICAL = "electrical"
SLOWER_SHAFT = "subsynchronous"
BALL_PASS = "faint_ball_pass"
UNEXPLAINED = "unexplained"

# Real plants have more machine lines, and real defects more shapes, than the simulator makes.
_ODDS = {SHAFT_HARMONICS: 0.5, GEAR_OR_VANE: 0.5, ELECTRICAL: 0.5, BALL_PASS: 3.0, UNEXPLAINED: 1.5}
_SIDEBAND_DB, _SIDEBAND_ODDS = 5.0, 0.2
_IN_STEP, _IN_STEP_ODDS = 0.0012, 0.15
_SAME_LINE = 0.003  # the share within which a line is a confirmed shaft's, or the mains'
_USUAL_SLIP = 0.012
_WRONG_GEOMETRY = 0.01  # the weight left to a fault whose line is due elsewhere
#: Slow random modulation deeper than this is of blows that come and go. Sound rigs stay below it.
ERRATIC = 0.08
_DEEP = 0.3  # in the wide bands; sound bearings' lines reach two thirds of it
_BLURRED_DB = 11.0  # Noise seldom reaches it where a fault's line is due.
_LONE_LINE_DB = 21.0  # Sound bearings' ball-pass lines reach it, with no harmonics to match.
_INNER_DB = 1.0  # An inner race is heard through the whole bearing, and shares with its sidebands.
_SLOW_LINES_DB = 5.0  # Sound cages and slower shafts modulate deeply below the shaft's own rate.
_SPIKY = 4.0  # envelope kurtosis: twice that of noise
_BELOW_ANY_RACE = 2.3  # orders: six balls pass an outer race faster than this
_MOTOR_SLIP = 0.05  # An induction motor's field turns up to so much faster than its shaft.
_TONE_DB = 12.0  # A raw tone this high is no chance peak.
_VANES = 3  # From this order up, a harmonic that leads the shaft's own is a part's count.


@dataclass(frozen=True)
class Lines:
    """A family of lines in one channel's modulation map.

    Args:
        channel: The channel's number, from 0.
        hz: The fundamental.
        order: The same in orders of the stated shaft, if its speed is known.
        band_hz: The carrier band that shows it best.
        score_db: The weighted mean of `harmonics_db`, which are in dB over the floor.
        sidebands_db: One turn of the bearing's shaft below and above the fundamental.
        depth: How deeply it modulates the wide bands.
        excess_db: How far it stands above what a sound bearing's small marks give.
        damage: The probability that a bearing made it, faint or not.
        chances: The built-in model's probability for each of its classes.
        bearings: The stated bearings on the shaft that it was judged for.
        otherwise: What it is if no damaged bearing made it.
    """

    channel: int
    hz: float
    order: float | None
    band_hz: tuple[float, float]
    score_db: float
    harmonics_db: tuple[float, ...]
    sidebands_db: tuple[float, ...]
    depth: float
    excess_db: float
    damage: float
    chances: dict[str, float]
    bearings: tuple[Bearing, ...]
    otherwise: str

    @property
    def likeliest_faults(self) -> list[str]:
        return sorted(FAULTS, key=lambda fault: -self.chances[fault])


def find_lines(measured: Measurement) -> list[Lines]:
    """Strongest first. Bearings on different shafts are looked for one shaft at a time."""
    shaft, bearings = measured.shaft, measured.recording.bearings
    ratios = sorted({b.ratio for b in bearings}) if shaft.hz and bearings else [1.0]
    found = [
        lines
        for channel in range(len(measured.maps))
        for ratio in ratios
        for lines in _on_shaft(measured, channel, ratio)
    ]
    return sorted(found, key=lambda lines: -lines.score_db)


def _on_shaft(measured: Measurement, channel: int, ratio: float) -> list[Lines]:
    shaft, found = measured.shaft, measured.maps[channel]
    bearings = tuple(b for b in measured.recording.bearings if b.ratio == ratio)
    geometries = [geometry for bearing in bearings for geometry in bearing.geometries]
    setting = Setting(shaft.hz and shaft.hz * ratio, shaft.confirmed, geometries)
    families, columns = describe_families(measured.spectra[channel], found, setting)
    hz = families.points * found.step
    chances = _placed_by_geometry(classify_families(columns), columns)
    sources = _sound_sources(measured, setting, hz, found.step, columns)
    excess, damage = _excess_db(columns, chances), _damage(chances, sources, columns)
    sidebands = np.column_stack([columns["lower_sideband"], columns["upper_sideband"]])
    depths = np.maximum(columns["wide_depth"], columns["later_wide_depth"])
    return [
        Lines(
            channel,
            float(hz[i]),
            shaft.hz and float(hz[i]) / shaft.hz,
            tuple(found.bands[families.bands[i]].tolist()),
            float(families.scores[i]),
            tuple(families.harmonics[i].tolist()),
            tuple(sidebands[i].tolist()),
            float(depths[i]),
            float(excess[i]),
            float(damage[i]),
            dict(zip(CLASSES, chances[i].tolist(), strict=True)),
            bearings,
            str(sources[i]),
        )
        for i in range(len(hz))
    ]


def _damage(chances: np.ndarray, sources: np.ndarray, columns: dict[str, np.ndarray]) -> np.ndarray:
    own = chances[:, : len(FAULTS)].sum(axis=1)
    # An echo is damage too, but only beside some chance of a first line.
    chance = own + chances[:, CLASSES.index(ECHO)] * np.minimum(1, 2 * own)
    odds = chance / (1.001 - chance) * [_ODDS.get(source, 1.0) for source in sources]
    # Whatever its shape, a line just where a fault's is due, and no shaft's can be, is no chance.
    exact = (columns["chance_fit"] < _USUAL_SLIP / 2) & (columns["from_machine"] > SLIP)
    odds = np.maximum(odds, exact & (sources == BALL_PASS))
    # Few defects keep step with the shaft, and those lie beside one of the bearing's own lines.
    in_step = columns["confirmed"] & (columns["from_machine"] < _IN_STEP)
    elsewhere = np.where(
        np.isnan(columns["from_any_fault"]), 0.5, columns["from_any_fault"] > SLIP / 2
    )
    odds *= _IN_STEP_ODDS ** (in_step * (0.5 + elsewhere))
    # A wrong bearing can put a fault's line on a sideband of the true one.
    odds *= np.where(columns["neighbours_lead"] > _SIDEBAND_DB, _SIDEBAND_ODDS, 1)
    return odds / (1 + odds)


def _excess_db(columns: dict[str, np.ndarray], chances: np.ndarray) -> np.ndarray:
    """Lines count as damage by their height, or where slip or lapses blur them, by their depth."""
    # Gears and belts are spiky too, so away from a stated bearing's lines it takes more.
    due = np.min([columns[f"from_{line}"] for line in (*FAULTS, "twice_cage")], axis=0) < SLIP
    spiky = columns["wide_kurtosis"] > np.where(due, _SPIKY, 2 * _SPIKY)
    slow = columns["order"] < 1
    by_height = np.maximum(columns["margin"], columns["first"] - _LONE_LINE_DB)
    by_height -= _SLOW_LINES_DB * (slow & ~(columns["wide_kurtosis"] > 2 * _SPIKY))
    by_height += _INNER_DB * (chances[:, : len(FAULTS)].argmax(axis=1) == FAULTS.index(INNER))
    deep = (columns["wide_depth"] > _DEEP) & (columns["later_wide_depth"] > _DEEP / 3) & ~slow
    blurred = deep | ((columns["drift"] > ERRATIC) & spiky)
    return np.where(blurred, np.maximum(by_height, columns["first"] - _BLURRED_DB), by_height)


def _placed_by_geometry(chances: np.ndarray, columns: dict[str, np.ndarray]) -> np.ndarray:
    """Shares each family's chance of damage among the faults whose lines lie where it does."""
    by_fault = {fault: columns[f"from_{fault}"] for fault in FAULTS}
    # A damaged element beats at the cage's rates too.
    by_fault[ROLLING_ELEMENT] = np.min(
        [by_fault[ROLLING_ELEMENT], by_fault[CAGE], columns["from_twice_cage"]], axis=0
    )
    misses = np.nan_to_num(np.column_stack(list(by_fault.values())))
    faults = chances[:, : len(FAULTS)]
    fits = (faults + 1e-3) * (_WRONG_GEOMETRY + 1 / (1 + (misses / _USUAL_SLIP) ** 4))
    faults[:] = faults.sum(axis=1, keepdims=True) * fits / fits.sum(axis=1, keepdims=True)
    return chances


def _sound_sources(
    measured: Measurement,
    setting: Setting,
    hz: np.ndarray,
    step: float,
    columns: dict[str, np.ndarray],
) -> np.ndarray:
    """For each family, the first of a sound machine's sources that would put lines there."""
    shaft, recording = measured.shaft, measured.recording
    orders = hz / (shaft.hz or np.nan)
    # A speed that the signal does not confirm ties no line down, unless its order was stated.
    reach = np.maximum(_SAME_LINE * hz, step)

    def at(lines: np.ndarray, within: np.ndarray = reach) -> np.ndarray:
        return (np.abs(hz[:, None] - np.ravel(lines)) <= within[:, None]).any(axis=1)

    def locked(order: float) -> np.ndarray:
        multiples = np.maximum(np.rint(orders / order), 1) * order
        return shaft.confirmed & (np.abs(orders - multiples) * (shaft.hz or 0) <= reach)

    rates = np.array([wheel.order for wheel in recording.wheels]) * (shaft.hz or np.nan)
    stated_wheel = at(np.outer(rates, [1, 2, 3]), reach if shaft.confirmed else SLIP * hz)
    other_shafts = [w.ratio for w in recording.wheels] + [b.ratio for b in recording.bearings]
    harmonic = np.any([locked(ratio) for ratio in {1.0, *other_shafts}], axis=0)
    leads_the_shaft = columns["shaft_lead"] < 0
    field = columns["past_even_order"]
    supply = (field > 0) & (field < _MOTOR_SLIP) & (columns["tone"] > _TONE_DB)
    due = np.concatenate([[], *setting.expected_hz.values()])
    sources = {
        GEAR_OR_VANE: stated_wheel | (locked(1) & (orders > _VANES - 0.5) & leads_the_shaft),
        ONCE_A_TURN: locked(1) & (np.rint(orders) == 1) & (columns["wide_kurtosis"] > _SPIKY),
        SHAFT_HARMONICS: harmonic | locked(0.5),  # A four-stroke engine's cycle is two turns.
        ELECTRICAL: at(np.array(MAINS_LINES_HZ)) | supply,
        BALL_PASS: at(due, SLIP / 2 * hz),
        # With the speed stated twice too high, an outer race's line is below any race's order too.
        SLOWER_SHAFT: orders < _BELOW_ANY_RACE / 2,
    }
    return np.select(list(sources.values()), list(sources), UNEXPLAINED)
