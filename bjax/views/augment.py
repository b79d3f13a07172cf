"""Augmentation: a training window as it might have been measured on another day or mounting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.spectra import Spectra, local_median, unit_power


class Augmentation(NamedTuple):
    """What is drawn for one augmented window.

    `shortest` is the least share of the window kept, `speed` the most that time is stretched,
    `path_db` the spread of a smooth change in the transfer path, `snr_db` the range of white
    noise. `interference` adds modulation that is not the bearing's. `blind` withholds speed and
    geometry, and `unitless` the unit.
    """

    shortest: float = 1.0
    speed: float = 0.0
    path_db: float = 0.0
    interference: bool = False
    snr_db: tuple[float, float] | None = None
    blind: bool = False
    unitless: bool = False


_USUAL_SHAFT_HZ = 25.0  # a four-pole motor
UNCHANGED = Augmentation()
# Each teaches one or two things that change in service; together they were the best on the tasks.
AUGMENTATIONS = (
    Augmentation(shortest=0.35, speed=0.02),
    Augmentation(speed=0.02, snr_db=(10, 30)),
    Augmentation(snr_db=(-7, 10)),
    Augmentation(snr_db=(-8, 2)),
    Augmentation(speed=0.02, path_db=4, unitless=True),
    Augmentation(shortest=0.4, speed=0.02, path_db=4, snr_db=(10, 30)),
    Augmentation(speed=0.02, interference=True),
    Augmentation(shortest=0.4, path_db=4, interference=True),
    Augmentation(speed=0.02, snr_db=(0, 40), blind=True, unitless=True),
)


def disturb(
    spectra: Spectra, change: Augmentation, shaft: np.ndarray | None, rng: np.random.Generator
) -> Spectra:
    """Apply the parts of `change` that act on the spectrum. `shaft` is (rows,), in Hz."""
    values = spectra.values
    if change.path_db:
        values = unit_power(values * _path_gain(values.shape, change.path_db, rng))
    if change.interference:
        floor = local_median(np.abs(values), spectra.n_bins // 16)
        values = unit_power(values + floor * _interference(spectra, shaft, rng))
    if change.snr_db:
        level = 10 ** (-_uniform(rng, *change.snr_db, len(values)) / 20)
        values = unit_power(values + level * _white(values.shape, rng))
    return Spectra(values, spectra.resolution)


def _uniform(rng: np.random.Generator, low: float, high: float, rows: int) -> np.ndarray:
    return rng.uniform(low, high, (rows, 1)).astype(np.float32)


def _white(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Complex noise of power 1."""
    parts = rng.standard_normal((shape[0], 2 * shape[1]), np.float32)
    return (parts * 0.5**0.5).view(np.complex64)


def _path_gain(shape: tuple[int, ...], spread_db: float, rng: np.random.Generator) -> np.ndarray:
    ripples = np.arange(1, 7, dtype=np.float32)[:, None]
    shapes = np.cos(ripples * np.linspace(0, np.pi, shape[1], dtype=np.float32)) / ripples
    weights = rng.standard_normal((shape[0], len(ripples)), np.float32)
    return np.exp(np.einsum("rk,kb->rb", weights * (spread_db / 8.686), shapes))


def _interference(
    spectra: Spectra, shaft: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Noise in one band that pulses at a shaft harmonic or at any rate, as a gear's does."""
    rows, n_bins = spectra.values.shape
    order = np.where(
        rng.random((rows, 1)) < 0.4,
        rng.choice([1, 1, 2, 2, 4, 6], (rows, 1)),
        1.5 * 10 ** rng.random((rows, 1)),
    )
    shaft_hz = _USUAL_SHAFT_HZ if shaft is None else shaft[:, None]
    cycles = (order * shaft_hz / spectra.resolution).astype(np.float32)
    length = fft.next_fast_len(n_bins)
    phase = cycles * np.linspace(0, 2 * np.pi, length, endpoint=False, dtype=np.float32)
    pulses = np.exp(_uniform(rng, 0.3, 3, rows) * (np.cos(phase) - 1))
    noise = unit_power(fft.fft(pulses * _white((rows, length), rng))[:, :n_bins])
    off_centre = np.linspace(0, 1, n_bins, dtype=np.float32) - _uniform(rng, 0, 1, rows)
    shape = np.exp(-np.minimum((off_centre / _uniform(rng, 0.08, 0.5, rows)) ** 2, 30))
    return noise * (shape * _uniform(rng, 0.3, 1.5, rows))
