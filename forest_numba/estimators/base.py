"""Checks of settings and data that the estimators share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from forest_numba.estimators.settings import check_settings
from forest_numba.training import Targets


class ForestEstimator(BaseEstimator):
    """What the classifiers and the scanner have in common."""

    class_weight: Any
    random_state: Any

    def _start_fit(
        self, X: Any, y: Any, sample_weight: Any, allow_nd: bool = False
    ) -> tuple[np.ndarray, Targets, np.random.Generator]:
        """Check everything but the values of `X`, which is not copied, and set `classes_`."""
        check_settings(vars(self))
        X, y = validate_data(self, X, y, ensure_all_finite=False, allow_nd=allow_nd)
        if y.dtype.kind not in "iub":  # Integers always pass, at a tenth of a small fit's time.
            check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = np.asarray(1 if sample_weight is None else sample_weight, np.float64)
        if weights.shape not in ((), y.shape):
            raise ValueError(f"sample_weight has shape {weights.shape}, but y has {y.shape}")
        weights = _checked(np.broadcast_to(weights, y.shape))
        if self.class_weight == "balanced":
            totals = np.bincount(labels, weights)
            weights = weights / np.where(totals > 0, totals, 1)[labels]
        elif self.class_weight is not None:
            weights = _checked(weights * compute_sample_weight(self.class_weight, y))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        targets = Targets(labels.astype(np.int32), weights / weights.max(), len(self.classes_))
        return X, targets, np.random.default_rng(seed)

    def _check_input(self, X: Any, allow_nd: bool = False) -> np.ndarray:
        """Check the shape and names of new rows; their values are checked as they are read."""
        # scikit-learn's checks take several times as long as one row's prediction.
        is_plain = type(X) is np.ndarray and X.dtype.kind == "f" and X.ndim == 2 and len(X) > 0
        is_fitted = hasattr(self, "classes_") and not hasattr(self, "feature_names_in_")
        if is_plain and is_fitted and X.shape[1] == self.n_features_in_:
            return X
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_all_finite=False, allow_nd=allow_nd)


def _checked(weights: np.ndarray) -> np.ndarray:
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise ValueError("The weights must be finite and not negative, and not all of them zero")
    return weights


class ForestClassifier(ClassifierMixin, ForestEstimator):
    """A classifier that answers with its most probable class."""

    def predict(self, X: Any) -> np.ndarray:
        """The most probable of `classes_` for each row of `X` (rows, features)."""
        proba = self.predict_proba(X)
        return self.classes_[proba.argmax(axis=1)]
