"""Fitting a classifier: inner folds, windows and their copies, the learner, calibration."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bjax.errors import InputError
from bjax.evaluation.folds import deal_folds
from bjax.model.calibration import best_exponent
from bjax.model.classifier import Classifier, with_outline
from bjax.model.line_guide import LineGuide
from bjax.model.methods import Learner
from bjax.model.novelty import Familiarity
from bjax.progress import task
from bjax.recordings.recording import Recording
from bjax.training.settings import Settings
from bjax.views.augment import COPIES, UNCHANGED
from bjax.views.catalogue import VIEWS
from bjax.views.table import Table, view_table
from bjax.views.weights import balancing_weights
from bjax.views.windows import Framing, training_windows


class TrainingSet(NamedTuple):
    """`table` holds `n_windows` windows and then their copies; `folds` are (train, held) rows."""

    labels: tuple[str, ...]
    framing: Framing
    table: Table
    classes: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]
    n_windows: int
    held_out: dict[str, str]


def training_set(
    recordings: Sequence[Recording],
    settings: Settings,
    *,
    seed: int,
    jobs: int,
    strictest: str = "bearing",
) -> TrainingSet:
    whole = Framing.choose(recordings, settings.view)
    if not whole.views:
        raise InputError("The chosen views need speed and geometry; give `rpm` and `bearing`.")
    block_seconds = max(whole.seconds(r) for r in recordings)
    dealt = deal_folds(
        recordings,
        settings.inner_folds,
        strictest=strictest,
        block_seconds=block_seconds,
        seed=seed,
    )
    framing = Framing.choose(dealt.pieces, settings.view)
    windows = training_windows(dealt.pieces, framing, settings.view)
    changes = (UNCHANGED, *COPIES) if settings.view.augment else (UNCHANGED,)
    with task("Computing views", total=len(changes) * len(windows.owner)) as advance:
        table = view_table(
            windows, with_outline(framing), changes, seed=seed, jobs=jobs, advance=advance
        )
    labels, classes = np.unique([str(r.label) for r in dealt.pieces], return_inverse=True)
    owner = np.tile(windows.owner, len(changes))
    fold = dealt.fold[owner]
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(len(dealt))]
    return TrainingSet(
        tuple(labels.tolist()),
        framing,
        table,
        classes[owner],
        folds,
        len(windows.owner),
        dealt.levels,
    )


def fit_classifier(
    data: TrainingSet, settings: Settings, *, seed: int, jobs: int, checkpoint: Path | None = None
) -> tuple[Classifier, dict[str, Any]]:
    """The classifier, and the learner's summary of its training."""
    views = {name: data.table[name] for name in data.framing.views}
    learner, out_of_fold, summary = settings.method.fit(
        views,
        data.classes,
        data.folds,
        settings.learner,
        seed=seed,
        jobs=jobs,
        checkpoint=checkpoint,
    )
    guided = settings.line_guide and "fault_lines" in views
    originals = slice(data.n_windows)
    classes = data.classes[originals]
    classifier = Classifier(
        data.labels,
        data.framing,
        learner,
        Familiarity.fit(data.table["outline"], data.n_windows),
        LineGuide.fit(views["fault_lines"], data.classes) if guided else None,
        best_exponent(out_of_fold[originals], classes, balancing_weights(classes)),
    )
    return classifier, summary


def what_mattered(data: TrainingSet, learner: Learner, jobs: int) -> dict[str, float]:
    """How much probability moves, on average, when a part of the views is another window's."""
    rows = np.random.default_rng(0).permutation(data.n_windows)[:128]
    sample = {name: data.table[name][rows] for name in data.framing.views}
    parts = {name: np.array(VIEWS[name].parts(data.framing)) for name in sample}
    before = learner.predict_proba(sample, jobs)
    moved = {}
    for part in dict.fromkeys(np.concatenate(list(parts.values())).tolist()):
        swapped = {
            name: np.where(parts[name] == part, np.roll(values, 1, axis=0), values)
            for name, values in sample.items()
        }
        change = np.abs(learner.predict_proba(swapped, jobs) - before)
        moved[part] = float(change.sum(axis=1).mean() / 2)
    return moved
