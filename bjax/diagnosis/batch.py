"""One job done to many recordings: in order, a few in memory at once, past any that fail."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from bjax.diagnosis.results import Result
from bjax.errors import InputError
from bjax.parallel import map_anywhere, thread_count
from bjax.progress import task
from bjax.reading.intake import PathLike
from bjax.reading.metadata import Metadata
from bjax.reading.sources import Source, find_sources
from bjax.recordings.quality import fingerprint, is_dead
from bjax.recordings.recording import Recording
from bjax.storage.failures import describe

T = TypeVar("T")
R = TypeVar("R", bound=Result)
#: A process takes about as long to start as this many short recordings take to analyse.
_RECORDINGS_A_PROCESS = 128


@dataclass(frozen=True)
class Failure:
    """A recording that could not be used: its `path`, and an `error` that says why."""

    path: str
    error: str

    def to_dict(self) -> dict[str, Any]:
        """Its two keys, as in the JSON output."""
        return asdict(self)


@dataclass(frozen=True)
class _Job(Generic[T]):
    """`folder` is what relative paths start from, on a machine that works somewhere else."""

    work: Callable[..., T]
    channel: str | None
    jobs: int
    folder: str

    def __call__(self, source: Source) -> T | Failure:
        try:
            located = replace(source, path=os.path.join(self.folder, source.path))
            recording = replace(located.load(self.channel), path=source.path)
            return self.work(recording, jobs=self.jobs)
        except InputError as error:
            is_named = source.path in str(error) or located.place in str(error)
            return Failure(source.path, str(error)) if is_named else _failure(source, str(error))
        except MemoryError:
            return _failure(source, "too large for this computer's memory")
        except Exception as error:  # Even a fault of ours must not cost the other recordings.
            cause = f"{type(error).__name__}: {describe(error)}"
            return _failure(source, f"the analysis failed ({cause}); please report this")


def _failure(source: Source, cause: str) -> Failure:
    return Failure(source.path, f"{source.place}: {cause}")


def each_source(
    work: Callable[..., T],
    sources: Sequence[Source],
    *,
    channel: str | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
) -> Iterator[T | Failure]:
    """`work(recording, jobs=...)` for each source in order, or a Failure whatever goes wrong.

    `channel` settles a choice that nothing else does. `jobs` cores, or the Dask cluster at
    `scheduler`, share the recordings; a lone recording gets all the cores. `work` may be pickled.
    """
    cores = thread_count(jobs)
    # Short recordings are many small steps, which threads can hardly overlap.
    processes = min(cores, len(sources) // _RECORDINGS_A_PROCESS)
    if processes > 1 and jobs < 0:
        from joblib import cpu_count  # It knows a container's quota, but is slow to import.

        processes = min(processes, cpu_count())
    folder = os.getcwd() if scheduler else ""
    job = _Job(work, channel, jobs if len(sources) == 1 else 1, folder)
    results = map_anywhere(
        job,
        sources,
        jobs=processes if processes > 1 else cores,
        processes=processes > 1,
        scheduler=scheduler,
        if_lost=_failure,
    )
    with task("Recordings", total=len(sources)) as advance:
        for result in results:
            advance()
            yield result


def each_recording(
    work: Callable[..., R],
    inputs: PathLike | Iterable[PathLike],
    channel: str | None,
    options: Metadata,
    jobs: int,
    scheduler: str | None,
) -> Iterator[R | Failure]:
    """`each_source` for files, folders and manifests, with a warning on each repeated signal."""
    first_seen: dict[str, str] = {}
    sources = find_sources(inputs, options)
    outcomes = each_source(
        partial(_with_fingerprint, work), sources, channel=channel, jobs=jobs, scheduler=scheduler
    )
    for outcome, source in zip(outcomes, sources, strict=True):
        if isinstance(outcome, Failure):
            yield outcome
            continue
        result, key = outcome
        if key in first_seen:
            result.warnings.append(f"the same signal as {first_seen[key]}")
        elif key:
            first_seen[key] = result.path
        yield replace(result, reload=partial(source.load, channel))


def _with_fingerprint(work: Callable[..., R], recording: Recording, jobs: int) -> tuple[R, str]:
    return work(recording, jobs=jobs), "" if is_dead(recording) else fingerprint(recording)
