"""What is usual for a point at one speed, and how far a reading stands above that."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bjax.monitoring.indicators import BANDS, LINES, NAMES, ORDERS, Indicators, columns

#: Readings that make a baseline: a quarter's worth on a monthly route.
FEWEST_READINGS = 3
#: Speeds within this factor are alike: more than slip, less than a step of a drive's setting.
LIKE_SPEED = 1.1
_MEMORY = 20  # readings that the running mean follows
_SETTLED = 5  # Before so many readings the mean is too noisy to count as the lowest.
_PRIOR_READINGS = 3  # the weight of the assumed scatter
_WIDEST = 2.5  # times the least rise; scatter that a fault causes must not hide the fault
_DB_A_DECADE = 40  # of speed: vibration grows about with its square
_LOWEST_LINE_DB = 15.0  # Noise reaches nearly this somewhere in an envelope spectrum.
_FAINT_LINE_DB, _WAVERING_DB = 13.0, 8.0  # A sound bearing's own faint line comes and goes so much.
_AUDIBLE_DB = 40.0  # A band so far under the loudest holds the recorder's noise, not the machine's.
_STRIKING_DB = 2.0  # of kurtosis, which no gain changes
_KURTOSIS = NAMES.index("kurtosis")
_LOAD_DB = 4.0  # Doubling a load adds about 3 dB to a bearing's noise.
_ALIKE_DB, _ALIKE_SHARE = 2.0, 0.15  # how far bands may differ in a common gain; plus so much of it


class Rule(NamedTuple):
    """How one kind of indicator is judged, in dB.

    Args:
        least: The smallest rise that counts, however steady the point has been.
        deviations: A rise must also be so many standard deviations.
        scatter: The standard deviation that is assumed until the point shows its own.
        drift: How far the baseline may follow it up from the lowest that it has been.
    """

    least: float
    deviations: float
    scatter: float
    drift: float


RULES = {
    # Load moves tones freely. 8 dB is 2.5 times, a step from one ISO zone past the next.
    ("rms", "velocity"): Rule(8.0, 4.0, 1.5, 2.0),
    ("high_rms",): Rule(8.0, 4.0, 0.7, 2.0),
    ORDERS: Rule(10.0, 4.0, 2.0, 3.0),
    # Twice the power. These two are what keeps a slow fault from being absorbed.
    ("broadband", "high_frequency"): Rule(3.0, 4.0, 0.7, 0.5),
    # Running-in moves single bands by up to 10 dB, but slowly.
    BANDS: Rule(6.0, 4.0, 1.0, 9.0),
    ("kurtosis",): Rule(3.0, 4.0, 0.5, 1.0),
    # Over the floor, so blind to gain.
    LINES: Rule(5.0, 3.0, 2.0, 2.0),
}
_LEAST, _DEVIATIONS, _SCATTER, _DRIFT = np.array(
    [next(rule for names, rule in RULES.items() if name in names) for name in NAMES]
).T
IS_BAND, IS_LINE = columns(*BANDS), columns(*LINES)
IS_FLOOR = IS_BAND | columns("broadband", "high_frequency")
IS_AMPLITUDE = ~(IS_LINE | columns("kurtosis"))


class Comparison(NamedTuple):
    """A reading against a baseline. Arrays are (channels, NAMES) in dB; NaN is not measured.

    Args:
        usual: The baseline.
        gain: (channels,), the `common_gain` over the lowest that the baseline has been.
        net: The reading without that gain.
        limit: Where `net` counts as risen.
        share: The rise of `net` as a share of the way to its limit; 0 where not measured.
        deviation: The baseline's standard deviation.
        allowance: What the difference in speed may add to a level; infinite at an unlike speed.
    """

    usual: np.ndarray
    gain: np.ndarray
    net: np.ndarray
    limit: np.ndarray
    share: np.ndarray
    deviation: np.ndarray
    allowance: float


@dataclass
class Baseline:
    """Running statistics of the readings that were taken alike and found sound.

    `mean`, `variance`, `lowest` (the lowest mean so far) and the `last` reading are (channels,
    NAMES) in dB, and `envelope` is the mean envelope spectrum. `flagged` counts the readings with
    a verdict of damage. `step_db` is the sudden change that it began with, if any.
    """

    setup: str
    speed_rpm: float | None
    count: int
    mean: np.ndarray
    variance: np.ndarray
    lowest: np.ndarray
    last: np.ndarray
    envelope: np.ndarray
    flagged: int = 0
    step_db: float = 0.0

    @classmethod
    def starting_at(cls, reading: Indicators, step_db: float) -> Baseline:
        db, envelope = reading.db, reading.envelope_db
        return cls(setup(reading), reading.speed_rpm, 1, db, 0 * db, db, db, envelope, 0, step_db)

    @property
    def is_learned(self) -> bool:
        return self.count >= FEWEST_READINGS

    def decades_to(self, speed_rpm: float | None) -> float:
        """How much faster that speed is, as a logarithm; 0 if either is unknown."""
        return math.log10(speed_rpm / self.speed_rpm) if speed_rpm and self.speed_rpm else 0.0

    def is_at(self, speed_rpm: float | None) -> bool:
        return abs(self.decades_to(speed_rpm)) <= math.log10(LIKE_SPEED)

    def distance(self, db: np.ndarray) -> float:
        """The mean difference in band levels, in dB."""
        return float(np.nan_to_num(np.abs(db - self.mean)[:, IS_BAND]).mean())

    def compare(self, reading: Indicators) -> Comparison:
        """At an unlike speed only the noise floors are compared, and with a wide allowance."""
        db, speed_rpm = reading.db, reading.speed_rpm
        usual = np.minimum(self.mean, self.lowest + _DRIFT)
        # A step shows against the mean, and a slow rise against the lowest mean.
        step, gain = common_gain(reading, self.mean), common_gain(reading, self.lowest)
        expected = np.minimum(
            self.mean + np.outer(step, IS_AMPLITUDE),
            self.lowest + _DRIFT + np.outer(gain, IS_AMPLITUDE),
        )
        net = db - (expected - usual)
        seen = min(self.count - 1, 2 * _MEMORY)  # what the running variance is worth
        deviation = np.sqrt(
            (seen * self.variance + _PRIOR_READINGS * _SCATTER**2) / (seen + _PRIOR_READINGS)
        )
        margin = np.clip(_DEVIATIONS * deviation, _LEAST, _WIDEST * _LEAST)
        for_lines = np.where(usual > _FAINT_LINE_DB, _WAVERING_DB, _LOWEST_LINE_DB - usual)
        margin = np.where(IS_LINE, np.maximum(margin, for_lines), margin)
        allowance = _DB_A_DECADE * abs(self.decades_to(speed_rpm))
        margin += allowance * IS_AMPLITUDE
        if not self.is_at(speed_rpm):
            margin = np.where(IS_FLOOR, margin + allowance, np.nan)
            allowance = math.inf
        share = (net - usual) / margin
        share[np.isnan(share)] = 0
        return Comparison(usual, gain, net, usual + margin, share, deviation, allowance)

    def learn(self, reading: Indicators) -> None:
        """Follow a sound reading."""
        db = reading.db
        self.count += 1
        self.flagged += bool(reading.damage)
        rate = 1 / min(self.count, _MEMORY)
        # An indicator may be missing on either side, as when the bearing is stated only later.
        mean = np.where(np.isnan(self.mean), db, self.mean)
        step = np.nan_to_num(db - mean)
        self.mean = mean + rate * step
        # From one reading to the next, so that a trend does not widen its own limit.
        square, before = np.nan_to_num([(db - self.last) ** 2 / 2, self.variance])
        self.variance, self.last = before + (square - before) / min(self.count - 1, _MEMORY), db
        self.lowest = np.fmin(self.lowest, self.mean) if self.count > _SETTLED else self.mean
        self.envelope = self.envelope + rate * (reading.envelope_db - self.envelope)
        self.speed_rpm = self.speed_rpm or reading.speed_rpm


def setup(reading: Indicators) -> str:
    """What must be the same for two readings' levels to be compared."""
    return f"{len(reading.channels)} {reading.unit} {reading.fs:.2g}"


def common_gain(reading: Indicators, usual: np.ndarray) -> np.ndarray:
    """(channels,), the change in dB that all bands share, as load or another sensor makes it."""
    pairs = zip(reading.db, usual, strict=True)
    return np.array([_common_gain(db, before, reading.knocked) for db, before in pairs])


def _common_gain(db: np.ndarray, usual: np.ndarray, knocked: bool) -> float:
    """The least change of any band but one, if all changed the same way. Unless they changed
    by about as much, with no new impacts, it is no more than a load makes."""
    before = usual[IS_BAND]
    changes = (db[IS_BAND] - before)[before > np.fmax.reduce(before) - _AUDIBLE_DB]
    changes = np.sort(changes[~np.isnan(changes)])
    if len(changes) < 4:
        return 0.0
    low, high = changes[1], changes[-2]
    gain = float(min(max(0, low), high))
    is_alike = high - low <= _ALIKE_DB + _ALIKE_SHARE * abs(gain)
    strikes = not knocked and db[_KURTOSIS] - usual[_KURTOSIS] > _STRIKING_DB
    return gain if is_alike and not strikes else max(-_LOAD_DB, min(gain, _LOAD_DB))
