"""Fitting RELM: the search, each winner on every fold, the base learners and the stacker."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bjax import progress
from bjax.parallel import thread_count
from bjax.relm.batches import TrainingSet, pixel_statistics, standardise
from bjax.relm.controller import OPTIMISERS
from bjax.relm.device import describe_device
from bjax.relm.ensemble import N_LEARNERS, Ensemble
from bjax.relm.inference import stack
from bjax.relm.learner import RELM
from bjax.relm.search import Examiner, best_trial, search
from bjax.relm.settings import RELMSettings
from bjax.relm.space import FIXED, as_architecture
from bjax.relm.stacker import train_stackers
from bjax.relm.trainer import Job, make_trainer
from bjax.views.image import as_images
from bjax.views.table import Table
from bjax.views.weights import balancing_weights


def fit_relm(
    table: Table,
    labels: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
    settings: RELMSettings,
    *,
    seed: int,
    jobs: int,
    checkpoint: Path | None = None,
) -> tuple[RELM, np.ndarray, dict[str, Any]]:
    """The learner, its out-of-fold probabilities (rows, classes), and a summary for reports."""
    ensemble = fit_ensemble(
        as_images(table, settings.pixel_values),
        labels,
        int(labels.max()) + 1,
        folds,
        settings,
        seed=seed,
        sample_weight=balancing_weights(labels),
        checkpoint=checkpoint,
        n_jobs=thread_count(jobs),
    )
    return RELM(ensemble), np.asarray(ensemble.oof_proba), ensemble.summary


def fit_ensemble(
    images: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
    settings: RELMSettings,
    *,
    seed: int,
    sample_weight: np.ndarray | None = None,
    checkpoint: Path | None = None,
    architectures: Sequence[Sequence[Sequence[int]]] | None = None,
    n_jobs: int = -1,
) -> Ensemble:
    """Search for four architectures, train each on every fold, and stack their held-out outputs.
    With `settings.refit`, each is then trained anew on all rows.

    images: float32 (n, H, W, C). labels: (n,), from 0 to n_classes - 1. folds: 2 to 4 pairs of
    training and validation rows; each row validates once. checkpoint: a file that the search
    resumes from and keeps up to date. architectures: four of four (kernel, filters) pairs, to be
    trained without a search. n_jobs: children at a time on a CPU, -1 for one a core.
    """
    labels = np.asarray(labels)
    weight = np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight, float)
    training, validation = (
        [np.asarray(rows) for rows in side] for side in zip(*folds, strict=True)
    )
    if not np.array_equal(np.sort(np.concatenate(validation)), np.arange(len(images))):
        raise ValueError("each row must be in exactly one fold's validation set")
    trials: list[list[dict[str, Any]]] = [[] for _ in OPTIMISERS]
    searching = architectures is None and settings.search
    mean, scale = pixel_statistics(images)
    subsets = [*training, np.arange(len(images))]
    data = TrainingSet(standardise(images, mean, scale), labels, n_classes, weight, subsets)
    steps = replace(settings, search=searching).steps_a_learner(len(folds))
    trainer = make_trainer(data, settings, N_LEARNERS * steps, seed, n_jobs)
    if searching:
        examiner = Examiner(trainer, validation, checkpoint)
        trials = search(examiner, len(folds), settings, seed)
        architectures = [best_trial(each)["architecture"] for each in trials]
    chosen = [as_architecture(each) for each in architectures or [FIXED] * N_LEARNERS]

    jobs = [Job(each, fold, 1 + i) for i, each in enumerate(chosen) for fold in range(len(folds))]
    with progress.task("Training on each fold", len(jobs)) as advance:
        children = trainer.train(jobs, settings.fold_steps, advance)
    learners = [children[i : i + len(folds)] for i in range(0, len(jobs), len(folds))]
    base = np.empty((N_LEARNERS, len(images), n_classes), np.float32)
    for fold, rows in enumerate(validation):
        base[:, rows] = trainer.population.proba(children[fold :: len(folds)], data.images[rows])
        # A child that never met a class denies it, which the whole learner will not do.
        unmet = rows[~np.isin(labels[rows], labels[training[fold]])]
        each = trainer.population.proba(children, data.images[unmet])
        base[:, unmet] = each.reshape(N_LEARNERS, len(folds), len(unmet), n_classes).mean(1)

    if settings.refit:
        jobs = [Job(each, len(folds), 1 + i) for i, each in enumerate(chosen)]
        with progress.task("Training the base learners", len(jobs)) as advance:
            learners = [[child] for child in trainer.train(jobs, settings.final_steps, advance)]
    stacker, *held_out = train_stackers(
        base, labels, weight, [subsets[-1], *training], settings.stacker_steps, seed, n_jobs
    )
    oof_proba = np.empty(base.shape[1:])
    for weights, rows in zip(held_out, validation, strict=True):
        oof_proba[rows] = stack(weights, base[:, rows], settings.stacker_share)

    def accuracy(proba: np.ndarray) -> float:
        return float(np.average(proba.argmax(1) == labels, weights=weight))

    summary = {
        "device": describe_device(),
        "accuracy": accuracy(oof_proba),
        "learners": [
            {
                "optimiser": optimiser if tried else None,
                "architecture": json.loads(json.dumps(architecture)),
                "accuracy": accuracy(proba),
                "trials": tried,
            }
            for optimiser, architecture, proba, tried in zip(
                OPTIMISERS, chosen, base, trials, strict=True
            )
        ],
    }
    return Ensemble(
        mean,
        scale,
        trainer.population.frame,
        chosen,
        learners,
        stacker,
        settings.stacker_share,
        summary,
        oof_proba,
    )
