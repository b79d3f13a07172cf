"""The views as a scikit-learn transformer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bjax.errors import InputError
from bjax.estimators.inputs import SignalEstimator, never_alone
from bjax.machine.geometry import FaultOrders
from bjax.recordings.recording import Recording
from bjax.training.own_classifier import feature_matrix, typical_values
from bjax.views.catalogue import VIEWS
from bjax.views.settings import DEFAULT_VIEWS, ViewSettings
from bjax.views.table import view_table
from bjax.views.windows import Framing, covering_windows

# For bearing faults the level is a shortcut that does not hold in service.
_VIEWS = tuple(view for view in DEFAULT_VIEWS if view != "levels")


class ViewTransformer(TransformerMixin, SignalEstimator):
    """Signals to the features that WDBM and RELM learn from, a row for each row of X.

    X is a list of Recordings, which carry their own rate, speed and bearing. Or it is an array of
    windows, (windows, samples) or (windows, channels, samples), in any unit. A signal longer than
    a window gets the mean of its windows' views.

    Args:
        fs: The sample rate of an array, in Hz. Without it windows are taken whole, with no speed.
        bearing: A designation ("6205"), dimensions or FaultOrders, where X states none.
        views: Their names. "fault_lines" is left out if `fit` has no bearing. "levels" must be
            asked for, and needs Recordings with a unit.
        window: In samples. None is a second, or as long as the speed calls for.
        highest_rate: In Hz. Faster signals are seen at this rate; None sets no limit.
        n_jobs: Cores to use; None is one and -1 all.

    Example:
        >>> make_pipeline(ViewTransformer(), StandardScaler(), SVC()).fit(recordings, labels)
    """

    __metadata_request__fit: ClassVar = {"speed_rpm": True}
    __metadata_request__transform: ClassVar = {"speed_rpm": True}

    def __init__(
        self,
        fs: float | None = None,
        *,
        bearing: str | FaultOrders | None = None,
        views: Sequence[str] = _VIEWS,
        window: int | None = None,
        highest_rate: float | None = ViewSettings.highest_rate,
        n_jobs: int | None = None,
    ) -> None:
        self.fs = fs
        self.bearing = bearing
        self.views = views
        self.window = window
        self.highest_rate = highest_rate
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, speed_rpm: Any = None) -> Self:
        """Settle the common rate and the window. `speed_rpm` is one number, or one a row."""
        self.fit_transform(X, y, speed_rpm)
        return self

    def fit_transform(self, X: Any, y: Any = None, speed_rpm: Any = None) -> np.ndarray:
        """As `fit` and then `transform`, but the views are computed once."""
        recordings = self._fit_recordings(X, speed_rpm)
        has_rate = self.fs or not self.window_shape_
        settings = ViewSettings(
            (self.views,) if isinstance(self.views, str) else tuple(self.views),
            self.window,
            highest_rate=self.highest_rate if has_rate else None,
        )
        self.framing_ = Framing.choose(recordings, settings, machine_states=True)
        if not self.framing_.views:
            raise InputError("No view is left: fault_lines needs a bearing, and levels a unit.")
        features = self._features(recordings)
        self.typical_ = typical_values(features)
        return np.where(np.isnan(features), self.typical_, features)

    def transform(self, X: Any, speed_rpm: Any = None) -> np.ndarray:
        """float32 (rows, features).

        If `fit` had speeds and these rows have none, they are measured; InputError if in doubt.
        A feature that a row's missing speed or bearing leaves unknown takes its mean in `fit`.
        """
        check_is_fitted(self, "typical_")
        features = self._features(self._new_recordings(X, speed_rpm))
        return np.where(np.isnan(features), self.typical_, features)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column as view:channel:position:meaning, as in `fault_lines:1:0:outer lines`."""
        check_is_fitted(self, "typical_")
        names = [
            f"{view}:{channel + 1}:{position}:{meaning}"
            for view in self.framing_.views
            for channel in range(self.n_channels_)
            for position, meaning in enumerate(VIEWS[view].parts(self.framing_))
        ]
        return np.array(names, object)

    def _features(self, recordings: Sequence[Recording]) -> np.ndarray:
        windows = covering_windows(never_alone(recordings), self.framing_)
        counts = np.bincount(windows.owner)
        if "waveform" in self.framing_.views and counts.max() > 1:
            raise InputError("Waveforms cannot be averaged; cut the signals to one window each.")
        features = feature_matrix(view_table(windows, self.framing_, jobs=self.n_jobs or 1))
        sums = np.add.reduceat(features, np.cumsum(counts) - counts)
        return (sums / counts[:, None].astype(np.float32))[: len(recordings)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
