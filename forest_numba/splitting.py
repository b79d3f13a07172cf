"""Choosing a node's split, by Gini impurity.

A Gini split is a column and a cut: rows whose code is above the cut go right. A node's rows are
grouped by class, so class counts need no histogram: a run of rows is compared with 256 (column,
cut) pairs at once, in byte counters that stay in registers.
"""

from typing import Any

import numpy as np

from forest_numba.jit import helper
from forest_numba.randomness import random_below
from forest_numba.scratch import BYTE_MAX, CODES, CUTS, LANES, LOWEST_CODE, NO_SPLIT, Scratch
from forest_numba.simd import convert, load, splat, store, tile, where

_RARE = 64  # A class with under one row in this many is seldom among a node's CUTS rows.
_ROUNDS = 3  # of cuts in a wide table, where one can miss the few columns that tell


@helper
def _count_above(
    table: Any, work: Scratch, start: int, n_classes: int, first_column: int, one_column: bool
) -> None:
    """Fill `work.counts`, for `LANES` columns from the first, or for `work.codes` in all lanes."""
    cuts, written = load(work.cuts, 0, CODES), 0
    for present in range(n_classes):
        end = work.class_ends[present]
        while start < end:
            stop = start + BYTE_MAX if start + BYTE_MAX < end else end
            above = splat(np.uint8(0), CODES)
            for i in range(np.uintp(start), np.uintp(stop)):
                if one_column:
                    codes = splat(work.codes[i], LANES)
                else:
                    codes = load(
                        table.codes, work.rows[i] * len(table.features) + first_column, LANES
                    )
                above = above + convert(tile(codes, CUTS) > cuts, np.uint8)
            store(work.counts, written, above)
            start, written = stop, written + CODES


@helper
def _score_lanes(work: Scratch, start: int, n_classes: int, n_cuts: int, again: bool) -> None:
    """Find each lane's best cut by sum(left_k^2) / n_left + sum(right_k^2) / n_right.

    That is the decrease in Gini impurity, up to a constant. A lane with no real split scores 0.
    `again` keeps a lane's earlier cut unless one of these is better.
    """
    zero = splat(np.float32(0), LANES)
    size = splat(np.float32(work.class_ends[n_classes - 1] - start), LANES)
    best = load(work.lane_scores, 0, LANES) if again else zero
    best_cuts = load(work.lane_cuts, 0, LANES)
    for cut in range(n_cuts):
        n_right = left_squares = right_squares = zero
        begin, read = start, cut * LANES
        for present in range(n_classes):
            members = work.class_ends[present] - begin
            right = convert(load(work.counts, read, LANES), np.float32)
            read, counted = read + CODES, BYTE_MAX
            while counted < members:
                right = right + convert(load(work.counts, read, LANES), np.float32)
                read, counted = read + CODES, counted + BYTE_MAX
            left = splat(np.float32(members), LANES) - right
            n_right = n_right + right
            left_squares, right_squares = left_squares + left * left, right_squares + right * right
            begin += members
        n_left = size - n_right
        # An empty side gives 0 / 0, which is never greater than anything.
        scores = (left_squares * n_right + right_squares * n_left) / (n_left * n_right)
        better = scores > best
        best = where(better, scores, best)
        best_cuts = where(better, load(work.cuts, cut * LANES, LANES), best_cuts)
    store(work.lane_scores, 0, best)
    store(work.lane_cuts, 0, best_cuts)


