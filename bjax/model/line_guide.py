"""A small model of the fault lines alone, which has more say the stranger a window's spectrum is.

A learner tells one machine's bearings apart partly by their resonances, which mislead on any
other. Which family of lines leads the others carries over, and five numbers cannot memorise much.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from bjax.views.rhythm_views import LEAD_COLUMNS, LINE_ROWS
from bjax.views.weights import balancing_weights

# The guide's share of the answer, by the window's novelty.
_NOVELTIES, _SHARES = (0.7, 1.0), (0.3, 0.9)
_RIDGE = 0.01  # against the mean loss


def _leads(fault_lines: np.ndarray) -> np.ndarray:
    """(rows, 5): how far each of LINE_ROWS leads the rival faults, over all channels."""
    lines = fault_lines.reshape(*fault_lines.shape[:2], len(LINE_ROWS), -1)
    return lines[..., LEAD_COLUMNS].mean(axis=(1, 3))


def _softmax_regression(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Weights (features + 1, classes), the bias last, with every class weighing the same.

    scikit-learn's has no way to set the ridge that all its supported releases accept quietly.
    """
    from scipy.optimize import minimize

    x, hot = np.column_stack([x, np.ones(len(x))]), np.eye(labels.max() + 1)[labels]
    shares = balancing_weights(labels)[:, None] / len(x)
    ridge = np.append(np.full(x.shape[1] - 1, _RIDGE), 0)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(x.shape[1], -1)
        logs = log_softmax(x @ weights, axis=1)
        gradient = x.T @ (shares * (np.exp(logs) - hot)) + ridge * weights
        return (ridge * weights**2).sum() / 2 - (shares * hot * logs).sum(), gradient.ravel()

    start = np.zeros(x.shape[1] * hot.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(x.shape[1], -1)


@dataclass(frozen=True)
class LineGuide:
    """Softmax regression: `weights` is (5, classes), `bias` is (classes,)."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, fault_lines: np.ndarray, labels: np.ndarray) -> LineGuide | None:
        """None unless every class has windows with speed and geometry."""
        leads = _leads(fault_lines).astype(np.float64)
        known = np.isfinite(leads).all(axis=1)
        if not labels.any() or set(labels[known]) != set(labels):
            return None
        spread = np.maximum(leads[known].std(axis=0), 1e-3)
        weights = _softmax_regression(leads[known] / spread, labels[known])
        return cls(weights[:-1] / spread[:, None], weights[-1])

    def steer(
        self, probabilities: np.ndarray, fault_lines: np.ndarray, novelty: np.ndarray
    ) -> np.ndarray:
        """The weighted geometric mean of the learner's probabilities and the guide's."""
        leads = _leads(fault_lines)
        say = np.interp(novelty, _NOVELTIES, _SHARES)
        say = (say * np.isfinite(leads).all(axis=1))[:, None]
        logits = np.nan_to_num(leads) @ self.weights + self.bias
        return softmax((1 - say) * np.log(probabilities + 1e-3) + say * logits, axis=1)
