"""One exponent that makes a recording's probabilities as sure as they proved to be out of fold."""

from __future__ import annotations

import numpy as np
from scipy.special import softmax

from bjax.views.weights import balancing_weights

_EXPONENTS = np.geomspace(0.5, 4, 37)  # from half as sure to four times, in steps of 6%
_LEAST_PROBABILITY = 1e-4  # so that a zero has a logarithm
_LEAST_ERROR_RATE = 0.005  # However many recordings were right, the next may be mislabelled.


def sharpen(probabilities: np.ndarray, exponent: float) -> np.ndarray:
    """(..., classes) probabilities to this power, scaled to sum to 1 again."""
    logs = np.log(probabilities.astype(np.float64) + _LEAST_PROBABILITY)
    return softmax(exponent * logs, axis=-1)


def best_exponent(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The least log loss of (recordings, classes) probabilities, with classes weighed alike.

    As in Platt's method, a few right answers do not earn certainty: one more is taken as wrong.
    """
    weights, rows = balancing_weights(labels), np.arange(len(labels))
    doubt = max(_LEAST_ERROR_RATE, 1 / (len(labels) + 2))

    def loss(exponent: float) -> float:
        logs = np.log(sharpen(probabilities, exponent))
        return -weights @ ((1 - doubt) * logs[rows, labels] + doubt * logs.mean(axis=1))

    return float(min(_EXPONENTS, key=loss))
