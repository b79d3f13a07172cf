"""What a run prints: the data, the evaluation, and the model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bjax.machine.faults import BEARING_FAULT, NORMAL, OTHER
from bjax.recordings.quality import quality_warnings
from bjax.report.terminal import plain, print_table, say

if TYPE_CHECKING:
    from bjax.diagnosis.model import Model
    from bjax.training.fault_types import Meaning
    from bjax.training.intake import Labelled

SIMULATED = (
    "These recordings are SIMULATED: the score shows that the code runs, not that it is right."
)
_MOST_LISTED = 8  # remarks, so that the scores stay on the screen.
_MOST_CLASSES_SHOWN = 30  # A wider confusion matrix fits no terminal.
_KINDS = {
    NORMAL: "healthy",
    OTHER: "other (a sound bearing)",
    BEARING_FAULT: "a bearing fault, place not stated",
}
_SOURCES = {"stated": "fault_type", "words": "its words", "lines": "its fault lines", None: ""}


def print_data(name: str | None, data: Labelled, reword: Callable[[str], str]) -> None:
    """A line on the data set `name`, None if simulated, and its remarks after `reword`."""
    recordings = data.recordings
    rates = " and ".join(f"{fs:g}" for fs in sorted({round(r.fs) for r in recordings}))
    say(
        f"{name or 'Simulator'}: {len(recordings)} recordings, "
        f"{len({r.label for r in recordings})} classes, "
        f"{sum(r.duration for r in recordings):.0f} s at {rates} Hz",
        "bold",
    )
    remarks = [f"{r.path}: {w}" for r in recordings for w in (*r.warnings, *quality_warnings(r))]
    stated = [r.bearings and (r.speed_rpm or r.speed_range_rpm or r.tacho) for r in recordings]
    if blind := sum(not facts for facts in stated):
        remarks.insert(
            0, f"{blind} lack a speed or a bearing; `rpm` and `bearing` make the fault lines surer."
        )
    remarks = [SIMULATED] * (not name) + [*data.notes, *remarks]
    for remark in remarks[:_MOST_LISTED]:
        say(reword(remark), "yellow")
    if len(remarks) > _MOST_LISTED:
        say(f"... and {len(remarks) - _MOST_LISTED} more; `inspect` lists them.", "yellow")


def meaning_cells(kinds: Sequence[str], source: str | None) -> tuple[str, str]:
    """What a label stands for, and what says so."""
    return " and ".join(_KINDS.get(kind, kind) for kind in kinds) or "not known", _SOURCES[source]


def print_meanings(meanings: Mapping[str, Meaning]) -> None:
    """What each label was taken to mean, and why."""
    say()
    rows = ([label, *meaning_cells(*meaning)] for label, meaning in meanings.items())
    print_table(["label", "stands for", "going by"], rows, 3)
    if any(meaning.source != "stated" for meaning in meanings.values()):
        say("A manifest's column fault_type settles what a label stands for.", "dim")
    if all(meaning.kinds != [NORMAL] for meaning in meanings.values()):
        say("No label is known to be healthy, so this model calls no recording healthy.", "yellow")


def verdict_line(scores: Mapping[str, Any]) -> str:
    """One sentence of a VerdictTally's scores."""
    partly = f"{scores['partly_right']:.1%} only of the right kind, " * bool(scores["partly_right"])
    missed = f" ({scores['missed']:.1%} faults called sound)" * bool(scores["missed"])
    return (
        f"Verdicts on {scores['count']} recordings: {scores['answered']:.1%} answered, "
        f"{scores['right']:.1%} right, {partly}{scores['wrong']:.1%} wrong{missed}; "
        f"the best guess is right for {scores['best_guess']:.1%}"
    )


def print_evaluation(metrics: dict[str, Any], simulated: bool) -> None:
    say()
    folds = f"Split by {metrics['split']}: {len(metrics['by_fold'])} of {metrics['folds']} folds"
    say("On the test data" if metrics["split"] == "test" else folds, "bold")
    say(metrics["split_description"])
    say(metrics["cannot_show"])
    say()
    print_table(
        ["class", "precision", "recall", "F1", "windows"],
        (
            [label, *(f"{s[key]:.1%}" for key in ("precision", "recall", "f1")), s["count"]]
            for label, s in metrics["by_class"].items()
        ),
    )
    if len(metrics["labels"]) <= _MOST_CLASSES_SHOWN:
        say()
        say("Confusion matrix: a row a true class, a column an answer")
        numbered = [f"{i + 1} {label}" for i, label in enumerate(metrics["labels"])]
        print_table(
            ["", *range(1, len(numbered) + 1)],
            (
                [name, *(_count(n, i == j) for j, n in enumerate(row))]
                for i, (name, row) in enumerate(zip(numbered, metrics["confusion"], strict=True))
            ),
        )
    say()
    conditions = list(metrics["by_condition"].items())[: 2 * _MOST_LISTED]
    rows = {
        "windows": metrics,
        "recordings (each held-out part)": metrics["recordings"],
        **{f"windows at {name}": scores for name, scores in conditions},
        "plain random forest on the same views": metrics["baseline"],
        "RMS alone": metrics["rms_alone"],
    }
    print_table(
        ["LEAKY split" * metrics["leaky"], "accuracy", "macro-F1", "count"],
        (
            [name, f"{s['accuracy']:.2%}", f"{s['macro_f1']:.2%}", s["count"]]
            for name, s in rows.items()
        ),
    )
    say()
    spread = f" ± {metrics['accuracy_spread']:.2%} over folds" * (len(metrics["by_fold"]) > 1)
    marks = " (LEAKY split)" * metrics["leaky"] + " (SIMULATED data)" * simulated
    say(f"Window accuracy {metrics['accuracy']:.2%}{spread}{marks}", "bold")
    say(verdict_line(metrics["verdicts"]) + marks, "bold")
    for warning in metrics["warnings"]:
        say(warning, "yellow")


def _count(count: int, is_right: bool) -> object:
    return plain(count or ".", "dim" if not count else "green" if is_right else "bold red")


def describe_architecture(layers: Sequence[Sequence[int]]) -> str:
    return ", ".join(f"{filters} ({kernel}x{kernel})" for kernel, filters in layers)


def print_model(model: Model) -> None:
    framing, training = model.classifier.framing, model.provenance.training
    summary = training["learner"]
    say()
    say(f"Model {model.identity}: {training['windows']} windows, 0-{framing.band:g} Hz", "bold")
    if "layers_kept" in summary:
        scores = ", ".join(f"{score:.1%}" for score in summary["layer_accuracies"])
        say(f"Cascade: {summary['layers_kept']} layer(s) kept; validation by layer {scores}")
    else:
        rows = [
            [
                learner["optimiser"] or "no search",
                describe_architecture(learner["architecture"]),
                _progress(learner["trials"]),
                f"{learner['accuracy']:.1%}",
            ]
            for learner in summary["learners"]
        ]
        rows.append(["ensemble", "", "", f"{summary['accuracy']:.1%}"])
        print_table(["controller", "filters (kernel)", "first, best trial", "validation"], rows, 2)
    mattered = training["what_mattered"]
    say("Mattered most: " + "; ".join(sorted(mattered, key=mattered.get, reverse=True)[:3]))


def _progress(trials: Sequence[dict[str, Any]]) -> str:
    scores = [trial["score"] for trial in trials]
    return f"{scores[0]:.1%}, {max(scores):.1%} of {len(scores)}" if scores else ""
