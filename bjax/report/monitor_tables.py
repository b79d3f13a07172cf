"""A plant in the terminal, a line a point; and its recordings' statuses as CSV."""

from __future__ import annotations

import codecs
import csv
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from bjax.monitoring.history import History
from bjax.monitoring.judgement import ALARM, OK, WATCH
from bjax.monitoring.stamps import MODIFIED
from bjax.monitoring.statuses import Status
from bjax.monitoring.wording import short_time
from bjax.report.spreadsheet import as_text
from bjax.report.terminal import say, terminal_width
from bjax.storage.atomic import write_atomically

CSV_START = codecs.BOM_UTF8 + b"path,machine,point,timestamp,status,"
_COLUMNS = [*(f.name for f in fields(Status) if f.repr and f.name != "rises"), "error"]
_STYLES = {ALARM: "bold red", WATCH: "yellow", OK: "green"}
_NAMED_A_REMARK = 3
_NARROWEST_REASON = 40  # columns; with less room beside the others, it goes below them
_GAP = "  "


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """`rows` are as in the JSON output."""
    with write_atomically(path) as file:
        text = codecs.getwriter("utf-8-sig")(file, "backslashreplace")
        writer = csv.DictWriter(text, _COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            cells = {**row, "warnings": "; ".join(row.get("warnings", ()))}
            writer.writerow({name: as_text(cell) for name, cell in cells.items()})


def news(history: History, point: Status) -> str:
    """What is new of a point since the last run."""
    if point.name not in history.changes:
        return ""
    before = history.changes[point.name]
    return f"was {before}" if before else "new point"


def origins(history: History) -> str:
    """Where the names and the times came from."""
    statuses = [r for r in history if isinstance(r, Status)] or history.points

    def spelt(sources: Iterable[str]) -> str:
        counts = Counter(sources)
        return " and ".join(f"the {s}" + f" ({n})" * (len(counts) > 1) for s, n in counts.items())

    said = f"Points are from {spelt(s.point_source for s in statuses)}; "
    said += f"times from {spelt(s.time_source for s in statuses)}."
    if any(status.time_source == MODIFIED for status in statuses):
        said += " Copying a file changes that time: put the date in its name, or in a manifest."
    return said


def print_points(history: History, has_store: bool, reword: Callable[[str], str]) -> None:
    """Worst first. `reword` is applied to the remarks on each point's latest recording."""
    if not (points := history.points):
        return
    has_past = has_store and any(history.changes.get(p.name, True) for p in points)
    columns = {
        "point": [p.name for p in points],
        "status": [p.status for p in points],
        "change": [news(history, p) * has_past for p in points],
        "last reading": [short_time(p.timestamp) for p in points],
        "model": [p.model_verdict or "" for p in points],
    }
    widths = {t: max(map(cell_len, {t, *cells})) for t, cells in columns.items() if any(cells)}
    indent, room = sum(widths.values()) + len(_GAP) * len(widths), terminal_width()
    is_below = room is not None and room - indent < _NARROWEST_REASON
    margin = " " * (4 if is_below else indent)
    say(
        "".join(set_cell_size(t, width) + _GAP for t, width in widths.items())
        + "why" * (not is_below),
        "bold",
    )
    printed = []
    for at, point in enumerate(points):
        line = Text()
        for title, width in widths.items():
            style = _STYLES.get(point.status, "") if title == "status" else ""
            line.append(set_cell_size(columns[title][at], width) + _GAP, style)
        if point.status != OK:
            why = textwrap.wrap(point.reason, room - len(margin)) if room else [point.reason]
            line.append(f"\n{margin}".join([""] * is_below + why))
        line.rstrip()
        printed.append(line)
    say(Text("\n").join(printed))
    say()
    changed = f"; {len(history.changes) or 'none'} changed since the last run" * has_past
    say(history.tally + changed, "bold")
    say(origins(history))
    remarked = defaultdict(list)
    for point in points:
        for warning in point.warnings:
            remarked[warning].append(point.name)
    remarks = []
    for warning, named in remarked.items():
        more = len(named) - _NAMED_A_REMARK
        listed = ", ".join(named[:_NAMED_A_REMARK]) + (f" and {more} more" if more > 0 else "")
        remarks.append(Text(f"{listed}: {reword(warning)}", "yellow"))
    if remarks:
        say(Text("\n").join(remarks))


def print_failures(errors: Iterable[str]) -> None:
    """To standard error."""
    for error in errors:
        say(f"Error: {error}", "red", stderr=True)
