"""What a point's own history says of one reading, before its neighbours are heard."""

from __future__ import annotations

from enum import StrEnum, auto

import msgspec

LEARNING, OK, WATCH, ALARM, STOPPED = "learning", "ok", "watch", "alarm", "stopped"
#: Worst first.
STATUSES = (ALARM, WATCH, LEARNING, OK, STOPPED)
#: What a rise may look like, besides a verdict of damage.
UNBALANCE, MISALIGNMENT, WEAR = "unbalance", "misalignment_or_looseness", "wear_or_lubrication"


class Cause(StrEnum):
    """The values of a status's `reason_code`."""

    WITHIN_LIMITS = auto()
    FEW_READINGS = auto()
    NEW_CONDITIONS = auto()
    STANDS_STILL = auto()
    FAR_QUIETER = auto()
    RISE = auto()
    FAULT_LINES = auto()
    OVER_LIMIT = auto()
    VELOCITY_ZONE = auto()
    COMMON_GAIN = auto()
    SLOW_GAIN = auto()
    SUDDEN_FALL = auto()
    FAR_LOUDER = auto()
    DEAD_SENSOR = auto()
    NOT_YET_CLEARED = auto()
    HEARS_NEIGHBOUR = auto()
    MARKED = auto()


class Rise(msgspec.Struct, frozen=True):
    """An indicator that stands above its baseline.

    Args:
        indicator: Its name.
        channel: The channel's name, or its number from 1.
        rise_db: Over the baseline.
        db_per_day: How fast it has changed since the last reading that was `ok`.
    """

    indicator: str
    channel: str
    rise_db: float
    db_per_day: float | None


class Episode(msgspec.Struct, omit_defaults=True):
    """A stretch of readings on `watch` or in `alarm`.

    Args:
        since: When it began, in seconds since 1970.
        cause: Its latest grounds.
        seen, seen_before: When its grounds were last seen, and the time of the reading before that.
        alarms: How many of its readings gave grounds for an alarm.
        loudness, growth: The most power that it has added, in dB over the signal's unit and over
            the baseline.
        looks_like: The fault or other cause that the evidence suggests.
        line: The damage's line in Hz, and the speed in rpm at that time.
    """

    since: float
    seen: float
    seen_before: float | None = None
    cause: Cause = Cause.RISE
    alarms: int = 0
    loudness: float | None = None
    growth: float | None = None
    looks_like: str | None = None
    line: tuple[float, float | None] | None = None


class Judgement(msgspec.Struct, frozen=True, omit_defaults=True):
    """`figures` are what the cause's sentence quotes. `share` is the largest rise, as a share of
    the way to its limit."""

    status: str
    cause: Cause
    figures: dict[str, float | str] = {}
    share: float = 0.0
    rises: tuple[Rise, ...] = ()
    episode: Episode | None = None
