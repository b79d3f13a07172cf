from dataclasses import replace

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import bjax
from bjax.estimators import (
    LeakFreeKFold,
    RELMClassifier,
    ViewTransformer,
    WDBMClassifier,
    classifiers,
)

TINY_WDBM = {"trees": 4, "forests": 1, "scan_trees": 2, "max_layers": 1, "augment": False}
TINY_RELM = {"search": False, "final_steps": 2, "stacker_steps": 1, "inner_folds": 2}
NOT_FOR_SIGNALS = {
    "check_classifiers_train": "two samples, less their offset and gain, hold nothing to learn",
}


@parametrize_with_checks(
    [
        WDBMClassifier(settings=TINY_WDBM),
        RELMClassifier(settings=TINY_RELM | {"augment": False, "batch_size": 32}),
        ViewTransformer(),
    ],
    expected_failed_checks=lambda _: NOT_FOR_SIGNALS,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def windows(training):
    X = np.concatenate([r.signal.reshape(2, -1) for r in training])
    columns = (
        [getattr(r, name) for r in training] for name in ("label", "bearing_id", "speed_rpm")
    )
    return X, *(np.repeat(column, 2) for column in columns)


@pytest.mark.parametrize("kind", [WDBMClassifier, RELMClassifier])
def test_groups_and_speed_are_routed_through_a_search(kind, windows, small, monkeypatch):
    X, y, bearings, speeds = windows
    received, prepare = [], classifiers.training_set

    def spy(recordings, *args, **options):
        received.append({(r.bearing_id, r.speed_rpm) for r in recordings})
        return prepare(recordings, *args, **options)

    monkeypatch.setattr(classifiers, "training_set", spy)
    estimator = kind(12_000, settings=small[kind.method], random_state=0)
    grid = {f"{kind.__name__.lower()}__bearing": ["6205"]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(make_pipeline(estimator), grid, cv=GroupKFold(2), error_score="raise")
        search.fit(X, y, groups=bearings, speed_rpm=speeds)
    assert received[-1] == set(zip(bearings, speeds, strict=True))
    assert search.best_score_ > 0.8


def test_recordings_carry_their_speed_through_scorers_and_cross_val_predict(training, small):
    estimator, y = WDBMClassifier(settings=small["wdbm"], random_state=0), labels_of(training)
    answers = cross_val_predict(estimator, training, y, cv=LeakFreeKFold())
    scores = cross_val_score(estimator, training, y, cv=LeakFreeKFold(), scoring="accuracy")
    assert scores.mean() == pytest.approx(np.mean(answers == y))
    assert scores.mean() > 0.9


def labels_of(recordings):
    return np.array([r.label for r in recordings])


def test_a_scorer_that_passes_no_speed_on_gets_the_true_score(windows, small):
    X, y, bearings, speeds = windows
    estimator = WDBMClassifier(12_000, bearing="6205", settings=small["wdbm"], random_state=0)
    given = {"cv": GroupKFold(2), "params": {"groups": bearings, "speed_rpm": speeds}}
    with sklearn.config_context(enable_metadata_routing=True):
        true, scored = (
            cross_val_score(estimator, X, y, scoring=scoring, error_score="raise", **given)
            for scoring in (None, "accuracy")
        )
    np.testing.assert_array_equal(scored, true)


@pytest.mark.parametrize("hidden", ["in fit", "afterwards"])
def test_a_lost_speed_that_cannot_be_measured_is_refused(windows, hidden):
    X, _, _, speeds = windows
    if hidden == "in fit":  # The lines are another shaft's.
        views = ViewTransformer(12_000).fit(X, speed_rpm=1.2 * speeds)
    else:
        views = ViewTransformer(12_000).fit(X, speed_rpm=speeds)
        X = np.random.default_rng(0).normal(size=X.shape)
    with pytest.raises(bjax.InputError, match="give X as Recordings"):
        views.transform(X)
    assert np.isfinite(views.transform(X, speed_rpm=np.nan)).all()


def test_the_views_are_the_same_of_arrays_and_of_recordings(windows):
    X, _, _, speeds = windows
    views = ViewTransformer(12_000, bearing="6205").set_output(transform="pandas")
    frame = views.fit_transform(X, speed_rpm=speeds)
    recordings = [bjax.Recording(x, 12_000, speed_rpm=s) for x, s in zip(X, speeds, strict=True)]
    np.testing.assert_allclose(views.transform(recordings), frame, atol=1e-4)
    assert frame.columns.is_unique
    assert frame.columns[0].startswith("fault_lines:1:0:")


def test_a_pipeline_on_the_views_learns(training):
    pipeline = make_pipeline(ViewTransformer(), StandardScaler(), LogisticRegression())
    scores = cross_val_score(pipeline, training, labels_of(training), cv=LeakFreeKFold())
    assert scores.mean() > 0.8


def test_the_splitter_holds_out_bearings_of_recordings_and_groups_of_arrays(training):
    bearings, y = np.array([r.bearing_id for r in training]), labels_of(training)
    nameless = [replace(r, path=bjax.Recording.path) for r in training]
    for given in [(training,), (nameless,), (np.zeros((len(y), 3)), y, bearings)]:
        folds = list(LeakFreeKFold("bearing").split(*given))
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
        for train, test in folds:
            assert not set(bearings[train]) & set(bearings[test])
            assert set(y[train]) == set(y)


def test_the_splitter_leaves_out_training_windows_that_overlap_the_test(training):
    lone = training[::4]
    with pytest.raises(bjax.InputError, match="cut the recordings into windows"):
        next(LeakFreeKFold().split(lone))
    spans = [(i, start) for i in range(3) for start in range(0, 16_000, 1000)]
    windows = [lone[i].excerpt(start, start + 2000) for i, start in spans]
    for train, test in LeakFreeKFold(n_splits=3).split(windows):
        held = {
            (i, start + step) for i, start in np.take(spans, test, 0) for step in (-1000, 0, 1000)
        }
        assert {spans[row] for row in train} == set(spans) - held
