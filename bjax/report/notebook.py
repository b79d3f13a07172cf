"""Summaries that a notebook shows. They hold no script, so they survive saving and sharing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.report import facts
from bjax.report.names import short_names
from bjax.report.page import render
from bjax.report.run_page import label_rows, score_rows
from bjax.report.run_tables import verdict_line
from bjax.report.summary import Summary, shared_cells, shared_words
from bjax.report.table import Cell, Row

if TYPE_CHECKING:
    from bjax.diagnosis.model import Model

_MOST_ROWS = 60  # as pandas shows
_MOST_NOTES = 5  # so that the table stays on the screen


def summary_html(
    title: str,
    *tables: Sequence[Row],
    lines: Sequence[str] = (),
    notes: Sequence[str] = (),
    badge: Cell | None = None,
) -> str:
    """For `_repr_html_`: a title with any `badge`, plain `lines`, tables, and `notes` that warn."""
    values = {"title": title, "badge": badge, "lines": lines, "notes": notes}
    return str(render("notebook.html", tables=tables, most_rows=_MOST_ROWS, **values))


def result_html(result: Result) -> str:
    return summary_html(
        result.path,
        facts.stated_and_measured(result, result.traces),
        facts.findings_rows(result),
        lines=[result.reason, *facts.levels_words(result)],
        notes=[warning for warning in result.warnings if warning != result.reason],
        badge=Cell(result.verdict, result.concern),
    )


def results_html(results: Sequence[Result | Failure]) -> str:
    """Worst first, with the first few errors and remarks."""
    done = [Summary.of(result) for result in results if isinstance(result, Result)]
    done.sort(key=lambda summary: summary.urgency, reverse=True)
    failures = [result for result in results if isinstance(result, Failure)]
    (folder, names), shared = short_names(result.path for result in results), shared_cells(done)
    rows = [facts.summary_row(summary, Cell(names[summary.path]), shared) for summary in done]
    rows += [facts.failure_row(failure, names[failure.path]) for failure in failures]
    counts = Counter([summary.cells["verdict"] for summary in done] + ["error"] * len(failures))
    title = ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "No recordings"
    notes = [failure.error for failure in failures]
    notes += [f"{names[s.path]}: {warning}" for s in done for warning in s.warnings]
    if (more := len(notes) - _MOST_NOTES) > 0:
        notes[_MOST_NOTES:] = [f"{more} more errors and remarks are in to_frame()."]
    return summary_html(title, rows, lines=[shared_words(folder, shared)], notes=notes)


def model_html(model: Model) -> str:
    training = model.provenance.training
    learner = training["learner"].get("classifier", model.method.upper())
    line = f"{learner}, trained on {training['windows']} windows."
    return summary_html(f"Model {model.identity}", label_rows(training), lines=[line])


def evaluation_html(metrics: Mapping[str, Any]) -> str:
    split = "on the test data" if metrics["split"] == "test" else f"split by {metrics['split']}"
    scorers = {
        metrics["method"]: metrics,
        "plain forest on the same views": metrics["baseline"],
        "RMS alone": metrics["rms_alone"],
    }
    return summary_html(
        f"{metrics['method']}, {split}",
        score_rows("", scorers),
        score_rows("class", metrics["by_class"]),
        lines=[verdict_line(metrics["verdicts"]), metrics["split_description"]],
        notes=[metrics["cannot_show"], *metrics["warnings"], *metrics.get("notes", ())],
        badge=Cell("LEAKY", 2) if metrics["leaky"] else None,
    )
