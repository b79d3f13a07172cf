"""How like the training data a window's spectrum is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.views.signal_views import SPECTRUM_BINS

# A machine's spectral floor keeps within about this RMS difference of itself across speeds and
# loads; another machine or mounting is rarely much nearer. A floor with little relief is near any
# other flat one, so its allowance shrinks with it.
_ALLOWED_SHARE_OF_RELIEF, _ALLOWED_DB = 0.75, (1.5, 4.5)
_DB = 10 / np.log(10)
_MOST_REFERENCES = 1500
# The standard deviations that white noise gives one bin's power and its logarithm.
_CHANCE_SPREAD = np.array([1.0, np.pi / np.sqrt(6)])
_TONE_SHARE = 0.01


def _floors(outlines: np.ndarray) -> np.ndarray:
    floors = outlines[..., SPECTRUM_BINS:]
    return (floors - floors.mean(axis=-1, keepdims=True)).reshape(len(floors), -1)


def _character(outlines: np.ndarray) -> np.ndarray:
    """(rows, 3): the spread of the power, that of the floor, the share of power beside its peak."""
    halves = outlines.reshape(*outlines.shape[:2], 2, SPECTRUM_BINS)
    powers = np.sort(np.exp(halves[:, :, 0]), axis=-1)
    beside_peak = powers[..., :-2].sum(axis=-1) / powers.sum(axis=-1)
    return np.column_stack([halves.std(axis=-1).max(axis=1), beside_peak.max(axis=1)])


@dataclass(frozen=True)
class Familiarity:
    """`floors` is (references, channels x bins); `plainest` is the least character in training.

    Outlines are the view of that name, (rows, channels, values).
    """

    floors: np.ndarray
    plainest: np.ndarray

    @classmethod
    def fit(cls, outlines: np.ndarray, n_originals: int) -> Familiarity:
        """From the training windows, which come first, and their copies."""
        chosen = np.random.default_rng(0).permutation(len(outlines))[:_MOST_REFERENCES]
        return cls(_floors(outlines[chosen]), _character(outlines[:n_originals]).min(axis=0))

    def novelty(self, outlines: np.ndarray) -> np.ndarray:
        """Each row's distance from the nearest training spectrum; above 1 is another machine's."""
        floors = _floors(outlines)
        products = np.einsum("rb,nb->rn", floors, self.floors)
        nearest = ((self.floors**2).sum(axis=1) - 2 * products).min(axis=1) / floors.shape[1]
        relief = (floors**2).mean(axis=1)
        allowed = np.clip(_ALLOWED_SHARE_OF_RELIEF * _DB * np.sqrt(relief), *_ALLOWED_DB)
        return _DB * np.sqrt(np.maximum(nearest + relief, 0)) / allowed

    def noise_and_tone(self, outlines: np.ndarray, n_bins: np.ndarray) -> np.ndarray:
        """(rows, 2): whether each is mere white noise, or a pure tone, as no training window was.

        `n_bins` is the length of the spectrum behind each row.
        """
        chance = 1.4 * _CHANCE_SPREAD / np.sqrt(np.maximum(n_bins / SPECTRUM_BINS, 1))[:, None]
        limits = np.column_stack([chance, np.full(len(chance), _TONE_SHARE)])
        is_plain = _character(outlines) < np.minimum(limits, self.plainest * [0.9, 0.9, 0.1])
        return np.column_stack([is_plain[:, :2].any(axis=1), is_plain[:, 2]])
