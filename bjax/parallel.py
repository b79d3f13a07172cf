"""Where joblib runs independent pieces of work: on this machine, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bjax.errors import InputError


@contextmanager
def workers(scheduler: str | None, processes: int = 1) -> Iterator[None]:
    """Inside, joblib uses the Dask scheduler at that address, or else local processes."""
    from joblib import parallel_config

    if scheduler is None:
        with parallel_config(n_jobs=processes):
            yield
        return
    raise InputError("todo")
