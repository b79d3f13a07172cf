"""`monitor`: what got worse, since when, and where."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.model import Model, load_model
from bjax.errors import InputError
from bjax.monitoring.instructions import Limit, Mark, apply_changes, parse_changes
from bjax.monitoring.intake import take_recordings, take_sources
from bjax.monitoring.judgement import STATUSES
from bjax.monitoring.judging import judge_stale_points
from bjax.monitoring.statuses import Plant, Status
from bjax.monitoring.store import Store
from bjax.monitoring.trends import Trend, trend_of
from bjax.reading.intake import PathLike
from bjax.reading.labels import spelling_key
from bjax.reading.metadata import Metadata, Reading, with_reading_keywords
from bjax.reading.sources import find_sources
from bjax.recordings.recording import Recording

if TYPE_CHECKING:
    import pandas
    import plotly.graph_objects


class History(Sequence[Status | Failure]):
    """A Status for each input recording in input order, or a failure with `path` and `error`.

    Attributes:
        points: The present status of every point in the store, worst first. Unlike a recording's
            own status, it knows of neighbours that were measured later, and of later marks.
        changes: For each point whose status is new since the last run, by its name, the status
            that it had; None for a new point.
    """

    def __init__(self, store: Store, results: list[tuple[str, int | Failure]]) -> None:
        self._plant = plant = Plant(store)
        self._results = [
            result
            if isinstance(result, Failure)
            else plant.status(store.readings("id = ?", result)[0], path)
            for path, result in results
        ]
        latest = filter(None, map(plant.latest, plant.places))
        now = {reading.point: plant.status(reading, is_now=True) for reading in latest}
        self._numbers = {spelling_key(status.name): number for number, status in now.items()}
        self.points = sorted(now.values(), key=lambda s: ([-u for u in s.urgency], s.name))
        if results:
            with store.writing():
                update = "UPDATE points SET reported_before = reported, reported = ? WHERE id = ?"
                for number, status in now.items():
                    store.run(update, status.status, number)
        before = dict(store.run("SELECT id, reported_before FROM points"))
        self.changes = {s.name: before[n] for n, s in now.items() if s.status != before[n]}

    def __len__(self) -> int:
        return len(self._results)

    def __getitem__(self, at: Any) -> Any:
        return self._results[at]

    def __repr__(self) -> str:
        return f"<bjax history of {len(self.points)} points: {self.tally}>"

    @property
    def tally(self) -> str:
        """How many points have each status."""
        counts = Counter(point.status for point in self.points)
        return ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])

    def trend(self, point: str) -> Trend:
        """All that the store holds of `"machine/point"`: its statuses, indicators and limits."""
        if spelling_key(point) not in self._numbers:
            raise InputError(f"no point is named {point!r}; name it as machine/point")
        with self._plant.store.reporting():
            return trend_of(self._plant, self._numbers[spelling_key(point)])

    def to_frame(self) -> pandas.DataFrame:
        """A row for each input recording, with the keys of the JSON as columns. Needs pandas."""
        import pandas

        return pandas.DataFrame([result.to_dict() for result in self])

    def plot(self, point: str | None = None) -> plotly.graph_objects.Figure:
        """The trends and envelope spectra of `"machine/point"`, by default of the worst one."""
        from bjax.report.figures import stacked
        from bjax.report.monitor_plots import trend_figures

        if not (point or self.points):
            raise InputError("there is no point to plot")
        trend = self.trend(point or self.points[0].name)
        return stacked(trend_figures(trend), f"{trend.name}: {trend.statuses[-1].status}")

    def _repr_html_(self) -> str:
        from bjax.report.monitor_page import notebook_html

        return notebook_html(self)


@with_reading_keywords
def monitor(
    inputs: PathLike | Iterable[PathLike | Recording] = (),
    *,
    store: PathLike | None = None,
    model: Model | PathLike | None = None,
    marks: Iterable[Mark] = (),
    limits: Iterable[Limit] = (),
    jobs: int = -1,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> History:
    """Judge each recording against the earlier ones of its measuring point.

    Args:
        inputs: Files, folders and manifests; or Recordings with `machine`, `point` and `timestamp`.
        store: An SQLite file that keeps the history between runs; it is made if need be. Without
            one, the history is the input alone.
        model: A trained model or its file. Its verdict is given beside the status.
        marks: Such as `("pump 1/DE", "repair", "2025-03-14 10:00")`, for a machine, a point or
            `"all"`. The baseline is learned afresh from then. `"baseline"` also accepts the fault
            lines that are already there, and `"none"` removes the mark at that time.
        limits: Such as `("pump 1", "velocity", 4.5)`: an alarm above that `velocity` in mm/s,
            `rms` or `kurtosis`. None removes one. The store keeps marks and limits.
        jobs: The cores to use; -1 is all.
        scheduler: The address of a Dask cluster that sees the same files.

    Returns:
        A History: a status for each recording, and in `points` one for each point.

    Example:
        >>> monitor(simulate_plant("plant")).points[0].status
        'alarm'
    """
    given = [inputs] if isinstance(inputs, str | os.PathLike | Recording) else list(inputs)
    options, changes = Metadata.parse(**reading), parse_changes(marks, limits)
    if not (given or (store and os.path.isfile(store))):
        raise InputError("give recordings, or a `store` that already holds some")
    recordings = [each for each in given if isinstance(each, Recording)]
    if recordings and (len(recordings) < len(given) or options != Metadata.parse()):
        raise InputError(
            "Recordings carry their own facts; give them alone, without files or keywords"
        )
    trained = model if model is None or isinstance(model, Model) else load_model(model)
    sources = find_sources((each for each in given if not isinstance(each, Recording)), options)
    kept = Store(store)
    with kept.reporting():
        if recordings:
            outcomes = take_recordings(kept, recordings, trained, jobs)
        else:
            outcomes = take_sources(kept, sources, trained, jobs, scheduler)
        apply_changes(kept, changes)
        judge_stale_points(kept)
        paths = [each.path for each in recordings or sources]
        return History(kept, list(zip(paths, outcomes, strict=True)))
