"""Both methods as scikit-learn classifiers of signals."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from bjax.errors import InputError
from bjax.estimators.inputs import SignalEstimator, never_alone, with_groups
from bjax.machine.geometry import FaultOrders
from bjax.training.fitting import fit_classifier, training_set
from bjax.training.settings import choose_settings

_SHORTEST_WINDOW = 16  # samples: the least that the setting `window` takes.


class _SignalClassifier(ClassifierMixin, SignalEstimator):
    """X is a list of Recordings, which carry their own rate, speed, bearing and groups. Or it is
    an array of windows, (windows, samples) or (windows, channels, samples), in any unit.

    Args:
        fs: The sample rate of an array, in Hz. Without it windows are taken whole, with no speed.
        bearing: A designation ("6205"), dimensions or FaultOrders, where X states none.
        preset: "default" or "paper".
        settings: Changes to the preset's settings by name, such as {"augment": False}.
        n_jobs: Cores to use; None is one and -1 all.
        random_state: An int gives the same model each time.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        summary_: The learner's account of its training, with its validation scores.

    It always answers with a class. For verdicts, which may be `unknown`, use `bjax.train`.
    """

    method: ClassVar[str]
    __metadata_request__fit: ClassVar = {"groups": True, "speed_rpm": True}
    __metadata_request__predict: ClassVar = {"speed_rpm": True}
    __metadata_request__predict_proba: ClassVar = {"speed_rpm": True}
    __metadata_request__score: ClassVar = {"speed_rpm": True}

    def __init__(
        self,
        fs: float | None = None,
        *,
        bearing: str | FaultOrders | None = None,
        preset: str = "default",
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.fs = fs
        self.bearing = bearing
        self.preset = preset
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, speed_rpm: Any = None) -> Self:
        """Learn the labels `y` of the signals `X`.

        Args:
            groups: A name for each row, such as its bearing's. Rows of one group stay in one inner
                fold. Without groups, or in a class with a single one, runs of consecutive rows do.
            speed_rpm: The shaft speed: one number, or one a row with NaN where it is not known.
        """
        recordings = self._fit_recordings(X, speed_rpm)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        if len(recordings) < 2:
            raise InputError("X holds one sample, too few to fit on; give two or more windows.")
        self.classes_, classes = np.unique(y, return_inverse=True)
        # Padded, so that the labels sort as the numbers do.
        recordings = with_groups(recordings, [f"{number:09d}" for number in classes], groups)
        changes: dict[str, Any] = {}
        if self.window_shape_:  # The windows are the user's: none is added and none left out.
            changes = {"fewest_windows": 1, "most_windows": len(recordings)}
            if self.preset == "paper":
                changes["window"] = max(self.window_shape_[-1], _SHORTEST_WINDOW)
            if self.fs is None:
                changes["highest_rate"] = None
        settings = choose_settings(self.method, self.preset, **changes | (self.settings or {}))
        seed, jobs = int(check_random_state(self.random_state).randint(2**31)), self.n_jobs or 1
        data = training_set(recordings, settings, seed=seed, jobs=jobs)
        self.classifier_, self.summary_ = fit_classifier(data, settings, seed=seed, jobs=jobs)
        return self

    def predict_proba(self, X: Any, speed_rpm: Any = None) -> np.ndarray:
        """Calibrated probabilities, (rows, classes).

        If `fit` had speeds and these rows have none, they are measured; InputError if in doubt.
        """
        check_is_fitted(self, "classifier_")
        rows = self._new_recordings(X, speed_rpm)
        assessed = self.classifier_.assess(never_alone(rows), self.n_jobs or 1)[: len(rows)]
        return np.array([row.probabilities for row in assessed])

    def predict(self, X: Any, speed_rpm: Any = None) -> np.ndarray:
        """The likeliest label of each row."""
        best = self.predict_proba(X, speed_rpm).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None, speed_rpm: Any = None) -> float:
        """The share of rows whose likeliest label is that in `y`."""
        right = self.predict(X, speed_rpm) == column_or_1d(y)
        return float(np.average(right, weights=sample_weight))


class WDBMClassifier(_SignalClassifier):
    __doc__ = f"The weighted deep forest, as a classifier.\n\n    {_SignalClassifier.__doc__}"
    method = "wdbm"


class RELMClassifier(_SignalClassifier):
    __doc__ = f"The searched ensemble of CNNs, as a classifier.\n\n    {_SignalClassifier.__doc__}"
    method = "relm"
