"""Results in order from any kind of worker, past any worker that dies."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from multiprocessing import current_process
from typing import Any, TypeVar

from bjax.errors import InputError
from bjax.parallel.cores import thread_count
from bjax.parallel.pools import Pool, WorkerLost, cluster_pool, process_pool, thread_pool

T = TypeVar("T")
R = TypeVar("R")

#: Messages under way for each worker: enough that one slow item leaves no other worker idle.
_AHEAD = 4
#: A message to a process costs about a tenth of a short recording's analysis, so items share one.
_MOST_ITEMS_A_MESSAGE = 8
_DIED = "its worker died, and so did a second one that had nothing else to do; is memory short?"


def map_anywhere(
    work: Callable[[T], R],
    items: Iterable[T],
    *,
    jobs: int = 1,
    processes: bool = False,
    scheduler: str | None = None,
    if_lost: Callable[[T, str], R] | None = None,
) -> Iterator[R]:
    """`map(work, items)` on `jobs` threads or processes, or on the Dask cluster at `scheduler`.

    `work`, with all that it holds, goes to each worker once. What a dead worker had in hand is
    done again. An item that kills a worker on its own, or is left when the cluster is lost, gives
    `if_lost(item, cause)`, or without that an InputError.
    """
    waiting = deque(items)
    workers = min(thread_count(jobs), len(waiting))
    if scheduler is not None:
        return _map_past_losses(partial(cluster_pool, work, scheduler), waiting, if_lost)
    if workers <= 1:
        return (work(item) for item in waiting)
    # The workers of multiprocessing and Dask are daemons, which may not start processes.
    if processes and not current_process().daemon:
        return _map_past_losses(partial(process_pool, work, workers), waiting, if_lost)
    return _map_in_threads(work, waiting, workers)


def _map_in_threads(work: Callable[[T], R], waiting: deque[T], workers: int) -> Iterator[R]:
    with thread_pool(work, workers) as pool:
        yield from _in_order(pool, waiting, deque(), 1, _AHEAD * workers)


def _map_past_losses(
    start: Callable[[], AbstractContextManager[Pool]],
    waiting: deque[T],
    if_lost: Callable[[T, str], R] | None,
) -> Iterator[R]:
    """After a loss, the items that were under way go one at a time, to tell which was the cause."""

    def give_up(item: T, cause: str) -> R:
        if if_lost is None:
            raise InputError(f"The work could not be finished: {cause}")
        return if_lost(item, cause)

    suspects: deque[T] = deque()
    has_started = False
    while waiting or suspects:
        alone: deque[T] = deque()
        under_way: deque[T] = deque()
        is_up = False
        try:
            with start() as pool:
                has_started = is_up = True
                yield from _in_order(pool, suspects, alone, 1, 1)
                rounds = len(waiting) // (_AHEAD * pool.workers)
                size = min(max(1, rounds // _AHEAD), _MOST_ITEMS_A_MESSAGE)
                yield from _in_order(pool, waiting, under_way, size, _AHEAD * pool.workers)
        except WorkerLost:
            suspects += under_way
            yield from (give_up(item, _DIED) for item in alone)
        except InputError:
            if is_up or not has_started:
                raise
            yield from (give_up(item, "the cluster was lost") for item in suspects + waiting)
            return


def _in_order(
    pool: Pool, waiting: deque[T], under_way: deque[T], size: int, ahead: int
) -> Iterator[Any]:
    """Items pass from `waiting` to `under_way`, `size` to a message, and leave it with a result."""
    futures: deque[Any] = deque()
    while waiting or futures:
        while waiting and len(futures) < ahead:
            message: Sequence[T] = [waiting.popleft() for _ in range(min(size, len(waiting)))]
            under_way += message
            futures.append(pool.submit(message))
        for result in futures.popleft().result():
            under_way.popleft()
            yield result
