"""One exponent that makes probabilities as sure as they proved to be out of fold."""

from __future__ import annotations

import numpy as np
from scipy.special import softmax

_EXPONENTS = np.geomspace(0.5, 4, 37)


def sharpen(probabilities: np.ndarray, exponent: float) -> np.ndarray:
    return softmax(exponent * np.log(probabilities.astype(np.float64) + 1e-4), axis=-1)


def best_exponent(probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The least weighted log loss. One answer in 200 is taken as wrong, so none is ever certain."""
    n_classes = probabilities.shape[1]
    targets = 0.995 * np.eye(n_classes)[labels] + 0.005 / n_classes
    losses = [
        -weights @ (targets * np.log(sharpen(probabilities, exponent))).sum(axis=1)
        for exponent in _EXPONENTS
    ]
    return float(_EXPONENTS[np.argmin(losses)])
