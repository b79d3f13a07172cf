"""From the built-in model's classes to three answers about each family of lines: whether a bearing
made it, which part, and whether it is strong enough to be damage."""

from __future__ import annotations

import numpy as np

from bjax.diagnosis import sound_sources as sound
from bjax.diagnosis.sound_sources import MOTOR_SLIP, SPIKY
from bjax.dsp.families import SLIP
from bjax.machine.faults import CAGE, FAULTS, INNER, ROLLING_ELEMENT
from bjax.model.builtin import CLASSES, ECHO
from bjax.views.families import Columns

# Factors on the model's odds. Real plants have more machine lines than the simulator makes, and
# real defects more shapes.
_ODDS = {
    sound.SHAFT_HARMONICS: 0.5,
    sound.GEAR_OR_VANE: 0.5,
    sound.ELECTRICAL: 0.5,
    sound.UNEXPLAINED: 1.5,
    sound.BALL_PASS: 3.0,
}
_IN_STEP, _IN_STEP_ODDS = 0.0012, 0.15  # One defect in fifty comes this near a whole or half order.
_DOUBTFUL_ODDS = 0.3  # enough to stand in the way of `normal`
_SIDEBAND_DB = 5.0  # A family so far below its neighbour is its sideband.
_RACE_ORDERS = (1.2, 28.0)  # of any usual bearing, even with the speed stated twice too high
_ROUGH_SPEED = 0.022  # how far an unconfirmed speed usually is from the true one, at most
_MOST_POLES = 8  # of usual motors
_UNLIKELY_ODDS = 0.1  # leaves a very clear line in doubt, and no more
_USUAL_SLIP = 0.012  # Beyond it, a stated bearing's line soon grows unlikely.
_WRONG_GEOMETRY = 0.01  # the weight left to a fault whose line is due elsewhere

#: Slow random modulation deeper than this is of blows that come and go. Few sound rigs reach it.
ERRATIC = 0.07
_DEEP = 0.3  # in the wide bands; sound bearings' lines reach two thirds of it
_SHALLOW = 0.12  # in a line's own band: the least that real damage has shown
_BLURRED_DB = 11.0  # Noise seldom reaches it where a fault's line is due.
_LONE_LINE_DB = 21.0  # Sound bearings' ball-pass lines reach it, with no harmonics to match.
_INNER_DB = 1.0  # An inner race is heard through the whole bearing, and shares with its sidebands.
_SLOW_LINES_DB = 5.0  # Sound cages and slower shafts modulate deeply below the shaft's own rate.


def misfits(columns: Columns) -> np.ndarray:
    """(families, FAULTS): how far each is from that fault's lines, as a share; NaN if not known."""
    by_fault = {fault: columns[f"from_{fault}"] for fault in FAULTS}
    # A damaged element beats at the cage's rates too.
    by_fault[ROLLING_ELEMENT] = np.min(
        [by_fault[ROLLING_ELEMENT], by_fault[CAGE], columns["from_twice_cage"]], axis=0
    )
    return np.column_stack(list(by_fault.values()))


def placed_by_geometry(chances: np.ndarray, misfit: np.ndarray, drift: float) -> np.ndarray:
    """Shares each family's chance of damage among the faults whose lines lie where it does."""
    faults = chances[:, : len(FAULTS)].copy()
    if drift > ERRATIC:  # A broken cage strikes steadily; a damaged ball comes and goes.
        faults[:, FAULTS.index(ROLLING_ELEMENT)] += faults[:, FAULTS.index(CAGE)]
        faults[:, FAULTS.index(CAGE)] = 0
    fits = (faults + 1e-3) * (
        _WRONG_GEOMETRY + 1 / (1 + (np.nan_to_num(misfit) / _USUAL_SLIP) ** 4)
    )
    faults = faults.sum(axis=1, keepdims=True) * fits / fits.sum(axis=1, keepdims=True)
    return np.hstack([faults, chances[:, len(FAULTS) :]])


