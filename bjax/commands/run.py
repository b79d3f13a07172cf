"""bjax run-wdbm and bjax run-relm"""

from __future__ import annotations

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import click

from bjax.commands.options import Decorator, combine, recording_options, worker_options
from bjax.evaluation import SPLITS

if TYPE_CHECKING:
    from bjax.reading.metadata import Reading

_DATA_HELP = """

DATA is a manifest, a folder with one sub-folder a class, or the name of a public data set.
Without it, simulated recordings are used. The model is trained on all the data, after an
evaluation that holds out the strictest groups that the data allows."""

_run_options = combine(
    click.argument("data", required=False),
    click.option("--out", type=click.Path(path_type=Path), help="[default: a new folder in runs/]"),
    click.option("--force", is_flag=True, help="Replace an earlier run in --out."),
    click.option("--preset", type=click.Choice(["default", "paper"]), default="default"),
    click.option(
        "--split",
        type=click.Choice([*SPLITS, "none"]),
        default="auto",
        help="What the evaluation holds out. random is the papers' leaky split; none skips it.",
    ),
    click.option(
        "--folds", type=click.IntRange(1), help="Folds to run.  [default: WDBM all, RELM 1]"
    ),
    click.option("--test", metavar="DATA", help="Score on this data, in place of a split."),
    click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True),
    click.option(
        "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Change any setting."
    ),
    recording_options,
    worker_options,
)


def _run(
    method: str,
    *,
    data: str | None,
    out: Path | None,
    force: bool,
    preset: str,
    split: str,
    folds: int | None,
    test: str | None,
    seed: int,
    assignments: tuple[str, ...],
    jobs: int,
    scheduler: str | None,
    trials: int | None = None,
    time_budget: float | None = None,
    **reading: Unpack[Reading],
) -> None:
    from bjax.commands.compilation import enable_compilation_cache
    from bjax.commands.flags import with_flags
    from bjax.commands.run_folder import check_folder, claimed_folder, write_run
    from bjax.datasets.simulator import simulated_recordings
    from bjax.progress import showing_progress
    from bjax.reading.metadata import Metadata
    from bjax.report import run_tables
    from bjax.training.intake import held_out_data, training_data
    from bjax.training.settings import choose_settings

    enable_compilation_cache()
    search = {"trials": trials, "time_budget": time_budget}
    changes = {name: value for name, value in search.items() if value is not None}
    changes |= dict(map(_assignment, assignments))
    settings = choose_settings(method, preset, **changes)
    given = Metadata.parse(**reading)
    if out:
        check_folder(out, force)
    with showing_progress():
        seen = training_data(data or simulated_recordings(), given)
        unseen = held_out_data(test, seen, given) if test else None
    run_tables.print_data(data, seen, with_flags)
    if unseen:
        run_tables.print_data(test, unseen, with_flags)
    run_tables.print_meanings(seen.meanings)
    if settings.method.device:
        click.echo(f"Device: {settings.method.device()}")

    from bjax.training.runs import evaluate, train

    with claimed_folder(out, method, force) as folder:
        shared: dict[str, Any] = dict(
            changes, preset=preset, seed=seed, jobs=jobs, checkpoints=folder
        )
        metrics = {"method": method, "split": "none", "accuracy": None, "macro_f1": None}
        model = predictions = None
        if split != "none" or unseen:
            with showing_progress():
                scores = evaluate(
                    seen,
                    method,
                    split=split,
                    folds=folds,
                    test=unseen,
                    scheduler=scheduler,
                    **shared,
                )
            metrics, model, predictions = scores, scores.model, scores.predictions
            run_tables.print_evaluation(scores, simulated=not data)
        with showing_progress():
            model = model or train(seen, method, **shared)
        notes = metrics.get("notes", seen.notes)
        about = {"data": data, "test": test, "simulated": not data, "notes": notes}
        about |= {"model": model.identity, **vars(model.provenance)}
        written = write_run(folder, model, metrics | about, predictions)
    run_tables.print_model(model)
    click.echo(f"\nWrote {', '.join(written)} in {folder}")


def _command(method: str, title: str, *own_options: Decorator) -> click.Command:
    callback = combine(_run_options, *own_options)(partial(_run, method))
    return click.command(f"run-{method}", help=f"Train and evaluate {title}.{_DATA_HELP}")(callback)


run_wdbm = _command("wdbm", "the weighted deep forest (WDBM)")
run_relm = _command(
    "relm",
    "the searched ensemble of CNNs (RELM)",
    click.option("--trials", type=click.IntRange(1), help="Children a controller.  [default: 16]"),
    click.option("--time-budget", type=float, metavar="SECONDS", help="For each search."),
)


def _assignment(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")

    def parse(word: str) -> Any:
        with suppress(ValueError):
            return json.loads(word.lower().replace("none", "null"))
        return word

    values = [parse(word.strip()) for word in value.split(",") if word.strip()]
    return name.strip().replace("-", "_"), values[0] if len(values) == 1 else values
