"""What one reading has to say against a point, and how long that must last to be believed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from bjax.diagnosis.reasons import Code
from bjax.machine.faults import BEARING_FAULT, FAULTS, NORMAL
from bjax.monitoring.baseline import IS_FLOOR, IS_LINE, Baseline, Comparison
from bjax.monitoring.indicators import NAMES, ORDERS, Indicators, columns
from bjax.monitoring.judgement import ALARM, MISALIGNMENT, UNBALANCE, WATCH, WEAR, Cause

#: What a limit can be set on, and the decibels in a factor of ten.
LIMITED = {"velocity": 20, "rms": 20, "kurtosis": 10}
#: Shares of the way to a limit: from where a rise is watched, and below which it has passed.
NEAR, CALM = 0.75, 0.5
#: Readings in a row that make a rise more than chance.
LASTING = 2
#: Twice the amplitude. Load commonly makes less.
GAIN_DB = 6.0

_NAGGING = 3  # readings in a row, for what is not yet over a limit or may be knocks
_JUMP = 2.0  # times the limit's rise
# Of lines that need no second look. A sound bearing's reach 22 dB and a depth of 0.2.
_CLEAR_DB, _CLEAR_DEPTH, _CLEAR_PROBABILITY = 24.0, 0.25, 0.9
_WRONG_VERDICTS = 0.02  # the share of sound recordings in which `inspect` finds damage
_RARE, _MOST_REPEATS = 5e-4, 5  # the chance of a false alarm at any reading; and a bound on waiting
_SMALL_DB, _SMALL_DEVIATIONS = 0.75, 3.0  # a fifth more power counts beside a fault's lines
_CREEP_DB = 10.0  # Load does not triple the vibration by small steps and stay there.
_SMOOTH_DB = 0.0  # 1 mm/s, under which any machine is as new however much that has grown
_NEAR_LIMIT = 0.9  # of a user's limit; a value must fall below this for the alarm to end
#: Kurtosis and the RMS follow knocks, and single orders the load, so they raise no alarm alone.
_ALARMING = IS_FLOOR | IS_LINE | columns("velocity")
_RINGING = columns("high_rms", "high_frequency")
_FOLLOW_KNOCKS = columns("rms", "high_rms", "velocity", *ORDERS)
_VELOCITY, _KURTOSIS, _STRONGEST = map(NAMES.index, ["velocity", "kurtosis", "strongest_line"])


class Concern(NamedTuple):
    """Grounds for `status`, once they have been seen in `readings` in a row."""

    status: str
    readings: int
    cause: Cause
    figures: dict[str, float | str]

    @property
    def key(self) -> str:
        return f"{self.status} {self.cause}"


def counted_shares(reading: Indicators, compared: Comparison) -> np.ndarray:
    """Each indicator's share of the way to its limit, but for what a knock may have raised and
    a velocity too low to matter."""
    shares = np.maximum(compared.share, _rings_with_lines(reading, compared))
    if reading.knocked:
        shares[:, ~IS_FLOOR] = 0
    if reading.verdict == NORMAL:  # Its strongest line has then been put down to the machine.
        shares[:, _STRONGEST] = 0
    shares[(shares[:, _KURTOSIS, None] >= 1) & _FOLLOW_KNOCKS] = 0
    if reading.unit in ("g", "mm/s"):
        shares[reading.db[:, _VELOCITY] < _SMOOTH_DB, _VELOCITY] = 0
    return shares


def of_rises(reading: Indicators, compared: Comparison, is_learned: bool) -> Iterator[Concern]:
    """Until the baseline is learned only a jump counts."""
    shares = counted_shares(reading, compared)
    worst = shares[:, _ALARMING].max()
    if worst >= _JUMP:
        # A recording that could have shown a fault and shows none gets a second look.
        sure = reading.verdict != NORMAL and shares[:, IS_FLOOR].max() >= _JUMP
        yield Concern(ALARM, 1 if sure else LASTING, Cause.RISE, {})
    elif is_learned and (worst >= 1 or _rings_with_lines(reading, compared).any()):
        # Lines alone that the verdict takes for a sound bearing's must show for longer.
        is_faint = reading.verdict == NORMAL and shares[:, _ALARMING & ~IS_LINE].max() < 1
        yield Concern(ALARM, _MOST_REPEATS if is_faint else LASTING, Cause.RISE, {})
    if is_learned and (worst >= NEAR or shares.max() >= 1):
        yield Concern(WATCH, _NAGGING, Cause.RISE, {})


def has_passed(shares: np.ndarray, gain_db: float, status: str) -> bool:
    """Whether the levels are low enough for an alarm, or a watch, to be ending."""
    # The last stage of damage lifts every band, which must not pass for another gain.
    return (
        bool(shares[:, _ALARMING].max() < (CALM if status == ALARM else NEAR)) and gain_db < GAIN_DB
    )


def _rings_with_lines(reading: Indicators, compared: Comparison) -> np.ndarray:
    """Where two small signs agree: the housing rings clearly louder, and a fault's lines show."""
    if reading.knocked or not (reading.damage or reading.verdict_code == Code.FAINT_LINES):
        return np.zeros(compared.net.shape, bool)
    rises = np.nan_to_num(compared.net - compared.usual)
    needed = np.maximum(_SMALL_DEVIATIONS * compared.deviation, _SMALL_DB) + compared.allowance
    return (rises >= needed) & _RINGING


