"""The column that holds the shaft's motion: speeds, a pulse train or pulse times."""

from __future__ import annotations

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.contents import Column
from bjax.recordings.tacho import Tacho
from bjax.recordings.units import seconds_in


def speed_trace(speeds: np.ndarray, duration: float, fs: float | None = None) -> Tacho:
    """Speeds in rpm at the rate `fs`, or else spread over `duration` seconds.

    A speed that is logged more slowly than the signal leaves empty cells, which are bridged.
    """
    known = np.flatnonzero(np.isfinite(speeds))
    if len(known) < len(speeds):
        speeds = np.interp(np.arange(len(speeds)), known, speeds[known])
    return Tacho("rpm", np.abs(speeds, dtype=np.float64), fs or len(speeds) / duration)


def pulses(column: Column, duration: float, per_turn: float | None, start: float = 0.0) -> Tacho:
    """Pulse times if the values only rise, else a pulse train.

    `start` is the time of the signal's first sample in seconds, on the file's own clock.
    """
    values = column.values.astype(np.float64)
    name = f"tacho {column.name!r}" if column.name else "the tacho"
    if not np.isfinite(values).all():
        raise InputError(f"{name}: {column.flaw or 'it holds NaN'}")
    if not (np.diff(values) > 0).all():
        return Tacho("pulses", values, column.fs or len(values) / duration, per_turn)
    times = values * (seconds_in(column.unit) or 1)
    for origin in (start, 0.0):
        if np.count_nonzero((times >= origin) & (times <= origin + duration)) >= 2:
            return Tacho("times", times, pulses_per_turn=per_turn, start=origin)
    raise InputError(
        f"{name} only rises, as pulse times do, but from {times[0]:g} to {times[-1]:g} s, and the "
        f"recording lasts {duration:.3g} s; give pulse times in seconds, or speeds as rpm"
    )
