"""One method on one fold with one seed. Worker processes import this."""

import time
from functools import cache
from pathlib import Path

import click

from bench.accuracy.methods import METHODS
from bench.accuracy.tasks import TASKS, Fold, score
from bench.results import remembered


@cache
def folds_of(task: str) -> list[Fold]:
    return TASKS[task]()


def measure(out: Path, jobs: int, case: tuple[str, str, int, int]) -> float:
    method, task, number, seed = case

    def run() -> dict[str, float]:
        fold, started = folds_of(task)[number], time.perf_counter()
        value = score(task, fold, *METHODS[method](fold, seed, jobs))
        click.echo(f"{method} {task} fold {number} seed {seed}: {value:.3f}", err=True)
        return {"score": value, "seconds": time.perf_counter() - started}

    return remembered(out / method / f"{task}-fold{number}-seed{seed}.json", run)["score"]
