"""Fitting one weighted forest."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np

from forest_numba.bags import make_bag
from forest_numba.forest import Forest, join
from forest_numba.growing import COMPLETELY_RANDOM, NO_ROW, grow_trees
from forest_numba.parallel import spans, thread_map
from forest_numba.scratch import Values
from forest_numba.tables import NO_TABLE, Table, bin_table, transpose
from forest_numba.weighting import accuracy_weights, reserve_rows, simplex_weights, tree_accuracy

_ROWS_A_TASK = 100_000  # summed over a task's trees: milliseconds, so that Ctrl-C is prompt
_MAX_TREES_A_TASK = 25  # so that even a small forest keeps four threads busy


class Targets(NamedTuple):
    """What each row of a table should be called, and how much that matters."""

    labels: np.ndarray  # (rows,) int32, from 0
    weights: np.ndarray  # (rows,) float64, not negative
    n_classes: int


class Recipe(NamedTuple):
    """How to grow and weigh one forest; the estimators describe these settings."""

    completely_random: bool
    n_trees: int
    weighting: str
    min_samples_split: float = 2  # rows, or a share of them if a float
    importances: bool = False
    max_features: str | float | None = "sqrt"  # as in scikit-learn; for Gini splits


@dataclass(frozen=True)
class Trainer:
    """A table, binned once, on any of whose rows forests can be fitted."""

    X: np.ndarray
    targets: Targets
    rng: np.random.Generator
    n_jobs: int | None

    @cached_property
    def table(self) -> Table:
        return bin_table(self.X, self.targets.labels, self.rng, self.n_jobs)

    @cached_property
    def columns(self) -> np.ndarray:
        return transpose(self.X, self.n_jobs)

    def vote(self, forest: Forest, rows: np.ndarray) -> np.ndarray:
        return forest.vote(self.X.ravel(), rows * self.X.shape[1], self.n_jobs)

    def fit(self, recipe: Recipe, rows: np.ndarray) -> tuple[Forest, np.ndarray]:
        """A forest, grown and weighted on `rows` alone, and its importances, if asked for."""
        labels, weights, _ = self.targets
        rows = rows[weights[rows] > 0]
        if recipe.weighting == "simplex":
            rows, reserved = reserve_rows(rows, labels, self.rng)
        forest, gains, accuracies = self._grow(recipe, rows)
        if recipe.weighting == "simplex":
            offsets = np.tile(reserved * self.X.shape[1], (recipe.n_trees, 1))
            leaves = forest.leaves(self.X.ravel(), offsets)
            shares = simplex_weights(
                leaves, forest.leaf_table(), labels[reserved], weights[reserved]
            )
        else:
            shares = accuracy_weights(accuracies)
        importances = np.maximum(np.einsum("t,tf->f", shares, gains), 0)
        return replace(forest, weights=shares), normalise(importances)

    def _grow(self, recipe: Recipe, rows: np.ndarray) -> tuple[Forest, np.ndarray, np.ndarray]:
        labels, weights, n_classes = self.targets
        n_features = self.X.shape[1]
        bag = make_bag(rows, labels, weights, bootstrap=not recipe.completely_random)
        seeds = self.rng.integers(2**64, size=recipe.n_trees, dtype=np.uint64)
        if recipe.completely_random:
            table, max_features = NO_TABLE, COMPLETELY_RANDOM
            values = Values(self.columns.ravel(), n_features, 1, len(self.X))
        else:
            table, max_features = self.table, _count_features(recipe.max_features, n_features)
            values = Values(self.X.ravel(), n_features, n_features, 1)
        least = recipe.min_samples_split
        min_split = int(least) if least > 1 else math.ceil(least * len(rows))

        def grow(batch: slice) -> tuple[Forest, np.ndarray, np.ndarray]:
            trees = grow_trees(
                values,
                table,
                bag,
                n_classes,
                seeds[batch],
                max_features,
                min_split,
                recipe.importances,
            )
            forest = Forest(trees.nodes, trees.sizes, np.ones(len(trees.sizes)), trees.mixed_leaves)
            accuracies = np.ones(len(trees.sizes))
            if recipe.weighting == "accuracy":
                unseen = np.maximum(trees.unseen, 0)
                leaves = forest.leaves(self.X.ravel(), unseen * n_features)
                counted = weights[unseen] * (trees.unseen != NO_ROW)
                accuracies = tree_accuracy(leaves, forest.mixed_leaves, labels[unseen], counted)
            return forest, trees.gains, accuracies

        batches = spans(len(seeds), min(max(1, _ROWS_A_TASK // len(rows)), _MAX_TREES_A_TASK))
        forests, gains, accuracies = zip(*thread_map(grow, batches, self.n_jobs), strict=True)
        return join(forests), np.concatenate(gains), np.concatenate(accuracies)


def _count_features(wanted: str | float | None, n_features: int) -> int:
    if wanted is None or isinstance(wanted, str):
        wanted = {
            None: n_features,
            "sqrt": math.isqrt(n_features),
            "log2": n_features.bit_length() - 1,
        }[wanted]
    return min(
        max(1, int(wanted if isinstance(wanted, Integral) else wanted * n_features)), n_features
    )


def normalise(importances: np.ndarray) -> np.ndarray:
    """Scaled to sum to 1, unless all are 0."""
    return importances / (importances.sum() or 1)
