"""The command line. Commands import the library when they run, so that --help is instant."""

import atexit
import gc
import logging
import os
import sys
import warnings
from contextlib import suppress
from typing import Any

import click

from bjax import __version__
from bjax.commands.bench import bench
from bjax.commands.diagnose import diagnose
from bjax.commands.flags import with_flags
from bjax.commands.inspect import inspect
from bjax.commands.monitor import monitor
from bjax.commands.process import forgiving_output, unwinding_on_signals
from bjax.commands.run import run_relm, run_wdbm
from bjax.errors import InputError, printable

_ONLY_FOR_RELM = ("jax", "jaxlib", "flax", "optax")
_OBJECTS_A_COLLECTION = 100_000  # At the usual 700, a fifth of the start-up is collecting.


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        atexit.register(gc.freeze)  # Collecting Numba's objects at exit takes a tenth of a second.
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        # The cores are shared out by `jobs`, and BLAS's idle threads would spin on them.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            with unwinding_on_signals(), forgiving_output():
                return super().main(*args, **options)
        except InputError as error:
            with suppress(OSError):
                click.ClickException(str(error)).show()
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        if not sys.warnoptions:  # Libraries warn programmers. Our own warnings are in the results.
            ctx.with_resource(warnings.catch_warnings(action="ignore"))
            logging.getLogger("distributed.client").disabled = True
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            error.message = _safe(error.message)  # type: ignore[misc]
            raise
        except (InputError, MemoryError, ModuleNotFoundError) as error:
            raise click.ClickException(_safe(with_flags(_explain(error)))) from error


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory; give less data at a time, or fewer `jobs`."
    if isinstance(error, ModuleNotFoundError) and error.name in _ONLY_FOR_RELM:
        return (
            "Training RELM needs JAX, Flax and Optax, which are not installed; JAX has no build "
            "for some platforms, such as Intel Macs. All else works without them."
        )
    return str(error)


def _safe(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


@click.group(
    cls=_Commands,
    commands=[run_wdbm, run_relm, diagnose, inspect, monitor, bench],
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
