import numpy as np
import pytest
import sklearn
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import bjax
from bjax import RELMClassifier, WDBMClassifier

TINY_WDBM = {"trees": 4, "forests": 1, "scan_trees": 2, "max_layers": 1, "augment": False}
TINY_RELM = {"search": False, "final_steps": 2, "stacker_steps": 1, "inner_folds": 2}
NOT_FOR_SIGNALS = {
    "check_classifiers_train": "two samples, less their offset and gain, hold nothing to learn",
}


@parametrize_with_checks(
    [
        WDBMClassifier(settings=TINY_WDBM),
        RELMClassifier(settings=TINY_RELM | {"augment": False, "batch_size": 32}),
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
    received, prepare = [], bjax.estimators.training_set

    def spy(recordings, *args, **options):
        received.append({(r.path, r.speed_rpm) for r in recordings})
        return prepare(recordings, *args, **options)

    monkeypatch.setattr(bjax.estimators, "training_set", spy)
    estimator = kind(12_000, settings=small[kind.method], random_state=0)
    grid = {f"{kind.__name__.lower()}__bearing": ["6205"]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(make_pipeline(estimator), grid, cv=GroupKFold(2), error_score="raise")
        search.fit(X, y, groups=bearings, speed_rpm=speeds)
    assert received[-1] == set(zip(bearings, speeds, strict=True))
    assert search.best_score_ > 0.8
