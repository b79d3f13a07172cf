"""Finding rows that are shifts of the row before, so that their common patches are scanned once."""

import numpy as np

from forest_numba.jit import kernel

_PATIENCE = 4  # comparisons a value: flat stretches would otherwise take quadratic time


@kernel
def _find_shift(previous: np.ndarray, row: np.ndarray, unit: int) -> int:
    """The least multiple of `unit` by which `row` continues `previous`, or -1."""
    budget = _PATIENCE * len(row)
    for shift in range(0, len(row), unit):
        matched = 0
        while shift + matched < len(row) and previous[shift + matched] == row[matched]:
            matched += 1
        if shift + matched == len(row):
            return shift
        budget -= matched
        if budget < 0:
            break
    return -1


def merge_rows(rows: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """One signal (samples, channels) that holds each of `rows` (rows, length, channels).

    Also returns where each row starts in it, which is a multiple of `step`.
    """
    n_rows, length, n_channels = rows.shape
    flat, apart = rows.reshape(n_rows, -1), -(-length // step) * step
    starts = np.zeros(n_rows, np.intp)
    for i in range(1, n_rows):
        shift = _find_shift(flat[i - 1], flat[i], step * n_channels)
        starts[i] = starts[i - 1] + (apart if shift < 0 else shift // n_channels)
    signal = np.zeros((starts[-1] + length, n_channels), np.float32)
    for start, row in zip(starts, rows, strict=True):
        signal[start : start + length] = row
    return signal, starts
