"""The memory that one thread grows trees in, and the sizes that shape it."""

from typing import NamedTuple

import numpy as np

CODES = 256  # that a byte holds
LOWEST_CODE = -128  # Signed bytes compare in one instruction on every processor.
LANES = 32  # columns that one load fetches
CUTS = CODES // LANES  # cuts tried in each of them
NO_SPLIT = -1
BYTE_MAX = 255  # rows that a byte counter can count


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
    counts: np.ndarray  # rows above each cut, for each run of up to BYTE_MAX rows of a class
    lane_scores: np.ndarray  # (LANES,) each lane's best score
    lane_cuts: np.ndarray  # (LANES,) the cut that gave it


def make_scratch(n_rows: int, n_classes: int) -> Scratch:
    """Room for a tree of `n_rows` rows. A load may run LANES past a node's end."""
    return Scratch(
        random=np.empty(1, np.uint64),
        rows=np.empty(2 * n_rows, np.uint32),
        codes=np.empty(2 * n_rows + LANES, np.int8),
        values=np.empty(2 * n_rows + LANES, np.float32),
        class_ends=np.empty(n_classes + 1, np.intp),
        cuts=np.zeros(CODES, np.int8),
        counts=np.empty((n_rows // BYTE_MAX + n_classes) * CODES, np.uint8),
        lane_scores=np.empty(LANES, np.float32),
        lane_cuts=np.empty(LANES, np.int8),
    )
