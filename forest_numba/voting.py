"""Prediction kernels. Row `r`'s feature `f` is `values[offsets[r] + f]`.

A few rows walk down many trees at once. Many rows are first swept through each tree's crown, its
busiest splits, by trying each split on all of them; they walk only what is left.
"""

from typing import NamedTuple

import numpy as np

from forest_numba.jit import helper, kernel
from forest_numba.simd import convert, load, prefetch, splat, store, where

ROWS = 128  # that are swept together: their places, a byte each, fill two 512-bit registers
CLASSES = 16  # that are added together, as one 512-bit register of float32
CROWN_NODES = 256  # that a byte can number
_STRIDES = 3  # between looks at who has arrived; a look costs about as much as an idle step
_NODES_A_WALK = 32  # In a larger tree, the rows leave most cache lines untouched.
_NODES_A_CACHE_LINE = 5  # of 12 bytes
_COPIED = 16  # rows that go into columns at a time, to fill a cache line
_WORTH_SWEEPING = 50  # A split's sweep costs as much as a step of one row in this many.
_HALF = np.uint64(
    32
)  # A walk is its number in the upper half of a word, and its node in the lower.


class Crowns(NamedTuple):
    """Each tree's busiest splits and their children. Split `k` has the slots 2k + 1 and 2k + 2."""

    nodes: np.ndarray  # (trees, CROWN_NODES) the node in each slot
    places: np.ndarray  # (trees, CROWN_NODES) where that node is in the forest
    splits: np.ndarray  # (trees, CROWN_NODES // 2) uint8, the slot of each split
    n_splits: np.ndarray  # (trees,)


@kernel
def find_crowns(nodes: np.ndarray, roots: np.ndarray, sizes: np.ndarray, out: Crowns) -> None:
    """A subtree's size, in the scratch `sizes`, stands for how many rows will reach it."""
    for tree in range(len(roots) - 1):
        root, size = roots[tree], roots[tree + 1] - roots[tree]
        for index in range(size - 1, -1, -1):
            step = nodes[np.uintp(root + index)].step
            child = np.uintp(index + step * (step > 0))
            sizes[np.uintp(index)] = 1 + (sizes[child] + sizes[child + np.uintp(1)]) * (step > 0)
        least = size // _WORTH_SWEEPING if size >= CROWN_NODES else 0
        out.places[tree, 0], slot, count = root, 0, 0
        while slot <= 2 * count:
            place = out.places[tree, slot]
            node = out.nodes[tree, slot] = nodes[place]
            if node.step > 0 and sizes[place - root] > least and 2 * count + 2 < CROWN_NODES:
                out.splits[tree, count] = slot
                out.places[tree, 2 * count + 1] = place + node.step
                out.places[tree, 2 * count + 2] = place + node.step + 1
                count += 1
            slot += 1
        out.n_splits[tree] = count


@helper
def _walk(
    nodes: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    stride: int,
    at: np.ndarray,
    walks: np.ndarray,
) -> None:
    """Move each of `at` down to the leaf of its row, whose features are `stride` apart.

    The walks are independent and take no branch, so the waits for their loads overlap. Asking for
    the next node a pass ahead halves the time where the forest is larger than the cache.
    """
    n_walks = np.uint64(len(at))
    for i in range(n_walks):
        walks[i] = (i << _HALF) + np.uint64(at[i])
    while n_walks:
        for _ in range(_STRIDES):
            for i in range(n_walks):
                walk = walks[i]
                node = nodes[np.uint32(walk)]
                value = values[np.uintp(offsets[walk >> _HALF] + node.feature * stride)]
                step = (node.step if node.step > 0 else 0) + (value > node.threshold)
                walks[i] = walk + np.uint32(step)
                prefetch(nodes, np.uint32(walks[i]))
        n_left = np.uint64(0)
        for i in range(n_walks):
            walk = walks[n_left] = walks[i]
            at[walk >> _HALF] = np.uint32(walk)
            n_left += np.uint64(nodes[np.uint32(walk)].step > 0)
        n_walks = n_left


@kernel
def descend(
    nodes: np.ndarray, values: np.ndarray, offsets: np.ndarray, at: np.ndarray, walks: np.ndarray
) -> None:
    """Move each node of `at` down to the leaf of the row at its offset. `walks` is scratch."""
    _walk(nodes, values, offsets, 1, at, walks)


