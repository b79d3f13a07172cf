"""The search space: four convolution layers, each with a kernel size and a number of filters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

KERNELS = (1, 3)
FILTERS = (16, 32, 64)
N_LAYERS = 4
CHOICES = (KERNELS, FILTERS) * N_LAYERS  # what each of a controller's eight actions picks from


class Layer(NamedTuple):
    kernel: int
    filters: int


Architecture = tuple[Layer, ...]

FIXED: Architecture = (Layer(3, 32),) * N_LAYERS  # what is trained without a search


def from_actions(actions: Iterable[int]) -> Architecture:
    """The architecture that eight indices into `CHOICES` stand for."""
    values = [choices[action] for choices, action in zip(CHOICES, actions, strict=True)]
    return tuple(map(Layer, values[::2], values[1::2]))


def as_architecture(layers: Sequence[Sequence[int]]) -> Architecture:
    """Four (kernel, filters) pairs as an architecture; ValueError if it is outside the space."""
    allowed = {(kernel, filters) for kernel in KERNELS for filters in FILTERS}
    if len(layers) != N_LAYERS or any(tuple(layer) not in allowed for layer in layers):
        raise ValueError(
            f"an architecture is {N_LAYERS} pairs of a kernel in {KERNELS} and filters in "
            f"{FILTERS}, not {layers}"
        )
    return tuple(Layer(int(kernel), int(filters)) for kernel, filters in layers)
