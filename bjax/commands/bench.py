"""bjax bench"""

import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import click

from bjax.errors import InputError

_CHECKOUT = Path(__file__).parents[2]


def _benchmarks() -> list[str]:
    """The modules and packages of bench/ that can be run."""
    folder = _CHECKOUT / "bench"
    scripts = [path.stem for path in folder.glob("*.py") if b'"__main__"' in path.read_bytes()]
    return sorted(scripts + [path.parent.name for path in folder.glob("*/__main__.py")])


class _Bench(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text(f"Benchmarks: {', '.join(_benchmarks()) or 'none outside a checkout'}")


@click.command(
    cls=_Bench, context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.argument("words", nargs=-1, metavar="[NAME]... [ITS OPTIONS]", type=click.UNPROCESSED)
def bench(words: tuple[str, ...]) -> None:
    """Run benchmarks, in a checkout.

    With no NAME, all run. `bench NAME --help` lists its options. Real recordings are found through
    BJAX_DATA.
    """
    if not (_CHECKOUT / "bench" / "peers.py").exists():
        raise InputError(
            "The benchmarks are not installed; run `python cli.py bench` in a checkout."
        )
    known = _benchmarks()
    names = list(takewhile(known.__contains__, words))
    if words and not names:
        raise InputError(f"There is no benchmark {words[0]!r}; choose from {', '.join(known)}.")
    for name in dict.fromkeys(names) or known:
        command = [sys.executable, "-m", f"bench.{name}", *words[len(names) :]]
        if status := subprocess.run(command, cwd=_CHECKOUT).returncode:
            sys.exit(status)
