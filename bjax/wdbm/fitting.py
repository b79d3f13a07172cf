"""Fitting the scanner and the cascade to a table of views."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from bjax.progress import task
from bjax.views.table import Table
from bjax.wdbm.learner import SCANNED, WDBM, cascade_input, curves
from bjax.wdbm.settings import WDBMSettings
from forest_numba import CascadeForestClassifier, MultiGrainedScanner

# On a frequency axis position is the diagnosis, so class vectors are pooled only locally there.
_SEGMENTS = {"waveform": 1, "spectrum": 3}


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
    scans, scanned = {}, {}
    for view in sorted(SCANNED.keys() & table.keys()) if settings.scan_windows else ():
        scanner = MultiGrainedScanner(
            tuple(min(size, curves(table, view).shape[2]) for size in settings.scan_windows),
            step=settings.scan_step,
            n_estimators=settings.scan_trees,
            min_samples_split=settings.scan_min_share,
            pool=_SEGMENTS[view] if settings.pooled else None,
            **shared,
        )
        with task(f"Scanning the {view}"):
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