def chance_of_bearing(
    chances: np.ndarray, sources: np.ndarray, stated_wheel: np.ndarray, columns: Columns
) -> np.ndarray:
    """The model's probability, weighed by what else could explain each family."""
    own = chances[:, : len(FAULTS)].sum(axis=1)
    # An echo is damage too, but only beside some chance of a first line.
    chance = own + chances[:, CLASSES.index(ECHO)] * np.minimum(1, 2 * own)
    odds = chance / (1.001 - chance) * [_ODDS.get(source, 1.0) for source in sources]
    # Whatever its shape, a line just where a fault's is due, and no shaft's can be, is no chance.
    exact = (columns["chance_fit"] < _USUAL_SLIP / 2) & (columns["from_machine"] > SLIP)
    odds = np.maximum(odds, exact & (sources == sound.BALL_PASS))
    # Few defects keep step with the shaft, and those lie beside one of the bearing's own lines.
    in_step = columns["confirmed"] & (columns["from_machine"] < _IN_STEP)
    distance = columns["from_any_fault"]
    odds *= _IN_STEP_ODDS ** (in_step * np.where(np.isnan(distance), 1, 0.5 + (distance > SLIP)))
    # But balls do lock to a whole order, so what looks like a defect is never explained away.
    blows = (distance < SLIP) & (columns["wide_kurtosis"] > SPIKY) & (columns["shaft_lead"] < 0)
    suspicious = in_step & ((own > 0.5) | (blows & (columns["order"] > 2))) & ~stated_wheel
    odds = np.maximum(odds, suspicious * _DOUBTFUL_ODDS)
    odds *= np.where(_is_unlikely(chances, sources, columns), _UNLIKELY_ODDS, 1)
    return odds / (1 + odds)


def _is_unlikely(chances: np.ndarray, sources: np.ndarray, columns: Columns) -> np.ndarray:
    # A wrong bearing can put a fault's line on a sideband of the true one.
    sideband = columns["neighbours_lead"] > _SIDEBAND_DB
    order, races = columns["order"], chances[:, : len(FAULTS)].argmax(axis=1) <= FAULTS.index(INNER)
    no_such_bearing = (order > _RACE_ORDERS[1]) | (races & (order < _RACE_ORDERS[0]))
    # Where the stated bearing has no line, vanes or an inverter are likelier than a wrong bearing.
    vanes = ~columns["confirmed"] & (columns["from_shaft"] < _ROUGH_SPEED)
    field = columns["past_even_order"]
    supply = (field > 0) & (field < MOTOR_SLIP) & (order < _MOST_POLES + 0.5)
    machine = (vanes | supply) & (columns["from_any_fault"] > SLIP)
    return sideband | machine | (no_such_bearing & (sources != sound.BALL_PASS))


def excess_db(columns: Columns, chances: np.ndarray) -> np.ndarray:
    """How far each family stands above a sound bearing's small marks. From 0 it is damage.

    Lines count by their height, or where slip or lapses blur them, by their depth.
    """
    kurtosis, slow = columns["wide_kurtosis"], columns["order"] < 1
    likeliest = chances[:, : len(FAULTS)].argmax(axis=1)
    races, erratic = likeliest <= FAULTS.index(INNER), columns["drift"] > ERRATIC
    by_height = np.maximum(columns["margin"], columns["first"] - _LONE_LINE_DB)
    by_height -= _SLOW_LINES_DB * (slow & (kurtosis <= 2 * SPIKY))
    by_height += _INNER_DB * (likeliest == FAULTS.index(INNER))
    # A wide band shows the faintest mark high over its floor, so depth counts too.
    depth = np.maximum(columns["depth"], columns["later_depth"]) + 1e-6
    by_height -= np.clip(20 * np.log10(_SHALLOW / depth), 0, _SLOW_LINES_DB)
    # A damaged element strikes both races, whose shallow lines then say little of the races.
    struck = races & erratic & (kurtosis > 2 * SPIKY) & (columns["wide_depth"] < _DEEP / 2)
    by_height -= _SLOW_LINES_DB * struck

    deep = (columns["wide_depth"] > _DEEP) & (columns["later_wide_depth"] > _DEEP / 3) & ~slow
    # Gears and belts are spiky too, so away from a stated bearing's lines it takes more.
    spiky = kurtosis > np.where(misfits(columns).min(axis=1) < SLIP, SPIKY, 2 * SPIKY)
    by_first = columns["first"] - _BLURRED_DB - _SLOW_LINES_DB / 2 * slow
    return np.where(deep | (erratic & spiky & ~races), np.maximum(by_height, by_first), by_height)
