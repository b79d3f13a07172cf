"""The shaft's motion as a file or the caller gives it: speeds, a pulse train or pulse times."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from bjax.errors import InputError
from bjax.reading.axis import clock_of, seconds_of
from bjax.reading.channels import Channels, may_group_thousands, own_name
from bjax.reading.formats.contents import Column
from bjax.reading.metadata import Metadata
from bjax.recordings.tacho import Tacho
from bjax.recordings.units import plain, seconds_in

_RPM_IN = {"hz": 60.0, "rps": 60.0, "rad/s": 30 / np.pi}


def given_tacho(given: Metadata, duration: float) -> Tacho | None:
    """Where it was handed over as an array, for a signal of `duration` seconds."""
    if isinstance(given.tacho, np.ndarray):
        return _pulses(Column("tacho", given.tacho), duration, given.pulses_per_turn, 0.0)
    return None if given.speed_trace is None else Tacho.of_speeds(given.speed_trace, duration)


def read_tacho(
    channels: Channels, fs: float, duration: float, start: float, per_turn: float | None
) -> Tacho | None:
    """From the column that was named as the tacho, or else the one column of speeds, if they vary.

    The signal has the rate `fs`, and lasts `duration` seconds from `start` on the file's clock.
    """
    at = channels.tacho
    if at is None:
        if len(channels.speeds) != 1 or may_group_thousands(channels.columns[channels.speeds[0]]):
            return None
        at = channels.speeds[0]
        known = channels.columns[at].values[np.isfinite(channels.columns[at].values)]
        if not len(known) or known.min() == known.max():
            return None
    column = replace(channels.columns[at], unit=channels.facts.unit(channels.columns[at]))
    named_speed = "speed" in own_name(column).casefold() and not per_turn and not column.unit
    to_rpm = 1 if at in channels.speeds or named_speed else _RPM_IN.get(plain(column.unit))
    if to_rpm is None:
        return _pulses(replace(column, name=channels.names[at]), duration, per_turn, start)
    speeds = to_rpm * column.values.astype(np.float64)
    known = np.isfinite(speeds)
    clock = clock_of(channels, at)
    if not known.any():
        column.check(channels.names[at])
    if len(speeds) != round(fs * duration) and clock is not None and not column.fs:
        times = channels.columns[clock].values * (seconds_of(channels, clock) or 1) - start
        if times[-1] - times[0] < 10 * duration:  # Else it is an index, or in another unit.
            even = np.linspace(0, duration, len(speeds), endpoint=False)
            return Tacho.of_speeds(np.interp(even, times[known], speeds[known]), duration)
    if not known.all():  # A speed that is logged more slowly than the signal leaves empty cells.
        places = np.arange(len(speeds))
        speeds, column.fs = np.interp(places, places[known], speeds[known]), column.fs or fs
    return Tacho.of_speeds(speeds, len(speeds) / column.fs if column.fs else duration)


def _pulses(column: Column, duration: float, per_turn: float | None, start: float) -> Tacho:
    """Pulse times if the values only rise, else a pulse train."""
    column.check(column.name)
    values = column.values.astype(np.float64)
    if not (np.diff(values) > 0).all():
        return Tacho("pulses", values, column.fs or len(values) / duration, per_turn)
    times = values * (seconds_in(column.unit) or 1)
    for origin in (start, 0.0):
        if np.count_nonzero((times >= origin) & (times <= origin + duration)) >= 2:
            return Tacho("times", times, pulses_per_turn=per_turn, start=origin)
    raise InputError(
        f"{column.name} only rises, as pulse times do, but from {times[0]:g} to {times[-1]:g} s, "
        f"and the recording lasts {duration:.3g} s; give pulse times in seconds, or speeds as `rpm`"
    )
