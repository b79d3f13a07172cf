"""A reading's status as users get it: its own judgement, its neighbours, and words."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any

import msgspec

from bjax.monitoring.evidence import LIMITED
from bjax.monitoring.indicators import NAMES
from bjax.monitoring.instructions import Instructions
from bjax.monitoring.judgement import (
    ALARM,
    LEARNING,
    STATUSES,
    STOPPED,
    WATCH,
    Cause,
    Judgement,
    Rise,
)
from bjax.monitoring.neighbours import Neighbour, can_hear, source_heard
from bjax.monitoring.store import Reading, Store
from bjax.monitoring.wording import short_time, word

_NO_VELOCITY = "the limit on velocity cannot be checked without the signal's unit; give `unit`"
_LATEST = "point = ? AND time <= ? AND judgement IS NOT NULL ORDER BY time DESC, path DESC LIMIT 1"


@dataclass(frozen=True, slots=True)
class Status:
    """What `monitor` says of one recording. The fields are the keys of its JSON.

    Attributes:
        path, machine, point, timestamp: Which, where and when; the time is ISO 8601.
        status: `learning`, `ok`, `watch`, `alarm` or `stopped`.
        verdict: What `inspect` says of this recording alone.
        model_verdict: What the model says of it, if one was given.
        reason, reason_code: Why it has that status, in words and as a code.
        since: When the present `watch` or `alarm` began.
        looks_like: A verdict of damage, `wear_or_lubrication`, `unbalance` or
            `misalignment_or_looseness`, where the evidence suggests one.
        hears: The point of the same machine whose damage this one picks up.
        rises: The indicators that stand highest over their baseline.
        speed_rpm: The speed that was used.
        rms, unit: Of the loudest channel. Accelerations are in g, and velocities in mm/s.
        velocity_rms, kurtosis: The highest of any channel; the velocity in mm/s, if it has a unit.
        point_source, time_source: Where the names and the time came from.
        warnings: Remarks on the file and the signal.
    """

    path: str
    machine: str | None
    point: str | None
    timestamp: str
    status: str
    verdict: str
    model_verdict: str | None
    reason: str
    reason_code: str
    since: str | None
    looks_like: str | None
    hears: str | None
    rises: tuple[Rise, ...]
    speed_rpm: float | None
    rms: float
    unit: str | None
    velocity_rms: float | None
    kurtosis: float | None
    point_source: str
    time_source: str
    warnings: tuple[str, ...]
    urgency: tuple[float, ...] = field(repr=False)

    @property
    def name(self) -> str:
        """`machine/point`."""
        return "/".join(filter(None, [self.machine, self.point]))

    def to_dict(self) -> dict[str, Any]:
        """Plain lists, numbers and text."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}
        return values | {
            "rises": msgspec.to_builtins(list(self.rises)),
            "warnings": list(self.warnings),
        }


class Plant:
    """The points of a store, for giving their readings a status."""

    def __init__(self, store: Store) -> None:
        self.store, self.places, self.told = store, store.places(), Instructions(store)
        self._on_machine: dict[str, list[int]] = defaultdict(list)
        for number, place in self.places.items():
            if place.is_on_machine:
                self._on_machine[place.key[0]].append(number)

    def latest(self, point: int, until: float = math.inf) -> Reading | None:
        return next(iter(self.store.readings(_LATEST, point, until)), None)

    def status(self, reading: Reading, path: str | None = None, is_now: bool = False) -> Status:
        """As at the reading's own time; or, with `is_now`, with all that has happened since."""
        judged, taken, place = reading.judged, reading.indicators, self.places[reading.point]
        assert judged
        if is_now and (later := [m for m in self.told.marks(place) if m[0] > reading.time]):
            when = short_time(_like(later[-1][0], reading.timestamp))
            judged = Judgement(LEARNING, Cause.MARKED, {"kind": later[-1][1], "when": when})
        status, cause, figures, episode = (
            judged.status,
            judged.cause,
            judged.figures,
            judged.episode,
        )
        hears = self._heard(reading, judged, is_now)
        if hears and status == STOPPED:
            figures = figures | {"was": WATCH}
        elif hears:
            status, cause = WATCH, cause if cause == Cause.DEAD_SENSOR else Cause.HEARS_NEIGHBOUR
            figures = {}
        since = _like(episode.since, reading.timestamp) if episode else None
        looks_like = episode.looks_like if episode and not hears else None
        rises = judged.rises if status in (ALARM, WATCH) else ()
        highest = dict(zip(NAMES, taken.db.max(axis=0).tolist(), strict=True))
        plain = {name: float(f"{10 ** (highest[name] / db):.4g}") for name, db in LIMITED.items()}
        # A machine that stands with an open alarm is still to be seen to.
        rank = min(STATUSES.index(status), STATUSES.index(str(figures.get("was", status))) + 0.5)
        has_velocity = taken.unit in ("g", "mm/s")
        is_limit_idle = not has_velocity and "velocity" in self.told.limits(place)
        return Status(
            path=path or reading.path,
            machine=place.machine or None,
            point=place.point or None,
            timestamp=reading.timestamp,
            status=status,
            verdict=taken.verdict,
            model_verdict=taken.model_verdict,
            reason=word(cause, figures, hears, rises, since, looks_like, len(taken.channels) > 1),
            reason_code=str(cause),
            since=since,
            looks_like=looks_like,
            hears=hears,
            rises=rises,
            speed_rpm=None if status == STOPPED else taken.speed_rpm,
            rms=plain["rms"],
            unit=taken.unit,
            velocity_rms=plain["velocity"] if has_velocity else None,
            kurtosis=None if math.isnan(plain["kurtosis"]) else plain["kurtosis"],
            point_source=place.source,
            time_source=reading.time_source,
            warnings=taken.warnings + (_NO_VELOCITY,) * is_limit_idle,
            urgency=(
                -rank if episode else -STATUSES.index(status),
                not hears,
                judged.share * bool(episode),
            ),
        )

    def _heard(self, reading: Reading, judged: Judgement, is_now: bool) -> str | None:
        place = self.places[reading.point]
        if not (place.is_on_machine and judged.episode and can_hear(judged)):
            return None
        # What lingers on is still what was heard, even if its source has been repaired since.
        times = [judged.episode.seen, *([math.inf] if is_now else [])]
        for until in times:
            others = [
                Neighbour(self.places[number].name, other.time, other.indicators.unit, other.judged)
                for number in self._on_machine[place.key[0]]
                if number != reading.point
                and (other := self.latest(number, until))
                and other.judged
            ]
            own = Neighbour(place.name, reading.time, reading.indicators.unit, judged)
            if heard := source_heard(own, others):
                return heard
        return None


def _like(time: float, timestamp: str) -> str:
    """A time in ISO 8601, in the zone of that timestamp."""
    zone = datetime.fromisoformat(timestamp).tzinfo
    return datetime.fromtimestamp(time, zone or UTC).replace(tzinfo=zone).isoformat()
