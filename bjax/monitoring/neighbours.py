"""Points of one machine hear each other. The alarm belongs to the one where the damage is."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from bjax.machine.faults import DAMAGED
from bjax.monitoring.judgement import ALARM, WEAR, Cause, Episode, Judgement

_HEAD_START = 2  # readings in alarm; one may only be the order of the route
_LOUDER_DB = 2.0  # Sensors and their mountings differ by about this.
_OVERTAKES_DB = 3.0  # twice the power of the neighbour that alarmed first
_SAME_LINE = 0.04  # slip, and speeds that were measured apart
_OWN_BUSINESS = (Cause.OVER_LIMIT, Cause.VELOCITY_ZONE, Cause.SUDDEN_FALL, Cause.COMMON_GAIN)


class Neighbour(NamedTuple):
    """A point, with the time, the unit and the judgement of its latest reading."""

    name: str
    time: float
    unit: str | None
    judged: Judgement


def can_hear(judged: Judgement) -> bool:
    """Whether a neighbour could be the cause of this."""
    return judged.episode is not None and judged.episode.cause not in _OWN_BUSINESS


def source_heard(own: Neighbour, others: Iterable[Neighbour]) -> str | None:
    """The name of the neighbour whose damage explains what this point shows, if one does."""
    heard = [other for other in others if _explains(other, own)]
    return max(heard, key=lambda other: _lead_db(other, own)).name if heard else None


def _explains(other: Neighbour, own: Neighbour) -> bool:
    theirs, ours = other.judged.episode, own.judged.episode
    # A standstill only interrupts an alarm.
    is_in_alarm = other.judged.figures.get("was", other.judged.status) == ALARM
    if not (theirs and ours and is_in_alarm):
        return False
    # A point that is no longer measured must not silence the others for ever.
    if other.time < (ours.seen_before or other.time) or not _is_same_damage(theirs, ours):
        return False
    head_start = theirs.alarms - ours.alarms
    if head_start <= -_HEAD_START:
        return False
    return _lead_db(other, own) > (-_OVERTAKES_DB if head_start >= _HEAD_START else _LOUDER_DB)


def _lead_db(other: Neighbour, own: Neighbour) -> float:
    """In the power that was added; without units, in each one's growth over its own baseline."""
    if not ((theirs := other.judged.episode) and (ours := own.judged.episode)):
        return 0.0
    if own.unit == other.unit and own.unit in ("g", "mm/s"):
        return (theirs.loudness or 0) - (ours.loudness or 0)
    return (theirs.growth or 0) - (ours.growth or 0)


def _is_same_damage(theirs: Episode, ours: Episode) -> bool:
    """A line that the neighbour lacks is this point's own, and unbalance explains no wear."""
    if not ours.line:
        is_worn = [e.looks_like in (*DAMAGED, WEAR, None) for e in (theirs, ours)]
        return is_worn[0] or not is_worn[1]
    if not theirs.line:
        return False
    (hz, rpm), (their_hz, their_rpm) = ours.line, theirs.line
    ratios = [hz / their_hz, hz / their_hz * (their_rpm / rpm if rpm and their_rpm else 1)]
    return any(abs(r * harmonic - 1) < _SAME_LINE for r in ratios for harmonic in (0.5, 1, 2))
