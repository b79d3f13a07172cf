"""From recordings to class probabilities, window by window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

import msgspec
import numpy as np

from bjax.model.assessment import Assessment, check_channels
from bjax.model.calibration import sharpen
from bjax.model.line_guide import LineGuide
from bjax.model.methods import METHODS, Learner
from bjax.model.novelty import Familiarity
from bjax.recordings.recording import Recording
from bjax.storage.sections import nest, section
from bjax.views.table import Table, view_table
from bjax.views.windows import Framing, covering_windows

_WINDOWS_AT_ONCE = 1024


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
        check_channels(recordings, self.framing)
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

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header's entries and the arrays on which its probabilities depend."""
        meta = {"labels": self.labels, "framing": asdict(self.framing), "exponent": self.exponent}
        return meta | {"version": 2}, nest(
            learner=self.learner.to_arrays(),
            familiarity=vars(self.familiarity),
            guide=vars(self.guide) if self.guide else {},
        )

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


class _Header(msgspec.Struct):
    method: str
    labels: tuple[str, ...]
    framing: Framing
    exponent: Annotated[float, msgspec.Meta(gt=0, lt=100)]


def unpack(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> Classifier:
    """Undo `pack`. Raises ValueError, TypeError or LookupError unless the parts fit together."""
    header, guide = msgspec.convert(meta, _Header), section(arrays, "guide")
    load = METHODS[header.method].load
    assert load
    return Classifier(
        header.labels,
        header.framing,
        load(section(arrays, "learner")),
        Familiarity(**section(arrays, "familiarity")),
        LineGuide(**guide) if guide else None,
        header.exponent,
    )
