"""Growing trees breadth first, each from its own seed."""

from typing import Any, NamedTuple

import numpy as np

from forest_numba.bags import COPIES, Bag, draw_rows
from forest_numba.forest import NODE, copy_nodes
from forest_numba.jit import helper, kernel
from forest_numba.randomness import random_split
from forest_numba.scratch import LANES, NO_SPLIT, Scratch, Values, make_scratch
from forest_numba.simd import bits, load, lowest_one, splat
from forest_numba.splitting import centre_threshold, gini_split
from forest_numba.tables import Table

COMPLETELY_RANDOM = 0  # as `max_features`
NO_ROW = -1
_MAX_UNSEEN = 256  # rows give a tree's accuracy to 3 points, which is enough for a weight
_WORD = 64  # bits
# Every split on a useless feature scatters a rare class's few rows, so a node in which one class
# has over 98.5% of the rows tries more features.
_NEARLY_PURE, _WIDER_SEARCH = 0.97, 3


class Trees(NamedTuple):
    """A batch of trees, in the terms of `Forest`."""

    nodes: np.ndarray
    sizes: np.ndarray
    mixed_leaves: np.ndarray
    gains: np.ndarray  # (trees, features) the decrease in Gini impurity, times rows
    unseen: np.ndarray  # (trees, up to _MAX_UNSEEN) rows out of the bag, padded with NO_ROW


@helper
def _find_classes(labels: np.ndarray, work: Scratch, start: int, stop: int) -> tuple[int, float]:
    """Fill `work.class_ends`; return how many classes there are, and sum(n_k^2) / n."""
    n_classes, squares, begin, previous = 0, 0, start, labels[work.rows[start]]
    for first in range(start, stop, _WORD):
        changes = 0
        for bit in range(_WORD if first + _WORD < stop else stop - first):
            label = labels[work.rows[np.uintp(first + bit)]]
            changes, previous = changes | (label != previous) << bit, label
        while changes:
            end = work.class_ends[n_classes] = first + lowest_one(changes)
            n_classes, squares, begin = n_classes + 1, squares + (end - begin) ** 2, end
            changes &= changes - 1
    work.class_ends[n_classes] = stop
    return n_classes + 1, (squares + (stop - begin) ** 2) / (stop - start)


@helper
def _partition(
    rows: np.ndarray, keys: np.ndarray, limit: float, start: int, stop: int, target: int
) -> Any:
    """Copy the rows to `target`, those with keys above `limit` last; return where these begin.

    They are written from the end, which reverses them but keeps each class together.
    """
    left, right = np.uintp(target), np.uintp(target + stop - start - 1)
    for first in range(start, stop, LANES):
        # From a mask in a register, the processor knows each address without waiting for a load.
        mask = bits(load(keys, first, LANES) > splat(limit, LANES))
        for i in range(np.uintp(first), np.uintp(first + LANES if first + LANES < stop else stop)):
            above, mask = np.uintp(mask & 1), mask >> 1
            rows[left] = rows[right] = rows[i]
            left, right = left + np.uintp(1) - above, right - above
    return np.intp(left)


@helper
def _share_classes(bag: Bag, rows: np.ndarray, shares: np.ndarray) -> None:
    for label in range(len(shares)):
        shares[label] = 0
    total = weight = 0.0
    for i in range(len(rows)):
        total += bag.leaf_weights[rows[i]]
    for i in range(len(rows)):
        weight += bag.leaf_weights[rows[i]]
        if i + 1 == len(rows) or bag.labels[rows[i + 1]] != bag.labels[rows[i]]:
            shares[bag.labels[rows[i]]], weight = weight / total, 0.0


@kernel
def _grow(
    X: Values,
    table: Table,
    bag: Bag,
    seeds: np.ndarray,
    max_features: int,
    min_split: int,
    work: Scratch,
    queue: np.ndarray,
    out: Trees,
) -> int:
    """Fill `out` and return the number of mixed leaves.

    `queue` holds, for each node of the current tree, its range of rows and its parent's feature.
    """
    root, n_mixed, n_labels = 0, 0, out.mixed_leaves.shape[1]
    half, with_gains = len(work.rows) // 2, out.gains.size > 0
    for tree in range(len(seeds)):
        work.random[0] = seeds[tree]
        queue[0, 0], queue[0, 1] = 0, draw_rows(bag, work, work.rows[half:], out.unseen[tree])
        index, size = 0, 1
        while index < size:
            start, stop, node = queue[index, 0], queue[index, 1], out.nodes[root + index]
            label, target = bag.labels[work.rows[start]], start + (half if start < half else -half)
            mixed = label != bag.labels[work.rows[stop - 1]]
            n_classes, purity, feature = 1, float(stop - start), NO_SPLIT
            if mixed and (with_gains or max_features != COMPLETELY_RANDOM):
                n_classes, purity = _find_classes(bag.labels, work, start, stop)
            if with_gains and index:
                out.gains[tree, queue[index, 2]] += purity
            node.feature, node.threshold, node.step = 0, np.inf, -label
            if mixed and stop - start >= min_split:
                if max_features != COMPLETELY_RANDOM:
                    is_nearly_pure = purity > _NEARLY_PURE * (stop - start)
                    candidates = max_features * (_WIDER_SEARCH if is_nearly_pure else 1)
                    feature, cut = gini_split(table, work, start, n_classes, candidates)
                if feature != NO_SPLIT:
                    node.threshold = centre_threshold(table.edges[feature], work, start, stop, cut)
                    middle = _partition(work.rows, work.codes, np.int8(cut), start, stop, target)
                else:
                    feature, node.threshold = random_split(X, work, start, stop)
                    middle = _partition(work.rows, work.values, node.threshold, start, stop, target)
            if feature != NO_SPLIT:
                node.feature, node.step = feature, size - index
                if with_gains:
                    out.gains[tree, feature] -= purity
                queue[size, 0], queue[size + 1, 1] = target, target + stop - start
                queue[size, 1] = queue[size + 1, 0] = middle
                queue[size, 2] = queue[size + 1, 2] = feature
                size += 2
            elif mixed:
                _share_classes(bag, work.rows[start:stop], out.mixed_leaves[n_mixed])
                node.step = -(n_labels + n_mixed)
                n_mixed += 1
            index += 1
        out.sizes[tree] = size
        root += size
    return n_mixed


def grow_trees(
    X: Values,
    table: Table,
    bag: Bag,
    n_classes: int,
    seeds: np.ndarray,
    max_features: int,
    min_split: int,
    with_gains: bool,
) -> Trees:
    """A tree for each seed. Nodes of fewer than `min_split` rows become leaves."""
    n_rows, n_trees = len(bag.rows), len(seeds)
    # Room for the largest possible trees; pages that stay untouched cost nothing.
    out = Trees(
        nodes=np.empty(n_trees * 2 * n_rows, NODE),
        sizes=np.empty(n_trees, np.intp),
        mixed_leaves=np.empty((n_trees * (n_rows // 2), n_classes), np.float32),
        gains=np.zeros((n_trees, X.n_features * with_gains)),
        unseen=np.full((n_trees, min(n_rows, _MAX_UNSEEN)), NO_ROW, np.intp),
    )
    work = make_scratch(n_rows + COPIES, n_classes)
    queue = np.empty((2 * n_rows, 3), np.int32)
    n_mixed = _grow(X, table, bag, seeds, max_features, min_split, work, queue, out)
    return out._replace(
        nodes=copy_nodes([out.nodes[: out.sizes.sum()]]),
        mixed_leaves=out.mixed_leaves[:n_mixed].copy(),
    )
