"""The fitted RELM ensemble, its arrays, and the function that fits it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from bjax import progress
from bjax.relm.batches import TrainingSet, pixel_statistics, standardise
from bjax.relm.child import Frame, Shapes, Weights
from bjax.relm.controller import OPTIMISERS
from bjax.relm.device import describe_device
from bjax.relm.population import Population, plan_for
from bjax.relm.search import Examiner, best_trial, search
from bjax.relm.settings import RELMSettings
from bjax.relm.space import FIXED, N_LAYERS, Architecture, as_architecture
from bjax.relm.stacker import stack, stacker_shapes, train_stackers
from bjax.relm.trainer import Job, make_trainer

N_LEARNERS = len(OPTIMISERS)
ROWS_PER_CHUNK = 4096


@dataclass
class Ensemble:
    """Four base learners, each the mean of its children, under a stacker."""

    mean: np.ndarray  # (H, W, C), of each pixel
    scale: np.ndarray
    frame: Frame
    architectures: list[Architecture]
    learners: list[list[Weights]]
    stacker: Weights
    stacker_share: float
    summary: dict[str, Any] = field(default_factory=dict)  # empty after `from_arrays`
    oof_proba: np.ndarray | None = None  # (n, classes); None after `from_arrays`

    def base_proba(self, images: np.ndarray, n_jobs: int = -1) -> np.ndarray:
        """Each base learner's probabilities (4, n, classes) of images (n, H, W, C)."""
        if images.shape[1:] != self.mean.shape:
            raise ValueError(f"expected images of shape {self.mean.shape}, not {images.shape[1:]}")
        children = [child for learner in self.learners for child in learner]
        proba = np.empty((N_LEARNERS, len(images), self.frame.n_classes), np.float32)
        plan = plan_for(self.frame, len(children) * len(images))
        population = Population(self.frame, plan, n_jobs)
        for first in range(0, len(images), ROWS_PER_CHUNK):
            rows = slice(first, first + ROWS_PER_CHUNK)
            each = population.proba(children, standardise(images[rows], self.mean, self.scale))
            proba[:, rows] = each.reshape(N_LEARNERS, -1, *each.shape[1:]).mean(1)
        return proba

    def predict_proba(self, images: np.ndarray, n_jobs: int = -1) -> np.ndarray:
        """The ensemble's probabilities (n, classes); each row sums to 1."""
        return stack(self.stacker, self.base_proba(images, n_jobs), self.stacker_share)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that prediction needs, as docs/model-format.md describes it."""
        arrays = {
            "mean": self.mean,
            "scale": self.scale,
            "poolings": np.array(self.frame.poolings, np.int32),
            "global_average": np.array(self.frame.global_average),
            "architectures": np.array(self.architectures, np.int32),
            "stacker_share": np.array(self.stacker_share, np.float64),
        }
        arrays |= {f"stacker.{name}": value for name, value in self.stacker.items()}
        for index, children in enumerate(self.learners):
            for name in children[0]:
                arrays[f"learner{index}.{name}"] = np.stack([child[name] for child in children])
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Ensemble:
        """The inverse of `to_arrays`; ValueError for a missing, misshapen or infinite array."""
        mean = _checked(arrays, "mean", (None, None, None))
        scale = _checked(arrays, "scale", mean.shape)
        share = float(_checked(arrays, "stacker_share", (), np.float64))
        poolings = int(_checked(arrays, "poolings", (), np.int32))
        if scale.min() <= 0 or not 0 <= share <= 1 or not 0 <= poolings <= N_LAYERS:
            raise ValueError("RELM's array 'scale', 'stacker_share' or 'poolings' is out of range")
        global_average = bool(_checked(arrays, "global_average", (), np.bool_))
        layers = _checked(arrays, "architectures", (N_LEARNERS, None, 2), np.int32)
        architectures = [as_architecture(each) for each in layers.tolist()]
        n_children, n_classes = _checked(arrays, "learner0.bias", (None, None)).shape
        frame = Frame(mean.shape, n_classes, poolings, global_average)

        def read(owner: str, shapes: Shapes, *leading: int) -> Weights:
            return {
                name: _checked(arrays, f"{owner}.{name}", (*leading, *shape))
                for name, shape in shapes.items()
            }

        learners = []
        for index, architecture in enumerate(architectures):
            shapes = frame.shapes(architecture)
            weights = read(f"learner{index}", shapes, n_children)
            learners.append(
                [{name: weights[name][i] for name in shapes} for i in range(n_children)]
            )
        stacker = read("stacker", stacker_shapes(N_LEARNERS, n_classes))
        return cls(mean, scale, frame, architectures, learners, stacker, share)


def _checked(
    arrays: Mapping[str, np.ndarray],
    name: str,
    shape: tuple[int | None, ...],
    dtype: type = np.float32,
) -> np.ndarray:
    """`arrays[name]`, if it is finite and of this type and shape (None for any length)."""
    if name not in arrays:
        raise ValueError(f"RELM's array {name!r} is missing")
    array = np.asarray(arrays[name])
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not fits or not array.size or array.dtype != dtype:
        raise ValueError(
            f"RELM's array {name!r} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"RELM's array {name!r} holds values that are not finite")
    return array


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
        base, labels, weight, [subsets[-1], *training], settings.stacker_steps, seed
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
