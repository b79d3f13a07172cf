"""Gao et al., WDBM: Weighted Deep Forest Model Based Bearing Fault Diagnosis Method."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np

from bench.data import recordings
from bench.papers.protocol import SPLITS, Fold, Study, make_fold, network, section, spread
from bjax.training.settings import choose_settings
from bjax.wdbm.fitting import fit_wdbm

MANIFESTS = {"fan end": "manifest_paper.csv", "drive end": "manifest.csv"}
VARIANTS = {
    "WDBM": {},
    "classical deep forest": {"weighting": "uniform"},
    "simplex weights": {"weighting": "simplex"},
    "no scanning": {"scan_windows": ()},
    "one layer": {"max_layers": 1},
}
PAPER = {"WDBM": "99.35"}
FULL_WINDOWS = 5858
WINDOWS_A_CLASS = (3, 6, 12, 24, 48)


def _answer(name: str, fold: Fold, study: Study, seed: int) -> dict:
    if name not in VARIANTS:
        return fold.timed(partial(network, name, fold, 3000 if study.full else 400, seed))
    settings, summary = choose_settings("wdbm", "paper", **VARIANTS[name]).learner, {}

    def predict() -> np.ndarray:
        views = {"waveform": fold.train.table["waveform"]}
        learner, _, fitted = fit_wdbm(
            views, fold.train.classes, fold.train.folds, settings, seed=seed, jobs=-1
        )
        summary.update(fitted)
        return learner.predict_proba(fold.test, -1)

    return fold.timed(predict) | summary


def _run(study: Study, title: str, data, split: str, names, windows: int | None = None) -> dict:
    """Each method's results over the seeds."""
    windows = windows or (FULL_WINDOWS if study.full else None)
    counts = {"fewest_windows": windows, "most_windows": windows} if windows else {}
    settings = choose_settings("wdbm", "paper", **counts)

    def measure(name: str, seed: int) -> dict:
        return _answer(name, make_fold(data, settings, split, seed), study, seed)

    return {n: study.repeat(f"wdbm {title} {split} {n}", partial(measure, n)) for n in names}


def _column(results: list[dict], key: str = "accuracy") -> str:
    return spread(result[key] for result in results)


def ten_classes(study: Study) -> Iterator[str]:
    names = [*VARIANTS, "CNN", "LSTM"]
    runs = {
        f"{end}, {split}": _run(study, end, recordings("cwru", manifest), split, names)
        for (end, manifest), split in product(MANIFESTS.items(), SPLITS)
    }
    header = ["", "paper", *(f"{key} ({run['WDBM'][0]['split']})" for key, run in runs.items())]
    rows = [[n, PAPER.get(n, ""), *(_column(run[n]) for run in runs.values())] for n in names]
    rows.insert(
        1, ["its lowest F1", "> 95", *(_column(r["WDBM"], "lowest_f1") for r in runs.values())]
    )
    yield section("Ten classes: accuracy, %", header, rows)

    compared = ["WDBM", "classical deep forest", "CNN", "LSTM"]
    rows = [[n, *(_column(run[n], "seconds") for run in runs.values())] for n in compared]
    yield section(
        "Seconds to train and test (paper: WDBM 0.62 h under the classical)", ["", *runs], rows
    )

    figure, axes = plt.subplots(1, len(runs), figsize=(13, 3), layout="constrained")
    rows = {name: [name] for name in compared[:2]}
    for axis, (title, run) in zip(axes, runs.items(), strict=True):
        for colour, name in enumerate(rows):
            curves = [100 * np.array(result["layer_accuracies"]) for result in run[name]]
            for curve in curves:
                axis.plot(range(1, len(curve) + 1), curve, f"C{colour}.-", label=name)
            rows[name].append(
                f"{np.mean([c[0] for c in curves]):.1f}, {np.mean([max(c) for c in curves]):.1f}"
            )
        axis.set(title=title, xlabel="layer", ylabel="validation accuracy, %")
    figure.legend(*_once(axes[0]), loc="outside right")
    figure.savefig(study.out / "wdbm-layers.png")
    yield section(
        "Validation accuracy of the first and of the best layer, %", ["", *runs], rows.values()
    )


def _once(axis) -> tuple[list, list]:
    handles = {
        label: handle for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    return list(handles.values()), list(handles)


def by_load(study: Study) -> Iterator[str]:
    rows = []
    for load in ("0hp", "1hp", "2hp", "3hp"):
        data = [r for r in recordings("cwru") if r.operating_condition == load]
        runs = [_run(study, load, data, split, ["WDBM"])["WDBM"] for split in SPLITS]
        rows.append(
            [load, len(data), {"0hp": "98.27", "3hp": ""}.get(load, "> 98"), *map(_column, runs)]
        )
    yield section(
        "Drive end at each load: accuracy, %", ["load", "classes", "paper", *SPLITS], rows
    )


def small_samples(study: Study) -> Iterator[str]:
    """A class has only the signal of so many windows side by side, tests included."""

    def first(data, windows: int):
        return [r.excerpt(0, round(windows * 2048 * r.fs / 12_000)) for r in data]

    fan_end = recordings("cwru", MANIFESTS["fan end"])
    five = [
        r
        for r in fan_end
        if r.label in ("normal", "inner_007", "inner_021", "outer_007", "rolling_element_007")
    ]
    forests = ["WDBM", "classical deep forest"]
    runs = [_run(study, "five", first(five, 6), split, forests, 20) for split in SPLITS]
    rows = [
        [name, paper, *(_column(run[name]) for run in runs)]
        for name, paper in zip(forests, ("95.31", "92.53"), strict=True)
    ]
    yield section("Five classes, a second of each: accuracy, %", ["", "paper", *SPLITS], rows)

    names, rows = [*forests, "CNN"], []
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True, layout="constrained")
    for axis, split in zip(axes, SPLITS, strict=True):
        runs = [
            _run(study, f"first {n}", first(fan_end, n), split, names, 2 * n - 1)
            for n in WINDOWS_A_CLASS
        ]
        for name in names:
            scores = np.array([[result["accuracy"] for result in run[name]] for run in runs])
            axis.errorbar(WINDOWS_A_CLASS, scores.mean(axis=1), scores.std(axis=1), label=name)
            rows.append([f"{name}, {split}", *map(spread, scores)])
        axis.set(
            title=split, xscale="log", xlabel="windows of signal a class", ylabel="accuracy, %"
        )
        axis.set_xticks(WINDOWS_A_CLASS, map(str, WINDOWS_A_CLASS))
        axis.minorticks_off()
    axes[0].legend()
    figure.savefig(study.out / "wdbm-small-samples.png")
    yield section(
        "Ten classes, by windows of signal a class: accuracy, %", ["", *WINDOWS_A_CLASS], rows
    )


def experiments(study: Study) -> Iterator[str]:
    for experiment in (ten_classes, by_load, small_samples):
        yield from experiment(study)
