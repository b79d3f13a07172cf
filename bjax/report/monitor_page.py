"""The page of a plant: its points, worst first, then the trends of the worst."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from bjax.diagnosis.batch import Failure
from bjax.monitoring.history import History
from bjax.monitoring.judgement import ALARM, OK, STATUSES, WATCH
from bjax.monitoring.statuses import Status
from bjax.monitoring.wording import short_time
from bjax.report.monitor_plots import trend_figures
from bjax.report.monitor_tables import news, origins
from bjax.report.notebook import summary_html
from bjax.report.page import MOST_BYTES, render, size_of, write_page
from bjax.report.table import Cell, Row, Table

_CONCERNS = {ALARM: 2, WATCH: 1, OK: 0}
_MOST_SECTIONS = 60  # more than anyone looks at in a morning
_LINKS_BYTES = 10_000  # what the table gains by leading to them
_ERRORS_SHOWN = 20


def write_monitor_page(path: Path, history: History, reword: Callable[[str], str] = str) -> None:
    """As many points get their plots as keep it under 10 MB. `reword` is applied to remarks."""
    errors = [reword(result.error) for result in history if isinstance(result, Failure)]
    counts = Counter(point.status for point in history.points)
    values = {
        "counts": [(s, counts[s], _CONCERNS.get(s)) for s in STATUSES if counts[s]],
        "total": len(history.points),
        "origins": origins(history) if history.points else "",
        "errors": errors[:_ERRORS_SHOWN],
        "more_errors": len(errors[_ERRORS_SHOWN:]),
    }
    bare = render("monitor.html", rows=Table.of(_rows(history, 0)), sections=[], **values)
    room, sections = MOST_BYTES - size_of(bare) - _LINKS_BYTES, []
    for number, point in enumerate(history.points[:_MOST_SECTIONS]):
        trend = history.trend(point.name)
        section = render(
            "monitor_point.html",
            number=number,
            point=point,
            warnings=list(map(reword, point.warnings)),
            concern=_CONCERNS.get(point.status),
            count=len(trend.statuses),
            span=[short_time(trend.statuses[at].timestamp) for at in (0, -1)],
            figures=trend_figures(trend),
        )
        if (room := room - size_of(section)) < 0:
            break
        sections.append(section)
    rows = Table.of(_rows(history, len(sections)))
    write_page(path, "monitor.html", rows=rows, sections=sections, **values)


def notebook_html(history: History) -> str:
    """The worst points, as a notebook shows them."""
    return summary_html(f"{len(history.points)} points: {history.tally}", _rows(history, 0))


def _rows(history: History, with_plots: int) -> list[Row]:
    has_past = any(history.changes.get(point.name, True) for point in history.points)
    return [
        _row(point, f"p{number}" if number < with_plots else None, news(history, point) * has_past)
        for number, point in enumerate(history.points)
    ]


def _row(point: Status, link: str | None, change: str) -> Row:
    rise = point.rises[0].rise_db if point.rises else None
    cells: dict[str, str | Cell] = {
        "point": Cell(point.name, link=link),
        "status": Cell(
            point.status, _CONCERNS.get(point.status), order=-STATUSES.index(point.status)
        ),
        "change": change,
        "since": short_time(point.since or ""),
        "cause": f"hears {point.hears}"
        if point.hears
        else (point.looks_like or "").replace("_", " "),
        "rise": "" if rise is None else f"{rise:.0f} dB",
        "verdict": point.verdict,
        "model": point.model_verdict or "",
        "mm/s": "" if point.velocity_rms is None else f"{point.velocity_rms:.2f}",
        "last reading": short_time(point.timestamp),
    }
    return Row(cells, (point.reason,))
