"""From a file's contents to one signal and what the file says about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.reading.axis import Axis, read_axis
from bjax.reading.channels import Channels
from bjax.reading.formats.contents import Column
from bjax.recordings.units import signal_unit

# Nobody stores these as whole numbers, which are therefore a converter's, with a scale unapplied.
_FINER_THAN_COUNTS = {"g", "m/s^2", "m/s", "in/s", "V"}


@dataclass(frozen=True)
class Extract:
    """`signal` is (channels, samples), and the rest is what the file states of it.

    `speeds` are all that the file could mean, in rpm. `units` are as it spells them, one a channel,
    and '' where it states none.
    """

    signal: np.ndarray
    names: tuple[str, ...]
    selector: str | None
    axis: Axis
    speeds: list[float]
    units: list[str]
    orders: FaultOrders | None
    timestamp: datetime | None
    warnings: list[str]


def extract(
    channels: Channels,
    selector: str | None,
    preferred: str | None,
    fs: float | None,
    read_times: bool,
) -> Extract:
    """The channels that `selector`, or else `preferred`, asks for, or the one evident signal.

    `fs` is the rate that the user gave. Without `read_times`, the file's axis is ignored.
    """
    chosen, selector = channels.choose(selector, preferred)
    columns = [channels.columns[at] for at in chosen]
    names = tuple(channels.names[at] for at in chosen)
    warnings = [f"{name}: {c.remark}" for name, c in zip(names, columns, strict=True) if c.remark]
    if selector is None and (still := channels.passed_over()):
        warnings.append(f"read {names[0]}, and passed over the constant {', '.join(still[:5])}")
    for name, column in zip(names, columns, strict=True):
        column.check(name)
    facts = channels.facts
    if len({(len(c.values), *(facts.rates(c) if read_times else [])) for c in columns}) > 1:
        raise InputError(f"{', '.join(names)} differ in length or rate; give one as `channel`")
    orders, shaft_rpm = facts.bearing(columns[0])
    return Extract(
        _stack([column.values for column in columns]),
        names,
        selector,
        read_axis(channels, chosen[0], fs, warnings) if read_times else Axis([]),
        facts.speeds(columns[0]) or ([shaft_rpm] if shaft_rpm else []),
        [_unit(replace(column, unit=facts.unit(column))) for column in columns],
        orders,
        facts.timestamp(columns[0]),
        warnings,
    )


def _unit(column: Column) -> str:
    unit = signal_unit(column.unit) or column.unit
    return "counts" if unit in _FINER_THAN_COUNTS and column.values.dtype.kind in "iu" else unit


def _stack(series: list[np.ndarray]) -> np.ndarray:
    """As floats that hold every value exactly, without a copy where the file's array will do."""
    dtype = np.result_type(np.float32, *series)
    dtype = np.dtype(np.float32 if dtype.itemsize == 4 else np.float64)
    owner = series[0].base
    if len(series) == 1 and not (
        isinstance(owner, np.ndarray) and owner.nbytes >= 2 * series[0].nbytes
    ):
        return np.require(series[0], dtype, ["C", "W", "A"])[np.newaxis]
    return np.stack(series, dtype=dtype, casting="same_kind")
