"""What all the estimators promise."""

import pickle

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from forest_numba import (
    CascadeForestClassifier,
    MultiGrainedScanner,
    WeightedCompletelyRandomForestClassifier,
    WeightedRandomForestClassifier,
)

RANDOM = WeightedRandomForestClassifier(30, random_state=0)
COMPLETELY_RANDOM = WeightedCompletelyRandomForestClassifier(30, random_state=0)
CASCADE = CascadeForestClassifier(
    15, n_random_forests=1, n_completely_random_forests=1, max_layers=2, random_state=0
)
SCANNER = MultiGrainedScanner((1,), n_estimators=5, random_state=0)
CLASSIFIERS = [RANDOM, COMPLETELY_RANDOM, CASCADE]
every_classifier = pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda m: type(m).__name__)
every_estimator = pytest.mark.parametrize(
    "model", [*CLASSIFIERS, SCANNER], ids=lambda m: type(m).__name__
)
every_weighting = pytest.mark.parametrize("weighting", ["accuracy", "uniform", "simplex"])


def output(model, X):
    return model.transform(X) if hasattr(model, "transform") else model.predict_proba(X)


def checks_that_cannot_hold(estimator):
    reasons = {
        "check_sample_weight_equivalence_on_dense_data": "weights and copies draw different bags"
    }
    if isinstance(estimator, MultiGrainedScanner):
        for check in ("general", "data_not_an_array"):
            reasons[f"check_transformer_{check}"] = "fit_transform is out of fold"
    return reasons


@parametrize_with_checks(
    [*CLASSIFIERS, SCANNER], expected_failed_checks=checks_that_cannot_hold, xfail_strict=True
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        (RANDOM, RandomForestClassifier(30)),
        (COMPLETELY_RANDOM, ExtraTreesClassifier(30, max_features=1)),
    ],
)
def test_accuracy_matches_scikit_learn(model, peer):
    X, y = load_digits(return_X_y=True)

    def score(forest):
        seeded = (clone(forest).set_params(random_state=seed) for seed in range(5))
        return np.mean([each.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) for each in seeded])

    assert score(model) > score(peer) - 0.01


@every_estimator
@every_weighting
def test_results_do_not_depend_on_threads(make_table, model, weighting):
    X, y = make_table(1300, 40)
    one, *others = (
        output(clone(model).set_params(n_estimators=60, weighting=weighting, n_jobs=n).fit(X, y), X)
        for n in (1, 3)
    )
    np.testing.assert_array_equal(one, *others)


@every_estimator
def test_the_seed_matters_and_pickling_does_not(make_table, model):
    X, y = make_table()
    first, second = (clone(model).set_params(random_state=seed).fit(X, y) for seed in (0, 1))
    assert not np.array_equal(output(first, X + 1), output(second, X + 1))
    np.testing.assert_array_equal(output(pickle.loads(pickle.dumps(first)), X), output(first, X))


@every_classifier
@pytest.mark.parametrize("names", [[7, 3, 100], [-5, -1, 2], ["outer", "ball", "inner"]])
def test_labels_of_any_kind(make_table, model, names):
    X, y = make_table(spread=0.1)
    y = np.array(names)[y]
    np.testing.assert_array_equal(clone(model).fit(X, y).predict(X), y)


@every_estimator
@every_weighting
@pytest.mark.parametrize("case", ["constant", "one class", "lone row", "two rows", "huge"])
def test_awkward_tables_give_probabilities(make_table, model, weighting, case):
    X, y = make_table(40)
    X, y = {
        "constant": (np.ones_like(X), y),
        "one class": (X, np.zeros_like(y)),
        "lone row": (X, np.r_[9, y[1:]]),
        "two rows": (X[:2], np.array([0, 1])),
        "huge": (np.sign(X) * np.finfo(np.float32).max, y),
    }[case]
    model = clone(model).set_params(weighting=weighting).fit(X, y)
    proba = output(model, X).reshape(len(X), -1, len(set(y)))
    assert proba.min() >= 0
    np.testing.assert_allclose(proba.sum(axis=2), 1, atol=1e-5)


