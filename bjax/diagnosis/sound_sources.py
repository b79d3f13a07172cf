"""What in a sound machine could have made a family of lines, as an analyst would name it."""

from __future__ import annotations

import numpy as np

from bjax.dsp.families import SLIP
from bjax.dsp.measurement import Measurement
from bjax.machine.parts import MAINS_LINES_HZ
from bjax.views.families import Columns, Setting

ONCE_A_TURN = "impacts_once_a_turn"
SHAFT_HARMONICS = "shaft_harmonics"
GEAR_OR_VANE = "gear_or_vane"
ELECTRICAL = "electrical"
SLOWER_SHAFT = "subsynchronous"
BALL_PASS = "faint_ball_pass"
UNEXPLAINED = "unexplained"

#: An envelope kurtosis of twice that of noise, from which a signal is one of impacts.
SPIKY = 4.0
_SAME_LINE = 0.003  # the share within which a line is a confirmed shaft's, or the mains'
_BELOW_ANY_RACE = 1.15  # orders: half that of six balls, as the speed may be stated twice too high
#: An induction motor's field turns up to so much faster than its shaft.
MOTOR_SLIP = 0.05
_TONE_DB = 12.0  # A raw tone this high is no chance peak.
_VANES = 3  # From this order up, a harmonic that leads the shaft's own is a part's count.


def sound_sources(
    measured: Measurement, setting: Setting, hz: np.ndarray, columns: Columns
) -> tuple[np.ndarray, np.ndarray]:
    """For each family, the first of a sound machine's sources that would put lines there, and
    whether that is a stated gear or impeller."""
    shaft, recording = measured.shaft, measured.recording
    orders = hz / (shaft.hz or np.nan)
    # A speed that the signal does not confirm ties no line down, unless its order was stated.
    reach = np.maximum(_SAME_LINE * hz, measured.maps[0].step)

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
    supply = (field > 0) & (field < MOTOR_SLIP) & (columns["tone"] > _TONE_DB)
    due = np.concatenate([[], *setting.expected_hz.values()])
    sources = {
        GEAR_OR_VANE: stated_wheel | (locked(1) & (orders > _VANES - 0.5) & leads_the_shaft),
        ONCE_A_TURN: locked(1) & (np.rint(orders) == 1) & (columns["wide_kurtosis"] > SPIKY),
        SHAFT_HARMONICS: harmonic | locked(0.5),  # A four-stroke engine's cycle is two turns.
        ELECTRICAL: at(np.array(MAINS_LINES_HZ)) | supply,
        BALL_PASS: at(due, SLIP / 2 * hz),
        SLOWER_SHAFT: orders < _BELOW_ANY_RACE,
    }
    return np.select(list(sources.values()), list(sources), UNEXPLAINED), stated_wheel
