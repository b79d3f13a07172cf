"""Training data, checked: labelled, usable, and with no signal twice."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace

from bjax.datasets.loading import load_recordings
from bjax.errors import InputError
from bjax.reading.intake import PathLike, usable
from bjax.recordings.quality import is_dead, signal_groups
from bjax.recordings.recording import Recording

TrainingData = PathLike | Iterable[Recording]
MOST_CLASSES = 1000


def training_recordings(data: TrainingData) -> tuple[list[Recording], list[str]]:
    """Labelled, usable recordings with no signal twice, and a note for each that was left out."""
    given = load_recordings(data) if isinstance(data, str | os.PathLike) else list(data)
    recordings, problems = [], []
    for number, recording in enumerate(given):
        if recording.path == Recording.path:
            recording = replace(recording, path=f"<array {number}>")
        try:
            recordings.append(_fit_to_train(recording, given[0]))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems[:50]))
    labels = sorted({str(r.label) for r in recordings})
    if not 2 <= len(labels) <= MOST_CLASSES:
        raise InputError(
            f"Training needs 2 to {MOST_CLASSES} classes, and the data has {len(labels)} "
            f"({', '.join(labels[:3])}); with healthy recordings alone, use `inspect`."
        )
    return _without_twins(recordings)


def _fit_to_train(recording: Recording, first: Recording) -> Recording:
    if recording.label is None:
        raise InputError(f"{recording.path}: no label; use a label column or a folder a class")
    recording = usable(recording)
    if len(recording.signal) != len(first.signal):
        raise InputError(
            f"{recording.path}: {len(recording.signal)} channel(s), but {first.path} has "
            f"{len(first.signal)}; name as many in each"
        )
    if is_dead(recording):
        raise InputError(f"{recording.path}: the signal is constant; leave it out")
    return replace(recording, label=str(recording.label))


def _without_twins(recordings: list[Recording]) -> tuple[list[Recording], list[str]]:
    twins: dict[int, list[Recording]] = {}
    for recording, group in zip(recordings, signal_groups(recordings), strict=True):
        twins.setdefault(group, []).append(recording)
    kept, notes = [], []
    for same in twins.values():
        longest, *others = sorted(same, key=lambda r: -r.n_samples)
        kept.append(longest)
        for other in others:
            if other.label != longest.label:
                raise InputError(f"{other.path}: the same signal as {longest.path}, relabelled")
            notes.append(f"{other.path} is the same signal as {longest.path}, and was left out.")
    return kept, notes
