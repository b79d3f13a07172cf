"""A speed that is known to a per cent, made precise by ever higher orders.

A bearing's line may lie within a per cent of a whole order. Were it allowed to set the speed, it
would then be explained as the shaft's. So each order must be where the lower ones foretell it.
"""

from __future__ import annotations

import numpy as np

from bjax.dsp.speed.candidates import Lines
from bjax.recordings.recording import Recording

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
        orders = np.array(whole, float)
        if number:
            clear = (np.abs(orders[:, None] / faults - 1) > _NEAR_A_FAULT).all(axis=1)
            orders = orders[clear & (error < _FORETOLD * hz)]
        else:
            orders = np.append(orders, stated)
        for peaks in (lines.tones, lines.envelope):
            at = peaks.nearest(orders * hz)
            speeds, errors = peaks.hz[at] / orders, peaks.error[at] / orders
            fits = (np.abs(speeds - hz) < _GATE * np.hypot(min(error, _ROUGH * hz), errors)) & (
                peaks.strength[at] > 0
            )
            weights = np.append(fits / errors**2, 1 / error**2)
            hz, error = np.append(speeds, hz) @ weights / weights.sum(), weights.sum() ** -0.5
    return float(hz), float(error)
