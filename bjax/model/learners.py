"""The two methods behind one interface. Each is imported only when it is used."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from bjax.parallel import thread_count
from bjax.relm.settings import RELMSettings
from bjax.views.image import as_images
from bjax.views.table import Table
from bjax.wdbm.settings import WDBMSettings

if TYPE_CHECKING:
    from bjax.relm.ensemble import Ensemble


class Learner(Protocol):
    def predict_proba(self, table: Table, jobs: int) -> np.ndarray: ...

    def to_arrays(self) -> dict[str, np.ndarray]: ...


@dataclass(frozen=True)
class RELM:
    ensemble: Ensemble

    def predict_proba(self, table: Table, jobs: int) -> np.ndarray:
        return replace(self.ensemble, n_jobs=thread_count(jobs)).predict_proba(as_images(table))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.ensemble.to_arrays()


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """Row weights with mean 1 under which every class weighs the same."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def fit_learner(
    table: Table,
    labels: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
    settings: WDBMSettings | RELMSettings,
    *,
    seed: int,
    jobs: int,
    checkpoint: Path | None,
) -> tuple[Learner, np.ndarray, dict[str, Any]]:
    """The learner, its out-of-fold probabilities (rows, classes), and a summary for reports."""
    if isinstance(settings, WDBMSettings):
        from bjax.wdbm.fitting import fit_wdbm

        return fit_wdbm(table, labels, folds, settings, seed=seed, jobs=jobs)

    from bjax.relm.ensemble import fit_ensemble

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


def load_learner(method: str, arrays: dict[str, np.ndarray]) -> Learner:
    if method == "wdbm":
        from bjax.wdbm.learner import WDBM

        return WDBM.from_arrays(arrays)
    if method == "relm":
        from bjax.relm.ensemble import Ensemble

        return RELM(Ensemble.from_arrays(arrays))
    raise ValueError(f"unknown method {method!r}")
