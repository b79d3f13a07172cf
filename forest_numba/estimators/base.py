"""Checks of settings and data that the estimators share."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, compute_sample_weight
from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from forest_numba.training import Targets
from forest_numba.weighting import WEIGHTINGS


def at_least(lowest: int) -> Interval:
    return Interval(Integral, lowest, None, closed="left")


CV = [at_least(2), HasMethods("split"), list, tuple]


class ForestEstimator(BaseEstimator):
    class_weight: Any
    random_state: Any
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_estimators": [at_least(1)],
        "weighting": [StrOptions(set(WEIGHTINGS))],
        "min_samples_split": [at_least(2), Interval(RealNotInt, 0, 1, closed="right")],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def _start_fit(
        self, X: Any, y: Any, sample_weight: Any, allow_nd: bool = False
    ) -> tuple[np.ndarray, Targets, np.random.Generator]:
        """Check everything but the values of `X`, which is not copied, and set `classes_`."""
        self._validate_params()
        X, y = validate_data(self, X, y, ensure_all_finite=False, allow_nd=allow_nd)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        if self.class_weight == "balanced":
            totals = np.bincount(labels, weights)
            weights = weights / np.where(totals > 0, totals, 1)[labels]
        elif self.class_weight is not None:
            weights = weights * compute_sample_weight(self.class_weight, y)
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
            raise ValueError("Weights must be finite and not negative, and not all of them zero")
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        targets = Targets(labels.astype(np.int32), weights / weights.max(), len(self.classes_))
        return X, targets, np.random.default_rng(seed)

    def _check_input(self, X: Any, allow_nd: bool = False) -> np.ndarray:
        """Check the shape and names of new rows; their values are checked as they are read."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_all_finite=False, allow_nd=allow_nd)


class ForestClassifier(ClassifierMixin, ForestEstimator):
    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        proba = self.predict_proba(X)
        return self.classes_[proba.argmax(axis=1)]
