"""The command line. Commands import the library when they run, so that --help is instant."""

import io
import sys
from typing import Any

import click

from bjax import __version__
from bjax.commands.bench import bench
from bjax.commands.diagnose import diagnose
from bjax.commands.flags import with_flags
from bjax.commands.inspect import inspect
from bjax.commands.run import run_relm, run_wdbm
from bjax.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(with_flags(str(error))) from error


@click.group(
    cls=_Commands,
    commands=[run_wdbm, run_relm, diagnose, inspect, bench],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="bjax")
def main() -> None:
    """Diagnose rolling-bearing faults from vibration.

    \b
    With no labels:   bjax inspect pump.csv --fs 25600 --rpm 1480 --bearing 6205
    With labels:      bjax run-wdbm manifest.csv --out runs/pump
    Then:             bjax diagnose runs/pump/model.bjax last_night/ --rpm 1480 --bearing 6205
    """
