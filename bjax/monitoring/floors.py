"""Levels that neither a tone nor a knock can move, from a few blocks of a waveform."""

from __future__ import annotations

import math

import numpy as np
from scipy import fft

from bjax.dsp.spectra import power

#: In Hz: octaves, then half octaves where housings ring.
BAND_EDGES = (10, 250, 500, 1000, 1400, 2000, 2800, 4000, 5600, 8000, 11000, 16000, 22000, 45000)
#: Stands in for a power of 0, which has no logarithm.
SILENCE = 1e-30
_BLOCKS = 8  # A knock, or three, cannot move the median of so many.
_LONGEST_BLOCK = 2**15  # samples; longer ones only cost time
_KNOCK = 4.0  # times the median block's power; a damaged bearing strikes all along
_LEAST_COVER = 0.3  # of a band, below half the sample rate
_MEAN_OVER_LOG_MEAN = math.exp(np.euler_gamma)  # of noise's power


def band_floors(samples: np.ndarray, fs: float) -> np.ndarray:
    """The mean square of the noise in each band. A mean of logarithms leaves the tones out, which
    follow load and speed; a median over blocks of time leaves knocks out."""
    length = fft.prev_fast_len(min(len(samples) // _BLOCKS, _LONGEST_BLOCK), real=True)
    starts = np.linspace(0, len(samples) - length, _BLOCKS).astype(int)
    blocks = np.array([samples[start : start + length] for start in starts], float)
    values = fft.rfft(blocks - blocks.mean(axis=1, keepdims=True))
    hann = power(0.5 * values[:, 1:-1] - 0.25 * (values[:, :-2] + values[:, 2:]))
    sums = np.cumsum(np.log(hann * (16 / 3 / length**2) + SILENCE), axis=1)
    hz = np.minimum(BAND_EDGES, fs / 2)
    edges = np.minimum(hz * length / fs, sums.shape[1] - 1).astype(int)
    usable = (np.diff(edges) >= 2) & (np.diff(hz) >= _LEAST_COVER * np.diff(BAND_EDGES))
    means = np.sort(np.diff(sums[:, edges]), axis=0) / np.maximum(np.diff(edges), 1)
    middle = means[_BLOCKS // 2 - 1 : _BLOCKS // 2 + 1].mean(axis=0)
    floors = _MEAN_OVER_LOG_MEAN * np.exp(middle) * np.diff(hz) * length / fs
    return np.where(usable, floors, np.nan)


def is_knocked(samples: np.ndarray) -> bool:
    """Whether one part is far louder than most. Differences stress the high notes of a blow."""
    powers = [np.diff(part.astype(float)).var() for part in np.array_split(samples, _BLOCKS)]
    return bool(max(powers) > _KNOCK * sorted(powers)[_BLOCKS // 2])
