"""Weighing a trained model's opinion against the lines. It answers on its own machine, never clears
what the evidence contradicts, and leaves a strange machine to the evidence."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.diagnosis.decision import Decision
from bjax.diagnosis.reasons import Code, Reason
from bjax.machine.faults import (
    BEARING_FAULT,
    CAGE,
    DAMAGED,
    NORMAL,
    OTHER,
    ROLLING_ELEMENT,
    STOPPED,
    UNKNOWN,
)

_LEAST_CONFIDENCE = 0.5  # likelier than not
# A machine's own spectra keep under the first novelty, and most others' lie over the second.
OWN_MACHINE, _ANOTHER_MACHINE = 0.75, 1.0
_SURE = 0.8  # Between the two, a fault that the lines do not show needs this confidence.


@dataclass(frozen=True)
class Opinion:
    """A model's probability for each label, what each stands for, and why it may not be heard.

    `other_recorder` is whether the sample rate is not training's: a sign of another machine.
    """

    chances: dict[str, float]
    fault_types: dict[str, list[str]]
    out_of_depth: Reason | None
    novelty: float
    other_recorder: bool

    @property
    def label(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def kinds(self) -> list[str]:
        return self.fault_types[self.label]

    @property
    def confidence(self) -> float:
        return self.chances[self.label]

    @property
    def answer(self) -> Decision:
        return Decision(self.label, Reason(Code.MODEL, confidence=self.confidence))

    @property
    def doubt(self) -> Reason | None:
        unsure = self.confidence < _LEAST_CONFIDENCE
        return self.out_of_depth or (
            Reason(Code.NO_LIKELY_CLASS, label=self.label) if unsure else None
        )

    @property
    def may_know_machine(self) -> bool:
        """Whether all that speaks against it is a spectrum somewhat unlike training's."""
        why = self.out_of_depth
        return bool(why and why.code == Code.UNLIKE_TRAINING and self.novelty <= _ANOTHER_MACHINE)

    @property
    def chance_of_damage(self) -> float:
        return sum(
            p for name, p in self.chances.items() if shows(self.fault_types[name], BEARING_FAULT)
        )

    @property
    def chance_of_its_kind(self) -> float:
        """That of all labels that stand for the same as the likeliest, as sizes of a fault do."""
        alike = [
            name for name in self.chances if self.kinds and self.fault_types[name] == self.kinds
        ]
        return sum(self.chances[name] for name in alike or [self.label])

    def label_for(self, verdict: str) -> str | None:
        """The likeliest label that stands for what the evidence shows."""
        fitting = [label for label in self.chances if shows(self.fault_types[label], verdict)]
        return max(fitting, key=self.chances.__getitem__, default=None)


def weigh(opinion: Opinion, lines: Decision, has_geometry: bool) -> tuple[Decision, list[Reason]]:
    """The verdict from the model's opinion and the lines' decision, with remarks."""
    if lines.verdict == STOPPED or lines.reason.code == Code.DEAD:
        return lines, []
    if lines.verdict in DAMAGED:
        return _with_damage(opinion, lines, has_geometry)
    if not (doubt := opinion.doubt):
        # A label of unknown meaning may be the healthy one.
        clears = NORMAL in opinion.kinds or not opinion.kinds
        return (lines if clears and lines.verdict == UNKNOWN else opinion.answer), []
    enough = _SURE if opinion.other_recorder else _LEAST_CONFIDENCE
    if opinion.may_know_machine and opinion.chance_of_damage >= enough:
        if lines.verdict == UNKNOWN and opinion.confidence >= _SURE:
            return opinion.answer, []
    elif lines.verdict == NORMAL and doubt.code in (Code.UNLIKE_TRAINING, Code.RATE_TOO_LOW):
        verdict = opinion.label_for(NORMAL) or NORMAL
        return lines._replace(verdict=verdict), [Reason(Code.RESTS_ON_LINES, why=doubt)]
    return Decision(UNKNOWN, doubt), [lines.reason] * (lines.verdict == UNKNOWN)


def _with_damage(
    opinion: Opinion, lines: Decision, has_geometry: bool
) -> tuple[Decision, list[Reason]]:
    label = opinion.label_for(lines.verdict)
    untaught = not label and all(opinion.fault_types.values())
    if opinion.out_of_depth:
        heard = opinion.may_know_machine and label == opinion.label
    else:
        # On its own machine a model places damage better than lines do with no geometry.
        heard = not {NORMAL, OTHER} & set(opinion.kinds) and not (untaught and has_geometry)
    if heard and opinion.chance_of_its_kind >= _LEAST_CONFIDENCE:
        return opinion.answer, []
    remarks = [Reason(Code.FAULT_NOT_TAUGHT, fault=lines.verdict)] if untaught else []
    remarks += [Reason(Code.RESTS_ON_LINES, why=opinion.doubt)] if opinion.doubt else []
    # A label would place the damage, which the lines did not.
    verdict = label if label and lines.verdict != BEARING_FAULT else lines.verdict
    return lines._replace(verdict=verdict), remarks


def shows(kinds: list[str], verdict: str) -> bool:
    """Whether a label of these kinds accounts for the verdict. A damaged rolling element also
    beats at the cage's rate."""
    if BEARING_FAULT in (verdict, *kinds):
        return verdict in DAMAGED and bool(set(kinds) & set(DAMAGED))
    return verdict in kinds or (verdict == CAGE and ROLLING_ELEMENT in kinds)
