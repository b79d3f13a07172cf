"""When a recording was taken: from its manifest, its name, its header or its folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import PurePath
from typing import NamedTuple

from bjax.errors import InputError
from bjax.reading.timestamps import is_day_first, parse_timestamp
from bjax.recordings.recording import Recording

MANIFEST, FILE_NAME, HEADER, FOLDER, MODIFIED = (
    *("manifest", "file name", "header", "folder name", "modification time"),
)
STAMP = "\0"
_YEAR, _MONTH = r"(?:19[89]\d|20\d\d)", r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATES = (
    rf"{_YEAR}(?P<mark>[-._ /])(?:\d\d?|{_MONTH})(?P=mark)\d\d?",
    rf"{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d",
    rf"\d\d?(?P<other_mark>[-.])\d\d?(?P=other_mark){_YEAR}",
    rf"[0-3]\d[_ ][0-3]\d[_ ]{_YEAR}",
    rf"\d\d?[-._ ]?{_MONTH}[-._ ]?{_YEAR}",
    rf"{_MONTH}[-._ ]\d\d?[-._ ,]+{_YEAR}",
    rf"[0-3]\d[0-3]\d{_YEAR}",
)
# A bare hour and minute would as often be a speed or a sample rate, as in 2024-05-13_1500rpm.
_TIME = (
    r"(?P<hour>[01]\d|2[0-3]|\d(?=[-:._h]\d\d))[-:._h]?(?P<minute>[0-5]\d)"
    r"(?:[-:._m]?(?P<second>[0-5]\d)(?:[._-]?\d{3}(?:\d{3})?)?s?)?(?:[ _]?(?P<half>[ap]m))?"
    r"(?P<zone>z|\+\d\d:?\d\d)?(?!rpm|hz)"
)
_STAMP = re.compile(
    rf"(?<!\d)(?:(?P<date>{'|'.join(_DATES)})(?:(?:[-t_. /]|__| at )?{_TIME})?"
    r"|(?P<unix>1\d{9}(?:\d{3})?))(?!\d)",
    re.I,
)


class Stamp(NamedTuple):
    """A moment, with a time zone only if one was stated, and where it came from."""

    moment: datetime
    source: str


def seconds(moment: datetime) -> float:
    """Since 1970. A time without a zone counts as UTC, so that a store is the same anywhere."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def without_stamps(path: str) -> str:
    """A path written with slashes, with STAMP for each date and time in it."""
    return _STAMP.sub(lambda found: "/" * ("/" in found[0]) + STAMP, path)


def written_date(path: str) -> str | None:
    """As the path spells it, if it has one."""
    return (found := _last_stamp(path)) and (found["date"] or found["unix"])


def day_comes_first(paths: Iterable[str]) -> bool | None:
    """Whether these names write the day before the month; None if they do not tell."""
    found = (_last_stamp(path) for path in paths)
    return is_day_first({_spelt(stamp) for stamp in found if stamp})


def find_stamp(recording: Recording, day_first: bool | None) -> Stamp:
    """Raises InputError if the name's date can be read two ways, or the time is not to be had."""
    stated = recording.timestamp
    if stated and recording.timestamp_source != "file":
        return Stamp(stated, MANIFEST)
    found = _last_stamp(recording.path)
    is_in_name = found is not None and "/" not in found.string[found.end() :]
    # A header may hold the time of a later export; but it knows better than a bare date.
    if found and (
        not stated or (is_in_name and not found["date"]) or (is_in_name and found["hour"])
    ):
        return Stamp(parse_timestamp(_spelt(found), day_first), FILE_NAME if is_in_name else FOLDER)
    if stated and found and is_in_name:
        named = parse_timestamp(_spelt(found), day_first)
        if abs(named.date() - stated.date()).days > 1:
            return Stamp(named, FILE_NAME)
    if stated:
        return Stamp(stated, HEADER)
    try:
        return Stamp(datetime.fromtimestamp(os.path.getmtime(recording.path), UTC), MODIFIED)
    except OSError:
        raise InputError("it has no time; give the Recording a timestamp") from None


def _last_stamp(path: str) -> re.Match[str] | None:
    return next(reversed(list(_STAMP.finditer(PurePath(os.path.abspath(path)).as_posix()))), None)


def _spelt(found: re.Match[str]) -> str:
    """In a form that `parse_timestamp` takes."""
    if found["unix"]:
        return found["unix"]
    date = found["date"]
    if date.isdigit():
        year_first = re.fullmatch(_DATES[1], date)
        cuts = (4, 6) if year_first else (2, 4)
        date = f"{date[: cuts[0]]}-{date[cuts[0] : cuts[1]]}-{date[cuts[1] :]}"
    elif re.search(_MONTH, date, re.I):
        date = "-".join(re.findall(r"\d+|[a-z]+", date, re.I))
    if not found["hour"]:
        return date
    time = f"{found['hour']}:{found['minute']}:{found['second'] or '00'}"
    return f"{date} {time}{found['half'] or ''}{found['zone'] or ''}"
