"""Time and index columns: recognising them, finding their gaps and taking the rate from them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bjax.errors import InputError

_CHUNK = 2**16  # Fits the cache.
# Up to this share of single samples may be missing: it shifts a line by less than bearings slip.
_MOST_LOST = 0.01
_MOST_AXES = 6  # Of one sensor; more rows with one time stamp are a packet of samples.


class Pace(NamedTuple):
    """Samples per unit of a clock, that figure's relative uncertainty, and remarks."""

    rate: float | None
    tolerance: float
    remarks: list[str]


def shape_of(values: np.ndarray) -> str:
    """`wave` for what goes up and down, `ramp` for what counts, `level` for what hardly moves."""
    for length in (1024, 2**20):  # The start mostly tells; a signal may also begin with silence.
        head = values[:length]
        rises, falls = (
            np.count_nonzero(head[1:] > head[:-1]),
            np.count_nonzero(head[1:] < head[:-1]),
        )
        # A counter falls too, but only when it is full.
        if 10 * falls > rises > 0 and rises + falls > min(8, len(head) // 4):
            return "wave"
    return "ramp" if 200 * (rises + falls) > len(head) else "level"


def tidy_rate(estimate: float, tolerance: float) -> float:
    """The roundest rate within a relative `tolerance`, as times are stored to few digits."""
    for digits in range(1, 12):
        rate = float(f"{estimate:.{digits}g}")
        if abs(rate - estimate) <= tolerance * estimate:
            return rate
    return estimate


def rate_from_step(step: float) -> float | None:
    """The rate for a stated step in seconds, taken as rounded to its last digit."""
    if not 1e-12 < step < math.inf:
        return None
    digits = f"{step:.5e}".partition("e")[0].replace(".", "").rstrip("0")
    return tidy_rate(1 / step, min(0.5 / int(digits), 5e-4))


def pace_of(times: np.ndarray, name: str, expected: float | None = None) -> Pace:
    """Raises InputError where samples are lost, or time steps back.

    Uneven times that keep to the `expected` rate in Hz have lost nothing. It is 0 for an index,
    which has no excuse for a skip.
    """
    if len(times) < 3:
        return Pace(None, 0, [])
    shortest, longest = math.inf, -math.inf
    for start in range(0, len(times) - 1, _CHUNK):
        steps = np.diff(times[start : start + _CHUNK + 1].astype(np.float64, copy=False))
        shortest, longest = min(shortest, steps.min()), max(longest, steps.max())
    first, last, remarks = 0, len(times) - 1, []
    if not 0 < longest <= 1.5 * shortest:
        times = _without_sexagesimal_jumps(times.astype(np.float64))
        steps = np.diff(times)
        # A coarse clock stands still for several samples, then ticks.
        ticks = np.flatnonzero(steps)
        if len(ticks):
            _check_breaks(times, steps, name)
            remarks = _check_losses(times, steps, name, expected)
            _check_turns(steps, ticks, name)
        if len(ticks) < 2:
            return Pace(None, 0, remarks)
        first, last, shortest, longest = ticks[0] + 1, ticks[-1] + 1, steps.min(), steps.max()
    count, span = int(last - first), float(times[last]) - float(times[first])
    jitter = float(longest - shortest) / span
    return Pace(tidy_rate(count / span, max(min(jitter, 1.5 / count), 1e-9)), jitter, remarks)


def _without_sexagesimal_jumps(times: np.ndarray) -> np.ndarray:
    """A time of day written as one number, HHMMSSfff, leaps from 59 to 100 at each minute."""
    for second in (1, 1e3, 1e6):
        minutes, rest = np.divmod(times, 100 * second)
        turns = np.flatnonzero(np.diff(minutes))
        if len(turns) and rest.max() < 60 * second and rest[turns].min() >= 59 * second:
            return (minutes // 100 * 60 + minutes % 100) * 60 * second + rest
    return times


def _jump(times: np.ndarray, is_gap: np.ndarray, name: str) -> str:
    at = int(is_gap.argmax())
    return f"after sample {at + 1}: {name} goes from {times[at]:.10g} to {times[at + 1]:.10g}"


def _check_breaks(times: np.ndarray, steps: np.ndarray, name: str) -> None:
    longest_usual = float(np.quantile(np.abs(steps[steps != 0]), 0.99, method="lower"))
    broken = (steps < 0) | (steps > 2.5 * longest_usual)  # More than one sample is missing.
    if broken.any():
        raise InputError(
            f"a gap or restart {_jump(times, broken, name)}; "
            "save each unbroken, ascending stretch as its own file"
        )


def _check_losses(
    times: np.ndarray, steps: np.ndarray, name: str, expected: float | None
) -> list[str]:
    """For gaps so many that they pass for usual steps."""
    usual, mean = float(np.median(steps[steps > 0])), float(steps.mean())
    # Stamps from a busy computer scatter, so only a far longer step shows a loss among them.
    is_steady = np.mean(np.abs(steps - usual) < 0.1 * usual) > 0.5
    skips = steps > (1.75 if is_steady else 3.5) * usual
    as_expected = expected and _is_power_of_ten(mean * expected)  # In whichever unit.
    if not skips.any() or as_expected or (expected is None and _is_rounded(times, usual)):
        return []
    # A stamp that only came late is made up for by the short steps after it, so leave those out.
    at = np.arange(len(steps))
    caught_up = np.maximum.accumulate(np.where(skips, at + 1.5 * steps / mean, -1)) < at
    true_steps = [steps[caught_up], steps[~skips & (steps > usual / 2) & is_steady]]
    lost = max((1 - each.mean() / mean for each in true_steps if len(each) > 50), default=0)
    if lost > _MOST_LOST:
        raise InputError(
            f"samples are lost in {skips.sum()} gaps, the first {_jump(times, skips, name)}; "
            "record it again, or if only the times are uneven, give `fs` and `overrule`"
        )
    remark = f"{name} skips a step {skips.sum()} time(s), so single samples may be missing"
    return [remark] if lost * len(steps) > 0.5 else []


def _is_rounded(times: np.ndarray, step: float) -> bool:
    """Whether these are an even clock's times, rounded to a last digit as large as `step`.

    800 Hz in whole milliseconds looks like 1,000 Hz without every fifth sample, so only skips as
    frequent as those of 800 or 8,192 Hz are taken for rounding.
    """
    even, mean = np.linspace(times[0], times[-1], len(times), retstep=True)
    is_float32 = math.isclose(step, np.spacing(np.float32(times[-1])), rel_tol=0.01)
    is_decimal = _is_power_of_ten(step) and mean > 1.15 * step
    return (is_float32 or is_decimal) and np.abs(times - even).max() <= step


def _is_power_of_ten(step: float) -> bool:
    return math.isclose(step, 10 ** round(math.log10(step)), rel_tol=3e-3)


def _check_turns(steps: np.ndarray, ticks: np.ndarray, name: str) -> None:
    """Times repeat where a clock is coarse, but then they tick by their last digit."""
    repeats = np.unique(np.diff(ticks))
    is_coarse = _is_power_of_ten(steps[ticks].min())
    if len(repeats) == 1 and 1 < repeats[0] <= _MOST_AXES and not is_coarse:
        raise InputError(
            f"each value of {name} comes {repeats[0]} times, so several axes seem to take turns "
            "in one column; save each axis as its own column"
        )
