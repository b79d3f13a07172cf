"""One job done to many recordings: in order, a few in memory at once, past any that fail."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, TypeVar

from bjax.diagnosis.results import Result
from bjax.errors import InputError
from bjax.parallel import map_anywhere, thread_count
from bjax.progress import task
from bjax.reading.intake import PathLike
from bjax.reading.metadata import Metadata
from bjax.reading.sources import Source, find_sources
from bjax.recordings.quality import fingerprint, is_dead

R = TypeVar("R", bound=Result)
_RECORDINGS_A_PROCESS = 128  # that repay its start


@dataclass(frozen=True)
class Failure:
    path: str
    error: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class _Job(Generic[R]):
    """`folder` is what relative paths start from, on a machine that works somewhere else."""

    work: Callable[..., R]
    channel: str | None
    jobs: int
    folder: str

    def __call__(self, source: Source) -> tuple[R | Failure, str | None]:
        """The result, and the signal's fingerprint."""
        try:
            located = replace(source, path=os.path.join(self.folder, source.path))
            recording = replace(located.load(self.channel), path=source.path)
            result = self.work(recording, jobs=self.jobs)
        except InputError as error:
            return Failure(source.path, str(error)), None
        return result, None if is_dead(recording) else fingerprint(recording)


def each_recording(
    work: Callable[..., R],
    inputs: PathLike | Iterable[PathLike],
    channel: str | None,
    options: Metadata,
    jobs: int,
    scheduler: str | None,
    uses_jax: bool = False,
) -> Iterator[R | Failure]:
    """`work(recording, jobs=...)` for each recording. The cores share a lone recording."""
    sources = find_sources(inputs, options)
    within, across = (jobs, 1) if len(sources) == 1 else (1, jobs)
    # Short recordings are many small steps, which threads can hardly overlap. JAX needs one
    # process: it has threads of its own, and claims the GPU.
    workers = 0 if uses_jax else min(thread_count(jobs), len(sources) // _RECORDINGS_A_PROCESS)
    pool: dict[str, Any] = {"jobs": workers, "processes": True} if workers > 1 else {"jobs": across}
    job = _Job(work, channel, within, os.getcwd() if scheduler or workers > 1 else "")
    first_seen: dict[str | None, str] = {}
    with task("Recordings", total=len(sources)) as advance:
        for result, key in map_anywhere(job, sources, scheduler=scheduler, **pool):
            if key in first_seen and not isinstance(result, Failure):
                result.warnings.append(f"the same signal as {first_seen[key]}")
            elif key:
                first_seen[key] = result.path
            advance()
            yield result
