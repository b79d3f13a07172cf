"""A trained model's diagnosis of one recording."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bjax.diagnosis.decision import Decision, decide
from bjax.diagnosis.examination import Examination, examine
from bjax.diagnosis.findings import channel_name
from bjax.diagnosis.healthy import unexcused
from bjax.diagnosis.inspection import as_result
from bjax.diagnosis.opinion import OWN_MACHINE, Opinion, shows, weigh
from bjax.diagnosis.reasons import Code, Reason
from bjax.diagnosis.results import Diagnosis
from bjax.diagnosis.wording import word
from bjax.dsp.measurement import measure
from bjax.machine.faults import (
    BEARING_FAULT,
    NORMAL,
    OTHER,
    STOPPED,
    UNKNOWN,
)
from bjax.model.assessment import Assessment, Assessor, Intake
from bjax.model.healthy import HealthySigns
from bjax.reading.intake import usable
from bjax.recordings.recording import Recording
from bjax.views.settings import ViewSettings

_LEAST_RATE_SHARE = 0.5  # Below it, most of what the model learned lies outside the recording.
_HIGHEST_RATE = ViewSettings().highest_rate or 0  # A model of this rate may have had faster files.
_LEAST_WINDOW_SHARE = 0.3  # Training's shortest windows are about this long.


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
    examined = examined or examine(measure(recording, jobs))
    framing = classifier.framing
    opinion, assessed, of_channels = _hear(recording, classifier, fault_types, examined, jobs)
    lines = examined.decision
    if not opinion.out_of_depth:
        lines = _on_its_own_machine(examined, framing, classifier.healthy)
    decided, remarks = weigh(opinion, lines, bool(recording.bearings))
    disagrees = (
        bool(opinion.kinds)
        and lines.verdict not in (UNKNOWN, STOPPED)
        and not shows(opinion.kinds, lines.verdict)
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
    warnings += map(word, [*_cautions(recording, framing), *of_channels, *remarks])
    why, code = word(decided.reason), str(decided.reason.code)
    best = classifier.labels.index(opinion.label)
    return Diagnosis(
        **vars(
            replace(seen, verdict=decided.verdict, reason=why, reason_code=code, warnings=warnings)
        ),
        confidence=opinion.confidence,
        probabilities=opinion.chances,
        agreement=float((assessed.windows.argmax(axis=1) == best).mean()),
        n_windows=len(assessed.windows),
        disagrees=disagrees,
        healthy=fault_types.get(decided.verdict, [decided.verdict]) == [NORMAL],
        novelty=assessed.novelty,
        model=model,
    )


def _hear(
    recording: Recording,
    classifier: Assessor,
    fault_types: dict[str, list[str]],
    examined: Examination,
    jobs: int,
) -> tuple[Opinion, Assessment, list[Reason]]:
    """The model's opinion. One that reads a single channel is asked about each of several, and is
    heard on the likeliest to be damaged of those that it knows, or else on the least strange."""
    framing, parts = classifier.framing, [recording]
    if framing.n_channels == 1 < len(recording.signal):
        parts = [replace(recording, signal=x[None], channels=()) for x in recording.signal]
    assessed = classifier.assess(parts, jobs, [examined.measured] * len(parts))
    other_recorder = framing.rate < _HIGHEST_RATE and abs(recording.fs / framing.rate - 1) > 0.01
    opinions = [
        Opinion(
            dict(zip(classifier.labels, each.probabilities.tolist(), strict=True)),
            fault_types,
            _out_of_depth(recording, framing, each),
            each.novelty,
            other_recorder,
        )
        for each in assessed
    ]
    ranks = [-o.novelty if o.out_of_depth else 1 + o.chance_of_damage for o in opinions]
    best = ranks.index(max(ranks))
    remark = Reason(Code.ONE_CHANNEL_HEARD, channel=channel_name(examined.measured, best))
    return opinions[best], assessed[best], [remark] * (len(parts) > 1)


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
    if assessed.novelty > OWN_MACHINE:
        return Reason(Code.UNLIKE_TRAINING)
    return None


def _cautions(recording: Recording, framing: Intake) -> Iterator[Reason]:
    if _LEAST_RATE_SHARE <= recording.fs / framing.rate < 0.99:
        yield Reason(Code.NARROWER_THAN_MODEL, fs=recording.fs, rate=framing.rate)
    if _LEAST_WINDOW_SHARE <= recording.duration / framing.seconds(recording) < 0.9:
        yield Reason(Code.SHORTER_THAN_WINDOW, seconds=framing.seconds(recording))
