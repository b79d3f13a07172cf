"""What a recording shows without any model: its levels, its quality and its fault lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Unpack

from bjax.diagnosis.batch import Failure, each_recording
from bjax.diagnosis.physics import examine
from bjax.diagnosis.results import Result
from bjax.diagnosis.traces import trace
from bjax.dsp.levels import overall_levels, velocity_rms
from bjax.reading.intake import PathLike, Signal, one_recording, usable
from bjax.reading.metadata import Metadata, Reading
from bjax.recordings.quality import is_dead, quality_warnings

DEAD = "the signal is constant: a dead or disconnected sensor"


def inspect(signal: Signal, *, traces: bool = False, **reading: Unpack[Reading]) -> Result:
    """Examine one Recording, file or array.

    `reading` are `fs`, `rpm`, `bearing`, `channel` and `unit`, for what the signal lacks.
    `traces` keeps the curves that a report draws.
    """
    recording = usable(one_recording(signal, None, Metadata.parse(**reading)))
    evidence, envelopes = examine(recording)
    if is_dead(recording) and not evidence.names_a_fault:
        evidence = replace(evidence, verdict="unknown", reason=DEAD)
    samples = recording.signal[evidence.channel]
    remarks = [f"a second fault shows too: {fault}" for fault in evidence.also]
    if evidence.verdict == "cage":
        remarks.append("a damaged rolling element can also beat at the cage's rate")
    if evidence.verdict == "unknown" and evidence.reason != DEAD:
        remarks.append(evidence.reason)
    return Result(
        path=recording.path,
        verdict=evidence.verdict,
        reason=evidence.reason,
        warnings=[*recording.warnings, *quality_warnings(recording), *remarks],
        fs=recording.fs,
        n_samples=recording.n_samples,
        channel=recording.channels[evidence.channel] if recording.channels else None,
        unit=recording.unit,
        speed_rpm=recording.speed_rpm,
        **overall_levels(samples),
        velocity_rms=velocity_rms(samples, recording.fs, recording.unit),
        scores={fault: comb.score_db for fault, comb in evidence.combs.items()},
        evidence=evidence,
        traces=trace(samples, recording.fs, envelopes, evidence) if traces else None,
    )


def _inspect_alone(signal: Signal, jobs: int, traces: bool) -> Result:
    return inspect(signal, traces=traces)


def inspect_all(
    inputs: PathLike | Iterable[PathLike],
    *,
    jobs: int = -1,
    scheduler: str | None = None,
    traces: bool = False,
    **reading: Unpack[Reading],
) -> Iterator[Result | Failure]:
    """A result for each recording in these files, folders and manifests, in order."""
    work = partial(_inspect_alone, traces=traces)
    return each_recording(work, inputs, None, Metadata.parse(**reading), jobs, scheduler)
