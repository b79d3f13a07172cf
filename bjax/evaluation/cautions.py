"""Reasons why a score means less than it seems to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bjax.evaluation.splits import Split
from bjax.recordings.recording import Recording

_SHORTCUT_F1 = 0.75  # From here a trivial feature explains most of a good score.
_STANDARD_ERRORS = 2  # that a score must stand over chance: luck does so about 1 time in 40.


def against_chance(confusion: np.ndarray, parts: Sequence[int]) -> dict[str, Any]:
    """The mean recall of the tested classes, that of blind answers, and whether it is higher.

    `parts` counts each class's held-out recordings. They set the error, since the windows of one
    recording are right or wrong together.
    """
    tested = np.flatnonzero(confusion.sum(axis=1))
    shares = confusion[tested] / confusion[tested].sum(axis=1, keepdims=True)
    score = float(shares[:, tested].diagonal().mean())
    chance = float(shares[:, tested].mean()) if len(tested) > 1 else 1 / len(confusion)
    error = np.sqrt(chance * (1 - chance) * np.sum(1 / np.array(parts)[tested])) / len(tested)
    # With a handful of recordings not even a perfect score is that far out; halfway will do.
    margin = min(_STANDARD_ERRORS * error, (1 - chance) / 2)
    beats = bool(score > chance + margin)
    return {"balanced_accuracy": score, "chance": chance, "beats_chance": beats}


def cautions(scores: dict[str, Any], split: Split) -> Iterator[str]:
    """A sentence for each reason, given the `scores` that an evaluation reached on `split`."""
    if not scores["beats_chance"]:
        yield (
            f"The score is no better than chance: {scores['balanced_accuracy']:.0%} balanced "
            f"accuracy, where guessing gives {scores['chance']:.0%}, give or take luck. "
            "Do not rely on this model; check the labels, the speed and the bearing."
        )
    if scores["leaky"] and not split.is_leaky:
        yield (
            "The score is LEAKY: every training recording of a class shares samples with a "
            "held-out one. Give whole recordings, not clips that overlap."
        )
    if scores["left_out"]:
        yield (
            f"Up to {scores['left_out']} recordings a fold were not trained on, as they share "
            "samples with held-out ones. Whole recordings serve better than clips that overlap."
        )
    by_rms = scores["rms_alone"]["macro_f1"]
    if by_rms >= max(_SHORTCUT_F1, (1 + 1 / len(scores["labels"])) / 2):
        yield (
            f"RMS alone predicts the label (macro-F1 {by_rms:.1%}), so this data is easy "
            "for a reason that may not hold in service."
        )
    if given_away := _given_away_by_rate(split.recordings):
        yield (
            f"The sample rate alone tells {', '.join(given_away)} from the rest. The model sees "
            "all at one rate and band limit, but the recorders may differ in other ways."
        )
    if untested := [label for label, of in scores["by_class"].items() if not of["count"]]:
        where = "the test data" if split.name == "test" else "the folds that were run"
        yield f"The score leaves out {', '.join(untested)}: there is none in {where}."
    if split.name == "test":
        yield from _about_test_data(*split.folds.train_and_test(0))


def _given_away_by_rate(recordings: Sequence[Recording]) -> list[str]:
    """The labels whose recordings share no sample rate with any other label's."""
    labels_at: dict[int, set[str]] = defaultdict(set)
    for recording in recordings:
        labels_at[round(recording.fs)].add(str(recording.label))
    shared = {label for labels in labels_at.values() if len(labels) > 1 for label in labels}
    return sorted(set().union(*labels_at.values()) - shared) if len(labels_at) > 1 else []


def _about_test_data(train: Sequence[Recording], test: Sequence[Recording]) -> Iterator[str]:
    if untaught := sorted({str(r.label) for r in test} - {r.label for r in train}):
        yield f"Training has no {', '.join(untaught)}, so those windows count as wrong."
    bearings = {r.bearing_id for r in test} - {None}
    if seen := bearings & {r.bearing_id for r in train}:
        yield (
            f"{len(seen)} of the {len(bearings)} test bearings have a bearing_id that training has "
            "too, so the score does not show how the model does on an unseen bearing."
        )
