import json
import pickle
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bjax
from bjax.training import fault_types
from bjax.training.verdict_scores import VerdictTally

QUICK = {"augment": False, "fewest_windows": 8, "jobs": 1}
TREES = ExtraTreesClassifier(10)


@pytest.fixture(scope="module")
def result(training):
    return bjax.evaluate(training, TREES, **QUICK)


@pytest.fixture(scope="module")
def unseen():
    faults = ("normal", "inner", "outer")
    return [bjax.simulate(fault, bearing=20 + i, seconds=1.5) for i, fault in enumerate(faults)]


def test_the_result_is_a_dict_and_a_frame_that_agree(result):
    assert json.loads(json.dumps(result)) == result
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert (frame.label == frame.predicted).mean() == result["accuracy"] > 0.8
    assert (frame.label == frame.baseline).mean() == result["baseline"]["accuracy"]
    parts = frame.drop_duplicates("path")
    assert (parts.label == parts.verdict).mean() == result["verdicts"]["right"]
    np.testing.assert_allclose(frame.filter(regex="^p_").sum(axis=1), 1, atol=1e-6)
    assert result.to_frame("class").loc["inner", "count"] == (frame.label == "inner").sum()
    assert list(result.to_frame("fold").accuracy) == [f["accuracy"] for f in result["by_fold"]]


def test_windows_are_placed_in_the_whole_recording(training):
    frame = bjax.evaluate(training[::4], TREES, **QUICK).to_frame()
    assert set(frame.groupby("path").end_s.max()) == {1.5}
    assert not frame.duplicated(["path", "start_s"]).any()


def test_a_classifier_that_learns_nothing_scores_at_chance_and_is_told_so(training):
    result = bjax.evaluate(training, DummyClassifier(), **QUICK)
    assert result["accuracy"] == pytest.approx(1 / 3)
    assert result["verdicts"]["best_guess"] == pytest.approx(1 / 3)
    assert result["baseline"]["accuracy"] > 0.8
    assert "no better than chance" in result["warnings"][0]


def test_no_held_out_row_reaches_the_classifier(training):
    class Memoriser(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.rows_ = {row.tobytes() for row in X}
            return self

        def predict(self, X):
            assert not self.rows_ & {row.tobytes() for row in X}
            return np.zeros(len(X), int)

    assert bjax.evaluate(training, Memoriser(), folds=1, **QUICK)["method"] == "Memoriser"


def test_labels_get_their_meaning_from_the_training_side_alone(training, monkeypatch):
    spy = Mock(wraps=bjax.inspect)
    monkeypatch.setattr(fault_types, "inspect", spy)
    coded = [replace(r, label=r.label[1]) for r in training]
    result = bjax.evaluate(coded, TREES, folds=1, **QUICK)
    inspected = {call.args[0].path for call in spy.call_args_list}
    assert inspected
    assert not inspected & set(result["by_recording"])


def test_an_own_model_diagnoses_and_says_that_it_cannot_be_saved(training, unseen, tmp_path):
    pipeline = make_pipeline(StandardScaler(), RidgeClassifier())  # No probabilities, and no NaN.
    model = bjax.train(training, pipeline, fewest_windows=4, jobs=1)
    assert model.diagnose(unseen[2]).verdict == "outer"
    assert model.identity.startswith("RidgeClassifier-")
    assert not hasattr(pipeline[-1], "coef_")
    with pytest.raises(bjax.InputError, match="save"):
        model.save(tmp_path / "model.bjax")
    assert not list(tmp_path.iterdir())


def test_the_seed_fixes_an_own_model(training):
    first, again, other = (bjax.train(training, TREES, seed=s, **QUICK).identity for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("method", [Ridge(), ExtraTreesClassifier, None, bjax.WDBMClassifier()])
def test_what_is_no_classifier_of_views_is_refused(training, method):
    with pytest.raises(bjax.InputError, match="'wdbm'"):
        bjax.evaluate(training, method)


def test_test_data_are_scored_by_the_model_of_all_the_training_data(training, unseen):
    test = [
        replace(r, label=x) for r, x in zip(unseen, ["Normal", "IR007", "cracked"], strict=True)
    ]
    result = bjax.evaluate(training, TREES, test=test, **QUICK)
    assert result.model.identity == bjax.train(training, TREES, **QUICK).identity
    assert list(result["by_recording"]) == [r.path for r in test]
    assert result["labels"] == ["cracked", "inner", "normal", "outer"]
    assert "IR007 as inner" in result["notes"][0]
    assert result["by_class"]["cracked"]["recall"] == 0
    assert any("Training has no cracked" in warning for warning in result["warnings"])


def test_test_data_that_share_a_signal_or_no_label_are_refused(training, unseen):
    clip = replace(training[5].excerpt(7001, 12_000), path="clip")
    with pytest.raises(bjax.InputError, match=f"clip: shares its signal with {training[5].path}"):
        bjax.evaluate(training, test=[*unseen, clip])
    with pytest.raises(bjax.InputError, match="name the classes alike"):
        bjax.evaluate(training, test=[replace(unseen[0], label="x")])
    with pytest.raises(bjax.InputError, match="takes the place of a split"):
        bjax.evaluate(training, test=unseen, split="time")


@pytest.mark.parametrize(
    ("label", "verdict", "outcomes"),
    [
        ("small", "small", "answered right best_guess"),
        ("Small ", "unknown", "best_guess"),
        ("large", "small", "answered wrong"),
        ("large", "bearing_fault", "answered partly_right"),
        ("OR021", "large", "answered partly_right"),
        ("healthy", "ok", "answered right"),
        ("ok", "bearing_fault", "answered wrong"),
        ("large", "ok", "answered wrong missed"),
        ("large", "stopped", "answered wrong missed"),
    ],
)
def test_each_verdict_counts_for_what_it_tells_the_user(label, verdict, outcomes):
    tally = VerdictTally()
    types = {"ok": ["normal"], "small": ["outer"], "large": ["outer"]}
    tally.add(label, verdict, {"ok": 0.1, "small": 0.7, "large": 0.2}, types)
    assert {name for name, share in tally.scores().items() if share} == {"count", *outcomes.split()}


@pytest.mark.parametrize(("step", "leaky"), [(2000, False), (300, True)])
def test_clips_that_overlap_are_kept_apart_or_called_leaky(training, step, leaky):
    clips = [
        replace(r.excerpt(start, start + 4000), path=f"{r.label}{start}")
        for r in training[:8:4]
        for start in range(0, 8 * step, step)
    ]
    result = bjax.evaluate(clips, TREES, folds=1, **QUICK)
    assert (result["leaky"], bool(result["left_out"])) == (leaky, not leaky)
    assert any("clips that overlap" in warning for warning in result["warnings"])
