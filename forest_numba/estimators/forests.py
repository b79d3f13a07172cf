"""The two kinds of weighted forest as classifiers."""

from typing import Any, ClassVar, Self

import numpy as np

from forest_numba.cascade import class_vectors
from forest_numba.estimators.base import ForestClassifier
from forest_numba.forest import as_float32
from forest_numba.training import Recipe, Trainer


class _WeightedForestClassifier(ForestClassifier):
    def __init__(
        self,
        n_estimators: int = 100,
        *,
        weighting: str = "accuracy",
        min_samples_split: float = 2,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.weighting = weighting
        self.min_samples_split = min_samples_split
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    _completely_random: ClassVar[bool]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and weigh the trees on `X` (rows, features)."""
        X, targets, rng = self._start_fit(X, y, sample_weight)
        recipe = Recipe(
            self._completely_random,
            self.n_estimators,
            self.weighting,
            self.min_samples_split,
            importances=True,
        )
        trainer = Trainer(as_float32(X), targets, rng, self.n_jobs)
        self.forest_, self.feature_importances_ = trainer.fit(recipe, np.arange(len(X)))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The weighted mean of the trees' class shares: (rows, classes)."""
        X = as_float32(self._check_input(X))
        return class_vectors([self.forest_], X, self.n_jobs)[:, 0]


class WeightedRandomForestClassifier(_WeightedForestClassifier):
    """Trees on bootstrap samples, split by Gini impurity over sqrt(features) random features.

    The settings are described in docs/forests.md.
    """

    _completely_random = False


class WeightedCompletelyRandomForestClassifier(_WeightedForestClassifier):
    """Trees on 90% subsamples, split at a random feature and threshold until they are pure.

    The settings are described in docs/forests.md.
    """

    _completely_random = True
