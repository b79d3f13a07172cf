"""What a recording shows without any trained model: its levels, its quality and its findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Unpack

from bjax.diagnosis.batch import each_recording
from bjax.diagnosis.coverage import speed_remarks
from bjax.diagnosis.evidence import gather_evidence
from bjax.diagnosis.examination import Examination, examine
from bjax.diagnosis.reasons import Code, Reason
from bjax.diagnosis.results import Result
from bjax.diagnosis.survey import Results
from bjax.diagnosis.traces import trace
from bjax.diagnosis.wording import word
from bjax.dsp.levels import overall_levels, velocity_rms
from bjax.dsp.measurement import measure
from bjax.machine.faults import BEARING_FAULT, CAGE, FAULTS, STOPPED, UNKNOWN
from bjax.machine.geometry import FaultOrders
from bjax.machine.zones import is_high, velocity_zone
from bjax.reading.intake import PathLike, Signal, one_recording, usable
from bjax.reading.metadata import Metadata, Reading, with_reading_keywords
from bjax.recordings.quality import quality_warnings


@with_reading_keywords
def inspect(
    signal: Signal, *, jobs: int = -1, traces: bool = True, **reading: Unpack[Reading]
) -> Result:
    """Examine one recording, with no labels and no training.

    Args:
        signal: A Recording, a file, or an array of (samples,) or (channels, samples).
        jobs: The cores that share a long recording; -1 is all.
        traces: Keep the curves that `plot()` draws, about 100 kB.

    Returns:
        The verdict with its reason, the findings and the overall levels.

    Example:
        >>> inspect(simulate("outer")).verdict
        'outer'
    """
    recording = usable(one_recording(signal, None, Metadata.parse(**reading)))
    return as_result(examine(measure(recording, jobs)), traces)


@with_reading_keywords
def inspect_all(
    inputs: PathLike | Iterable[PathLike],
    *,
    jobs: int = -1,
    scheduler: str | None = None,
    traces: bool = False,
    **reading: Unpack[Reading],
) -> Results[Result]:
    """`inspect` each recording in these files, folders and manifests.

    Args:
        inputs: One path or several.
        jobs: The cores to use; -1 is all.
        scheduler: The address of a Dask cluster that sees the same files.
        traces: Keep each one's curves. Without them, its `plot()` reads the file again.

    Returns:
        An iterator of results in input order. One that could not be used has `path` and `error`.
    """
    work = partial(inspect, traces=traces)
    return Results(each_recording(work, inputs, None, Metadata.parse(**reading), jobs, scheduler))


def as_result(examined: Examination, traces: bool = False) -> Result:
    """The examination in words and plain numbers, with the overall levels."""
    measured, decided = examined.measured, examined.decision
    recording, shaft = measured.recording, measured.shaft
    evidence = gather_evidence(measured, examined.families, examined.findings, decided)
    velocities = [velocity_rms(x, recording.fs, recording.unit, shaft.hz) for x in recording.signal]
    velocity = max((v for v in velocities if v is not None), default=None)
    zone = None
    if velocity is not None and recording.machine_class:
        zone = velocity_zone(velocity, recording.machine_class)
    remarks = list(_remarks(examined))
    if is_high(velocity, zone):
        remarks.append(
            Reason(Code.HIGH_VELOCITY, velocity=velocity, zone=f", zone {zone}" if zone else "")
        )
    return Result(
        path=recording.path,
        verdict=decided.verdict,
        reason=evidence.reason,
        reason_code=str(decided.reason.code),
        warnings=[*recording.warnings, *quality_warnings(recording), *map(word, remarks)],
        findings=examined.findings,
        fs=recording.fs,
        n_samples=recording.n_samples,
        channel=recording.channels[evidence.channel] if recording.channels else None,
        unit=recording.unit,
        speed_rpm=shaft.hz and round(60 * shaft.hz, 6),
        speed_source=shaft.source if shaft.hz else None,
        stated_rpm=recording.speed_rpm,
        bearings=[b.name or _spelt(b.geometries[0]) for b in recording.bearings],
        **overall_levels(recording.signal[evidence.channel]),
        velocity_rms=velocity,
        zone=zone,
        scores={fault: comb.score_db for fault, comb in evidence.combs.items()},
        evidence=evidence,
        machine=recording.machine,
        point=recording.point,
        timestamp=recording.timestamp.isoformat() if recording.timestamp else None,
        label=recording.label,
        traces=trace(measured, evidence) if traces else None,
    )


def _spelt(orders: FaultOrders) -> str:
    return ",".join(f"{name}={order:.4g}" for name, order in orders._asdict().items())


def _remarks(examined: Examination) -> Iterator[Reason]:
    measured, decided = examined.measured, examined.decision
    recording, first = measured.recording, decided.finding
    left_out: set[str] = {decided.reason.code}
    if decided.verdict == STOPPED:  # Its hum suggests speeds that mean nothing.
        left_out |= set(measured.shaft.remarks)
    yield from (r for r in speed_remarks(measured) if r.code not in left_out)
    for bearing in (b for b in recording.bearings if b.estimated):
        fit = next(
            (f.estimated_orders for f in examined.findings if f.bearing == bearing.name), None
        )
        found = f"; the lines fit {_spelt(FaultOrders(**fit))}" if fit else ""
        yield Reason(Code.GEOMETRY_ESTIMATED, bearing=bearing.name, found=found)
    said = {(decided.verdict, first and first.bearing)}
    for finding in examined.findings:
        if finding.kind in FAULTS and (finding.kind, finding.bearing) not in said:
            said.add((finding.kind, finding.bearing))
            where = f" in {finding.channel}" if len(recording.signal) > 1 else ""
            yield Reason(Code.SECOND_FAULT, fault=finding.kind, where=where)
    if decided.verdict == CAGE:
        yield Reason(Code.CAGE_OR_ELEMENT)
    if decided.verdict in (UNKNOWN, BEARING_FAULT) and decided.reason.code != Code.DEAD:
        yield decided.reason
