"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bjax.machine.zones import ZONE_LIMITS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
RECORDING_OPTIONS = (
    *("fs", "rpm", "bearing", "channel", "unit", "tacho", "pulses_per_turn"),
    *("teeth", "vanes", "machine_class", "catalogue", "overrule"),
)


def combine(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


recording_options = combine(
    click.option("--fs", metavar="HZ", help="Sample rate, for files that lack it."),
    click.option(
        "--rpm",
        metavar="RPM",
        help="Shaft speed, a few per cent off is fine; or a range: 900-1500.",
    ),
    click.option(
        "--bearing",
        multiple=True,
        help="A designation (6205), orders (bpfo=3.58,bpfi=5.42,bsf=2.36,ftf=0.4) or dimensions "
        "(n=9,d=7.94,pitch=39.04). Repeat it for more; 6205@0.25 is on a shaft a quarter as fast.",
    ),
    click.option(
        "--catalogue", type=click.Path(dir_okay=False), help="Your own table of bearings."
    ),
    click.option("--channel", help="A name, part of one or a number from 1; several with commas."),
    click.option("--unit", help="Of the signal (g, m/s^2, mm/s, ...), for files that lack it."),
    click.option("--tacho", metavar="CHANNEL", help="Holds a pulse train, pulse times or rpm."),
    click.option("--pulses-per-turn", metavar="N", help="Of the tacho."),
    click.option(
        "--teeth", multiple=True, metavar="N", help="Of a gear: 32, or 80@0.4 on another shaft."
    ),
    click.option("--vanes", multiple=True, metavar="N", help="Of a pump or fan, as for --teeth."),
    click.option(
        "--machine-class",
        metavar="CLASS",
        help=f"For ISO velocity zones: {', '.join(ZONE_LIMITS)}. Medium is 15 to 300 kW.",
    ),
    click.option("--overrule", is_flag=True, help="Let these options win over what files state."),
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
