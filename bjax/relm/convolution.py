"""A child's convolution and pooling, as matrix products over 2 x 2 tiles of the output.

A 3 x 3 kernel takes 16 products a tile instead of 36 by Winograd's F(2 x 2, 3 x 3) (Lavin and
Gray, "Fast Algorithms for Convolutional Neural Networks"), and a tile is one pooling window.
Arrays have the size of the largest child; `lax.switch` picks the `Cut` of them that is multiplied.
The gradient is written out because that of a switch would store every branch's intermediates.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

# Along one axis, two outputs are OUTPUT @ ((KERNEL @ three taps) * (INPUT @ four inputs)).
INPUT = np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]], np.float32)
KERNEL = np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]], np.float32) / 2
OUTPUT = np.array([[1, 1, 1, 0], [0, 1, -1, -1]], np.float32)
CORNERS = np.kron(OUTPUT, OUTPUT)  # (4 corners of a tile, 16 products)
_TINY = 1e-30  # keeps the last bits of a zero from being flushed away as a subnormal number


class Cut(NamedTuple):
    """The part of a padded layer that is computed."""

    kernel: int
    inputs: int
    filters: int


def tile_taps(kernel: Array, winograd: Array) -> Array:
    """A kernel (3, 3, inputs, filters) as the taps (16, inputs, filters) that `convolve` takes.

    Without `winograd` they are copies of its centre, for a cut with a 1 x 1 kernel.
    """
    transform = jnp.where(winograd, np.kron(KERNEL, KERNEL), np.arange(9)[None] == 4)
    return jnp.tensordot(transform, kernel.reshape(9, *kernel.shape[2:]), 1)


def patches(x: Array) -> Array:
    """(n, H, W, 9 * C): each pixel's 3 x 3 neighbourhood, for a 1 x 1 kernel to read."""
    _, height, width, _ = x.shape
    x = _surround(x)
    x = jnp.concatenate([x[:, :, j : j + width] for j in range(3)], -1)
    return jnp.concatenate([x[:, i : i + height] for i in range(3)], -1)


@partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def convolve(cuts: tuple[Cut, ...], pool: bool, choice: Array, x: Array, taps: Array) -> Array:
    """Zero-padded correlation of x (n, H, W, inputs), H and W even; then 2 x 2 max pooling or none.

    Channels outside `cuts[choice]` count as zero, and come out as zero.
    """
    return lax.switch(choice, [partial(_forward, cut, pool) for cut in cuts], x, taps)


def _convolve_forward(cuts: tuple[Cut, ...], pool: bool, *operands: Array) -> tuple[Array, Any]:
    y = convolve(cuts, pool, *operands)
    return y, (*operands, y)


def _convolve_backward(cuts: tuple[Cut, ...], pool: bool, saved: Any, dy: Array) -> Any:
    choice, *saved = saved
    return None, *lax.switch(choice, [partial(_backward, cut, pool) for cut in cuts], *saved, dy)


convolve.defvjp(_convolve_forward, _convolve_backward)


