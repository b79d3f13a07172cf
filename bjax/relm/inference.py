"""Trained children and their stacker in NumPy, so that diagnosing imports and compiles no JAX."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import log_expit, softmax

from bjax.parallel import map_in_threads
from bjax.relm.frame import EPSILON, GROUP, Frame, Shapes, Weights
from bjax.relm.space import N_LAYERS

HIDDEN = (64, 32, 16)
_CACHED_PIXELS = 4096  # that go through a child at a time


def children_proba(
    frame: Frame, children: Sequence[Weights], images: np.ndarray, jobs: int = 1
) -> np.ndarray:
    """Probabilities (children, n, classes) of standardised images (n, H, W, C)."""
    logits = np.empty((len(children), len(images), frame.n_classes), np.float32)
    rows = max(1, _CACHED_PIXELS // (images.shape[1] * images.shape[2]))

    def fill(first: int) -> None:
        some = slice(first, first + rows)
        logits[:, some] = [_logits(frame, child, images[some]) for child in children]

    map_in_threads(fill, range(0, len(images), rows), jobs)
    return softmax(logits, axis=-1)


def _logits(frame: Frame, w: Weights, x: np.ndarray) -> np.ndarray:
    for index in range(N_LAYERS):
        x = _correlate(x, w[f"kernel{index}"])
        if index < frame.poolings:
            x = np.maximum(x[:, ::2], x[:, 1::2])
            x = np.maximum(x[:, :, ::2], x[:, :, 1::2])
        x = _group_norm(x, w[f"scale{index}"], w[f"offset{index}"])
        np.maximum(x, 0, out=x)
    if frame.global_average:
        x = x.mean((1, 2))
    return x.reshape(len(x), -1) @ w["dense"].reshape(-1, frame.n_classes) + w["bias"]


def _correlate(x: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Zero-padded, on a grid that is first made even."""
    (n, height, width, channels), size = x.shape, len(kernel)
    grid, edge = (height + height % 2, width + width % 2), size // 2
    padded = np.zeros((n, grid[0] + 2 * edge, grid[1] + 2 * edge, channels), np.float32)
    padded[:, edge : edge + height, edge : edge + width] = x
    patches = sliding_window_view(padded, kernel.shape[:3], (1, 2, 3)) if edge else padded
    taps = kernel.reshape(-1, kernel.shape[-1])
    # An image at a time is small enough for BLAS to leave its threads asleep.
    return (patches.reshape(n, -1, len(taps)) @ taps).reshape(n, *grid, -1)


def _group_norm(x: np.ndarray, scale: np.ndarray, offset: np.ndarray) -> np.ndarray:
    sums = np.array([np.einsum("nhwc->nc", x), np.einsum("nhwc,nhwc->nc", x, x)])
    means = sums.reshape(2, len(x), -1, GROUP).sum(-1) / (GROUP * x.shape[1] * x.shape[2])
    mean, square = means.repeat(GROUP, axis=-1)[:, :, None, None]
    gain = scale / np.sqrt(np.maximum(square - mean**2, 0) + EPSILON)
    return x * gain + (offset - mean * gain)


def stacker_shapes(n_learners: int, n_classes: int) -> Shapes:
    shapes: Shapes = {}
    for index, shape in enumerate(pairwise((n_learners * n_classes, *HIDDEN, n_classes))):
        shapes |= {f"kernel{index}": shape, f"bias{index}": shape[1:]}
    return shapes


def stacker_logits(w: Any, base: Any, dropout: Any = None) -> Any:
    """Of `base` (n, learners, classes), in NumPy or JAX. `dropout` is (n, hidden units) factors."""
    x = base.reshape(len(base), -1)
    for index, (first, last) in enumerate(pairwise(np.cumsum((0, *HIDDEN)))):
        x = x @ w[f"kernel{index}"] + w[f"bias{index}"]
        x = x * (x > 0) * (1 if dropout is None else dropout[:, first:last])
    return x @ w[f"kernel{len(HIDDEN)}"] + w[f"bias{len(HIDDEN)}"]


def stack(weights: Weights, base: np.ndarray, share: float) -> np.ndarray:
    """(n, classes): `share` of the stacker's answer to `base` (learners, n, classes), and the rest
    the learners' mean. The stacker's sigmoids are scaled to sum to 1."""
    stacked = softmax(log_expit(stacker_logits(weights, base.transpose(1, 0, 2))), axis=1)
    proba = share * stacked + (1 - share) * base.mean(0, dtype=np.float64)
    return proba / proba.sum(1, keepdims=True)
