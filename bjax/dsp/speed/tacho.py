"""The shaft's speed over a recording, as its tacho measured it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bjax.dsp.speed.pulses import debounced, pulse_rates, pulse_times, running_percentile
from bjax.dsp.speed.traces import moving_mean
from bjax.recordings.recording import Recording
from bjax.recordings.tacho import Tacho

_FEWEST_PULSES = 4  # Three intervals are the fewest that can show a bad one.
_FEWEST_READINGS = 3  # Fewer changes in a trace are more likely true steps than its update rate.
_SPEED_TOLERANCE = 0.06  # of a stated speed: slip and rounding
# Where a stated speed leaves several counts open, these are the ones that encoders are made with.
_ENCODERS = (16, 20, 24, 30, 32, 36, 48, 50, 60, 64, 100, 120, 128, 180, 200, 256, 360, 500, 512,
             600, 720, 1000, 1024, 2000, 2048, 2500, 3600, 4096, 5000)  # fmt: skip
_SPAN_SECONDS = 0.04  # About a turn: the pulses timed together where their count is unknown.
# A pause of this many usual intervals, and seconds, is a stop and not a few missed pulses.
_PAUSE_INTERVALS, _PAUSE_SECONDS = 6, 0.25


class TachoSpeeds(NamedTuple):
    """`speeds` is (knots,), 0 where the shaft stands: in Hz if `absolute`, else pulses a second."""

    speeds: np.ndarray
    absolute: bool = True


def tacho_speeds(recording: Recording, tacho: Tacho, times: np.ndarray) -> TachoSpeeds | None:
    """The speed at `times`, in seconds into the recording; None if the tacho makes no sense."""
    times = times + tacho.start
    if tacho.kind == "rpm":
        return _from_trace(tacho, times)
    if tacho.kind == "times":
        pulses = np.unique(tacho.values[np.isfinite(tacho.values)]).astype(np.float64)
    else:
        # A second either side of an excerpt, so that its first and last turns are whole.
        first, last = (max(0, round(t * tacho.fs)) for t in (times[0] - 1, times[-1] + 1))
        if len(samples := tacho.values[first:last]) < _FEWEST_PULSES:
            return None
        pulses = pulse_times(samples, tacho.fs) + first / tacho.fs
    if not len(pulses):
        return TachoSpeeds(np.zeros(len(times)))
    if len(pulses) < _FEWEST_PULSES or pulses[0] > times[-1] or pulses[-1] < times[0]:
        return None
    return _from_pulses(recording, debounced(pulses), tacho.pulses_per_turn, times)


def _from_trace(tacho: Tacho, times: np.ndarray) -> TachoSpeeds | None:
    first, last = (max(0, int(t * tacho.fs)) for t in (times[0], times[-1]))
    first = max(0, first - 2)
    values = tacho.values[first : last + 3]
    width = max(1, len(values) // len(times))
    count = len(values) // width
    hertz = np.abs(values[: count * width].reshape(count, width).mean(axis=1, dtype=float)) / 60
    middles = (first + np.arange(count) * width + (width - 1) / 2) / tacho.fs
    if not (known := np.isfinite(hertz)).any():
        return None
    # A counter that misses a pulse reads half the speed, or none, for about a turn.
    usual = running_percentile(hertz[known], 1 + 2 * max(1, round(0.15 * tacho.fs / width)))
    mended = np.where(np.abs(hertz[known] - usual) > 0.1 * usual, usual, hertz[known])
    # A logger repeats a reading until the next comes, while the shaft moves on smoothly.
    changes = np.flatnonzero(np.diff(values[::width]))
    if len(changes) >= _FEWEST_READINGS:
        mended = moving_mean(mended, min(int(np.median(np.diff(changes))), len(mended)) // 2)
    return TachoSpeeds(np.interp(times, middles[known], mended))


def _from_pulses(
    recording: Recording, pulses: np.ndarray, per_turn: float | None, times: np.ndarray
) -> TachoSpeeds | None:
    if len(pulses) < _FEWEST_PULSES:
        return None
    span = per_turn or _SPAN_SECONDS / np.median(np.diff(pulses))
    if (rough := _rates_at(times, pulses, span if per_turn else 2 * np.ceil(span / 2))) is None:
        return None
    if per_turn or not rough.any():
        return TachoSpeeds(rough / (per_turn or 1))
    if not (count := _pulses_per_turn(recording, rough[rough > 0].mean())):
        return TachoSpeeds(rough, absolute=False)
    return _from_pulses(recording, pulses, count, times)


def _rates_at(times: np.ndarray, pulses: np.ndarray, span: float) -> np.ndarray | None:
    if (measured := pulse_rates(pulses, max(1, round(span)))) is None:
        return None
    rates = np.interp(times, *measured)
    bounds = np.r_[min(times[0], pulses[0]), pulses, max(times[-1], pulses[-1])]
    following = np.clip(np.searchsorted(bounds, times), 1, len(bounds) - 1)
    pause = bounds[following] - bounds[following - 1]
    longest = max(_PAUSE_INTERVALS / np.median(measured[1]), _PAUSE_SECONDS)
    return np.where(pause > longest, 0, rates)


def _pulses_per_turn(recording: Recording, pulse_hz: float) -> int | None:
    """The one count that fits the stated speed or range, if only one does."""
    if not (stated := recording.speed_range_rpm or recording.speed_rpm):
        return None
    fewest = 60 * pulse_hz / np.max(stated) * (1 - _SPEED_TOLERANCE)
    most = 60 * pulse_hz / np.min(stated) * (1 + _SPEED_TOLERANCE)
    counts = range(int(np.ceil(fewest)), int(most) + 1)
    likely = counts if len(counts) == 1 else [count for count in _ENCODERS if count in counts]
    return likely[0] if len(likely) == 1 else None
