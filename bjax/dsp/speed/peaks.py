"""The lines that a recording's spectra and modulation maps show, for the search for its shaft."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bjax.dsp.modulation_map import ModulationMap, Spectrum
from bjax.dsp.spectra import peaks
from bjax.dsp.speed.steadiness import MAINS_DRIFT
from bjax.machine.parts import MAINS_HZ

_SLOWEST_BIN = 4  # Below it a stretch holds too few cycles to tell a line from drift.
_STRENGTH_DB = 4  # Up to here strength grows with the level, and then ever more slowly.
_WANDER = 4e-4  # of its frequency: how far a steady shaft's line strays from its mean place
_MAINS_HARMONICS = 8  # Above that, hum is faint and too many lines would pass for it.
_MAINS_SHARE = 0.4  # of its strength is left to a line that the mains could have made


class Peaks(NamedTuple):
    """(lines,) each, by rising frequency. `error` is the standard error of `hz`. `strength` is 0
    for a line that noise just reaches, 1 at 7 dB above that, and 2 at 25 dB."""

    hz: np.ndarray
    error: np.ndarray
    strength: np.ndarray

    def nearest(self, hz: np.ndarray) -> np.ndarray:
        """The number of the line that is closest to each frequency."""
        return ((self.hz[1:] + self.hz[:-1]) / 2).searchsorted(hz)

    def at(self, hz: np.ndarray, error: np.ndarray | float) -> np.ndarray:
        """The strength of the lines at these frequencies, themselves uncertain by `error`."""
        line = self.nearest(hz)
        misfit = (self.hz[line] - hz) ** 2 / (self.error[line] ** 2 + error**2)
        return self.strength[line] / (1 + (misfit / 6) ** 2)

    def strongest(self, count: int, below: float = np.inf) -> np.ndarray:
        """The numbers of so many lines, by rising frequency."""
        return np.sort((-self.strength * (self.hz < below)).argsort()[:count])

    def only(self, numbers: np.ndarray) -> Peaks:
        return Peaks(*(values[numbers] for values in self))


def spectrum_peaks(spectra: Sequence[Spectrum], averages: float, highest: float) -> Peaks:
    """The tones of any channel, up to `highest` Hz, in spectra of so many averaged stretches."""
    step = spectra[0].step
    db = reduce(np.maximum, [spectrum.db[: int(highest / step)] for spectrum in spectra])
    places, heights = peaks(db, noise := 3 + 5.5 / averages**0.5)
    return _weighed(places * step, heights, heights - noise, step, averages, mains_multiple=1)


def envelope_peaks(maps: Sequence[ModulationMap]) -> Peaks:
    """The lines of any channel's modulation, in the wide bands or in the best one."""
    step, averages = maps[0].step, maps[0].averages
    wide = reduce(np.maximum, [found.wide_db for found in maps])
    best = reduce(np.maximum, [found.best_db for found in maps])
    # The best of some thirty bands is higher in noise than the mean of four.
    excess = np.maximum(wide - 2 - 4.5 / averages**0.5, best - 3 - 8.5 / averages**0.5)
    places, heights = peaks((wide + best) / 2, 0)
    points = np.rint(places).astype(np.intp)
    # Stretches are not tapered, so a tall line has side lobes within two bins.
    around = (wide + best).take(points + np.arange(-4, 5)[:, None], mode="clip").max(axis=0)
    kept = (excess[points] > 0) & (2 * heights >= around)
    return _weighed(places[kept] * step, heights[kept], excess[points[kept]], 2 * step, averages, 2)


def _weighed(
    hz: np.ndarray,
    db: np.ndarray,
    excess_db: np.ndarray,
    bin_hz: float,
    averages: float,
    mains_multiple: int,
) -> Peaks:
    """The mains hum at multiples of their frequency, and modulate at multiples of twice that."""
    error = np.hypot(bin_hz * (0.025 + 0.5 * 10 ** (-db / 20) / averages**0.25), _WANDER * hz)
    hums = np.outer(MAINS_HZ, np.arange(mains_multiple, _MAINS_HARMONICS + 1, mains_multiple))
    humming = np.abs(hz - hums.reshape(-1, 1)) < np.hypot(MAINS_DRIFT * hz, error)
    strength = np.log1p(excess_db / _STRENGTH_DB) * np.where(humming.any(axis=0), _MAINS_SHARE, 1)
    kept = hz > _SLOWEST_BIN * bin_hz
    # A line of no strength stands first, so that there is always a nearest one.
    firsts = ((bin_hz, hz), (bin_hz, error), (0.0, strength))
    return Peaks(*(np.concatenate([[first], values[kept]]) for first, values in firsts))
