"""The layouts that trees are grown on: binned rows for Gini splits, columns for random ones."""

from typing import NamedTuple

import numpy as np

from forest_numba.jit import kernel
from forest_numba.parallel import spans, thread_map
from forest_numba.scratch import CODES, LANES, LOWEST_CODE
from forest_numba.simd import bits, count_ones, load, splat

_SAMPLED_ROWS = 1024  # eight for each quantile edge
_ROWS_OF_A_CLASS = 32  # A class with fewer in the sample is rare: edges would pass it by.
_MOST_RARE_CLASSES = 16  # Each takes 2 edges and _ROWS_OF_A_CLASS rows; the rarest come first.
_VALUES_A_TASK = 1 << 18  # a megabyte of float32
_FEATURES_IN_CACHE = 32  # whose edges, a kilobyte each, fit the first-level cache
_ROWS_IN_CACHE = 32  # two cache lines of each column
_RUN = 16  # edges that one 512-bit comparison covers; its square is CODES
_ORDERS = 256  # more than a path through a tree will draw


class Table(NamedTuple):
    """Binned rows. Column `c` of row `r` is `codes[r * len(features) + c]`.

    The columns are the features in a random order. Where there are more than `LANES`, each row
    ends by repeating its start, so that a run of `LANES` columns may begin at any feature.
    """

    codes: np.ndarray  # int8: LOWEST_CODE plus the number of edges below the value
    features: np.ndarray  # (columns,) the feature in each column
    edges: np.ndarray  # (features, CODES) float32, rising to infinity
    orders: np.ndarray  # random permutations of the lanes in use, for nodes to draw from


NO_TABLE = Table(
    np.empty(0, np.int8),
    np.empty(0, np.uint32),
    np.empty((0, CODES), np.float32),
    np.empty((0, LANES), np.uint8),
)


def find_edges(sample: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Edges (features, CODES) for `sample` (rows, features): quantiles, even steps and `fixed`.

    Quantiles resolve dense regions. Even spacing lets a threshold lie in the middle of the gap
    between two classes, which quantiles alone would put inside a single bin.
    """
    ordered = sample.T.copy()
    ordered.sort(axis=1)
    half, last = (CODES - len(fixed)) // 2 - 1, len(sample) - 1
    shares = np.arange(1, half + 1) / (half + 1)
    below = (shares * last).astype(np.intp)
    low, high = ordered[:, :1], ordered[:, -1:]
    edges = np.full((len(ordered), CODES), np.inf, np.float32)
    edges[:, :half] = ordered[:, below] / 2 + ordered[:, np.minimum(below + 1, last)] / 2
    edges[:, half : 2 * half] = low * (1 - shares) + high * shares
    edges[:, 2 * half : -2] = fixed.T
    edges[:, -2:-1] = _just_below(low)  # for values the sample missed
    edges.sort(axis=1)
    return edges


def _just_below(values: np.ndarray) -> np.ndarray:
    return np.nextafter(values, np.finfo(np.float32).min)


def _rare_classes(labels: np.ndarray) -> list[np.ndarray]:
    """The rows of each class that a sample would all but miss, while holding many of another."""
    counts = np.bincount(labels)
    sampled = counts * _SAMPLED_ROWS / len(labels)
    if len(labels) <= _SAMPLED_ROWS or sampled.max() < _ROWS_OF_A_CLASS:
        return []
    rare = [label for label in np.argsort(counts) if 0 < sampled[label] < _ROWS_OF_A_CLASS]
    return [np.flatnonzero(labels == label) for label in rare[:_MOST_RARE_CLASSES]]


@kernel
def _encode(
    X: np.ndarray, edges: np.ndarray, coarse: np.ndarray, features: np.ndarray, codes: np.ndarray
) -> None:
    """Search the flat `edges` 16 at a time: first `coarse`, which is every 16th, then one run."""
    n_rows, n_features = X.shape
    for first in range(0, n_features, _FEATURES_IN_CACHE):
        last = np.uintp(min(first + _FEATURES_IN_CACHE, n_features))
        for row in range(np.uintp(n_rows)):
            for feature in range(np.uintp(first), last):
                value, at = splat(X[row, feature], _RUN), np.intp(feature)
                code = _RUN * count_ones(bits(value > load(coarse, at * _RUN, _RUN)))
                code += count_ones(bits(value > load(edges, at * CODES + code, _RUN)))
                codes[row, feature] = code + LOWEST_CODE
    natural = codes[n_rows]
    for row in range(np.uintp(n_rows)):
        for feature in range(np.uintp(n_features)):
            natural[feature] = codes[row, feature]
        for column in range(np.uintp(len(features))):
            codes[row, column] = natural[features[column]]


def bin_table(
    X: np.ndarray, labels: np.ndarray, rng: np.random.Generator, n_jobs: int | None
) -> Table:
    """Bin `X` (rows, features), which is finite, contiguous and float32.

    A rare class joins the sample, and has an edge at each end of its range in each feature.
    """
    n_rows, n_features = X.shape
    rare = _rare_classes(labels)
    common = rng.choice(n_rows, min(n_rows, _SAMPLED_ROWS), replace=False)
    more = (rng.permutation(rows)[:_ROWS_OF_A_CLASS] for rows in rare)
    sampled = np.unique(np.concatenate([common, *more]))

    def edges_of(part: slice) -> np.ndarray:
        members = [X[rows, part] for rows in rare]
        ends = [(_just_below(each.min(axis=0)), each.max(axis=0)) for each in members]
        return find_edges(X[sampled, part], np.reshape(ends, (-1, part.stop - part.start)))

    parts = thread_map(edges_of, spans(n_features, 2 * _FEATURES_IN_CACHE), n_jobs)
    edges = np.concatenate(parts)
    coarse = edges[:, _RUN - 1 :: _RUN].flatten()
    width = n_features + (LANES if n_features > LANES else 0)
    features = np.resize(rng.permutation(n_features), width).astype(np.uint32)
    codes = np.zeros(n_rows * width + LANES, np.int8)

    def encode(rows: slice) -> None:
        block = np.empty((rows.stop - rows.start + 1, width), np.int8)  # the last row is scratch
        _encode(X[rows], edges.ravel(), coarse, features, block)
        codes[rows.start * width : rows.stop * width] = block[:-1].ravel()

    thread_map(encode, spans(n_rows, max(128, _VALUES_A_TASK // n_features)), n_jobs)
    lanes = np.tile(np.arange(min(n_features, LANES), dtype=np.uint8), (_ORDERS, 1))
    return Table(codes, features, edges, rng.permuted(lanes, axis=1))


def transpose(X: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """A contiguous copy of `X.T`."""
    columns = np.empty(X.shape[::-1], X.dtype)
    size = max(128, _VALUES_A_TASK // X.shape[1])
    thread_map(
        lambda rows: _transpose(X, rows.start, rows.stop, columns), spans(len(X), size), n_jobs
    )
    return columns


@kernel
def _transpose(X: np.ndarray, start: int, stop: int, columns: np.ndarray) -> None:
    for first in range(start, stop, _ROWS_IN_CACHE):
        for feature in range(np.uintp(len(columns))):
            for row in range(np.uintp(first), np.uintp(min(first + _ROWS_IN_CACHE, stop))):
                columns[feature, row] = X[row, feature]
