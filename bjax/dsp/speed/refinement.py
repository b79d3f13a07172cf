"""A speed that is known to a per cent, made precise by ever higher orders.

A bearing's line may lie within a per cent of a whole order. Were it allowed to set the speed, it
would then be explained as the shaft's. So each order must be where the lower ones foretell it.
"""

from __future__ import annotations

import numpy as np

from bjax.dsp.speed.candidates import Lines
from bjax.recordings.recording import Recording
from forest_numba.jit import kernel

_ROUGH = 0.005  # the standard error of the speed that is given, as a share of it
_UNFOUNDED = 0.02  # It may come from a bearing's line, so it places the search and weighs nothing.
_ROUNDS = ((1, 2), (3, 4, 5, 6), tuple(range(7, 25)))  # orders that are taken together
_FORETOLD = 0.003  # Until the speed is this sure, a line above order 2 fits too often by chance.
_GATE = 2.5  # standard errors, within which a line is that order's
_NEAR_A_FAULT = 0.02  # slip; a line this close to a stated bearing's is left out


def refine(hz: float, lines: Lines, recording: Recording) -> tuple[float, float]:
    """The speed and its standard error, in Hz."""
    faults = [
        bearing.ratio * order * harmonic
        for bearing in recording.bearings
        for orders in bearing.geometries
        for order in (orders.bpfo, orders.bpfi, 2 * orders.bsf)
        for harmonic in range(1, 7)
    ]
    stated = [wheel.order for wheel in recording.wheels]
    error = _UNFOUNDED * hz
    for number, whole in enumerate(_ROUNDS):
        orders = np.array(whole if number else [*whole, *stated], float)
        if number:
            clear = (np.abs(orders[:, None] / faults - 1) > _NEAR_A_FAULT).all(axis=1)
            orders = orders[clear & (error < _FORETOLD * hz)]
        for peaks in (lines.tones, lines.envelope):
            hz, error = _with_lines(hz, error, orders, peaks.nearest(orders * hz), *peaks)
    return hz, error


@kernel
def _with_lines(
    hz: float,
    error: float,
    orders: np.ndarray,
    numbers: np.ndarray,
    lines_hz: np.ndarray,
    errors: np.ndarray,
    strengths: np.ndarray,
) -> tuple[float, float]:
    """The weighted mean of a speed and those that its orders' nearest lines give, if they fit."""
    total, weight = hz / error**2, 1 / error**2
    for at in range(len(orders)):
        speed, own = lines_hz[numbers[at]] / orders[at], errors[numbers[at]] / orders[at]
        fits = abs(speed - hz) < _GATE * np.hypot(min(error, _ROUGH * hz), own)
        if fits and strengths[numbers[at]] > 0:
            total, weight = total + speed / own**2, weight + 1 / own**2
    return total / weight, weight**-0.5
