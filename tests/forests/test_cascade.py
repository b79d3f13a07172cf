import numpy as np
import pytest
from sklearn.base import clone

from forest_numba import CascadeForestClassifier
from forest_numba.cascade import NO_EXIT
from forest_numba.estimators.cascade import exit_confidence
from forest_numba.estimators.folds import make_folds
from forest_numba.training import Targets


def cascade(**settings):
    small = {"n_random_forests": 1, "n_completely_random_forests": 1, "random_state": 0}
    return CascadeForestClassifier(20, **small | settings)


@pytest.mark.parametrize("refit", [True, False])
@pytest.mark.parametrize("screening", [True, False])
def test_prediction_matches_a_plain_cascade(make_table, naive_shares, refit, screening):
    model = cascade(min_layers=3, refit=refit, screening=screening).fit(*make_table(600))
    X, _ = make_table(100, seed=1)
    fitted, inputs, expected = model.cascade_, X, np.full((len(X), 3), np.nan)
    for layer, confidence in zip(fitted.layers, [*fitted.exit_confidences, 0], strict=True):
        vectors = [np.tensordot(f.weights, naive_shares(f, inputs), 1) for f in layer]
        mean = np.mean(vectors, axis=0)
        leaving = np.isnan(expected[:, 0]) & (mean.max(axis=1) >= confidence - 1e-9)
        expected[leaving] = mean[leaving]
        inputs = np.hstack([X, *vectors]).astype(np.float32)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-6)
    assert len(fitted.layers) >= 3
    assert (fitted.exit_confidences < NO_EXIT).any() == screening
    assert len(fitted.layers[0][0].sizes) == (20 if refit else 60)


@pytest.mark.parametrize("seed", range(3))
def test_growth_stops_after_the_best_layer(make_table, seed):
    X, y = make_table(features=30, seed=seed)
    model = cascade().fit(X, y)
    assert model.best_layer_ == model.layer_scores_.argmax() == len(model.layer_scores_) - 2
    assert len(model.cascade_.layers) == model.best_layer_ + 1
    assert np.mean(model.oof_proba_.argmax(axis=1) == y) == model.layer_scores_.max()


def test_a_second_layer_helps_where_the_first_is_diluted(make_table):
    X, y = make_table(600, 400, spread=0.8)
    X_test, y_test = make_table(600, 400, seed=1, spread=0.8)
    one, more = (cascade(max_layers=n).fit(X, y).score(X_test, y_test) for n in (1, 5))
    assert more > one + 0.02


@pytest.mark.parametrize("weighting", ["accuracy", "simplex"])
def test_near_copies_score_at_chance_only_when_grouped(weighting):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), 5)
    X = rng.normal(size=(200, 8))[groups] + rng.normal(scale=0.01, size=(1000, 8))
    y, model = groups % 4, cascade(min_layers=2, max_layers=2, weighting=weighting)
    assert model.fit(X, y).layer_scores_.min() > 0.9
    assert model.fit(X, y, groups=groups).layer_scores_.max() < 0.35


def test_a_folds_labels_do_not_reach_its_class_vectors(make_table):
    X, y = make_table()
    rows = np.arange(len(y))
    model = cascade(max_layers=1, cv=[(rows[120:], rows[:100]), (rows[:80], rows[100:])])
    before = model.fit(X, y).oof_proba_
    after = model.fit(X, np.r_[(y[:120] + 1) % 3, y[120:]]).oof_proba_
    np.testing.assert_array_equal(before[:100], after[:100])
    assert not np.array_equal(before[100:], after[100:])


def test_a_class_of_one_group_survives_later_layers(make_table):
    X, y = make_table(spread=0.7)
    groups = np.where(y == 0, -1, np.arange(len(y)))
    deep = cascade(min_layers=3, max_layers=3)
    models = [clone(deep).set_params(random_state=s).fit(X, y, groups=groups) for s in range(4)]
    assert not models[0].oof_proba_[y == 0, 0].any()
    X_test, y_test = make_table(seed=1, spread=0.7)
    assert np.mean([model.predict_proba(X_test[y_test == 0])[:, 0] for model in models]) > 0.9


def test_the_callback_counts_every_forest(make_table):
    calls = []
    cascade(min_layers=2, max_layers=2, callback=lambda *args: calls.append(args)).fit(
        *make_table()
    )
    assert calls == [(layer, done, 8) for layer in (0, 1) for done in range(1, 9)]


def test_rows_leave_only_above_the_errors():
    confidences = np.array([1, 0.9, 0.8, 0.8, 0.7, 0.6])
    proba = np.c_[confidences, 1 - confidences]
    assert exit_confidence(proba, np.array([0, 0, 0, 1, 0, 1]), np.ones(6)) == 0.9
    assert exit_confidence(proba, np.array([1, 0, 0, 0, 0, 0]), np.ones(6)) == NO_EXIT


def test_folds_keep_groups_whole_and_spread_each_class():
    groups = np.repeat(np.arange(12), np.arange(1, 13))
    targets = Targets(groups % 4, np.ones(len(groups)), 4)
    folds = make_folds(3, targets, groups.astype(str), np.random.default_rng(0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(targets.labels[test]) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        ([([0, 1], [2, 3])], None, "exactly one test set"),
        ([([0, 1, 2], [2, 3]), ([2, 3], [0, 1])], None, "its own test rows"),
        ([([4], [2, 3]), ([2], [0, 1])], None, "from 0 to 3"),
        (2, [1, 1, 1, 1], "two groups"),
        (2, [1, 2], "groups has shape"),
    ],
)
def test_bad_folds_are_refused(make_table, cv, groups, message):
    with pytest.raises(ValueError, match=message):
        cascade(cv=cv).fit(*make_table(4), groups=groups)
