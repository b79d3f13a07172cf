"""Sending the results of diagnose and inspect to the terminal, JSON, CSV and the report."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bjax.commands.flags import with_flags
from bjax.commands.outputs import check_outputs
from bjax.commands.process import nobody_reads
from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.progress import showing_progress
from bjax.report import PAGE_START, spreadsheet
from bjax.report.summary import Summary

if TYPE_CHECKING:
    from bjax.report.recordings_page import RecordingsPage


def deliver(
    results: Iterable[Result | Failure],
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    labels: Sequence[str] = (),
) -> None:
    """Results stream through; only their summaries and the worst ones' curves are kept."""
    with_table = check_outputs(as_json, csv=(csv, spreadsheet.START), report=(report, PAGE_START))
    lines: list[Summary | Failure] = []
    page = _new_page() if report else None
    with ExitStack() as last, showing_progress(), ExitStack() as stack:
        write_row = stack.enter_context(spreadsheet.rows_to(csv, labels)) if csv else None
        for number, result in enumerate(map(_with_flags, results)):
            if as_json:
                print((",\n " if number else "[") + json.dumps(result.to_dict()), end="")
            if isinstance(result, Failure):
                lines.append(result)
            elif with_table:
                lines.append(Summary.of(result))
            if write_row:
                write_row(result)
            if page:
                page.add(result)
            if nobody_reads() and not (csv or report):
                break
        if as_json:
            print("]")
        # Once the results are in, each output is written even if another cannot be.
        if page and report:
            last.callback(page.write, report)
        if lines:
            last.callback(_print_table, lines)
    if any(isinstance(line, Failure) for line in lines):
        sys.exit(1)


def _new_page() -> RecordingsPage:
    from bjax.report.recordings_page import RecordingsPage

    return RecordingsPage()


def _print_table(lines: list[Summary | Failure]) -> None:
    from bjax.report.verdict_table import print_verdicts

    print_verdicts(lines)


def _with_flags(result: Result | Failure) -> Result | Failure:
    if isinstance(result, Failure):
        return replace(result, error=with_flags(result.error))
    reason = result.reason and with_flags(result.reason)
    return replace(result, reason=reason, warnings=list(map(with_flags, result.warnings)))
