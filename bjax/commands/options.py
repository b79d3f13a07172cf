"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
RECORDING_OPTIONS = ("fs", "rpm", "bearing", "channel", "unit")


def combine(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


recording_options = combine(
    click.option("--fs", type=float, metavar="HZ", help="Sample rate, for files that lack it."),
    click.option(
        "--rpm", type=float, metavar="RPM", help="Shaft speed; a few per cent off is fine."
    ),
    click.option(
        "--bearing",
        help="A designation (6205), orders (bpfo=3.58,bpfi=5.42,bsf=2.36,ftf=0.4) "
        "or dimensions (n=9,d=7.94,pitch=39.04).",
    ),
    click.option("--channel", help="A name, part of one or a number from 1; several with commas."),
    click.option("--unit", help="Of the signal (g, m/s^2, mm/s, ...), for files that lack it."),
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which must see the files."
)
worker_options = combine(
    click.option("--jobs", type=int, default=-1, help="Cores to use.  [default: all]"),
    scheduler_option,
)
result_options = combine(
    click.option("--json", "as_json", is_flag=True, help="Print a JSON list, in input order."),
    click.option("--csv", type=click.Path(path_type=Path), help="Write a row a recording."),
    click.option("--report", type=click.Path(path_type=Path), help="Write a page with the plots."),
)
