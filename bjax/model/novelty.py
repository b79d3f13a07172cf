"""How unlike the training data a window's spectrum is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bjax.views.signal_views import SPECTRUM_BINS

# A machine's spectral floor keeps within 4.5 dB RMS of itself across speeds and loads; another
# machine or mounting is rarely much nearer. A floor with little relief is near any other flat one,
# so its allowance shrinks to a share of its relief, down to the 1.5 dB that chance gives.
_ALLOWANCE = (0.75, 1.5, 4.5)
_DB = 10 / np.log(10)
_MOST_REFERENCES = 1500  # cover a machine's states, and keep the file and the search small
# The standard deviations that white noise gives one bin's power and its logarithm.
_CHANCE_POWER_SPREAD, _CHANCE_FLOOR_SPREAD = 1.0, np.pi / np.sqrt(6)
_CHANCE_MARGIN = 1.4  # Over 48 bins, noise hardly ever spreads by more than this times as much.
_TONE_SHARE = 0.01  # of the power lies beside a pure tone, at the most
_PLAINER, _PURER = 0.9, 0.1  # than any training window, by margins that chance does not give


class _Character(NamedTuple):
    """Of each row, in the channel that has most of it."""

    power_spread: np.ndarray
    floor_spread: np.ndarray
    off_peak_share: np.ndarray

    @classmethod
    def of(cls, spectra: np.ndarray) -> _Character:
        log_power, floor = np.split(spectra, 2, axis=-1)
        powers = np.sort(np.exp(log_power), axis=-1)
        off_peak = powers[..., :-2].sum(axis=-1) / powers.sum(axis=-1)
        return cls(*(each.max(axis=1) for each in (log_power.std(-1), floor.std(-1), off_peak)))


def _floors(spectra: np.ndarray) -> np.ndarray:
    floors = spectra[..., SPECTRUM_BINS:]
    return (floors - floors.mean(axis=-1, keepdims=True)).reshape(len(floors), -1)


@dataclass(frozen=True)
class Novelty:
    """Its methods take the view `coarse_spectrum`, (rows, channels, values).

    Args:
        floors: (references, channels x bins), the floors of training windows.
        plainest: The least spread of power, spread of floor and off-peak share in training.
        allowance: The share of a floor's relief that it may differ by, and its bounds in dB.
    """

    floors: np.ndarray
    plainest: np.ndarray
    allowance: np.ndarray

    @classmethod
    def fit(cls, spectra: np.ndarray, is_original: np.ndarray) -> Novelty:
        """From the training windows, both original and augmented."""
        chosen = np.random.default_rng(0).permutation(len(spectra))[:_MOST_REFERENCES]
        plainest = np.min(_Character.of(spectra[is_original]), axis=1)
        return cls(_floors(spectra[chosen]), plainest, np.array(_ALLOWANCE))

    def scores(self, spectra: np.ndarray) -> np.ndarray:
        """Each row's distance from the nearest training spectrum; above 1 is another machine's."""
        floors, (share, least, most) = _floors(spectra), self.allowance
        products = np.einsum("rb,nb->rn", floors, self.floors)
        nearest = ((self.floors**2).sum(axis=1) - 2 * products).min(axis=1) / floors.shape[1]
        relief = (floors**2).mean(axis=1)
        allowed = np.clip(share * _DB * np.sqrt(relief), least, most)
        return _DB * np.sqrt(np.maximum(nearest + relief, 0)) / allowed

    def noise_and_tone(self, spectra: np.ndarray, n_bins: np.ndarray) -> np.ndarray:
        """(rows, 2): whether each is mere white noise, or a pure tone, as no training window was.

        `n_bins` is the length of the spectrum behind each row.
        """
        seen, least = _Character.of(spectra), _Character(*self.plainest)
        chance = _CHANCE_MARGIN / np.sqrt(np.maximum(n_bins / SPECTRUM_BINS, 1))
        power_limit = np.minimum(chance * _CHANCE_POWER_SPREAD, _PLAINER * least.power_spread)
        floor_limit = np.minimum(chance * _CHANCE_FLOOR_SPREAD, _PLAINER * least.floor_spread)
        is_noise = (seen.power_spread < power_limit) | (seen.floor_spread < floor_limit)
        is_tone = seen.off_peak_share < np.minimum(_TONE_SHARE, _PURER * least.off_peak_share)
        return np.column_stack([is_noise, is_tone])
