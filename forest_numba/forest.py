"""A fitted forest, and prediction with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forest_numba.jit import helper, kernel
from forest_numba.parallel import spans, thread_map

# At a split, `step` leads to the left child and `step + 1` to the right one, which takes values
# above the threshold. At a leaf, `-step` is its class, or the number of classes plus its row in
# `mixed_leaves`; its threshold is infinite and its feature 0, so that a walk can idle there.
NODE = np.dtype([("feature", np.uint32), ("threshold", np.float32), ("step", np.int32)])

_WALKS = 24  # (row, tree) pairs that descend together
_ROWS_IN_CACHE = 240
_VALUES_IN_CACHE = 1 << 18


@helper
def _descend(nodes: np.ndarray, values: np.ndarray, at: np.ndarray, offsets: np.ndarray) -> None:
    """Move each of `at` from a root to the leaf of the row at its offset.

    The walks are independent and take no branch, so the waits for their loads overlap.
    """
    moved = 1
    while moved:
        moved = 0
        for walk in range(len(at)):
            node = nodes[at[walk]]
            right = values[np.uintp(offsets[walk] + node.feature)] > node.threshold
            step = np.uint32((node.step if node.step > 0 else 0) + right)
            at[walk] += step
            moved |= step


@kernel
def _find_leaves(
    nodes: np.ndarray, values: np.ndarray, at: np.ndarray, offsets: np.ndarray
) -> None:
    for first in range(0, len(at), _WALKS):
        _descend(nodes, values, at[first : first + _WALKS], offsets[first : first + _WALKS])


@kernel
def _add_votes(
    nodes: np.ndarray,
    roots: np.ndarray,
    weights: np.ndarray,
    mixed_leaves: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    at: np.ndarray,
    votes: np.ndarray,
) -> None:
    """`at` has room for a walk of each of the few rows in `offsets`."""
    n_classes = votes.shape[1]
    for tree in range(len(roots)):
        for row in range(len(offsets)):
            at[row] = roots[tree]
        for first in range(0, len(offsets), _WALKS):
            _descend(nodes, values, at[first : first + _WALKS], offsets[first : first + _WALKS])
        for row in range(len(offsets)):
            at[row] = -nodes[at[row]].step
        weight = weights[tree]
        for row in range(len(offsets)):
            if at[row] < np.uintp(n_classes):
                votes[row, at[row]] += weight
            else:
                shares = mixed_leaves[at[row] - np.uintp(n_classes)]
                for label in range(n_classes):
                    votes[row, label] += weight * shares[label]


@dataclass(frozen=True, eq=False)
class Forest:
    """Weighted trees, each stored breadth first.

    Rows are given as `offsets` into the flat float32 array `values`, so that rows of a table and
    overlapping patches of a signal are both read in place. Callers keep them in bounds.
    """

    nodes: np.ndarray  # (nodes,) NODE
    sizes: np.ndarray  # (trees,) nodes in each
    weights: np.ndarray  # (trees,) float64, summing to 1
    mixed_leaves: np.ndarray  # (leaves of more than one class, classes) float32 shares

    @property
    def n_classes(self) -> int:
        return self.mixed_leaves.shape[1]

    @cached_property
    def roots(self) -> np.ndarray:
        return (np.cumsum(self.sizes) - self.sizes).astype(np.uintp)

    def leaf_table(self) -> np.ndarray:
        """Class shares (leaves, classes), by the numbers that `leaves` returns."""
        return np.concatenate([np.eye(self.n_classes, dtype=np.float32), self.mixed_leaves])

    def leaves(self, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches in its tree; `offsets` is (trees, rows)."""
        at = np.repeat(self.roots, offsets.shape[1])
        _find_leaves(self.nodes, values, at, offsets.flatten())
        return -self.nodes["step"][at].reshape(offsets.shape)

    def vote(self, values: np.ndarray, offsets: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """The weighted mean of the trees' class shares: (rows, classes) float64."""
        votes = np.zeros((len(offsets), self.n_classes))
        trees = self.nodes, self.roots, self.weights, self.mixed_leaves

        def add(rows: slice) -> None:
            at = np.empty(rows.stop - rows.start, np.uintp)
            _add_votes(*trees, values, offsets[rows], at, votes[rows])

        thread_map(add, spans(len(offsets), _ROWS_IN_CACHE), n_jobs)
        return votes


def join(forests: Sequence[Forest]) -> Forest:
    """One forest that votes as the mean of several."""
    nodes, start, n_mixed = np.concatenate([forest.nodes for forest in forests]), 0, 0
    for forest in forests:
        steps = nodes["step"][start : start + len(forest.nodes)]
        if n_mixed and len(forest.mixed_leaves):
            steps[steps <= -forest.n_classes] -= n_mixed
        start, n_mixed = start + len(steps), n_mixed + len(forest.mixed_leaves)
    return Forest(
        nodes,
        np.concatenate([forest.sizes for forest in forests]),
        np.concatenate([forest.weights for forest in forests]) / len(forests),
        np.concatenate([forest.mixed_leaves for forest in forests]),
    )


def as_float32(X: np.ndarray) -> np.ndarray:
    """A contiguous float32 array, or a ValueError if any value is not finite."""
    with np.errstate(over="ignore"):
        X = np.require(X, np.float32, ["C", "W", "E"])
    if not all(
        np.isfinite(X[rows]).all()
        for rows in spans(len(X), _VALUES_IN_CACHE * len(X) // (X.size + 1) + 1)
    ):
        raise ValueError("X contains NaN, infinity or a value too large for float32")
    return X
