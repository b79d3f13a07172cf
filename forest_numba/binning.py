"""Features as one-byte codes, laid out so that one load fetches a row's candidates for a split."""

from typing import NamedTuple

import numpy as np

from forest_numba.jit import kernel
from forest_numba.parallel import spans, thread_map
from forest_numba.splitting import CODES, LANES, LOWEST_CODE

_SAMPLED_ROWS = 1024
_VALUES_A_TASK = 1 << 20


class Table(NamedTuple):
    """Binned rows. Column `c` of row `r` is `codes[r * stride + c]`.

    The columns are the features in a random order. Where there are more than `LANES`, each row
    ends by repeating its start, so that a run of `LANES` columns may begin at any feature.
    """

    codes: np.ndarray  # int8: LOWEST_CODE plus the number of edges below the value
    stride: int
    features: np.ndarray  # (features,) the feature in each column
    edges: np.ndarray  # (features, CODES) float32, by column, rising to infinity


def find_edges(sample: np.ndarray) -> np.ndarray:
    """Edges (columns, CODES) for `sample` (columns, rows): half quantiles, half evenly spaced.

    Quantiles resolve dense regions. Even spacing lets a threshold lie in the middle of the gap
    between two classes, which quantiles alone would put inside a single bin.
    """
    ordered = np.sort(sample, axis=1)
    half, last = CODES // 2 - 1, sample.shape[1] - 1
    shares = np.arange(1, half + 1) / (half + 1)
    below = (shares * last).astype(np.intp)
    low, high = ordered[:, :1], ordered[:, -1:]
    edges = np.full((len(sample), CODES), np.inf, np.float32)
    edges[:, :half] = ordered[:, below] / 2 + ordered[:, np.minimum(below + 1, last)] / 2
    edges[:, half:-2] = low * (1 - shares) + high * shares
    edges[:, -2:-1] = np.nextafter(low, np.finfo(np.float32).min)  # for values the sample missed
    edges.sort(axis=1)
    return edges


@kernel
def _encode(X: np.ndarray, features: np.ndarray, edges: np.ndarray, codes: np.ndarray) -> None:
    for first in range(0, len(X), 64):
        for column in range(len(features)):
            feature, bounds = np.uintp(features[column]), edges[column]
            for row in range(np.uintp(first), np.uintp(min(first + 64, len(X)))):
                value, code = X[row, feature], np.uintp(0)
                for step in (128, 64, 32, 16, 8, 4, 2, 1):
                    code += np.uintp(step * (value > bounds[code + np.uintp(step - 1)]))
                codes[row, column] = np.intp(code) + LOWEST_CODE


def bin_table(X: np.ndarray, rng: np.random.Generator, n_jobs: int | None) -> Table:
    """Bin `X` (rows, features), which is finite, contiguous and float32."""
    n_rows, n_features = X.shape
    features = rng.permutation(n_features)
    sample = X[rng.choice(n_rows, min(n_rows, _SAMPLED_ROWS), replace=False)]
    edges = np.concatenate(
        thread_map(
            lambda part: find_edges(sample.T[features[part]]), spans(n_features, 128), n_jobs
        )
    )
    stride = n_features + (LANES if n_features > LANES else 0)
    codes = np.zeros(n_rows * stride + LANES, np.int8)
    grid = codes[:-LANES].reshape(n_rows, stride)

    def encode(rows: slice) -> None:
        _encode(X[rows], features, edges, grid[rows])
        grid[rows, n_features:] = grid[rows, : stride - n_features]

    thread_map(encode, spans(n_rows, max(64, _VALUES_A_TASK // n_features)), n_jobs)
    return Table(codes, stride, features, edges)
