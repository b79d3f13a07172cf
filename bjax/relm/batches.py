"""Training batches, drawn on the host so that no compiled program depends on the number of rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bjax.relm.settings import RELMSettings

STEPS_PER_CALL = 20
NOISE_IMAGES = 2048


@dataclass(frozen=True)
class TrainingSet:
    """Standardised images (n, H, W, C), labels (n,), weights (n,), and the rows of each subset."""

    images: np.ndarray
    labels: np.ndarray
    n_classes: int
    weight: np.ndarray
    subsets: list[np.ndarray]


def pixel_statistics(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's mean and scale, (H, W, C) float32. A constant pixel's scale is 1."""
    mean = images.mean(0, dtype=np.float64).astype(np.float32)
    spread = images.std(0).astype(np.float32)
    return mean, np.where(spread > 1e-4 * np.abs(mean), spread, np.float32(1))


def standardise(images: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    standard = np.subtract(images, mean, dtype=np.float32)
    standard /= scale
    return standard


def draw_rows(
    rows: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` of `rows`, shuffled; each as often as its weight says, to within one."""
    edges = np.cumsum(weight[rows], dtype=np.float64)
    points = (np.arange(count) + rng.random()) * (edges[-1] / count)
    return rng.permutation(rows[np.searchsorted(edges[:-1], points, side="right")])


class Batches:
    """The batches of one fit. All children of a subset see the same ones."""

    def __init__(self, data: TrainingSet, settings: RELMSettings, seed: int) -> None:
        self._data, self._settings, self._seed = data, settings, seed
        # Drawing noise afresh would take longer than a step does on a GPU.
        rng = np.random.default_rng(seed)
        shape = (NOISE_IMAGES if settings.input_noise else 0, *data.images.shape[1:])
        self._noise = rng.standard_normal(shape, np.float32) * np.float32(settings.input_noise)

    def rows(self, subset: int, steps: int) -> np.ndarray:
        """(calls, STEPS_PER_CALL, batch): the rows of each step, and of a few after the last."""
        data, rng = self._data, np.random.default_rng([self._seed, subset])
        shape = (-(-steps // STEPS_PER_CALL), STEPS_PER_CALL, self._settings.batch_size)
        return draw_rows(data.subsets[subset], data.weight, int(np.prod(shape)), rng).reshape(shape)

    def of(self, subset: int, steps: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each call, images (STEPS_PER_CALL, batch, H, W, C) and their labels."""
        rng = np.random.default_rng([self._seed, subset, 2])
        for rows in self.rows(subset, steps):
            images = self._data.images[rows]
            if self._settings.line_swaps:  # so that no child leans on one view alone
                swapped = rng.random((*images.shape[:4], 1)) < self._settings.line_swaps
                images = np.where(swapped, np.roll(images, 1, axis=1), images)
            if len(self._noise):
                images += self._noise[rng.integers(NOISE_IMAGES, size=rows.shape)]
            yield images, self._data.labels[rows].astype(np.int32)
