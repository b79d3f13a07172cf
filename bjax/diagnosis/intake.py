"""What users hand over, checked and turned into recordings."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.recordings.loading import load_recordings
from bjax.recordings.quality import is_dead, signal_groups
from bjax.recordings.recording import Recording
from bjax.recordings.source import Details
from bjax.recordings.sources import find_sources
from bjax.views.settings import SHORTEST_WINDOW

PathLike = str | os.PathLike[str]
Signal = Recording | np.ndarray | PathLike
TrainingData = PathLike | Iterable[Recording]
MOST_CLASSES = 1000


def usable(recording: Recording) -> Recording:
    """The recording with a floating-point signal, or an error if nothing can be made of it."""
    signal = recording.signal
    if signal.ndim != 2 or signal.dtype.kind not in "fiu":
        raise InputError(
            f"{recording.path}: give real numbers, as (samples,) or (channels, samples)"
        )
    if recording.n_samples < SHORTEST_WINDOW:
        raise InputError(
            f"{recording.path}: too short, {recording.n_samples} samples a channel; "
            f"give {SHORTEST_WINDOW} or more, and best a second"
        )
    if not np.isfinite([signal.min(), signal.max()]).all():
        raise InputError(f"{recording.path}: holds NaN or infinity; cut the gaps out")
    Details.parse(recording.fs, recording.speed_rpm, recording.orders)
    return replace(recording, signal=signal.astype(np.result_type(signal, np.float32), copy=False))


def one_recording(signal: Signal, preferred_channel: str | None, **options: Any) -> Recording:
    """`options` are those of `find_sources`, and supply what the signal lacks."""
    if isinstance(signal, str | os.PathLike):
        sources = find_sources(signal, **options)
        if len(sources) != 1:
            raise InputError(f"{signal} holds {len(sources)} recordings; give one, or use ..._all")
        return sources[0].load(preferred_channel)
    given = Details.parse(**options)
    if not isinstance(signal, Recording):
        if given.fs is None:
            raise InputError("An array states no sample rate; give fs in Hz")
        samples = np.asarray(signal)
        is_columns = samples.ndim == 2 and samples.shape[0] > samples.shape[1]
        signal = Recording(samples.T if is_columns else samples, given.fs)
    return replace(
        signal,
        speed_rpm=signal.speed_rpm or given.speed_rpm,
        orders=signal.orders or given.orders,
        unit=signal.unit or given.unit,
    )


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