@helper
def _sample_cuts(table: Any, work: Scratch, start: int, n_classes: int, first_column: int) -> int:
    """Take the cuts from rows spread over the node: all of them, in a node of up to `CUTS`.

    The smallest class gives half of the cuts if it is rare, since such a spread would miss it.
    """
    size = work.class_ends[n_classes - 1] - start
    rare_start, n_rare, begin = start, size, start
    for present in range(n_classes if size > _RARE else 0):
        end = work.class_ends[present]
        if end - begin < n_rare:
            rare_start, n_rare = begin, end - begin
        begin = end
    n_cuts = size if size < CUTS else CUTS
    phase = random_below(work.random, size)
    for cut in range(n_cuts):
        row = work.rows[start + (cut if size <= CUTS else (cut * size + phase) // CUTS)]
        if n_rare * _RARE < size and cut & 2:
            row = work.rows[rare_start + random_below(work.random, n_rare)]
        codes = load(table.codes, row * len(table.features) + first_column, LANES)
        # Cutting just below every other row finds splits where most rows hold the top value.
        store(work.cuts, cut * LANES, codes - splat(np.int8(size > CUTS and cut & 1 == 1), LANES))
    return n_cuts


@helper
def _rank(score: np.float32, place: int) -> Any:
    """An integer that sorts as the score does and holds `place`, for an argmax with no branch."""
    return np.float32(score).view(np.int32) * LANES + place


@helper
def _best_cut(table: Any, work: Scratch, start: int, n_classes: int) -> int:
    """The exact best of all cuts of the column in `work.codes`."""
    low, high = np.int8(LOWEST_CODE + CODES - 1), np.int8(LOWEST_CODE)
    for i in range(np.uintp(start), np.uintp(work.class_ends[n_classes - 1])):
        code = work.codes[i]
        low, high = (code if code < low else low), (code if code > high else high)
    for index in range(CODES):
        work.cuts[index] = low + index
    _count_above(table, work, start, n_classes, 0, True)
    _score_lanes(work, start, n_classes, (high - low + LANES - 1) // LANES, False)
    best = 0
    for lane in range(LANES):
        key = _rank(work.lane_scores[lane], lane)
        best = key if key > best else best
    return work.lane_cuts[best % LANES]


@helper
def gini_split(
    table: Any, work: Scratch, start: int, n_classes: int, max_features: int
) -> tuple[Any, int]:
    """The best of `max_features` random columns at a few cuts each, then its best cut of all.

    More columns are tried while none has a split. Returns the feature and the cut, and leaves the
    column's codes in `work.codes`.
    """
    n_columns, stop = len(table.edges), work.class_ends[n_classes - 1]
    max_features = max_features if max_features < n_columns else n_columns
    best, column, cut, tried = 0, NO_SPLIT, 0, 0
    rounds = _ROUNDS if stop - start > CUTS and n_columns > LANES else 1
    while tried < (n_columns if column == NO_SPLIT else max_features):
        first = random_below(work.random, n_columns) if n_columns > LANES else 0
        for attempt in range(rounds):
            n_cuts = _sample_cuts(table, work, start, n_classes, first)
            _count_above(table, work, start, n_classes, first, False)
            _score_lanes(work, start, n_classes, n_cuts, attempt > 0)
        order, top = table.orders[random_below(work.random, len(table.orders))], 0
        for place in range(len(order)):
            key = _rank(work.lane_scores[order[place]], place)
            top, tried = (key if key > top else top), tried + 1
            if tried >= max_features and (top >= LANES or column != NO_SPLIT):
                break
        if top // LANES > best:
            lane = order[top % LANES]
            best, column, cut = top // LANES, first + lane, work.lane_cuts[lane]
    if column == NO_SPLIT:
        return NO_SPLIT, 0
    for i in range(np.uintp(start), np.uintp(stop)):
        work.codes[i] = table.codes[np.uintp(work.rows[i] * len(table.features) + column)]
    if stop - start > CUTS:
        cut = _best_cut(table, work, start, n_classes)
    return np.intp(table.features[column]), cut


@helper
def centre_threshold(edges: np.ndarray, work: Scratch, start: int, stop: int, cut: int) -> Any:
    """The middle of the gap that `cut` falls in, among the node's `work.codes`."""
    below = above = np.uint8(CODES - 1)  # distances from the cut, which wrap on its far side
    for i in range(np.uintp(start), np.uintp(stop)):
        down, up = np.uint8(cut - work.codes[i]), np.uint8(work.codes[i] - cut - 1)
        below, above = (down if down < below else below), (up if up < above else above)
    return (np.float64(edges[cut - below - LOWEST_CODE]) + edges[cut + above - LOWEST_CODE]) / 2
