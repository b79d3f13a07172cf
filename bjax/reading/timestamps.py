"""Dates and times as ISO 8601, spreadsheets and instruments write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from bjax.errors import InputError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WRITTEN = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?P<mark>[-/. _年]+)(?P<b>\d\d?|[a-z]{3,9})[-/. _,月]+(?P<c>\d{1,4})"
    r"[.日]?(?:[ t_,.-]+(?P<hour>\d\d?)[:._h-](?P<minute>\d\d)"
    r"(?:[:._-](?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap](?=\.?m))?(?:\.?m\.?)?"
    r" ?(?:(?P<utc>z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?))?"
)
# Spreadsheets count days from here. Only 1982 to 2064 are taken, so that 1, 2, 3 are no dates.
_SPREADSHEET_EPOCH, _SPREADSHEET_DAYS = datetime(1899, 12, 30), (30_000, 60_000)
_UNIX_SECONDS = (4e8, 3e9)  # The same years.


def parse_timestamp(text: str, day_first: bool | None = None) -> datetime:
    """The moment that `text` names, with a time zone only if it states one.

    Args:
        text: ISO 8601, a date with an optional time as spreadsheets show it, a spreadsheet's
            count of days, or Unix time in seconds or milliseconds.
        day_first: How to read 03/05/2024. If None, such a date is an InputError.
    """
    readings = _readings(text)
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if not readings:
        raise InputError(f"timestamp {text!r} is not understood; write it as 2024-05-13 14:30")
    if day_first is None:
        either = " or ".join(f"{moment:%Y-%m-%d}" for moment in readings.values())
        raise InputError(f"timestamp {text!r} could be {either}; write the year first")
    return readings[day_first]


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a column's dates put the day first, as 13/05/2024 shows; None if they do not tell."""
    shown = {next(iter(readings)) for readings in map(_readings, texts) if len(readings) == 1}
    shown.discard(None)
    return shown.pop() if len(shown) == 1 else None


def _readings(text: str) -> dict[bool | None, datetime]:
    """Each possible moment, by whether it takes the day first; by None where that is not open."""
    text = " ".join(text.split())
    with suppress(ValueError):
        return {None: datetime.fromisoformat(text)}
    with suppress(ValueError):
        return {None: _from_count(float(text.replace(",", ".")))}
    if not (match := _WRITTEN.fullmatch(text.casefold())):
        return {}
    a, b, c = match["a"], match["b"], match["c"]
    ways: dict[bool | None, tuple[str, str, str]]
    if a.isalpha():
        ways = {None: (c, a, b)}
    elif len(a) == 4:
        ways = {None: (a, b, c)}
    elif b.isalpha() or "." in match["mark"]:  # No locale writes month.day.year.
        ways = {None: (c, b, a)}
    else:
        ways = {True: (c, b, a), False: (c, a, b)}
    readings = {}
    for day_first, date in ways.items():
        with suppress(ValueError):
            readings[day_first] = _moment(*date, match)
    return readings


def _from_count(count: float) -> datetime:
    if _SPREADSHEET_DAYS[0] < count < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86400))
    for seconds in (count, count / 1000):
        if _UNIX_SECONDS[0] < seconds < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(seconds, UTC)
    raise ValueError(count)


def _moment(year: str, month: str, day: str, time: re.Match[str]) -> datetime:
    if month.isalpha():
        month = str(_MONTHS.index(month[:3]) + 1)
    hour = int(time["hour"] or 0)
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == "p")
    full_year = datetime.strptime(year, "%Y" if len(year) == 4 else "%y").year
    return datetime.fromisoformat(
        f"{full_year}-{month:0>2}-{day:0>2}T{hour:02}:{time['minute'] or '00'}:"
        f"{time['second'] or '00'}{time['offset'] or ('Z' if time['utc'] else '')}"
    )
