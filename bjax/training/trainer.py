"""From checked recordings to a Model."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bjax.diagnosis.model import Model
from bjax.model.file import Provenance, library_versions
from bjax.training.fitting import TrainingSet, fit_classifier, training_set, what_mattered
from bjax.training.intake import Labelled
from bjax.training.settings import Settings


@dataclass(frozen=True)
class Trainer:
    """A way to train. A search that can resume keeps its state in the folder `checkpoints`."""

    settings: Settings
    seed: int
    jobs: int
    checkpoints: str | Path | None

    def fit(
        self, data: Labelled, *, fold: int | None = None, strictest: str = "bearing"
    ) -> tuple[Model, TrainingSet]:
        """The model, and the views that it learned from. Inner folds hold out up to `strictest`.

        The model of an evaluation's `fold` is not kept, so nobody asks what mattered to it.
        """
        settings, seed, jobs = self.settings, self.seed, self.jobs
        name = "model" if fold is None else f"fold{fold}"
        checkpoint = Path(self.checkpoints, f"{name}.checkpoint") if self.checkpoints else None
        views = training_set(data.recordings, settings, seed=seed, jobs=jobs, strictest=strictest)
        classifier, summary = fit_classifier(
            views, settings, seed=seed, jobs=jobs, checkpoint=checkpoint
        )
        training: dict[str, Any] = {
            "recordings": dict(sorted(Counter(r.label for r in data.recordings).items())),
            "fault_types": {label: of._asdict() for label, of in data.meanings.items()},
            "windows": views.n_windows,
            "validated_by": views.held_out,
            "notes": list(data.notes),
            "learner": summary,
        }
        if fold is None:
            training["what_mattered"] = what_mattered(views, classifier.learner, jobs)
        provenance = Provenance(
            settings.to_dict() | {"seed": seed}, library_versions(settings.method), training
        )
        selectors = {r.channel_selector for r in data.recordings}
        channel = selectors.pop() if len(selectors) == 1 else None
        return Model(settings.method.name, classifier, data.fault_types, channel, provenance), views
