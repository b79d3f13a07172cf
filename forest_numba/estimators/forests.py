"""The two kinds of weighted forest as classifiers."""

from typing import Any, Self

import numpy as np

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

    def _recipe(self) -> Recipe:
        return Recipe(
            completely_random=True,
            n_trees=self.n_estimators,
            weighting=self.weighting,
            min_samples_split=self.min_samples_split,
            importances=True,
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and weigh the trees on finite `X` (rows, features) and labels `y` (rows,)."""
        X, targets, rng = self._start_fit(X, y, sample_weight)
        trainer = Trainer(as_float32(X), targets, rng, self.n_jobs)
        self.forest_, self.feature_importances_ = trainer.fit(self._recipe(), np.arange(len(X)))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The weighted mean of the trees' class shares: (rows, classes)."""
        X = as_float32(self._check_input(X))
        return self.forest_.vote(X.ravel(), np.arange(0, X.size, X.shape[1]), self.n_jobs)


class WeightedRandomForestClassifier(_WeightedForestClassifier):
    """A random forest: trees on bootstrap samples, split by Gini impurity, in a weighted vote.

    Args:
        n_estimators: The number of trees.
        max_features: The features tried at a split: `"sqrt"`, `"log2"`, a number, a share, or None
            for all. A node that one class nearly fills tries three times as many.
        weighting: Each tree's weight, from rows that it did not see: its `"accuracy"`,
            `"uniform"`, or `"simplex"` (least squares on 15% of the rows, which no tree then sees).
        min_samples_split: The fewest rows in a node that is split, or as a float their share.
        class_weight: `"balanced"`, or a dict from label to weight. Weights, `sample_weight` too,
            set how often a row is drawn.
        n_jobs: Threads; None is one and -1 every core. Results do not depend on it.
        random_state: An int or a RandomState, for repeatable results.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        feature_importances_: (features,) each one's share of the decrease in impurity.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: str | float | None = "sqrt",
        weighting: str = "accuracy",
        min_samples_split: float = 2,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_estimators,
            weighting=weighting,
            min_samples_split=min_samples_split,
            class_weight=class_weight,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.max_features = max_features

    def _recipe(self) -> Recipe:
        return super()._recipe()._replace(completely_random=False, max_features=self.max_features)


class WeightedCompletelyRandomForestClassifier(_WeightedForestClassifier):
    """Trees on 90% subsamples, split at a random feature and threshold, in a weighted vote.

    Args:
        n_estimators: The number of trees.
        weighting: Each tree's weight, from rows that it did not see: its `"accuracy"`,
            `"uniform"`, or `"simplex"` (least squares on 15% of the rows, which no tree then sees).
        min_samples_split: The fewest rows in a node that is split, or as a float their share.
        class_weight: `"balanced"`, or a dict from label to weight. Weights, `sample_weight` too,
            set how often a row is drawn.
        n_jobs: Threads; None is one and -1 every core. Results do not depend on it.
        random_state: An int or a RandomState, for repeatable results.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        feature_importances_: (features,) each one's share of the decrease in impurity.
    """
