"""What a recording carries of its own shaft's motion, as it was read."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np


@dataclass(frozen=True, eq=False)
class Tacho:
    """A speed trace, a pulse train or a list of pulse times.

    Args:
        kind: `rpm` for speeds in rpm, `pulses` for a tacho's or an encoder's raw signal, `times`
            for the times of its pulses in seconds.
        values: (n,) speeds, samples or times.
        fs: The rate of `values` in Hz; not used for `times`.
        pulses_per_turn: For `pulses` and `times`; None if it was not stated.
        start: When the recording's first sample was taken, in seconds on this tacho's clock.
    """

    kind: Literal["rpm", "pulses", "times"]
    values: np.ndarray
    fs: float = 0.0
    pulses_per_turn: float | None = None
    start: float = 0.0

    @classmethod
    def of_speeds(cls, speeds: np.ndarray, duration: float) -> Tacho:
        """From speeds in rpm of either sign, evenly spaced over `duration` seconds."""
        return cls("rpm", np.abs(speeds, dtype=np.float64), len(speeds) / duration)

    def later(self, seconds: float) -> Tacho:
        """The same tacho, for an excerpt that begins so much later."""
        return replace(self, start=self.start + seconds)
