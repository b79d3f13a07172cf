"""What a model's healthy training recordings showed: no cause for doubt on that machine."""

from __future__ import annotations

from collections.abc import Sequence

from bjax.diagnosis.examination import Examination, examine
from bjax.diagnosis.finding import IMPACTS, Finding
from bjax.diagnosis.findings import CLEAR_DB
from bjax.dsp.measurement import measure
from bjax.model.healthy import HealthyLine, HealthySigns
from bjax.recordings.recording import Recording

_MOST_EXAMINED = 24  # spread over the recordings; a machine has few lines of its own
_SAME_ORDER, _SAME_HZ = 0.012, 0.004  # A slipping line strays more than the mains'.
_DEEPER = 1.5  # times the deepest seen, beyond which a known line is news again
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
            if lines.harmonics_db[0] >= CLEAR_DB or lines.excess_db >= _NEARLY_DB
        ),
        max((max(f.level_db, 0.1) for f in findings if f.kind == IMPACTS), default=0.0),
        min((each.measured.turns for each in examined if each.measured.turns), default=None),
    )


def unexcused(examined: Examination, signs: HealthySigns) -> list[Finding]:
    """The findings, less those that the machine showed as plainly when it was healthy."""
    return [finding for finding in examined.findings if not _was_seen(finding, signs)]


def _was_seen(finding: Finding, signs: HealthySigns) -> bool:
    if finding.frequency_hz is None:
        return signs.impacts_db > 0 and finding.level_db <= signs.impacts_db + _SPIKIER_DB
    return any(
        (finding.depth or 0) <= _DEEPER * line.depth
        and (
            abs(finding.frequency_hz / line.hz - 1) < _SAME_HZ
            or (finding.order and line.order and abs(finding.order / line.order - 1) < _SAME_ORDER)
        )
        for line in signs.lines
    )
