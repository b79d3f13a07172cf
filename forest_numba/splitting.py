"""Choosing a node's split, by Gini impurity or at random.

A split is a column and a cut: rows whose code is above the cut go right. A node's rows are sorted
by class, so class counts need no histogram: a run of rows is compared with 256 (column, cut) pairs
at once, in byte counters that stay in registers.
"""

from typing import Any, NamedTuple

import numpy as np

from forest_numba.jit import helper
from forest_numba.simd import convert, load, splat, store, tile, where

CODES = 256
LOWEST_CODE = -128
LANES = 32  # columns that one load fetches
CUTS = CODES // LANES  # cuts tried in each of them
NO_SPLIT = -1
_BYTE_MAX = 255


class Scratch(NamedTuple):
    """One thread's working memory."""

    random: np.ndarray  # (1,) the generator's state
    rows: np.ndarray  # the tree's rows; each node owns a range, sorted by class
    codes: np.ndarray  # the node's rows' codes in the chosen column
    class_ends: np.ndarray  # where each of the node's classes ends in `rows`
    cuts: np.ndarray  # (CUTS * LANES,)
    counts: np.ndarray  # rows above each cut, for each run of up to _BYTE_MAX rows of a class
    lanes: np.ndarray  # a permutation of the lanes in use
    lane_scores: np.ndarray  # (LANES,) each lane's best score
    lane_cuts: np.ndarray  # (LANES,) the cut that gave it


