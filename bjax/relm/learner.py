"""RELM on a table of views."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bjax.parallel import thread_count
from bjax.relm.ensemble import Ensemble, fit_ensemble
from bjax.relm.settings import RELMSettings
from bjax.views.image import as_images
from bjax.views.table import Table
from bjax.views.weights import balancing_weights


@dataclass(frozen=True)
class RELM:
    """A fitted RELM, which reads each window's views as one image."""

    ensemble: Ensemble

    def predict_proba(self, table: Table, jobs: int) -> np.ndarray:
        return self.ensemble.predict_proba(as_images(table), thread_count(jobs))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.ensemble.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> RELM:
        return cls(Ensemble.from_arrays(arrays))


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
        as_images(table),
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
