"""The overall levels that analysts trend."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import fft

from bjax.dsp.spectra import power
from bjax.recordings.units import ACCELERATION, VELOCITY
from forest_numba.jit import summing_kernel

_CHUNK = 2**15  # samples, which stay in the processor's cache
#: The edges of the velocity band in Hz (ISO 10816-3), and the lower one at `_SLOW_HZ` or less.
VELOCITY_BAND, _SLOW_EDGE = (10.0, 1000.0), 2.0
_SLOW_HZ = 10.1  # 600 rpm, and what measuring it adds
_EDGE_ORDER = 3  # Butterworth, as ISO 2954 asks
_FRAME_SECONDS = 4.0  # eight cycles of the lowest edge
_MOST_FRAMES = 32


def overall_levels(samples: np.ndarray) -> dict[str, Any]:
    """RMS and peak about the mean, crest factor, and kurtosis (3 for noise; None if constant)."""
    lowest, highest = float(samples.min()), float(samples.max())
    mean = float(samples.mean(dtype=np.float64))
    peak = max(highest - mean, mean - lowest)
    if lowest == highest:
        return {"rms": 0.0, "peak": 0.0, "crest_factor": None, "kurtosis": None}
    chunks = (samples[start : start + _CHUNK] for start in range(0, len(samples), _CHUNK))
    sums = [_moments(chunk.astype(np.float64), mean, peak) for chunk in chunks]
    second, fourth = (math.fsum(each) / len(samples) for each in zip(*sums, strict=True))
    return {
        "rms": peak * math.sqrt(second),
        "peak": peak,
        "crest_factor": 1 / math.sqrt(second),
        "kurtosis": fourth / second**2,
    }


@summing_kernel
def _moments(samples: np.ndarray, mean: float, peak: float) -> tuple[float, float]:
    """Sums of the second and fourth powers, in units of `peak` so that none overflows."""
    second = fourth = 0.0
    for at in range(len(samples)):
        square = ((samples[at] - mean) / peak) ** 2
        second += square
        fourth += square * square
    return second, fourth


def velocity_spectrum(samples: np.ndarray, fs: float, unit: str) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the velocity's mean square in each, in (mm/s)^2.

    `unit` is an acceleration's or a velocity's. Frames are spread over the whole recording.
    """
    length = fft.prev_fast_len(min(len(samples), round(_FRAME_SECONDS * fs)), real=True)
    count = min(_MOST_FRAMES, math.ceil(len(samples) / length - 0.05))
    ramp, taper, slope = _window(length)
    total = np.zeros(length // 2 + 1)
    for start in np.linspace(0, len(samples) - length, count).astype(int):
        frame = samples[start : start + length].astype(np.float64)
        if unit in ACCELERATION:
            # Dividing a spectrum by the frequency instead would swell what leaks below a tone.
            frame = np.cumsum(frame - frame.mean()) / fs
            frame -= ramp * (slope @ frame)
        total += power(fft.rfft((frame - taper @ frame / taper.sum()) * taper))
    frequencies = fft.rfftfreq(length, 1 / fs)
    # A running sum overstates high frequencies.
    gain = VELOCITY.get(unit) or ACCELERATION[unit] * np.sinc(frequencies / fs)
    return frequencies, total * (1000 * gain) ** 2 * (2 / (count * length * (taper @ taper)))


@lru_cache(maxsize=1)  # A fleet's recordings are alike.
def _window(length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A ramp, a Hann taper, and the weights that give a frame's slope under that taper."""
    ramp = np.linspace(-1, 1, length)
    taper = np.cos(np.pi / 2 * ramp) ** 2
    return ramp, taper, taper * ramp / ((taper * ramp) @ ramp)


def velocity_rms(
    samples: np.ndarray, fs: float, unit: str | None, shaft_hz: float | None = None
) -> float | None:
    """In mm/s over VELOCITY_BAND; None unless the unit is an acceleration's or a velocity's."""
    if unit is None or unit not in ACCELERATION | VELOCITY:
        return None
    frequencies, squares = velocity_spectrum(samples, fs, unit)
    low = _SLOW_EDGE if shaft_hz and shaft_hz <= _SLOW_HZ else VELOCITY_BAND[0]
    above, below = ((frequencies / edge) ** (2 * _EDGE_ORDER) for edge in (low, VELOCITY_BAND[1]))
    return math.sqrt(squares @ (above / (1 + above) / (1 + below)))
