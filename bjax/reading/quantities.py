"""Rates and speeds as people type them."""

from __future__ import annotations

import re

from bjax.errors import InputError
from bjax.recordings.units import reads_as_thousands


def parse_number(name: str, value: object, unit: str = "") -> float:
    """A number as any locale writes it, perhaps followed by `unit`: `hz` or `rpm`."""
    if not isinstance(value, str):
        try:
            return float(value)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise InputError(f"{name} must be one number, not {type(value).__name__}") from None
    plain = re.sub(r"[\s']", "", value.casefold()).removesuffix(unit)
    factor = 1000 if unit == "hz" and plain.endswith("k") else 1
    plain = plain.removesuffix("k") if factor > 1 else plain
    if unit and factor == 1 and reads_as_thousands(plain):
        plain = re.sub("[.,]", "", plain)
        if unit == "rpm":  # Slewing rings do turn that slowly.
            raise InputError(f"{name} {value!r} is ambiguous; write {plain} if that is meant")
    try:
        return factor * float(plain.replace(",", "."))
    except ValueError:
        raise InputError(f"{name} {value!r} is not a number") from None
