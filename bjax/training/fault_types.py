"""Which kind of fault each label stands for, so that verdicts can be held against the physics."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from bjax.diagnosis.physics import examine
from bjax.recordings.recording import Recording

_WORDS = {
    "normal": {"normal", "healthy", "health", "good", "ok", "baseline", "undamaged", "n"},
    "inner": {"inner", "innerrace", "ir", "irf", "if", "bpfi"},
    "outer": {"outer", "outerrace", "or", "orf", "bpfo"},
    "rolling_element": {"rolling", "ball", "roller", "element", "re", "b", "bf", "bsf"},
    "cage": {"cage", "retainer", "ftf"},
}
_EXAMINED_A_CLASS = 5


def fault_types(recordings: Sequence[Recording]) -> dict[str, list[str]]:
    """From a label's words, or else what most of its recordings show; empty if neither tells."""
    types = {}
    for label in sorted({str(r.label) for r in recordings}):
        members = [r for r in recordings if r.label == label]
        types[label] = _from_words(label) or _from_lines(members[:_EXAMINED_A_CLASS])
    return types


def _from_words(label: str) -> list[str]:
    words = set(re.findall(r"[a-z]+", label.casefold()))
    if words & {"not", "non", "no"}:
        return []
    # A lone letter is a word only beside a size, as in B007: class "b" may mean anything.
    if not re.fullmatch(r"[A-Za-z][-_ ]?\d{2,}", label):
        words = {word for word in words if len(word) > 1}
    return [fault for fault, known in _WORDS.items() if words & known]


def _from_lines(recordings: Sequence[Recording]) -> list[str]:
    [(verdict, count)] = Counter(examine(r)[0].verdict for r in recordings).most_common(1)
    # Some faults show no lines, so their absence does not make a class healthy.
    return [verdict] if 2 * count > len(recordings) and verdict not in ("normal", "unknown") else []
