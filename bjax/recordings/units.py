"""Units as people write them."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from bjax.errors import InputError

STANDARD_GRAVITY = 9.80665
#: Metres in one of each unit of length.
LENGTH = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254, "ft": 0.3048, "mil": 2.54e-5}
#: Metres per second in one of each unit of velocity.
VELOCITY = {f"{unit}/s": metres for unit, metres in LENGTH.items()}
#: Metres per second squared in one of each unit of acceleration.
ACCELERATION = {
    "g": STANDARD_GRAVITY,
    "mg": STANDARD_GRAVITY / 1e3,
    "ug": STANDARD_GRAVITY / 1e6,
    **{f"{unit}/s^2": metres for unit, metres in LENGTH.items()},
}
VOLTS = {"V": 1.0, "mV": 1e-3}
SIGNAL_UNITS = (*ACCELERATION, *VELOCITY, *LENGTH, *VOLTS, "Pa", "counts")
SECONDS = {
    **dict.fromkeys(["h", "hr", "hour", "hours"], 3600.0),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 60.0),
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "sek", "秒"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "usec", "micros", "microsecond", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanosecond", "nanoseconds"], 1e-9),
}
RPM = {"rpm", "r/min", "rev/min", "u/min", "1/min", "min-1", "tr/min", "upm"}
_TITLES = 256  # are remembered: a file's are asked about often, and a fleet's are alike.
_OTHER_UNITS = {"", "-", "hz", "khz", "kn", "nm", "°c", "degc", "%", *RPM}
# In a title, these more often mean vertical, horizontal, motor or input.
_NO_SUFFIXES = {"v", "h", "m", "in"}
# What stands in brackets to say where a sensor is, not what it measures in.
_PLACE = re.compile(
    r"(?-i:[xyzXYZHR])|n?de|[fn]e|[io]b|\w+[ -]?(axis|end|side)|(ch|ai|channel|sensor|point)\W*\d+"
    r"|(horiz|vert|axial|radial|tangent|inboard|outboard|motor|pump|fan|bearing).*",
    re.I,
)


@lru_cache(_TITLES)
def plain(text: str) -> str:
    """A unit without its case, spaces, brackets and superscripts."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    return re.sub(r"[\s^*·⋅.()\[\]]", "", text).replace("\N{MINUS SIGN}", "-")


_SPELLINGS = {plain(unit): unit for unit in SIGNAL_UNITS} | {
    **dict.fromkeys(["ms2", "mps2"], "m/s^2"),
    **dict.fromkeys(["gs", "g's", "gn"], "g"),
    **dict.fromkeys(["volt", "volts"], "V"),
    "lsb": "counts",
    "millig": "mg",
    "gal": "cm/s^2",
    "ips": "in/s",
    "mmps": "mm/s",
}
_RESPELLINGS = {
    r"[-_]?(pk|peak|rms)$": "",
    r"sec(onds?)?": "s",
    r"inch(es)?": "in",
    r"microns?": "um",
    r"^(mils|thou)": "mil",
    r"/s/s$|s-2$": "/s2",
    r"s-1$": "/s",
}


def signal_unit(text: str) -> str | None:
    """The member of SIGNAL_UNITS that `text` spells, if any."""
    text = plain(text)
    for pattern, usual in _RESPELLINGS.items():
        if text in _SPELLINGS:
            break
        text = re.sub(pattern, usual, text)
    return _SPELLINGS.get(text)


def parse_unit(text: str) -> str:
    """As `signal_unit`, with an InputError for a unit that is not known."""
    if unit := signal_unit(text):
        return unit
    raise InputError(f"unit {text!r} is not known; use one of {', '.join(SIGNAL_UNITS)}")


def seconds_in(text: str) -> float | None:
    """The length of the unit of time that `text` spells, as `ms` or `seconds since 2024`."""
    return SECONDS.get(plain(text.partition(" since ")[0]))


def is_unit(text: str) -> bool:
    """Whether a cell of a table's head holds a unit of any kind, or nothing."""
    spelt = re.fullmatch(r"\[.*\]|\(.*\)|[AN]", text)
    known = signal_unit(text) or seconds_in(text) or plain(text) in _OTHER_UNITS
    return bool(spelt or (known and text not in _NO_SUFFIXES))


@lru_cache(_TITLES)
def split_unit(title: str) -> tuple[str, str]:
    """Separate `Time (ms)`, `acc [g]`, `t / s` or `acc_g` into name and unit, which may be ''."""
    brackets = re.finditer(r"\s*[(\[（]([^()\[\]]*[^()\[\]\d][^()\[\]]*)[)\]）]", title)  # noqa: RUF001
    for match in reversed(list(brackets)):
        is_last = match.end() == len(title)
        if not _PLACE.fullmatch(match[1]) and (is_last or is_unit(match[1])):
            return title[: match.start()] + title[match.end() :], match[1]
    for match in re.finditer(r"(?: in |[\s_/,]+)", title):
        name, unit = title[: match.start()], title[match.end() :]
        if name and (seconds_in(unit) or signal_unit(unit)) and plain(unit) not in _NO_SUFFIXES:
            return name, unit
    return title, ""
