"""What a method must beat, and the shortcuts that would make its score mean little."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bjax.evaluation.scoring import Answers
from bjax.recordings.recording import Recording
from bjax.views.settings import ViewSettings
from bjax.views.table import view_table
from bjax.views.windows import Framing, Windows, covering_windows, training_windows
from forest_numba import WeightedRandomForestClassifier

Features = Callable[[Windows, Framing], np.ndarray]


def log_spectrum(windows: Windows, framing: Framing) -> np.ndarray:
    table = view_table(windows, replace(framing, views=("outline",)))
    return table["outline"].reshape(len(windows.owner), -1)


def rms(windows: Windows, framing: Framing) -> np.ndarray:
    recordings = (windows.recordings[owner] for owner in windows.owner)
    return np.array(
        [
            r.signal[:, start : start + framing.length(r)].std(axis=1)
            for r, start in zip(recordings, windows.start, strict=True)
        ]
    )


def plain_forest(
    features: Features,
    train: Sequence[Recording],
    test: Sequence[Recording],
    view: ViewSettings,
    seed: int,
) -> Answers:
    """An unweighted random forest on one kind of features of the same windows."""
    framing = Framing.choose(train, view)
    seen, unseen = training_windows(train, framing, view), covering_windows(test, framing)
    forest = WeightedRandomForestClassifier(
        weighting="uniform", class_weight="balanced", random_state=seed
    ).fit(features(seen, framing), np.array([r.label for r in train])[seen.owner])
    probabilities = forest.predict_proba(features(unseen, framing))
    edges = np.flatnonzero(np.diff(unseen.owner)) + 1
    return Answers(test, forest.classes_.tolist(), np.split(probabilities, edges))


def given_away_by_rate(recordings: Sequence[Recording]) -> list[str]:
    """The labels whose recordings share no sample rate with any other label's."""
    labels_at: dict[int, set[str]] = defaultdict(set)
    for recording in recordings:
        labels_at[round(recording.fs)].add(str(recording.label))
    shared = {label for labels in labels_at.values() if len(labels) > 1 for label in labels}
    return sorted(set().union(*labels_at.values()) - shared)
