"""One point's status, reading by reading. All that it needs of the past is in the tracker."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from bjax.machine import faults
from bjax.monitoring import evidence
from bjax.monitoring.baseline import IS_BAND, IS_LINE, Baseline, Comparison, setup
from bjax.monitoring.evidence import CALM, GAIN_DB, Concern
from bjax.monitoring.indicators import NAMES, Indicators
from bjax.monitoring.judgement import (
    ALARM,
    LEARNING,
    OK,
    STOPPED,
    WATCH,
    Cause,
    Episode,
    Judgement,
    Rise,
)
from bjax.monitoring.upsets import fell_suddenly, is_far_quieter, was_standing

#: A store's trackers are rebuilt from its readings when this is raised. Raise it with any rule.
VERSION = 1
#: Calm readings in a row that end an alarm or a watch.
CLEARING = 4
_MOST_BASELINES = 16  # speeds from 1 to over 5, and a few mountings
_FITS_DB = 1.5  # A reading this near an earlier baseline has gone back to it.
_RISES_NAMED = 3
_LEAST_ADDED = 0.02  # of the power: what cannot be told from nothing
_RMS, _BROADBAND = NAMES.index("rms"), NAMES.index("broadband")


@dataclass
class Tracker:
    """Give `judge` a point's readings in order of time.

    Args:
        accepted: The user has accepted the state that the baseline begins in, lines and all.
        baselines: The one used last comes first.
        status: Before any standstill.
        streaks: For each concern, in how many readings in a row it has been seen.
        calm: How many calm readings in a row.
        gain, creep: The last common gain in dB, and the part of it that came gradually.
        last, last_ok: The levels of the last running reading, and of the last without a concern.
        time, time_ok: When the last reading of any kind was taken, and `last_ok`.
    """

    accepted: bool = False
    baselines: list[Baseline] = field(default_factory=list)
    status: str = LEARNING
    streaks: dict[str, int] = field(default_factory=dict)
    calm: int = 0
    gain: float = 0.0
    creep: float = 0.0
    episode: Episode | None = None
    last: np.ndarray | None = None
    last_ok: np.ndarray | None = None
    time: float | None = None
    time_ok: float = 0.0

    def judge(
        self, reading: Indicators, time: float, limits: Mapping[str, float]
    ) -> tuple[Judgement, Comparison | None]:
        """The status at this reading, and the comparison with the baseline behind it, if any."""
        previous, self.time = self.time, time
        db = reading.db
        own, nearest = self._baselines_for(reading, db)
        if aside := self._set_aside(reading, own or nearest, time):
            return Judgement(*aside, episode=copy.copy(self.episode), previous=previous), None
        concerns = list(evidence.of_limits(reading, limits))
        if own and self.status != ALARM and was_standing(reading, own):
            self.baselines, own, nearest = self.baselines[1:], None, None
        elif own and self.status != ALARM and (fall := fell_suddenly(reading, own, self.last)):
            concerns.append(Concern(WATCH, 1, Cause.SUDDEN_FALL, {"db": fall}))
            own = nearest = None
        against = own if own and (own.is_learned or not nearest) else nearest
        compared = against.compare(db, reading.speed_rpm) if against else None
        is_learned = bool(own and own.is_learned)
        concerns += evidence.of_lines(reading, compared if is_learned else None, self.accepted)
        shares = np.zeros_like(db)
        if compared:
            shares = evidence.counted_shares(reading, compared)
            concerns += evidence.of_rises(reading, compared, against is not own or is_learned)
        if compared and is_learned:
            concerns += self._of_gain(compared)
        # A rise cannot be seen to have passed where there is nothing to compare with.
        blind = self.status == ALARM and not own
        share = float(shares.max())
        leading = self._step(concerns, not (concerns or blind) and share < CALM, is_learned)
        if share < 1 or not (is_learned or any(c.cause == Cause.RISE for c in concerns)):
            self._learn(reading, own, compared)

        cause, figures = self._cause(leading, own, blind)
        rises: tuple[Rise, ...] = ()
        if self.status in (ALARM, WATCH) or concerns:
            self._extend_episode(reading, compared, shares, time)
            rises = self._rises(reading, compared, shares, time) if compared else ()
        else:
            self.episode, self.last_ok, self.time_ok = None, db, time
        self.last = db
        episode = copy.copy(self.episode) if self.status in (ALARM, WATCH) else None
        judged = Judgement(self.status, cause, figures, round(share, 2), rises, episode, previous)
        return judged, compared

    def _baselines_for(
        self, reading: Indicators, db: np.ndarray
    ) -> tuple[Baseline | None, Baseline | None]:
        """Its own, at a like speed; and the learned one that is nearest in speed."""
        speed = reading.speed_rpm
        alike = [b for b in self.baselines if b.setup == setup(reading)]
        learned = [b for b in alike if b.is_learned]
        nearest = min(learned, key=lambda b: abs(b.decades_to(speed)), default=None)
        if not (here := [b for b in alike if b.is_at(speed)]):
            return None, nearest
        own = here[0]
        if len(here) > 1:
            best = min(here, key=lambda b: b.distance(db))
            if not own.is_learned or (best.is_learned and best.distance(db) < _FITS_DB):
                own = best
        self.baselines = [own, *(b for b in self.baselines if b is not own)]
        # One that is being learned after a change of mounting must not be judged by the old one.
        return own, None if nearest and nearest.is_at(speed) else nearest

    def _set_aside(
        self, reading: Indicators, baseline: Baseline | None, time: float
    ) -> tuple[str, Cause, dict[str, float | str]] | None:
        """A reading that says nothing of the bearing, and so leaves the tracker as it was."""
        if reading.dead:
            return ALARM if self.status == ALARM else WATCH, Cause.DEAD_SENSOR, {}
        was: dict[str, float | str] = {"was": self.status}
        if reading.verdict == faults.STOPPED:
            return STOPPED, Cause.STANDS_STILL, was
        if baseline and (fall := is_far_quieter(reading, baseline)):
            return STOPPED, Cause.FAR_QUIETER, was | {"db": fall}
        return None

    def _of_gain(self, compared: Comparison) -> list[Concern]:
        gain = float(compared.gain[np.abs(compared.gain).argmax()])
        if abs(gain - self.gain) < GAIN_DB / 2:
            self.creep += gain - self.gain
        self.gain, self.creep = gain, self.creep * bool(gain)
        return list(evidence.of_gain(gain, self.creep))

    def _step(self, concerns: list[Concern], is_calm: bool, is_learned: bool) -> Concern | None:
        """Move the status, up at once and down slowly. Returns the concern that matters most."""
        self.streaks = {c.key: self.streaks.get(c.key, 0) + 1 for c in concerns}
        self.calm = self.calm + 1 if is_calm else 0
        believed = [c for c in concerns if self.streaks[c.key] >= c.readings]
        alarming = [c for c in concerns if c.status == ALARM]
        suspected = [c for c in alarming if c.readings <= evidence.LASTING]
        if confirmed := [c for c in believed if c.status == ALARM]:
            self.status = ALARM
        elif self.status in (ALARM, WATCH) and self.calm < CLEARING:
            pass
        elif believed or suspected:
            self.status = WATCH
        else:
            self.status = OK if is_learned else LEARNING
        return next(iter(confirmed or suspected or believed or concerns), None)

    def _learn(self, reading: Indicators, own: Baseline | None, seen: Comparison | None) -> None:
        # In alarm only a first baseline is learned, so that further growth can be told.
        if self.status == ALARM and any(b.is_learned for b in self.baselines):
            return
        if own:
            own.learn(seen.net if seen and own.is_learned else reading.db, reading)
        else:
            self.baselines = [Baseline.starting_at(reading), *self.baselines][:_MOST_BASELINES]

    def _cause(
        self, leading: Concern | None, own: Baseline | None, blind: bool
    ) -> tuple[Cause, dict[str, float | str]]:
        if self.status in (ALARM, WATCH):
            if leading:
                return leading.cause, leading.figures
            return Cause.NEW_CONDITIONS if blind else Cause.NOT_YET_CLEARED, {}
        if self.status == OK:
            return Cause.WITHIN_LIMITS, {}
        if any(b.is_learned and b is not own for b in self.baselines):
            return Cause.NEW_CONDITIONS, {}
        return Cause.FEW_READINGS, {"count": own.count if own else 1}

    def _extend_episode(
        self, reading: Indicators, compared: Comparison | None, shares: np.ndarray, time: float
    ) -> None:
        episode = self.episode = self.episode or Episode(time)
        episode.alarms += self.status == ALARM
        db, damage = reading.db[:, _RMS], reading.damage
        usual = np.minimum(compared.usual[:, _RMS], db) if compared else db
        added = np.maximum(1 - 10 ** ((usual - db) / 10), damage.depth**2 if damage else 0)
        loudness = db + 10 * np.log10(np.maximum(added, _LEAST_ADDED))
        episode.loudness = _highest(episode.loudness, loudness)
        episode.growth = _highest(episode.growth, loudness - usual)
        if damage and (reading.verdict in faults.FAULTS or episode.looks_like not in faults.FAULTS):
            episode.looks_like, episode.line = reading.verdict, (damage.hz, reading.speed_rpm)
        elif not episode.line:
            episode.looks_like = evidence.suggested_cause(shares) or episode.looks_like

    def _rises(
        self, reading: Indicators, compared: Comparison, shares: np.ndarray, time: float
    ) -> tuple[Rise, ...]:
        """The largest for their limits, but one band and one line at most."""
        days, db = (time - self.time_ok) / 86400, reading.db
        before = self.last_ok if self.last_ok is not None and days > 0 else None
        rises: dict[str, Rise] = {}
        for column in np.argsort(-shares.max(axis=0), kind="stable"):
            at = int(shares[:, column].argmax()), column
            if len(rises) == _RISES_NAMED or shares[at] < (CALM if rises else CALM / 3):
                break
            rate = math.nan
            if before is not None and before.shape == db.shape:
                rate = float(db[at] - before[at]) / days
            rise = round(float(db[at] - compared.usual[at]), 1)
            kind = "band" if IS_BAND[column] else "line" if IS_LINE[column] else NAMES[column]
            per_day = None if math.isnan(rate) else float(f"{rate:.3g}")
            rises.setdefault(kind, Rise(NAMES[column], reading.channels[at[0]], rise, per_day))
        return tuple(rises.values())


def _highest(held: float | None, db: np.ndarray) -> float:
    return round(max(float(db.max()), -math.inf if held is None else held), 1)
