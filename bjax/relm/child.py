"""The child network as it trains: padded to the largest, so that all share one program."""

from __future__ import annotations

from itertools import product
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from bjax.relm.convolution import Cut, convolve, patches, tile_taps
from bjax.relm.frame import EPSILON, GROUP, Frame, Shapes, Weights
from bjax.relm.space import FILTERS, KERNELS, N_LAYERS, Architecture, Layer

LARGEST: Architecture = (Layer(max(KERNELS), max(FILTERS)),) * N_LAYERS
CENTRE = (np.arange(9) == 4).reshape(3, 3, 1, 1).astype(np.float32)
NEVER = -1e9  # the bias of a class that is only padding


def _window(name: str, inner: tuple[int, ...], outer: tuple[int, ...]) -> tuple[slice, ...]:
    """Where a weight lies in its padded form: taps at the centre, channels at the start."""
    start = [0] * len(inner)
    if name.startswith("kernel"):
        start[:2] = [(outer[0] - inner[0]) // 2] * 2
    return tuple(slice(first, first + size) for first, size in zip(start, inner, strict=True))


def pad(weights: Weights, shapes: Shapes) -> Weights:
    """The same function as a child of larger `shapes`. Training leaves the padding as it is."""
    padded = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    padded["bias"][:] = NEVER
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
    """Any child of the space: four times convolution, any pooling, group norm and ReLU; then dense.

    Its weights are padded to `LARGEST`. With `trim`, it holds a branch for each size of each layer
    and skips the padding; that runs faster on a CPU, and takes longer to compile.
    """

    frame: Frame
    trim: bool
    dtype: Any = jnp.float32  # of the convolutions' matrix products

    @property
    def _reads_patches(self) -> bool:
        """Whether the first layer has too few inputs for Winograd's method to pay."""
        return self.frame.image_shape[-1] < GROUP

    @nn.nowrap
    def variables_of(self, weights: Any, architecture: jax.Array) -> dict[str, Any]:
        """Padded weights as `apply` takes them: the kernels are cut to size and laid out as taps.

        It is a step apart because one batch may go through `apply` in several slices.
        """
        params = dict(weights)
        for index, (size, _) in enumerate(architecture):
            kernel = weights[f"kernel{index}"] * jnp.where(size == 1, CENTRE, 1)
            if index == 0 and self._reads_patches:
                taps = jnp.stack([kernel.reshape(-1, kernel.shape[-1])] * 4)
            else:
                taps = tile_taps(kernel, (size > 1) | (not self.trim))
            params[f"kernel{index}"] = taps.astype(self.dtype)
        return {"params": params}

    def __call__(self, images: jax.Array, architecture: jax.Array) -> jax.Array:
        """Logits (n, classes) of images (n, H, W, C). architecture: (4, 2), kernel and filters."""
        w, x, inputs = self.variables["params"], images, jnp.asarray(0)
        for index, (size, filters) in enumerate(architecture):
            x = jnp.pad(x, ((0, 0), (0, x.shape[1] % 2), (0, x.shape[2] % 2), (0, 0)))
            if index == 0 and self._reads_patches:
                x, size = patches(x), 1
                sizes = product([1], [x.shape[-1]], FILTERS)
            else:
                sizes = product(KERNELS, FILTERS if index else [x.shape[-1]], FILTERS)
            cuts = tuple(Cut(*each) for each in sizes)[0 if self.trim else -1 :]
            fits = (np.array(cuts) >= jnp.array([[size, inputs, filters]])).all(1)
            x = convolve(cuts, index < self.frame.poolings, fits.argmax(), x, w[f"kernel{index}"])
            x, inputs = nn.relu(_group_norm(x, w[f"scale{index}"], w[f"offset{index}"])), filters
        if self.frame.global_average:
            x = x.mean((1, 2), keepdims=True)
        return jnp.tensordot(x, w["dense"], 3) + w["bias"][None]


def _group_norm(x: jax.Array, scale: jax.Array, offset: jax.Array) -> jax.Array:
    """`nn.GroupNorm`, but summed over positions before channels, the order that vectorises."""

    def group_mean(values: jax.Array) -> jax.Array:
        means = values.mean((1, 2)).reshape(len(x), -1, GROUP).mean(-1)
        return jnp.repeat(means, GROUP, axis=1)

    mean = group_mean(x)
    gain = scale[None] * jax.lax.rsqrt(jnp.maximum(group_mean(x * x) - mean**2, 0) + EPSILON)
    return x * gain[:, None, None] + (offset[None] - mean * gain)[:, None, None]
