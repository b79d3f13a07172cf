"""The overall levels that analysts trend."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy import fft

from bjax.recordings.units import ACCELERATION, VELOCITY

_CHUNK = 2**18
VELOCITY_BAND = (10.0, 1000.0)  # Hz


def overall_levels(samples: np.ndarray) -> dict[str, Any]:
    """RMS and peak about the mean, crest factor, and kurtosis (3 for noise; None if constant)."""
    mean = samples.mean(dtype=np.float64)
    peak = float(max(samples.max() - mean, mean - samples.min()))
    if samples.max() == samples.min():
        return {"rms": 0.0, "peak": 0.0, "crest_factor": None, "kurtosis": None}
    second = fourth = 0.0
    for start in range(0, len(samples), _CHUNK):
        squares = ((samples[start : start + _CHUNK] - mean) / peak) ** 2
        second += float(squares.sum()) / len(samples)
        fourth += float((squares * squares).sum()) / len(samples)
    return {
        "rms": peak * math.sqrt(second),
        "peak": peak,
        "crest_factor": 1 / math.sqrt(second),
        "kurtosis": fourth / second**2,
    }


def power_spectrum(samples: np.ndarray, fs: float, most: int = 32) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the mean square in each, over up to `most` one-second Hann frames."""
    length = fft.prev_fast_len(min(len(samples), max(round(fs), 256)), real=True)
    count = min(most, 2 * len(samples) // length - 1)
    taper = np.hanning(length)
    total = np.zeros(length // 2 + 1)
    for start in np.linspace(0, len(samples) - length, count).astype(int):
        frame = samples[start : start + length].astype(np.float64)
        total += np.abs(fft.rfft((frame - frame.mean()) * taper)) ** 2
    return fft.rfftfreq(length, 1 / fs), 2 * total / (count * length * np.sum(taper**2))


def velocity_rms(samples: np.ndarray, fs: float, unit: str | None) -> float | None:
    """In mm/s over VELOCITY_BAND; None unless the unit is an acceleration's or a velocity's."""
    if unit is None or unit not in ACCELERATION | VELOCITY:
        return None
    frequencies, power = power_spectrum(samples, fs)
    inside = (frequencies >= VELOCITY_BAND[0]) & (frequencies <= VELOCITY_BAND[1])
    gain = VELOCITY.get(unit) or ACCELERATION[unit] / (2 * np.pi * frequencies[inside])
    return 1000 * math.sqrt(np.sum(power[inside] * gain**2))
