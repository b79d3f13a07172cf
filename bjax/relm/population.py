"""Training and running many children at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from bjax.relm.batches import STEPS_PER_CALL, TrainingSet, batches
from bjax.relm.child import LARGEST, Child, Weights, crop, initial_weights, pad, weight_shapes
from bjax.relm.settings import RELMSettings
from bjax.relm.space import Architecture

ROWS_PER_CALL = 64


class Job(NamedTuple):
    """One child to train. `replica` tells apart children that are otherwise the same."""

    architecture: Architecture
    subset: int
    replica: int = 0


@partial(jax.jit, static_argnums=(0, 1))
def _advance(
    child: Child, s: RELMSettings, w: Any, state: Any, mask: Any, x: Any, y: Any, rates: Any
) -> Any:
    def loss(w: Any, x: Any, y: Any) -> Any:
        targets = optax.smooth_labels(jax.nn.one_hot(y, child.n_classes), s.label_smoothing)
        return optax.softmax_cross_entropy(child.apply({"params": w}, x), targets).mean()

    def step(i: Any, carry: Any) -> Any:
        w, state = carry
        grads = jax.tree.map(jnp.multiply, jax.grad(loss)(w, x[i], y[i]), mask)
        updates, state = optax.adamw(rates[i], weight_decay=s.weight_decay).update(grads, state, w)
        return optax.apply_updates(w, updates), state

    return jax.lax.fori_loop(0, (rates > 0).sum(), step, (w, state))


def train_children(
    jobs: Sequence[Job],
    data: TrainingSet,
    steps: int,
    settings: RELMSettings,
    seed: int,
    advance: Callable[..., None] = lambda units=1: None,
) -> list[Weights]:
    """The trained weights of each job."""
    frame = (data.images.shape[1:], data.n_classes, settings.head)
    child = Child(LARGEST, data.n_classes, settings.head)
    padded = weight_shapes(LARGEST, *frame)
    done = (np.arange(steps) + 0.5) / steps
    rates = settings.learning_rate * np.minimum(done / 0.1, (1 - done) / 0.9)
    rates = np.pad(rates, (0, -steps % STEPS_PER_CALL)).reshape(-1, STEPS_PER_CALL)
    trained = []
    for job in jobs:
        shapes = weight_shapes(job.architecture, *frame)
        start = initial_weights(shapes, np.random.default_rng([seed, job.subset, job.replica, 1]))
        w, mask = pad(start, padded), pad(jax.tree.map(np.ones_like, start), padded)
        state = optax.adamw(1.0).init(w)
        stream = batches(data, job.subset, steps, settings, seed)
        for (x, y), chunk in zip(stream, rates, strict=True):
            w, state = _advance(child, settings, w, state, mask, x, y, chunk)
        trained.append(crop(jax.device_get(w), shapes))
        advance()
    return trained


@partial(jax.jit, static_argnums=0)
def _probabilities(child: Child, w: Any, x: Any) -> jax.Array:
    return jax.nn.softmax(child.apply({"params": w}, x))  # type: ignore[arg-type]


def child_proba(children: Sequence[Weights], images: np.ndarray, head: str) -> np.ndarray:
    """Probabilities (children, n, classes) of standardised images."""
    n_classes = len(children[0]["bias"])
    shapes = weight_shapes(LARGEST, images.shape[1:], n_classes, head)
    padded = [pad(weights, shapes) for weights in children]
    proba = np.empty((len(children), len(images), n_classes), np.float32)
    for first in range(0, len(images), ROWS_PER_CALL):
        x = images[first : first + ROWS_PER_CALL]
        full = np.pad(x, ((0, ROWS_PER_CALL - len(x)), (0, 0), (0, 0), (0, 0)))
        for out, w in zip(proba, padded, strict=True):
            chunk = _probabilities(Child(LARGEST, n_classes, head), w, full)
            out[first : first + len(x)] = np.asarray(chunk)[: len(x)]
    return proba
