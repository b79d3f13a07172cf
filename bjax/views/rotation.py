"""The shaft's measured motion, as windows need it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bjax.dsp.measurement import Measurement, measure
from bjax.recordings.recording import FEWEST_SAMPLES, Recording

_KNOTS = 257  # a window; four or more a turn
_LEAST_TURNING = 0.5  # A window in which the shaft turns for less of the time shows a standstill.


class Rotation(NamedTuple):
    """`hz` is the mean running speed, if known; it is `confirmed` if a tacho or the signal showed
    it. Where the speed changes, `times` and `even_times` are as in `Motion`."""

    hz: float | None
    confirmed: bool = False
    times: np.ndarray | None = None
    even_times: np.ndarray | None = None

    @classmethod
    def stated(cls, recording: Recording) -> Rotation:
        """Steady, at the recording's stated speed."""
        return cls(recording.speed_rpm and recording.speed_rpm / 60)

    @classmethod
    def measured(cls, recording: Recording, measurement: Measurement | None = None) -> Rotation:
        """From the recording's `measurement`, which is taken here if it was not before."""
        if recording.n_samples < FEWEST_SAMPLES:
            return cls.stated(recording)
        found = measurement or measure(recording)
        if found.motion.steady:
            return cls(found.shaft.hz, found.shaft.confirmed)
        return cls(
            found.shaft.hz, found.shaft.confirmed, found.motion.times, found.motion.even_times
        )

    def during(self, start: float, seconds: float) -> tuple[float | None, np.ndarray | None]:
        """A stretch's mean speed in Hz, and, if the speed changes, where in the stretch (from 0 to
        1) the shaft passes equal steps of angle."""
        if self.times is None or self.even_times is None:
            return self.hz, None
        if not self.turns_during(start, seconds):
            return self.hz, np.linspace(0, 1, _KNOTS)
        times = np.linspace(start, start + seconds, _KNOTS)
        angles = np.interp(times, self.times, self.even_times)
        steps = np.interp(np.linspace(angles[0], angles[-1], _KNOTS), angles, times)
        return self.hz and self.hz * float(np.ptp(angles)) / seconds, (steps - start) / seconds

    def turns_during(self, start: float, seconds: float) -> bool:
        """Whether the machine runs for most of a stretch."""
        if self.times is None or self.even_times is None:
            return True
        angles = np.interp(np.linspace(start, start + seconds, _KNOTS), self.times, self.even_times)
        return bool(np.mean(np.diff(angles) > 0) >= _LEAST_TURNING)
