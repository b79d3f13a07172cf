"""The architecture search: four controllers, each rewarded on its own fold."""

from __future__ import annotations

import hashlib
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bjax import progress
from bjax.relm.batches import draw_rows
from bjax.relm.controller import OPTIMISERS, Controllers
from bjax.relm.settings import RELMSettings
from bjax.relm.space import as_architecture, from_actions
from bjax.relm.trainer import Job, Trainer
from bjax.storage.archive import read_archive, write_archive


class Score(NamedTuple):
    """A child's hit rate on validation rows, and the mean probability it gave the right class."""

    accuracy: float
    probability: float


class Examiner:
    """Trains and scores children, each at most once, and keeps the scores in a checkpoint.

    The controllers are a function of the seed and the scores, so a search resumes by replaying.
    """

    def __init__(
        self,
        trainer: Trainer,
        validation: list[np.ndarray],
        checkpoint: Path | None = None,
    ) -> None:
        self._trainer, self._checkpoint = trainer, checkpoint
        data, settings, rng = trainer.data, trainer.settings, np.random.default_rng(trainer.seed)
        self._rows = [
            draw_rows(rows, data.weight, min(len(rows), settings.validation_rows), rng)
            for rows in validation
        ]
        self._scores: dict[Job, Score] = {}
        if checkpoint is not None:
            self._fingerprint = self._digest()
            self._resume(checkpoint)

    def scores(self, jobs: list[Job]) -> list[Score]:
        new = [job for job in dict.fromkeys(jobs) if job not in self._scores]
        trainer, data = self._trainer, self._trainer.data
        children = trainer.train(new, trainer.settings.search_steps)
        trained = dict(zip(new, children, strict=True))
        for fold in sorted({job.subset for job in new}):
            rows, members = self._rows[fold], [job for job in new if job.subset == fold]
            proba = trainer.population.proba([trained[job] for job in members], data.images[rows])
            for job, each in zip(members, proba, strict=True):
                hits = each.argmax(1) == data.labels[rows]
                right = each[np.arange(len(rows)), data.labels[rows]]
                self._scores[job] = Score(float(hits.mean()), float(right.mean()))
        if new and self._checkpoint is not None:
            known = [[job.architecture, job.subset, *each] for job, each in self._scores.items()]
            write_archive(self._checkpoint, {"search": self._fingerprint, "scores": known}, {})
        return [self._scores[job] for job in jobs]

    def _digest(self) -> str:
        """Covers all that a score depends on; a longer search may go on from a shorter one."""
        data, seed = self._trainer.data, self._trainer.seed
        arrays = [data.images, data.labels, data.weight, *data.subsets, *self._rows]
        settings = asdict(replace(self._trainer.settings, trials=1, time_budget=None))
        shapes = [array.shape for array in arrays]
        digest = hashlib.sha256(repr((settings, seed, data.n_classes, shapes)).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def _resume(self, checkpoint: Path) -> None:
        meta = read_archive(checkpoint)[0] if checkpoint.exists() else {}
        if meta.get("search") == self._fingerprint:
            for layers, fold, *score in meta["scores"]:
                self._scores[Job(as_architecture(layers), fold)] = Score(*score)


def search(
    examiner: Examiner, n_folds: int, settings: RELMSettings, seed: int
) -> list[list[dict[str, Any]]]:
    """Each controller's trials in order: architecture, accuracy, probability, score, reward."""
    controllers = Controllers(settings, seed)
    trials: list[list[dict[str, Any]]] = [[] for _ in OPTIMISERS]
    started = time.monotonic()
    with progress.task("Searching architectures", settings.trials * len(trials)) as advance:
        for done in range(0, settings.trials, settings.children_per_update):
            actions = controllers.propose(min(settings.children_per_update, settings.trials - done))
            places = list(np.ndindex(actions.shape[:2]))
            jobs = [Job(from_actions(actions[place]), place[0] % n_folds) for place in places]
            results = examiner.scores(jobs)
            scores = [
                each.probability if settings.soft_accuracy else each.accuracy for each in results
            ]
            rewards = controllers.learn(actions, np.reshape(scores, actions.shape[:2]))
            for place, job, result, score in zip(places, jobs, results, scores, strict=True):
                trial = {"architecture": [list(layer) for layer in job.architecture]}
                outcome = result._asdict() | {"score": score, "reward": float(rewards[place])}
                trials[place[0]].append(trial | outcome)
            advance(len(jobs))
            if settings.time_budget and time.monotonic() - started > settings.time_budget:
                break
    return trials


def best_trial(trials: list[dict[str, Any]]) -> dict[str, Any]:
    """The trial of the highest score; of equals, the surest."""
    return max(trials, key=lambda trial: (trial["score"], trial["probability"]))
