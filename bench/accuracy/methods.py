"""Our methods, their ablations and their controls, and the peers."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from bench.accuracy import peers
from bench.accuracy.tasks import Fold
from bjax.diagnosis.verdict import diagnose
from bjax.dsp.measurement import Measurement, measure
from bjax.evaluation.baselines import plain_forest
from bjax.model.methods import METHODS as LEARNERS
from bjax.model.methods import Method
from bjax.relm.batches import TrainingSet as Images
from bjax.relm.batches import pixel_statistics, standardise
from bjax.relm.ensemble import N_LEARNERS
from bjax.relm.space import FIXED
from bjax.relm.trainer import Job, make_trainer
from bjax.training.fault_types import label_meanings
from bjax.training.fitting import TrainingSet, fit_classifier, training_set
from bjax.training.own_classifier import own_method
from bjax.training.settings import Settings, choose_settings
from bjax.training.verdict_scores import VerdictTally
from bjax.views.image import as_images
from bjax.views.weights import balancing_weights

BLIND = "-blind"


class Answers(NamedTuple):
    """`probabilities` is (clips, labels). `verdicts` are the shares of `VerdictTally`, if any."""

    labels: list[str]
    probabilities: np.ndarray
    verdicts: dict[str, float] | None = None


class _Prepared:
    """What the methods on one fold share."""

    def __init__(self, train: tuple, clips: tuple, blind: bool) -> None:
        withheld = {"speed_rpm": None, "orders": None} if blind else {}
        self.train, self.clips = ([replace(r, **withheld) for r in side] for side in (train, clips))
        self._views: dict[tuple, TrainingSet] = {}

    @cached_property
    def measurements(self) -> list[Measurement]:
        return [measure(clip) for clip in self.clips]

    def views(self, settings: Settings, seed: int, jobs: int) -> TrainingSet:
        key = settings.view, settings.inner_folds, seed
        if key not in self._views:
            self._views[key] = training_set(self.train, settings, seed=seed, jobs=jobs)
        return self._views[key]


_prepare = lru_cache(maxsize=2)(_Prepared)


def ours(
    method: str | Method, changes: dict[str, Any], blind: bool, fold: Fold, seed: int, jobs: int
) -> Answers:
    """Unchanged WDBM and RELM answer through `diagnose`, so that their verdicts are scored too."""
    data, settings = _prepare(*map(tuple, fold), blind), choose_settings(method, **changes)
    classifier, _ = fit_classifier(data.views(settings, seed, jobs), settings, seed=seed, jobs=jobs)
    labels = list(classifier.labels)
    if changes or method not in LEARNERS:
        assessed = classifier.assess(data.clips, jobs, data.measurements)
        return Answers(labels, np.array([clip.probabilities for clip in assessed]))
    kinds = {label: meaning.kinds for label, meaning in label_meanings(data.train).items()}
    results, tally = (
        [diagnose(c, classifier, kinds, "", jobs, False) for c in data.clips],
        VerdictTally(),
    )
    for clip, result in zip(data.clips, results, strict=True):
        tally.add(clip.label, result.verdict, result.probabilities, kinds)
    return Answers(labels, np.array([[*r.probabilities.values()] for r in results]), tally.scores())


class _FixedCNN:
    """One child of the fixed architecture, trained on all rows for as many steps as all of RELM's
    children take between them."""

    def __init__(self, table, classes, folds, settings, seed, jobs) -> None:
        images, n_classes = as_images(table, settings.pixel_values), int(classes.max()) + 1
        self._statistics, self._pixel_values = pixel_statistics(images), settings.pixel_values
        standard, rows = standardise(images, *self._statistics), np.arange(len(images))
        data = Images(standard, classes, n_classes, balancing_weights(classes), [rows])
        steps = settings.steps_a_learner(len(folds))
        trainer = make_trainer(data, settings, N_LEARNERS * steps, seed, jobs)
        self._population = trainer.population
        self._child = trainer.train([Job(FIXED, 0)], N_LEARNERS * steps)

    def predict_proba(self, table, jobs) -> np.ndarray:
        images = standardise(as_images(table, self._pixel_values), *self._statistics)
        return self._population.proba(self._child, images)[0]


def _fit_cnn(table, classes, folds, settings, *, seed, jobs, checkpoint):
    """It has no held-out answers; they would only calibrate it, which no best guess feels."""
    learner = _FixedCNN(table, classes, folds, settings, seed, jobs)
    return learner, np.eye(classes.max() + 1)[classes], {}


# The controls have the same views, augmentation and guide as the methods.
_VARIANTS: dict[str, tuple[str | Method, dict[str, Any]]] = {
    "wdbm": ("wdbm", {}),
    "plain-forest": (own_method(plain_forest(None, 1)), {"line_guide": True}),
    "wdbm-no-scan": ("wdbm", {"scan_windows": ()}),
    "wdbm-no-guide": ("wdbm", {"line_guide": False}),
    "wdbm-no-augmentation": ("wdbm", {"augment": False}),
    "relm": ("relm", {}),
    "fixed-cnn": (replace(LEARNERS["relm"], name="fixed-cnn", fit=_fit_cnn), {}),
    "relm-random-search": ("relm", {"exploration": 1.0}),
    "relm-no-search": ("relm", {"search": False}),
}
OURS: dict[str, Callable[[Fold, int, int], Answers]] = {
    name + BLIND * blind: partial(ours, *variant, blind)
    for blind in (False, True)
    for name, variant in _VARIANTS.items()
}
PEERS = {
    name + ("+noise" if noisy else ""): partial(peers.answer, peer, noisy)
    for name, peer in peers.PEERS.items()
    for noisy in (False, True)
}
METHODS = OURS | PEERS
