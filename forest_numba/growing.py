"""Growing trees breadth first, each from its own seed."""

from typing import NamedTuple

import numpy as np

from forest_numba.binning import Table
from forest_numba.forest import NODE
from forest_numba.jit import helper, kernel
from forest_numba.splitting import (
    CODES,
    LANES,
    LOWEST_CODE,
    NO_SPLIT,
    Scratch,
    gini_split,
    make_scratch,
    random_below,
    random_bits,
    random_split,
)

COMPLETELY_RANDOM = 0  # as `max_features`
NO_ROW = -1
_SUBSAMPLE = 0.9
_MAX_UNSEEN = 256


class Bag(NamedTuple):
    """What trees draw their rows from: Gini trees a bootstrap, the others a subsample."""

    rows: np.ndarray  # rows of the table, sorted by class
    chances: np.ndarray  # of entering a subsample, or the running total of a bootstrap's
    guide: np.ndarray  # guide[i] is the first row whose running total is above i
    labels: np.ndarray  # by row of the table
    leaf_weights: np.ndarray  # by row of the table: the part of its weight that drawing leaves


class Trees(NamedTuple):
    """A batch of trees, in the terms of `Forest`."""

    nodes: np.ndarray
    sizes: np.ndarray
    mixed_leaves: np.ndarray
    gains: np.ndarray  # (trees, features) the decrease in Gini impurity, times rows
    unseen: np.ndarray  # (trees, up to _MAX_UNSEEN) rows out of the bag, padded with NO_ROW


def make_bag(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, bootstrap: bool) -> Bag:
    """Rows are drawn in proportion to their weights, which are positive."""
    rows = rows[np.argsort(labels[rows], kind="stable")].astype(np.uint32)
    relative = weights[rows] / weights[rows].mean()
    leaf_weights = np.ones(len(labels), np.float32)
    if bootstrap:
        chances = np.cumsum(relative)
        chances[-1] = np.inf
        guide = np.searchsorted(chances, np.arange(len(rows)), side="right")
    else:
        chances, guide = _SUBSAMPLE * np.minimum(relative, 1), np.empty(0, np.intp)
        leaf_weights[rows] = np.maximum(relative, 1)
    return Bag(rows, chances, guide, labels, leaf_weights)


@helper
def _draw_rows(bag: Bag, work: Scratch, copies: np.ndarray, unseen: np.ndarray) -> int:
    """Fill `work.rows`, and `unseen` with rows left out, evenly over the classes."""
    n_rows, n_drawn, n_left_out = len(bag.rows), 0, 0
    for i in range(n_rows):
        copies[i] = 0 if len(bag.guide) else random_bits(work.random) < bag.chances[i] * 2.0**32
    for _ in range(len(bag.guide)):
        point = random_bits(work.random) * 2.0**-32 * n_rows
        drawn = np.uintp(bag.guide[np.uintp(point)])
        while bag.chances[drawn] <= point:
            drawn += np.uintp(1)
        copies[drawn] += 1
    for i in range(n_rows):
        count, row = copies[i], bag.rows[i]
        for copy in range(count):
            work.rows[np.uintp(n_drawn + copy)] = row
        copies[np.uintp(n_left_out)] = row
        n_drawn, n_left_out = n_drawn + count, n_left_out + (count == 0)
    if n_drawn == 0:
        work.rows[0] = bag.rows[random_below(work.random, n_rows)]
        return 1
    n_kept = n_left_out if n_left_out < len(unseen) else len(unseen)
    for i in range(n_kept):
        unseen[i] = copies[np.uintp((i + 0.5) * n_left_out / n_kept)]
    return n_drawn


@helper
def _find_classes(labels: np.ndarray, work: Scratch, start: int, stop: int) -> tuple[int, float]:
    """Fill `work.class_ends`; return how many classes there are, and sum(n_k^2) / n."""
    n_classes, previous = 0, labels[work.rows[start]]
    if previous == labels[work.rows[stop - 1]]:
        return 1, float(stop - start)
    for i in range(np.uintp(start), np.uintp(stop)):
        label = labels[work.rows[i]]
        work.class_ends[np.uintp(n_classes)] = i
        n_classes, previous = n_classes + (label != previous), label
    work.class_ends[n_classes] = stop
    squares, begin = 0, start
    for present in range(n_classes + 1):
        members = work.class_ends[present] - begin
        squares, begin = squares + members * members, begin + members
    return n_classes + 1, squares / (stop - start)


