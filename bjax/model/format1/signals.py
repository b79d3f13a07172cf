"""Format 1's spectra and envelopes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from bjax.machine.geometry import FaultOrders

FEWEST_SAMPLES = 256
TINY = 1e-12
TONE_CEILING = 2.0
SLIP = 0.06
HIGHEST_ORDER = 16
SEARCHED_BAND = 1 / 6
BANDS = (
    *((0.06, 1.0), (0.06, 0.53), (0.295, 0.765), (0.53, 1.0)),
    *((0.06, 0.295), (0.295, 0.53), (0.53, 0.765), (0.765, 1.0)),
)


def power(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def _spectra(frames: np.ndarray, fs: float, band: float) -> np.ndarray:
    highest, lowest = frames.max(axis=1, keepdims=True), frames.min(axis=1, keepdims=True)
    span = np.where(highest > lowest, highest - lowest, 1)
    scaled = ((frames - lowest) / span).astype(np.float32, copy=False)
    scaled -= scaled.mean(axis=1, keepdims=True)
    if edge := frames.shape[1] // 100:
        fade = np.sin(np.pi / 2 * (np.arange(edge, dtype=np.float32) + 0.5) / edge) ** 2
        scaled[:, :edge] *= fade
        scaled[:, -edge:] *= fade[::-1]
    length = max(frames.shape[1], FEWEST_SAMPLES)
    values = fft.rfft(scaled, length)[:, : max(round(band * length / fs), FEWEST_SAMPLES // 4)]
    return values * (power(values).mean(axis=-1, keepdims=True) + TINY) ** -0.5


def _local_median(values: np.ndarray, width: int) -> np.ndarray:
    *leading, length = values.shape
    width = min(width, length)
    blocks = values[..., : length // width * width].reshape(*leading, -1, width)
    knots = np.sort(blocks, axis=-1)[..., width // 2]
    padded = np.concatenate([knots[..., :1], knots, knots[..., -1:], knots[..., -1:]], axis=-1)
    ramp = np.arange(width, dtype=knots.dtype) / width
    lines = padded[..., :-1, None] + np.diff(padded)[..., None] * ramp
    return lines.reshape(*leading, -1)[..., width // 2 :][..., :length] + TINY


@dataclass
class Windows:
    """`frames` (rows, samples) at `fs` Hz, as a model of `rate` Hz and `window` samples sees them.

    `shaft` is in Hz. Envelope spectra have their points `step` Hz apart.
    """

    frames: np.ndarray
    fs: float
    rate: float
    window: int | None
    shaft: float | None
    orders: FaultOrders | None

    def __post_init__(self) -> None:
        self.model_band = 0.4 * self.rate
        self.spectra = _spectra(self.frames, self.fs, min(self.model_band, 0.4 * self.fs))
        self.resolution = self.fs / max(self.frames.shape[1], FEWEST_SAMPLES)
        self.band = self.spectra.shape[1] * self.resolution
        self.step = self.resolution / 2
        top = max([HIGHEST_ORDER, *(4 * order for order, _ in self.families)])
        highest = max((self.shaft or 0) * top * (1 + 2 * SLIP), SEARCHED_BAND * self.band)
        self.n_points = int(min(highest, self.band) / self.step)

    @property
    def families(self) -> list[tuple[float, float]]:
        """Each fault's order, and the spacing of its sidebands."""
        if not self.orders:
            return []
        bpfo, bpfi, bsf, ftf = self.orders
        return [(bpfo, 1.0), (bpfi, 1.0), (2 * bsf, ftf), (ftf, 0.0)]

    def _squared_envelope(self, values: np.ndarray, band: tuple[float, float]) -> np.ndarray:
        low, high = (int(share * values.shape[1]) for share in band)
        length = fft.next_fast_len(max(high - low, self.n_points + 1), real=True)
        squared = power(fft.ifft(values[:, low:high], length)) + TINY**2
        return squared / squared.mean(axis=1, keepdims=True)

    def _spectrum_of(self, envelope: np.ndarray) -> np.ndarray:
        length = envelope.shape[1]
        centred = envelope - envelope.mean(axis=1, keepdims=True)
        return np.abs(fft.rfft(centred, 2 * length)[:, : self.n_points]) / length

    @cached_property
    def levels(self) -> np.ndarray:
        """Log envelope lines over their floor, (points, bands, rows)."""
        magnitude = np.abs(self.spectra)
        floor = _local_median(magnitude, magnitude.shape[1] // 16)
        whitened = self.spectra * (1 / np.maximum(floor, magnitude / TONE_CEILING))
        envelopes = (np.log(self._squared_envelope(whitened, band) + 0.05) for band in BANDS)
        amplitude = np.stack([self._spectrum_of(envelope) for envelope in envelopes], axis=1)
        levels = np.log(np.maximum(amplitude / _local_median(amplitude, 96), 1))
        return np.ascontiguousarray(levels.T)

    @cached_property
    def mean_levels(self) -> np.ndarray:
        return self.levels.mean(axis=1)

    @cached_property
    def plain_envelope(self) -> np.ndarray:
        plain = np.sqrt(self._squared_envelope(self.spectra, BANDS[0]))
        return plain / plain.mean(axis=1, keepdims=True)

    @cached_property
    def depths(self) -> np.ndarray:
        return np.log(self._spectrum_of(self.plain_envelope) + 1e-6).T
