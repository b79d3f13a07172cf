"""A fitted forest, and prediction with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forest_numba.jit import kernel
from forest_numba.parallel import count_threads, spans, thread_map
from forest_numba.simd import aligned, aligned_zeros
from forest_numba.voting import (
    CLASSES,
    CROWN_NODES,
    ROWS,
    Crowns,
    add_by_sweeping,
    add_by_walking,
    descend,
    find_crowns,
)

# At a split, `step` leads to the left child and `step + 1` to the right one, which takes values
# above the threshold. At a leaf, `-step` is its class, or the number of classes plus its row in
# `mixed_leaves`; its threshold is infinite and its feature 0, so that a walk can idle there.
NODE = np.dtype([("feature", np.uint32), ("threshold", np.float32), ("step", np.int32)])

_ALL_BUT_SIGN, _INFINITY = 0x7FFFFFFF, 0x7F800000  # as bits of a float32; NaN is above infinity
_MAX_ROWS_A_TASK = 1024  # Each task reads every tree, but its rows should stay in the cache.
_MIN_ROWS_TO_SWEEP = 64  # A sweep takes as long for one row as for ROWS.
_SMALL_TREE = 400  # nodes. Such trees stay in the cache, so they are better read again than rows.
_MAX_FEATURES_TO_SWEEP = 32  # a tree: sweeping first copies the rows, feature by feature
_COLUMN_GAP = 16  # values. Columns a power of two apart would compete for the same cache lines.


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
        """Where each tree starts in `nodes`."""
        return (np.cumsum(self.sizes) - self.sizes).astype(np.intp)

    def leaf_table(self) -> np.ndarray:
        """Class shares (leaves, classes), by the numbers that `leaves` returns."""
        return np.concatenate([np.eye(self.n_classes, dtype=np.float32), self.mixed_leaves])

    def leaves(self, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches in its tree; `offsets` is (trees, rows)."""
        at = np.repeat(self.roots, offsets.shape[1])
        descend(self.nodes, values, offsets.flatten(), at, np.empty(len(at), np.uint64))
        return -self.nodes["step"][at].reshape(offsets.shape)

    @cached_property
    def _for_kernels(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
        """With more than CLASSES classes, the shares are of the mixed leaves alone."""
        leaves = self.leaf_table() if self.n_classes <= CLASSES else self.mixed_leaves
        shares = aligned(np.pad(leaves, [(0, 0), (0, -self.n_classes % CLASSES)]).ravel())
        bounds = np.append(self.roots, len(self.nodes))
        return self.nodes, bounds, self.weights.astype(np.float32), shares, self.n_classes

    @cached_property
    def _n_features(self) -> int:
        return int(self.nodes["feature"].max()) + 1

    @cached_property
    def _crowns(self) -> Crowns:
        n_trees = len(self.sizes)
        crowns = Crowns(
            np.empty((n_trees, CROWN_NODES), NODE),
            np.empty((n_trees, CROWN_NODES), np.uint32),
            np.empty((n_trees, CROWN_NODES // 2), np.uint8),
            np.empty(n_trees, np.intp),
        )
        find_crowns(*self._for_kernels[:2], np.zeros(self.sizes.max() + 1, np.int32), crowns)
        return crowns

    def tally(self, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """`vote` for a few thousand rows, in float32 and with the classes padded by zeros."""
        n_rows, n_trees = len(offsets), len(self.sizes)
        sums = np.zeros(n_rows * (self.n_classes + -self.n_classes % CLASSES), np.float32)
        scratch = np.empty((3, n_rows + ROWS), np.int64)
        if n_rows < _MIN_ROWS_TO_SWEEP or self._n_features > _MAX_FEATURES_TO_SWEEP * n_trees:
            add_by_walking(*self._for_kernels, values, offsets, scratch, sums)
            return sums.reshape(n_rows, -1)
        block = ROWS if len(self.nodes) <= _SMALL_TREE * n_trees else n_rows + -n_rows % ROWS
        stride, sums = block + _COLUMN_GAP, aligned(sums)
        columns = aligned_zeros(self._n_features * stride, np.float32)
        room = (self._crowns, columns, stride, np.empty(block, np.uint8))
        add_by_sweeping(*self._for_kernels, values, offsets, scratch, sums, *room)
        return sums.reshape(n_rows, -1)

    def vote(self, values: np.ndarray, offsets: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """The weighted mean of the trees' class shares: (rows, classes) float64."""

        def vote_on(rows: np.ndarray) -> np.ndarray:
            votes = self.tally(values, rows)[:, : self.n_classes].astype(np.float64)
            votes /= votes.sum(axis=1, keepdims=True)
            return votes

        if 0 < len(offsets) <= ROWS:
            return vote_on(offsets)
        votes = np.empty((len(offsets), self.n_classes))

        def fill(rows: slice) -> None:
            votes[rows] = vote_on(offsets[rows])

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
    if type(X) is not np.ndarray or X.dtype != np.float32 or not X.flags.carray:
        with np.errstate(over="ignore"):
            X = np.require(X, np.float32, ["C", "A", "W", "E"])
    if not _all_finite(X.reshape(-1).view(np.int32)):
        raise ValueError("X contains NaN, infinity or a value too large for float32")
    return X


@kernel
def _all_finite(bits: np.ndarray) -> np.bool_:
    largest = np.int32(0)
    for i in range(len(bits)):
        size = np.int32(bits[i] & _ALL_BUT_SIGN)
        largest = size if size > largest else largest
    return largest < _INFINITY
