"""A small model of the fault lines alone, for windows whose spectrum is unlike the training data.

A learner tells one machine's bearings apart partly by their resonances, which mislead on any
other. Which fault's lines lead the others carries over, and three numbers cannot memorise much.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from bjax.views.rhythm_views import LEAD_COLUMNS, LINE_ROWS

# The guide's share of the answer, by the distance from the nearest training spectrum.
_DISTANCES_DB, _SHARES = (3.0, 4.5), (0.0, 0.9)


def _leads(fault_lines: np.ndarray) -> np.ndarray:
    """(rows, 3): how far outer, inner and rolling-element lines lead, over all channels."""
    lines = fault_lines.reshape(*fault_lines.shape[:2], len(LINE_ROWS), -1)
    return lines[:, :, :3, LEAD_COLUMNS].mean(axis=(1, 3))


@dataclass(frozen=True)
class LineGuide:
    """Softmax regression: `weights` is (3, classes), `bias` is (classes,)."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, fault_lines: np.ndarray, labels: np.ndarray) -> LineGuide | None:
        """None unless every class has windows with speed and geometry."""
        from sklearn.linear_model import LogisticRegression

        leads = _leads(fault_lines).astype(np.float64)
        known = np.isfinite(leads).all(axis=1)
        if not labels.any() or set(labels[known]) != set(labels):
            return None
        fitted = LogisticRegression(C=1000 / known.sum(), class_weight="balanced", max_iter=1000)
        fitted.fit(leads[known], labels[known])
        weights, bias = fitted.coef_.T, fitted.intercept_
        if len(bias) == 1:
            weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
        return cls(weights, bias)

    def steer(
        self, probabilities: np.ndarray, fault_lines: np.ndarray, distance_db: np.ndarray
    ) -> np.ndarray:
        """The weighted geometric mean of the learner's probabilities and the guide's."""
        leads = _leads(fault_lines)
        say = np.interp(distance_db, _DISTANCES_DB, _SHARES)
        say = (say * np.isfinite(leads).all(axis=1))[:, None]
        logits = np.nan_to_num(leads) @ self.weights + self.bias
        return softmax((1 - say) * np.log(probabilities + 1e-3) + say * logits, axis=1)
