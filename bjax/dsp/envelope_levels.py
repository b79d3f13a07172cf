"""A recording's envelope spectra, averaged over stretches of it, in dB over their floor."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.fft import prev_fast_len
from scipy.special import gammainccinv

from bjax.dsp.envelope import BANDS, demodulate
from bjax.dsp.spectra import Spectra, local_median, window_spectra

# Finer than 1/32 of an order, slip and a wandering speed only smear a line.
_TURNS = 32
_MOST_STRETCHES = 8
_LONGEST_STRETCH = 2**21  # samples
_BAND_SHARE = 0.45
# At a high sample rate the resonances may all lie low, so the lowest quarter is searched again.
_NARROWEST_SEARCH = 3000.0  # Hz


@dataclass(frozen=True)
class EnvelopeLevels:
    """`db` is (points, bands), with points `step` Hz apart; `bands` are (low, high) in Hz.

    `averages` counts the independent stretches behind it, each `seconds` long. `kurtosis` is that
    of the spikiest whitened band's envelope, which is 2 for noise.
    """

    db: np.ndarray
    step: float
    bands: list[tuple[float, float]]
    averages: float
    seconds: float
    kurtosis: float

    def noise_ceiling_db(self, chance: float, averages: float) -> float:
        """The level that noise passes with this chance at one point.

        The power there is a mean of exponential variables, and the floor is its median.
        """
        return 10 * math.log10(gammainccinv(averages, chance) / gammainccinv(averages, 0.5))


def envelope_levels(
    samples: np.ndarray, fs: float, shaft: float | None, highest: float
) -> EnvelopeLevels:
    """Of one channel, up to `highest` Hz. `shaft` is in Hz, if known."""
    wanted = round(fs * _TURNS / shaft) if shaft else round(fs)
    length = prev_fast_len(max(1, min(wanted, len(samples), _LONGEST_STRETCH)), real=True)
    count = min(_MOST_STRETCHES, math.ceil(len(samples) / length - 0.05))
    starts = np.linspace(0, len(samples) - length, count).astype(int)
    frames = np.stack([samples[start : start + length] for start in starts])
    searched = [window_spectra(frames, fs, _BAND_SHARE * fs)]
    while searched[-1].band / 4 >= max(_NARROWEST_SEARCH, highest):
        values, resolution = searched[-1]
        searched.append(Spectra(values[:, : values.shape[1] // 4], resolution))

    envelopes = [demodulate(spectra, highest) for spectra in searched]
    power = np.concatenate([np.mean(e.amplitude**2, axis=0) for e in envelopes])
    db = 10 * np.log10(np.maximum(power / local_median(power, 128), 1))
    return EnvelopeLevels(
        np.ascontiguousarray(db.T),
        envelopes[0].step,
        [(low * s.band, high * s.band) for s in searched for low, high in BANDS],
        min(count, len(samples) / length),
        length / fs,
        max(float(np.median(e.kurtosis, axis=0).max()) for e in envelopes),
    )
