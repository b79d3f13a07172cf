"""bjax run-wdbm and bjax run-relm"""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import click

from bjax.commands.options import RECORDING_OPTIONS, combine, recording_options, worker_options
from bjax.errors import InputError
from bjax.evaluation import SPLITS

_OUTPUTS = ("model.bjax", "metrics.json", "report.html")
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
    click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True),
    click.option(
        "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Change any setting."
    ),
    recording_options,
    worker_options,
)


@click.command(help="Train and evaluate the weighted deep forest (WDBM)." + _DATA_HELP)
@_run_options
def run_wdbm(**options: Any) -> None:
    _run("wdbm", {}, **options)


@click.command(help="Train and evaluate the searched ensemble of CNNs (RELM)." + _DATA_HELP)
@_run_options
@click.option("--trials", type=click.IntRange(1), help="Children a controller.  [default: 20]")
@click.option("--time-budget", type=float, metavar="SECONDS", help="For each search.")
def run_relm(trials: int | None, time_budget: float | None, **options: Any) -> None:
    given = {"trials": trials, "time_budget": time_budget}
    _run("relm", {name: value for name, value in given.items() if value is not None}, **options)


def _run(
    method: str,
    changes: dict[str, Any],
    *,
    data: str | None,
    out: Path | None,
    force: bool,
    split: str,
    folds: int | None,
    scheduler: str | None,
    assignments: tuple[str, ...],
    **options: Any,
) -> None:
    from bjax.commands.compilation import enable_compilation_cache
    from bjax.datasets.loading import load_recordings
    from bjax.datasets.simulator import simulated_recordings
    from bjax.progress import showing_progress
    from bjax.report import run_tables
    from bjax.storage.atomic import write_atomically
    from bjax.training.intake import training_recordings
    from bjax.training.settings import choose_settings

    enable_compilation_cache()
    reading = {name: options.pop(name) for name in RECORDING_OPTIONS}
    changes |= dict(map(_assignment, assignments))
    choose_settings(method, options["preset"], **changes)
    out = _output_folder(out, method, force)
    with showing_progress():
        loaded = load_recordings(data, **reading) if data else simulated_recordings()
        recordings, notes = training_recordings(loaded)
    run_tables.print_data(data, recordings, notes)

    from bjax.report.pages import write_run_page
    from bjax.training.runs import evaluate, train

    if method == "relm":
        from bjax.relm.device import describe_device

        click.echo(f"Device: {describe_device()}")
    shared = {"checkpoints": out, **options, **changes}
    metrics: dict[str, Any] = {
        "method": method,
        "split": "none",
        "accuracy": None,
        "macro_f1": None,
    }
    if split != "none":
        with showing_progress():
            metrics = evaluate(
                recordings, method, split=split, folds=folds, scheduler=scheduler, **shared
            )
        run_tables.print_evaluation(metrics, simulated=not data)
    with showing_progress():
        model = train(recordings, method, **shared)
    run_tables.print_model(model)

    metrics |= {"data": data, "simulated": not data, "notes": notes, "model": model.identity}
    metrics |= vars(model.provenance)
    model.save(out / "model.bjax")
    with write_atomically(out / "metrics.json") as file:
        file.write(json.dumps(metrics, indent=1).encode())
    write_run_page(out / "report.html", metrics)
    for checkpoint in (*out.glob("fold*.checkpoint"), *out.glob("model.checkpoint")):
        checkpoint.unlink()
    click.echo(f"\nWrote {', '.join(_OUTPUTS)} in {out}")


def _assignment(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")

    def parse(word: str) -> Any:
        with suppress(ValueError):
            return json.loads(word.lower().replace("none", "null"))
        return word

    values = [parse(word.strip()) for word in value.split(",") if word.strip()]
    return name.strip().replace("-", "_"), values[0] if len(values) == 1 else values


def _output_folder(out: Path | None, method: str, force: bool) -> Path:
    from bjax.storage.atomic import check_writable

    def holds_a_run(folder: Path) -> bool:
        return any((folder / name).exists() for name in _OUTPUTS)

    if out is None:
        folders = (Path("runs", method + (f"-{n}" if n > 1 else "")) for n in count(1))
        out = next(folder for folder in folders if not holds_a_run(folder))
    for name in _OUTPUTS:
        check_writable(out / name)
    if holds_a_run(out) and not force:
        raise InputError(f"{out} holds an earlier run; choose another --out, or add --force.")
    return out
