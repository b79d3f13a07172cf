"""Views of the signal itself: spectrum, spectrogram and waveform."""

from __future__ import annotations

import numpy as np
from scipy import fft

from bjax.dsp.spectra import block_means, power
from bjax.recordings.recording import FEWEST_SAMPLES
from bjax.views.batch import Batch, once_a_batch

SPECTRUM_BINS = 48  # wider than a tone moves with the speed, narrower than a resonance
SPECTROGRAM_SIDE = 32  # as many values as the RELM paper's input
_DYNAMIC_RANGE = 1e-9  # 90 dB below the mean power, so that silence has a logarithm


def _over_band(batch: Batch, values: np.ndarray, n_blocks: int) -> np.ndarray:
    """Block means over the model's band. Where a recording ends sooner, its last one repeats."""
    covered = max(1, min(n_blocks, round(n_blocks * batch.spectra.band / batch.framing.band)))
    return block_means(values, covered)[:, np.minimum(np.arange(n_blocks), covered - 1)]


@once_a_batch
def coarse_spectrum(batch: Batch) -> np.ndarray:
    """Coarse log power, then the log floor under the tones, at the same frequencies."""
    powers = power(batch.spectra.values) + _DYNAMIC_RANGE
    mean = _over_band(batch, powers, SPECTRUM_BINS)
    return np.hstack([np.log(mean), _over_band(batch, np.log(powers), SPECTRUM_BINS)])


def spectrum(batch: Batch) -> np.ndarray:
    """The coarse spectrum, with the floor as its relief against the neighbouring bins.

    Tones move with speed and load; the floor's peaks and dips are resonances, and stay.
    """
    log_power, floor = np.hsplit(coarse_spectrum(batch), 2)
    around = np.clip(np.arange(SPECTRUM_BINS)[:, None] + np.arange(-6, 7), 0, SPECTRUM_BINS - 1)
    return np.hstack([log_power, floor - floor[:, around].mean(axis=-1)])


def spectrogram(batch: Batch) -> np.ndarray:
    """Log power in equal bands (rows, from 0 Hz) and equal times (columns)."""
    side, values = SPECTROGRAM_SIDE, batch.spectra.values
    width = max(1, round(batch.framing.band / batch.spectra.resolution) // side)
    whole = np.pad(values, ((0, 0), (0, max(0, side * width - values.shape[1]))))
    bands = whole[:, : side * width].reshape(len(values), side, width)
    powers = power(fft.ifft(bands, fft.next_fast_len(max(width, side)), norm="ortho"))
    return np.log(block_means(powers, side) + _DYNAMIC_RANGE).reshape(len(values), -1)


def waveform(batch: Batch) -> np.ndarray:
    """The window at the common rate, with unit variance. A short one is repeated to fill it."""
    length = max(round(batch.framing.rate / batch.spectra.resolution), FEWEST_SAMPLES)
    signal = fft.irfft(batch.spectra.values, length)
    signal /= signal.std(axis=1, keepdims=True) + _DYNAMIC_RANGE
    return signal[:, np.arange(batch.framing.window or length) % length]
