"""One point's status, reading by reading. All that it needs of the past is in the tracker."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from bjax.machine import faults
from bjax.monitoring import evidence
from bjax.monitoring.baseline import Baseline, Comparison, setup
from bjax.monitoring.episodes import describe, largest_rises
from bjax.monitoring.evidence import GAIN_DB, Concern
from bjax.monitoring.indicators import Indicators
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
from bjax.monitoring.upsets import is_far_quieter, sudden_step

#: A store's trackers are rebuilt from its readings when this is raised. Raise it with any rule.
VERSION = 1
#: Calm readings in a row that end an alarm or a watch.
CLEARING = 4
_MOST_BASELINES = 16  # speeds from 1 to over 5, and a few mountings
_DOUBTED = 10  # readings on watch after a sudden step, which leaves time to check the sensor
_FITS_DB = 1.5  # A reading this near an earlier baseline has gone back to it.
_NEAR_SPEED = 0.1  # decades: within a quarter of its speed, a baseline still tells enough for `ok`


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
        if aside := self._set_aside(reading, own or nearest):
            return Judgement(*aside, episode=self._open_episode()), None
        concerns = list(evidence.of_limits(reading, limits))
        step = own.step_db if own and own.count < _DOUBTED else 0.0
        if own and self.status != ALARM and (sudden := sudden_step(reading, own, self.last)):
            # A standstill's baseline is dropped; that of a firm sensor is kept for its return.
            self.baselines, step, own, nearest = self.baselines[sudden > 0 :], sudden, None, None
        against = own if own and (own.is_learned or not nearest) else nearest
        compared = against.compare(reading) if against else None
        is_learned = bool(own and own.is_learned)
        shares = np.zeros_like(db)
        if compared:
            shares = evidence.counted_shares(reading, compared)
            concerns += evidence.of_rises(reading, compared, against is not own or is_learned)
        concerns += evidence.of_lines(reading, own if is_learned else None, shares, self.accepted)
        if compared and is_learned:
            concerns += self._of_gain(compared)
        if step:
            upset = Cause.FAR_LOUDER if step > 0 else Cause.SUDDEN_FALL
            concerns.append(Concern(WATCH, 1, upset, {"db": abs(step)}))
        # A rise cannot be seen to have passed where there is nothing to compare with.
        blind = self.status == ALARM and not own
        share = float(shares.max())
        has_passed = not blind and evidence.has_passed(shares, self.gain, self.status)
        is_near = bool(nearest and abs(nearest.decades_to(reading.speed_rpm)) < _NEAR_SPEED)
        leading = self._step(concerns, has_passed, is_learned or is_near)
        if share < 1 or not (is_learned or any(c.cause == Cause.RISE for c in concerns)):
            self._learn(reading, own, step)

        cause, figures = self._cause(leading, own, blind)
        rises: tuple[Rise, ...] = ()
        if self.status in (ALARM, WATCH) or concerns:
            self.episode = self.episode or Episode(time, time)
            if any(c.status == ALARM or self.status != ALARM for c in concerns):
                self.episode.seen, self.episode.seen_before = time, previous
                self.episode.cause = cause
                self.episode.alarms += self.status == ALARM
                describe(self.episode, reading, compared, shares)
            rises = largest_rises(reading, compared, shares, self.last_ok, time - self.time_ok)
        else:
            self.episode, self.last_ok, self.time_ok = None, db, time
        self.last = db
        episode = self._open_episode()
        return Judgement(self.status, cause, figures, round(share, 2), rises, episode), compared

    def _open_episode(self) -> Episode | None:
        return copy.copy(self.episode) if self.status in (ALARM, WATCH) else None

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
        if any(b.is_learned for b in here):  # The ranges of speed overlap.
            here = [b for b in here if b.is_learned or b.step_db]
        own = here[0]
        if len(here) > 1:
            best = min(here, key=lambda b: b.distance(db))
            if not own.is_learned or (best.is_learned and best.distance(db) < _FITS_DB):
                own = best
        self.baselines = [own, *(b for b in self.baselines if b is not own)]
        # One that is being learned after a change of mounting must not be judged by the old one.
        return own, None if nearest and nearest.is_at(speed) else nearest

    def _set_aside(
        self, reading: Indicators, baseline: Baseline | None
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

    def _step(self, concerns: list[Concern], has_passed: bool, is_known: bool) -> Concern | None:
        """Move the status, up at once and down slowly. Returns the concern that matters most."""
        self.streaks = {c.key: self.streaks.get(c.key, 0) + 1 for c in concerns}
        believed = [c for c in concerns if self.streaks[c.key] >= c.readings]
        alarming = [c for c in concerns if c.status == ALARM]
        suspected = [c for c in alarming if c.readings <= evidence.LASTING]
        lingers = alarming or (believed and self.status == WATCH)
        self.calm = self.calm + 1 if has_passed and not lingers else 0
        if confirmed := [c for c in believed if c.status == ALARM]:
            self.status = ALARM
        elif self.status in (ALARM, WATCH) and self.calm < CLEARING:
            pass
        elif believed or suspected:
            self.status, self.calm = WATCH, 0
        else:
            self.status = OK if is_known else LEARNING
        return next(iter(confirmed or suspected or believed or concerns), None)

    def _learn(self, reading: Indicators, own: Baseline | None, step: float) -> None:
        # In alarm only a first baseline is learned, so that further growth can be told.
        if self.status == ALARM and any(b.is_learned for b in self.baselines):
            return
        if own:
            own.learn(reading)
        else:
            kept = self.baselines[: _MOST_BASELINES - 1]
            self.baselines = [Baseline.starting_at(reading, step), *kept]

    def _cause(
        self, leading: Concern | None, own: Baseline | None, blind: bool
    ) -> tuple[Cause, dict[str, float | str]]:
        if self.status in (ALARM, WATCH):
            if leading:
                return leading.cause, leading.figures
            if blind:
                return Cause.NEW_CONDITIONS, {"was": ALARM}
            return Cause.NOT_YET_CLEARED if self.calm else Cause.RISE, {}
        if self.status == OK:
            return Cause.WITHIN_LIMITS, {}
        if any(b.is_learned and b is not own for b in self.baselines):
            return Cause.NEW_CONDITIONS, {}
        return Cause.FEW_READINGS, {"count": own.count if own else 1}
