"""Training batches, drawn on the host so that no compiled program depends on the number of rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bjax.relm.settings import RELMSettings

STEPS_PER_CALL = 20


@dataclass(frozen=True)
class TrainingSet:
    """Standardised images (n, H, W, C), labels (n,), weights (n,), and the rows of each subset."""

    images: np.ndarray
    labels: np.ndarray
    n_classes: int
    weight: np.ndarray
    subsets: list[np.ndarray]


def draw_rows(
    rows: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` of `rows`, shuffled; each as often as its weight says, to within one."""
    edges = np.cumsum(weight[rows], dtype=np.float64)
    points = (np.arange(count) + rng.random()) * (edges[-1] / count)
    return rng.permutation(rows[np.searchsorted(edges[:-1], points, side="right")])


def batches(
    data: TrainingSet, subset: int, steps: int, settings: RELMSettings, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Images (STEPS_PER_CALL, batch, H, W, C) and labels that cover `steps` steps.

    All children of a subset see the same batches, so that their scores differ by architecture.
    """
    rng = np.random.default_rng([seed, subset])
    shape = (-(-steps // STEPS_PER_CALL), STEPS_PER_CALL, settings.batch_size)
    rows = draw_rows(data.subsets[subset], data.weight, int(np.prod(shape)), rng)
    for chosen in rows.reshape(shape):
        images = data.images[chosen]
        if settings.input_noise:
            images += settings.input_noise * rng.standard_normal(images.shape, np.float32)
        yield images, data.labels[chosen].astype(np.int32)
