"""What a method must beat: a plain forest, on the same views and on the level alone."""

from __future__ import annotations

import numpy as np

from bjax.views.windows import Framing, Windows
from forest_numba import WeightedRandomForestClassifier


def rms(windows: Windows, framing: Framing) -> np.ndarray:
    """(windows, channels)"""
    recordings = (windows.recordings[owner] for owner in windows.owner)
    return np.array(
        [
            r.signal[:, start : start + framing.length(r)].std(axis=1)
            for r, start in zip(recordings, windows.start, strict=True)
        ]
    )


def plain_forest(seed: int, jobs: int) -> WeightedRandomForestClassifier:
    """Breiman's forest, in which every tree has one vote, with classes weighed alike."""
    return WeightedRandomForestClassifier(
        weighting="uniform", class_weight="balanced", random_state=seed, n_jobs=jobs
    )
