from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bjax
from bjax.evaluation.folds import GROUPED_BY, deal_folds
from bjax.evaluation.splits import choose_split
from bjax.views.settings import ViewSettings

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
LENGTH = 3000


def numbered(rows):
    """Recordings whose samples are all different, from (label, bearing, condition) rows."""
    return [
        bjax.Recording(
            np.arange(i * LENGTH, (i + 1) * LENGTH, dtype=float),
            1000.0,
            path=f"r{i}",
            label=label,
            bearing_id=bearing and f"{label}{bearing}",
            operating_condition=condition,
        )
        for i, (label, bearing, condition) in enumerate(rows)
    ]


def samples(recordings):
    return np.concatenate([r.signal[0] for r in recordings])


group = st.sampled_from([None, "1", "2", "3"])


@quick
@given(st.lists(st.tuples(st.sampled_from("abc"), group, group), min_size=1, max_size=14))
def test_folds_share_no_sample_and_no_group_and_test_everything_once(rows):
    recordings = numbered(rows)
    folds = deal_folds(recordings, 4, block_seconds=1.0)
    np.testing.assert_array_equal(np.sort(samples(folds.pieces)), samples(recordings))
    for piece, origin, start in folds.parts:
        assert piece.signal[0, 0] == recordings[origin].signal[0, start]
    for number in range(len(folds)):
        train, test = folds.train_and_test(number)
        assert not np.isin(samples(test), samples(train)).any()
        for label, level in folds.levels.items():
            if level != "time":
                seen, unseen = (
                    {getattr(r, GROUPED_BY[level]) for r in side if r.label == label}
                    for side in (train, test)
                )
                assert not seen & unseen


@pytest.mark.parametrize(
    ("second", "expected"),
    [(("2", "x"), "bearing"), (("1", "y"), "condition"), (("1", "x"), "recording"), (None, "time")],
)
def test_auto_takes_the_strictest_split_that_the_data_allows(second, expected):
    rows = [(label, *groups) for label in "ab" for groups in (("1", "x"), second) if groups]
    assert choose_split(numbered(rows), "auto", ViewSettings(), 0).name == expected


def test_a_class_with_one_bearing_is_split_the_next_way_and_says_so():
    rows = [("ok", "1", "x"), ("ok", "1", "y"), ("bad", "1", "x"), ("bad", "2", "x")]
    split = choose_split(numbered(rows), "auto", ViewSettings(), 0)
    assert split.folds.levels == {"bad": "bearing", "ok": "condition"}
    assert "for ok: whole operating conditions" in split.description


def test_a_split_that_the_data_cannot_give_is_refused():
    with pytest.raises(bjax.InputError, match='use `split="time"`'):
        choose_split(numbered([("a", "1", "x"), ("b", "1", "x")]), "bearing", ViewSettings(), 0)


def test_shuffled_labels_score_at_chance_unless_the_split_leaks(small):
    labels = np.random.default_rng(0).permutation(np.arange(32) % 2)
    recordings = [
        replace(bjax.simulate(bearing=i, seconds=1.5, fs=4000), label=str(label))
        for i, label in enumerate(labels)
    ]
    options = small["wdbm"] | {"augment": False, "trees": 32, "fewest_windows": 100}
    honest = bjax.evaluate(recordings, split="recording", **options)
    leaky = bjax.evaluate(recordings, split="random", folds=1, **options)
    assert honest["accuracy"] < 0.68
    assert leaky["accuracy"] > 0.8
    assert (honest["beats_chance"], leaky["beats_chance"]) == (False, True)
    assert "no better than chance" in honest["warnings"][0]
    assert (honest["leaky"], leaky["leaky"]) == (False, True)


def test_shortcuts_are_named(training, small):
    loud = [
        replace(r, signal=r.signal * 100, fs=12_500.0) if r.label == "outer" else r
        for r in training
        if r.label != "inner"
    ]
    result = bjax.evaluate(loud, folds=1, **small["wdbm"])
    assert [warning.split(" alone")[0] for warning in result["warnings"]] == [
        "RMS",
        "The sample rate",
    ]
