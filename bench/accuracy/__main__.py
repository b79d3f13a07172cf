"""Score methods on the tasks. Each fold's result is kept, so a stopped run resumes."""

from functools import partial
from itertools import product
from pathlib import Path

import click
import numpy as np

from bench.accuracy.cases import folds_of, measure
from bench.accuracy.methods import METHODS
from bench.accuracy.tasks import MACRO_F1_TASKS, TASKS
from bench.results import markdown_table, save_json
from bjax.commands.options import scheduler_option
from bjax.parallel import map_anywhere

ON_BEARINGS = ("wdbm", "envelope-forest")


@click.command(help=__doc__)
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS), default=METHODS)
@click.option("--task", "tasks", multiple=True, type=click.Choice(TASKS), default=TASKS)
@click.option("--seeds", default=3, help="For wdbm and relm; ablations and peers get one.")
@click.option("--processes", default=1, help="Folds at once, each on one core.")
@scheduler_option
@click.option("--out", type=Path, default="runs/bench/accuracy")
def main(methods, tasks, seeds, processes, scheduler, out):
    cases = [
        (method, task, number, seed)
        for task, seed in product(tasks, range(seeds))
        for number, method in product(range(len(folds_of(task))), methods)
        if seed == 0 or method in ("wdbm", "relm")
        if task in MACRO_F1_TASKS or method in ON_BEARINGS
    ]
    jobs = 1 if processes > 1 or scheduler else -1
    work = partial(measure, out.resolve(), jobs)
    scores = list(map_anywhere(work, cases, jobs=processes, processes=True, scheduler=scheduler))
    results = {method: {task: {} for task in tasks} for method in methods}
    for (method, task, _, seed), value in zip(cases, scores, strict=True):
        results[method][task].setdefault(seed, []).append(value)
    save_json(out / "summary.json", results)

    averaged = [task for task in tasks if task in MACRO_F1_TASKS]
    rows = [["clips a fold", *(" / ".join(_counts(task)) for task in tasks), ""]]
    for method, by_task in results.items():
        by_seed = {t: 100 * np.mean(list(by_task[t].values()), axis=1) for t in tasks if by_task[t]}
        means = np.mean([by_seed[t] for t in averaged] or [[np.nan]], axis=0)
        spread = f" ± {means.std(ddof=1):.1f}" if len(means) > 1 else ""
        cells = [f"{by_seed[t].mean():.1f}" if t in by_seed else "" for t in tasks]
        rows.append([method, *cells, f"{means.mean():.1f}{spread}"])
    click.echo(markdown_table(["Method", *tasks, "Mean macro-F1"], rows))


def _counts(task: str) -> dict[str, None]:
    return dict.fromkeys(str(len(fold.clips)) for fold in folds_of(task))


if __name__ == "__main__":
    main()
