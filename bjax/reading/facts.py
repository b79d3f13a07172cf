"""What a file states of each channel, by the usual names: rate, speed, unit, axis and time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, TypeVar

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import check_orders
from bjax.reading.clock import rate_from_step
from bjax.reading.formats.contents import Column
from bjax.reading.quantities import MIN_FS, quantity, rates_in, speeds_in
from bjax.reading.timestamps import parse_timestamp
from bjax.recordings.units import RPM, plain, seconds_in, signal_unit, split_unit

T = TypeVar("T")

# Names are matched without case, spaces and punctuation. A group captures a unit at the end.
_RATE = re.compile(
    r"(?:fs|sr|srate|fsamp(?:le)?|odr|.*sampl(?:e|ing)(?:rate|freq|frequency)|samplespersecond"
    r"|(?:scan|(?:output)?data|acquisition)rate|abtast(?:rate|frequenz)|.*chantillonnage"
    r"|.*demuestreo|采样频?率)(?:in)?([km]?hz|k?sas|k?ss|sps)?"
)
_STEP = re.compile(
    r"(?:dt|delta[xt]|timestep|(?:x|xaxis|time)?(?:increment|interval)|x(?:axis)?delta|xincr"
    r"|sampl(?:e|ing)(?:interval|period))(?:in)?([mun]?s|sec|seconds)?"
)
_SPEED = re.compile(r".*(rpm)|.*(?:speed|drehzahl|vitesse|velocidad|转速)|n")
_SHAFT_RATE = re.compile(r"(?:shaft|rotation|rotational|rotating|running)(?:speed|rate|frequency)")
_UNIT = re.compile(r"(?:y|yaxis|signal|amplitude|engineering)?units?(?:label|string)?|einheit")
_OWNED = re.compile(f"{_RATE.pattern}|{_UNIT.pattern}|dt")
_AXIS = re.compile(r"(?:wf)?x(?:axis)?(?:units?(?:label|string)?|dimension)|horizontalunits?")
_MOMENT = re.compile(r"(?:wf)?start(?:date)?time|timestamp|date(?:and)?time|recorded(?:at|on)?")
_DATE = re.compile(r"(?:start|recording|measurement|acquisition)?date|datum")
_TIME = re.compile(r"(?:start|recording|measurement|acquisition)?time|(?:uhr)?zeit")
# A rating or a setting of the instrument says nothing of this recording.
_LIMIT = re.compile(
    r"(?<![a-z/])(?:max|min|rated)|limit|range|alarm|threshold|nominal|nameplate|toleran|nenn", re.I
)
_NO_UNIT = {"", "-", "1", "none", "unknown", "n/a", "eu", "si", "metric", "imperial"}
# What holds a variable, its own name, and its place in a list, as in rec.fs(2).
_NAME = re.compile(r"(.*[./](?![^(\[]*[a-zA-Z][)\]]$))?(.*?)(?:\((\d+)\))?", re.S)
_RECORD = re.compile(r"[A-Z]\d+")  # X099RPM belongs with X099_DE_time, as rec.fs with rec.x.


class _Fact(NamedTuple):
    """`scope` starts the names of the channels that it is about, and `unit` stood in its name."""

    scope: str
    place: str | None
    key: str
    unit: str
    value: float | str


class Facts:
    """A file's named values. One that belongs to a channel never holds for another."""

    def __init__(self, named: Mapping[str, float | str], channels: Iterable[str] = ()) -> None:
        self._scopes = {scope for name in channels for scope in _scopes_of(name)}
        self._facts = [self._parse(*each) for each in named.items() if not _is_limit(each[0])]

    def rates(self, column: Column) -> list[float]:
        """Each sample rate in Hz that is stated, or that a statement could mean."""
        if column.fs:
            return [column.fs]
        return self._nearest(column, lambda fact: _rates(fact, self.axis(column)))

    def speeds(self, column: Column) -> list[float]:
        """Likewise, each shaft speed in rpm."""
        return self._nearest(column, _speeds)

    def unit(self, column: Column) -> str:
        """As the file spells it, or '' if it states none. Several are joined by `or`."""
        if plain(own := column.unit or split_unit(column.name)[1]) not in _NO_UNIT:
            return own
        return " or ".join(self._nearest(column, _units))

    def axis(self, column: Column) -> str:
        """The unit or the kind of what the samples are spaced by, such as `ms` or `Frequency`."""
        stated = self._texts(column, _AXIS)
        return next(filter(seconds_in, stated), stated[0] if stated else "")

    def timestamp(self, column: Column) -> datetime | None:
        """When the recording began, from a time stamp or from a date and a time of day."""
        moment, date, time = (
            next((text for text in self._texts(column, key) if re.search(r"\d[-/.: ]\d", text)), "")
            for key in (_MOMENT, _DATE, _TIME)
        )
        for written in (moment, f"{date} {time}".strip(), date, time):
            with suppress(InputError):
                # A bare number may count anything, and clocks never set show 1904 or 1970.
                if re.search(r"\d\D+\d+\D", written) and parse_timestamp(written).year > 1970:
                    return parse_timestamp(written)
        return None

    def bearing(self, column: Column) -> tuple[FaultOrders | None, float | None]:
        """Orders named by the part that is struck, and in rpm the shaft `rate` they multiply."""
        outer, inner, ball, cage, rate = (
            next(iter(self._nearest(column, _named(key, lambda value: quantity(value)[0]))), 0)
            for key in map(re.compile, ("outer", "inner", "ball", "cage", "rate"))
        )
        try:
            return check_orders(FaultOrders(outer, inner, ball / 2, cage)), 60 * rate or None
        except InputError:
            return None, None

    def _texts(self, column: Column, key: re.Pattern[str]) -> list[str]:
        return self._nearest(column, _named(key, lambda value: [str(value)] if value else []))

    def _nearest(self, column: Column, read: Callable[[_Fact], list[T]]) -> list[T]:
        """What `read` makes of the facts nearest the column's own struct or group."""
        if not (self._facts or column.facts):
            return []
        scopes = _scopes_of(column.name)
        places = re.findall(r"[(\[](\d+)[)\]]", column.name)
        found: dict[float, list[T]] = {}
        for fact in self._facts:
            if fact.place and places and fact.place not in places:
                continue
            if fact.scope in scopes or fact.scope not in self._scopes:
                nearness = len(fact.scope) if fact.scope in scopes else -1
                found.setdefault(nearness, []).extend(read(fact))
        own = (self._parse(*each) for each in column.facts.items() if not _is_limit(each[0]))
        ranked = [[each for fact in own for each in read(fact)]]
        ranked += [found[nearness] for nearness in sorted(found, reverse=True)]
        return list(dict.fromkeys(next(filter(None, ranked), [])))

    def _parse(self, name: str, value: float | str) -> _Fact:
        scope, own, place = _NAME.fullmatch(name).groups("")  # type: ignore[union-attr]
        scope = scope.casefold().replace(".", "/")
        own, unit = split_unit(own) if own.endswith((")", "]")) else (own, "")
        for gap in re.finditer(r"[_ ]+", own):  # As in acc_fs or unit_acc.
            left, right = own[: gap.start()], own[gap.end() :]
            for owner, key in ((left, right), (right, left)):
                inner = f"{scope}{owner.casefold()}/"
                if inner in self._scopes and _OWNED.fullmatch(_key(key)):
                    return _Fact(inner, place, _key(key), unit, value)
        record = _RECORD.match(own)
        return _Fact(scope + (record[0] if record else ""), place, _key(own), unit, value)


