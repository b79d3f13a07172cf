"""From a file's contents to one signal and what the file says about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from bjax.errors import InputError
from bjax.reading.channels import Channels, is_named_time, own_name, unit_of
from bjax.reading.clock import steady_rate, tidy_rate
from bjax.reading.facts import stated_rate, stated_speed, stated_time, stated_unit
from bjax.reading.formats.contents import Column, Contents
from bjax.recordings.units import seconds_in, signal_unit

_CHUNK = 2**20
# Instruments mark an overload with a value such as 9.9e37; no sensor or clock gives one.
_LARGEST_VALUE = 1e19


@dataclass(frozen=True)
class Extract:
    """`signal` is (channels, samples). `implied_fs` comes from times that state no unit."""

    signal: np.ndarray
    names: tuple[str, ...]
    selector: str | None
    fs: float | None
    implied_fs: float | None
    speed_rpm: float | None
    unit: str | None
    warnings: list[str]
    motion: Column | None
    is_speed: bool
    timestamp: datetime | None


def extract(
    contents: Contents, selector: str | None, preferred: str | None, tacho: str | None = None
) -> Extract:
    if not contents.columns and contents.warnings:
        raise InputError(f"no signal in it: {contents.warnings[0]}")
    channels = Channels([column for column in contents.columns if len(column.values)], tacho)
    chosen, selector = channels.choose(selector, preferred)
    columns = [channels.columns[at].whole() for at in chosen]
    names = tuple(channels.names[at] for at in chosen)
    warnings = list(contents.warnings)
    if selector is None and (still := channels.passed_over()):
        warnings.append(f"read {names[0]}, and passed over the constant {', '.join(still[:5])}")

    facts = contents.facts | _steady_columns(channels)
    rates = {column.fs or stated_rate(facts, column.name) for column in columns}
    if len(rates) > 1 or len({len(column.values) for column in columns}) > 1:
        raise InputError(f"{', '.join(names)} differ in length or rate; choose one channel")
    for name, column in zip(names, columns, strict=True):
        _check_values(name, column)
    clock_fs, implied_fs = _read_clock(channels, chosen[0], warnings)
    fs = rates.pop() or clock_fs
    if fs and clock_fs and abs(clock_fs / fs - 1) > 0.01:
        warnings.append(
            f"the file states {fs:g} Hz, which was used; its times give {clock_fs:g} Hz"
        )
    units = {signal_unit(unit_of(c)) or stated_unit(facts, c.name) for c in columns}
    return Extract(
        _stack([column.values for column in columns]),
        names,
        selector,
        fs,
        implied_fs,
        stated_speed(facts, columns[0].name),
        units.pop() if len(units) == 1 else None,
        warnings,
        *_motion(channels),
        stated_time(facts, columns[0].name),
    )


def _motion(channels: Channels) -> tuple[Column | None, bool]:
    """The tacho that was asked for or the one column of speeds that vary; and if it is speeds."""
    speeds = [
        at
        for at, column in enumerate(channels.columns)
        if stated_speed({f"{column.name} {column.unit}".strip(): 1000}, "")
    ]
    at = channels.tacho
    if at is None and len(speeds) == 1:
        values = channels.columns[speeds[0]].whole().values
        at = speeds[0] if np.nanmin(values) < np.nanmax(values) else None
    if at is None:
        return None, False
    return replace(channels.columns[at].whole(), unit=unit_of(channels.columns[at])), at in speeds


def _steady_columns(channels: Channels) -> dict[str, float]:
    """A rate or a speed may be a column that repeats one value, or nearly."""
    facts = {}
    for at in channels.signals:
        column = channels.columns[at]
        name = f"{column.name} {column.unit}".strip()
        if stated_speed({name: 1000}, "") or stated_rate({name: 1000}, ""):
            thinned = column.values[:: len(column.values) // 1000 + 1]
            low, middle, high = np.quantile(thinned.astype(np.float64), [0.05, 0.5, 0.95])
            if high - low < 0.1 * middle:
                facts[name] = float(middle)
    return facts


def _check_values(name: str, column: Column) -> None:
    if column.flaw:
        raise InputError(f"{name}: {column.flaw}")
    for start in range(0, len(column.values), _CHUNK):
        chunk = column.values[start : start + _CHUNK]
        if not -_LARGEST_VALUE < float(chunk.min()) <= float(chunk.max()) < _LARGEST_VALUE:
            at = start + int(np.argmin(np.abs(chunk.astype(np.float64)) < _LARGEST_VALUE))
            value = "NaN" if np.isnan(column.values[at]) else column.values[at]
            raise InputError(
                f"{name}: sample {at + 1} is {value}; save a stretch without gaps or overloads"
            )


def _read_clock(
    channels: Channels, signal: int, warnings: list[str]
) -> tuple[float | None, float | None]:
    """The rate by the signal's time column: as stated, or else as implied if it is in seconds."""
    length = channels.columns[signal].length
    clocks = [at for at in channels.clocks if channels.columns[at].length == length]
    if not clocks:
        return None, None
    at = min(
        clocks,
        key=lambda at: (
            channels.shapes[at] != "ramp",
            not is_named_time(channels.columns[at]),
            at > signal,
            abs(at - signal),
        ),
    )
    clock = channels.columns[at]
    seconds = seconds_in(unit_of(clock)) or seconds_in(own_name(clock))
    _check_values(channels.names[at], clock)
    times = clock.values
    # Counters, and the microseconds of a time split over columns, start again when they are full.
    wraps = np.flatnonzero(times[1:] < times[:-1])[:1]
    split_time = at > 0 and channels.shapes[at - 1] != "wave"
    if wraps.size and wraps[0] and (split_time or not is_named_time(clock)):
        if not split_time:
            warnings.append(f"{channels.names[at]} starts again after sample {wraps[0] + 1}")
        times = times[: wraps[0] + 1]
    rate, remarks = steady_rate(times, channels.names[at])
    warnings += remarks
    if rate is None:
        return None, None
    if seconds:
        return tidy_rate(rate / seconds, 1e-12), None
    # In milliseconds the same steps would mean a megahertz or more.
    in_seconds = 1000 <= rate < 1e6 and (is_named_time(clock) or not clock.name)
    return None, rate if in_seconds else None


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
