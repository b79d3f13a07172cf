"""A vibration recording and what is known about it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.recordings.geometry import FaultOrders


@dataclass(frozen=True, eq=False)
class Recording:
    """One continuous measurement.

    `signal` is (channels, samples), float32 or float64, in any unit; one channel may be given as
    (samples,). `fs` is in Hz. `bearing_id` names the physical bearing. `warnings` are the
    reader's remarks, which follow the recording into every result. `channels` are the names
    that were read, and `channel_selector` is how they were asked for, if they were.
    """

    signal: np.ndarray
    fs: float
    path: str = "<array>"
    channels: tuple[str, ...] = ()
    label: str | None = None
    speed_rpm: float | None = None
    orders: FaultOrders | None = None
    bearing_id: str | None = None
    operating_condition: str | None = None
    unit: str | None = None
    warnings: tuple[str, ...] = ()
    channel_selector: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "signal", np.atleast_2d(self.signal))

    @property
    def n_samples(self) -> int:
        return self.signal.shape[1]

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.n_samples / self.fs
