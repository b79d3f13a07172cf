"""The leak-free splits as a scikit-learn splitter."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from bjax.errors import InputError
from bjax.estimators.inputs import holds_recordings, with_groups
from bjax.evaluation.folds import LEVELS, deal_folds
from bjax.evaluation.overlap import shared_signals
from bjax.evaluation.splits import MOST_FOLDS, level_reached
from bjax.recordings.recording import Recording


class LeakFreeKFold(BaseCrossValidator):
    """Folds that hold out whole bearings, conditions or recordings, as `bjax.evaluate` deals them.

    X is a list of Recordings, or of windows cut from them with `excerpt`. Each class is held out
    at the strictest level at which it has two groups. The windows of a class with one recording
    are held out in consecutive blocks. A training row that shares samples with a test row is left
    out of that fold. X may also be any array, if `y` and `groups` are given.

    Args:
        by: "bearing", "condition", "recording", "time", or "auto" for the strictest of them.
        n_splits: The most folds. There are fewer if no class has so many groups.
        random_state: The seed that deals the groups.

    Example:
        >>> cross_val_score(pipeline, recordings, labels, cv=LeakFreeKFold())
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, by: str = "auto", *, n_splits: int = MOST_FOLDS, random_state: int = 0):
        if by not in ("auto", *LEVELS):
            raise InputError(f"by is {by!r}; use auto, {', '.join(LEVELS)}.")
        if n_splits < 2:
            raise InputError(f"n_splits is {n_splits}; give 2 or more.")
        self.by = by
        self.n_splits = n_splits
        self.random_state = random_state

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The numbers of the training rows and of the test rows, for each fold.

        `y` and `groups`, a name for each row's bearing, replace what the Recordings state.
        """
        rows, fold = self._deal(X, y, groups)
        for number in range(fold.max() + 1):
            train, test = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
            shared = shared_signals([rows[i] for i in train], [rows[i] for i in test])
            yield np.delete(train, [position for position, _ in shared]), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds for these rows; without them, the most."""
        return self.n_splits if X is None else int(self._deal(X, y, groups)[1].max()) + 1

    def _deal(self, X: Any, y: Any, groups: Any) -> tuple[list[Recording], np.ndarray]:
        """The rows as recordings, and the fold of each."""
        if holds_recordings(X):
            rows = list(X)
        elif y is not None and groups is not None:
            rows = [Recording(np.zeros(2), 1.0)] * len(y)  # They may be features, not signals.
        else:
            raise InputError("An array does not say what belongs together; give y and groups.")
        rows = with_groups(rows, [row.label for row in rows] if y is None else y, groups)
        strictest = LEVELS[0] if self.by == "auto" else self.by
        folds = deal_folds(rows, self.n_splits, strictest=strictest, seed=self.random_state)
        level_reached(folds, self.by)
        origins = np.array([part.origin for part in folds.parts])
        if len(origins) > len(rows):
            lone = rows[np.bincount(origins).argmax()]
            raise InputError(
                f"The class {lone.label} has one recording, which cannot be on both sides; "
                "cut the recordings into windows with `excerpt`."
            )
        return rows, folds.fold[np.argsort(origins)]
