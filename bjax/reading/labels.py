"""Labels and fault types as people type them."""

from __future__ import annotations

import re
import unicodedata

from bjax.errors import InputError
from bjax.machine import faults

_FAULT_TYPES = (*faults.DAMAGED, faults.NORMAL, faults.OTHER)
_SYNONYMS = {
    "healthy": faults.NORMAL,
    **dict.fromkeys(["ball", "roller"], faults.ROLLING_ELEMENT),
    **{f"{race}_{end}": race for race in (faults.INNER, faults.OUTER) for end in ("race", "ring")},
}


def spelling_key(name: str) -> str:
    """What is left of a label or other name without its case and spaces."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def parse_fault_type(text: str) -> str:
    """A kind of fault, `normal` or `other`; or several joined by `+`, as in `inner+outer`."""
    words = ("_".join(re.findall(r"[^\W_]+", part)) for part in text.casefold().split("+"))
    kinds = [_SYNONYMS.get(word, word) for word in words]
    if not set(kinds) <= set(_FAULT_TYPES):
        raise InputError(f"fault_type {text!r} is not one of {', '.join(_FAULT_TYPES)}")
    return "+".join(sorted(set(kinds)))
