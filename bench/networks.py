"""Small Flax networks that serve as baselines, and one loop that trains any of them."""

from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

BATCH = 64


class WDCNN(nn.Module):
    """Zhang et al. 2017: one wide first kernel, then four narrow ones, on (rows, 2048) samples."""

    n_classes: int

    @nn.compact
    def __call__(self, x: jax.Array, training: bool) -> jax.Array:
        def normalised(values: jax.Array) -> jax.Array:
            return nn.relu(nn.BatchNorm(not training, momentum=0.9)(values))

        x = x[..., None]
        for filters, kernel, stride in (
            (16, 64, 16),
            (32, 3, 1),
            (64, 3, 1),
            (64, 3, 1),
            (64, 3, 1),
        ):
            x = normalised(nn.Conv(filters, (kernel,), stride)(x))
            x = x.reshape(len(x), -1, 2, filters).max(axis=2)
        return nn.Dense(self.n_classes)(normalised(nn.Dense(100)(x.reshape(len(x), -1))))


class LSTM(nn.Module):
    """Reads (rows, samples) as 32 consecutive pieces."""

    n_classes: int

    @nn.compact
    def __call__(self, x: jax.Array, training: bool) -> jax.Array:
        states = nn.RNN(nn.OptimizedLSTMCell(64))(x.reshape(len(x), 32, -1))
        return nn.Dense(self.n_classes)(
            nn.BatchNorm(not training, momentum=0.9)(states.mean(axis=1))
        )


_OPTIMISER = optax.adam(1e-3)


@partial(jax.jit, static_argnums=0)
def _step(network, variables, state, x, y):
    def loss(params):
        logits, changed = network.apply(
            variables | {"params": params}, x, True, mutable=["batch_stats"]
        )
        return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean(), changed

    gradient, changed = jax.grad(loss, has_aux=True)(variables["params"])
    updates, state = _OPTIMISER.update(gradient, state)
    return {"params": optax.apply_updates(variables["params"], updates), **changed}, state


@partial(jax.jit, static_argnums=0)
def _start(network, key, x):
    return network.init(key, x, False)


@partial(jax.jit, static_argnums=0)
def _predict(network, variables, x):
    return nn.softmax(network.apply(variables, x, False))


def train_and_predict(
    network: nn.Module, x: np.ndarray, y: np.ndarray, test: np.ndarray, *, steps: int, seed: int
) -> np.ndarray:
    """Adam on random batches; returns (test rows, classes) probabilities."""
    variables = _start(network, jax.random.key(seed), jnp.asarray(x[:1]))
    state = _OPTIMISER.init(variables["params"])
    for rows in np.random.default_rng(seed).integers(len(x), size=(steps, BATCH)):
        variables, state = _step(network, variables, state, x[rows], y[rows])
    padded = np.resize(test, (-(-len(test) // BATCH), BATCH, *test.shape[1:]))
    return np.concatenate([_predict(network, variables, batch) for batch in padded])[: len(test)]
