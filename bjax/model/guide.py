"""Small models beside the learner: of the envelope's lines, and of how far the shaft shakes.

A learner tells one machine's bearings apart partly by their resonances, which mislead on any
other. Where the lines lie carries over, and a linear model of a few numbers cannot memorise much.
Grades of unbalance differ in one number, which a learner overlooks among hundreds.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from bjax.storage.sections import nest, section
from bjax.views.envelope_views import LEAD_COLUMNS, LINE_ROWS
from bjax.views.peaks import HARMONICS
from bjax.views.table import Table
from bjax.views.weights import balancing_weights

# Spectra of the training machine lie under the first novelty, and other machines' over the second.
_NOVELTIES = (0.7, 1.0)
#: By view, the guide's share of the answer at each of those novelties.
Says = dict[str, tuple[float, float]]
SAYS: Says = {"fault_lines": (0.3, 0.9), "order_spectrum": (0.3, 0.9), "levels": (0.5, 0.5)}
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


def _displacement(levels: np.ndarray) -> np.ndarray:
    """At the shaft's rate, in the channel where it is largest."""
    return levels[..., len(HARMONICS), None].max(axis=1)


class _Source(NamedTuple):
    features: Callable[[np.ndarray], np.ndarray]
    ridge: float  # against the mean loss; more features need more


_SOURCES = {
    "fault_lines": _Source(_leads, 0.01),
    "order_spectrum": _Source(_orders, 0.1),
    "levels": _Source(_displacement, 0.002),
}
# The better first: leads hold for any bearing, and orders for the one trained on.
_LINE_VIEWS = ("fault_lines", "order_spectrum")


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


def _fit_view(
    view: str, table: Table, labels: np.ndarray, classes: np.ndarray
) -> np.ndarray | None:
    """Weights for `classes`, unless one of them has no row in which the view is known."""
    x = _SOURCES[view].features(table[view]).astype(np.float64)
    known = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(x).all(axis=1)))
    by_class = [known[labels[known] == label][:_MOST_ROWS_A_CLASS] for label in classes]
    if len(classes) < 2 or not all(map(len, by_class)):
        return None
    rows = np.concatenate(by_class)
    centre, spread = x[rows].mean(axis=0), np.maximum(x[rows].std(axis=0), 1e-3)
    standard, numbers = (x[rows] - centre) / spread, np.searchsorted(classes, labels[rows])
    fitted = _softmax_regression(standard, numbers, _SOURCES[view].ridge)
    slopes = fitted[:-1] / spread[:, None]
    return np.vstack([slopes, fitted[-1] - centre @ slopes])


@dataclass(frozen=True)
class Guide:
    """Softmax regressions that steer a learner's probabilities.

    Args:
        weights: (features + 1, classes) for each view that it reads, the bias last.
        says: (2, knots) for each of them: novelties, and its share of the answer at each.
        sound: The numbers of the classes whose bearings are sound. The regression on levels
            chooses among these alone, so it never decides whether a bearing is damaged.
    """

    weights: dict[str, np.ndarray]
    says: dict[str, np.ndarray]
    sound: np.ndarray

    @classmethod
    def fit(
        cls, table: Table, labels: np.ndarray, is_sound: np.ndarray, says: Says = SAYS
    ) -> Guide:
        """It reads each of its views that `table` has. `is_sound` is (classes,)."""
        sound, weights = np.flatnonzero(is_sound), {}
        for view in [view for view in _SOURCES if view in table]:
            classes = np.arange(len(is_sound)) if view in _LINE_VIEWS else sound
            if (fitted := _fit_view(view, table, labels, classes)) is not None:
                weights[view] = fitted
        return cls(weights, {v: np.array([_NOVELTIES, says[v]]) for v in weights}, sound)

    def steer(self, probabilities: np.ndarray, table: Table, novelty: np.ndarray) -> np.ndarray:
        """Weighted geometric means of a learner's (rows, classes) probabilities and its own."""
        steered = np.array(probabilities, float)
        for view in [view for view in reversed(_LINE_VIEWS) if view in self.weights]:
            mixed = self._mix(view, probabilities, table, novelty)
            np.copyto(steered, mixed, where=~np.isnan(mixed))
        if "levels" in self.weights:
            sound = steered[:, self.sound]
            mixed = self._mix("levels", sound, table, novelty) * sound.sum(axis=1, keepdims=True)
            steered[:, self.sound] = np.where(np.isnan(mixed), sound, mixed)
        return steered

    def _mix(self, view: str, chances: np.ndarray, table: Table, novelty: np.ndarray) -> np.ndarray:
        """NaN in the rows where the view is not known."""
        x, weights = _SOURCES[view].features(table[view]), self.weights[view]
        logits = np.einsum("rf,fc->rc", x, weights[:-1]) + weights[-1]
        say = np.interp(novelty, *self.says[view])[:, None]
        return softmax((1 - say) * np.log(chances + _LEAST_PROBABILITY) + say * logits, axis=1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return nest(weights=self.weights, say=self.says) | {"sound": self.sound}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Guide:
        return cls(section(arrays, "weights"), section(arrays, "say"), arrays["sound"])
