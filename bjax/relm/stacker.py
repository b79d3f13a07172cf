"""The sparse network that turns the base learners' probabilities into one answer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from bjax.relm.batches import draw_rows
from bjax.relm.child import Shapes, Weights, initial_weights

HIDDEN = (64, 32, 16)
DROPOUT = 0.5
BATCH = 128
STEPS_PER_CALL = 100
ROWS_PER_CALL = 1024
LEARNING_RATE = 0.01


def stacker_shapes(n_learners: int, n_classes: int) -> Shapes:
    shapes: Shapes = {}
    for index, shape in enumerate(pairwise((n_learners * n_classes, *HIDDEN, n_classes))):
        shapes |= {f"kernel{index}": shape, f"bias{index}": shape[1:]}
    return shapes


class Stacker(nn.Module):
    """Three ReLU layers with dropout; its logits go through a sigmoid for each class."""

    @nn.compact
    def __call__(self, base: jax.Array, kept: jax.Array | None = None) -> jax.Array:
        """Logits of `base` (n, learners, classes); `kept` (n, hidden units) is dropout's mask."""
        shapes = stacker_shapes(*base.shape[1:])
        w = {name: self.param(name, nn.initializers.zeros, shape) for name, shape in shapes.items()}
        x = base.reshape(len(base), -1)
        for index, (first, last) in enumerate(pairwise(np.cumsum((0, *HIDDEN)))):
            x = nn.relu(x @ w[f"kernel{index}"] + w[f"bias{index}"])
            if kept is not None:
                x = x * kept[:, first:last] / (1 - DROPOUT)
        return x @ w[f"kernel{len(HIDDEN)}"] + w[f"bias{len(HIDDEN)}"]


_OPTIMISER = optax.flatten(optax.adam(LEARNING_RATE))


def _loss(weights: Any, base: jax.Array, labels: jax.Array, kept: jax.Array) -> jax.Array:
    logits = Stacker().apply({"params": weights}, base, kept)
    targets = jax.nn.one_hot(labels, base.shape[-1])
    return optax.sigmoid_binary_cross_entropy(logits, targets).sum(1).mean()


@jax.jit
def _advance(carry: Any, batches: Any) -> Any:
    def step(carry: Any, batch: Any) -> Any:
        weights, state = carry
        updates, state = _OPTIMISER.update(jax.grad(_loss)(weights, *batch), state)
        return (optax.apply_updates(weights, updates), state), None

    return jax.lax.scan(step, carry, batches)[0]


def train_stackers(
    base: np.ndarray,
    labels: np.ndarray,
    weight: np.ndarray,
    subsets: Sequence[np.ndarray],
    steps: int,
    seed: int,
) -> list[Weights]:
    """A stacker for each subset of the rows of `base` (learners, n, classes).

    `steps` is rounded up to a multiple of STEPS_PER_CALL.
    """
    rng = np.random.default_rng(seed)
    inputs = base.transpose(1, 0, 2)
    shape = (-(-steps // STEPS_PER_CALL), STEPS_PER_CALL, BATCH)
    stackers = []
    for subset in subsets:
        weights = initial_weights(stacker_shapes(*inputs.shape[1:]), rng)
        carry = weights, _OPTIMISER.init(weights)
        for rows in draw_rows(subset, weight, int(np.prod(shape)), rng).reshape(shape):
            kept = rng.random((*rows.shape, sum(HIDDEN)), np.float32) >= DROPOUT
            carry = _advance(carry, (inputs[rows], labels[rows].astype(np.int32), kept))
        stackers.append(jax.device_get(carry[0]))
    return stackers


@jax.jit
def _proba(weights: Any, base: jax.Array) -> jax.Array:
    logits = jnp.asarray(Stacker().apply({"params": weights}, base))
    return nn.softmax(nn.log_sigmoid(logits))  # the sigmoids, scaled to sum to 1


def stack(weights: Weights, base: np.ndarray, share: float) -> np.ndarray:
    """(n, classes): `share` of the stacker's answer to `base`, the rest the learners' mean."""
    n = base.shape[1]
    inputs = np.pad(
        base.transpose(1, 0, 2), ((0, ROWS_PER_CALL - n % ROWS_PER_CALL), (0, 0), (0, 0))
    )
    chunks = inputs.reshape(-1, ROWS_PER_CALL, *inputs.shape[1:])
    stacked = np.concatenate([_proba(weights, chunk) for chunk in chunks])[:n]
    proba = share * stacked + (1 - share) * base.mean(0, dtype=np.float64)
    return proba / proba.sum(1, keepdims=True)
