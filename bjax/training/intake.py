"""Training and test data, checked once: labelled, usable, and with no signal twice."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bjax.datasets.loading import load_grouped
from bjax.errors import InputError
from bjax.evaluation.overlap import shared_signals
from bjax.reading.intake import PathLike, usable
from bjax.reading.metadata import Metadata
from bjax.recordings.quality import is_dead, signal_groups
from bjax.recordings.recording import Recording
from bjax.training.fault_types import Meaning, counterpart, label_meanings, stated_kinds
from bjax.training.label_words import kinds_in_words

MOST_CLASSES = 1000  # More is a column of file names taken for the labels.
_MOST_LISTED = 50  # problems: a screenful.


@dataclass(frozen=True)
class Labelled:
    """Recordings that have passed the checks, with `notes` on what those changed."""

    recordings: Sequence[Recording]
    notes: Sequence[str] = ()
    held_out_from: Labelled | None = None

    @property
    def labels(self) -> list[str]:
        return sorted({str(r.label) for r in self.recordings})

    @cached_property
    def meanings(self) -> dict[str, Meaning]:
        return label_meanings(self.recordings)

    @property
    def fault_types(self) -> dict[str, list[str]]:
        return {label: meaning.kinds for label, meaning in self.meanings.items()}


TrainingData = PathLike | Iterable[Recording] | Labelled


def training_data(data: TrainingData, given: Metadata | None = None) -> Labelled:
    """`data`, fit to train on. `given` supplies what its files lack."""
    checked = _checked(data, given)
    labels = checked.labels
    if not 2 <= len(labels) <= MOST_CLASSES:
        raise InputError(
            f"Training needs 2 to {MOST_CLASSES} classes, and the data has {len(labels)} "
            f"({', '.join(labels[:3])}); with healthy recordings alone, use `inspect`."
        )
    return checked


def held_out_data(data: TrainingData, train: Labelled, given: Metadata | None = None) -> Labelled:
    """`data`, fit to test a model of `train`, whose labels it takes where they mean the same."""
    checked = _checked(data, given)
    if checked.held_out_from is train:
        return checked
    stated = stated_kinds(checked.recordings)
    names = {
        label: counterpart(label, stated.get(label) or kinds_in_words(label), train.fault_types)
        for label in checked.labels
    }
    test = [replace(r, label=names[str(r.label)]) for r in checked.recordings]
    if not {r.label for r in test} & set(train.labels):
        raise InputError(
            f"The test data's labels ({', '.join(checked.labels[:5])}) are none of training's "
            f"({', '.join(train.labels[:5])}); name the classes alike, or give their fault_type."
        )
    _check_channels(test[0], train.recordings[0])
    _refuse(
        f"{test[i].path}: shares its signal with {train.recordings[j].path}, which is trained on; "
        "take it out of the test data"
        for i, j in shared_signals(test, train.recordings)
    )
    renamed = ", ".join(f"{label} as {name}" for label, name in names.items() if label != name)
    notes = [f"Test labels are scored as training's: {renamed}."] * bool(renamed)
    return Labelled(test, [*notes, *checked.notes], train)


def _checked(data: TrainingData, given: Metadata | None) -> Labelled:
    if isinstance(data, Labelled):
        return data
    groups = None
    if isinstance(data, str | os.PathLike):
        data, groups = load_grouped(os.fspath(data), given or Metadata())
    recordings: list[Recording] = []
    problems = []
    for number, recording in enumerate(data if isinstance(data, Iterable) else [data]):
        if not isinstance(recording, Recording):
            raise InputError(f"Give a path or a list of Recording, not {type(recording).__name__}.")
        if recording.path == Recording.path:
            recording = replace(recording, path=f"<array {number}>")
        try:
            recordings.append(_usable_and_labelled(recording))
            _check_channels(recordings[-1], recordings[0])
        except InputError as error:
            problems.append(str(error))
    _refuse(problems)
    stated_kinds(recordings)
    return _without_twins(recordings, groups or signal_groups(recordings))


def _refuse(problems: Iterable[str]) -> None:
    if listed := list(problems)[:_MOST_LISTED]:
        raise InputError("\n".join(listed))


def _usable_and_labelled(recording: Recording) -> Recording:
    if recording.label is None:
        raise InputError(f"{recording.path}: no label; use a label column or a folder a class")
    recording = usable(recording)
    if is_dead(recording):
        raise InputError(f"{recording.path}: the signal is constant; leave it out")
    return replace(recording, label=str(recording.label))


def _check_channels(recording: Recording, first: Recording) -> None:
    if len(recording.signal) != len(first.signal):
        raise InputError(
            f"{recording.path}: {len(recording.signal)} channel(s), but {first.path} has "
            f"{len(first.signal)}; name as many in each"
        )


def _without_twins(recordings: list[Recording], groups: list[int]) -> Labelled:
    twins: dict[int, list[Recording]] = {}
    for recording, group in zip(recordings, groups, strict=True):
        twins.setdefault(group, []).append(recording)
    kept, notes = [], []
    for same in twins.values():
        longest, *others = sorted(same, key=lambda r: -r.n_samples)
        kept.append(longest)
        for other in others:
            if other.label != longest.label:
                raise InputError(f"{other.path}: the same signal as {longest.path}, relabelled")
            notes.append(f"{other.path} is the same signal as {longest.path}, and was left out.")
    return Labelled(kept, notes)
