"""How the shaft's speed changes over a recording, from the best source at hand."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bjax.dsp.speed.tacho import tacho_speeds
from bjax.dsp.speed.vibration import vibration_speeds
from bjax.recordings.recording import Recording

Source = Literal["tacho", "signal", "stated"]

_KNOTS_A_SECOND = 100  # Straight lines between them miss a hard run-up by a thousandth of a turn.
_CRAWL = 0.1  # of the top speed: below it a defect's impacts are too soft to be heard
_STEADY_TURNS = 0.01  # An angle this near to even moves order 20 by a fifth of a cycle.
_STANDING_HZ = 1 / 120  # Half an rpm is the offset of an analogue speed signal.


@dataclass(frozen=True, eq=False)
class Motion:
    """The shaft's angle over time. `np.interp` maps between `times` and `even_times`.

    Args:
        times: (knots,) seconds into the recording, from its start to its end.
        even_times: (knots,) the seconds that the shaft would have needed for the same angle at its
            mean running speed. They never fall, and stay level while the machine stands.
        shaft_hz: The mean running speed, where a tacho measured it.
        source: What showed the motion; `stated` where nothing showed a change.
        steady: Resampling would change nothing.
        lost: The speed evidently changes, but could not be followed.
        stopped: The tacho shows no turning.
        remarks: Reason codes: `tacho_unusable`, `tacho_silent`, `pulses_per_turn_unknown`,
            `standstill_left_out`.
    """

    times: np.ndarray
    even_times: np.ndarray
    shaft_hz: float | None = None
    source: Source = "stated"
    steady: bool = True
    lost: bool = False
    stopped: bool = False
    remarks: tuple[str, ...] = ()

    @property
    def relative_speeds(self) -> np.ndarray:
        """(knots - 1,) the speed between knots over the mean running speed; 0 while standing."""
        return np.diff(self.even_times) / np.diff(self.times)


def follow_shaft(recording: Recording) -> Motion:
    """How the recording's speed changes: by its tacho if that works, else by its vibration."""
    steps = min(max(2, round(recording.duration * _KNOTS_A_SECOND)), recording.n_samples)
    if recording.tacho is None:
        return _from_signal(recording, steps)
    times = np.linspace(0, recording.duration, steps + 1)
    measured = tacho_speeds(recording, recording.tacho, (times[1:] + times[:-1]) / 2)
    if measured is None or measured.speeds.max() < _STANDING_HZ:
        # A loose cable looks the same as a stop, so the vibration is still measured.
        motion = _from_signal(recording, steps)
        remark = "tacho_unusable" if measured is None else "tacho_silent"
        return replace(motion, stopped=measured is not None, remarks=(remark, *motion.remarks))
    motion, mean = _from_speeds(times, measured.speeds, "tacho")
    if not measured.absolute:
        return replace(motion, remarks=("pulses_per_turn_unknown", *motion.remarks))
    steady = mean * np.ptp(motion.even_times - times) < _STEADY_TURNS
    return replace(motion, shaft_hz=mean, steady=bool(steady))


def _from_speeds(times: np.ndarray, speeds: np.ndarray, source: Source) -> tuple[Motion, float]:
    """The motion, and the mean running speed, given the speed between each two of `times`."""
    running = speeds > _CRAWL * speeds.max()
    mean = float(np.average(speeds, weights=running * np.diff(times)))
    even_times = np.r_[0, np.cumsum(speeds * running * np.diff(times))] / mean
    remarks = () if running.all() else ("standstill_left_out",)
    return Motion(times, even_times, source=source, steady=False, remarks=remarks), mean


def _from_signal(recording: Recording, steps: int) -> Motion:
    followed = vibration_speeds(recording, steps)
    if followed is None or (followed.speeds.all() and not followed.tracked):
        ends = np.array([0, recording.duration])
        return Motion(ends, ends, lost=followed is not None and followed.lost)
    times = np.linspace(0, recording.duration, steps + 1)
    motion, _ = _from_speeds(times, followed.speeds, "signal" if followed.tracked else "stated")
    return replace(motion, lost=followed.lost)
