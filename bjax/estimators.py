"""Both methods as scikit-learn classifiers of signal windows."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.reading.metadata import Metadata, check_speed
from bjax.recordings.recording import Recording
from bjax.training.fitting import fit_classifier, training_set
from bjax.training.settings import choose_settings

_ARRAYS: dict[str, Any] = {"allow_nd": True, "dtype": [np.float64, np.float32]}


class _WindowClassifier(ClassifierMixin, BaseEstimator):
    """`X` is (windows, samples) or (windows, channels, samples), at `fs` Hz.

    Without `fs` the windows are taken whole and `speed_rpm` cannot be used. `bearing` is a
    designation, orders or dimensions. `settings` changes any of the preset's settings by name.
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
        """Windows of one of the `groups` stay in one inner fold. Without groups, or in a class
        with a single one, runs of consecutive windows do."""
        X, y = validate_data(self, X, y, **_ARRAYS)
        check_classification_targets(y)
        if len(X) < 2:
            raise InputError("X holds one sample, too few to fit on; give two or more windows.")
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.window_shape_ = X.shape[1:]
        groups = np.zeros(len(X)) if groups is None else column_or_1d(groups)
        check_consistent_length(X, groups)
        recordings = [
            Recording(**window, path=str(group), label=f"{number:09d}")
            for window, group, number in zip(
                self._windows(X, speed_rpm), groups, classes, strict=True
            )
        ]
        changes: dict[str, Any] = {"fewest_windows": 1, "most_windows": max(len(X), 1)}
        if self.preset == "paper":
            changes["window"] = max(X.shape[-1], 16)
        if self.fs is None:
            changes["highest_rate"] = None
        settings = choose_settings(self.method, self.preset, **changes | (self.settings or {}))
        seed, jobs = int(check_random_state(self.random_state).randint(2**31)), self.n_jobs or 1
        data = training_set(recordings, settings, seed=seed, jobs=jobs)
        self.classifier_, self.summary_ = fit_classifier(data, settings, seed=seed, jobs=jobs)
        return self

    def predict_proba(self, X: Any, speed_rpm: Any = None) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_ARRAYS)
        if X.shape[1:] != self.window_shape_:
            raise InputError(f"Windows are {X.shape[1:]}, but were {self.window_shape_} in fit.")
        recordings = [Recording(**window) for window in self._windows(X, speed_rpm)]
        assessed = self.classifier_.assess(recordings, self.n_jobs or 1)
        return np.array([window.probabilities for window in assessed])

    def predict(self, X: Any, speed_rpm: Any = None) -> np.ndarray:
        best = self.predict_proba(X, speed_rpm).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None, speed_rpm: Any = None) -> float:
        right = self.predict(X, speed_rpm) == column_or_1d(y)
        return float(np.average(right, weights=sample_weight))

    def _windows(self, X: np.ndarray, speed_rpm: Any) -> list[dict[str, Any]]:
        if X.ndim > 3:
            raise InputError(f"X has {X.ndim} axes; give (windows, [channels,] samples).")
        if speed_rpm is not None and self.fs is None:
            raise InputError("speed_rpm needs the sample rate; set fs in Hz.")
        given = Metadata.parse(self.fs, bearing=self.bearing)
        speeds = np.broadcast_to(np.asarray(speed_rpm, float), len(X))
        return [
            {
                "signal": window,
                # With no rate, a window is the unit of time.
                "fs": given.fs or float(X.shape[-1]),
                "speed_rpm": None if np.isnan(speed) else check_speed(speed),
                "orders": given.orders,
            }
            for window, speed in zip(X, speeds, strict=True)
        ]


class WDBMClassifier(_WindowClassifier):
    __doc__ = f"The weighted deep forest. {_WindowClassifier.__doc__}"
    method = "wdbm"


class RELMClassifier(_WindowClassifier):
    __doc__ = f"The searched ensemble of CNNs. {_WindowClassifier.__doc__}"
    method = "relm"
