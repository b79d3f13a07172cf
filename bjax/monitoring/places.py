"""Where a recording was taken: from its manifest, or else from its folders and its name."""

from __future__ import annotations

import os
import re
from pathlib import PurePath
from typing import NamedTuple

from bjax.errors import printable
from bjax.monitoring.stamps import MANIFEST, STAMP, without_stamps
from bjax.reading.labels import spelling_key

FOLDERS = "folders and file names"
_GAP = r"[-_. ]"
_WORD = re.compile(r"([-_. ]?)([^-_. ]+)")  # with the gap before it
# Names that say how files are kept, not where they were taken.
_FILING = re.compile(
    r"(?:(?:data|raw|acc(?:el\w*)?|vib(?:ration)?|rec(?:ord(?:ing)?)?|meas(?:urement)?|reading"
    r"|signal|wave(?:form)?|twf|snap(?:shot)?|sample|capture|export|file|log|run|test|scan|day"
    r"|night|week|month|round|route|batch|tonight|today|new|old|late|latest|incoming|inbox|done"
    rf"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|archived?|copy|backup|(?:19|20)\d\d|\d+(?:rpm|k?hz)|\(\d+\))s?(?:{_GAP}*\d+)?{_GAP}*)+",
    re.I,
)
_LEADING_FILING = re.compile(rf"^{_FILING.pattern}(?={_GAP}|{STAMP}|$)", re.I)
_POSITION = (
    rf"(?:(?:motor|pump|fan|gearbox){_GAP}?)?(?:n?de|n?ds|[fn]e|[io]b|[mpf][io][hva]|\d[hva]"
    rf"|(?:non{_GAP}?)?drive{_GAP}?(?:end|side)|(?:fan|free){_GAP}end|inboard|outboard)"
    rf"|(?:bearing|brg|point|pos|position|sensor|channel|ch){_GAP}?(?:\d+|[a-z])"
)
_DIRECTION = r"[xyzhva]|horiz\w*|vert\w*|axial|radial"
#: A name that ends in a position on a machine, as `pump 3 NDE horizontal` does.
_ENDS_IN_POSITION = re.compile(
    rf"(?:(?P<before>.+?){_GAP}+)??(?P<position>(?:{_POSITION})(?:{_GAP}?(?:{_DIRECTION}))?)", re.I
)
_PART = re.compile(
    rf"{_DIRECTION}|motor|front|rear|left|right|top|bottom|input|output|[pb]?\d", re.I
)


class Place(NamedTuple):
    """A measuring point.

    Args:
        machine, point: Their names; either may be empty.
        source: Where the names came from.
        is_on_machine: Whether `machine` is surely one machine, whose points hear each other,
            and not just a folder of several.
        folder: What the path had before these names, where they came from it.
    """

    machine: str
    point: str
    source: str = MANIFEST
    is_on_machine: bool = True
    folder: str = ""

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.machine, self.point]))

    @property
    def key(self) -> tuple[str, str]:
        return spelling_key(self.machine), spelling_key(self.point)


def find_place(path: str, machine: str | None, point: str | None, channel: str | None) -> Place:
    """The names do not depend on which folder was given, so that they are the same every night.

    `machine`, `point` and `channel` are what a manifest says, if anything.
    """
    channel = "" if channel in (None, "all") else f"channel {channel}"
    if point:
        return Place(printable(machine or ""), printable(point), MANIFEST, bool(machine))
    if machine:
        return Place(printable(machine), printable(channel))
    *above, first, last = map(printable, ["", "", *_names(path)])
    is_on_machine = bool(_ENDS_IN_POSITION.fullmatch(last) or _PART.fullmatch(last))
    if channel:  # Each of the file's channels is then a point.
        above, first, last, is_on_machine = [*above, first], last, channel, True
    return Place(first, last, FOLDERS, is_on_machine, "/".join(above))


def _names(path: str) -> list[str]:
    """From the root to the point, without dates, counters and filing."""
    whole = PurePath(os.path.abspath(path))
    is_format = re.fullmatch(r"\.[a-z]\w*", whole.suffix, re.I)
    text = without_stamps((whole.with_suffix("") if is_format else whole).as_posix())
    *folders, name = text.split("/")
    names = [each.replace(STAMP, "").strip("-_. ") for each in folders]
    names = [each for each in names if each and not _FILING.fullmatch(each)]
    # A last number counts the files if it follows the time, is padded, or no time is written.
    counter = rf"(?:^|{STAMP}){_GAP}*\d+$|(?<!\d)0\d\d+$" if STAMP in text else r"\d+$"
    if not _ENDS_IN_POSITION.fullmatch(name):
        name = re.sub(counter, "", name)
    name = _LEADING_FILING.sub("", name).replace(STAMP, "_")
    kept = [pair for pair in _WORD.findall(name) if not _FILING.fullmatch(pair[1])]
    said = {word.casefold() for each in names[-2:] for word in re.split(_GAP, each)}
    if any(word.casefold() not in said for _, word in kept):
        names.append("".join(gap + word for gap, word in kept).lstrip("-_. "))
    if not names:
        return names
    *before, last = names
    if before and _is_position(before[-1]):  # As in pump/DE/horizontal.
        return [*before[:-1], f"{before[-1]}_{last}"]
    if (found := _ENDS_IN_POSITION.fullmatch(last)) and found["before"]:
        return [*before, found["before"], found["position"]]
    return names


def _is_position(name: str) -> bool:
    return bool((found := _ENDS_IN_POSITION.fullmatch(name)) and not found["before"])
