"""Self-contained HTML pages. The templates escape everything that they are given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.report import charts
from bjax.report.page import write_page
from bjax.report.run_tables import SIMULATED, describe_architecture
from bjax.report.verdict_table import summary_cells


def _write(path: Path, template: str, **values: Any) -> None:
    write_page(path, template, **values)


def write_run_page(path: Path, metrics: dict[str, Any]) -> None:
    """`metrics` is what metrics.json holds."""
    learners = metrics["training"]["learner"].get("learners", [])
    trials = [[trial["score"] for trial in learner["trials"]] for learner in learners]
    searched = trials and all(trials)
    _write(
        path,
        "run.html",
        m=metrics,
        simulated_note=SIMULATED,
        architecture=describe_architecture,
        search=charts.progress_chart("Score of each child, %", "trial", trials)
        if searched
        else None,
    )


def write_recordings_page(path: Path, results: Sequence[Result | Failure]) -> None:
    done = [result for result in results if isinstance(result, Result)]
    done.sort(key=lambda result: result.urgency, reverse=True)
    rows = [summary_cells(result) for result in done]
    _write(
        path,
        "recordings.html",
        results=done,
        rows=rows,
        titles=[title for title in (rows[0] if rows else ()) if any(row[title] for row in rows)],
        counts=Counter(result.verdict for result in done),
        failures=[result for result in results if isinstance(result, Failure)],
        charts=charts.recording_charts,
    )
