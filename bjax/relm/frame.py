"""The shapes of a child's weights."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bjax.relm.space import FILTERS, N_LAYERS, Architecture, Layer

Weights = dict[str, np.ndarray]
Shapes = dict[str, tuple[int, ...]]

GROUP = min(FILTERS)  # channels normalised together, so that padding fills whole groups
EPSILON = 1e-5


class Frame(NamedTuple):
    """What all children of a fit have in common."""

    image_shape: tuple[int, ...]  # height, width, channels
    n_classes: int
    poolings: int  # how many layers, from the first, end in 2 x 2 max pooling
    global_average: bool  # over positions, before the dense layer

    def shapes(self, architecture: Architecture) -> Shapes:
        """The name and shape of each weight of a child."""
        *grid, channels = self.image_shape
        shapes: Shapes = {}
        for index, (kernel, filters) in enumerate(architecture):
            shapes[f"kernel{index}"] = (kernel, kernel, channels, filters)
            shapes[f"scale{index}"] = shapes[f"offset{index}"] = (filters,)
            channels = filters
            grid = [(size + size % 2) // (2 if index < self.poolings else 1) for size in grid]
        dense = (*([1, 1] if self.global_average else grid), channels, self.n_classes)
        return shapes | {"dense": dense, "bias": (self.n_classes,)}

    def padded(self) -> Frame:
        """With classes added up to a multiple of 16, so that most data share compiled programs."""
        return self._replace(n_classes=self.n_classes + -self.n_classes % 16)


def initial_weights(shapes: Shapes, rng: np.random.Generator) -> Weights:
    """He-normal kernels, unit scales, and zeros for the rest."""
    weights = {}
    for name, shape in shapes.items():
        if name.startswith("kernel"):
            value = rng.standard_normal(shape, np.float32) * np.sqrt(2 / np.prod(shape[:-1]))
        else:
            value = np.full(shape, name.startswith("scale"))
        weights[name] = value.astype(np.float32)
    return weights


def architecture_of(weights: Weights) -> Architecture:
    shapes = (weights[f"kernel{index}"].shape for index in range(N_LAYERS))
    return tuple(Layer(shape[0], shape[-1]) for shape in shapes)