@helper
def _add_leaves(
    nodes: np.ndarray,
    at: np.ndarray,
    shares: np.ndarray,
    n_classes: int,
    weight: np.float32,
    sums: np.ndarray,
) -> None:
    """Add one tree's vote to the flat `sums`, for rows that are at the leaves `nodes[at]`."""
    if n_classes <= CLASSES:
        for row in range(len(at)):
            share = load(shares, -nodes[np.uintp(at[row])].step * CLASSES, CLASSES)
            total = load(sums, row * CLASSES, CLASSES) + share * splat(weight, CLASSES)
            store(sums, row * CLASSES, total)
        return
    width = n_classes + -n_classes % CLASSES
    for row in range(len(at)):
        leaf = -nodes[np.uintp(at[row])].step
        mixed = leaf - n_classes
        if mixed < 0:
            sums[row * width + leaf] += weight
        else:
            for label in range(n_classes):
                sums[row * width + label] += weight * shares[mixed * width + label]


@helper
def _fetch(nodes: np.ndarray, n_rows: int, scratch: np.ndarray) -> None:
    """Read a tree in order if the rows will touch most of it: that is faster than by chance."""
    if len(nodes) < _NODES_A_WALK * n_rows:
        total = 0
        for line in range(len(nodes) // _NODES_A_CACHE_LINE):
            total += nodes[line * _NODES_A_CACHE_LINE].step
        scratch[0] = total  # or the loop would be optimised away


@kernel
def add_by_walking(
    nodes: np.ndarray,
    roots: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    n_classes: int,
    values: np.ndarray,
    offsets: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each tree's weighted class shares to `sums`. `scratch` is (3, rows or more) integers.

    The forest comes as plain arrays, since a tuple takes longer to pass than one row to predict.
    """
    at, each_offset, walks = scratch[0], scratch[1], scratch[2].view(np.uint64)
    n_rows, together = len(offsets), len(at) // len(offsets)
    for first in range(0, len(weights), together):
        count = together if first + together < len(weights) else len(weights) - first
        _fetch(nodes[roots[first] : roots[first + 1]], n_rows, at)
        for tree in range(count):
            for row in range(n_rows):
                walk = np.uintp(tree * n_rows + row)
                at[walk], each_offset[walk] = roots[first + tree], offsets[row]
        _walk(nodes, values, each_offset, 1, at[: count * n_rows], walks)
        for tree in range(count):
            leaves = at[tree * n_rows :][:n_rows]
            _add_leaves(nodes, leaves, shares, n_classes, weights[first + tree], sums)


@helper
def _sweep(crowns: Crowns, tree: int, columns: np.ndarray, stride: int, slots: np.ndarray) -> None:
    """Take ROWS rows through a crown, and leave in `slots` where each ends."""
    reached = splat(np.uint8(0), ROWS)
    for split in range(crowns.n_splits[tree]):
        slot = crowns.splits[tree, split]
        node = crowns.nodes[tree, slot]
        right = load(columns, node.feature * stride, ROWS) > splat(node.threshold, ROWS)
        child = splat(np.uint8(2 * split + 1), ROWS) + convert(right, np.uint8)
        reached = where(reached == splat(slot, ROWS), child, reached)
    store(slots, 0, reached)


@kernel
def add_by_sweeping(
    nodes: np.ndarray,
    roots: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    n_classes: int,
    values: np.ndarray,
    offsets: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
    crowns: Crowns,
    columns: np.ndarray,
    stride: int,
    slots: np.ndarray,
) -> None:
    """The same sums as `add_by_walking`, for `len(slots)` rows at a time, a multiple of ROWS.

    Those rows are copied into `columns`, where each feature starts `stride` after the last.
    """
    at, numbers, walks = scratch[0], scratch[1], scratch[2].view(np.uint64)
    for row in range(len(slots)):
        numbers[row] = row
    for first in range(0, len(offsets), len(slots)):
        rows = offsets[first : first + len(slots)]
        row_sums = sums[first * (len(sums) // len(offsets)) :]
        for start in range(0, len(rows), _COPIED):
            for feature in range(len(columns) // stride):
                for row in range(start, start + _COPIED):
                    offset = rows[np.uintp(row if row < len(rows) else 0)]
                    columns[np.uintp(feature * stride + row)] = values[np.uintp(offset + feature)]
        for tree in range(len(weights)):
            for start in range(0, len(rows), ROWS):
                _sweep(crowns, tree, columns[start:], stride, slots[start:])
            weight = weights[tree]
            if roots[tree + 1] - roots[tree] < CROWN_NODES:
                leaves = slots[: len(rows)]
                _add_leaves(crowns.nodes[tree], leaves, shares, n_classes, weight, row_sums)
                continue
            _fetch(nodes[roots[tree] : roots[tree + 1]], len(rows), at)
            for row in range(len(rows)):
                at[row] = crowns.places[tree, slots[row]]
            _walk(nodes, columns, numbers, stride, at[: len(rows)], walks)
            _add_leaves(nodes, at[: len(rows)], shares, n_classes, weight, row_sums)
