"""The deciding step. A fault needs evidence, and so does `normal`; what is left is `unknown`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bjax.diagnosis.finding import IMPACTS, SUSPECT, Finding
from bjax.diagnosis.reasons import Code, Reason
from bjax.diagnosis.sound_sources import UNEXPLAINED
from bjax.machine.faults import BEARING_FAULT, DAMAGED, NORMAL, STOPPED, UNKNOWN

_DOUBTS = {
    SUSPECT: Code.FAINT_LINES,
    UNEXPLAINED: Code.UNEXPLAINED_LINES,
    IMPACTS: Code.IRREGULAR_IMPACTS,
}


class Decision(NamedTuple):
    """`finding` is what it rests on, if on anything."""

    verdict: str
    reason: Reason
    finding: Finding | None = None


def decide(findings: Sequence[Finding], gaps: Sequence[Reason], stands_still: bool) -> Decision:
    """From the findings, surest first, and whatever could have hidden a fault."""
    if damage := next((f for f in findings if f.kind in DAMAGED), None):
        code = Code.FAULT_NOT_PLACED if damage.kind == BEARING_FAULT else Code.FAULT_LINES
        return Decision(damage.kind, _quoting(code, damage), damage)
    if stands_still:
        return Decision(STOPPED, Reason(Code.STANDS_STILL))
    doubts = [Decision(UNKNOWN, gap) for gap in gaps]
    doubts += [
        Decision(UNKNOWN, _quoting(doubt, f), f) for f in findings if (doubt := _DOUBTS.get(f.kind))
    ]
    return doubts[0] if doubts else Decision(NORMAL, Reason(Code.NOTHING_FOUND))


def _quoting(code: Code, finding: Finding) -> Reason:
    heights = "/".join(f"{db:.0f}" for db in finding.harmonics_db[:4])
    candidates = " or ".join(finding.candidates)
    return Reason(code, hz=finding.frequency_hz, heights=heights, candidates=candidates)
