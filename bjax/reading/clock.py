"""Time and index columns: recognising them, finding their gaps and taking the rate from them."""

from __future__ import annotations

import math

import numpy as np

from bjax.errors import InputError

_CHUNK = 2**20


def shape_of(values: np.ndarray) -> str:
    """`wave` for what goes up and down, `ramp` for what counts, `level` for what hardly moves."""
    for length in (1024, _CHUNK):
        head = values[:length]
        rises, falls = (
            np.count_nonzero(head[1:] > head[:-1]),
            np.count_nonzero(head[1:] < head[:-1]),
        )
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


def steady_rate(times: np.ndarray, name: str) -> tuple[float | None, list[str]]:
    """Samples per unit of `times`, and remarks. Raises InputError at a gap or a step back."""
    ticks: list[int] = []
    remarks: list[str] = []
    jitter = 0.0
    for start in range(0, len(times) - 1, _CHUNK):
        steps = np.diff(times[start : start + _CHUNK + 1].astype(np.float64))
        # A coarse clock stands still for several samples, then ticks.
        moving = np.flatnonzero(steps)
        if moving.size == 0:
            continue
        usual = float(np.quantile(np.abs(steps[moving]), 0.99, method="lower"))
        broken = ~((steps >= 0) & (steps <= 2.5 * usual))
        if broken.any():
            at = start + int(broken.argmax())
            raise InputError(
                f"a gap or restart after sample {at + 1}: {name} goes from {times[at]:.10g} to "
                f"{times[at + 1]:.10g}; save each unbroken, ascending stretch as its own file"
            )
        if skips := np.count_nonzero(steps > 1.75 * usual):
            remarks = [f"{name} skips a step {skips} time(s), so single samples may be missing"]
        ticks += [start + int(moving[0]) + 1, start + int(moving[-1]) + 1]
        jitter = max(jitter, float(np.ptp(steps)))
    if not ticks or ticks[-1] == ticks[0]:
        return None, remarks
    count, span = ticks[-1] - ticks[0], float(times[ticks[-1]]) - float(times[ticks[0]])
    return tidy_rate(count / span, max(min(jitter / span, 1.5 / count), 1e-9)), remarks
