"""Each kernel against a naive version."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize

from forest_numba import WeightedCompletelyRandomForestClassifier, WeightedRandomForestClassifier
from forest_numba.bags import make_bag
from forest_numba.growing import COMPLETELY_RANDOM, NO_ROW, grow_trees
from forest_numba.scratch import LOWEST_CODE, Values
from forest_numba.simd import load, store
from forest_numba.tables import NO_TABLE, bin_table, transpose
from forest_numba.weighting import accuracy_weights, simplex_weights

FORESTS = [WeightedRandomForestClassifier, WeightedCompletelyRandomForestClassifier]
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
any_table = arrays(
    np.float32,
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
)


def grow(X, y, max_features, weights=None, n_trees=1, min_split=2):
    """Trees on every row once, or on weighted bootstraps."""
    rows, labels = np.arange(len(X)), y.astype(np.int32)
    bootstrap = weights is not None
    bag = make_bag(rows, labels, weights if bootstrap else np.ones(len(X)), bootstrap)
    if not bootstrap:
        bag = bag._replace(chances=np.ones(len(X)))
    table = bin_table(X, labels, np.random.default_rng(0), 1) if max_features else NO_TABLE
    values = Values(X.ravel(), X.shape[1], X.shape[1], 1)
    seeds = np.arange(n_trees, dtype=np.uint64)
    return table, grow_trees(values, table, bag, y.max() + 1, seeds, max_features, min_split, True)


def purity(y, right):
    return sum((np.bincount(side) ** 2).sum() / len(side) for side in (y[right], y[~right]))


def best_purity(y, column, thresholds):
    return max(purity(y, column > t) for t in thresholds if column.min() <= t < column.max())


@quick
@given(any_table)
def test_codes_count_the_edges_below_each_value(X):
    table = bin_table(X, np.zeros(len(X), int), np.random.default_rng(0), 1)
    codes = table.codes[: len(X) * len(table.features)].reshape(len(X), -1).astype(int)
    expected = (X[:, :, None] > table.edges).sum(axis=2)[:, table.features]
    np.testing.assert_array_equal(codes - LOWEST_CODE, expected)
    assert sorted(table.features[: X.shape[1]]) == list(range(X.shape[1]))


def test_transposing_in_tasks(make_table):
    X, _ = make_table(rows=1001, features=700)
    np.testing.assert_array_equal(transpose(X, 2), X.T)


@pytest.mark.parametrize(("rows", "classes"), [(9, 2), (70, 5), (1500, 2), (900, 40)])
def test_the_chosen_feature_is_cut_at_its_best_edge(make_table, rows, classes):
    X, y = make_table(rows, 40, classes)
    table, trees = grow(X, y, max_features=40, n_trees=3)
    for root in trees.nodes[np.cumsum(trees.sizes) - trees.sizes]:
        column, edges = X[:, root["feature"]], table.edges[root["feature"]]
        found = purity(y, column > root["threshold"])
        assert found == pytest.approx(best_purity(y, column, edges), rel=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_a_small_node_takes_the_best_split_of_all(make_table, seed):
    X, y = make_table(8, 20, 4, seed, spread=3)
    root = grow(X, y, max_features=20)[1].nodes[0]
    best = max(best_purity(y, column, column) for column in X.T)
    assert purity(y, X[:, root["feature"]] > root["threshold"]) == pytest.approx(best)


@pytest.mark.parametrize("features", [9, 100])
def test_each_feature_is_a_candidate_equally_often(features):
    rng = np.random.default_rng(0)
    y, X = np.arange(60) % 2, rng.random((60, features), np.float32)
    X[:, 5] = y
    trees = grow(X, y, max_features=3, n_trees=2000)[1]
    assert np.mean(trees.sizes == 3) == pytest.approx(3 / features, rel=0.3)


def test_a_gini_threshold_lies_in_the_middle_of_the_gap():
    X = np.r_[np.linspace(0, 1, 300), np.linspace(9, 10, 77)].astype(np.float32)[:, None]
    assert grow(X, (X[:, 0] > 5) * 1, 1)[1].nodes[0]["threshold"] == pytest.approx(5, abs=0.2)


def test_a_random_threshold_is_uniform_in_value():
    X, y = np.float32([[0], [0.01], [0.02], [8]]), np.array([0, 1, 0, 1])
    trees = grow(X, y, COMPLETELY_RANDOM, n_trees=2000)[1]
    thresholds = trees.nodes["threshold"][np.cumsum(trees.sizes) - trees.sizes]
    np.testing.assert_allclose(np.quantile(thresholds, [0.25, 0.5, 0.75]), [2, 4, 6], atol=0.3)


@pytest.mark.parametrize("max_features", [COMPLETELY_RANDOM, 2])
@quick
@given(X=any_table)
def test_trees_grow_until_a_leaf_is_pure_or_its_rows_are_equal(max_features, X):
    y = np.arange(len(X)) % 3
    trees = grow(X, y, min(max_features, X.shape[1]))[1]
    table = np.r_[np.eye(y.max() + 1), trees.mixed_leaves]
    for row, label in zip(X, y, strict=True):
        at = 0
        while (node := trees.nodes[at])["step"] > 0:
            at += node["step"] + (row[node["feature"]] > node["threshold"])
        twins = y[(row == X).all(axis=1)]
        assert table[-node["step"], label] == pytest.approx(np.mean(twins == label))


@pytest.mark.parametrize("max_features", [COMPLETELY_RANDOM, 2])
def test_gains_add_up_to_the_impurity_of_the_root(make_table, max_features):
    X, y = make_table()
    gains = grow(X, y, max_features, n_trees=3)[1].gains
    np.testing.assert_allclose(gains.sum(axis=1), len(y) - (np.bincount(y) ** 2).sum() / len(y))


def test_a_bootstrap_follows_the_weights_and_reports_the_rows_left_out():
    X, y, weights = np.zeros((20, 1), np.float32), np.arange(20), np.arange(1.0, 21)
    trees = grow(X, y, 1, weights, n_trees=3000)[1]
    np.testing.assert_allclose(trees.mixed_leaves.mean(axis=0), weights / weights.sum(), atol=0.004)
    for shares, unseen in zip(trees.mixed_leaves[:50], trees.unseen, strict=False):
        np.testing.assert_array_equal(unseen[unseen != NO_ROW], np.flatnonzero(shares == 0))


@pytest.mark.parametrize("kind", FORESTS)
@pytest.mark.parametrize("classes", [3, 17])
@pytest.mark.parametrize(("rows", "min_split"), [(60, 2), (330, 2), (2000, 2), (2000, 0.05)])
def test_votes_match_a_plain_walk(make_table, naive_shares, kind, classes, rows, min_split):
    model = kind(30, min_samples_split=min_split, random_state=0)
    forest = model.fit(*make_table(rows, classes=classes)).forest_
    X, _ = make_table(150, seed=1)
    proba = model.predict_proba(X)
    expected = np.tensordot(forest.weights, naive_shares(forest, X), 1)
    np.testing.assert_allclose(proba, expected, atol=1e-6)
    for few in (1, 5, 63):
        np.testing.assert_array_equal(model.predict_proba(X[:few]), proba[:few])


def test_accuracy_weights():
    np.testing.assert_allclose(
        accuracy_weights(np.array([0.9, 0.3, np.nan])), [1 / 2, 1 / 6, 1 / 3]
    )
    np.testing.assert_allclose(accuracy_weights(np.array([0, np.nan])), [0.5, 0.5])


def test_simplex_weights_match_a_general_solver():
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(3, size=80), rng.random(80)
    table = np.r_[np.eye(3), rng.dirichlet(np.ones(3), 4)]
    leaves = np.where(rng.random((6, 80)) < np.c_[0:0.8:6j], labels, rng.integers(7, size=(6, 80)))

    def loss(w):
        errors = np.tensordot(w, table[leaves], 1) - np.eye(3)[labels]
        return np.average((errors**2).sum(axis=1), weights=weights)

    on_simplex = {"type": "eq", "fun": lambda w: w.sum() - 1}
    best = minimize(loss, np.ones(6) / 6, bounds=[(0, 1)] * 6, constraints=on_simplex, tol=1e-12)
    np.testing.assert_allclose(simplex_weights(leaves, table, labels, weights), best.x, atol=1e-4)


@pytest.mark.parametrize(("read", "write"), [(5, 0), (-1, 0), (0, 5)])
def test_vectors_obey_bounds_checking(read, write):
    @numba.njit(boundscheck=True)
    def move(array, read, write):
        store(array, write, load(array, read, 4))

    array = np.arange(8.0)
    move(array, 4, 0)
    np.testing.assert_array_equal(array[:4], [4, 5, 6, 7])
    with pytest.raises(IndexError):
        move(array, read, write)
