"""This process's own threads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TypeVar

from bjax.errors import InputError
from forest_numba.parallel import count_threads, thread_map

T = TypeVar("T")
R = TypeVar("R")


def thread_count(jobs: int | None) -> int:
    """`jobs` as scikit-learn reads it: None is one core, -1 every core, -2 all but one."""
    if jobs == 0 or not isinstance(jobs, Integral | None):
        raise InputError(f"`jobs` cannot be {jobs!r}; give a number of cores, or -1 for all")
    return count_threads(jobs)


def map_in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int) -> list[R]:
    """`list(map(work, items))` on `jobs` threads, for steps as short as a few milliseconds."""
    return thread_map(work, items, thread_count(jobs))
