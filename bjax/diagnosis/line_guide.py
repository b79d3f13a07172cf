"""A small model of the fault lines alone, which has more say the stranger a window's spectrum is.

A learner tells one machine's bearings apart partly by their resonances, which mislead on any
other. Which family of lines leads the others carries over, and five numbers cannot memorise much.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from bjax.views.rhythm_views import LEAD_COLUMNS, LINE_ROWS

# The guide's share of the answer, by the window's novelty.
_NOVELTIES, _SHARES = (0.7, 1.0), (0.3, 0.9)


def _leads(fault_lines: np.ndarray) -> np.ndarray:
    """(rows, 5): how far each of LINE_ROWS leads the rival faults, over all channels."""
    lines = fault_lines.reshape(*fault_lines.shape[:2], len(LINE_ROWS), -1)
    return lines[..., LEAD_COLUMNS].mean(axis=(1, 3))


@dataclass(frozen=True)
class LineGuide:
    """Softmax regression: `weights` is (5, classes), `bias` is (classes,)."""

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
        spread = np.maximum(leads[known].std(axis=0), 1e-3)
        fitted = LogisticRegression(C=100 / known.sum(), class_weight="balanced", max_iter=1000)
        fitted.fit(leads[known] / spread, labels[known])
        weights, bias = fitted.coef_.T / spread[:, None], fitted.intercept_
        if len(bias) == 1:
            weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
        return cls(weights, bias)

    def steer(
        self, probabilities: np.ndarray, fault_lines: np.ndarray, novelty: np.ndarray
    ) -> np.ndarray:
        """The weighted geometric mean of the learner's probabilities and the guide's."""
        leads = _leads(fault_lines)
        say = np.interp(novelty, _NOVELTIES, _SHARES)
        say = (say * np.isfinite(leads).all(axis=1))[:, None]
        logits = np.nan_to_num(leads) @ self.weights + self.bias
        return softmax((1 - say) * np.log(probabilities + 1e-3) + say * logits, axis=1)
