"""The rate, speed and unit that a file states for a channel, by the usual names."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from bjax.errors import InputError
from bjax.reading.clock import rate_from_step
from bjax.reading.timestamps import parse_timestamp
from bjax.recordings.units import reads_as_thousands, seconds_in, signal_unit

Facts = Mapping[str, float | str]
T = TypeVar("T")

# What holds a variable, its own name, and its place in a struct array, as in rec.fs(2).
_NAME = re.compile(r"^(.*[./](?![^(\[]*[a-zA-Z][)\]]$))?(.*?)(\(\d+\))?$", re.S)
_RATE = re.compile(
    r"(?:fs|sr|srate|fsamp(?:le)?|.*sampl(?:e|ing)(?:rate|freq|frequency)|samplespersecond"
    r"|scanrate|abtast(?:rate|frequenz)|采样频?率)(?:in)?(k?hz|k?sas|k?ss|sps)?"
)
_STEP = re.compile(
    r"(?:dt|delta[xt]|timestep|sampl(?:e|ing)(?:interval|period))(?:in)?([mun]?s|sec|seconds)?"
)
_SPEED = re.compile(r".*rpm|(?:shaft|motor|rotation|rotational|rotating)?speed|drehzahl")
_MOMENT = re.compile(r"(?:wf)?start(?:date)?time|timestamp|date(?:and)?time|recorded(?:at|on)?")
_DATE = re.compile(r"(?:start|recording|measurement|acquisition)?date|datum")
_TIME = re.compile(r"(?:start|recording|measurement|acquisition)?time|(?:uhr)?zeit")
_UNIT = re.compile(r"y?units?(?:label|string)?")
_QUANTITY = re.compile(r"\s*(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)\s*([^\d\s.,][^\s,]*)?\s*", re.I)


def stated_rate(facts: Facts, channel: str) -> float | None:
    return _nearest(facts, channel, _rate)


def stated_speed(facts: Facts, channel: str) -> float | None:
    return _nearest(facts, channel, _speed)


def stated_unit(facts: Facts, channel: str) -> str | None:
    return _nearest(
        facts, channel, lambda key, value: signal_unit(str(value)) if _UNIT.fullmatch(key) else None
    )


def stated_time(facts: Facts, channel: str) -> datetime | None:
    """When the recording began, from a time stamp or from a date and a time of day."""

    def text(pattern: re.Pattern[str]) -> str:
        return _nearest(facts, channel, lambda k, v: str(v) if pattern.fullmatch(k) else None) or ""

    date, time = text(_DATE), text(_TIME)
    for written in (text(_MOMENT), f"{date} {time}", date, time):
        with suppress(InputError):
            # LabVIEW writes its epoch, 1904, for "not set", and others Unix's.
            if not written.replace(".", "").isdigit() and parse_timestamp(written).year > 1970:
                return parse_timestamp(written)
    return None


def _nearest(facts: Facts, channel: str, read: Callable[[str, float | str], T | None]) -> T | None:
    """The statement nearest the channel's own struct or group; None if several conflict."""
    found: dict[int, set[T]] = {}
    for name, value in facts.items():
        scope, own, element = _NAME.findall(name)[0]
        if element and element not in channel and re.search(r"\(\d+\)", channel):
            continue
        key = re.sub(r"[\W_]", "", own.casefold().replace("\N{GREEK SMALL LETTER MU}", "u"))
        if (reading := read(key, value)) is not None:
            # X099RPM belongs with X099_DE_time as rec.fs does with rec.x.
            scope += "".join(re.findall(r"^[A-Z]\d+", own))
            closeness = len(scope) if (channel + "/").startswith(scope) else -1
            found.setdefault(closeness, set()).add(reading)
    nearest = found[max(found)] if found else set()
    return nearest.pop() if len(nearest) == 1 else None


def _quantity(value: float | str) -> tuple[float, str]:
    """A positive number and its unit, or 0."""
    match = _QUANTITY.fullmatch(str(value))
    if not match:
        return 0.0, ""
    number, unit = match[1], (match[2] or "").casefold()
    if unit == "hz" and reads_as_thousands(number):
        number = re.sub("[.,]", "", number)
    return float(number.replace(",", ".")), unit


def _rate(key: str, value: float | str) -> float | None:
    if match := _RATE.fullmatch(key):
        number, unit = _quantity(value)
        unit = unit or match[1] or ""
        # A bare 25.6 is in kHz or is not a rate at all.
        return number * (1000 if unit.startswith("k") else 1) if number > 100 * (not unit) else None
    if match := _STEP.fullmatch(key):
        number, unit = _quantity(value)
        unit = unit or match[1] or ""
        if unit or number < 0.01:
            return rate_from_step(number * (seconds_in(unit or "s") or 0))
    return None


def _speed(key: str, value: float | str) -> float | None:
    if not _SPEED.fullmatch(key):
        return None
    number, unit = _quantity(value)
    in_rpm = unit in ("rpm", "r/min", "u/min") or (key.endswith("rpm") and not unit)
    return number if in_rpm and number > 0 else None