def _forward(cut: Cut, pool: bool, x: Array, taps: Array) -> Array:
    n, height, width, _ = x.shape
    tiles = _tiles(x, cut.kernel, cut.inputs).astype(taps.dtype)
    products = tiles @ taps[: len(tiles), : cut.inputs, : cut.filters]
    return _outputs(products.astype(x.dtype), (n, height // 2, width // 2), pool, taps.shape[-1])


def _backward(cut: Cut, pool: bool, x: Array, taps: Array, y: Array, dy: Array) -> Any:
    tiles = _tiles(x, cut.kernel, cut.inputs).astype(taps.dtype)
    d_products = _outputs_gradient(y, dy, cut.kernel, cut.filters, pool).astype(taps.dtype)
    d_taps = jnp.einsum("ptc,ptf->pcf", tiles, d_products)
    d_tiles = d_products @ taps[: len(tiles), : cut.inputs, : cut.filters].mT
    return _tiles_gradient(d_tiles.astype(x.dtype), x.shape), _widen(d_taps, taps.shape)


# These stages are jitted so that each is traced once, however many branches share it.
@partial(jax.jit, static_argnums=(1, 2))
def _tiles(x: Array, kernel: int, inputs: int) -> Array:
    """(4 or 16, tiles, inputs): what the taps multiply."""
    x = x[..., :inputs]
    n, height, width, _ = x.shape
    if kernel == 1:
        x = x.reshape(n, height // 2, 2, width // 2, 2, inputs).transpose(2, 4, 0, 1, 3, 5)
        return x.reshape(4, -1, inputs)
    x = lax.optimization_barrier(_surround(x))
    x = _mix(INPUT, [lax.slice_in_dim(x, i, i + width - 1, 2, axis=2) for i in range(4)])
    x = x.reshape(4 * n, height + 2, -1)
    x = _mix(INPUT, [lax.slice_in_dim(x, i, i + height - 1, 2, axis=1) for i in range(4)])
    return x.reshape(16, -1, inputs)


@partial(jax.jit, static_argnums=1)
def _tiles_gradient(d_tiles: Array, shape: tuple[int, ...]) -> Array:
    n, height, width, _ = shape
    d = d_tiles.reshape(-1, n, height // 2, width // 2, d_tiles.shape[-1])
    if len(d) == 4:
        return _widen(_untile(d), shape)
    d = d.reshape(4, 4, *d.shape[1:])
    for _ in range(2):  # INPUT transposed; neighbouring tiles share two of their four inputs
        even = d[1] - d[2] + d[3] - _shift(d[3], 1)
        odd = d[1] + d[2] - d[0] + _shift(d[0], -1)
        both = lax.optimization_barrier(jnp.stack([even, odd], 3))
        d = both.reshape(*even.shape[:2], -1, *even.shape[3:])
    return _widen(d, shape)


@partial(jax.jit, static_argnums=(1, 2, 3))
def _outputs(products: Array, grid: tuple[int, ...], pool: bool, filters: int) -> Array:
    corners = list(products)
    if len(products) == 16:
        corners = [_signed_sum(signs, corners) for signs in CORNERS]
    if pool:
        # Each corner carries its number in its last two bits, so the maximum says which won.
        a, b, c, d = (
            ((corner + _TINY).view(jnp.int32) & ~3 | number).view(jnp.float32)
            for number, corner in enumerate(corners)
        )
        y = jnp.maximum(jnp.maximum(a, b), jnp.maximum(c, d)).reshape(*grid, -1)
    else:
        y = _untile(jnp.stack(corners).reshape(4, *grid, -1))
    return _widen(lax.optimization_barrier(y), (*y.shape[:3], filters))


@partial(jax.jit, static_argnums=(2, 3, 4))
def _outputs_gradient(y: Array, dy: Array, kernel: int, filters: int, pool: bool) -> Array:
    if not pool:
        corners = _tiles(dy, 1, filters)
        return corners if kernel == 1 else _mix(CORNERS.T, list(corners))
    y, dy = (each.reshape(-1, each.shape[-1])[:, :filters] for each in (y, dy))
    # The winner's row of signs, looked up in two-bit fields: a select would not be vectorised.
    signs = np.eye(4) if kernel == 1 else CORNERS
    fields = (4 ** np.arange(4) @ (signs + 1)).astype(np.int32)[:, None, None]
    return ((fields >> 2 * (y.view(jnp.int32)[None] & 3) & 3) - 1).astype(dy.dtype) * dy[None]


def _mix(matrix: np.ndarray, parts: Sequence[Array]) -> Array:
    """`matrix @ stack(parts)` as one elementwise pass, kept from being fused into the next."""
    columns = matrix.T.reshape(len(parts), -1, *[1] * parts[0].ndim)
    terms = (part[None] * column for part, column in zip(parts, columns, strict=True))
    return lax.optimization_barrier(sum(terms))


def _signed_sum(signs: Iterable[float], parts: Iterable[Array]) -> Any:
    return sum(part * sign for sign, part in zip(signs, parts, strict=True) if sign)


def _untile(corners: Array) -> Array:
    _, n, height, width, channels = corners.shape
    x = corners.reshape(2, 2, n, height, width, channels).transpose(2, 3, 0, 4, 1, 5)
    return x.reshape(n, 2 * height, 2 * width, channels)


def _surround(x: Array) -> Array:
    return jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))


def _shift(x: Array, by: int) -> Array:
    return lax.pad(x, 0.0, [(by, -by, 0) if axis == 2 else (0, 0, 0) for axis in range(x.ndim)])


def _widen(x: Array, shape: tuple[int, ...]) -> Array:
    margins = [(0, full - size, 0) for full, size in zip(shape, x.shape, strict=True)]
    return lax.pad(x, x.dtype.type(0), margins)
