"""Where independent pieces of work run: in threads, in processes, or on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from bjax.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 15


def thread_count(jobs: int) -> int:
    """`jobs` as scikit-learn reads it: -1 is every core, -2 all but one."""
    return max(1, jobs if jobs > 0 else (os.cpu_count() or 1) + 1 + jobs)


def map_in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int) -> list[R]:
    """For steps of a few milliseconds, where joblib's start-up would outweigh the work."""
    if min(thread_count(jobs), len(items)) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(thread_count(jobs)) as pool:
        return list(pool.map(work, items))


def _apply(work: Callable[[T], R], item: T) -> R:
    return work(item)


_work_of_this_process: list[Any] = []


def _receive(work: Any) -> None:
    _work_of_this_process[:] = [work]


def _apply_received(item: Any) -> Any:
    return _work_of_this_process[0](item)


def map_anywhere(
    work: Callable[[T], R],
    items: Iterable[T],
    *,
    jobs: int = 1,
    processes: bool = False,
    scheduler: str | None = None,
) -> Iterator[R]:
    """Yield results in order, from `jobs` threads or processes, or from a Dask scheduler.

    `work`, with all that it holds, goes to each worker once.
    """
    if scheduler is None and thread_count(jobs) == 1:
        yield from map(work, items)
        return
    from joblib import Parallel, delayed, parallel_config

    if processes and scheduler is None:
        pool = Parallel(
            thread_count(jobs), return_as="generator", initializer=_receive, initargs=(work,)
        )
        yield from pool(map(delayed(_apply_received), items))
        return
    calls = (delayed(_apply)(work, item) for item in items)
    if scheduler is None:
        yield from Parallel(thread_count(jobs), prefer="threads", return_as="generator")(calls)
        return
    with (
        _connect(scheduler) as client,
        parallel_config(backend="dask", client=client, scatter=[work]),
    ):
        yield from Parallel(-1, return_as="generator")(calls)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs pip install ".[dask]" in the bjax checkout') from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{scheduler}: no Dask scheduler with a worker answers; start `dask scheduler` and "
            "`dask worker ADDRESS`"
        ) from error
    return client
