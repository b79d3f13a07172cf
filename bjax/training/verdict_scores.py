"""Scoring a model's verdicts, as its users get them, against the recordings' labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bjax.machine.faults import BEARING_FAULT, DAMAGED, NORMAL, OTHER, STOPPED, UNKNOWN
from bjax.training.fault_types import counterpart
from bjax.training.label_words import kinds_in_words

_SHARES = ("answered", "right", "partly_right", "wrong", "missed", "best_guess")


@dataclass
class VerdictTally:
    """Counts verdicts one by one. `untaught` are the labels met that the model lacks."""

    counts: Counter[str] = field(default_factory=Counter)
    untaught: set[str] = field(default_factory=set)

    def add(
        self,
        label: str,
        verdict: str,
        probabilities: Mapping[str, float],
        fault_types: Mapping[str, list[str]],
        fault_type: str | None = None,
    ) -> None:
        """Count the `verdict` on a recording of `label`, by a model with these `fault_types`.

        The recording's own `fault_type` matters only if the model lacks its label.
        """
        kinds = fault_type.split("+") if fault_type else kinds_in_words(label)
        label = counterpart(label, kinds, fault_types)
        if label not in fault_types:
            self.untaught.add(label)
        truth = set(fault_types.get(label) or kinds)
        said = set(fault_types.get(verdict, [verdict]))
        # Two of the model's own labels are a mix-up even if they are of one kind, as two sizes are.
        of_its_kind = not (label in fault_types and verdict in fault_types) and _agree(said, truth)
        answered = verdict != UNKNOWN
        right = answered and verdict == label
        self.counts.update(
            count=1,
            answered=answered,
            right=right,
            partly_right=answered and not right and of_its_kind,
            wrong=answered and not right and not of_its_kind,
            missed=bool(truth & set(DAMAGED) and said & {NORMAL, OTHER, STOPPED}),
            best_guess=max(probabilities, key=probabilities.__getitem__) == label,
        )

    def scores(self) -> dict[str, Any]:
        """The `count` of recordings, and the share of them that each outcome has."""
        count = self.counts["count"]
        return {"count": count, **{name: self.counts[name] / count for name in _SHARES}}


def _agree(said: set[str], truth: set[str]) -> bool:
    both_damaged = said & set(DAMAGED) and truth & set(DAMAGED)
    return bool(said & truth or (both_damaged and BEARING_FAULT in said | truth))
