"""What a signal's samples are spaced by: its time column, and its rate by that and the header."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

import numpy as np

from bjax.errors import InputError
from bjax.reading.channels import Channels, is_named_time, own_name
from bjax.reading.clock import pace_of, tidy_rate
from bjax.recordings.units import plain, seconds_in, split_unit

_FREQUENCY = re.compile(r"f|.*fre[qc]u?.*|频率|[km]?hz|cpm|orders?|ordnung|rad/s", re.I)
_SPECTRUM = re.compile(r"(?<![a-z])(spe[ck]trum|fft|psd)(?![a-z])|/\s*hz", re.I)
_SOURCE = re.compile(r"(axis|channel|ch|sensor|direction)(\W|_)?(id|no|number)?|id", re.I)
# Clocks of loggers run a little off the rate that was set.
_CLOCK_ERROR = 0.01


class Axis(NamedTuple):
    """`rates` are those in Hz that the file allows; `implied` is that of times with no unit.

    `start` is the first sample's time in seconds.
    """

    rates: list[float]
    implied: float | None = None
    start: float = 0.0


def read_axis(channels: Channels, signal: int, told: float | None, warnings: list[str]) -> Axis:
    """Raises InputError for a spectrum, and where samples are lost. `told` is the user's rate."""
    column = channels.columns[signal]
    stated = channels.facts.rates(column)
    at = clock_of(channels, signal)
    _refuse_spectrum(channels, signal, at)
    _refuse_turns(channels, signal)
    if at is None:
        return Axis(stated)
    clock, name = channels.columns[at], channels.names[at]
    clock.check(name)
    times = clock.values
    # Counters, and the microseconds of a time split over columns, start again when they are full.
    split_time = at > 0 and channels.shapes[at - 1] != "wave"
    if split_time or not is_named_time(clock):
        wraps = np.flatnonzero(times[1:] < times[:-1])
        if wraps.size and wraps[0] and split_time:
            times = times[: wraps[0] + 1]
        elif wraps.size and wraps[0]:
            warnings.append(f"{name} starts again after sample {wraps[0] + 1}")
            steps = np.diff(times.astype(np.float64), prepend=0)
            steps[wraps + 1] = np.median(steps)
            times = np.cumsum(steps)
    is_index = clock.name and not is_named_time(clock)
    expected = 0 if is_index else stated[0] if stated else told
    rate, tolerance, remarks = pace_of(times, name, expected)
    warnings += remarks
    seconds = seconds_of(channels, at)
    # In milliseconds the same steps would mean a megahertz or more.
    in_seconds = rate and 1000 <= rate < 1e6 and (is_named_time(clock) or not clock.name)
    other_unit = clock.unit or split_unit(clock.name)[1]
    if not rate or not (seconds or (in_seconds and not other_unit)):
        return Axis(stated)
    rate, start = tidy_rate(rate / (seconds or 1), 1e-12), float(times[0]) * (seconds or 1)
    if not stated and not seconds:
        return Axis([], rate, start)
    agreeing = [fs for fs in stated if math.isclose(fs, rate, rel_tol=_CLOCK_ERROR + tolerance)]
    return Axis(agreeing[:1] or [*stated, rate], None, start)


def clock_of(channels: Channels, signal: int) -> int | None:
    """The time or index column as long as this one: that of its name, or the nearest before it."""
    column = channels.columns[signal]

    def words(at: int) -> set[str]:
        return set(re.findall(r"[^\W_]+", split_unit(channels.columns[at].name)[0]))

    return min(
        (at for at in channels.clocks if len(channels.columns[at].values) == len(column.values)),
        key=lambda at: (
            channels.shapes[at] != "ramp",
            not is_named_time(channels.columns[at]),
            -len(words(at) & words(signal)),
            at > signal,
            abs(at - signal),
        ),
        default=None,
    )


def seconds_of(channels: Channels, clock: int) -> float | None:
    """The length of a clock's unit, if it is stated."""
    column = channels.columns[clock]
    named = seconds_in(own_name(column)) if len(column.name) > 1 else None
    return seconds_in(channels.facts.unit(column)) or named


def _refuse_spectrum(channels: Channels, signal: int, clock: int | None) -> None:
    column = channels.columns[signal]
    signs = [channels.facts.axis(column)]
    if clock is not None and not is_named_time(axis := channels.columns[clock]):
        signs += [own_name(axis), channels.facts.unit(axis)]
    found = [f"its axis is {sign!r}" for sign in signs if _FREQUENCY.fullmatch(plain(sign))]
    if _SPECTRUM.search(title := f"{own_name(column)} {channels.facts.unit(column)}".strip()):
        found.append(f"it is called {title!r}")
    if found:
        raise InputError(f"a spectrum, not a waveform ({found[0]}); export the time signal")


def _refuse_turns(channels: Channels, signal: int) -> None:
    for at, column in enumerate(channels.columns):
        if at != signal and _SOURCE.fullmatch(own_name(column)):
            head = column.values[:1000]
            if 10 * len(np.unique(head)) < len(head) < 5 * np.count_nonzero(np.diff(head)):
                raise InputError(
                    f"by its column {column.name!r}, several signals take turns in one column; "
                    "save each axis or sensor as its own column"
                )
