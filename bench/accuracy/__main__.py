"""Score methods on the tasks. Each fold's result is kept, so a stopped run resumes."""

from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import click
import numpy as np

from bench.accuracy.cases import folds_of, measure
from bench.accuracy.methods import BLIND, METHODS, OURS
from bench.accuracy.tasks import EIGHT_TASKS, TASKS
from bench.results import markdown_table, save_json
from bjax.commands.compilation import enable_compilation_cache
from bjax.commands.options import scheduler_option
from bjax.parallel import map_anywhere

# The other peers read one channel, and ADI has three.
BEYOND_THE_EIGHT = (*(name for name in OURS if not name.endswith(BLIND)), "envelope-forest")
OUTCOMES = ("answered", "right", "partly_right", "wrong", "missed")


@click.command(help=__doc__)
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS), default=METHODS)
@click.option("--task", "tasks", multiple=True, type=click.Choice(TASKS), default=TASKS)
@click.option("--seeds", default=1, help="Each score is the mean over so many.")
@click.option("--processes", default=1, help="Folds at once, each on one core.")
@click.option("--jobs", default=-1, help="Cores for a fold, when they run one at a time.")
@scheduler_option
@click.option("--out", type=Path, default="runs/bench/accuracy")
def main(methods, tasks, seeds, processes, jobs, scheduler, out):
    enable_compilation_cache()
    cases = [
        (method, task, number, seed)
        for task, seed in product(tasks, range(seeds))
        for number, method in product(range(len(folds_of(task))), methods)
        if task in EIGHT_TASKS or method in BEYOND_THE_EIGHT
    ]
    work = partial(measure, out.resolve(), 1 if processes > 1 or scheduler else jobs)
    done = map_anywhere(work, cases, jobs=processes, processes=True, scheduler=scheduler)
    results = {method: defaultdict(list) for method in methods}
    for (method, task, *_), result in zip(cases, done, strict=True):
        results[method][task].append(result)
    save_json(out / "summary.json", results)

    def row(name, by_task, value):
        means = {task: 100 * np.mean([*map(value, folds)]) for task, folds in by_task.items()}
        eight = [mean for task, mean in means.items() if task in EIGHT_TASKS]
        cells = [f"{means[task]:.1f}" if task in means else "" for task in tasks]
        return [name, *cells, f"{np.mean(eight):.1f}" if eight else ""]

    counts = (dict.fromkeys(str(len(fold.clips)) for fold in folds_of(task)) for task in tasks)
    scores = [["clips a fold", *map(" / ".join, counts), ""]]
    scores += [row(method, by_task, lambda r: r["score"]) for method, by_task in results.items()]
    verdicts = [
        row(f"{method}: {outcome}", by_task, lambda r, outcome=outcome: r["verdicts"][outcome])
        for (method, by_task), outcome in product(results.items(), OUTCOMES)
        if any(folds[0]["verdicts"] for folds in by_task.values())
    ]
    for title, rows in (("Best guesses", scores), ("Verdicts", verdicts)):
        click.echo(markdown_table([title, *tasks, "Mean of the eight"], rows) + "\n")


if __name__ == "__main__":
    main()
