"""Fitting the scanner and the cascade to a table of views."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bjax.progress import task
from bjax.views.table import Table
from bjax.wdbm.learner import SCANNED, WDBM, cascade_input, curves
from bjax.wdbm.settings import WDBMSettings
from forest_numba import CascadeForestClassifier, MultiGrainedScanner

# Each scanned segment and each forest adds a column a class to every row. Past so many classes
# those swamp the views and the memory, so the same trees stand in one layer, with no scan.
_MANY_CLASSES = 50


def fit_wdbm(
    table: Table,
    labels: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
    settings: WDBMSettings,
    *,
    seed: int,
    jobs: int,
    checkpoint: Path | None = None,
) -> tuple[WDBM, np.ndarray, dict[str, Any]]:
    """The learner, its out-of-fold probabilities (rows, classes), and a summary for reports.

    A fit takes seconds, so it keeps no `checkpoint`.
    """
    shared: dict[str, Any] = {
        "cv": folds,
        "weighting": settings.weighting,
        "class_weight": "balanced",
        "random_state": seed,
        "n_jobs": jobs,
    }
    if labels.max() >= _MANY_CLASSES:
        settings = replace(
            settings,
            trees=settings.trees * settings.forests,
            forests=1,
            max_layers=1,
            scan_windows=(),
        )
    scans, scanned = {}, {}
    for view in sorted(SCANNED.keys() & table.keys()) if settings.scan_windows else ():
        scanner = MultiGrainedScanner(
            tuple(min(size, curves(table, view).shape[2]) for size in settings.scan_windows),
            step=settings.scan_step,
            n_estimators=settings.scan_trees,
            min_samples_split=settings.scan_min_share,
            pool=1 if settings.pooled else None,
            **shared,
        )
        with task(f"Scanning the {view.replace('_', ' ')}"):
            scanned[view] = scanner.fit_transform(curves(table, view), labels)
        scans[view] = scanner.scan_

    with task("Growing the cascade", total=settings.max_layers) as advance:
        cascade = CascadeForestClassifier(
            settings.trees,
            n_random_forests=settings.forests,
            n_completely_random_forests=settings.forests,
            max_layers=settings.max_layers,
            callback=lambda layer, done, total: advance(1 / total),
            **shared,
        ).fit(cascade_input(table, scanned), labels)
    summary = {
        "layer_accuracies": [float(score) for score in cascade.layer_scores_],
        "layers_kept": int(cascade.best_layer_) + 1,
    }
    return WDBM(scans, cascade.cascade_), cascade.oof_proba_, summary
