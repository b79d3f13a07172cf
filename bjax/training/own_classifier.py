"""Any scikit-learn classifier as a method, on the views that WDBM and RELM see."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_clusterer, is_regressor

from bjax.errors import InputError
from bjax.model.methods import METHODS, Method, Preset
from bjax.progress import task
from bjax.views.table import Table


def own_method(classifier: Any) -> Method:
    """The line guide is off unless asked for, so that the score is the classifier's own."""
    is_estimator = isinstance(classifier, BaseEstimator) and hasattr(classifier, "predict")
    if not is_estimator or is_regressor(classifier) or is_clusterer(classifier):
        raise InputError(
            f"{classifier!r} is not a method; give {', '.join(map(repr, METHODS))} or a "
            "scikit-learn classifier, such as RandomForestClassifier()."
        )
    if getattr(classifier, "method", None) in METHODS:
        raise InputError(f"That estimator reads signals, not views; give {classifier.method!r}.")
    last = classifier.steps[-1][1] if hasattr(classifier, "steps") else classifier
    presets = {"default": Preset(line_guide=False)}
    return Method(type(last).__name__, partial(_fit, classifier), presets, None, ("scikit-learn",))


def feature_matrix(table: Table) -> np.ndarray:
    """(rows, features): the views side by side, each channel by channel."""
    return np.hstack([values.reshape(len(values), -1) for values in table.values()])


def typical_values(features: np.ndarray) -> np.ndarray:
    """Each column's mean where it is known, or else 0: what stands in for an unknown value."""
    return np.nansum(features, axis=0) / np.isfinite(features).sum(axis=0, dtype=np.float32).clip(1)


@dataclass(frozen=True)
class OwnLearner:
    """A fitted `estimator`. Most cannot take NaN, so `typical` values fill the gaps in views."""

    estimator: Any
    typical: np.ndarray
    n_classes: int
    out_of_fold: np.ndarray | None = None

    @classmethod
    def fit(cls, estimator: Any, table: Table, classes: np.ndarray, n_classes: int) -> OwnLearner:
        features = feature_matrix(table)
        typical = typical_values(features)
        fitted = clone(estimator)
        fitted.fit(np.where(np.isnan(features), typical, features), classes)
        return cls(fitted, typical, n_classes)

    def predict_proba(self, table: Table, jobs: int = 1) -> np.ndarray:
        """A classifier without probabilities puts all on its answer."""
        features = feature_matrix(table)
        features = np.where(np.isnan(features), self.typical, features)
        probabilities = np.zeros((len(features), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(features)
        else:
            probabilities[np.arange(len(features)), self.estimator.predict(features)] = 1
        return probabilities

    def to_arrays(self) -> dict[str, np.ndarray]:
        """For the model's identity alone. An estimator need not pickle, so its answers stand in."""
        return {"answers": np.asarray(self.out_of_fold)}


def _fit(
    classifier: Any,
    table: Table,
    classes: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
    settings: None,
    *,
    seed: int,
    **_: Any,
) -> tuple[OwnLearner, np.ndarray, dict[str, Any]]:
    unseeded = (
        name
        for name, value in classifier.get_params().items()
        if name.endswith("random_state") and value is None
    )
    seeded = clone(classifier).set_params(**dict.fromkeys(unseeded, seed))
    n_classes = int(classes.max()) + 1

    def rows(numbers: np.ndarray) -> Table:
        return {name: values[numbers] for name, values in table.items()}

    out_of_fold = np.zeros((len(classes), n_classes))
    with task("Fitting the classifier", total=len(folds) + 1) as advance:
        for train, held in folds:
            inner = OwnLearner.fit(seeded, rows(train), classes[train], n_classes)
            out_of_fold[held] = inner.predict_proba(rows(held))
            advance()
        learner = OwnLearner.fit(seeded, table, classes, n_classes)
    accuracy = float(np.mean(out_of_fold.argmax(axis=1) == classes))
    summary = {"classifier": repr(seeded), "accuracy": accuracy}
    return replace(learner, out_of_fold=out_of_fold), out_of_fold, summary
