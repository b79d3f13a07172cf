"""A fitted forest, and prediction with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forest_numba.parallel import count_threads, spans, thread_map
from forest_numba.simd import aligned
from forest_numba.voting import (
    CLASSES,
    ROWS,
    TOP_NODES,
    Ballot,
    add_by_sweeping,
    add_by_walking,
    descend,
)

# At a split, `step` leads to the left child and `step + 1` to the right one, which takes values
# above the threshold. At a leaf, `-step` is its class, or the number of classes plus its row in
# `mixed_leaves`; its threshold is infinite and its feature 0, so that a walk can idle there.
NODE = np.dtype([("feature", np.uint32), ("threshold", np.float32), ("step", np.int32)])

_VALUES_IN_CACHE = 1 << 18
_MAX_ROWS_A_TASK = 1024
_MIN_ROWS_TO_SWEEP = 32
_MAX_NODES_TO_SWEEP = 400  # in the mean tree
_MAX_FEATURES_TO_SWEEP = 16  # a tree: sweeping first copies the rows, feature by feature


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
        descend(self.nodes, values, at, offsets.flatten())
        return -self.nodes["step"][at].reshape(offsets.shape)

    @cached_property
    def _ballot(self) -> Ballot:
        leaves = self.leaf_table() if self.n_classes <= CLASSES else self.mixed_leaves
        shares = np.pad(leaves, [(0, 0), (0, -self.n_classes % CLASSES)]).ravel()
        bounds = np.append(self.roots, np.uintp(len(self.nodes)))
        splits = places = np.empty(0, np.intp)
        if self.sizes.mean() <= _MAX_NODES_TO_SWEEP:
            steps = self.nodes["step"]
            places = np.arange(len(steps)) - np.repeat(self.roots.astype(np.intp), self.sizes)
            splits = np.flatnonzero((steps > 0) & (places + steps + 1 < TOP_NODES))
        n_features = int(self.nodes["feature"][splits].max()) + 1 if len(splits) else 0
        return Ballot(
            self.n_classes,
            self.nodes,
            bounds,
            self.weights.astype(np.float32),
            aligned(shares),
            places[splits].astype(np.uint8),
            np.searchsorted(splits, bounds),
            n_features if n_features <= _MAX_FEATURES_TO_SWEEP * len(self.sizes) else 0,
        )

    def tally(self, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """`vote` for a few thousand rows, in float32 and with the classes padded by zeros."""
        ballot, n_rows = self._ballot, len(offsets)
        sums = aligned(np.zeros(n_rows * (self.n_classes + -self.n_classes % CLASSES), np.float32))
        at = np.empty(max(n_rows, ROWS), np.uintp)
        if ballot.top_features and n_rows >= _MIN_ROWS_TO_SWEEP:
            columns = aligned(np.zeros(ballot.top_features * ROWS, np.float32))
            add_by_sweeping(ballot, values, offsets, columns, np.empty(ROWS, np.uint8), at, sums)
        else:
            add_by_walking(ballot, values, np.tile(offsets, len(at) // n_rows), n_rows, at, sums)
        return sums.reshape(n_rows, -1)

    def vote(self, values: np.ndarray, offsets: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """The weighted mean of the trees' class shares: (rows, classes) float64."""
        votes = np.empty((len(offsets), self.n_classes))

        def fill(rows: slice) -> None:
            votes[rows] = self.tally(values, offsets[rows])[:, : self.n_classes]
            votes[rows] /= votes[rows].sum(axis=1, keepdims=True)

        thread_map(fill, row_tasks(len(offsets), n_jobs), n_jobs)
        return votes


def row_tasks(n_rows: int, n_jobs: int | None) -> list[slice]:
    """Even shares of the rows to predict, each worth a thread and short enough to interrupt."""
    return spans(n_rows, min(max(ROWS, -(-n_rows // count_threads(n_jobs))), _MAX_ROWS_A_TASK))


def copy_nodes(parts: Sequence[np.ndarray]) -> np.ndarray:
    """`np.concatenate(parts)`, which NumPy would do field by field, several times slower."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(NODE)


def join(forests: Sequence[Forest]) -> Forest:
    """One forest that votes as the mean of several."""
    nodes, start, n_mixed = copy_nodes([forest.nodes for forest in forests]), 0, 0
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
