import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bjax.relm.convolution import Cut, convolve, tile_taps

CUTS = (Cut(1, 2, 5), Cut(3, 3, 4))


@pytest.fixture(autouse=True)
def exact_products():
    with jax.default_matmul_precision("highest"):
        yield


@pytest.mark.parametrize("pool", [False, True])
@pytest.mark.parametrize("choice", range(len(CUTS)))
def test_values_and_gradients_are_those_of_a_plain_convolution(choice, pool):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2, 4, 6, 3), np.float32)
    kernel = rng.standard_normal((3, 3, 3, 5), np.float32)
    size, inputs, filters = CUTS[choice]

    def ours(x, kernel):
        return convolve(CUTS, pool, jnp.asarray(choice), x, tile_taps(kernel, size == 3))

    def plain(x, kernel):
        taps = slice(1, 2) if size == 1 else slice(None)
        variables = {"params": {"kernel": kernel[taps, taps, :inputs, :filters]}}
        y = nn.Conv(filters, (size, size), use_bias=False).apply(variables, x[..., :inputs])
        y = nn.max_pool(y, (2, 2), (2, 2)) if pool else y
        return jnp.pad(y, ((0, 0), (0, 0), (0, 0), (0, 5 - filters)))

    def with_gradients(function):
        y, pull = jax.vjp(function, x, kernel)
        return y, *pull(jnp.cos(y))

    results = (jax.jit(with_gradients, static_argnums=0)(each) for each in (ours, plain))
    for got, expected in zip(*results, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-4)


def test_of_equal_values_in_a_window_only_one_gets_the_gradient():
    taps = jnp.ones((4, 1, 1))
    gradient = jax.grad(lambda x: convolve((Cut(1, 1, 1),), True, jnp.asarray(0), x, taps).sum())
    assert sorted(jax.jit(gradient)(jnp.ones((1, 2, 2, 1))).ravel().tolist()) == [0, 0, 0, 1]
