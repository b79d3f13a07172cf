"""A vibration recording and what is known about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np

from bjax.errors import InputError
from bjax.machine.catalogue import CATALOGUE
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import parse_bearings
from bjax.machine.parts import Bearing, Wheel
from bjax.recordings.tacho import Tacho

FEWEST_SAMPLES = 256  # Fewer give no spectrum worth the name.


def split_bearings(bearings: tuple[Bearing, ...]) -> tuple[FaultOrders | None, tuple[Bearing, ...]]:
    """As `orders` and `more_bearings`: the first exact one on the stated shaft, and the rest."""
    exact = next((each for each in bearings if each.ratio == 1 and not each.estimated), None)
    others = tuple(each for each in bearings if each is not exact)
    return exact.geometries[0] if exact else None, others


@dataclass(frozen=True, eq=False)
class Recording:
    """One continuous measurement.

    Args:
        signal: (channels, samples), in any unit; one channel may be given as (samples,).
        fs: The sample rate in Hz.
        path: Where it came from, as results name it.
        channels: The names of the channels that were read.
        label: Its class, for training.
        speed_rpm: The stated shaft speed. A pair becomes `speed_range_rpm`, and an array of
            speeds, evenly spaced over the recording, `tacho`.
        orders: The fault orders of the bearing on that shaft, if they are known. A designation
            such as `"6205"` is looked up.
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
        put = partial(object.__setattr__, self)
        put("signal", np.atleast_2d(self.signal))
        if self.orders is not None and not isinstance(self.orders, FaultOrders):
            orders, others = split_bearings(parse_bearings(self.orders))
            put("orders", orders)
            put("more_bearings", (*others, *self.more_bearings))
        if self.tacho is not None and not isinstance(self.tacho, Tacho):
            raise InputError("a Recording's tacho is a Tacho; give an array as `tacho` to inspect")
        if not np.isscalar(self.speed_rpm) and self.speed_rpm is not None:
            speeds = np.ravel(self.speed_rpm)
            if speeds.dtype.kind not in "fiu" or not (len(speeds) and np.isfinite(speeds).all()):
                raise InputError("speed_rpm must be a number, or an array of numbers without NaN")
            put("speed_rpm", float(speeds[0]) if len(speeds) == 1 else None)
            if len(speeds) == 2:
                put("speed_range_rpm", (float(speeds.min()), float(speeds.max())))
            elif len(speeds) > 2:
                put("tacho", Tacho.of_speeds(speeds, self.duration))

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
        name = next((name for name, known in CATALOGUE.items() if known == self.orders), "")
        stated = (Bearing(name, (self.orders,)),) if self.orders else ()
        return (*stated, *self.more_bearings)

    def excerpt(self, start: int, stop: int) -> Recording:
        """The samples from `start` up to `stop`, with all that is known of the whole."""
        tacho = self.tacho and self.tacho.later(start / self.fs)
        return replace(self, signal=self.signal[:, start:stop], tacho=tacho)
