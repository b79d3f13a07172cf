"""Views in orders of the shaft, which need neither its speed nor the bearing's geometry.

On a logarithmic axis of frequency another speed is only a shift. So every possible speed is
weighed by the tones at its harmonics, and the envelope spectrum is averaged over those shifts.
A known speed only narrows the scan.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

from bjax.views.batch import Batch, once_a_batch
from bjax.views.peaks import HARMONICS, peak_near

LOWEST_ORDER, HIGHEST_ORDER = 0.25, 16
_STEPS = 48  # an octave: 1.5% each, about a bearing's slip
#: Where the order spectrum's values start, in steps: coarsely up to order 2, where no race's
#: line lies, and then finely enough to tell the faults of any one bearing apart.
_ORDER_STARTS = np.r_[0 : 3 * _STEPS : 12, 3 * _STEPS : 6 * _STEPS : 4]
ORDER_EDGES = LOWEST_ORDER * 2 ** (np.append(_ORDER_STARTS, 6 * _STEPS) / _STEPS)
_SLOWEST_HZ, _OCTAVES = 5.0, 5  # With no speed, 300 to 9,600 rpm are scanned.
_KNOWN_STEPS = 3  # either side of a known speed, for a nameplate's error
_USUAL_HZ, _PRIOR = 25.0, 0.1  # a weak pull towards a four-pole motor's speed
_SHAFT_WEIGHTS = (0.6, 0.2, 0.12, 0.08)  # of its harmonics; the first is rarely missing
# A fault's lines can tower over the shaft's, above all in the envelope. Beyond these log levels a
# line is no likelier to be the shaft's, and the envelope has only a share of the say.
_TONE_CAP, _ENVELOPE_CAP, _ENVELOPE_SHARE = 2.5, 1.5, 0.3
_SKIRT_POINTS, _STEEPER = 3, 2  # A Hann window's line is a fifth as wide as a slow shaft is fast.
_EVIDENCE_POWER = 4.5  # soft enough to keep the true speed in play when a harmonic leads
_LINE_POWER = 3  # of the mean over speeds, so that a line outweighs the floor at wrong ones


class _Scan(NamedTuple):
    """Speed i of a row is `first[row] * 2 ** (i / _STEPS)` points; `weights` is (speeds, rows)."""

    first: np.ndarray
    weights: np.ndarray

    @property
    def likeliest(self) -> np.ndarray:
        return self.first * 2 ** (self.weights.argmax(axis=0) / _STEPS)


def _on_log_axis(first: np.ndarray, n_steps: int, fineness: int) -> np.ndarray:
    """(steps, fineness, rows) places that sample each step upwards from (rows,) `first`."""
    offsets = np.arange(n_steps)[:, None] + (np.arange(fineness) + 0.5) / fineness - 0.5
    return (2 ** (offsets / _STEPS)).astype(np.float32)[..., None] * first.astype(np.float32)


def _capped(levels: np.ndarray, cap: float) -> np.ndarray:
    """Lines no higher than `cap`, with steeper skirts, so that each still says just where it is."""
    points = np.arange(levels.shape[1]).repeat(len(levels)).reshape(-1, len(levels))
    tops = peak_near(levels, points, _SKIRT_POINTS).T
    return np.maximum(np.minimum(tops, cap) - _STEEPER * (tops - levels), 0)


@once_a_batch
def _scan(batch: Batch) -> _Scan:
    if batch.shaft is None:
        first, count = np.full(len(batch.spectra.values), _SLOWEST_HZ), _OCTAVES * _STEPS
    else:
        first, count = batch.shaft * 2 ** (-_KNOWN_STEPS / _STEPS), 2 * _KNOWN_STEPS + 1
    places = _on_log_axis(first / batch.step, count, 2)
    end = int(len(_SHAFT_WEIGHTS) * places.max()) + _SKIRT_POINTS + 2
    lines = _capped(batch.tone_levels[:, :end], _TONE_CAP)
    lines += _ENVELOPE_SHARE * _capped(batch.mean_levels[:, :end], _ENVELOPE_CAP)
    harmonics = peak_near(lines, np.multiply.outer(HARMONICS, places), 0)
    combs = np.einsum("h,h...", _SHAFT_WEIGHTS, harmonics)
    prior = _PRIOR * np.log(places[:, 0] * batch.step / _USUAL_HZ) ** 2
    return _Scan(first / batch.step, softmax(_EVIDENCE_POWER * (combs.max(axis=1) - prior), axis=0))


def order_spectrum(batch: Batch) -> np.ndarray:
    """The highest envelope line between each pair of ORDER_EDGES."""
    scan = _scan(batch)
    count = len(scan.weights)
    places = _on_log_axis(LOWEST_ORDER * scan.first, 6 * _STEPS + count - 1, 6)
    lines = peak_near(batch.mean_levels, places, 0).max(axis=1) * (places[:, 0] < batch.n_points)
    shifted = sliding_window_view(np.exp(_LINE_POWER * lines.T), count, axis=1)
    mean = np.einsum("ros,rs->ro", shifted, np.ascontiguousarray(scan.weights.T))
    return np.log(np.maximum.reduceat(mean, _ORDER_STARTS, axis=1)) / _LINE_POWER


def shaft_harmonics(batch: Batch) -> np.ndarray:
    """The raw spectrum at four harmonics: against the whole signal, then the floor beside them."""
    places = HARMONICS[:, None] * _scan(batch).likeliest
    heights = np.log(peak_near(batch.tones, places) + 1e-6)
    return np.vstack([heights, peak_near(batch.tone_levels, places)]).T


def levels(batch: Batch) -> np.ndarray | None:
    """The log velocity and displacement at four harmonics, in m/s and m.

    An unbalance gives the same displacement at any speed that is well above or below a resonance.
    """
    if batch.velocities is None:
        return None
    places = HARMONICS[:, None] * _scan(batch).likeliest
    velocity = peak_near(batch.amplitudes(batch.velocities), places) + 1e-12
    return np.log(np.vstack([velocity, velocity / (2 * np.pi * places * batch.step)])).T
