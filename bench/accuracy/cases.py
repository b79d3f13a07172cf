"""One method on one fold with one seed. Worker processes import this."""

import time
from functools import cache
from pathlib import Path
from typing import Any

import click

from bench.accuracy.methods import METHODS, Answers
from bench.accuracy.tasks import TASKS, Fold, score
from bench.results import remembered


@cache
def folds_of(task: str) -> list[Fold]:
    return TASKS[task]()


def measure(out: Path, jobs: int, case: tuple[str, str, int, int]) -> dict[str, Any]:
    """The `score`, the shares of the `verdicts` if the method gives any, and `cpu_seconds`."""
    method, task, number, seed = case

    def run() -> dict[str, Any]:
        fold, started = folds_of(task)[number], time.process_time()
        labels, probabilities, verdicts = Answers(*METHODS[method](fold, seed, jobs))
        value, seconds = score(task, fold, labels, probabilities), time.process_time() - started
        click.echo(f"{method} {task} fold {number} seed {seed}: {value:.3f}", err=True)
        return {"score": value, "verdicts": verdicts, "cpu_seconds": seconds}

    return remembered(out / method / f"{task}-fold{number}-seed{seed}.json", run)