def is_speed(column: Column) -> bool:
    """Whether its name or unit says that it holds the shaft's speed in rpm."""
    name, unit = split_unit(column.name)
    words = re.split(r"[\W_]+", name.casefold())
    in_rpm = plain(column.unit or unit) in RPM or "rpm" in words or words[-1].endswith("rpm")
    # A title such as "DE 1500 rpm" names the condition under which a signal was recorded.
    condition = re.search(r"\d{3}[\W_]?rpm", name, re.I) and not _RECORD.match(name)
    is_clock = words[0] in ("t", "time")
    return in_rpm and not (
        condition or is_clock or signal_unit(column.unit or unit) or _is_limit(name)
    )


def is_rate(name: str) -> bool:
    """Whether a column of this name holds the sample rate."""
    return bool(_RATE.fullmatch(_key(re.split("[./]", split_unit(name)[0])[-1])))


def _is_limit(name: str) -> bool:
    return bool(_LIMIT.search(re.split(r"[./](?=\w\w)", split_unit(name)[0])[-1]))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", plain(name))


def _scopes_of(channel: str) -> set[str]:
    """The structs and groups that hold a channel, itself included, each ending in a slash."""
    name = re.sub(r"\[\d+\]$", "", channel)
    path = f"{split_unit(name)[0]}/".casefold().replace(".", "/")
    scopes = {"", *(path[: slash.end()] for slash in re.finditer("/", path))}
    record = _RECORD.match(name)
    return scopes | {record[0]} if record else scopes


def _named(
    key: re.Pattern[str], read: Callable[[float | str], list[T]]
) -> Callable[[_Fact], list[T]]:
    return lambda fact: read(fact.value) if key.fullmatch(fact.key) else []


def _rates(fact: _Fact, axis: str) -> list[float]:
    if match := _RATE.fullmatch(fact.key):
        unit = quantity(fact.value)[1] or fact.unit or match[1] or ""
        # A bare 25.6 is in kHz or is not a rate at all.
        return [
            rate for rate in rates_in(fact.value, unit) if rate >= MIN_FS or (unit and rate > 0)
        ]
    if match := _STEP.fullmatch(fact.key):
        numbers, unit = quantity(fact.value)
        unit = unit or fact.unit or match[1] or (axis if seconds_in(axis) else "")
        # A bare "interval" of seconds is that between recordings.
        is_sure = unit and not fact.key.startswith("interval")
        step = numbers[0] * (seconds_in(unit or "s") or 0) if numbers else 0
        if (is_sure or step <= 1 / MIN_FS) and (rate := rate_from_step(step)):
            return [rate]
    return []


def _speeds(fact: _Fact) -> list[float]:
    match = _SPEED.fullmatch(fact.key)
    if not match and not _SHAFT_RATE.fullmatch(fact.key):
        return []
    numbers, unit = speeds_in(fact.value)
    unit = unit or plain(fact.unit) or (match and match[1]) or ""
    if unit == "hz" and _SHAFT_RATE.fullmatch(fact.key):  # A motor's "50 Hz" is its supply.
        return [60 * number for number in numbers[:1] if number > 0]
    return [number for number in numbers if number > 0 and unit in RPM]


def _units(fact: _Fact) -> list[str]:
    if not _UNIT.fullmatch(fact.key) or plain(text := str(fact.value)) in _NO_UNIT:
        return []
    # "Unit: Pump 3" names a machine, and "unit: s" in a header is that of the time axis.
    if not signal_unit(text) and re.search(r"(^|[\s#-])\d", text) and not seconds_in(text):
        return []
    return [] if seconds_in(text) and not fact.scope else [signal_unit(text) or text]
