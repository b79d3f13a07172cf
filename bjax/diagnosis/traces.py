"""A recording's waveform, spectrum and envelope spectrum, thinned to what a plot can show."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.diagnosis.evidence import Evidence
from bjax.dsp.measurement import Measurement

_POINTS = 300


@dataclass(frozen=True)
class Traces:
    """`lows` and `highs` span the recording, `spectrum_db` 0 Hz to half the sample rate, and
    `envelope_db` 0 to `envelope_hz`. Thinning keeps the peaks."""

    lows: np.ndarray
    highs: np.ndarray
    spectrum_db: np.ndarray
    envelope_db: np.ndarray
    envelope_hz: float


def _thin(reduce: np.ufunc, values: np.ndarray, points: int = _POINTS) -> np.ndarray:
    points = min(points, len(values))
    return reduce.reduceat(values, np.arange(points) * len(values) // points)


def trace(measured: Measurement, evidence: Evidence) -> Traces:
    samples, found = measured.recording.signal[evidence.channel], measured.maps[evidence.channel]
    power = _thin(np.maximum, measured.spectra[evidence.channel].power)
    band = found.bands.tolist().index(list(evidence.leading.band_hz))
    return Traces(
        _thin(np.minimum, samples),
        _thin(np.maximum, samples),
        10 * np.log10(np.maximum(power, 1e-12 * power.max() or 1e-30)),
        _thin(np.maximum, found.db[band], 3 * _POINTS),
        found.highest,
    )
