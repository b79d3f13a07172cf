"""Measuring the speeds that scikit-learn's scorers do not pass on, where that can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bjax.dsp.measurement import measure
from bjax.recordings.recording import FEWEST_SAMPLES, Recording

_REACH = 2.0  # times beyond the speeds in fit, since a fold may hold out the slowest or fastest.
_TRIED = 20  # training rows: a fault of one in seven shows 19 times in 20, at a few ms a row.
_SAME_SPEED = 0.05  # as a share: a stated speed is rounded, or leaves out the motor's slip.


def measurable_range(recordings: Sequence[Recording]) -> tuple[float, float] | None:
    """The range in rpm in which to measure speeds like these; None if that fails on them."""
    known = [r for r in recordings if r.speed_rpm]
    if not known:
        return None
    stated = np.array([r.speed_rpm for r in known])
    span = stated.min() / _REACH, stated.max() * _REACH
    tried = np.random.default_rng(0).permutation(len(known))[:_TRIED]
    found = measured_speeds([known[row] for row in tried], span)
    return span if found and np.allclose(found, stated[tried], rtol=_SAME_SPEED) else None


def measured_speeds(
    recordings: Sequence[Recording], span: tuple[float, float]
) -> list[float] | None:
    """Each one's speed in rpm, from its signal alone; None if any is in doubt."""
    speeds = []
    low, high = span[0] * _REACH * (1 - _SAME_SPEED), span[1] / _REACH * (1 + _SAME_SPEED)
    for recording in recordings:
        unstated = replace(recording, speed_rpm=None, tacho=None, speed_range_rpm=span)
        if recording.n_samples < FEWEST_SAMPLES:
            return None
        shaft = measure(unstated).shaft
        # With no lines to settle an octave, the speed that is like those in fit is the one.
        usual = [hz for hz in shaft.rivals_hz if low <= 60 * hz <= high]
        if not (shaft.hz or len(usual) == 1):
            return None
        speeds.append(60 * (shaft.hz or usual[0]))
    return speeds
