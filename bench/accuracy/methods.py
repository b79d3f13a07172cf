"""Each method maps a fold and a seed to labels and (clips, labels) probabilities."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from bench.accuracy import peers
from bench.accuracy.tasks import Fold
from bjax.recordings.recording import Recording
from bjax.training.fitting import TrainingSet, fit_classifier, training_set
from bjax.training.settings import Settings, choose_settings

Answers = tuple[list[str], np.ndarray]


@lru_cache(maxsize=1)
def _views(train: tuple[Recording, ...], settings: Settings, seed: int, jobs: int) -> TrainingSet:
    """Ablations of the learner share these."""
    return training_set(train, settings, seed=seed, jobs=jobs)


def ours(method: str, fold: Fold, seed: int, jobs: int, **changes: Any) -> Answers:
    settings = choose_settings(method, **changes)
    data = _views(tuple(fold.train), replace(settings, learner=None, line_guide=True), seed, jobs)
    classifier, _ = fit_classifier(data, settings, seed=seed, jobs=jobs)
    assessed = classifier.assess(fold.clips, jobs)
    return list(classifier.labels), np.array([clip.probabilities for clip in assessed])


def blind(method: str, fold: Fold, seed: int, jobs: int) -> Answers:
    def withheld(recordings: list[Recording]) -> list[Recording]:
        return [replace(r, speed_rpm=None, orders=None) for r in recordings]

    return ours(method, Fold(withheld(fold.train), withheld(fold.clips)), seed, jobs)


OURS: dict[str, Callable[[Fold, int, int], Answers]] = {
    "wdbm": partial(ours, "wdbm"),
    "wdbm-no-scan": partial(ours, "wdbm", scan_windows=()),
    "wdbm-no-guide": partial(ours, "wdbm", line_guide=False),
    "wdbm-no-copies": partial(ours, "wdbm", augment=False),
    "wdbm-blind": partial(blind, "wdbm"),
    "relm": partial(ours, "relm"),
    "relm-no-search": partial(ours, "relm", search=False),
    "relm-blind": partial(blind, "relm"),
}
PEERS = {
    name + ("+noise" if noisy else ""): partial(peers.answer, peer, noisy)
    for name, peer in peers.PEERS.items()
    for noisy in (False, True)
}
METHODS = OURS | PEERS
