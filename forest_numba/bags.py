"""Drawing the rows that each tree is grown on."""

from typing import NamedTuple

import numpy as np

from forest_numba.jit import helper
from forest_numba.randomness import random_below, random_bits
from forest_numba.scratch import Scratch
from forest_numba.simd import splat, store

_SUBSAMPLE = 0.9  # leaves enough rows out to weigh a tree by
COPIES = 4  # A bootstrap draws 99.6% of rows no more often.


class Bag(NamedTuple):
    """What trees draw their rows from: Gini trees a bootstrap, the others a subsample."""

    rows: np.ndarray  # rows of the table, sorted by class
    chances: np.ndarray  # of entering a subsample, or the running total of a bootstrap's
    guide: np.ndarray  # guide[i] is the first row whose running total is above i
    labels: np.ndarray  # by row of the table
    leaf_weights: np.ndarray  # by row of the table: the part of its weight that drawing leaves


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
def draw_rows(bag: Bag, work: Scratch, copies: np.ndarray, unseen: np.ndarray) -> int:
    """Fill `work.rows`, and `unseen` with rows left out, evenly over the classes."""
    n_rows, n_drawn, n_left_out = len(bag.rows), 0, 0
    for i in range(n_rows):
        copies[i] = 0 if len(bag.guide) else random_bits(work.random) < bag.chances[i] * 2.0**32
    for i in range(len(bag.guide)):
        point = random_bits(work.random) * 2.0**-32 * n_rows
        drawn = np.uintp(bag.guide[np.uintp(point)])
        while bag.chances[drawn] <= point:
            drawn += np.uintp(1)
        work.rows[i] = drawn
    for i in range(len(bag.guide)):
        copies[work.rows[i]] += 1
    for i in range(n_rows):
        count, row = copies[i], bag.rows[i]
        # Most counts are small: writing a fixed number, with the rest overwritten, saves a branch.
        store(work.rows, n_drawn, splat(row, COPIES))
        for copy in range(COPIES, count):
            work.rows[n_drawn + copy] = row
        copies[np.uintp(n_left_out)] = row
        n_drawn, n_left_out = n_drawn + count, n_left_out + (count == 0)
    if n_drawn == 0:
        work.rows[0] = bag.rows[random_below(work.random, n_rows)]
        return 1
    n_kept = n_left_out if n_left_out < len(unseen) else len(unseen)
    for i in range(n_kept):
        unseen[i] = copies[np.uintp((i + 0.5) * n_left_out / n_kept)]
    return n_drawn
