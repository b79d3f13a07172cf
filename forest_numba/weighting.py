"""Tree weights, from rows that the trees did not see."""

import numpy as np
from scipy.optimize import nnls

WEIGHTINGS = ("accuracy", "uniform", "simplex")

_RESERVED_SHARE = 0.15  # The trees lose these rows, so it is less than a usual validation set.
_MAX_RESERVED = 2000  # twenty rows for each weight of a usual forest
_RIDGE = 1e-6  # shares the weight among trees that vote alike


def tree_accuracy(
    leaves: np.ndarray, mixed_leaves: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each tree's weighted accuracy, or NaN if it has no row, from (trees, rows) arrays."""
    verdicts = np.concatenate([np.arange(mixed_leaves.shape[1]), mixed_leaves.argmax(axis=1)])
    with np.errstate(invalid="ignore"):
        return (weights * (verdicts[leaves] == labels)).sum(axis=1) / weights.sum(axis=1)


def accuracy_weights(accuracies: np.ndarray) -> np.ndarray:
    """Weights in proportion to accuracy. A tree that left no row out counts as average."""
    if not (accuracies > 0).any():
        return np.full(len(accuracies), 1 / len(accuracies))
    filled = np.where(np.isnan(accuracies), np.nanmean(accuracies), accuracies)
    return filled / filled.sum()


def reserve_rows(
    rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows to grow on, which keep every class, and rows that no tree will see."""
    shuffled = rng.permutation(rows)
    spare = np.delete(shuffled, np.unique(labels[shuffled], return_index=True)[1])
    reserved = spare[: min(int(_RESERVED_SHARE * len(rows)), _MAX_RESERVED)]
    return np.setdiff1d(rows, reserved), reserved


def simplex_weights(
    leaves: np.ndarray, leaf_table: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The w >= 0 with sum(w) = 1 that minimises the squared error to the one-hot labels.

    `leaves` is (trees, rows). On the simplex the error is w'Gw, for the Gram matrix G of the
    trees' residuals. Minimising w'Gw + (sum(w) - 1)^2 over w >= 0 gives a multiple of the answer.
    """
    n_trees = len(leaves)
    gram, scale = _RIDGE * np.eye(n_trees), np.sqrt(weights / weights.sum())
    for label, shares in enumerate(leaf_table.T):
        residuals = (shares[leaves] - (labels == label)) * scale
        gram += residuals @ residuals.T
    system = np.vstack([np.linalg.cholesky(gram).T, np.ones(n_trees)])
    solution = nnls(system, np.append(np.zeros(n_trees), 1), maxiter=100 * n_trees)[0]
    return solution / solution.sum()
