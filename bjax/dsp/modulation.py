"""Demodulation in a tree of carrier bands: how fast, and how deeply, each band's level varies."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.envelopes import add_lines, resample_by_angle, take_logarithm
from bjax.dsp.spectra import hann_power, local_median, power
from forest_numba.jit import kernel

#: Envelope spectra have two points a bin, so that a line between bins keeps its height.
POINTS_A_BIN = 2
#: (first bin, width in bins) of a carrier band.
Band = tuple[int, int]


@dataclass(frozen=True)
class Demodulation:
    """The constants of demodulation. A saved model carries its own.

    Args:
        tone_ceiling: Tones are cut down to this many times the floor beside them.
        tone_bins: That floor is the median of so many bins: two shaft orders, which is wider than
            a tone and narrower than the sharpest resonance.
        tilt_blocks: The spectrum is levelled in so many blocks, so that quiet stretches of it count
            and a sharp resonance still leads its band.
        log_offset: Added to the squared envelope, of mean 1, before its logarithm. Faint modulation
            passes as it is, and a stray knock weighs little.
        edge_share: So much of each end of an envelope is left out: cutting a strong tone off makes
            a click there.
    """

    tone_ceiling: float = 2.0
    tone_bins: int = 64
    tilt_blocks: int = 16
    log_offset: float = 0.3
    edge_share: float = 0.02


class Envelopes(NamedTuple):
    """`power` is (rows, bands, points), the squared depth at half cycles a frame; it is 0 past a
    band's width. `kurtosis` is (rows, bands), that of each envelope: 2 for noise."""

    power: np.ndarray
    kurtosis: np.ndarray


def band_tree(n_bins: int, narrowest: int, most: int = 11) -> list[Band]:
    """The whole range, then half-overlapping halves, quarters and so on, to `narrowest` bins.

    Each width keeps its lowest `most` bands, as resonances grow wider with their frequency.
    """
    bands, width = [(0, n_bins)], n_bins // 2
    while width >= narrowest:
        starts = range(0, n_bins - width + 1, width // 2)[:most]
        bands += [(start, width) for start in starts]
        width //= 2
    return bands


def whiten(values: np.ndarray, constants: Demodulation) -> np.ndarray:
    """Level (rows, bins) spectra and cut their tones down to the floor. Phases are kept.

    A strong tone has wide skirts, which would pass for a resonance and beat with other tones'.
    A Hann window has none, so the floor is taken under one, and what it does not show is damped.
    """
    values = np.ascontiguousarray(values, np.complex64)
    windowed, whitened = np.sqrt(hann_power(values)), np.empty_like(values)
    floor = local_median(windowed, constants.tone_bins)
    tilt = local_median(floor, max(1, values.shape[1] // constants.tilt_blocks))
    _damp(values, windowed, np.float32(constants.tone_ceiling) * floor, tilt, whitened)
    return whitened


@kernel
def _damp(
    values: np.ndarray,
    windowed: np.ndarray,
    ceilings: np.ndarray,
    tilt: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(values)):
        for at in range(values.shape[1]):
            real, imag, ceiling = values[row, at].real, values[row, at].imag, ceilings[row, at]
            magnitude = math.sqrt(real * real + imag * imag)
            # as much as noise and lines ever differ
            genuine = max(np.float32(2) * windowed[row, at], np.float32(1.5) * ceiling)
            gain = ceiling / max(ceiling, magnitude) * genuine / max(genuine, magnitude)
            gain /= tilt[row, at]
            out[row, at] = complex(real * gain, imag * gain)


def demodulate(
    values: np.ndarray,
    bands: list[Band],
    n_points: int,
    constants: Demodulation,
    even_steps: np.ndarray | None = None,
    summed: bool = False,
) -> Envelopes:
    """Spectra of the log envelope of each band of (rows, bins) complex spectra.

    `even_steps` is (rows, knots): where in each frame, from 0 to 1, the shaft passes equal steps
    of angle. Bands are cut in hertz, where resonances stay, and envelopes are then resampled by
    angle, where lines stay. If `summed`, the power has one row, the sum of all.
    """
    whitened = whiten(values, constants)
    rows, n_out = len(values), n_points // POINTS_A_BIN + 1
    powers = np.zeros((1 if summed else rows, len(bands), POINTS_A_BIN * n_out), np.float32)
    kurtosis = np.empty((rows, len(bands)), np.float32)
    for width in dict.fromkeys(width for _, width in bands):
        numbers = [i for i, band in enumerate(bands) if band[1] == width]
        # So many samples keep the squared envelope's aliases above the points that are kept.
        kept = min(n_out, width)
        cut = np.zeros((rows, len(numbers), fft.next_fast_len(width + kept, True)), np.complex64)
        for at, number in enumerate(numbers):
            cut[:, at, :width] = whitened[:, bands[number][0] : bands[number][0] + width]
        squared = power(fft.ifft(cut, overwrite_x=True))
        if even_steps is not None:
            resample_by_angle(squared, even_steps)
        edge = int(constants.edge_share * squared.shape[-1])
        kurtosis[:, numbers], inside = take_logarithm(squared, edge, constants.log_offset)
        if even_steps is not None:  # A level that rises with the speed is no modulation.
            ramp = np.arange(inside.shape[-1], dtype=np.float32) - (inside.shape[-1] - 1) / 2
            inside -= (inside @ ramp)[..., None] * (ramp / (ramp @ ramp))
        add_lines(fft.rfft(squared), kept, 2 / inside.shape[-1], np.array(numbers), powers)
    return Envelopes(powers[..., :n_points], kurtosis)
