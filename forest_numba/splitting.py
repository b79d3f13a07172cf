"""Choosing a node's split, by Gini impurity or at random.

A Gini split is a column and a cut: rows whose code is above the cut go right. A node's rows are
grouped by class, so class counts need no histogram: a run of rows is compared with 256 (column,
cut) pairs at once, in byte counters that stay in registers.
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
_DRAWS = 8
_ROUNDS = 3  # of cuts in a wide table, where one can miss the few columns that tell


class Values(NamedTuple):
    """A float32 table in either order: `flat[row * row_step + feature * feature_step]`."""

    flat: np.ndarray
    n_features: int
    row_step: int
    feature_step: int


class Scratch(NamedTuple):
    """One thread's working memory."""

    random: np.ndarray  # (1,) the generator's state
    rows: np.ndarray  # a node owns a range, grouped by class; its children's is in the other half
    codes: np.ndarray  # beside `rows`, their codes in the chosen column
    values: np.ndarray  # beside `rows`, their values of the chosen feature
    class_ends: np.ndarray  # where each of the node's classes ends in `rows`
    cuts: np.ndarray  # (CUTS * LANES,)
    counts: np.ndarray  # rows above each cut, for each run of up to _BYTE_MAX rows of a class
    lane_scores: np.ndarray  # (LANES,) each lane's best score
    lane_cuts: np.ndarray  # (LANES,) the cut that gave it


def make_scratch(n_rows: int, n_classes: int) -> Scratch:
    return Scratch(
        random=np.empty(1, np.uint64),
        rows=np.empty(2 * n_rows, np.uint32),
        codes=np.empty(2 * n_rows + LANES, np.int8),
        values=np.empty(2 * n_rows + LANES, np.float32),
        class_ends=np.empty(n_classes + 1, np.intp),
        cuts=np.zeros(CODES, np.int8),
        counts=np.empty((n_rows // _BYTE_MAX + n_classes) * CODES, np.uint8),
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
def random_split(X: Values, work: Scratch, start: int, stop: int) -> tuple[int, Any]:
    """A random feature that varies in the node, and a uniform threshold in its range there.

    Leaves the feature's values in `work.values`.
    """
    n_features = X.n_features
    for attempt in range(n_features + _DRAWS):
        # After a few draws, go through all features: the rows may be equal in every one.
        if attempt < _DRAWS:
            feature = random_below(work.random, n_features)
        else:
            feature = feature + 1 if feature + 1 < n_features else 0
        low, high = np.float32(np.inf), np.float32(-np.inf)
        for i in range(np.uintp(start), np.uintp(stop)):
            value = work.values[i] = X.flat[
                np.uintp(feature * X.feature_step + work.rows[i] * X.row_step)
            ]
            low, high = (value if value < low else low), (value if value > high else high)
        if low < high:
            threshold = np.float32(
                low + random_bits(work.random) * 2.0**-32 * (np.float64(high) - low)
            )
            return feature, (threshold if threshold < high else low)
    return NO_SPLIT, np.float32(np.inf)  # the threshold of a leaf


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
        better = scores > best
        best = where(better, scores, best)
        best_cuts = where(better, load(work.cuts, cut * LANES, LANES), best_cuts)
    store(work.lane_scores, 0, best)
    store(work.lane_cuts, 0, best_cuts)


@helper
def _sample_cuts(table: Any, work: Scratch, start: int, size: int, first_column: int) -> int:
    """Take the cuts from rows spread over the node: all of them, in a node of up to `CUTS`."""
    n_cuts = size if size < CUTS else CUTS
    phase = random_below(work.random, size)
    for cut in range(n_cuts):
        row = work.rows[start + (cut if size <= CUTS else (cut * size + phase) // CUTS)]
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
    best, column, cut, tried = 0, NO_SPLIT, 0, 0
    rounds = _ROUNDS if stop - start > CUTS and n_columns > LANES else 1
    while tried < (n_columns if column == NO_SPLIT else max_features):
        first = random_below(work.random, n_columns) if n_columns > LANES else 0
        for attempt in range(rounds):
            n_cuts = _sample_cuts(table, work, start, stop - start, first)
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
