"""What a manifest's row or the caller's options say about a recording."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from bjax.errors import InputError
from bjax.machine.catalogue import parse_bearing
from bjax.machine.geometry import FaultOrders
from bjax.recordings.units import parse_unit

Selector = str | int | Sequence[str | int]
MIN_FS, MAX_FS = 100, 1e7
MAX_RPM = 1e6


class Reading(TypedDict, total=False):
    """The keywords of the public functions, which `Metadata.parse` turns into one value."""

    fs: float | None
    rpm: float | None
    bearing: str | FaultOrders | None
    channel: Selector | None
    unit: str | None


@dataclass(frozen=True, slots=True)
class Metadata:
    """Checked values; None where nothing was said."""

    fs: float | None = None
    speed_rpm: float | None = None
    orders: FaultOrders | None = None
    channel: str | None = None
    unit: str | None = None

    @classmethod
    def parse(
        cls,
        fs: float | None = None,
        rpm: float | None = None,
        bearing: str | FaultOrders | None = None,
        channel: Selector | None = None,
        unit: str | None = None,
    ) -> Metadata:
        if isinstance(channel, list | tuple):
            channel = ",".join(map(str, channel))
        return cls(
            None if fs is None else check_rate(fs),
            None if rpm is None else check_speed(rpm),
            None if bearing is None else parse_bearing(bearing),
            None if channel is None else str(channel).strip(),
            None if unit is None else parse_unit(unit),
        )


def check_rate(fs: float) -> float:
    if not MIN_FS <= fs <= MAX_FS:
        raise InputError(
            f"a sample rate of {fs:g} Hz is outside {MIN_FS} Hz to {MAX_FS / 1e6:g} MHz; "
            "give it in Hz, as in 25600"
        )
    return float(fs)


def check_speed(rpm: float) -> float:
    if not 0 < rpm <= MAX_RPM:
        raise InputError(f"a speed of {rpm:g} rpm is not possible; leave it out if it is unknown")
    return float(rpm)
