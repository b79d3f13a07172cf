"""A trained model's verdict. It answers on its own machine, never clears what the evidence
contradicts, and leaves a strange machine to the evidence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bjax.diagnosis.decision import Decision, decide
from bjax.diagnosis.examination import Examination, examine
from bjax.diagnosis.healthy import unexcused
from bjax.diagnosis.inspection import as_result
from bjax.diagnosis.reasons import Code, Reason
from bjax.diagnosis.results import Diagnosis
from bjax.diagnosis.wording import word
from bjax.dsp.measurement import measure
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
from bjax.model.assessment import Assessment, Assessor, Intake
from bjax.model.healthy import HealthySigns
from bjax.reading.intake import usable
from bjax.recordings.recording import Recording

_LEAST_CONFIDENCE = 0.5
_MOST_NOVELTY_WITHOUT_SPEED = 0.8  # The answer then rests on the spectrum, which must be nearer.
_LEAST_RATE_SHARE = 0.5  # Below it, most of what the model learned lies outside the recording.
_LEAST_WINDOW_SHARE = 0.3  # Training's shortest windows are about this long.


@dataclass(frozen=True)
class _Opinion:
    """A model's probability for each label, what each stands for, and why it may not be heard."""

    chances: dict[str, float]
    fault_types: dict[str, list[str]]
    out_of_depth: Reason | None

    @property
    def label(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def kinds(self) -> list[str]:
        return self.fault_types[self.label]

    @property
    def chance_of_its_kind(self) -> float:
        """That of all labels that stand for the same as the likeliest, as sizes of a fault do."""
        alike = [
            name for name in self.chances if self.kinds and self.fault_types[name] == self.kinds
        ]
        return sum(self.chances[name] for name in alike or [self.label])

    def label_for(self, verdict: str) -> str | None:
        """The likeliest label that stands for what the evidence shows."""
        fitting = [label for label in self.chances if _shows(self.fault_types[label], verdict)]
        return max(fitting, key=self.chances.__getitem__, default=None)


def diagnose(
    recording: Recording,
    classifier: Assessor,
    fault_types: dict[str, list[str]],
    model: str,
    jobs: int,
    traces: bool,
    examined: Examination | None = None,
) -> Diagnosis:
    """`model` is the identity, and `examined` the recording's examination, if it is at hand."""
    recording = usable(recording)
    examined = examined or examine(measure(recording))
    [assessed] = classifier.assess([recording], jobs, [examined.measured])
    chances = dict(zip(classifier.labels, assessed.probabilities.tolist(), strict=True))
    opinion = _Opinion(chances, fault_types, _out_of_depth(recording, classifier.framing, assessed))
    lines = examined.decision
    if not opinion.out_of_depth:
        lines = _on_its_own_machine(examined, classifier.framing, classifier.healthy)
    decided, remarks = _weigh(opinion, lines, bool(recording.bearings))
    disagrees = (
        bool(opinion.kinds)
        and lines.verdict not in (UNKNOWN, STOPPED)
        and not _shows(opinion.kinds, lines.verdict)
        and not (OTHER in opinion.kinds and lines.verdict == NORMAL)
        and not opinion.out_of_depth
        and (bool(recording.bearings) or NORMAL in (lines.verdict, *opinion.kinds))
    )
    if disagrees:
        remarks.append(Reason(Code.DISAGREEMENT, label=opinion.label, verdict=lines.verdict))
    if decided.verdict in (UNKNOWN, BEARING_FAULT) and decided.reason.code != Code.DEAD:
        remarks.append(decided.reason)

    seen = as_result(examined, traces)
    warnings = [warning for warning in seen.warnings if warning != seen.reason]
    warnings += map(word, [*_cautions(recording, classifier.framing), *remarks])
    why, code = word(decided.reason), str(decided.reason.code)
    best = classifier.labels.index(opinion.label)
    return Diagnosis(
        **vars(
            replace(seen, verdict=decided.verdict, reason=why, reason_code=code, warnings=warnings)
        ),
        confidence=chances[opinion.label],
        probabilities=chances,
        agreement=float((assessed.windows.argmax(axis=1) == best).mean()),
        n_windows=len(assessed.windows),
        disagrees=disagrees,
        healthy=fault_types.get(decided.verdict, [decided.verdict]) == [NORMAL],
        novelty=assessed.novelty,
        model=model,
    )


def _weigh(opinion: _Opinion, lines: Decision, has_geometry: bool) -> tuple[Decision, list[Reason]]:
    """The verdict from the model's opinion and the lines' decision, with remarks."""
    confidence, kinds = opinion.chances[opinion.label], opinion.kinds
    if lines.verdict == STOPPED or lines.reason.code == Code.DEAD:
        return lines, []
    doubt = opinion.out_of_depth
    if not doubt and confidence < _LEAST_CONFIDENCE:
        doubt = Reason(Code.NO_LIKELY_CLASS, label=opinion.label)
    answer = Decision(opinion.label, Reason(Code.MODEL, confidence=confidence))

    if lines.verdict in DAMAGED:
        label = opinion.label_for(lines.verdict)
        untaught = not label and all(opinion.fault_types.values())
        # On its own machine a model places damage better than lines do with no geometry.
        heard = not opinion.out_of_depth and opinion.chance_of_its_kind >= _LEAST_CONFIDENCE
        if heard and not {NORMAL, OTHER} & set(kinds) and not (untaught and has_geometry):
            return answer, []
        remarks = [Reason(Code.FAULT_NOT_TAUGHT, fault=lines.verdict)] if untaught else []
        remarks += [Reason(Code.RESTS_ON_LINES, why=doubt)] if doubt else []
        # A label would place the damage, which the lines did not.
        verdict = label if label and lines.verdict != BEARING_FAULT else lines.verdict
        return lines._replace(verdict=verdict), remarks
    if not doubt:
        # A label of unknown meaning may be the healthy one.
        clears = NORMAL in kinds or not kinds
        return (lines if clears and lines.verdict == UNKNOWN else answer), []
    if lines.verdict == NORMAL and doubt.code in (Code.UNLIKE_TRAINING, Code.RATE_TOO_LOW):
        verdict = opinion.label_for(NORMAL) or NORMAL
        return lines._replace(verdict=verdict), [Reason(Code.RESTS_ON_LINES, why=doubt)]
    return Decision(UNKNOWN, doubt), [lines.reason] * (lines.verdict == UNKNOWN)


def _on_its_own_machine(examined: Examination, framing: Intake, healthy: HealthySigns) -> Decision:
    """The lines' decision, less what training has shown to be no fault and no obstacle."""
    measured = examined.measured
    if examined.decision.verdict == STOPPED:
        return examined.decision
    waived = {Code.NO_SPEED, Code.SPEED_AMBIGUOUS, Code.WHITE_NOISE}
    if measured.recording.fs >= 0.99 * framing.rate:
        waived.add(Code.BAND_TOO_NARROW)
    if healthy.fewest_turns and (measured.turns or 0) >= healthy.fewest_turns / 2:
        waived.add(Code.TOO_FEW_TURNS)
    gaps = [gap for gap in examined.gaps if gap.code not in waived]
    return decide(unexcused(examined, healthy), gaps, stands_still=False)


def _out_of_depth(recording: Recording, framing: Intake, assessed: Assessment) -> Reason | None:
    if recording.fs < _LEAST_RATE_SHARE * framing.rate:
        return Reason(Code.RATE_TOO_LOW, fs=recording.fs, rate=framing.rate)
    if recording.duration < _LEAST_WINDOW_SHARE * framing.seconds(recording):
        return Reason(Code.TOO_SHORT, seconds=framing.seconds(recording))
    if assessed.is_tone or assessed.is_noise:
        return Reason(Code.PURE_TONE if assessed.is_tone else Code.WHITE_NOISE)
    if assessed.novelty > (1 if recording.speed_rpm else _MOST_NOVELTY_WITHOUT_SPEED):
        return Reason(Code.UNLIKE_TRAINING)
    return None


def _shows(kinds: list[str], verdict: str) -> bool:
    """Whether a label of these kinds accounts for the verdict. A damaged rolling element also
    beats at the cage's rate."""
    if BEARING_FAULT in (verdict, *kinds):
        return verdict in DAMAGED and bool(set(kinds) & set(DAMAGED))
    return verdict in kinds or (verdict == CAGE and ROLLING_ELEMENT in kinds)


def _cautions(recording: Recording, framing: Intake) -> Iterator[Reason]:
    if _LEAST_RATE_SHARE <= recording.fs / framing.rate < 0.99:
        yield Reason(Code.NARROWER_THAN_MODEL, fs=recording.fs, rate=framing.rate)
    if _LEAST_WINDOW_SHARE <= recording.duration / framing.seconds(recording) < 0.9:
        yield Reason(Code.SHORTER_THAN_WINDOW, seconds=framing.seconds(recording))
