"""Measuring the recordings that a store does not hold yet."""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic

import msgspec

from bjax.diagnosis.batch import Failure, each_source
from bjax.diagnosis.examination import examine
from bjax.diagnosis.inspection import as_result
from bjax.diagnosis.model import Model
from bjax.diagnosis.verdict import diagnose
from bjax.dsp.measurement import measure
from bjax.errors import InputError, printable
from bjax.monitoring.indicators import Indicators, take_indicators
from bjax.monitoring.places import Place, find_place
from bjax.monitoring.stamps import Stamp, day_comes_first, find_stamp, written_date
from bjax.monitoring.store import Measured, Store
from bjax.reading.intake import usable
from bjax.reading.sources import Source
from bjax.recordings.quality import fingerprint
from bjax.recordings.recording import Recording

_COMMIT_SECONDS = 5.0  # the most measuring that a kill can waste
Taken = tuple[Stamp, str, Indicators]


def take(
    recording: Recording, jobs: int, model: Model | None, day_first: bool | None, folder: str = ""
) -> Taken:
    """A recording's time, fingerprint and indicators. Relative paths start from `folder`."""
    stamp = find_stamp(replace(recording, path=os.path.join(folder, recording.path)), day_first)
    examined = examine(measure(usable(recording)))
    result = as_result(examined)
    warnings, verdict = result.warnings, None
    if model:
        try:
            verdict = diagnose(
                recording,
                model.classifier,
                model.fault_types,
                model.identity,
                jobs,
                False,
                examined,
            ).verdict
        except InputError as error:  # A model that does not suit one point must not blind it.
            warnings = [*warnings, f"the model gives no verdict: {error}"]
    taken = msgspec.structs.replace(
        take_indicators(examined, result),
        model_verdict=verdict,
        warnings=tuple(map(printable, warnings)),
    )
    return stamp, fingerprint(recording), taken


def take_recordings(
    store: Store, recordings: Sequence[Recording], model: Model | None, jobs: int
) -> list[int | Failure]:
    """The id of each one's reading."""
    measured = []
    for recording in recordings:
        stamp, signal, taken = take(recording, jobs, model, None)
        place = find_place(recording.path, recording.machine, recording.point, None)
        measured.append(Measured(place, stamp, printable(recording.path), signal, taken))
    with store.writing():
        return [store.add(each) for each in measured]


def take_sources(
    store: Store, sources: Sequence[Source], model: Model | None, jobs: int, scheduler: str | None
) -> list[int | Failure]:
    """The id of each source's reading, or why there is none. Known files are not read again."""
    outcomes: dict[int, int | Failure] = {}
    files = [_identify(source, model) for source in sources]
    earlier: dict[int, int] = {}
    for at, (key, state) in enumerate(files):
        for stored, reading in store.run("SELECT state, reading FROM files WHERE key = ?", key):
            (outcomes if state in (stored, None) else earlier)[at] = reading
    places = [
        find_place(s.path, s.listed.machine, s.listed.point, s.listed.channel) for s in sources
    ]
    outcomes |= {at: failure for at, failure in _namesakes(sources, places) if at not in outcomes}
    new = [at for at in range(len(sources)) if at not in outcomes]
    waiting: list[tuple[int, Taken]] = []

    def commit() -> None:
        if not waiting:
            return
        with store.writing():
            for at, (stamp, signal, taken) in waiting:
                measured = Measured(places[at], stamp, printable(sources[at].path), signal, taken)
                number = outcomes[at] = store.add(measured, earlier.get(at))
                store.run(
                    "REPLACE INTO files VALUES (?, ?, ?)", files[at][0], files[at][1] or b"", number
                )
        waiting.clear()

    day_first = day_comes_first(s.path for s in sources if not s.listed.timestamp)
    results = each_source(
        partial(take, model=model, day_first=day_first, folder=os.getcwd()),
        [sources[at] for at in new],
        channel=model.channel if model else None,
        jobs=jobs,
        scheduler=scheduler,
    )
    committed = monotonic()
    for at, result in zip(new, results, strict=True):
        if isinstance(result, Failure):
            outcomes[at] = result
        else:
            waiting.append((at, result))
        if monotonic() - committed > _COMMIT_SECONDS:
            commit()
            committed = monotonic()
    commit()
    return [outcomes[at] for at in range(len(sources))]


def _identify(source: Source, model: Model | None) -> tuple[bytes, bytes | None]:
    """Digests of which reading it stands for, and of all that its indicators depend on. The
    second is None if the file is gone, as when it has been archived."""
    listed = source.listed
    which = (
        os.path.abspath(source.path),
        listed.machine,
        listed.point,
        listed.channel,
        listed.timestamp,
    )
    try:
        status = os.stat(source.path)
    except (OSError, ValueError):
        return _digest(which), None
    told = [replace(each, catalogue=None) for each in (listed, source.options)]
    facts = (told, source.error, model and model.identity)
    return _digest(which), _digest((status.st_size, status.st_mtime_ns, facts))


def _digest(value: object) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).digest()


def _namesakes(sources: Sequence[Source], places: Sequence[Place]) -> Iterator[tuple[int, Failure]]:
    """Two sites may each have a pump/DE. It shows in two folders with other files of one day."""
    first_seen: dict[tuple[tuple[str, str], str], tuple[str, str]] = {}
    clashes = {}
    for source, place in zip(sources, places, strict=True):
        if place.folder:
            day = written_date(source.path) or os.path.basename(source.path)
            folder, path = first_seen.setdefault((place.key, day), (place.folder, source.path))
            with suppress(OSError):
                if folder != place.folder and not filecmp.cmp(path, source.path, shallow=False):
                    clashes[place.key] = f"{place.name} is in both {folder} and {place.folder}"
    for at, (source, place) in enumerate(zip(sources, places, strict=True)):
        if place.folder and place.key in clashes:
            mend = "name each machine and point in a manifest"
            yield at, Failure(source.path, f"{source.place}: {clashes[place.key]}; {mend}")
