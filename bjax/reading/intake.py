"""What users hand over, checked and turned into recordings."""

from __future__ import annotations

import os
from dataclasses import replace

import numpy as np

from bjax.errors import InputError
from bjax.reading.metadata import Metadata
from bjax.reading.source import given_tacho
from bjax.reading.sources import find_sources
from bjax.recordings.recording import FEWEST_SAMPLES, Recording

PathLike = str | os.PathLike[str]
Signal = Recording | np.ndarray | PathLike
_SUPPLIED = (
    "speed_rpm",
    "speed_range_rpm",
    "orders",
    "more_bearings",
    "wheels",
    "machine_class",
    "unit",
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
    Metadata.parse(recording.fs, rpm=recording.speed_rpm, bearing=recording.orders)
    return replace(recording, signal=signal.astype(np.result_type(signal, np.float32), copy=False))


def one_recording(signal: Signal, preferred_channel: str | None, given: Metadata) -> Recording:
    """`given` supplies what the signal lacks."""
    if isinstance(signal, str | os.PathLike):
        sources = find_sources(signal, given)
        if len(sources) != 1:
            raise InputError(f"{signal} holds {len(sources)} recordings; give one, or use ..._all")
        return sources[0].load(preferred_channel)
    if not isinstance(signal, Recording):
        if given.fs is None:
            raise InputError("An array states no sample rate; give fs in Hz")
        samples = np.asarray(signal)
        is_columns = samples.ndim == 2 and samples.shape[0] > samples.shape[1]
        signal = Recording(samples.T if is_columns else samples, given.fs)
    lacking = {name: getattr(signal, name) or getattr(given, name) for name in _SUPPLIED}
    return replace(signal, tacho=signal.tacho or given_tacho(given, signal.duration), **lacking)
