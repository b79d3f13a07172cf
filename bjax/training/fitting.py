"""Fitting a classifier: inner folds, augmented windows, the learner, the guide, calibration."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bjax.diagnosis.healthy import healthy_signs
from bjax.errors import InputError
from bjax.evaluation.folds import deal_folds
from bjax.machine.faults import NORMAL, OTHER
from bjax.model.calibration import best_exponent
from bjax.model.classifier import Classifier, with_coarse_spectrum
from bjax.model.guide import Guide
from bjax.model.healthy import HealthySigns
from bjax.model.methods import Learner
from bjax.model.novelty import Novelty
from bjax.progress import task
from bjax.recordings.recording import FEWEST_SAMPLES, Recording
from bjax.training.fault_types import stated_kinds
from bjax.training.label_words import kinds_in_words
from bjax.training.settings import Settings
from bjax.views.augment import AUGMENTATIONS, UNCHANGED
from bjax.views.catalogue import COARSE_SPECTRUM, VIEWS
from bjax.views.table import Table, rotations_of, turning, view_table
from bjax.views.windows import Framing, training_windows


class TrainingSet(NamedTuple):
    """`table` holds the windows, and then their augmentations; `folds` are (train, held) rows.

    `owners` is (windows,), the recording or time block that each was cut from. `held_out` says
    for each label what its folds hold out, `is_sound` whether its bearings are known to be sound,
    and `healthy` what those showed.
    """

    labels: tuple[str, ...]
    framing: Framing
    table: Table
    classes: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]
    owners: np.ndarray
    held_out: dict[str, str]
    is_sound: np.ndarray
    healthy: HealthySigns

    @property
    def n_windows(self) -> int:
        return len(self.owners)


def training_set(
    recordings: Sequence[Recording],
    settings: Settings,
    *,
    seed: int,
    jobs: int,
    strictest: str = "bearing",
) -> TrainingSet:
    """The views of labelled recordings, in inner folds that hold out up to `strictest`."""
    kinds = _declared_kinds(recordings)
    whole = Framing.choose(recordings, settings.view, any(OTHER in each for each in kinds.values()))
    if not whole.views:
        raise InputError(
            "No chosen view can be computed: fault_lines needs `bearing`, and levels needs `unit` "
            "and labels for machine states."
        )
    block_seconds = max(whole.seconds(r) for r in recordings)
    dealt = deal_folds(
        recordings,
        settings.inner_folds,
        strictest=strictest,
        block_seconds=block_seconds,
        seed=seed,
    )
    framing = replace(whole, longest_seconds=max(r.duration for r in dealt.pieces))
    with task("Measuring the speed"):
        rotations = rotations_of(dealt.pieces, framing, jobs)
    labels, classes = np.unique([str(r.label) for r in dealt.pieces], return_inverse=True)
    windows = training_windows(dealt.pieces, framing, settings.view)
    running = turning(windows, framing, rotations)
    running |= ~np.isin(windows.owner, windows.owner[running])  # Every piece keeps its class a row.
    windows = windows._replace(owner=windows.owner[running], start=windows.start[running])
    changes = (UNCHANGED, *AUGMENTATIONS) if settings.view.augment else (UNCHANGED,)
    with task("Computing views", total=len(changes) * len(windows.owner)) as advance:
        table = view_table(
            windows,
            with_coarse_spectrum(framing),
            changes,
            rotations=rotations,
            seed=seed,
            jobs=jobs,
            advance=advance,
        )
    owner = np.tile(windows.owner, len(changes))
    fold = dealt.fold[owner]
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(len(dealt))]
    is_sound = {label: bool({NORMAL, OTHER} & set(each)) for label, each in kinds.items()}
    sound = [r for r in recordings if is_sound[str(r.label)]]
    return TrainingSet(
        tuple(labels.tolist()),
        framing,
        table,
        classes[owner],
        folds,
        windows.owner,
        dealt.levels,
        np.array([is_sound[label] for label in labels]),
        healthy_signs([r for r in sound if r.n_samples >= FEWEST_SAMPLES]),
    )


def _declared_kinds(recordings: Sequence[Recording]) -> dict[str, list[str]]:
    """What each label is stated or worded to stand for. No lines can show that it is sound."""
    stated, labels = stated_kinds(recordings), {str(r.label) for r in recordings}
    return {label: stated.get(label) or kinds_in_words(label) for label in labels}


def fit_classifier(
    data: TrainingSet, settings: Settings, *, seed: int, jobs: int, checkpoint: Path | None = None
) -> tuple[Classifier, dict[str, Any]]:
    """The classifier, and the learner's summary of its training."""
    learner, out_of_fold, summary = settings.method.fit(
        {name: data.table[name] for name in data.framing.views},
        data.classes,
        data.folds,
        settings.learner,
        seed=seed,
        jobs=jobs,
        checkpoint=checkpoint,
    )
    novelty, guide = _novelty_and_guide(data, np.arange(len(data.classes)), settings)
    exponent = best_exponent(*_held_out_answers(data, out_of_fold, settings))
    made = Classifier(data.labels, data.framing, learner, novelty, guide, exponent, data.healthy)
    return made, summary


def _rows(table: Table, rows: np.ndarray) -> Table:
    return {name: values[rows] for name, values in table.items()}


def _novelty_and_guide(
    data: TrainingSet, rows: np.ndarray, settings: Settings
) -> tuple[Novelty, Guide]:
    novelty = Novelty.fit(data.table[COARSE_SPECTRUM][rows], rows < data.n_windows)
    readable = _rows(data.table, rows) if settings.line_guide else {}
    says = settings.method.guide_says
    return novelty, Guide.fit(readable, data.classes[rows], data.is_sound, says)


def _held_out_answers(
    data: TrainingSet, out_of_fold: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Each recording's probabilities as `assess` would have given them, steered and pooled, had
    nothing been fitted to its fold; and its class."""
    steered = np.array(out_of_fold[: data.n_windows])
    for train, held in data.folds:
        if len(train):
            novelty, guide = _novelty_and_guide(data, train, settings)
            originals = held[held < data.n_windows]
            table = _rows(data.table, originals)
            scores = novelty.scores(table[COARSE_SPECTRUM])
            steered[originals] = guide.steer(steered[originals], table, scores)
    _, firsts, counts = np.unique(data.owners, return_index=True, return_counts=True)
    return np.add.reduceat(steered, firsts) / counts[:, None], data.classes[firsts]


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
