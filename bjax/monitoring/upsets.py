"""Changes that no bearing makes: a machine that stops or starts, and a sensor that comes loose."""

from __future__ import annotations

import numpy as np

from bjax.machine.faults import NORMAL
from bjax.monitoring.baseline import IS_BAND, IS_LINE, Baseline, common_gain
from bjax.monitoring.indicators import NAMES, Indicators, columns

_QUIET_DB = 15.0  # under a fifth of the amplitude, which no change of load gives
_SILENT_DB = 25.0  # more than the 20 dB between a sensor of 100 mV/g and one of 10
_SLOWER_DB_A_DECADE = 40  # of speed
_SAME_SHAPE_DB = 3.0  # Within this, the tones fell with the floors, as under another gain.
_DEVIATIONS = 4  # of the baseline, as for a rise
_FALL_DB, _FALLEN_BANDS = 6.0, 2  # Damage adds vibration; it does not halve that of two bands.
_SMOOTH_DB = 6.0  # a kurtosis of 4
_IMPACTS = IS_LINE | columns("kurtosis")
_RMS, _BROADBAND, _KURTOSIS = map(NAMES.index, ["rms", "broadband", "kurtosis"])


def is_far_quieter(reading: Indicators, baseline: Baseline) -> float:
    """By how many dB, if every channel is as quiet as only a standstill makes it; else 0."""
    db = reading.db
    fall = float((baseline.mean - db)[:, _RMS].min())
    unexplained = fall + _SLOWER_DB_A_DECADE * min(baseline.decades_to(reading.speed_rpm), 0)
    if unexplained < _QUIET_DB:
        return 0.0
    is_sound = reading.verdict == NORMAL
    if is_sound and 2 * baseline.flagged > baseline.count:  # It was damaged, and has been mended.
        return 0.0
    gain = common_gain(reading, baseline.mean)
    still_runs = is_sound or reading.damage or abs(fall + gain.max()) < _SAME_SHAPE_DB
    return 0.0 if still_runs and unexplained < _SILENT_DB else fall


def sudden_step(reading: Indicators, baseline: Baseline, last: np.ndarray | None) -> float:
    """In dB, a change after which the baseline no longer applies; else 0.

    It is negative where some bands fell at once, and positive where the baseline must have been of
    a standstill: the noise is far louder, with no impacts in it.
    """
    db = reading.db
    if last is None or last.shape != db.shape or reading.damage:
        return 0.0
    rise = float((db - np.fmax(baseline.mean, last))[:, _BROADBAND].min())
    is_smooth = reading.verdict == NORMAL or db[:, _KURTOSIS].max() < _SMOOTH_DB
    if rise >= _SILENT_DB and is_smooth:
        return rise
    falls = np.nan_to_num(np.minimum(baseline.mean, last) - db)[:, IS_BAND]
    if np.sort(falls)[:, -_FALLEN_BANDS].max() < _FALL_DB:
        return 0.0
    compared = baseline.compare(reading)
    if not reading.knocked and compared.share[:, _IMPACTS].max() >= 1:  # No mounting adds these.
        return 0.0
    falls += np.minimum(common_gain(reading, baseline.mean), 0)[:, None]
    fallen = falls >= np.maximum(_FALL_DB, _DEVIATIONS * compared.deviation[:, IS_BAND])
    return -float(falls.max()) if fallen.sum(axis=1).max() >= _FALLEN_BANDS else 0.0