@every_estimator
@pytest.mark.parametrize("bad", [np.nan, -np.inf, 1e300])
def test_values_that_are_not_finite_are_refused(make_table, model, bad):
    X, y = make_table()
    spoilt = X.astype(float)
    spoilt[-1, -1] = bad
    with pytest.raises(ValueError, match="NaN, infinity or a value too large"):
        clone(model).fit(spoilt, y)
    with pytest.raises(ValueError, match="NaN, infinity or a value too large"):
        output(clone(model).fit(X, y), spoilt)


@every_classifier
def test_balanced_weights_find_more_of_a_rare_class(make_table, model):
    X, y = make_table(4000, 2, 2, spread=2.5)
    keep = (y == 0) | (np.arange(len(y)) % 15 == 0)
    X_test, y_test = make_table(1000, 2, 2, seed=1, spread=2.5)
    plain, balanced = (
        clone(model).set_params(class_weight=weight).fit(X[keep], y[keep]).predict(X_test)
        for weight in (None, "balanced")
    )
    assert balanced[y_test == 1].mean() > plain[y_test == 1].mean() + 0.05


@every_classifier
def test_rows_without_weight_teach_nothing(make_table, model):
    X, y = make_table()
    fitted = clone(model).fit(X, y, sample_weight=y != 2)
    assert not fitted.predict_proba(X)[:, 2].any()


@every_classifier
def test_importances_point_at_the_informative_features(make_table, model):
    importances = clone(model).fit(*make_table(600, 40, spread=0.5)).feature_importances_
    assert set(np.argsort(importances)[-2:]) == {0, 1}
    assert importances.shape == (40,)
    assert importances.sum() == pytest.approx(1)


@pytest.mark.parametrize("weighting", ["accuracy", "simplex"])
@pytest.mark.parametrize("model", [RANDOM, COMPLETELY_RANDOM])
def test_trees_that_generalise_better_weigh_more(make_table, naive_shares, model, weighting):
    fitted = clone(model).set_params(weighting=weighting, n_estimators=60)
    forest = fitted.fit(*make_table(1000, 150, spread=0.5)).forest_
    X, y = make_table(300, 150, seed=1, spread=0.5)
    accuracies = (naive_shares(forest, X).argmax(axis=2) == y).mean(axis=1)
    assert np.corrcoef(forest.weights, accuracies)[0, 1] > 0.3


def test_a_search_routes_groups_to_the_inner_folds(make_table):
    X, y = make_table(120)
    groups, seen = np.arange(120) // 10, []

    class Recording(GroupKFold):
        def split(self, X, y=None, groups=None):
            seen.append(len(set(groups)))
            return super().split(X, y, groups)

    steps = (clone(step).set_params(cv=Recording(2)) for step in (SCANNER, CASCADE))
    grid = {"multigrainedscanner__pool": [1, None]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(make_pipeline(*steps), grid, cv=GroupKFold(2))
        search.fit(X, y, groups=groups)
    assert seen == [6] * 8 + [12] * 2
    assert search.best_params_ == {"multigrainedscanner__pool": None}


@pytest.mark.parametrize("side", [1, -1])
def test_a_rare_class_in_a_features_tail_is_found(side):
    rng = np.random.default_rng(2)
    X, new = rng.standard_normal((50_000, 20), np.float32), rng.standard_normal((500, 20))
    new[:, 0] = side * (3.35 + rng.exponential(0.3, len(new)))
    assert clone(RANDOM).fit(X, side * X[:, 0] > 3.3).predict(new).mean() > 0.95


@pytest.mark.parametrize(("wanted", "share"), [("log2", 4 / 30), (15, 0.5), (0.2, 0.2), (None, 1)])
def test_max_features_is_how_many_a_split_tries(wanted, share):
    X, y = np.random.default_rng(0).random((60, 30)), np.arange(60) % 2
    X[:, 5] = y
    model = WeightedRandomForestClassifier(1000, max_features=wanted, random_state=0).fit(X, y)
    assert np.mean(model.forest_.sizes == 3) == pytest.approx(share, abs=0.04)


@every_estimator
def test_every_setting_is_checked_and_described(make_table, model):
    for name in model.get_params():
        assert f"{name}:" in type(model).__doc__
        with pytest.raises(ValueError, match="seed" if name == "random_state" else name):
            clone(model).set_params(**{name: "nonsense"}).fit(*make_table(30))
