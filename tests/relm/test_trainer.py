"""However children are padded, batched or sharded, each must be the child trained alone."""

import os
import subprocess
import sys
from dataclasses import replace

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.sharding import Mesh

from bjax.relm.batches import TrainingSet, draw_rows
from bjax.relm.space import CHOICES, from_actions
from bjax.relm.trainer import ADAM_EPSILON, Job, learning_rates, make_trainer

STEPS = 3
on_cpu = pytest.mark.skipif(jax.default_backend() != "cpu", reason="a GPU rounds more")


def plain_logits(w, x, poolings):
    """The child in Flax's own layers."""
    for i in range(4):
        size, _, _, filters = w[f"kernel{i}"].shape
        x = jnp.pad(x, ((0, 0), (0, x.shape[1] % 2), (0, x.shape[2] % 2), (0, 0)))
        conv = nn.Conv(filters, (size, size), use_bias=False)
        x = conv.apply({"params": {"kernel": w[f"kernel{i}"]}}, x)
        x = nn.max_pool(x, (2, 2), (2, 2)) if i < poolings else x
        norm = nn.GroupNorm(filters // 16, epsilon=1e-5)
        x = nn.relu(norm.apply({"params": {"scale": w[f"scale{i}"], "bias": w[f"offset{i}"]}}, x))
    return jnp.tensordot(x, w["dense"], 3) + w["bias"]


def trained_alone(trainer, job):
    """Weights, and their probabilities of the trainer's images."""
    settings, weights = trainer.settings, trainer.initial(job)
    rates = jnp.asarray(learning_rates(settings.learning_rate, STEPS))
    decayed = {name: value.ndim > 1 for name, value in weights.items()}
    optimiser = optax.adamw(
        lambda i: rates[i], eps=ADAM_EPSILON, weight_decay=settings.weight_decay, mask=decayed
    )

    def loss(w, x, y):
        targets = optax.smooth_labels(jax.nn.one_hot(y, len(w["bias"])), settings.label_smoothing)
        return optax.softmax_cross_entropy(plain_logits(w, x, settings.poolings), targets).mean()

    @jax.jit
    def step(w, state, x, y):
        updates, state = optimiser.update(jax.grad(loss)(w, x, y), state, w)
        return optax.apply_updates(w, updates), state

    state = jax.jit(optimiser.init)(weights)
    images, labels = next(trainer.batches.of(job.subset, STEPS))
    for index in range(STEPS):
        weights, state = step(weights, state, images[index], labels[index])
    logits = jax.jit(plain_logits, static_argnums=2)(
        weights, trainer.data.images, settings.poolings
    )
    return weights, jax.nn.softmax(logits)


def assert_same_as_alone(trainer, jobs, alone):
    children = trainer.train(jobs, STEPS)
    population, images = trainer.population, trainer.data.images
    forms = population.compiled_proba(children, images), population.proba(children, images)
    for child, *got, (weights, expected) in zip(children, *forms, alone, strict=False):
        assert np.ptp(expected) > 0.02  # or any two children would agree
        np.testing.assert_allclose(got, [expected] * 2, atol=1e-4)
        for name, value in weights.items():
            # Adam turns the rounding of a gradient near zero into a whole step.
            assert child[name].shape == value.shape
            assert np.quantile(np.abs(child[name] - value), 0.99) < 1e-5


@pytest.fixture(scope="module")
def alone(trainer_with, jobs):
    return [trained_alone(trainer_with(), job) for job in jobs[:2]]


@on_cpu
@pytest.mark.parametrize(
    "plan", [{}, {"trim": True, "rows": 8}, {"per_device": 2}], ids=["masked", "trimmed", "vmap"]
)
def test_a_child_in_a_population_is_the_child_trained_alone(trainer_with, jobs, alone, plan):
    assert_same_as_alone(trainer_with(**plan), jobs, alone)


@on_cpu
def test_deep_pixels_with_no_pooling_train_and_predict_as_plain_layers_do(settings, jobs):
    rng, unpooled = np.random.default_rng(0), replace(settings, poolings=0)
    images = rng.standard_normal((40, 3, 2, 16), np.float32)
    data = TrainingSet(images, rng.integers(3, size=40), 3, np.ones(40), [np.arange(40)])
    trainer = make_trainer(data, unpooled, STEPS, seed=0)
    assert_same_as_alone(trainer, jobs[:1], [trained_alone(trainer, jobs[0])])


@on_cpu
def test_children_are_spread_over_devices(trainer_with, jobs):
    if jax.local_device_count() == 1:  # the count is fixed once JAX has started
        test = f"{__file__}::test_children_are_spread_over_devices"
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
        subprocess.run(command, env=os.environ | {"JAX_NUM_CPU_DEVICES": "2"}, check=True)
        return
    trainer = trainer_with()
    weights, _ = trainer.population.plan.stack([trainer.initial(job) for job in jobs[:2]])
    assert [len(shard.data) for shard in weights["bias"].addressable_shards] == [1, 1]
    assert_same_as_alone(trainer, jobs[::-1], [trained_alone(trainer, jobs[-1])])


@on_cpu
def test_the_number_of_threads_changes_nothing(trainer_with, jobs):
    one, three = (trainer_with(n_jobs=n_jobs).train(jobs, 25) for n_jobs in (1, 3))
    np.testing.assert_equal(one, three)


def test_new_architectures_steps_and_row_counts_compile_nothing(trainer_with, jobs, caplog):
    trainer, rng = trainer_with(), np.random.default_rng(0)
    trainer.population.compiled_proba(trainer.train(jobs, 1), trainer.data.images)
    others = [Job(from_actions(rng.integers(len(c)) for c in CHOICES), 0) for _ in range(10)]
    with jax.log_compiles():
        trainer.population.compiled_proba(trainer.train(others, 2), trainer.data.images[:5])
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(1)
        assert "Compiling" in caplog.text


@pytest.mark.skipif(jax.default_backend() != "gpu", reason="needs a GPU")
def test_a_gpu_gives_the_results_of_a_cpu(trainer_with, jobs):
    gpu = trainer_with()
    child = gpu.population.plan.child.clone(dtype=jnp.float32)
    cpu = trainer_with(mesh=Mesh(jax.devices("cpu")[:1], ("children",)), per_device=1, child=child)

    def proba(trainer, steps):
        return trainer.population.proba(trainer.train(jobs, steps), trainer.data.images)

    with jax.default_matmul_precision("highest"):
        np.testing.assert_allclose(proba(trainer_with(child=child), 3), proba(cpu, 3), atol=1e-3)
    # In bfloat16, training drifts but ends in the same place.
    assert np.abs(proba(gpu, 100) - proba(cpu, 100)).mean() < 0.05


def test_rows_are_drawn_in_proportion_to_their_weight():
    weight = np.array([9.0, 1, 0, 3, 4])
    drawn = draw_rows(np.array([1, 2, 3, 4]), weight, 800, np.random.default_rng(0))
    assert np.bincount(drawn).tolist() == [0, 100, 0, 300, 400]
