"""Slow signals that carry the shaft's lines: the vibration's low end, and its bands' envelopes."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from bjax.dsp.spectra import TINY, local_median, power

#: Samples of a trace in one frame, whatever the frame's length in seconds.
FRAME = 512
#: The bins of a frame that are used. A changing speed smears those above within the frame.
BINS = 224
# As shares of the sample rate. Wide, as a frame is too short to gain from a narrow band.
_BANDS = ((0.03, 0.2), (0.2, 0.45))
_FLOOR_BINS = 32  # Wider than a line that a fast run-up smears within one frame.
_TONE_CEILING = 3  # times the floor; taller tones would beat with each other in the envelope
_LOG_OFFSET = 0.5  # of the mean: faint modulation passes as it is, and a knock weighs little
_RESONANCE_BINS = (
    5  # A floor this fine levels a sharp resonance, which would pass for a fixed line.
)
_EMPTY = 0.02  # of the mean floor; below it a trace holds only the errors of resampling


def line_traces(samples: np.ndarray, frames: int) -> np.ndarray:
    """(channels, ..., samples) that last `frames` frames, as (traces, ..., frames * FRAME)."""
    centred = samples - samples.mean(axis=-1, keepdims=True)
    centred /= centred.max(axis=-1, keepdims=True) + np.finfo(centred.dtype).tiny
    n, length = samples.shape[-1], frames * FRAME
    values = fft.rfft(centred.astype(np.float32, copy=False))[..., : int(_BANDS[-1][1] * n)]
    magnitude = np.abs(values)
    floor = local_median(magnitude, _FLOOR_BINS * frames)
    low = values[..., : BINS * frames]
    resonances = local_median(magnitude[..., : BINS * frames], _RESONANCE_BINS * frames)
    traces = [fft.irfft(low * (1 / resonances), length)]
    values *= 1 / np.maximum(floor, magnitude * (1 / _TONE_CEILING))
    for first, last in _BANDS:
        band = values[..., int(first * n) : int(last * n)]
        fold = fft.next_fast_len(-(-band.shape[-1] // length))
        squared = power(fft.ifft(band, fold * length))
        envelope = np.einsum("...sf->...s", squared.reshape(*band.shape[:-1], length, fold))
        envelope *= 1 / (envelope.mean(axis=-1, keepdims=True) + TINY)
        envelope = np.log(envelope + _LOG_OFFSET)
        traces.append(envelope - envelope.mean(axis=-1, keepdims=True))
    return np.concatenate(traces)


def frame_spectra(traces: np.ndarray, length: int, hop: int) -> np.ndarray:
    """(traces, samples) to the (traces, frames, bins) complex spectra of Hann frames."""
    frames = sliding_window_view(traces, length, axis=-1)[:, ::hop]
    taper = np.sin(np.arange(length, dtype=np.float32) * np.float32(np.pi / length)) ** 2
    return fft.rfft(frames * taper)[..., : BINS * length // FRAME]


def floor_of(powers: np.ndarray) -> np.ndarray:
    """The median beside each bin of each frame."""
    floor = local_median(powers, _FLOOR_BINS)
    return floor + _EMPTY * floor.mean(axis=-1, keepdims=True)


def read_between(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The last axis at fractional `places`, on straight lines between its points."""
    whole = np.minimum(places.astype(np.intp), values.shape[-1] - 2)
    before = values.take(whole, axis=-1)
    return before + (values.take(whole + 1, axis=-1) - before) * (places - whole).astype(np.float32)


def moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """Over `reach` points either way along the last axis, which is mirrored at its ends."""
    padded = np.concatenate([values[..., reach::-1], values, values[..., : -reach - 1 : -1]], -1)
    sums, width = np.cumsum(padded, axis=-1), 2 * reach + 1
    return (sums[..., width:] - sums[..., :-width]) * (1 / width)
