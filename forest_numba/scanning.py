"""A fitted multi-grained scan. Imports no scikit-learn."""

from dataclasses import dataclass

import numpy as np

from forest_numba.arrays import (
    Arrays,
    pack_forests,
    read_integers,
    require,
    require_features,
    unpack_forests,
)
from forest_numba.forest import Forest, as_float32
from forest_numba.jit import kernel
from forest_numba.overlap import merge_rows
from forest_numba.parallel import spans, thread_map

_VALUES_A_TASK = 1 << 16  # a few milliseconds of work, and a block that stays in the cache
_MIN_ROWS_A_TASK = 64  # Rows share patches only within a task.
_PATCHES_A_CALL = 4096  # whose tallies stay in the second-level cache
_ONE = 2.0**30  # in fixed point: the largest power of two that an int32 holds


@kernel
def _add_to_pieces(tallies: np.ndarray, pieces: np.ndarray, sums: np.ndarray) -> None:
    """Sum in fixed point, so that a row's result does not depend on how it was cut into pieces."""
    for patch in range(len(tallies)):
        total = sums[pieces[patch]]
        for label in range(len(total)):
            total[label] += np.int32(tallies[patch, label] * np.float32(_ONE))


def as_channels(X: np.ndarray) -> np.ndarray:
    """A view (rows, channels, length) of that or of (rows, length)."""
    X = np.asarray(X)
    if X.ndim not in (2, 3):
        raise ValueError(f"X has shape {X.shape}: give (rows, length) or (rows, channels, length)")
    return X if X.ndim == 3 else X[:, None]


@dataclass(frozen=True, eq=False)
class Scan:
    """For each window size, a random and a completely random forest that classify patches.

    A patch's features are its samples in time order, with the channels of each side by side.
    """

    forests: tuple[tuple[Forest, ...], ...]
    window_sizes: tuple[int, ...]
    n_channels: int
    length: int
    step: int
    pool: int | None

    def segment_bounds(self, window_size: int) -> np.ndarray:
        """The positions at which the pooled segments start and end: (segments + 1,)."""
        n_positions = (self.length - window_size) // self.step + 1
        n_segments = min(self.pool or n_positions, n_positions)
        return np.arange(n_segments + 1) * n_positions // n_segments

    @property
    def n_outputs(self) -> int:
        """The columns that `transform` gives."""
        n_segments = sum(len(self.segment_bounds(size)) - 1 for size in self.window_sizes)
        return n_segments * 2 * self.forests[0][0].n_classes

    def transform(
        self, X: np.ndarray, n_jobs: int | None = None, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """Pooled class vectors of `X[rows]`, without copying it: (rows, n_outputs) float32.

        Columns go by window size, then segment, then forest, then class.
        """
        X = as_channels(X)
        if X.shape[1:] != (self.n_channels, self.length):
            expected = (self.n_channels, self.length)
            raise ValueError(f"X has (channels, length) {X.shape[1:]}, but {expected} is expected")
        chosen = np.arange(len(X)) if rows is None else rows
        out = np.empty((len(chosen), self.n_outputs), np.float32)

        def fill(part: slice) -> None:
            block = as_float32(X[chosen[part]].transpose(0, 2, 1))
            signal, starts = merge_rows(block.reshape(len(block), -1), self.step * self.n_channels)
            grains = zip(self.window_sizes, self.forests, strict=True)
            out[part] = np.hstack([self._pool(*grain, signal, starts) for grain in grains])

        size = max(_MIN_ROWS_A_TASK, _VALUES_A_TASK // (self.length * self.n_channels))
        thread_map(fill, spans(len(chosen), size), n_jobs)
        return out

    def _pool(
        self, size: int, forests: tuple[Forest, ...], signal: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        bounds, unit = self.segment_bounds(size), self.step * self.n_channels
        # Each row brings the patches that the next one does not share.
        gaps = np.diff(starts, append=len(signal))
        counts = np.where(gaps < self.length * self.n_channels, gaps // unit, bounds[-1])
        counts = np.minimum(counts, bounds[-1])
        firsts = np.cumsum(counts) - counts
        offsets = np.repeat(starts - firsts * unit, counts) + np.arange(counts.sum()) * unit
        # Cut the patches wherever a row's segment starts or ends, and sum each piece once.
        ends = firsts[:, None] + bounds
        is_end = np.zeros(len(offsets) + 1, bool)
        is_end[ends] = True
        pieces = np.cumsum(is_end)
        sums = np.zeros((len(forests), pieces[-1], forests[0].n_classes), np.int64)
        for forest, forest_sums in zip(forests, sums, strict=True):
            for part in spans(len(offsets), _PATCHES_A_CALL):
                _add_to_pieces(forest.tally(signal, offsets[part]), pieces[part], forest_sums)
        totals = sums.cumsum(axis=1).transpose(1, 0, 2)[pieces[ends] - 1]
        means = np.diff(totals, axis=1) / (_ONE * np.diff(bounds)[:, None, None])
        return means.reshape(len(starts), -1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All of it as flat numeric arrays, for `np.savez` or any other container."""
        return {
            "window_sizes": np.array(self.window_sizes, np.int32),
            "n_channels": np.array(self.n_channels, np.int32),
            "length": np.array(self.length, np.int32),
            "step": np.array(self.step, np.int32),
            "pool": np.array(self.pool or 0, np.int32),
            **pack_forests([forest for pair in self.forests for forest in pair]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Scan":
        """Undo `to_arrays`; raises ValueError unless the arrays are a sound scan."""
        sizes = tuple(read_integers(arrays, "window_sizes", 1, 1).tolist())
        n_channels, length, step = (
            int(read_integers(arrays, name, 0, 1)) for name in ("n_channels", "length", "step")
        )
        pool = int(read_integers(arrays, "pool", 0, 0)) or None
        require(max(sizes) <= length, "a window is longer than the rows")
        forests = unpack_forests(arrays)
        require(len(forests) == 2 * len(sizes), "each window size needs two forests")
        pairs = tuple(zip(forests[::2], forests[1::2], strict=True))
        for size, pair in zip(sizes, pairs, strict=True):
            require_features(pair, size * n_channels)
        return cls(pairs, sizes, n_channels, length, step, pool)
