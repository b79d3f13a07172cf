"""Format 1's windows, novelty, line guide and pooling."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta
from scipy.fft import prev_fast_len
from scipy.special import softmax

from bjax.model.assessment import Assessment, check_channels, require
from bjax.model.format1.learners import LEARNERS
from bjax.model.format1.signals import Windows
from bjax.model.format1.views import BINS, VIEWS
from bjax.model.healthy import HealthySigns
from bjax.parallel import map_in_threads
from bjax.recordings.recording import Recording
from bjax.storage.sections import section

FEWEST_TURNS, MOST_TURNS = 10, 64
_STORED = ("version", "labels", "framing", "exponent")
_DB = 10 / np.log(10)
_BATCH_SAMPLES = 2**19  # Only memory depends on it.


class Framing(msgspec.Struct, frozen=True):
    """`rate` is in Hz; `window`, if fixed, is in samples at that rate."""

    views: Annotated[tuple[str, ...], Meta(min_length=1)]
    rate: Annotated[float, Meta(ge=1, le=1e9)]
    window: Annotated[int, Meta(ge=16, le=2**18)] | None
    longest_seconds: float
    n_channels: Annotated[int, Meta(ge=1, le=256)]
    uses_speed: bool

    @property
    def band(self) -> float:
        """The highest frequency used, in Hz."""
        return 0.4 * self.rate

    def seconds(self, recording: Recording) -> float:
        """How long a window of `recording` lasts, if the recording is that long."""
        if self.window:
            return self.window / self.rate
        if not (self.uses_speed and recording.speed_rpm):
            return min(1.0, self.longest_seconds)
        turn = 60 / recording.speed_rpm
        return min(max(1.0, FEWEST_TURNS * turn), MOST_TURNS * turn, self.longest_seconds)

    def length(self, recording: Recording) -> int:
        """A window of `recording` in its own samples."""
        length = max(1, min(round(self.seconds(recording) * recording.fs), recording.n_samples))
        return length if self.window else prev_fast_len(length, real=True)

    def table(self, r: Recording, jobs: int = 1) -> dict[str, np.ndarray]:
        """The views and the outline of the windows that cover `r`: (windows, channels, values)."""
        length = self.length(r)
        count = math.ceil(r.n_samples / length - 0.05)
        starts = np.arange(count) * (r.n_samples - length) // max(count - 1, 1)
        knows_enough = self.uses_speed and (r.orders or "fault_lines" not in self.views)
        shaft = r.speed_rpm / 60 if r.speed_rpm and knows_enough else None
        names = (*self.views, "outline")

        def compute(some: np.ndarray) -> list[np.ndarray]:
            frames = np.concatenate([r.signal[:, start : start + length] for start in some])
            windows = Windows(frames, r.fs, self.rate, self.window, shaft, r.orders)
            return [VIEWS[name](windows).reshape(len(some), self.n_channels, -1) for name in names]

        n_batches = min(count, -(-count * self.n_channels * length // _BATCH_SAMPLES))
        columns = zip(
            *map_in_threads(compute, np.array_split(starts, n_batches), jobs), strict=True
        )
        return {
            name: np.concatenate(column, dtype=np.float32)
            for name, column in zip(names, columns, strict=True)
        }


class _Header(msgspec.Struct):
    method: str
    labels: tuple[str, ...]
    framing: Framing
    exponent: Annotated[float, Meta(gt=0, lt=100)]


class Classifier:
    """A format-1 classifier, from its file's header and arrays.

    Raises ValueError, TypeError or LookupError unless the parts fit together.
    """

    healthy = HealthySigns()  # The format kept none.

    def __init__(self, meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        header = msgspec.convert(meta, _Header)
        self.labels, self.framing, self._exponent = header.labels, header.framing, header.exponent
        self._stored = {key: meta[key] for key in _STORED}, arrays
        self._learner = LEARNERS[header.method](section(arrays, "learner"))
        self._guide, self._known = section(arrays, "guide"), section(arrays, "familiarity")
        framing = self.framing
        require(len(framing.views) == len(set(framing.views) - {"outline"}), "views")
        require(16 <= framing.longest_seconds * framing.rate < 2**40, "window length")
        require(len(set(self.labels)) == len(self.labels), "labels")
        for name, values in (self._guide | self._known).items():
            require(values.dtype.kind == "f" and (abs(values) < 1e6).all(), name)
        trial = Recording(
            np.tile(np.sin(np.arange(256.0) ** 2), (framing.n_channels, 1)), framing.rate
        )
        shape = self._assess(trial, jobs=1).windows.shape
        require(shape[1:] == (len(self.labels),), "number of labels")

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header's entries and the arrays, as they were read."""
        return self._stored

    def assess(
        self,
        recordings: Sequence[Recording],
        jobs: int = 1,
        measurements: Sequence[Any] | None = None,
    ) -> list[Assessment]:
        """Each recording on its own, at its stated speed: format 1 reads no `measurements`."""
        check_channels(recordings, self.framing)
        return [self._assess(recording, jobs) for recording in recordings]

    def _assess(self, recording: Recording, jobs: int) -> Assessment:
        table = self.framing.table(recording, jobs)
        outlines = table.pop("outline")
        windows, novelty = self._learner(table, jobs), self._novelty(outlines)
        if self._guide:
            lines = table["fault_lines"].reshape(*outlines.shape[:2], 5, 16)
            leads = lines[..., 13:].mean(axis=(1, 3))
            say = np.interp(novelty, (0.7, 1.0), (0.3, 0.9)) * np.isfinite(leads).all(axis=1)
            logits = np.nan_to_num(leads) @ self._guide["weights"] + self._guide["bias"]
            mixed = (1 - say[:, None]) * np.log(windows + 1e-3) + say[:, None] * logits
            windows = softmax(mixed, axis=1)
        seconds = self.framing.length(recording) / recording.fs
        plain = self._noise_and_tone(outlines, self.framing.band * seconds)
        telling = ~plain.any(axis=1) | plain.any(axis=1).all()
        pooled = windows[telling].mean(axis=0).astype(np.float64)
        return Assessment(
            windows,
            softmax(self._exponent * np.log(pooled + 1e-4)),
            float(np.median(novelty[telling])),
            *(plain.mean(axis=0) > 0.5).tolist(),
        )

    def _novelty(self, outlines: np.ndarray) -> np.ndarray:
        floors, known = outlines[..., BINS:], self._known["floors"]
        floors = (floors - floors.mean(axis=-1, keepdims=True)).reshape(len(floors), -1)
        products = np.einsum("rb,nb->rn", floors, known)
        nearest = ((known**2).sum(axis=1) - 2 * products).min(axis=1) / floors.shape[1]
        relief = (floors**2).mean(axis=1)
        allowed = np.clip(0.75 * _DB * np.sqrt(relief), 1.5, 4.5)
        return _DB * np.sqrt(np.maximum(nearest + relief, 0)) / allowed

    def _noise_and_tone(self, outlines: np.ndarray, n_bins: float) -> np.ndarray:
        halves = outlines.reshape(*outlines.shape[:2], 2, BINS)
        powers = np.sort(np.exp(halves[:, :, 0]), axis=-1)
        beside_peak = powers[..., :-2].sum(axis=-1) / powers.sum(axis=-1)
        character = np.column_stack([halves.std(axis=-1).max(axis=1), beside_peak.max(axis=1)])
        chance = 1.4 * np.array([1.0, np.pi / np.sqrt(6)]) / np.sqrt(max(n_bins / BINS, 1))
        plain = character < np.minimum([*chance, 0.01], self._known["plainest"] * [0.9, 0.9, 0.1])
        return np.column_stack([plain[:, :2].any(axis=1), plain[:, 2]])
