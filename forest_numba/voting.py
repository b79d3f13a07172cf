"""Prediction kernels. Row `r`'s feature `f` is `values[offsets[r] + f]`."""

from typing import NamedTuple

import numpy as np

from forest_numba.jit import helper, kernel
from forest_numba.simd import convert, load, splat, store, where

ROWS = 128  # that are swept through a tree together
CLASSES = 16  # that are added together
TOP_NODES = 256  # that a byte can number
_WALKS = 24  # that take a step together
_NODES_A_WALK, _NODES_A_CACHE_LINE = 32, 5
_COPIED = 8  # rows, into columns, at a time


class Ballot(NamedTuple):
    """A forest laid out for the kernels."""

    n_classes: int
    nodes: np.ndarray
    roots: np.ndarray  # (trees + 1,)
    weights: np.ndarray  # float32
    shares: np.ndarray  # flat, in whole CLASSES; with more classes, of the mixed leaves alone
    top_splits: np.ndarray  # uint8: each tree's splits whose children are among its TOP_NODES
    top_bounds: np.ndarray  # (trees + 1,) each tree's range of `top_splits`
    top_features: int  # above every feature that they use; 0 where sweeping would not pay


@helper
def _descend(nodes: np.ndarray, values: np.ndarray, at: np.ndarray, offsets: np.ndarray) -> None:
    """Move each of `at` down to the leaf of the row at its offset.

    The walks are independent and take no branch, so the waits for their loads overlap.
    """
    for first in range(0, len(at), _WALKS):
        moved, last = 1, first + _WALKS if first + _WALKS < len(at) else len(at)
        while moved:
            moved = 0
            for walk in range(np.uintp(first), np.uintp(last)):
                node = nodes[at[walk]]
                right = values[np.uintp(offsets[walk] + node.feature)] > node.threshold
                step = np.uint32((node.step if node.step > 0 else 0) + right)
                at[walk] += step
                moved |= int(step)


@kernel
def descend(nodes: np.ndarray, values: np.ndarray, at: np.ndarray, offsets: np.ndarray) -> None:
    _descend(nodes, values, at, offsets)


@helper
def _sweep(forest: Ballot, tree: int, columns: np.ndarray, top: np.ndarray) -> None:
    """Take ROWS rows through the top of a tree, by trying each of its splits on all of them."""
    reached = splat(np.uint8(0), ROWS)
    for split in range(forest.top_bounds[tree], forest.top_bounds[tree + 1]):
        index = forest.top_splits[split]
        node = forest.nodes[forest.roots[tree] + index]
        right = load(columns, node.feature * ROWS, ROWS) > splat(node.threshold, ROWS)
        child = splat(np.uint8(index + node.step), ROWS) + convert(right, np.uint8)
        reached = where(reached == splat(index, ROWS), child, reached)
    store(top, 0, reached)


@helper
def _add_leaves(
    forest: Ballot, tree: int, root: int, at: np.ndarray, width: int, sums: np.ndarray
) -> None:
    """Add a tree's vote to `sums`, for rows that are at the leaves `root + at`."""
    nodes, shares, weight = forest.nodes[root:], forest.shares, forest.weights[tree]
    if width == CLASSES:
        for row in range(len(at)):
            share = load(shares, -nodes[at[row]].step * CLASSES, CLASSES) * splat(weight, CLASSES)
            store(sums, row * CLASSES, load(sums, row * CLASSES, CLASSES) + share)
        return
    for row in range(len(at)):
        leaf = -nodes[at[row]].step
        mixed = leaf - forest.n_classes
        if mixed < 0:
            sums[row * width + leaf] += weight
        else:
            for label in range(forest.n_classes):
                sums[row * width + label] += weight * shares[mixed * width + label]


@helper
def _fetch(forest: Ballot, tree: int, n_rows: int, scratch: np.ndarray) -> None:
    """Read a tree in order if the rows will touch most of it: that is faster than by chance."""
    nodes = forest.nodes[forest.roots[tree] : forest.roots[tree + 1]]
    if len(nodes) < _NODES_A_WALK * n_rows:
        total = 0
        for line in range(len(nodes) // _NODES_A_CACHE_LINE):
            total += nodes[line * _NODES_A_CACHE_LINE].step
        scratch[0] = total  # or the loop would be optimised away


@kernel
def add_by_walking(
    forest: Ballot,
    values: np.ndarray,
    offsets: np.ndarray,
    n_rows: int,
    at: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`offsets` holds the rows' once for each tree that they go down at a time."""
    n_trees, together = len(forest.weights), len(offsets) // n_rows
    for first in range(0, n_trees, together):
        count = together if first + together < n_trees else n_trees - first
        _fetch(forest, first, n_rows, at)
        for tree in range(count):
            for row in range(n_rows):
                at[np.uintp(tree * n_rows + row)] = forest.roots[first + tree]
        _descend(forest.nodes, values, at[: count * n_rows], offsets)
        for tree in range(count):
            _add_leaves(
                forest, first + tree, 0, at[tree * n_rows :][:n_rows], len(sums) // n_rows, sums
            )


@kernel
def add_by_sweeping(
    forest: Ballot,
    values: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    top: np.ndarray,
    at: np.ndarray,
    sums: np.ndarray,
) -> None:
    """The same sums as `add_by_walking`, sooner where trees are small."""
    width = len(sums) // len(offsets)
    for first in range(0, len(offsets), ROWS):
        rows, row_sums = offsets[first : first + ROWS], sums[first * width :]
        for start in range(0, len(rows), _COPIED):
            for feature in range(forest.top_features):
                for row in range(start, start + _COPIED):
                    offset = rows[np.uintp(row if row < len(rows) else 0)]
                    columns[np.uintp(feature * ROWS + row)] = values[np.uintp(offset + feature)]
        for tree in range(len(forest.weights)):
            root = forest.roots[tree]
            _sweep(forest, tree, columns, top)
            if forest.roots[tree + 1] - root <= TOP_NODES:
                _add_leaves(forest, tree, root, top[: len(rows)], width, row_sums)
                continue
            for row in range(len(rows)):
                at[row] = root + top[row]
            _descend(forest.nodes, values, at[: len(rows)], rows)
            _add_leaves(forest, tree, 0, at[: len(rows)], width, row_sums)
