"""Finding rows that are shifts of the row before, so that their common patches are scanned once."""

import numpy as np

from forest_numba.jit import helper, kernel

_PATIENCE = 4  # comparisons a value: flat stretches would otherwise take quadratic time


@helper
def _find_shift(previous: np.ndarray, row: np.ndarray, unit: int) -> int:
    """The least multiple of `unit` by which `row` continues `previous`, or else its length."""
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
    return len(row)


@kernel
def _merge(rows: np.ndarray, unit: int, signal: np.ndarray, starts: np.ndarray) -> None:
    end, length = 0, rows.shape[1]
    for i in range(len(rows)):
        fresh = _find_shift(rows[i - 1], rows[i], unit) if i else length
        for sample in range(np.uintp(fresh)):
            signal[np.uintp(end) + sample] = rows[i, np.uintp(length - fresh) + sample]
        end += fresh
        starts[i] = end - length


def merge_rows(rows: np.ndarray, unit: int) -> tuple[np.ndarray, np.ndarray]:
    """One flat signal that holds all the `rows`, and where each starts in it.

    A row starts a multiple of `unit` after the one before, or else where that one ends.
    """
    signal, starts = np.empty(rows.size, np.float32), np.empty(len(rows), np.intp)
    _merge(rows, unit, signal, starts)
    return signal[: starts[-1] + rows.shape[1]], starts
