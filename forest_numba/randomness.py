"""Random numbers inside kernels, and the completely random split."""

from typing import Any

import numpy as np

from forest_numba.jit import helper
from forest_numba.scratch import NO_SPLIT, Scratch, Values

_DRAWS = 8  # of a constant feature in a row suggest that most are constant


@helper
def random_bits(state: np.ndarray) -> Any:
    """32 bits from SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.intp(bits >> np.uint64(32))


@helper
def random_below(state: np.ndarray, limit: int) -> int:
    """An integer from 0 up to `limit`, which is under 2**31."""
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
