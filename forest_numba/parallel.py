"""Threads that live for one call, so that nothing is shared between callers or across a fork."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_threads(n_jobs: int | None) -> int:
    """None is one thread, -1 all cores, -2 all but one, as in scikit-learn."""
    if n_jobs == 0:
        raise ValueError("n_jobs=0 has no meaning: give a number of threads, or -1 for all cores")
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + n_jobs)


def spans(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(length)`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> list[Result]:
    """`list(map(function, items))`. After an error or Ctrl-C, no further item is started."""
    threads = min(count_threads(n_jobs), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                results[index] = function(items[index])
        finally:
            list(waiting)

    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(work) for _ in range(threads - 1)]
        work()
        for other in others:
            other.result()
    return results
