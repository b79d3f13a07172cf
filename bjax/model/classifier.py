"""From recordings to class probabilities, window by window: the classifier of format 2."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
import numpy as np

from bjax.dsp.measurement import Measurement
from bjax.errors import InputError
from bjax.model.assessment import Assessment, check_channels, require
from bjax.model.calibration import sharpen
from bjax.model.guide import Guide
from bjax.model.healthy import HealthySigns
from bjax.model.methods import METHODS, Learner
from bjax.model.novelty import Novelty
from bjax.recordings.recording import Recording
from bjax.storage.sections import nest, section
from bjax.views.catalogue import COARSE_SPECTRUM
from bjax.views.rotation import Rotation
from bjax.views.settings import VIEW_NAMES, VIEWS_VERSION
from bjax.views.table import Table, rotations_of, turning, view_table
from bjax.views.windows import Framing, covering_windows

_WINDOWS_AT_ONCE = 1024  # bounds the memory that a long recording takes


def with_coarse_spectrum(framing: Framing) -> Framing:
    """The learner's views, and the one that novelty reads."""
    return replace(framing, views=(*framing.views, COARSE_SPECTRUM))


@dataclass(frozen=True)
class Classifier:
    """The `learner`'s probabilities are steered by the `guide`, pooled, and sharpened.

    `healthy` is for the verdict: what the training recordings of sound bearings showed.
    """

    labels: tuple[str, ...]
    framing: Framing
    learner: Learner
    novelty: Novelty
    guide: Guide
    exponent: float
    healthy: HealthySigns

    def assess(
        self,
        recordings: Sequence[Recording],
        jobs: int = 1,
        measurements: Sequence[Measurement] | None = None,
    ) -> list[Assessment]:
        """Each recording on its own. Given their `measurements`, it does not measure them again."""
        check_channels(recordings, self.framing)
        rotations = rotations_of(recordings, self.framing, jobs, measurements)
        return self.assess_turning(recordings, rotations, jobs)

    def assess_turning(
        self, recordings: Sequence[Recording], rotations: Sequence[Rotation], jobs: int = 1
    ) -> list[Assessment]:
        """As `assess`, given how each recording's shaft turns."""
        framing = with_coarse_spectrum(self.framing)
        windows = covering_windows(recordings, framing)
        n_bins = framing.band * np.array([framing.length(r) / r.fs for r in recordings])
        parts = []
        for first in range(0, len(windows.owner), _WINDOWS_AT_ONCE):
            some = slice(first, first + _WINDOWS_AT_ONCE)
            slab = windows._replace(owner=windows.owner[some], start=windows.start[some])
            table = view_table(slab, framing, rotations=rotations, jobs=jobs)
            plain = self.novelty.noise_and_tone(table[COARSE_SPECTRUM], n_bins[slab.owner])
            parts.append((*self._answer(table, jobs), plain, turning(slab, framing, rotations)))
        edges = np.flatnonzero(np.diff(windows.owner)) + 1
        columns = (np.split(np.concatenate(column), edges) for column in zip(*parts, strict=True))
        return [self._pool(*column) for column in zip(*columns, strict=True)]

    def _answer(self, table: Table, jobs: int) -> tuple[np.ndarray, np.ndarray]:
        probabilities = self.learner.predict_proba({v: table[v] for v in self.framing.views}, jobs)
        novelty = self.novelty.scores(table[COARSE_SPECTRUM])
        return self.guide.steer(probabilities, table, novelty), novelty

    def _pool(
        self, windows: np.ndarray, novelty: np.ndarray, plain: np.ndarray, running: np.ndarray
    ) -> Assessment:
        """Windows of a standstill or a dropout have no say while there are others."""
        running = running | ~running.any()
        telling = running & ~plain.any(axis=1)
        telling = telling if telling.any() else running
        return Assessment(
            windows,
            sharpen(windows[telling].mean(axis=0), self.exponent),
            float(np.median(novelty[telling])),
            *(plain[running].mean(axis=0) > 0.5).tolist(),
        )

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header's entries and the arrays on which its probabilities depend."""
        header = _Header(VIEWS_VERSION, self.labels, self.framing, self.exponent, self.healthy)
        return {"version": 2} | msgspec.to_builtins(header), nest(
            learner=self.learner.to_arrays(),
            novelty=vars(self.novelty),
            guide=self.guide.to_arrays(),
        )


class _Header(msgspec.Struct):
    views_version: int
    labels: tuple[str, ...]
    framing: Framing
    exponent: Annotated[float, msgspec.Meta(gt=0, lt=100)]
    healthy: HealthySigns


def unpack(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> Classifier:
    """Undo `pack`. Raises ValueError, TypeError or LookupError unless the parts fit together."""
    if msgspec.convert(meta["views_version"], int) != VIEWS_VERSION:
        raise InputError("the model's views are newer than this bjax computes; upgrade bjax")
    header, load = msgspec.convert(meta, _Header), METHODS[meta["method"]].load
    framing, labels = header.framing, header.labels
    guide, novelty = section(arrays, "guide"), section(arrays, "novelty")
    require(0 < len(framing.views) == len(set(framing.views) & set(VIEW_NAMES)), "views")
    require(16 <= framing.longest_seconds * framing.rate < 2**40, "window length")
    require(len(set(labels)) == len(labels), "labels")
    for name, values in (guide | novelty | vars(framing.demodulation)).items():
        require(np.all(np.abs(values) < 1e6), name)
    require(min(*vars(framing.demodulation).values(), *novelty["allowance"]) > 1e-3, "constants")
    require(framing.demodulation.edge_share < 0.25, "edge share")
    require(all(line.hz > 0 and (line.order or 1) > 0 for line in header.healthy.lines), "lines")
    require(np.all(np.diff(guide["sound"], prepend=-1) > 0), "sound classes")
    assert load
    parts = load(section(arrays, "learner")), Novelty(**novelty), Guide.from_arrays(guide)
    made = Classifier(labels, framing, *parts, header.exponent, header.healthy)
    chirp = np.tile(np.sin(np.arange(256.0) ** 2), (framing.n_channels, 1))
    [tried] = made.assess_turning([Recording(chirp, framing.rate)], [Rotation(None)])
    require(tried.probabilities.shape == (len(labels),), "number of labels")
    return made
