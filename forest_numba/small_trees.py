"""Voting with small trees: trying every split on many rows at once beats walking each row down."""

from collections.abc import Callable
from functools import partial

import numpy as np

from forest_numba.forest import Forest
from forest_numba.jit import kernel
from forest_numba.simd import convert, load, splat, store, where

# From flat values and the rows' offsets in them, to (rows, classes) float64.
Voter = Callable[[np.ndarray, np.ndarray], np.ndarray]

_ROWS = 128  # that take each split together
_CLASSES = 16  # that are added together
_MAX_NODES = 255  # a row's node is a byte
_MAX_FEATURES = 64
_MAX_CLASSES = 64


@kernel
def _vote(
    nodes: np.ndarray,
    split_ids: np.ndarray,
    split_bounds: np.ndarray,
    roots: np.ndarray,
    shares: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    at: np.ndarray,
    sums: np.ndarray,
    votes: np.ndarray,
) -> None:
    """`shares` and `sums` are flat, with the classes padded to a multiple of `_CLASSES`."""
    width = len(sums) // _ROWS
    for first in range(0, len(offsets), _ROWS):
        n_rows = min(_ROWS, len(offsets) - first)
        for feature in range(len(columns) // _ROWS):
            for row in range(n_rows):
                columns[feature * _ROWS + row] = values[offsets[first + row] + feature]
        for i in range(len(sums)):
            sums[i] = 0
        for tree in range(len(roots)):
            root, reached = roots[tree], splat(np.uint8(0), _ROWS)
            for split in range(split_bounds[tree], split_bounds[tree + 1]):
                index = split_ids[split]
                node = nodes[root + index]
                right = load(columns, node.feature * _ROWS, _ROWS) > splat(node.threshold, _ROWS)
                child = splat(np.uint8(index + node.step), _ROWS) + convert(right, np.uint8)
                reached = where(reached == splat(index, _ROWS), child, reached)
            store(at, 0, reached)
            for label in range(0, width, _CLASSES):
                for row in range(n_rows):
                    leaf = load(shares, (root + at[row]) * width + label, _CLASSES)
                    store(
                        sums, row * width + label, load(sums, row * width + label, _CLASSES) + leaf
                    )
        for row in range(n_rows):
            for label in range(votes.shape[1]):
                votes[first + row, label] = sums[row * width + label]


def _vote_small(
    trees: tuple[np.ndarray, ...],
    n_features: int,
    width: int,
    n_classes: int,
    values: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    votes = np.empty((len(offsets), n_classes))
    columns, sums = (np.zeros(n * _ROWS, np.float32) for n in (n_features, width))
    _vote(*trees, values, offsets, columns, np.empty(_ROWS, np.uint8), sums, votes)
    return votes


def fastest_voter(forest: Forest) -> Voter:
    """`forest.vote` on one thread, or its equal to float32 precision where the trees are small."""
    n_features = int(forest.nodes["feature"].max()) + 1
    if (
        forest.sizes.max() > _MAX_NODES
        or n_features > _MAX_FEATURES
        or forest.n_classes > _MAX_CLASSES
    ):
        return partial(forest.vote, n_jobs=None)
    steps, roots = forest.nodes["step"], forest.roots.astype(np.intp)
    splits = np.flatnonzero(steps > 0)
    split_ids = (splits - np.repeat(roots, forest.sizes)[splits]).astype(np.uint8)
    split_bounds = np.searchsorted(splits, np.append(roots, len(steps)))
    width = -(-forest.n_classes // _CLASSES) * _CLASSES
    shares = np.zeros((len(steps), width), np.float32)
    weights = np.repeat(forest.weights, forest.sizes)
    shares[:, : forest.n_classes] = forest.leaf_table()[np.maximum(-steps, 0)] * weights[:, None]
    trees = forest.nodes, split_ids, split_bounds, roots, shares.ravel()

    return partial(_vote_small, trees, n_features, width, forest.n_classes)
