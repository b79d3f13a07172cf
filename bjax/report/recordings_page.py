"""The page of `inspect` and `diagnose`: a row for each recording, and plots for the worst."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Diagnosis, Result
from bjax.diagnosis.traces import Traces
from bjax.machine.faults import LINE_NAMES
from bjax.report.facts import (
    failure_row,
    findings_rows,
    levels_words,
    stated_and_measured,
    summary_row,
)
from bjax.report.names import short_names
from bjax.report.page import MOST_BYTES, render, size_of, write_page
from bjax.report.recording_figures import FAULT_COLOURS, band_name, recording_figures
from bjax.report.summary import Summary, shared_cells, shared_words
from bjax.report.table import Cell, Row, Table

#: About as many as fit a page. No other recording's traces are kept.
MOST_PLOTTED = 40
_LINK_BYTES = 200  # for a plotted recording's link in the table, and its count in the text


class RecordingsPage:
    """Takes results as they come, and keeps a summary of each and the traces of the worst."""

    def __init__(self) -> None:
        self._summaries: list[Summary] = []
        self._failures: list[Failure] = []
        self._worst: list[tuple[tuple[float, ...], int, Result]] = []
        self._model: str | None = None

    def add(self, result: Result | Failure) -> None:
        if isinstance(result, Failure):
            self._failures.append(result)
            return
        if result.traces:
            heapq.heappush(self._worst, (result.urgency, -len(self._summaries), result))
            if len(self._worst) > MOST_PLOTTED:
                heapq.heappop(self._worst)
        self._summaries.append(Summary.of(result))
        if isinstance(result, Diagnosis):
            self._model = result.model

    def write(self, path: Path) -> None:
        """Recordings get plots, worst first, for as long as the page stays under MOST_BYTES."""
        summaries = self._summaries
        folder, names = short_names([s.path for s in summaries] + [f.path for f in self._failures])
        ranked = sorted(range(len(summaries)), key=lambda n: summaries[n].urgency, reverse=True)
        shared = shared_cells(summaries)
        values = {
            "counts": Counter(
                (summaries[n].cells["verdict"], summaries[n].concern) for n in ranked
            ),
            "failures": self._failures,
            "shared": shared_words(folder, shared),
            "model": self._model,
        }
        sections: dict[int, Markup] = {}

        def filled() -> dict[str, Any]:
            rows = Table.of(self._rows(ranked, names, shared, sections))
            return values | {"rows": rows, "sections": list(sections.values())}

        room = MOST_BYTES - size_of(render("recordings.html", **filled()))
        for _, place, result in sorted(self._worst, reverse=True):
            section = _section(result, names[result.path], -place)
            room -= size_of(section) + _LINK_BYTES
            if room < 0:
                break
            sections[-place] = section
        write_page(path, "recordings.html", **filled())

    def _rows(
        self,
        ranked: list[int],
        names: dict[str, str],
        shared: dict[str, str],
        sections: dict[int, Markup],
    ) -> Iterator[Row]:
        for number in ranked:
            summary = self._summaries[number]
            link = f"r{number}" if number in sections else None
            yield summary_row(summary, Cell(names[summary.path], link=link), shared)
        for failure in self._failures:
            yield failure_row(failure, names[failure.path])


def _section(result: Result, name: str, number: int) -> Markup:
    traces = result.traces
    assert traces
    return render(
        "recording.html",
        result=result,
        name=name,
        number=number,
        levels=levels_words(result),
        compared=stated_and_measured(result, traces),
        findings=findings_rows(result),
        figures=recording_figures(result, traces),
        bands=list(map(band_name, traces.bands)),
        faults={
            due.fault: (LINE_NAMES[due.fault], FAULT_COLOURS[due.fault]) for due in traces.expected
        },
        data=_for_the_script(result, traces),
    )


def _for_the_script(result: Result, traces: Traces) -> dict[str, Any]:
    evidence = result.evidence
    return {
        "shaftHz": (result.speed_rpm or 0) / 60,
        "linesHz": evidence.leading.frequency_hz,
        "sidebandHz": evidence.leading.sideband_spacing_hz,
        "isFault": evidence.names_a_fault,
        "bands": traces.bands.tolist(),
        "envelopes": [envelope._asdict() for envelope in traces.envelopes],
    }
