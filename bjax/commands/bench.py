"""bjax bench"""

import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import click

from bjax.errors import InputError

BENCHMARKS = ("forests", "relm", "accuracy", "inspect", "verdicts", "speed", "papers")


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[NAME]... [ITS OPTIONS]", type=click.UNPROCESSED)
def bench(words: tuple[str, ...]) -> None:
    """Run benchmarks, in a checkout.

    NAME is forests, relm, accuracy, inspect, verdicts, speed or papers; with none, all run.
    `bench NAME --help` lists its options. Real recordings are found through BJAX_DATA.
    """
    checkout = Path(__file__).parents[2]
    if not (checkout / "bench" / "peers.py").exists():
        raise InputError(
            "The benchmarks are not installed; run `python cli.py bench` in a checkout."
        )
    names = list(takewhile(lambda word: word in BENCHMARKS, words))
    if words and not names:
        raise InputError(
            f"There is no benchmark {words[0]!r}; choose from {', '.join(BENCHMARKS)}."
        )
    for name in dict.fromkeys(names) or BENCHMARKS:
        command = [sys.executable, "-m", f"bench.{name}", *words[len(names) :]]
        if status := subprocess.run(command, cwd=checkout).returncode:
            sys.exit(status)
