"""Numbers, rates and speeds as people and instruments write them."""

from __future__ import annotations

import re

from bjax.errors import InputError
from bjax.recordings.units import RPM, plain

# Below 100 Hz few fault lines fit, and a slip such as 25.6 for 25600 is far likelier.
MIN_FS, MAX_FS = 100, 1e7
MAX_RPM = 1e6  # Twice a dental drill's.

_QUANTITY = re.compile(r"\s*([+-]?[.,]?\d(?:[\d.,'\u2019]|\s(?=\d{3}\b))*(?:e[+-]?\d+)?)(.*)", re.I)
_RATE_UNIT = re.compile(r"([km]?)(?:hz|s?ps|sa?/?s|samples?(?:/|per)?s(?:ec(?:ond)?)?|1/s|гц)?")
_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6}  # No one samples in millihertz.


def quantity(value: object) -> tuple[list[float], str]:
    """Each number that `value` could mean, the one with decimals first, and the unit after it."""
    if not isinstance(value, str):
        return [float(value)], ""  # type: ignore[arg-type]
    if not (match := _QUANTITY.fullmatch(value)):
        return [], ""
    digits = re.sub(r"[\s'\u2019]", "", match[1]).rstrip(".,")
    numbers = []
    if re.fullmatch(r"[+-]?\d*[.,]?\d*(e.*)?", digits, re.I):
        numbers.append(float(digits.replace(",", ".")))
    if grouped := re.fullmatch(
        r"([1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", digits
    ):
        numbers.append(float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"))
    return numbers, plain(match[2])


def rates_in(value: object, unit: str = "") -> list[float]:
    """Each sample rate in Hz that `value` could mean. `unit` holds if it has none of its own."""
    numbers, own = quantity(value)
    if not (match := _RATE_UNIT.fullmatch(own or plain(unit))):
        return []
    if match[1]:
        return [number * _PREFIXES[match[1]] for number in numbers[:1]]
    possible = [number for number in numbers if number >= MIN_FS] or numbers
    # Those who write 102.400 for thousands round to hundreds, and 416.667 is as a program prints.
    return possible if re.search(r",|00\b", str(value)) else possible[:1]


def speeds_in(value: object) -> tuple[list[float], str]:
    """As `quantity`. Slewing rings do turn at 1.480 rpm, but 899.875 marks no thousands."""
    numbers, unit = quantity(value)
    return numbers[:1] if numbers and numbers[0] >= 100 else numbers, unit


def parse_rate(value: object) -> float:
    """A sample rate in Hz, from a number or from text such as `25.6 kHz`."""
    return check_rate(_only("fs", value, rates_in(_scalar("fs", value))))


def parse_speed(value: object) -> float:
    """A speed in rpm, from a number or from text such as `1480 U/min`."""
    numbers, unit = speeds_in(_scalar("rpm", value))
    return check_speed(_only("rpm", value, numbers if unit in {"", *RPM} else []))


def parse_number(name: str, value: object) -> float:
    """A small number, such as an order, in which a point or a comma marks the decimals."""
    numbers, unit = quantity(_scalar(name, value))
    return _only(name, value, [] if unit else numbers[:1])


def check_rate(fs: float) -> float:
    """`fs` in Hz, if a vibration recording can have it."""
    if not MIN_FS <= fs <= MAX_FS:
        raise InputError(
            f"a sample rate of {fs:g} Hz is outside {MIN_FS} Hz to {MAX_FS / 1e6:g} MHz; "
            "give it in Hz, as in 25600"
        )
    return float(fs)


def check_speed(rpm: float) -> float:
    """`rpm`, if a shaft can turn at it."""
    if not 0 < rpm <= MAX_RPM:
        raise InputError(f"a speed of {rpm:g} rpm is not possible; leave it out if it is unknown")
    return float(rpm)


def _scalar(name: str, value: object) -> object:
    try:
        return value if isinstance(value, str) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one number, not {type(value).__name__}") from None


def _only(name: str, value: object, numbers: list[float]) -> float:
    if not numbers:
        raise InputError(f"{name} {value!r} is not a number")
    if len(numbers) > 1:
        raise InputError(f"{name} {value!r} is ambiguous; write {numbers[1]:g} or {numbers[0]:.4f}")
    return numbers[0]
