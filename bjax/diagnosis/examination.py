"""Measure, find and decide: all that a recording shows with no trained model."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.diagnosis.coverage import gaps, stands_still
from bjax.diagnosis.decision import Decision, decide
from bjax.diagnosis.finding import Finding
from bjax.diagnosis.findings import DEEP, list_findings
from bjax.diagnosis.lines import Lines, find_lines
from bjax.diagnosis.reasons import Code, Reason
from bjax.dsp.measurement import Measurement


@dataclass(frozen=True, eq=False)
class Examination:
    """`families` are all the lines that were weighed, and `gaps` what could have hidden a fault."""

    measured: Measurement
    families: list[Lines]
    findings: list[Finding]
    gaps: list[Reason]
    decision: Decision


def examine(measured: Measurement) -> Examination:
    """The verdict on a measured recording, with all that led to it."""
    families = find_lines(measured)
    findings, missing = list_findings(measured, families), list(gaps(measured))
    # A rate that only the signal gave may be the defect's own, whose lines it would then explain.
    if _speed_is_a_guess(measured) and any(f.excess_db >= 0 and f.depth > DEEP for f in families):
        missing.append(Reason(Code.NO_SPEED))
    decision = decide(findings, missing, stands_still(measured))
    return Examination(measured, families, findings, missing, decision)


def _speed_is_a_guess(measured: Measurement) -> bool:
    recording = measured.recording
    return not (recording.speed_rpm or recording.speed_range_rpm or measured.motion.shaft_hz)
