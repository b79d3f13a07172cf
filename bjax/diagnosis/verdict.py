"""One verdict a recording: the classifier's answer, unless there is reason to withhold it."""

from __future__ import annotations

from dataclasses import replace

from bjax.diagnosis.inspection import DEAD, inspect
from bjax.diagnosis.results import Diagnosis
from bjax.model.assessment import Assessment, Assessor, Intake
from bjax.reading.intake import usable
from bjax.recordings.quality import is_dead
from bjax.recordings.recording import Recording

_LEAST_CONFIDENCE = 0.5
_MOST_NOVELTY_WITHOUT_LINES = 0.8  # the answer then rests on the spectrum, which must be nearer
_LEAST_RATE_SHARE = 0.5
_LEAST_WINDOW_SHARE = 0.3


def diagnose(
    recording: Recording,
    classifier: Assessor,
    fault_types: dict[str, list[str]],
    model: str,
    jobs: int,
    traces: bool,
) -> Diagnosis:
    recording = usable(recording)
    [assessed] = classifier.assess([recording], jobs)
    seen = inspect(recording, traces=traces)
    evidence = seen.evidence
    best = int(assessed.probabilities.argmax())
    label, confidence = classifier.labels[best], float(assessed.probabilities[best])
    kinds = fault_types[label]

    confirmed = evidence.names_a_fault and bool(
        {evidence.verdict, *evidence.also} & _shown_by(kinds)
    )
    doubt = _unusable(recording, classifier.framing) or _unlike_training(
        assessed, confirmed, bool(evidence.combs)
    )
    if not doubt and confidence < _LEAST_CONFIDENCE:
        doubt = f"no class is likelier than not ({label} leads)"
    if not doubt and evidence.names_a_fault and _is_untaught(evidence.verdict, fault_types):
        doubt = f"the lines show a fault ({evidence.verdict}) that the model was not trained on"
    disagrees = (
        bool(kinds) and evidence.verdict not in ("unknown", *kinds) and not confirmed and not doubt
    )

    warnings = [w for w in seen.warnings if w != evidence.reason]
    warnings += _cautions(recording, classifier.framing)
    if doubt and doubt != DEAD:
        warnings.append(doubt)
    if not doubt and assessed.novelty > 1:
        warnings.append("the spectrum is unlike the training data; this rests on the fault lines")
    if disagrees:
        warnings.append(f"model and physics disagree: the fault lines say {evidence.verdict}")
    judged = replace(
        seen, verdict="unknown" if doubt else label, reason=doubt or "", warnings=warnings
    )
    return Diagnosis(
        **vars(judged),
        confidence=confidence,
        probabilities=dict(zip(classifier.labels, assessed.probabilities.tolist(), strict=True)),
        agreement=float((assessed.windows.argmax(axis=1) == best).mean()),
        n_windows=len(assessed.windows),
        disagrees=disagrees,
        healthy=kinds == ["normal"] and not doubt,
        novelty=assessed.novelty,
        model=model,
    )


def _unusable(recording: Recording, framing: Intake) -> str | None:
    if is_dead(recording):
        return DEAD
    if recording.fs < _LEAST_RATE_SHARE * framing.rate:
        return (
            f"{recording.fs:g} Hz is far too low a sample rate for a model of {framing.rate:g} Hz"
        )
    if recording.duration < _LEAST_WINDOW_SHARE * framing.seconds(recording):
        return f"too short; record {framing.seconds(recording):.2g} s or more"
    return None


def _unlike_training(assessed: Assessment, confirmed: bool, lines_known: bool) -> str | None:
    """Fault lines that back the answer outweigh a strange spectrum."""
    if assessed.is_tone:
        return "a pure tone, unlike any training recording"
    if confirmed:
        return None
    if assessed.is_noise:
        return "white noise with no resonance: a stopped machine or a loose sensor"
    if assessed.novelty > (1 if lines_known else _MOST_NOVELTY_WITHOUT_LINES):
        return "the spectrum is unlike anything in the training data"
    return None


def _shown_by(kinds: list[str]) -> set[str]:
    """The lines that these faults give. A damaged rolling element also beats at the cage's rate."""
    return {*kinds, "cage"} if "rolling_element" in kinds else set(kinds)


def _is_untaught(fault: str, fault_types: dict[str, list[str]]) -> bool:
    return all(kinds and fault not in _shown_by(kinds) for kinds in fault_types.values())


def _cautions(recording: Recording, framing: Intake) -> list[str]:
    cautions = []
    if _LEAST_RATE_SHARE <= recording.fs / framing.rate < 0.99:
        cautions.append(
            f"{recording.fs:g} Hz gives a narrower band than the model's {framing.rate:g} Hz"
        )
    if _LEAST_WINDOW_SHARE <= recording.duration / framing.seconds(recording) < 0.9:
        cautions.append(f"shorter than the model's window of {framing.seconds(recording):.2g} s")
    known = {"--rpm": recording.speed_rpm, "--bearing": recording.orders}
    if missing := [option for option, value in known.items() if not value]:
        cautions.append(f"fault lines were not checked; give {' and '.join(missing)}")
    return cautions
