"""Training the sparse network that turns the base learners' probabilities into one answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import flax.linen as nn
import jax
import numpy as np
import optax

from bjax.parallel import map_in_threads
from bjax.relm.batches import draw_rows
from bjax.relm.frame import Weights, initial_weights
from bjax.relm.inference import HIDDEN, stacker_logits, stacker_shapes

DROPOUT = 0.5
BATCH = 128
STEPS_PER_CALL = 100
LEARNING_RATE = 0.01


class Stacker(nn.Module):
    """Three ReLU layers with dropout; its logits go through a sigmoid for each class."""

    @nn.compact
    def __call__(self, base: jax.Array, kept: jax.Array | None = None) -> jax.Array:
        """Logits of `base` (n, learners, classes); `kept` (n, hidden units) is dropout's mask."""
        shapes = stacker_shapes(*base.shape[1:])
        w = {name: self.param(name, nn.initializers.zeros, shape) for name, shape in shapes.items()}
        return stacker_logits(w, base, None if kept is None else kept / (1 - DROPOUT))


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
    jobs: int = 1,
) -> list[Weights]:
    """A stacker for each subset of the rows of `base` (learners, n, classes).

    `steps` is rounded up to a multiple of STEPS_PER_CALL.
    """
    inputs = base.transpose(1, 0, 2)
    shape = (-(-steps // STEPS_PER_CALL), STEPS_PER_CALL, BATCH)

    def train(number: int) -> Weights:
        rng = np.random.default_rng([seed, number])
        weights = initial_weights(stacker_shapes(*inputs.shape[1:]), rng)
        carry = weights, _OPTIMISER.init(weights)
        for rows in draw_rows(subsets[number], weight, int(np.prod(shape)), rng).reshape(shape):
            kept = rng.random((*rows.shape, sum(HIDDEN)), np.float32) >= DROPOUT
            carry = _advance(carry, (inputs[rows], labels[rows].astype(np.int32), kept))
        return jax.device_get(carry[0])

    return map_in_threads(train, range(len(subsets)), jobs)