def of_lines(
    reading: Indicators, learned: Baseline | None, shares: np.ndarray, accepted: bool
) -> Iterator[Concern]:
    """Of a verdict of damage, which counts with or without a baseline."""
    if not (damage := reading.damage):
        return
    figures: dict[str, float | str] = {"hz": damage.hz, "db": damage.level_db}
    has_risen = shares[:, IS_LINE | IS_FLOOR].max() >= 1
    if reading.knocked and not (has_risen or accepted):  # A rattle makes lines too.
        yield Concern(ALARM, _NAGGING, Cause.FAULT_LINES, figures)
    elif has_risen or not (learned or accepted):
        is_strong = has_risen or damage.level_db >= _CLEAR_DB or damage.depth >= _CLEAR_DEPTH
        is_clear = is_strong and damage.probability >= _CLEAR_PROBABILITY
        yield Concern(ALARM, 1 if is_clear else LASTING, Cause.FAULT_LINES, figures)
    elif accepted and (not learned or learned.flagged):
        yield Concern(WATCH, 1, Cause.FAULT_LINES, figures)
    elif learned:
        # A point whose verdicts waver must repeat one more often.
        chance = (learned.flagged + 1) / (learned.count + 1 / _WRONG_VERDICTS)
        needed = min(math.ceil(math.log(_RARE) / math.log(chance)), _MOST_REPEATS)
        yield Concern(ALARM, max(needed, LASTING), Cause.FAULT_LINES, figures)


def of_gain(gain_db: float, creep_db: float) -> Iterator[Concern]:
    """`creep_db` is the part of the common gain that did not come in steps."""
    if min(creep_db, gain_db) >= _CREEP_DB:
        yield Concern(ALARM, LASTING, Cause.SLOW_GAIN, {"db": gain_db})
    if abs(gain_db) >= GAIN_DB:
        yield Concern(WATCH, LASTING, Cause.COMMON_GAIN, {"db": gain_db})


def of_limits(reading: Indicators, limits: Mapping[str, float]) -> Iterator[Concern]:
    """The user's limits; where none is set on the velocity, its ISO zone."""
    readings = LASTING if reading.knocked else 1
    for name, limit in limits.items():
        if name == "velocity" and reading.unit not in ("g", "mm/s"):
            continue
        value = 10 ** (float(reading.db[:, NAMES.index(name)].max()) / LIMITED[name])
        if value >= _NEAR_LIMIT * limit:
            figures: dict[str, float | str] = {"name": name, "value": value, "limit": limit}
            yield Concern(ALARM if value > limit else WATCH, readings, Cause.OVER_LIMIT, figures)
    if reading.zone in ("C", "D") and "velocity" not in limits:
        figures = {
            "value": 10 ** (float(reading.db[:, _VELOCITY].max()) / 20),
            "zone": reading.zone,
        }
        yield Concern(
            ALARM if reading.zone == "D" else WATCH, readings, Cause.VELOCITY_ZONE, figures
        )


def suggested_cause(shares: np.ndarray) -> str | None:
    """What the pattern of rises suggests, where no verdict names a fault."""
    risen = dict(zip(NAMES, shares.max(axis=0).tolist(), strict=True))
    order = max(ORDERS, key=risen.__getitem__)
    if risen[order] >= max(CALM, shares[:, IS_FLOOR | IS_LINE].max()):
        return UNBALANCE if order == ORDERS[0] else MISALIGNMENT
    fault = max(FAULTS, key=lambda fault: risen[f"{fault}_line"])
    if risen[f"{fault}_line"] >= 1:
        return fault
    if risen["strongest_line"] >= 1:
        return BEARING_FAULT
    return WEAR if risen["high_frequency"] >= NEAR else None
