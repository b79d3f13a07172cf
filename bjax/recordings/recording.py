"""A vibration recording and what is known about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from bjax.machine.geometry import FaultOrders
from bjax.machine.parts import Bearing, Wheel
from bjax.recordings.tacho import Tacho

FEWEST_SAMPLES = 256  # Fewer give no spectrum worth the name.


@dataclass(frozen=True, eq=False)
class Recording:
    """One continuous measurement.

    Args:
        signal: (channels, samples), in any unit; one channel may be given as (samples,).
        fs: The sample rate in Hz.
        path: Where it came from, as results name it.
        channels: The names of the channels that were read.
        label: Its class, for training.
        speed_rpm: The stated shaft speed.
        orders: The fault orders of the bearing on that shaft, if they are known.
        bearing_id: Names the physical bearing, so that a split can hold it out.
        operating_condition: Names the speed and load, so that a split can hold them out.
        unit: Of the signal, such as `g`, `m/s^2` or `mm/s`.
        warnings: The reader's remarks, which follow the recording into every result.
        channel_selector: How the channels were asked for, if they were.
        speed_range_rpm: The lowest and highest possible speed, where no one speed is stated.
        tacho: The shaft's measured motion.
        more_bearings: Bearings besides that of `orders`: on other shafts, or of estimated geometry.
        wheels: Gears and impellers of known tooth or vane counts.
        machine_class: For the ISO velocity zones, such as `medium-rigid`.
        machine: The machine's name, for monitoring.
        point: The measuring point's name, for monitoring.
        timestamp: When it was recorded; it has a time zone only if one was stated.
        fault_type: What its label stands for, such as `outer`, `normal` or `other`.
        timestamp_source: `manifest` or `file`, if the timestamp was read from one.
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
    speed_range_rpm: tuple[float, float] | None = None
    tacho: Tacho | None = None
    more_bearings: tuple[Bearing, ...] = ()
    wheels: tuple[Wheel, ...] = ()
    machine_class: str | None = None
    machine: str | None = None
    point: str | None = None
    timestamp: datetime | None = None
    fault_type: str | None = None
    timestamp_source: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "signal", np.atleast_2d(self.signal))

    @property
    def n_samples(self) -> int:
        return self.signal.shape[1]

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.n_samples / self.fs

    @property
    def bearings(self) -> tuple[Bearing, ...]:
        """Every bearing that was stated, that of `orders` first."""
        stated = (Bearing("", (self.orders,)),) if self.orders else ()
        return (*stated, *self.more_bearings)

    def excerpt(self, start: int, stop: int) -> Recording:
        """The samples from `start` up to `stop`, with all that is known of the whole."""
        tacho = self.tacho and self.tacho.later(start / self.fs)
        return replace(self, signal=self.signal[:, start:stop], tacho=tacho)
