"""From recordings to class probabilities, window by window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bjax.errors import InputError
from bjax.model.calibration import sharpen
from bjax.model.learners import Learner
from bjax.model.line_guide import LineGuide
from bjax.model.novelty import Familiarity
from bjax.recordings.recording import Recording
from bjax.views.table import Table, view_table
from bjax.views.windows import Framing, covering_windows

_WINDOWS_AT_ONCE = 1024


class Assessment(NamedTuple):
    """Of one recording: `windows` is (windows, classes), and `probabilities` their calibrated pool.

    `novelty` is that of the median window.
    """

    windows: np.ndarray
    probabilities: np.ndarray
    novelty: float
    is_noise: bool
    is_tone: bool


def with_outline(framing: Framing) -> Framing:
    return replace(framing, views=(*framing.views, "outline"))


@dataclass(frozen=True)
class Classifier:
    labels: tuple[str, ...]
    framing: Framing
    learner: Learner
    familiarity: Familiarity
    guide: LineGuide | None
    exponent: float

    def assess(self, recordings: Sequence[Recording], jobs: int = 1) -> list[Assessment]:
        """Each recording on its own: nothing is learned from one for another."""
        for recording in recordings:
            if len(recording.signal) != self.framing.n_channels:
                raise InputError(
                    f"{recording.path}: {len(recording.signal)} channel(s) given, but the model "
                    f"reads {self.framing.n_channels}; name as many with --channel."
                )
        windows = covering_windows(recordings, self.framing)
        n_bins = self.framing.band * np.array([self.framing.length(r) / r.fs for r in recordings])
        parts = []
        for first in range(0, len(windows.owner), _WINDOWS_AT_ONCE):
            some = slice(first, first + _WINDOWS_AT_ONCE)
            slab = windows._replace(owner=windows.owner[some], start=windows.start[some])
            table = view_table(slab, with_outline(self.framing), jobs=jobs)
            parts.append(self.assess_table(table, n_bins[slab.owner], jobs))
        edges = np.flatnonzero(np.diff(windows.owner)) + 1
        columns = (np.split(np.concatenate(column), edges) for column in zip(*parts, strict=True))
        return [self._pool(*column) for column in zip(*columns, strict=True)]

    def _pool(self, windows: np.ndarray, novelty: np.ndarray, plain: np.ndarray) -> Assessment:
        """Windows with nothing in them, as in a dropout, have no say while there are others."""
        telling = ~plain.any(axis=1) | plain.any(axis=1).all()
        return Assessment(
            windows,
            sharpen(windows[telling].mean(axis=0), self.exponent),
            float(np.median(novelty[telling])),
            *(plain.mean(axis=0) > 0.5).tolist(),
        )

    def assess_table(
        self, table: Table, n_bins: np.ndarray, jobs: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's probabilities and novelty, and whether it is mere noise or a tone."""
        views = {name: table[name] for name in self.framing.views}
        probabilities = self.learner.predict_proba(views, jobs)
        novelty = self.familiarity.novelty(table["outline"])
        if self.guide:
            probabilities = self.guide.steer(probabilities, table["fault_lines"], novelty)
        return probabilities, novelty, self.familiarity.noise_and_tone(table["outline"], n_bins)