@helper
def _partition(
    work: Scratch, spare: np.ndarray, start: int, stop: int, cut: int
) -> tuple[int, int, int]:
    """Move rows above the cut last, in order; return where they start, and the codes around."""
    middle, n_right = np.uintp(start), np.uintp(0)
    for i in range(np.uintp(start), np.uintp(stop)):
        row, right = work.rows[i], work.codes[i] > cut
        work.rows[middle] = spare[n_right] = row
        middle, n_right = middle + np.uintp(not right), n_right + np.uintp(right)
    for i in range(n_right):
        work.rows[middle + i] = spare[i]
    below = above = np.uint8(CODES - 1)  # distances from the cut, which wrap on the far side
    for i in range(np.uintp(start), np.uintp(stop)):
        down, up = np.uint8(cut - work.codes[i]), np.uint8(work.codes[i] - cut - 1)
        below, above = (down if down < below else below), (up if up < above else above)
    return np.intp(middle), cut - below, cut + 1 + above


@helper
def _share_classes(bag: Bag, work: Scratch, start: int, stop: int, shares: np.ndarray) -> None:
    total = 0.0
    for i in range(start, stop):
        total += bag.leaf_weights[work.rows[i]]
    for label in range(len(shares)):
        weight = 0.0
        while start < stop and bag.labels[work.rows[start]] == label:
            weight += bag.leaf_weights[work.rows[start]]
            start += 1
        shares[label] = weight / total


@kernel
def _grow(
    table: Table,
    bag: Bag,
    seeds: np.ndarray,
    max_features: int,
    min_split: int,
    work: Scratch,
    spare: np.ndarray,
    queue: np.ndarray,
    out: Trees,
) -> int:
    """Fill `out` and return the number of mixed leaves.

    `queue` holds, for each node of the current tree, its range of rows and its parent's feature.
    """
    root, n_mixed, n_labels = 0, 0, out.mixed_leaves.shape[1]
    for tree in range(len(seeds)):
        work.random[0] = seeds[tree]
        for lane in range(LANES):
            work.lanes[lane] = lane
        queue[0, 0], queue[0, 1] = 0, _draw_rows(bag, work, spare, out.unseen[tree])
        index, size = 0, 1
        while index < size:
            start, stop, node = queue[index, 0], queue[index, 1], out.nodes[root + index]
            n_classes, purity = _find_classes(bag.labels, work, start, stop)
            if index:
                out.gains[tree, queue[index, 2]] += purity
            column, cut, centred = NO_SPLIT, 0, False
            if n_classes > 1 and stop - start >= min_split:
                if max_features != COMPLETELY_RANDOM:
                    column, cut = gini_split(table, work, start, n_classes, max_features)
                    centred = column != NO_SPLIT
                if column == NO_SPLIT:
                    column, cut = random_split(table, work, start, stop)
            node.feature, node.threshold = 0, 0
            if column != NO_SPLIT:
                middle, below, above = _partition(work, spare, start, stop, cut)
                low = table.edges[column, (below if centred else cut) - LOWEST_CODE]
                high = table.edges[column, (above - 1 if centred else cut) - LOWEST_CODE]
                node.threshold = (np.float64(low) + high) / 2
                node.feature, node.step = table.features[column], size - index
                out.gains[tree, node.feature] -= purity
                queue[size, 0], queue[size, 1], queue[size, 2] = start, middle, node.feature
                size += 1
                queue[size, 0], queue[size, 1], queue[size, 2] = middle, stop, node.feature
                size += 1
            elif n_classes == 1:
                node.step = -bag.labels[work.rows[start]]
            else:
                _share_classes(bag, work, start, stop, out.mixed_leaves[n_mixed])
                node.step = -(n_labels + n_mixed)
                n_mixed += 1
            index += 1
        out.sizes[tree] = size
        root += size
    return n_mixed


def grow_trees(
    table: Table, bag: Bag, n_classes: int, seeds: np.ndarray, max_features: int, min_split: int
) -> Trees:
    """A tree for each seed. Nodes of fewer than `min_split` rows become leaves."""
    n_rows, n_trees = len(bag.rows), len(seeds)
    # Room for the largest possible trees; pages that stay untouched cost nothing.
    out = Trees(
        nodes=np.empty(n_trees * 2 * n_rows, NODE),
        sizes=np.empty(n_trees, np.intp),
        mixed_leaves=np.empty((n_trees * (n_rows // 2), n_classes), np.float32),
        gains=np.zeros((n_trees, len(table.features))),
        unseen=np.full((n_trees, min(n_rows, _MAX_UNSEEN)), NO_ROW, np.intp),
    )
    work = make_scratch(n_rows, n_classes)
    spare, queue = np.empty(n_rows, np.uint32), np.empty((2 * n_rows, 3), np.int32)
    n_mixed = _grow(table, bag, seeds, max_features, min_split, work, spare, queue, out)
    return out._replace(
        nodes=out.nodes[: out.sizes.sum()].copy(), mixed_leaves=out.mixed_leaves[:n_mixed].copy()
    )
