"""A fitted forest, and prediction with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forest_numba.jit import helper, kernel
from forest_numba.parallel import spans, thread_map

# At a split, `step` leads to the left child and `step + 1` to the right one, which takes values
# above the threshold. At a leaf, `-step` is its class, or the number of classes plus its row in
# `mixed_leaves`.
NODE = np.dtype([("feature", np.uint32), ("threshold", np.float32), ("step", np.int32)])

_WALKS = 1024  # (row, tree) pairs that descend together, a level at a time
_BLOCK = 128  # rows among them
_WALKS_A_TASK = 1 << 15


@helper
def _descend(
    nodes: np.ndarray, values: np.ndarray, walks: np.ndarray, n_walks: int, leaves: np.ndarray
) -> None:
    """Take each walk (node, offset of its row in `values`, place in `leaves`) to its leaf.

    The walks are independent and the loop has no branch, so their cache misses overlap.
    """
    remaining = np.uintp(n_walks)
    while remaining:
        kept = np.uintp(0)
        for i in range(remaining):
            at, offset, place = walks[i, 0], walks[i, 1], walks[i, 2]
            node = nodes[at]
            step, right = node.step, values[offset + node.feature] > node.threshold
            leaves[place] = -step
            walks[kept, 0] = at + np.uintp(step + right)
            walks[kept, 1], walks[kept, 2] = offset, place
            kept += np.uintp(step > 0)
        remaining = kept


@kernel
def _find_leaves(
    nodes: np.ndarray,
    roots: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    walks: np.ndarray,
    leaves: np.ndarray,
) -> None:
    for first in range(0, len(roots), _WALKS):
        n_walks = min(_WALKS, len(roots) - first)
        for i in range(n_walks):
            walks[i, 0], walks[i, 1], walks[i, 2] = roots[first + i], offsets[first + i], first + i
        _descend(nodes, values, walks, n_walks, leaves)


@kernel
def _add_votes(
    nodes: np.ndarray,
    roots: np.ndarray,
    weights: np.ndarray,
    mixed_leaves: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    walks: np.ndarray,
    leaves: np.ndarray,
    votes: np.ndarray,
) -> None:
    n_classes = votes.shape[1]
    for first_row in range(0, len(offsets), _BLOCK):
        n_rows = min(_BLOCK, len(offsets) - first_row)
        for first_tree in range(0, len(roots), _WALKS // n_rows):
            n_trees = min(_WALKS // n_rows, len(roots) - first_tree)
            for tree in range(n_trees):
                for row in range(n_rows):
                    i = np.uintp(tree * n_rows + row)
                    walks[i, 0], walks[i, 2] = roots[first_tree + tree], i
                    walks[i, 1] = offsets[np.uintp(first_row + row)]
            _descend(nodes, values, walks, n_trees * n_rows, leaves)
            for tree in range(n_trees):
                weight = weights[first_tree + tree]
                for row in range(n_rows):
                    leaf, target = leaves[np.uintp(tree * n_rows + row)], np.uintp(first_row + row)
                    if leaf < n_classes:
                        votes[target, np.uintp(leaf)] += weight
                    else:
                        for label in range(n_classes):
                            votes[target, label] += weight * mixed_leaves[leaf - n_classes, label]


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
        return np.cumsum(self.sizes) - self.sizes

    def leaf_table(self) -> np.ndarray:
        """Class shares (leaves, classes), by the numbers that `leaves` returns."""
        return np.concatenate([np.eye(self.n_classes, dtype=np.float32), self.mixed_leaves])

    def leaves(self, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches in its tree; `offsets` is (trees, rows)."""
        leaves, walks = np.empty(offsets.size, np.int32), np.empty((_WALKS, 3), np.uintp)
        roots = np.repeat(self.roots, offsets.shape[1])
        _find_leaves(self.nodes, roots, values, offsets.flatten(), walks, leaves)
        return leaves.reshape(offsets.shape)

    def vote(self, values: np.ndarray, offsets: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """The weighted mean of the trees' class shares: (rows, classes) float64."""
        votes = np.zeros((len(offsets), self.n_classes))
        trees = self.nodes, self.roots, self.weights, self.mixed_leaves

        def add(rows: slice) -> None:
            walks, leaves = np.empty((_WALKS, 3), np.uintp), np.empty(_WALKS, np.int32)
            _add_votes(*trees, values, offsets[rows], walks, leaves, votes[rows])

        blocks = max(1, _WALKS_A_TASK // (_BLOCK * len(self.sizes)))
        thread_map(add, spans(len(offsets), blocks * _BLOCK), n_jobs)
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
    if not np.isfinite(X).all():
        raise ValueError("X contains NaN, infinity or a value too large for float32")
    return X
