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
# Clocks of loggers run a little off the rate that was set.
_CLOCK_ERROR = 0.01


class Axis(NamedTuple):
    """`rates` are those in Hz that the file allows; `implied` is that of times with no unit.

    `start` is the first sample's time in seconds.
    """

    rates: list[float]
    implied: float | None = None
    start: float = 0.0


def read_axis(channels: Channels, signal: int, warnings: list[str]) -> Axis:
    """Raises InputError for a spectrum, and where samples are lost."""
    column = channels.columns[signal]
    stated = channels.facts.rates(column)
    at = clock_of(channels, signal)
    _refuse_spectrum(channels, signal, at)
    if at is None:
        return Axis(stated)
    clock, name = channels.columns[at], channels.names[at]
    clock.check(name)
    times = clock.values
    # Counters, and the microseconds of a time split over columns, start again when they are full.
    split_time = at > 0 and channels.shapes[at - 1] != "wave"
    if split_time or not is_named_time(clock):
        wraps = np.flatnonzero(times[1:] < times[:-1])[:1]
        if wraps.size and wraps[0]:
            if not split_time:
                warnings.append(f"{name} starts again after sample {wraps[0] + 1}")
            times = times[: wraps[0] + 1]
    rate, tolerance, remarks = pace_of(times, name)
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
