"""Demodulation: the rhythm of the impacts that ring a bearing's resonances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.spectra import TINY, Spectra, local_median, power

# As shares of the band limit: the whole, halves and quarters. The lowest 6% is mostly the shaft.
BANDS = (
    (0.06, 1.0),
    (0.06, 0.53),
    (0.295, 0.765),
    (0.53, 1.0),
    (0.06, 0.295),
    (0.295, 0.53),
    (0.53, 0.765),
    (0.765, 1.0),
)
TONE_CEILING = 2.0  # times the local floor
# Envelope spectra have two points a bin, so that a line between bins keeps its height.
OVERSAMPLING = 2


class Envelopes(NamedTuple):
    """`amplitude` is (rows, bands, points), with points `step` Hz apart.

    `kurtosis` is (rows, bands), that of each band's envelope: 2 for noise.
    """

    amplitude: np.ndarray
    step: float
    kurtosis: np.ndarray


def whiten(spectra: Spectra) -> np.ndarray:
    """Level the spectrum and cut shaft and gear tones down to the floor. Phases are kept."""
    magnitude = np.abs(spectra.values)
    floor = local_median(magnitude, spectra.n_bins // 16)
    return spectra.values * (1 / np.maximum(floor, magnitude / TONE_CEILING))


def squared_envelope(values: np.ndarray, band: tuple[float, float], n_points: int) -> np.ndarray:
    """Of one band of (rows, bins), with mean 1 and enough samples for `n_points` of spectrum."""
    low, high = (int(share * values.shape[1]) for share in band)
    length = fft.next_fast_len(max(high - low, 2 * n_points // OVERSAMPLING + 1), real=True)
    squared = power(fft.ifft(values[:, low:high], length)) + TINY**2
    return squared / squared.mean(axis=1, keepdims=True)


def envelope_spectrum(envelope: np.ndarray, n_points: int) -> np.ndarray:
    length = envelope.shape[1]
    centred = envelope - envelope.mean(axis=1, keepdims=True)
    return np.abs(fft.rfft(centred, OVERSAMPLING * length)[:, :n_points]) / length


def demodulate(spectra: Spectra, highest: float) -> Envelopes:
    """Spectra, up to `highest` Hz, of the log envelope of each whitened band.

    The logarithm counts each impact almost alike, so the defect's own rate outranks its
    sidebands, and a stray knock weighs little.
    """
    step = spectra.resolution / OVERSAMPLING
    n_points = int(min(highest, spectra.band) / step)
    whitened = whiten(spectra)
    amplitude = np.empty((len(whitened), len(BANDS), n_points), np.float32)
    kurtosis = np.empty((len(whitened), len(BANDS)), np.float32)
    for i, band in enumerate(BANDS):
        squared = squared_envelope(whitened, band, n_points)
        amplitude[:, i] = envelope_spectrum(np.log(squared + 0.05), n_points)
        kurtosis[:, i] = np.einsum("rs,rs->r", squared, squared) / squared.shape[1]
    return Envelopes(amplitude, step, kurtosis)


def log_levels(amplitude: np.ndarray) -> np.ndarray:
    """The natural log of each point over its local median, and 0 below it."""
    return np.log(np.maximum(amplitude / local_median(amplitude, 96), 1))
