"""Workers that have been given the work, in the one form that `map_anywhere` uses.

These are executors and not joblib's `Parallel`, which gives up at the first dead worker and obeys
whatever back end the caller has set.
"""

from __future__ import annotations

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

from bjax.errors import InputError

Work = Callable[[Any], Any]

#: Long enough for a killed worker to be restarted, and short enough to wait for a wrong address.
_CONNECT_SECONDS = 15
#: Each process has a core, so its libraries need no threads of their own.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_work_of_this_process: Work


class Pool(NamedTuple):
    """`submit(items)` gives a future of their results."""

    submit: Callable[[Sequence[Any]], Any]
    workers: int


class WorkerLost(Exception):
    """A worker died, or the cluster went away. What was under way is gone with it."""


@contextmanager
def thread_pool(work: Work, workers: int) -> Iterator[Pool]:
    executor = ThreadPoolExecutor(workers)
    try:
        yield Pool(lambda items: executor.submit(_apply, work, items), workers)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def process_pool(work: Work, workers: int) -> Iterator[Pool]:
    # Unlike the standard library's, these neither fork a process with threads nor rerun __main__.
    from joblib.externals.loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        workers, initializer=_start_process, initargs=(work, os.getpid()), env=_ONE_THREAD
    )
    try:
        yield Pool(partial(executor.submit, _apply_in_process), workers)
    except BrokenExecutor as error:
        raise WorkerLost from error
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def cluster_pool(work: Work, scheduler: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError('`scheduler` needs pip install ".[dask]" in the bjax checkout') from None
    with ExitStack() as stack:
        try:
            client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            stack.callback(client.close)
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{scheduler}: no Dask scheduler with a worker answers; start `dask scheduler` and "
                "`dask worker ADDRESS`"
            ) from error
        try:
            [sent] = client.scatter([work], broadcast=True, hash=False)
            workers = max(1, sum(client.nthreads().values()))
        except Exception as error:  # Whatever unpickling raised there comes back as it was.
            raise InputError(
                f"{scheduler}: the workers could not take the work ({error!r:.160}); they need "
                "the same version of bjax, and memory for the model or the data"
            ) from error
        try:
            yield Pool(partial(client.submit, _apply, sent, pure=False), workers)
        except (KilledWorker, CancelledError, ClosedClientError, CommClosedError) as error:
            raise WorkerLost from error


def _apply(work: Work, items: Sequence[Any]) -> list[Any]:
    return list(map(work, items))


def _apply_in_process(items: Sequence[Any]) -> list[Any]:
    results = _apply(_work_of_this_process, items)
    if not gc.isenabled():  # By now the libraries are loaded, and no collection need visit them.
        gc.freeze()
        gc.enable()
    return results


def _start_process(work: Work, parent: int) -> None:
    global _work_of_this_process
    _work_of_this_process = work
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    if os.name == "posix":  # Windows does not tell a process that its parent is gone.
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
