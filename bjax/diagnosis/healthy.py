"""What a model's healthy training recordings showed: no cause for doubt on that machine."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import replace

from bjax.diagnosis.examination import Examination, examine
from bjax.diagnosis.finding import IMPACTS, Finding
from bjax.diagnosis.findings import DEEP, list_findings
from bjax.diagnosis.lines import Lines
from bjax.dsp.measurement import measure
from bjax.model.healthy import HealthyLine, HealthySigns
from bjax.recordings.recording import Recording

_KNOWN = "seen_in_training"
_MOST_EXAMINED = 24  # spread over the recordings; a machine has few lines of its own
_SAME_ORDER, _SAME_HZ = 0.025, 0.004  # A slipping line strays with the speed; the mains' does not.
_DEEPER = 1.5  # times the deepest seen, beyond which a known line is news again
_CHANCE_DEPTH = 0.04  # what noise adds in one second
_SPIKIER_DB = 2.0  # likewise for irregular impacts
_NEARLY_DB = -3.0  # Lines this near to damage may pass it in the next recording.


def healthy_signs(recordings: Sequence[Recording]) -> HealthySigns:
    """Of recordings whose bearings are known to be sound."""
    chosen = recordings[:: -(-len(recordings) // _MOST_EXAMINED) or 1]
    examined = [examine(measure(recording)) for recording in chosen]
    findings = [finding for each in examined for finding in each.findings]
    return HealthySigns(
        tuple(
            HealthyLine(lines.hz, lines.order, lines.depth)
            for each in examined
            for lines in each.families
            if lines.excess_db >= _NEARLY_DB or lines.depth >= DEEP
        ),
        max((max(f.level_db, 0.1) for f in findings if f.kind == IMPACTS), default=0.0),
        min((each.measured.turns for each in examined if each.measured.turns), default=None),
    )


def unexcused(examined: Examination, signs: HealthySigns) -> list[Finding]:
    """The findings, were all that the machine showed as plainly when healthy known to be sound."""
    families = [
        replace(lines, damage=0.0, otherwise=_KNOWN)
        if any(_is_the_same(lines, seen) for seen in signs.lines)
        else lines
        for lines in examined.families
    ]
    spikiest = signs.impacts_db + _SPIKIER_DB if signs.impacts_db else -1
    unchanged = all(map(operator.is_, families, examined.families))
    findings = examined.findings if unchanged else list_findings(examined.measured, families)
    return [f for f in findings if f.kind != IMPACTS or f.level_db > spikiest]


def _is_the_same(lines: Lines, seen: HealthyLine) -> bool:
    if lines.depth > _DEEPER * seen.depth + _CHANCE_DEPTH:
        return False
    if lines.order and seen.order:
        # A fault's line may lie just beside a shaft's harmonic, which itself never strays.
        locked = abs(seen.order - round(seen.order)) < _SAME_HZ * seen.order
        if abs(lines.order / seen.order - 1) < (_SAME_HZ if locked else _SAME_ORDER):
            return True
    return abs(lines.hz / seen.hz - 1) < _SAME_HZ
