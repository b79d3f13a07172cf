"""The child network, and its weights in their plain and their padded form."""

from __future__ import annotations

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from bjax.relm.space import FILTERS, KERNELS, N_LAYERS, Architecture, Layer

Weights = dict[str, np.ndarray]
Shapes = dict[str, tuple[int, ...]]

GROUP = min(FILTERS)  # channels normalised together, so that padding fills whole groups
SHRINK = 2 ** (N_LAYERS - 1)  # by the poolings between layers
LARGEST: Architecture = (Layer(max(KERNELS), max(FILTERS)),) * N_LAYERS


def weight_shapes(
    architecture: Architecture, image_shape: tuple[int, ...], n_classes: int, head: str
) -> Shapes:
    """The name and shape of each weight of a child that reads (height, width, channels) images."""
    height, width, channels = image_shape
    shapes: Shapes = {}
    for index, (kernel, filters) in enumerate(architecture):
        shapes[f"kernel{index}"] = (kernel, kernel, channels, filters)
        shapes[f"scale{index}"] = shapes[f"offset{index}"] = (filters,)
        channels = filters
    grid = (-(-height // SHRINK), -(-width // SHRINK)) if head == "flatten" else (1, 1)
    return shapes | {"dense": (*grid, channels, n_classes), "bias": (n_classes,)}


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


def _window(name: str, inner: tuple[int, ...], outer: tuple[int, ...]) -> tuple[slice, ...]:
    """Where a weight lies in its padded form: taps at the centre, channels at the start."""
    start = [0] * len(inner)
    if name.startswith("kernel"):
        start[:2] = [(outer[0] - inner[0]) // 2] * 2
    return tuple(slice(first, first + size) for first, size in zip(start, inner, strict=True))


def pad(weights: Weights, shapes: Shapes) -> Weights:
    """The same function as a child of larger `shapes`, whose other weights are zero."""
    padded = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name, value in weights.items():
        padded[name][_window(name, value.shape, shapes[name])] = value
    return padded


def crop(padded: Weights, shapes: Shapes) -> Weights:
    """The inverse of `pad`."""
    return {
        name: np.array(padded[name][_window(name, shape, padded[name].shape)])
        for name, shape in shapes.items()
    }


class Child(nn.Module):
    """Four times convolution, 2 x 2 max pooling (not the last), group norm, ReLU; then a head."""

    architecture: Architecture
    n_classes: int
    head: str

    @nn.compact
    def __call__(self, images: jax.Array) -> jax.Array:
        """Logits (n, classes) of images (n, height, width, channels)."""
        shapes = weight_shapes(self.architecture, images.shape[1:], self.n_classes, self.head)
        w = {name: self.param(name, nn.initializers.zeros, shape) for name, shape in shapes.items()}
        _, height, width, _ = images.shape
        x = jnp.pad(images, ((0, 0), (0, -height % SHRINK), (0, -width % SHRINK), (0, 0)))
        for index in range(N_LAYERS):
            x = jax.lax.conv_general_dilated(
                x, w[f"kernel{index}"], (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
            )
            n, height, width, channels = x.shape
            if index < N_LAYERS - 1:
                x = x.reshape(n, height // 2, 2, width // 2, 2, channels).max((2, 4))
            groups = x.reshape(n, -1, channels // GROUP, GROUP)
            x = jax.nn.standardize(groups, (1, 3), epsilon=1e-5).reshape(x.shape)
            x = nn.relu(x * w[f"scale{index}"] + w[f"offset{index}"])
        if self.head == "average":
            x = x.mean((1, 2), keepdims=True)
        return jnp.tensordot(x, w["dense"], 3) + w["bias"]
