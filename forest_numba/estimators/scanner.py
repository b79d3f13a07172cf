"""Fitting a multi-grained scan."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from forest_numba.alignment import align
from forest_numba.estimators.base import ForestEstimator
from forest_numba.estimators.folds import make_folds, unlearnable_rows, usable_folds
from forest_numba.forest import as_float32
from forest_numba.parallel import spans
from forest_numba.scanning import Scan, as_channels
from forest_numba.training import Recipe, Targets, Trainer

_ALIGNED_ON_ROWS = 400  # many times the columns of a map, which has two for each class
_CHECKED_ROWS = 256  # at a time, since overlapping windows may be a view too large to copy


class MultiGrainedScanner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ForestEstimator):
    """Turns sequences into the pooled class vectors of their sliding patches.

    `X` is (rows, length) or (rows, channels, length). `fit_transform` gives out-of-fold vectors,
    so it differs from `fit` then `transform`.

    Args:
        window_sizes: The patches' lengths, in samples. Each has a random and a completely random
            forest.
        step: Samples between one patch and the next.
        n_estimators: The trees in each forest.
        max_patches: Patches, sampled evenly over the rows, that a forest is grown on.
        pool: The segments that positions are averaged into; None keeps every position.
        cv: The folds: a number, a splitter, or (train, test) pairs of row numbers.
        weighting: Each tree's weight, from rows that it did not see: its `"accuracy"`,
            `"uniform"`, or `"simplex"` (least squares on 15% of the rows, which no tree then sees).
        min_samples_split: The fewest rows in a node that is split, or as a float their share.
        class_weight: `"balanced"`, or a dict from label to weight. Weights, `sample_weight` too,
            set how often a row is drawn.
        n_jobs: Threads; None is one and -1 every core. Results do not depend on it.
        random_state: An int or a RandomState, for repeatable results.

    Attributes:
        classes_: The labels, in the order of each class vector.
        scan_: The fitted `Scan`, which transforms and is saved without scikit-learn.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        window_sizes: Sequence[int] = (4,),
        *,
        step: int = 1,
        n_estimators: int = 101,
        min_samples_split: float = 0.1,
        max_patches: int = 20_000,
        pool: int | None = 1,
        cv: Any = 3,
        weighting: str = "accuracy",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.window_sizes = window_sizes
        self.step = step
        self.n_estimators = n_estimators
        self.min_samples_split = min_samples_split
        self.max_patches = max_patches
        self.pool = pool
        self.cv = cv
        self.weighting = weighting
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the forests on patches of all rows. Only `fit_transform` needs the `groups`."""
        self._fit(X, y, sample_weight)
        return self

    def fit_transform(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None
    ) -> np.ndarray:
        """Fit, and scan each row with forests that saw no row of its fold."""
        X, targets, rng = self._fit(X, y, sample_weight)
        folds = make_folds(self.cv, targets, groups, rng)
        out = np.empty((len(X), self.scan_.n_outputs), np.float32)
        for train, test in usable_folds(folds, targets):
            scan = self._fit_scan(X, targets, train, rng)
            shared = np.sort(rng.permutation(train)[:_ALIGNED_ON_ROWS])
            own, final = (each.transform(X, self.n_jobs, shared) for each in (scan, self.scan_))
            out[test] = align(scan, scan.transform(X, self.n_jobs, test), own, final)
        unlearnable = unlearnable_rows(folds, targets)
        out[unlearnable] = self.scan_.transform(X, self.n_jobs, unlearnable)
        return out

    def transform(self, X: Any) -> np.ndarray:
        """(rows, window sizes x segments x 2 forests x classes) float32."""
        X = self._check_input(X, allow_nd=True)
        return self.scan_.transform(X, self.n_jobs)

    def _fit(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[np.ndarray, Targets, np.random.Generator]:
        X, targets, rng = self._start_fit(X, y, sample_weight, allow_nd=True)
        X = as_channels(X)
        sizes, length = list(self.window_sizes), X.shape[2]
        if not sizes or not all(isinstance(n, Integral) and 0 < int(n) <= length for n in sizes):
            raise ValueError(
                f"window_sizes={sizes} must be whole numbers from 1 to the rows' length, "
                f"which is {length} feature(s)"
            )
        for part in spans(len(X), _CHECKED_ROWS):
            as_float32(X[part])
        self.scan_ = self._fit_scan(X, targets, np.arange(len(X)), rng)
        self._n_features_out = self.scan_.n_outputs
        return X, targets, rng

    def _fit_scan(
        self, X: np.ndarray, targets: Targets, rows: np.ndarray, rng: np.random.Generator
    ) -> Scan:
        labels, weights, n_classes = targets
        rows = rows[weights[rows] > 0]
        # Keep the class shares of the whole set: a fold's own would shift its pooled vectors
        # against the very classes that it holds out.
        own = np.bincount(labels[rows], weights[rows], n_classes)
        shares = weights[rows] * np.bincount(labels, weights)[labels[rows]] / own[labels[rows]]
        recipes = [
            Recipe(kind, self.n_estimators, self.weighting, self.min_samples_split)
            for kind in (False, True)
        ]
        sizes, forests = tuple(map(int, self.window_sizes)), []
        for size in sizes:
            patches, parents = self._sample_patches(X, rows, size, rng)
            parent_targets = Targets(labels[rows[parents]], shares[parents], n_classes)
            trainer = Trainer(patches, parent_targets, rng, self.n_jobs)
            forests.append(tuple(trainer.fit(each, np.arange(len(patches)))[0] for each in recipes))
        return Scan(tuple(forests), sizes, X.shape[1], X.shape[2], self.step, self.pool)

    def _sample_patches(
        self, X: np.ndarray, rows: np.ndarray, size: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `max_patches` patches, evenly over `rows`, and each one's place in `rows`."""
        windows = np.lib.stride_tricks.sliding_window_view(X, size, axis=2)[:, :, :: self.step]
        total = len(rows) * windows.shape[2]
        count = min(total, self.max_patches)
        bounds = np.arange(count + 1) * total // count
        parents, positions = np.divmod(rng.integers(bounds[:-1], bounds[1:]), windows.shape[2])
        patches = windows[rows[parents], :, positions].transpose(0, 2, 1)
        return as_float32(patches.reshape(count, -1)), parents

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