def make_scratch(n_rows: int, n_classes: int) -> Scratch:
    return Scratch(
        random=np.empty(1, np.uint64),
        rows=np.empty(n_rows + 1, np.uint32),
        codes=np.empty(n_rows, np.int8),
        class_ends=np.empty(n_classes + 1, np.intp),
        cuts=np.zeros(CODES, np.int8),
        counts=np.empty((n_rows // _BYTE_MAX + n_classes) * CODES, np.uint8),
        lanes=np.empty(LANES, np.uint8),
        lane_scores=np.empty(LANES, np.float32),
        lane_cuts=np.empty(LANES, np.int8),
    )


@helper
def random_bits(state: np.ndarray) -> Any:
    """32 bits from SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.intp(bits >> np.uint64(32))


@helper
def random_below(state: np.ndarray, limit: int) -> int:
    return (random_bits(state) * limit) >> 32


@helper
def _gather(table: Any, work: Scratch, start: int, stop: int, column: int) -> tuple[int, int]:
    """Fill `work.codes` from a column; return the lowest and highest code."""
    low, high = CODES, -CODES
    for i in range(np.uintp(start), np.uintp(stop)):
        code = table.codes[np.uintp(work.rows[i] * table.stride + column)]
        work.codes[i] = code
        low, high = (code if code < low else low), (code if code > high else high)
    return low, high


@helper
def random_split(table: Any, work: Scratch, start: int, stop: int) -> tuple[int, int]:
    """A random column that varies in the node, and a random cut in its range there."""
    n_columns = len(table.features)
    for attempt in range(n_columns + 8):
        # After a few draws, go through all columns: the rows may be equal in every one.
        if attempt < 8:
            column = random_below(work.random, n_columns)
        else:
            column = column + 1 if column + 1 < n_columns else 0
        low, high = _gather(table, work, start, stop, column)
        if low < high:
            return column, low + random_below(work.random, high - low)
    return NO_SPLIT, 0


@helper
def _count_above(
    table: Any, work: Scratch, start: int, n_classes: int, first_column: int, one_column: bool
) -> None:
    """Fill `work.counts`, for `LANES` columns from the first, or for `work.codes` in all lanes."""
    cuts, written = load(work.cuts, 0, CODES), 0
    for present in range(n_classes):
        end = work.class_ends[present]
        while start < end:
            stop = start + _BYTE_MAX if start + _BYTE_MAX < end else end
            above = splat(np.uint8(0), CODES)
            for i in range(np.uintp(start), np.uintp(stop)):
                if one_column:
                    codes = splat(work.codes[i], LANES)
                else:
                    codes = load(table.codes, work.rows[i] * table.stride + first_column, LANES)
                above = above + convert(tile(codes, CUTS) > cuts, np.uint8)
            store(work.counts, written, above)
            start, written = stop, written + CODES


@helper
def _score_lanes(work: Scratch, start: int, n_classes: int, n_cuts: int) -> None:
    """Find each lane's best cut by sum(left_k^2) / n_left + sum(right_k^2) / n_right.

    That is the decrease in Gini impurity, up to a constant. A lane with no real split scores 0.
    """
    zero = splat(np.float32(0), LANES)
    size = splat(np.float32(work.class_ends[n_classes - 1] - start), LANES)
    store(work.lane_scores, 0, zero)
    for cut in range(n_cuts):
        n_right = left_squares = right_squares = zero
        begin, read = start, cut * LANES
        for present in range(n_classes):
            members = work.class_ends[present] - begin
            right = convert(load(work.counts, read, LANES), np.float32)
            read, counted = read + CODES, _BYTE_MAX
            while counted < members:
                right = right + convert(load(work.counts, read, LANES), np.float32)
                read, counted = read + CODES, counted + _BYTE_MAX
            left = splat(np.float32(members), LANES) - right
            n_right = n_right + right
            left_squares, right_squares = left_squares + left * left, right_squares + right * right
            begin += members
        n_left = size - n_right
        # An empty side gives 0 / 0, which is never greater than anything.
        scores = (left_squares * n_right + right_squares * n_left) / (n_left * n_right)
        best, best_cuts = load(work.lane_scores, 0, LANES), load(work.lane_cuts, 0, LANES)
        better = scores > best
        store(work.lane_scores, 0, where(better, scores, best))
        store(work.lane_cuts, 0, where(better, load(work.cuts, cut * LANES, LANES), best_cuts))


@helper
def _sample_cuts(table: Any, work: Scratch, start: int, size: int, first_column: int) -> int:
    """Take the cuts from rows spread over the node: all of them, in a node of up to `CUTS`."""
    n_cuts = size if size < CUTS else CUTS
    phase = random_below(work.random, size)
    for cut in range(n_cuts):
        row = work.rows[start + (cut if size <= CUTS else (cut * size + phase) // CUTS)]
        codes = load(table.codes, row * table.stride + first_column, LANES)
        # Cutting just below every other row finds splits where most rows hold the top value.
        store(work.cuts, cut * LANES, codes - splat(np.int8(size > CUTS and cut & 1 == 1), LANES))
    return n_cuts


@helper
def _best_cut(table: Any, work: Scratch, start: int, n_classes: int, low: int, high: int) -> int:
    """The exact best of all cuts of the column in `work.codes`."""
    for index in range(CODES):
        work.cuts[index] = low + index
    _count_above(table, work, start, n_classes, 0, True)
    _score_lanes(work, start, n_classes, (high - low + LANES - 1) // LANES)
    best, cut = np.float32(0), low
    for lane in range(LANES):
        if work.lane_scores[lane] > best:
            best, cut = work.lane_scores[lane], work.lane_cuts[lane]
    return cut


@helper
def gini_split(
    table: Any, work: Scratch, start: int, n_classes: int, max_features: int
) -> tuple[int, int]:
    """The best of `max_features` random columns at `CUTS` cuts each, then its best cut of all.

    More columns are tried while none has a split. Leaves the column's codes in `work.codes`.
    """
    n_columns, stop = len(table.features), work.class_ends[n_classes - 1]
    n_lanes = n_columns if n_columns < LANES else LANES
    best, column, cut, tried = np.float32(0), NO_SPLIT, 0, 0
    while tried < max_features or (column == NO_SPLIT and tried < n_columns):
        first = random_below(work.random, n_columns) if n_columns > LANES else 0
        n_cuts = _sample_cuts(table, work, start, stop - start, first)
        _count_above(table, work, start, n_classes, first, False)
        _score_lanes(work, start, n_classes, n_cuts)
        for drawn in range(n_lanes):
            other = np.uintp(drawn + random_below(work.random, n_lanes - drawn))
            lane = work.lanes[other]
            work.lanes[other], work.lanes[drawn] = work.lanes[drawn], lane
            if work.lane_scores[lane] > best:
                best, column, cut = work.lane_scores[lane], first + lane, work.lane_cuts[lane]
            tried += 1
            if tried >= max_features and column != NO_SPLIT:
                break
    if column == NO_SPLIT:
        return NO_SPLIT, 0
    column -= n_columns if column >= n_columns else 0
    low, high = _gather(table, work, start, stop, column)
    if stop - start > CUTS:
        cut = _best_cut(table, work, start, n_classes, low, high)
    return column, cut
