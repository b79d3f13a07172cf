"""Inner folds, for class vectors that come from forests which did not see the row."""

from numbers import Integral
from typing import Any

import numpy as np

from forest_numba.training import Targets

Fold = tuple[np.ndarray, np.ndarray]


def make_folds(cv: Any, targets: Targets, groups: Any, rng: np.random.Generator) -> list[Fold]:
    """(train, test) pairs, with each row in one test set, from a number, a splitter or pairs."""
    labels, rows = targets.labels, np.arange(len(targets.labels))
    if groups is not None and np.shape(groups) != labels.shape:
        raise ValueError(f"groups has shape {np.shape(groups)}, but there are {len(rows)} rows")
    if isinstance(cv, Integral):
        owners = rows if groups is None else np.unique(groups, return_inverse=True)[1]
        if owners.max() == 0:
            raise ValueError("Folds need two groups of rows, but there is only 1 sample or group")
        fold_of = _deal(owners, labels, int(cv), rng)
        return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in np.unique(fold_of)]
    pairs = cv.split(rows, labels, groups) if hasattr(cv, "split") else cv
    folds = [(_indices(train, len(rows)), _indices(test, len(rows))) for train, test in pairs]
    if not folds or not np.array_equal(np.sort(np.concatenate([test for _, test in folds])), rows):
        raise ValueError("cv must put each row in exactly one test set")
    if any(np.isin(train, test).any() for train, test in folds):
        raise ValueError("cv has a fold that trains on its own test rows")
    return folds


def _indices(given: Any, n_rows: int) -> np.ndarray:
    rows = np.asarray(given)
    if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows):
        raise ValueError(f"cv must hold row numbers from 0 to {n_rows - 1}")
    return np.unique(rows).astype(np.intp)


def _deal(
    owners: np.ndarray, labels: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold. Groups are dealt in turn, class by class and largest first."""
    sizes = np.bincount(owners)
    pairs, counts = np.unique(owners * (labels.max() + 1) + labels, return_counts=True)
    group, label = np.divmod(pairs[np.argsort(counts, kind="stable")], labels.max() + 1)
    commonest = np.empty(len(sizes), np.intp)
    commonest[group] = label
    order = np.lexsort((rng.random(len(sizes)), -sizes, commonest))
    return (np.argsort(order) % n_folds)[owners]


def usable_folds(folds: list[Fold], targets: Targets) -> list[Fold]:
    """The folds that have something to learn from and something to predict."""
    return [(train, test) for train, test in folds if len(test) and targets.weights[train].any()]


def unlearnable_rows(folds: list[Fold], targets: Targets) -> np.ndarray:
    """Rows whose class is missing from their fold's training part.

    Their out-of-fold vectors deny their own class, which the final forests will not do, so a
    later stage must not learn from those vectors.
    """
    labels, weights, n_classes = targets
    missing = [
        test[np.bincount(labels[train], weights[train], n_classes)[labels[test]] == 0]
        for train, test in folds
    ]
    return np.sort(np.concatenate(missing))


def halves(rows: np.ndarray, labels: np.ndarray) -> list[Fold]:
    """Two folds that hold out the earlier and the later half of each class among `rows`."""
    is_later = np.zeros(len(rows), bool)
    for label in np.unique(labels[rows]):
        members = np.flatnonzero(labels[rows] == label)
        is_later[members[len(members) // 2 :]] = True
    everything = np.arange(len(labels))
    return [(np.setdiff1d(everything, half), half) for half in (rows[~is_later], rows[is_later])]
