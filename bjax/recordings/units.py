"""Units as people write them."""

from __future__ import annotations

import re
import unicodedata

from bjax.errors import InputError

STANDARD_GRAVITY = 9.80665
#: Metres per second squared in one of each unit of acceleration.
ACCELERATION = {
    "g": STANDARD_GRAVITY,
    "mg": STANDARD_GRAVITY / 1000,
    "m/s^2": 1.0,
    "mm/s^2": 1e-3,
    "in/s^2": 0.0254,
}
#: Metres per second in one of each unit of velocity.
VELOCITY = {"m/s": 1.0, "mm/s": 1e-3, "in/s": 0.0254}
SIGNAL_UNITS = (*ACCELERATION, *VELOCITY, "mm", "um", "V", "mV", "Pa", "counts")
SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "sek"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "usec", "micros", "microsecond", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanosecond", "nanoseconds"], 1e-9),
}
_OTHER_UNITS = {"", "-", "rpm", "1/min", "hz", "khz", "n", "kn", "nm", "a", "°c", "degc", "%"}


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    return re.sub(r"[\s^*()\[\]]", "", text)


_SPELLINGS = {_plain(unit): unit for unit in SIGNAL_UNITS} | {
    **dict.fromkeys(["ms2", "ms-2", "mps2", "m/s/s", "m/sec2"], "m/s^2"),
    **dict.fromkeys(["gs", "g's"], "g"),
    **dict.fromkeys(["volt", "volts"], "V"),
    "ips": "in/s",
}


def signal_unit(text: str) -> str | None:
    """The member of SIGNAL_UNITS that `text` spells, if any."""
    return _SPELLINGS.get(_plain(text))


def parse_unit(text: str) -> str:
    if unit := signal_unit(text):
        return unit
    raise InputError(f"unit {text!r} is not known; use one of {', '.join(SIGNAL_UNITS)}")


def seconds_in(text: str) -> float | None:
    """The length of the unit of time that `text` spells, if any."""
    return SECONDS.get(_plain(text))


def reads_as_thousands(number: str) -> bool:
    """`12,000` and `25.600` are too small for a rate in Hz unless the mark groups digits."""
    return bool(re.fullmatch(r"[1-9]\d?[.,]\d{3}", number))


def is_unit(text: str) -> bool:
    bracketed = re.fullmatch(r"\[.*\]|\(.*\)", text)
    return bool(bracketed or signal_unit(text) or seconds_in(text) or _plain(text) in _OTHER_UNITS)


def split_unit(title: str) -> tuple[str, str]:
    """Separate `Time (ms)`, `acc [g]`, `t / s` or `acc_g` into name and unit, which may be ''."""
    if match := re.fullmatch(r"(.*?)\s*[(\[]([^()\[\]]*[^()\[\]\d][^()\[\]]*)[)\]]", title):
        return match[1], match[2]
    for match in re.finditer(r"(?: in |[\s_/,]+)", title):
        name, unit = title[: match.start()], title[match.end() :]
        # A final V more often stands for vertical than for volts.
        if name and (seconds_in(unit) or signal_unit(unit) not in (None, "V")):
            return name, unit
    return title, ""
