"""Windows of one length, with the steps that several views share done once.

Curves are (rows, points), with points `step` Hz apart. Where the speed changes they are by angle,
and a frequency is that at the window's mean speed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
from scipy import fft

from bjax.dsp.modulation import POINTS_A_BIN, band_tree, demodulate
from bjax.dsp.spectra import TINY, Spectra, local_median, power
from bjax.machine.geometry import FaultOrders
from bjax.views.windows import Framing

T = TypeVar("T")
#: The share of the band limit that is searched for modulation, whatever the speed.
SEARCHED_SHARE = 1 / 6
_NARROWEST_SHARE = 4  # Narrower carrier bands add more noise than lines in a window this short.
_ENVELOPE_FLOOR_POINTS = 96  # wider than a line with its skirt, narrower than the floor's slope
_TONE_FLOOR_POINTS = 64  # about an order: the raw spectrum's floor bends sooner
_OVERSAMPLING = 4  # before straight lines are drawn between samples


@dataclass
class Batch:
    """A row is one channel of one window.

    Args:
        spectra: The rows' spectra, without their gain.
        framing: The model's preprocessing.
        shaft: (rows,) mean speeds in Hz, if known.
        confirmed: Whether those speeds were measured, not merely stated.
        orders: The bearing's, if known.
        reach: The highest modulation frequency that the speed and the bearing call for, in Hz.
        even_steps: (rows, knots) as `demodulate` takes them, if the speed changes.
        velocities: (rows, bins) spectra of velocity amplitude in m/s, if the unit is known.
    """

    spectra: Spectra
    framing: Framing
    shaft: np.ndarray | None = None
    confirmed: bool = False
    orders: FaultOrders | None = None
    reach: float = 0.0
    even_steps: np.ndarray | None = None
    velocities: np.ndarray | None = None
    steps: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def step(self) -> float:
        return self.spectra.resolution / POINTS_A_BIN

    @property
    def n_points(self) -> int:
        highest = min(max(self.reach, SEARCHED_SHARE * self.spectra.band), self.spectra.band)
        return int(highest / self.step) - POINTS_A_BIN

    @cached_property
    def levels(self) -> np.ndarray:
        """(rows, bands, points): the log of each carrier band's envelope lines over their floor."""
        n_bins = self.spectra.n_bins
        bands = band_tree(n_bins, max(n_bins // _NARROWEST_SHARE, self.n_points // POINTS_A_BIN))
        squares = demodulate(
            self.spectra.values, bands, self.n_points, self.framing.demodulation, self.even_steps
        ).power
        return _log_over_floor(np.sqrt(squares), _ENVELOPE_FLOOR_POINTS)

    @cached_property
    def mean_levels(self) -> np.ndarray:
        """`levels`, over all carrier bands."""
        return self.levels.mean(axis=1)

    @cached_property
    def plain_envelope(self) -> np.ndarray:
        """(rows, samples): the envelope as measured, not whitened, with mean 1."""
        lowest = self.spectra.n_bins // 16  # Below it lie the shaft's tones.
        values = self.spectra.values[:, lowest:]
        length = fft.next_fast_len(max(values.shape[1], self.n_points + 2), real=True)
        plain = np.abs(fft.ifft(values, length)) + TINY
        return plain / plain.mean(axis=1, keepdims=True)

    @cached_property
    def depths(self) -> np.ndarray:
        """Log depth of the plain envelope's modulation. Unlike a level, it holds at any speed."""
        envelope = self._by_angle(self.plain_envelope) - 1
        length = envelope.shape[1]
        lines = fft.rfft(envelope, POINTS_A_BIN * length)[:, : self.n_points]
        return np.log(np.abs(lines) / length + 1e-6)

    @cached_property
    def tones(self) -> np.ndarray:
        """The raw spectrum's amplitude, against the RMS of its bins."""
        return self.amplitudes(self.spectra.values)

    @cached_property
    def tone_levels(self) -> np.ndarray:
        """The log of `tones` over their floor."""
        return _log_over_floor(self.tones, _TONE_FLOOR_POINTS)

    def amplitudes(self, values: np.ndarray) -> np.ndarray:
        """The low end of (rows, bins) spectra as a curve, under a Hann window."""
        n_bins = self.n_points // POINTS_A_BIN + 1
        low = values[:, :n_bins]
        if self.even_steps is not None:
            signal = fft.irfft(low, fft.next_fast_len(2 * _OVERSAMPLING * n_bins, real=True))
            low = fft.rfft(self._by_angle(signal))[:, :n_bins]
        low = np.hstack([zeros := np.zeros_like(low[:, :1]), low, zeros])
        curve = np.empty((len(low), POINTS_A_BIN * n_bins), np.float32)
        # The window is three taps in frequency. A tone between bins shows in both, opposed.
        curve[:, ::2] = power(low[:, 1:-1] - 0.5 * (low[:, :-2] + low[:, 2:]))
        curve[:, 1::2] = power(low[:, 2:] - low[:, 1:-1]) * (np.pi / 4) ** 2
        return np.sqrt(curve[:, : self.n_points])

    def _by_angle(self, signals: np.ndarray) -> np.ndarray:
        if self.even_steps is None:
            return signals
        shares = np.arange(signals.shape[1]) / signals.shape[1]
        knots = np.linspace(0, 1, self.even_steps.shape[1])
        rows = zip(signals, self.even_steps, strict=True)
        return np.array(
            [np.interp(np.interp(shares, knots, at), shares, x) for x, at in rows], "f4"
        )


def _log_over_floor(amplitudes: np.ndarray, width: int) -> np.ndarray:
    """Along the last axis, and 0 below the floor."""
    ratios = local_median(amplitudes, width)
    np.maximum(np.divide(amplitudes, ratios, out=ratios), 1, out=ratios)
    return np.log(ratios, out=ratios)


def once_a_batch(step: Callable[[Batch], T]) -> Callable[[Batch], T]:
    """For a step that several views share."""

    @wraps(step)
    def remembered(batch: Batch) -> T:
        if step not in batch.steps:
            batch.steps[step] = step(batch)
        return batch.steps[step]

    return remembered
