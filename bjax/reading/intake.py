"""What users hand over, checked and turned into recordings."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.reading.channels import select
from bjax.reading.formats.contents import Contents
from bjax.reading.formats.frames import from_memory
from bjax.reading.metadata import Metadata
from bjax.reading.quantities import parse_rate, parse_speed
from bjax.reading.shaft import given_tacho
from bjax.reading.source import Source
from bjax.reading.sources import find_sources
from bjax.recordings.recording import FEWEST_SAMPLES, Recording

PathLike = str | os.PathLike[str]
Signal = Recording | np.ndarray | PathLike
# Fields that are given, or left, together.
_SUPPLIED = (
    ("speed_rpm", "speed_range_rpm"),
    ("orders", "more_bearings"),
    *(("wheels",), ("machine_class",), ("unit",), ("fs",)),
)


def usable(recording: Recording) -> Recording:
    """The recording with a floating-point signal, or an error if nothing can be made of it."""
    signal = recording.signal
    if signal.ndim != 2 or signal.dtype.kind not in "fiu":
        raise InputError(
            f"{recording.path}: give real numbers, as (samples,) or (channels, samples)"
        )
    if recording.n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"{recording.path}: too short, {recording.n_samples} samples a channel; "
            f"give {FEWEST_SAMPLES} or more, and best a second"
        )
    if not np.isfinite([signal.min(), signal.max()]).all():
        raise InputError(f"{recording.path}: holds NaN or infinity; cut the gaps out")
    return replace(
        recording,
        signal=signal.astype(np.result_type(signal, np.float32), copy=False),
        fs=parse_rate(recording.fs),
        speed_rpm=None if recording.speed_rpm is None else parse_speed(recording.speed_rpm),
    )


def one_recording(signal: Signal, preferred_channel: str | None, given: Metadata) -> Recording:
    """A Recording from a file, an array, a DataFrame or a Recording; `given` adds what it lacks.

    `preferred_channel` settles only a choice that nothing else settles.
    """
    if isinstance(signal, Recording):
        return _supplied(signal, given)
    if not isinstance(signal, str | os.PathLike):
        return _from_array(from_memory(signal), preferred_channel, given)
    sources = find_sources(signal, given)
    if len(sources) != 1:
        raise InputError(f"{signal} holds {len(sources)} recordings; give one, or use ..._all")
    return sources[0].load(preferred_channel)


@dataclass(frozen=True)
class _InMemory(Source):
    contents: Contents = field(default_factory=Contents)

    def read(self) -> Contents:
        return self.contents


def _from_array(contents: Contents, preferred: str | None, given: Metadata) -> Recording:
    """Unlike a file's, all its signals are taken together unless a channel is named."""
    names = [column.name for column in contents.columns]
    try:
        select(preferred or "", names, [at for at, name in enumerate(names) if name])
    except InputError:
        preferred = "all"
    recording = _InMemory(Recording.path, options=given, contents=contents).load(preferred)
    if given.channel is None:
        recording = replace(recording, channel_selector=None)
    return recording if any(names) or given.channel else replace(recording, channels=())


def _supplied(recording: Recording, given: Metadata) -> Recording:
    changes: dict[str, Any] = {}
    for fields in _SUPPLIED:
        has_own = any(getattr(recording, name) for name in fields)
        if any(getattr(given, name) for name in fields) and (given.overrule or not has_own):
            changes |= {name: getattr(given, name) for name in fields}
    recording = replace(recording, **changes)
    names = list(recording.channels or (f"channel {at + 1}" for at in range(len(recording.signal))))
    if isinstance(given.tacho, str) and not recording.tacho:
        [at] = select(given.tacho, names, list(range(len(names))))[:1]
        given = replace(given, tacho=recording.signal[at])
        others = np.delete(recording.signal, at, axis=0)
        del names[at]
        recording = replace(recording, signal=others, channels=tuple(names))
    if given.channel and given.channel != recording.channel_selector:
        chosen = select(given.channel, names, list(range(len(names))))
        channels = tuple(names[at] for at in chosen)
        recording = replace(recording, signal=recording.signal[chosen], channels=channels)
    if given.overrule or not recording.tacho:
        return replace(recording, tacho=given_tacho(given, recording.duration) or recording.tacho)
    return recording
