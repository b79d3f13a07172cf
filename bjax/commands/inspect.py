"""bjax inspect"""

from pathlib import Path
from typing import Any

import click

from bjax.commands.options import recording_options, result_options, worker_options


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@recording_options
@result_options
@worker_options
def inspect(
    inputs: tuple[str, ...], as_json: bool, csv: Path | None, report: Path | None, **options: Any
) -> None:
    """Give a verdict on each recording, with no training and no labels.

    INPUT is a recording, a folder or a manifest. The speed and the bearing make the verdict surer.
    The exit status is 1 if any recording could not be used.
    """
    from bjax.commands.delivery import deliver
    from bjax.diagnosis.inspection import inspect_all

    deliver(inspect_all(inputs, traces=bool(report), **options), as_json, csv, report)
