"""Fitting a cascade, a layer at a time."""

from collections.abc import Callable
from itertools import count
from typing import Any, ClassVar, Self

import numpy as np

from forest_numba.cascade import NO_EXIT, Cascade, augment
from forest_numba.estimators.base import ForestClassifier
from forest_numba.estimators.folds import Fold, halves, make_folds, unlearnable_rows, usable_folds
from forest_numba.forest import Forest, as_float32, join
from forest_numba.training import Recipe, Targets, Trainer, normalise

Fitted = tuple[Forest, np.ndarray]  # a forest and its features' importances

_EXIT_ERROR_SHARE = 0.1  # so that early exits hold at most a tenth of a layer's errors


def exit_confidence(proba: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The lowest confidence above which rows err at most a tenth as often as all of them do."""
    order = np.argsort(-proba.max(axis=1), kind="stable")
    confidences, seen = proba.max(axis=1)[order], np.cumsum(weights[order])
    errors = np.cumsum((weights * (proba.argmax(axis=1) != labels))[order])
    safe = errors * seen[-1] <= _EXIT_ERROR_SHARE * errors[-1] * seen
    safe &= np.append(np.diff(confidences) < 0, False)  # tied rows leave together, and some stay
    return confidences[safe].min(initial=NO_EXIT)


class CascadeForestClassifier(ForestClassifier):
    """A deep forest: each layer sees the features and the last layer's out-of-fold class vectors.

    Layers are added while the out-of-fold accuracy improves, and the best one is the last kept.

    Args:
        n_estimators: The trees in each forest.
        n_random_forests: Forests of Gini trees in each layer.
        n_completely_random_forests: Forests of completely random trees in each layer.
        min_layers: Layers that are kept even if they do not improve.
        max_layers: The most layers.
        cv: The folds: a number, a splitter, or (train, test) pairs of row numbers.
        weighting: Each tree's weight, from rows that it did not see: its `"accuracy"`,
            `"uniform"`, or `"simplex"` (least squares on 15% of the rows, which no tree then sees).
        min_samples_split: The fewest rows in a node that is split, or as a float their share.
        screening: Let a row leave at the first layer where its confidence proved ten times safer
            than average. Faster, and slightly less accurate.
        refit: Grow a kept layer again on all rows. Otherwise the folds' forests vote together.
        callback: Called after each forest with (layer, forests done, forests in the layer).
        class_weight: `"balanced"`, or a dict from label to weight. Weights, `sample_weight` too,
            set how often a row is drawn.
        n_jobs: Threads; None is one and -1 every core. Results do not depend on it.
        random_state: An int or a RandomState, for repeatable results.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        feature_importances_: (features,) each one's share of the decrease in impurity.
        layer_scores_: The out-of-fold accuracy of each layer that was tried.
        best_layer_: The last layer kept, from 0.
        oof_proba_: (rows, classes) that layer's out-of-fold probabilities for the training rows.
        cascade_: The fitted `Cascade`, which predicts and is saved without scikit-learn.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        n_random_forests: int = 4,
        n_completely_random_forests: int = 4,
        min_layers: int = 1,
        max_layers: int = 10,
        cv: Any = 3,
        weighting: str = "accuracy",
        min_samples_split: float = 2,
        screening: bool = False,
        refit: bool = True,
        callback: Callable[[int, int, int], object] | None = None,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_random_forests = n_random_forests
        self.n_completely_random_forests = n_completely_random_forests
        self.min_layers = min_layers
        self.max_layers = max_layers
        self.cv = cv
        self.weighting = weighting
        self.min_samples_split = min_samples_split
        self.screening = screening
        self.refit = refit
        self.callback = callback
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit on `X` (rows, features). Rows of one of the `groups` are never in different folds."""
        X, targets, rng = self._start_fit(X, y, sample_weight)
        if self.n_random_forests + self.n_completely_random_forests == 0:
            raise ValueError("A layer needs a forest: raise n_random_forests above 0")
        X = inputs = as_float32(X)
        folds = make_folds(self.cv, targets, groups, rng)
        rows, proba = np.arange(len(X)), np.empty((len(X), targets.n_classes))
        layers: list[tuple[Forest, ...]] = []
        exits, scores, importances = [], [], []
        while True:
            # Rows that have left keep their probabilities, and their weight in the score.
            active = Targets(targets.labels[rows], targets.weights[rows], targets.n_classes)
            layer = _Layer(self, len(layers), Trainer(inputs, active, rng, self.n_jobs), folds)
            vectors = layer.cross_validate()
            proba[rows] = vectors.mean(axis=1)
            right = proba.argmax(axis=1) == targets.labels
            scores.append(np.average(right, weights=targets.weights))
            if len(layers) >= self.min_layers and scores[-1] <= scores[-2]:
                break
            self.oof_proba_: np.ndarray = proba.copy()
            forests, gains = zip(*layer.finish(), strict=True)
            layers.append(forests)
            importances.append(np.mean(gains, axis=0)[: X.shape[1]])
            if len(layers) == self.max_layers or (
                len(layers) >= self.min_layers and scores[-1] == 1
            ):
                break
            exits.append(exit_confidence(proba[rows], *active[:2]) if self.screening else NO_EXIT)
            stay = proba[rows].max(axis=1) < exits[-1]
            unlearnable = unlearnable_rows(folds, active)
            halved = _Layer(self, len(layers), layer.trainer, halves(unlearnable, active.labels))
            halved.callback = None
            vectors[unlearnable] = halved.cross_validate()[unlearnable]
            rows, folds = rows[stay], _restrict(folds, stay)
            if not targets.weights[rows].any():
                break
            inputs = augment(X[rows], vectors[stay])
        self.cascade_ = Cascade(tuple(layers), np.array(exits[: len(layers) - 1]), X.shape[1])
        self.layer_scores_, self.best_layer_ = np.array(scores), len(layers) - 1
        self.feature_importances_ = normalise(np.sum(importances, axis=0))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean class vector of the layer at which each row leaves: (rows, classes)."""
        X = self._check_input(X)
        return self.cascade_.predict_proba(X, self.n_jobs)


def _restrict(folds: list[Fold], stay: np.ndarray) -> list[Fold]:
    """The folds of the rows that stay, numbered afresh."""
    place = np.cumsum(stay) - 1
    return [(place[train[stay[train]]], place[test[stay[test]]]) for train, test in folds]


class _Layer:
    """A layer being fitted. Its final forests are grown only if it proves worth keeping."""

    def __init__(
        self, settings: CascadeForestClassifier, depth: int, trainer: Trainer, folds: list[Fold]
    ) -> None:
        kinds = [False] * settings.n_random_forests + [True] * settings.n_completely_random_forests
        self.recipes = [
            Recipe(kind, settings.n_estimators, settings.weighting, settings.min_samples_split)
            for kind in kinds
        ]
        self.depth, self.trainer, self.callback = depth, trainer, settings.callback
        self.folds = usable_folds(folds, trainer.targets)
        self.refit = settings.refit or not self.folds
        self.done, self.total = count(1), len(kinds) * (len(self.folds) + self.refit)
        self.fold_forests: list[list[Fitted]] = [[] for _ in kinds]

    def _fit(self, recipe: Recipe, rows: np.ndarray, keep: bool) -> Fitted:
        fitted = self.trainer.fit(recipe._replace(importances=keep), rows)
        if self.callback:
            self.callback(self.depth, next(self.done), self.total)
        return fitted

    def cross_validate(self) -> np.ndarray:
        """Out-of-fold class vectors (rows, forests, classes); even where a fold cannot learn."""
        n_classes = self.trainer.targets.n_classes
        vectors = np.full((len(self.trainer.X), len(self.recipes), n_classes), 1 / n_classes)
        for train, test in self.folds:
            for slot, recipe in enumerate(self.recipes):
                forest, gains = self._fit(recipe, train, keep=not self.refit)
                vectors[test, slot] = self.trainer.vote(forest, test)
                if not self.refit:
                    self.fold_forests[slot].append((forest, gains))
        return vectors

    def finish(self) -> list[Fitted]:
        if self.refit:
            rows = np.arange(len(self.trainer.X))
            return [self._fit(recipe, rows, keep=True) for recipe in self.recipes]
        slots = (zip(*slot, strict=True) for slot in self.fold_forests)
        return [(join(forests), np.mean(gains, axis=0)) for forests, gains in slots]
