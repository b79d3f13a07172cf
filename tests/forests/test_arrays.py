"""The saved format, and files that lie."""

import contextlib

import numpy as np
import pytest

from forest_numba import CascadeForestClassifier, MultiGrainedScanner
from forest_numba.cascade import Cascade


@pytest.fixture(scope="module", params=["predict_proba", "transform"])
def saved(request, make_table):
    """A model's arrays, a function that loads and uses arrays, and the model's own output."""
    X, y = make_table(200)
    settings = {"n_estimators": 3, "min_samples_split": 12, "random_state": 0}
    if request.param == "transform":
        model = MultiGrainedScanner((2, 3), pool=2, **settings).fit(X, y).scan_
    else:
        model = CascadeForestClassifier(min_layers=2, screening=True, **settings).fit(X, y).cascade_

    def use(arrays):
        return getattr(type(model).from_arrays(arrays), request.param)(X)

    return model.to_arrays(), use, getattr(model, request.param)(X)


def stump(**changes):
    """One tree, written as docs/forests.md describes: feature 1 above 0.5 is class 1."""
    arrays = {
        "n_features": 2,
        "exit_confidences": [],
        "forest_trees": [1],
        "forest_mixed_leaves": [1],
        "tree_nodes": [3],
        "tree_weights": [1.0],
        "nodes": [1, -3, -2],
        "thresholds": [0.5],
        "mixed_leaves": [[0.75, 0.25]],
    }
    return {name: np.array(value) for name, value in (arrays | changes).items()}


def test_the_documented_format():
    proba = Cascade.from_arrays(stump()).predict_proba([[9, 0.5], [0, 0.6]])
    np.testing.assert_array_equal(proba, [[0.75, 0.25], [0, 1]])


def test_a_round_trip_is_exact(saved):
    arrays, use, expected = saved
    np.testing.assert_array_equal(use(arrays), expected)
    assert all(array.dtype.kind in "if" for array in arrays.values())


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"nodes": [2, -1, -2]}, "feature out of range"),
        ({"nodes": [1, -4, -2]}, "leaf that does not exist"),
        ({"nodes": [-1, 1, -2]}, "do not form trees"),
        ({"nodes": [1, 1, -2], "thresholds": [0.0, 0.0]}, "do not form trees"),
        ({"nodes": [2**32 + 1, -1, -2]}, "out of range"),
        ({"nodes": [1.0, -1, -2]}, "wrong type"),
        ({"thresholds": [np.nan]}, "not finite"),
        ({"thresholds": []}, "wrong length"),
        ({"tree_nodes": [5]}, "wrong length"),
        ({"tree_weights": [0.0]}, "sum to 1"),
        ({"mixed_leaves": [[2.0, -1.0]]}, "sum to 1"),
        ({"exit_confidences": [0.5]}, "fill the layers"),
        ({"n_features": [2]}, "wrong shape"),
    ],
)
def test_each_fault_is_named(changes, fault):
    with pytest.raises(ValueError, match=fault):
        Cascade.from_arrays(stump(**changes))


def test_every_array_is_needed(saved):
    arrays, use, _ = saved
    for name in arrays:
        with pytest.raises(ValueError, match=f"{name} is missing"):
            use({key: array for key, array in arrays.items() if key != name})


def test_damaged_arrays_are_refused_or_give_probabilities(saved):
    arrays, use, _ = saved
    rng, accepted = np.random.default_rng(0), 0
    values = [0, 1, 2, 7, -1, -2, -9, 300, 2**31 - 1, -(2**31), 2**62]
    for name in rng.choice(list(arrays), 600):
        array = arrays[name].astype(arrays[name].dtype.kind + "8")
        if array.ndim and rng.random() < 0.2:
            array = array[rng.integers(len(array), size=len(array) + rng.integers(-1, 2))]
        else:
            array.flat[rng.integers(array.size)] = rng.choice(values)
        with contextlib.suppress(ValueError):
            out = use(arrays | {name: array})
            assert 0 <= out.min() <= out.max() <= 1.001
            accepted += 1
    assert 0 < accepted < 300
