"""What scikit-learn hands over as X, y and metadata, turned into recordings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import column_or_1d, validate_data

from bjax.errors import InputError
from bjax.estimators.lost_speed import measurable_range, measured_speeds
from bjax.machine.geometry import FaultOrders
from bjax.reading.intake import one_recording, usable
from bjax.reading.metadata import Metadata
from bjax.reading.quantities import check_speed
from bjax.recordings.recording import Recording


def holds_recordings(X: Any) -> bool:
    is_sequence = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return is_sequence and isinstance(next(iter(X), None), Recording)


def _has_speed(recording: Recording) -> bool:
    return bool(recording.speed_rpm or recording.speed_range_rpm or recording.tacho)


def never_alone(recordings: Sequence[Recording]) -> list[Recording]:
    """A lone row twice. NumPy sums along a single row in another order than along several, and
    scikit-learn expects the same digits for a row whatever comes with it."""
    return list(recordings) * (2 if len(recordings) == 1 else 1)


def with_groups(recordings: Sequence[Recording], labels: Any, groups: Any) -> list[Recording]:
    """The recordings with these `labels`, and with `groups`, if given, in place of their own.

    Nameless ones of one bearing and condition may be windows of one recording, and count as such.
    """
    check_consistent_length(recordings, labels, groups)
    if groups is not None:
        recordings = [
            replace(r, path=f"group {group}", bearing_id=str(group), operating_condition=None)
            for r, group in zip(recordings, column_or_1d(groups), strict=True)
        ]
    return [
        replace(
            r,
            label=str(label),
            fault_type=None,  # It was of the label that is replaced.
            path=f"{r.bearing_id} {r.operating_condition}" if r.path == Recording.path else r.path,
        )
        for r, label in zip(recordings, labels, strict=True)
    ]


class SignalEstimator(BaseEstimator):
    """An estimator whose X is signals: Recordings, or an array of windows at `fs` Hz."""

    fs: float | None
    bearing: str | FaultOrders | None

    def _fit_recordings(self, X: Any, speed_rpm: Any) -> list[Recording]:
        self.window_shape_: tuple[int, ...] | None = None
        recordings = self._recordings(X, speed_rpm, fitting=True)
        self.n_channels_ = len(recordings[0].signal)
        self.needs_speed_ = any(map(_has_speed, recordings))
        self._check_channels(recordings)
        self.speed_range_ = measurable_range(recordings)
        return recordings

    def _new_recordings(self, X: Any, speed_rpm: Any) -> list[Recording]:
        recordings = self._recordings(X, speed_rpm, fitting=False)
        self._check_channels(recordings)
        if not self.needs_speed_ or speed_rpm is not None or any(map(_has_speed, recordings)):
            return recordings
        speeds = self.speed_range_ and measured_speeds(recordings, self.speed_range_)
        if not speeds:
            raise InputError(
                f"{type(self).__name__} was fitted with speeds. None came with these windows, and "
                "they do not show theirs for sure. scikit-learn's scorers and cross_val_predict "
                "pass no speed_rpm on: give X as Recordings, which carry their speed. Or pass "
                "speed_rpm, NaN if it is not known."
            )
        return [replace(r, speed_rpm=speed) for r, speed in zip(recordings, speeds, strict=True)]

    def _recordings(self, X: Any, speed_rpm: Any, fitting: bool) -> list[Recording]:
        given = Metadata.parse(self.fs, bearing=self.bearing)
        if holds_recordings(X):
            recordings = [usable(one_recording(recording, None, given)) for recording in X]
        else:
            if self.fs is None and (speed_rpm is not None or not (fitting or self.window_shape_)):
                raise InputError("An array states no sample rate; set fs in Hz.")
            windows = self._windows(X, fitting)
            rate = given.fs or float(windows.shape[-1])  # With none, a window is the unit of time.
            recordings = [Recording(window, rate, orders=given.orders) for window in windows]
        if speed_rpm is None:
            return recordings
        speeds = np.asarray(speed_rpm, float).ravel()
        if len(speeds) not in (1, len(recordings)):
            raise InputError(f"speed_rpm has {len(speeds)} values, and X {len(recordings)} rows.")
        return [
            r if np.isnan(speed) else replace(r, speed_rpm=check_speed(speed))
            for r, speed in zip(recordings, np.resize(speeds, len(recordings)), strict=True)
        ]

    def _windows(self, X: Any, fitting: bool) -> np.ndarray:
        X = validate_data(self, X, reset=fitting, allow_nd=True, dtype=[np.float64, np.float32])
        if X.ndim > 3:
            raise InputError(f"X has {X.ndim} axes; give (windows, [channels,] samples).")
        if fitting:
            self.window_shape_ = X.shape[1:]
        elif self.window_shape_ not in (None, X.shape[1:]):
            raise InputError(f"Windows are {X.shape[1:]}, but were {self.window_shape_} in fit.")
        return X

    def _check_channels(self, recordings: Sequence[Recording]) -> None:
        if counts := {len(r.signal) for r in recordings} - {self.n_channels_}:
            raise InputError(f"X has {min(counts)} channel(s) where fit had {self.n_channels_}.")
