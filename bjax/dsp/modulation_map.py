"""One channel's spectrum and modulation map, averaged over stretches of its whole length."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from bjax.dsp.modulation import POINTS_A_BIN, Demodulation, Envelopes, band_tree, demodulate
from bjax.dsp.spectra import hann_power, local_median, median
from bjax.dsp.speed.motion import Motion
from bjax.dsp.stretches import batches, stretch_spectra
from bjax.parallel import map_anywhere

#: Turns in a stretch. Finer than 1/32 of an order, slip and a wandering speed only smear a line.
TURNS = 32
#: Above this share of the sample rate, anti-alias filters leave little.
BAND_SHARE = 0.45
#: The first so many bands are the whole range and its halves.
WIDE_BANDS = 4
_LONGEST_STRETCH = 2**22  # samples; bounds the memory of a very slow shaft
_NARROWEST_ORDERS = 12  # A band must span a fault's rate about twice to show it.
_MOST_HALVINGS = 64  # Narrower than this share of the range, a band holds too little noise.
_FLOOR_POINTS = 256  # four orders, so that the broad hump of a damaged ball is no part of the floor

# glibc hands freed memory back to the system until it has once freed a block this large. Faulting
# the same pages in again for each recording would add a quarter to the analysis.
np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`power` is the mean square in each Hann-windowed bin, in the signal's unit squared; it sums
    to the signal's. Bins are `step` Hz apart, at the mean speed where that changed."""

    power: np.ndarray
    step: float

    @cached_property
    def db(self) -> np.ndarray:
        """Each bin in dB over the floor beside it, and 0 below it."""
        scaled = self.power / (self.power.max() or 1)
        return 10 * np.log10(np.maximum(scaled / local_median(scaled, TURNS), 1))

    def rms(self, low: float, high: float) -> float:
        """Of the signal between two frequencies in Hz."""
        return math.sqrt(self.power[math.ceil(low / self.step) : int(high / self.step) + 1].sum())


@dataclass(frozen=True, eq=False)
class ModulationMap:
    """How deeply each carrier band is modulated at each frequency.

    Args:
        depth: (bands, points), the amplitude of the log squared envelope's lines. Faint modulation
            of a band's power by a tenth reads about 0.07.
        db: (bands, points), the same in dB over the floor beside it, and 0 below it.
        step: Hz between points, at the mean speed where that changed.
        bands: (bands, 2), each one's edges in Hz.
        kurtosis: (bands,), of the envelope in the median stretch: 2 for noise.
        averages: How many independent stretches are behind it.
    """

    depth: np.ndarray
    db: np.ndarray
    step: float
    bands: np.ndarray
    kurtosis: np.ndarray
    averages: float

    @property
    def highest(self) -> float:
        """The highest modulation frequency, in Hz."""
        return self.db.shape[1] * self.step

    @cached_property
    def drift(self) -> float:
        """The depth of slow, random changes in a wide band's level, up to a quarter of an order."""
        return float((self.depth[:WIDE_BANDS, 2 : TURNS // 2] ** 2).mean(axis=1).max() ** 0.5)

    @cached_property
    def best_db(self) -> np.ndarray:
        """(points,): the level in whichever band shows it best."""
        return self.db.max(axis=0)

    @cached_property
    def wide_db(self) -> np.ndarray:
        """(points,): the mean level of the wide bands, which impacts modulate together."""
        return self.db[:WIDE_BANDS].mean(axis=0)


def map_modulation(
    samples: np.ndarray,
    fs: float,
    motion: Motion,
    shaft_hz: float,
    highest_hz: float,
    jobs: int = 1,
) -> tuple[Spectrum, ModulationMap]:
    """Of (samples,) at `fs` Hz, up to `highest_hz`. A rough `shaft_hz` sets the resolution.

    `jobs` threads share a long recording, and do not change the result.
    """
    running = len(samples) if motion.steady else max(2, int(motion.even_times[-1] * fs))
    length = min(round(fs * TURNS / shaft_hz), running, _LONGEST_STRETCH)
    length = fft.prev_fast_len(max(length, 16), real=True)
    resolution, n_bins = fs / length, int(BAND_SHARE * length)
    n_points = POINTS_A_BIN * max(4, min(int(highest_hz / resolution), n_bins))
    narrowest = max(_NARROWEST_ORDERS * shaft_hz / resolution, n_bins / _MOST_HALVINGS, 16)
    bands = band_tree(n_bins, int(narrowest))
    # A twentieth of a stretch is not worth another one.
    count = max(1, math.ceil(running / length - 0.05))
    starts = np.linspace(0, max(running - length, 0), count).astype(int)

    scale = max(abs(float(samples.max())), abs(float(samples.min()))) or 1.0

    def analyse(some: np.ndarray) -> tuple[np.ndarray, Envelopes]:
        by_time, by_angle, size, steps = stretch_spectra(samples, fs, motion, some, length, scale)
        # A frame lasts as long as its turns took, and the same hertz are then other bins.
        stretch = size / length
        shifted = [(int(start * stretch), max(2, int(width * stretch))) for start, width in bands]
        in_band = by_time[:, : shifted[0][1] + 1]
        envelopes = demodulate(in_band, shifted, n_points, Demodulation(), steps, summed=True)
        return hann_power(by_angle)[:, 1:-1].sum(axis=0), envelopes

    spectrum = np.zeros(length // 2)
    squares, kurtosis = np.zeros((len(bands), n_points), np.float32), []
    for powers, envelopes in map_anywhere(analyse, batches(starts, length, motion), jobs=jobs):
        spectrum[1:] += powers
        squares += envelopes.power[0]
        kurtosis.append(envelopes.kurtosis)

    squares /= count
    edges = np.array([(start, start + width) for start, width in bands])
    spectrum *= 2 * (scale / length) ** 2 / count
    return Spectrum(spectrum, resolution), ModulationMap(
        np.sqrt(squares),
        _over_floor(squares, POINTS_A_BIN * (edges[:, 1] - edges[:, 0])),
        resolution / POINTS_A_BIN,
        edges * resolution,
        median(np.concatenate(kurtosis)),
        max(1.0, running / length),
    )


def _over_floor(squares: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """In dB. Each band has a floor only as far as it is wide."""
    ratios, widths = np.ones_like(squares), np.minimum(widths, squares.shape[1])
    for width in set(widths.tolist()):
        rows = np.flatnonzero(widths == width)
        inside = squares[rows, :width]
        ratios[rows, :width] = inside / local_median(inside, _FLOOR_POINTS)
    return 10 * np.log10(np.maximum(ratios, 1, out=ratios), out=ratios)
