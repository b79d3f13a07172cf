"""A small model of the envelope's lines alone, which has more say the stranger a spectrum is.

A learner tells one machine's bearings apart partly by their resonances, which mislead on any
other. Where the lines lie carries over, and a linear model of a few numbers cannot memorise much.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from bjax.views.envelope_views import LEAD_COLUMNS, LINE_ROWS
from bjax.views.table import Table
from bjax.views.weights import balancing_weights

# Rows: novelties, and the guide's share of the answer at each. Spectra of the training machine
# lie under the first, and other machines' over the second.
_SAY = ((0.7, 1.0), (0.3, 0.9))
_LEAST_PROBABILITY = 1e-3  # so that a learner's zero is no veto
_MOST_ROWS_A_CLASS = 400  # are plenty for so few weights


def _leads(fault_lines: np.ndarray) -> np.ndarray:
    """How far each of LINE_ROWS leads the rival faults, over all channels."""
    lines = fault_lines.reshape(*fault_lines.shape[:2], len(LINE_ROWS), -1)
    return lines[..., LEAD_COLUMNS].mean(axis=(1, 3))


def _orders(order_spectrum: np.ndarray) -> np.ndarray:
    """How far each order from 2 up lies below the strongest of them, over all channels."""
    fine = order_spectrum[..., 12:].mean(axis=1)
    return fine - fine.max(axis=1, keepdims=True)


class _Source(NamedTuple):
    features: Callable[[np.ndarray], np.ndarray]
    ridge: float  # against the mean loss; more features need more


# By view, the better first: leads hold for any bearing, and orders for the one trained on.
_SOURCES = {"fault_lines": _Source(_leads, 0.01), "order_spectrum": _Source(_orders, 0.1)}


def _softmax_regression(x: np.ndarray, labels: np.ndarray, ridge: float) -> np.ndarray:
    """Weights (features + 1, classes), the bias last, with every class weighing the same.

    scikit-learn's has no way to set the ridge that all its supported releases accept quietly.
    """
    from scipy.optimize import minimize

    x, rows = np.column_stack([x, np.ones(len(x))]), np.arange(len(x))
    shares = balancing_weights(labels) / len(x)
    ridges = np.append(np.full(x.shape[1] - 1, ridge), 0)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(x.shape[1], -1)
        logs = log_softmax(x @ weights, axis=1)
        errors = np.exp(logs)
        errors[rows, labels] -= 1
        gradient = (x.T * shares) @ errors + ridges * weights
        return (ridges * weights**2).sum() / 2 - shares @ logs[rows, labels], gradient.ravel()

    start = np.zeros(x.shape[1] * (labels.max() + 1))
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(x.shape[1], -1)


@dataclass(frozen=True)
class Guide:
    """`weights` holds a softmax regression (features + 1, classes) for each view that it reads.

    `say` is (2, knots): novelties, and its share of the answer at each.
    """

    weights: dict[str, np.ndarray]
    say: np.ndarray

    @classmethod
    def fit(cls, table: Table, labels: np.ndarray, n_classes: int) -> Guide:
        """It reads each of its views that `table` has for some rows of every class."""
        weights = {}
        for view in [view for view in _SOURCES if view in table and n_classes > 1]:
            x = _SOURCES[view].features(table[view]).astype(np.float64)
            known = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(x).all(axis=1)))
            by_class = [known[labels[known] == label] for label in range(n_classes)]
            if all(map(len, by_class)):
                rows = np.concatenate([each[:_MOST_ROWS_A_CLASS] for each in by_class])
                centre, spread = x[rows].mean(axis=0), np.maximum(x[rows].std(axis=0), 1e-3)
                standard = (x[rows] - centre) / spread
                fitted = _softmax_regression(standard, labels[rows], _SOURCES[view].ridge)
                slopes = fitted[:-1] / spread[:, None]
                weights[view] = np.vstack([slopes, fitted[-1] - centre @ slopes])
        return cls(weights, np.array(_SAY))

    def steer(self, probabilities: np.ndarray, table: Table, novelty: np.ndarray) -> np.ndarray:
        """The weighted geometric mean of a learner's (rows, classes) probabilities and its own."""
        logits = np.full(probabilities.shape, np.nan)
        for view in [view for view in _SOURCES if view in self.weights]:
            x = _SOURCES[view].features(table[view])
            own = np.einsum("rf,fc->rc", x, self.weights[view][:-1]) + self.weights[view][-1]
            logits = np.where(np.isnan(logits), own, logits)
        say = np.interp(novelty, *self.say)[:, None]
        mixed = (1 - say) * np.log(probabilities + _LEAST_PROBABILITY) + say * logits
        return np.where(np.isnan(mixed), probabilities, softmax(mixed, axis=1))
