"""bjax monitor"""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from bjax.commands.flags import with_flags
from bjax.commands.options import recording_options, result_options, worker_options


@click.command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "--store",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Keep the history in this file, so that each run reads only new recordings.",
)
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    help="A trained model, whose verdict is given beside the status.",
)
@click.option(
    "--mark",
    "marks",
    nargs=3,
    multiple=True,
    metavar="POINT KIND TIME",
    help="Learn the baseline afresh from TIME. POINT is machine/point, a machine, or all. KIND is "
    "repair; baseline, which also accepts the fault lines that are there; or none, to undo.",
)
@click.option(
    "--limit",
    "limits",
    nargs=3,
    multiple=True,
    metavar="POINT NAME VALUE",
    help="Alarm above this velocity (mm/s), rms or kurtosis. The VALUE none removes the limit.",
)
@recording_options
@result_options
@worker_options
def monitor(
    inputs: tuple[str, ...],
    store: Path | None,
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    **options: Any,
) -> None:
    """Say which measuring points got worse, since when, and where.

    INPUT is a recording, a folder or a manifest; with none, the store's points are shown as they
    stand. Machines, points and times come from the manifest, or else from names such as
    pump/DE/2025-03-14_0200.csv. The exit status is 1 if any recording could not be used.
    """
    from bjax.commands.outputs import check_outputs
    from bjax.diagnosis.batch import Failure
    from bjax.monitoring import history
    from bjax.progress import showing_progress
    from bjax.report import PAGE_START, monitor_tables

    with_table = check_outputs(
        as_json, csv=(csv, monitor_tables.CSV_START), report=(report, PAGE_START)
    )
    if store and store.resolve() in [path.resolve() for path in (csv, report) if path]:
        raise click.UsageError(f"{store}: the store needs a file of its own")
    with showing_progress():
        found = history.monitor(inputs, store=store, **options)
    rows = [_with_flags(result.to_dict()) for result in (found if inputs else found.points)]
    if as_json:
        print("[" + ",\n ".join(map(json.dumps, rows)) + "]")
    with ExitStack() as each:  # Each output is written even if another cannot be.
        each.callback(monitor_tables.print_failures, [r["error"] for r in rows if "error" in r])
        if report:
            from bjax.report.monitor_page import write_monitor_page

            each.callback(write_monitor_page, report, found, with_flags)
        if csv:
            each.callback(monitor_tables.write_csv, csv, rows)
        if with_table:
            monitor_tables.print_points(found, bool(store), with_flags)
    if any(isinstance(result, Failure) for result in found):
        sys.exit(1)


def _with_flags(row: dict[str, Any]) -> dict[str, Any]:
    if "error" in row:
        return row | {"error": with_flags(row["error"])}
    return row | {"warnings": list(map(with_flags, row["warnings"]))}
