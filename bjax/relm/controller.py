"""Four GRU controllers that learn by REINFORCE to propose architectures."""

from __future__ import annotations

from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from bjax.relm.device import QUICK_COMPILING
from bjax.relm.settings import RELMSettings
from bjax.relm.space import CHOICES

OPTIMISERS = {
    "Adam": optax.adam(0.02),
    "RMSProp": optax.rmsprop(0.01),
    "AdaDelta": optax.adadelta(3.0, eps=1e-5),
    "SGD": optax.sgd(1.0),
}
HIDDEN = 32
WEIGHT_DECAY = 1e-4
N_CHOICES = np.array([len(choices) for choices in CHOICES])
ALLOWED = np.arange(N_CHOICES.max()) < N_CHOICES[:, None]  # (8, 3)
UNIFORM = ALLOWED / N_CHOICES[:, None]


class Policy(nn.Module):
    """Reads the eight actions of the previous child; gives log-probabilities (8, 3) of the next."""

    @nn.compact
    def __call__(self, previous: jax.Array) -> jax.Array:
        tokens = jax.nn.one_hot(previous + ALLOWED.shape[1] * np.arange(len(CHOICES)), ALLOWED.size)
        states = nn.RNN(nn.GRUCell(HIDDEN))(tokens, initial_carry=jnp.zeros(HIDDEN))
        weight = self.param("weight", nn.initializers.zeros, (*ALLOWED.shape, HIDDEN))
        bias = self.param("bias", nn.initializers.zeros, ALLOWED.shape)
        logits = jnp.einsum("tah,th->ta", weight, states) + bias
        return nn.log_softmax(jnp.where(ALLOWED, logits, -1e9))


def _log_policy(params: Any, previous: jax.Array) -> jax.Array:
    return jnp.asarray(Policy().apply(params, previous))


def _loss(params: Any, previous: jax.Array, credit: jax.Array) -> jax.Array:
    decay = WEIGHT_DECAY * optax.tree.norm(params, squared=True)
    return decay - (credit * _log_policy(params, previous)).sum() / len(CHOICES)


# It runs a few times, on a few hundred numbers: compiling is all of its cost.
@partial(jax.jit, compiler_options=QUICK_COMPILING)
def _update(params: Any, states: Any, previous: jax.Array, credit: jax.Array, latest: Any) -> Any:
    """One step of each optimiser; also the policies that follow the `latest` children."""
    grads = jax.vmap(jax.grad(_loss))(params, previous, credit)
    steps = [
        optax.flatten(optimiser).update(*_member((grads,), index), state, _member(params, index))
        for index, (optimiser, state) in enumerate(zip(OPTIMISERS.values(), states, strict=True))
    ]
    updates, states = zip(*steps, strict=True)
    params = optax.apply_updates(params, jax.tree.map(lambda *parts: jnp.stack(parts), *updates))
    return params, states, jnp.exp(jax.vmap(_log_policy)(params, latest))


def _member(tree: Any, index: int) -> Any:
    return jax.tree.map(lambda leaf: leaf[index], tree)


def _initial(rng: np.random.Generator, path: Any, leaf: Any) -> np.ndarray:
    """GRU kernels are random; the rest is zero, which makes the first policy uniform."""
    spread = leaf.shape[0] ** -0.5 if path[-1].key == "kernel" else 0.0
    return rng.normal(0, spread, (len(OPTIMISERS), *leaf.shape)).astype(np.float32)


class Controllers:
    """One controller for each of `OPTIMISERS`, all stepped together."""

    def __init__(self, settings: RELMSettings, seed: int) -> None:
        self._settings = settings
        self._rng = np.random.default_rng(seed)
        self._previous = np.zeros((len(OPTIMISERS), len(CHOICES)), np.int32)
        shapes = jax.eval_shape(lambda: Policy().init(jax.random.key(0), self._previous[0]))
        self._params = jax.tree.map_with_path(partial(_initial, self._rng), shapes)
        one = _member(self._params, 0)
        self._states = tuple(optax.flatten(each).init(one) for each in OPTIMISERS.values())
        self._average = np.zeros(len(OPTIMISERS))
        self._rewards = np.zeros((len(OPTIMISERS), 0))
        self.policy = np.tile(UNIFORM, (len(OPTIMISERS), 1, 1))

    def _behaviour(self) -> np.ndarray:
        exploration = self._settings.exploration
        return (1 - exploration) * self.policy + exploration * UNIFORM

    def propose(self, count: int) -> np.ndarray:
        """Actions (controllers, count, 8), drawn from the policies mixed with exploration."""
        edges = self._behaviour().cumsum(-1)
        draws = self._rng.random((len(OPTIMISERS), count, len(CHOICES), 1))
        return (draws * edges[:, None, :, -1:] > edges[:, None]).sum(-1).astype(np.int32)

    def learn(self, actions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Update on the scores (controllers, count) of the last proposal; returns the rewards."""
        rewards = np.stack([self._reward(column) for column in scores.T], axis=1)
        # Scores may differ by a hundredth or by a half: one learning rate must suit both.
        spread = np.sqrt((self._rewards**2).mean(1, keepdims=True)) + 1e-6
        discounts = self._settings.discount ** np.arange(len(CHOICES))[::-1]
        taken = actions[..., None] == np.arange(ALLOWED.shape[1])
        importance = self.policy / np.maximum(self._behaviour(), 1e-12)
        credit = ((rewards / spread)[..., None, None] * taken).mean(1)
        credit *= importance * discounts[:, None]
        self._params, self._states, policy = _update(
            self._params, self._states, self._previous, credit.astype(np.float32), actions[:, -1]
        )
        self._previous, self.policy = actions[:, -1], np.asarray(policy, np.float64)
        return rewards

    def _reward(self, scores: np.ndarray) -> np.ndarray:
        """Each score less the bias-corrected moving average, which includes it."""
        forgetting = self._settings.forgetting
        self._average = forgetting * self._average + (1 - forgetting) * scores
        rewards = scores - self._average / (1 - forgetting ** (self._rewards.shape[1] + 1))
        self._rewards = np.column_stack([self._rewards, rewards])
        return rewards
