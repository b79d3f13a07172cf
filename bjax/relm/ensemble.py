"""The fitted RELM ensemble and its arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bjax.relm.batches import standardise
from bjax.relm.frame import Frame, Shapes, Weights
from bjax.relm.inference import children_proba, stack, stacker_shapes
from bjax.relm.space import N_LAYERS, Architecture, as_architecture

N_LEARNERS = 4  # one for each controller


@dataclass
class Ensemble:
    """Four base learners under a stacker. Each is one child, or the mean of its folds' children."""

    mean: np.ndarray  # (H, W, C), of each pixel
    scale: np.ndarray
    frame: Frame
    architectures: list[Architecture]
    learners: list[list[Weights]]
    stacker: Weights
    stacker_share: float
    summary: dict[str, Any] = field(default_factory=dict)  # empty after `from_arrays`
    oof_proba: np.ndarray | None = None  # (n, classes); None after `from_arrays`

    def base_proba(self, images: np.ndarray, n_jobs: int = -1) -> np.ndarray:
        """Each base learner's probabilities (4, n, classes) of images (n, H, W, C)."""
        if images.shape[1:] != self.mean.shape:
            raise ValueError(f"expected images of shape {self.mean.shape}, not {images.shape[1:]}")
        children = [child for learner in self.learners for child in learner]
        standard = standardise(images, self.mean, self.scale)
        each = children_proba(self.frame, children, standard, n_jobs)
        return each.reshape(N_LEARNERS, -1, *each.shape[1:]).mean(1)

    def predict_proba(self, images: np.ndarray, n_jobs: int = -1) -> np.ndarray:
        """The ensemble's probabilities (n, classes); each row sums to 1."""
        return stack(self.stacker, self.base_proba(images, n_jobs), self.stacker_share)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that prediction needs, as docs/model-format.md describes it."""
        arrays = {
            "mean": self.mean,
            "scale": self.scale,
            "poolings": np.array(self.frame.poolings, np.int32),
            "global_average": np.array(self.frame.global_average),
            "architectures": np.array(self.architectures, np.int32),
            "stacker_share": np.array(self.stacker_share, np.float64),
        }
        arrays |= {f"stacker.{name}": value for name, value in self.stacker.items()}
        for index, children in enumerate(self.learners):
            for name in children[0]:
                arrays[f"learner{index}.{name}"] = np.stack([child[name] for child in children])
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Ensemble:
        """The inverse of `to_arrays`; ValueError for a missing, misshapen or infinite array."""
        mean = _checked(arrays, "mean", (None, None, None))
        scale = _checked(arrays, "scale", mean.shape)
        share = float(_checked(arrays, "stacker_share", (), np.float64))
        poolings = int(_checked(arrays, "poolings", (), np.int32))
        if scale.min() <= 0 or not 0 <= share <= 1 or not 0 <= poolings <= N_LAYERS:
            raise ValueError("RELM's array 'scale', 'stacker_share' or 'poolings' is out of range")
        global_average = bool(_checked(arrays, "global_average", (), np.bool_))
        layers = _checked(arrays, "architectures", (N_LEARNERS, None, 2), np.int32)
        architectures = [as_architecture(each) for each in layers.tolist()]
        n_children, n_classes = _checked(arrays, "learner0.bias", (None, None)).shape
        frame = Frame(mean.shape, n_classes, poolings, global_average)

        def read(owner: str, shapes: Shapes, *leading: int) -> Weights:
            return {
                name: _checked(arrays, f"{owner}.{name}", (*leading, *shape))
                for name, shape in shapes.items()
            }

        learners = []
        for index, architecture in enumerate(architectures):
            shapes = frame.shapes(architecture)
            weights = read(f"learner{index}", shapes, n_children)
            learners.append(
                [{name: weights[name][i] for name in shapes} for i in range(n_children)]
            )
        stacker = read("stacker", stacker_shapes(N_LEARNERS, n_classes))
        return cls(mean, scale, frame, architectures, learners, stacker, share)


def _checked(
    arrays: Mapping[str, np.ndarray],
    name: str,
    shape: tuple[int | None, ...],
    dtype: type = np.float32,
) -> np.ndarray:
    """`arrays[name]`, if it is finite and of this type and shape (None for any length)."""
    if name not in arrays:
        raise ValueError(f"RELM's array {name!r} is missing")
    array = np.asarray(arrays[name])
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not fits or not array.size or array.dtype != dtype:
        raise ValueError(
            f"RELM's array {name!r} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"RELM's array {name!r} holds values that are not finite")
    return array
