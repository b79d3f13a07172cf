"""Sending the results of diagnose and inspect to the terminal, JSON, CSV and the report."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from bjax.commands.flags import with_flags
from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.errors import InputError
from bjax.progress import showing_progress
from bjax.report import PAGE_START, spreadsheet
from bjax.report.verdict_table import Line, print_verdicts
from bjax.storage.atomic import check_writable


def deliver(
    results: Iterable[Result | Failure],
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    labels: Sequence[str] = (),
) -> None:
    """Results stream through; only the terminal's lines and a report's curves are kept."""
    for path, start in ((csv, spreadsheet.START), (report, PAGE_START)):
        if path:
            _check_output(path, start)
    lines: list[Line | Failure] = []
    kept: list[Result | Failure] = []
    with showing_progress(), ExitStack() as stack:
        write_row = stack.enter_context(spreadsheet.rows_to(csv, labels)) if csv else None
        for number, result in enumerate(map(_with_flags, results)):
            if as_json:
                sys.stdout.write((",\n " if number else "[") + json.dumps(result.to_dict()))
            if isinstance(result, Failure):
                lines.append(result)
            elif not as_json:
                lines.append(Line.of(result))
            if write_row:
                write_row(result)
            if report:
                kept.append(result)
    if as_json:
        print("]")
    print_verdicts(lines)
    if report:
        from bjax.report.pages import write_recordings_page

        write_recordings_page(report, kept)
    if any(isinstance(line, Failure) for line in lines):
        sys.exit(1)


def _with_flags(result: Result | Failure) -> Result | Failure:
    if isinstance(result, Failure):
        return replace(result, error=with_flags(result.error))
    reason = result.reason and with_flags(result.reason)
    return replace(result, reason=reason, warnings=list(map(with_flags, result.warnings)))


def _check_output(path: Path, start: bytes) -> None:
    """A slip such as `--csv *.csv` must not cost a recording."""
    check_writable(path)
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(start)) not in (start, b""):
                raise InputError(
                    f"{path}: exists and is not an earlier result; choose another name"
                )
