"""Training children: AdamW, with a run of steps inside each compiled call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from bjax.relm.batches import STEPS_PER_CALL, Batches, TrainingSet
from bjax.relm.child import NEVER, crop
from bjax.relm.device import COMPILER_OPTIONS
from bjax.relm.frame import Frame, Weights, initial_weights
from bjax.relm.population import ALL, Plan, Population, plan_for
from bjax.relm.settings import RELMSettings
from bjax.relm.space import Architecture

WARM_UP = 0.1  # share of the steps
ADAM_EPSILON = 1e-6  # above the rounding of a gradient that should be zero


class Job(NamedTuple):
    """One child to train. `replica` tells apart children that are otherwise the same."""

    architecture: Architecture
    subset: int
    replica: int = 0


def learning_rates(peak: float, steps: int) -> np.ndarray:
    """A linear rise to `peak`, then a linear fall."""
    done = (np.arange(steps) + 0.5) / steps
    return peak * np.minimum(done / WARM_UP, (1 - done) / (1 - WARM_UP))


class Trainer:
    """Trains children on subsets of `data`. None depends on which others are trained beside it."""

    def __init__(
        self, population: Population, data: TrainingSet, settings: RELMSettings, seed: int
    ) -> None:
        self.population, self.data, self.settings, self.seed = population, data, settings, seed
        self.batches = Batches(data, settings, seed)

    def initial(self, job: Job) -> Weights:
        rng = np.random.default_rng([self.seed, job.subset, job.replica, 1])
        return initial_weights(self.population.frame.shapes(job.architecture), rng)

    def train(
        self, jobs: Sequence[Job], steps: int, advance: Callable[[float], None] = lambda _: None
    ) -> list[Weights]:
        """Each job's weights after `steps` steps; `advance` is told of each share of a job done."""
        # The slowest go first, so that the threads end together.
        order = sorted(dict.fromkeys(jobs), key=_cost, reverse=True)
        results = self.population.in_groups(partial(self._train, steps, advance), order)
        trained = dict(zip(order, results, strict=True))
        return [trained[job] for job in jobs]

    def _train(
        self, steps: int, advance: Callable[[float], None], jobs: Sequence[Job]
    ) -> list[Weights]:
        plan, settings = self.population.plan, self.settings
        weights, architectures = plan.stack([self.initial(job) for job in jobs])
        state = weights, _fresh_state(plan, weights)
        subsets = [job.subset for job in jobs] + [jobs[-1].subset] * (plan.width - len(jobs))
        streams = {subset: self.batches.of(subset, steps) for subset in subsets}
        rates = np.pad(learning_rates(settings.learning_rate, steps), (0, -steps % STEPS_PER_CALL))
        for run in rates.reshape(-1, STEPS_PER_CALL).astype(np.float32):
            batches = plan.place({key: next(stream) for key, stream in streams.items()}, ALL)
            shared = run, settings.weight_decay, settings.label_smoothing
            jax.block_until_ready(state)  # so that batches are made one call ahead, and no more
            state = _steps(plan, state, architectures, [batches[key] for key in subsets], shared)
            advance(len(jobs) * STEPS_PER_CALL / len(rates))
        padded = jax.device_get(state[0])
        shapes = [self.population.frame.shapes(job.architecture) for job in jobs]
        return [
            crop({name: padded[name][i] for name in each}, each) for i, each in enumerate(shapes)
        ]


def make_trainer(
    data: TrainingSet,
    settings: RELMSettings,
    steps: int,
    seed: int,
    n_jobs: int = -1,
    together: int = 16,
) -> Trainer:
    """A trainer that suits this machine, if all its children take about `steps` between them."""
    frame = Frame(data.images.shape[1:], data.n_classes, settings.poolings, settings.global_average)
    plan = plan_for(frame, steps * settings.batch_size, together, training=True)
    return Trainer(Population(frame, plan, n_jobs), data, settings, seed)


def _cost(job: Job) -> float:
    """Roughly the multiplications of a step."""
    pairs = enumerate(zip(job.architecture, job.architecture[1:], strict=False))
    return sum(a.filters * b.filters * b.kernel / 4**depth for depth, (a, b) in pairs)


def _optimiser(rate: Any, decay: Any) -> optax.GradientTransformation:
    def is_matrix(weights: Any) -> Any:
        return jax.tree.map(lambda leaf: leaf.ndim > 1, weights)

    return optax.adamw(rate, eps=ADAM_EPSILON, weight_decay=decay, mask=is_matrix)


@partial(jax.jit, static_argnums=0)
def _fresh_state(plan: Plan, weights: Any) -> Any:
    return plan.each_child(lambda own, _: _optimiser(0, 0).init(own), weights, ())


@partial(jax.jit, static_argnums=0, donate_argnums=1, compiler_options=COMPILER_OPTIONS)
def _steps(
    plan: Plan, state: Any, architectures: jax.Array, batches: list[Any], shared: Any
) -> Any:
    """Each child takes a step for each learning rate above zero."""
    batches = jax.tree.map(lambda *each: jnp.stack(each), *batches)
    return plan.each_child(partial(_child_steps, plan), (state, architectures, batches), shared)


def _child_steps(plan: Plan, own: Any, shared: Any) -> Any:
    (state, architecture, (images, labels)), (rates, decay, smoothing) = own, shared
    batch = labels.shape[1]
    rows = max(size for size in range(1, plan.rows + 1) if batch % size == 0)

    def loss(variables: Any, x: jax.Array, y: jax.Array) -> jax.Array:
        logits = plan.child.apply(variables, x, architecture)
        real = variables["params"]["bias"] > NEVER / 2
        hot = jax.nn.one_hot(y, len(real))
        targets = (1 - smoothing) * hot + smoothing * real[None] / real.sum()
        return optax.softmax_cross_entropy(logits, targets).sum() / batch

    def step(index: jax.Array, state: Any) -> Any:
        weights, moments = state
        variables, pull = jax.vjp(lambda w: plan.child.variables_of(w, architecture), weights)

        def add(total: Any, part: Any) -> Any:
            return jax.tree.map(jnp.add, total, jax.grad(loss)(variables, *part)), None

        parts = images[index].reshape(-1, rows, *images.shape[2:]), labels[index].reshape(-1, rows)
        (gradient,) = pull(jax.lax.scan(add, jax.tree.map(jnp.zeros_like, variables), parts)[0])
        updates, moments = _optimiser(rates[index], decay).update(gradient, moments, weights)
        return optax.apply_updates(weights, updates), moments

    return jax.lax.fori_loop(0, (rates > 0).sum(), step, state)
