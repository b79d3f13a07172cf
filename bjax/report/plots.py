"""What the `plot()` methods return: Plotly figures."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bjax.diagnosis.inspection import inspect
from bjax.diagnosis.results import Result
from bjax.diagnosis.traces import Traces
from bjax.errors import InputError
from bjax.machine.faults import DAMAGED
from bjax.report.figures import CONCERN_COLOURS, Figure, as_text, stacked
from bjax.report.names import short_names
from bjax.report.recording_figures import recording_figures
from bjax.report.run_figures import evaluation_figures, training_figures

if TYPE_CHECKING:
    import plotly.graph_objects

    from bjax.diagnosis.model import Model

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")


def plot_result(result: Result) -> plotly.graph_objects.Figure:
    figures = recording_figures(result, result.traces or _traced_again(result))
    return stacked(list(figures.values()), f"{result.path}: {result.verdict}")


def _traced_again(result: Result) -> Traces:
    again = inspect(result.reload(), traces=True) if result.reload else None
    if not (again and again.traces):
        raise InputError(f"{result.path}: this result kept no curves; give `traces=True`.")
    if not math.isclose(again.rms, result.rms, rel_tol=1e-6):
        raise InputError(f"{result.path}: the file has changed since this result; run it again.")
    return again.traces


def plot_results(results: Sequence[Result]) -> plotly.graph_objects.Figure:
    """A mark for each: against time if all have one, else in input order."""
    names = short_names(result.path for result in results)[1]
    dated = all(result.timestamp for result in results)
    groups = defaultdict(list)
    for number, result in enumerate(results, 1):
        groups[result.verdict, result.concern].append(
            (result.timestamp if dated else number, result)
        )

    def panel(title: str, unit: str, value: Callable[[Result], float | None]) -> Figure:
        traces = [
            {
                "type": "scatter",
                "mode": "markers",
                "name": as_text(verdict),
                "legendgroup": str(number),
                "showlegend": value is _bearing_db,
                "x": [place for place, _ in group],
                "y": [value(result) for _, result in group],
                "hovertext": [as_text(names[result.path]) for _, result in group],
                "marker_color": CONCERN_COLOURS[concern],
                "marker_symbol": _SYMBOLS[number % len(_SYMBOLS)],
            }
            for number, ((verdict, concern), group) in enumerate(groups.items())
        ]
        return Figure(title, "" if dated else "recording", unit, traces, height=200)

    units = ", ".join(sorted({result.unit or "unit not stated" for result in results}))
    panels = [
        panel("Strongest line of a bearing's fault", "dB over the floor", _bearing_db),
        panel("RMS", units, lambda result: result.rms),
        panel("Kurtosis", "", lambda result: result.kurtosis),
    ]
    return stacked(panels, f"{len(results)} recordings")


def _bearing_db(result: Result) -> float | None:
    """The first line of any fault that was found, or else of any that the bearing could have."""
    found = [finding.level_db for finding in result.findings if finding.kind in DAMAGED]
    due = [comb.harmonics_db[0] for comb in result.evidence.combs.values()]
    return max(found or due, default=None)


def plot_model(model: Model) -> plotly.graph_objects.Figure:
    figures = training_figures(model.provenance.training)
    return stacked(list(figures.values()), f"Model {model.identity}")


def plot_evaluation(metrics: Mapping[str, Any]) -> plotly.graph_objects.Figure:
    return stacked(list(evaluation_figures(metrics).values()), f"Evaluation of {metrics['method']}")
