import json
from dataclasses import replace

import numpy as np
import pytest

from bjax.errors import InputError
from bjax.relm.ensemble import Ensemble
from bjax.relm.fitting import fit_ensemble
from bjax.relm.settings import RELMSettings
from bjax.relm.space import FIXED


@pytest.fixture(scope="module")
def fit(draw, folds, settings):
    def fit(images=None, labels=None, folds=folds, search=False, **options):
        drawn = draw(180, 0)
        images, labels = (
            drawn[0] if images is None else images,
            drawn[1] if labels is None else labels,
        )
        changed = replace(settings, search=search)
        return fit_ensemble(images, labels, 3, folds, changed, seed=0, **options)

    return fit


@pytest.fixture(scope="module")
def ensemble(fit):
    return fit(search=True)


def test_it_tells_where_a_value_is(ensemble, draw):
    images, labels = draw(300, 1)
    proba = ensemble.predict_proba(images)
    assert (proba.argmax(1) == labels).mean() > 0.95
    np.testing.assert_allclose(proba.sum(1), 1)
    assert ensemble.base_proba(images).shape == (4, 300, 3)
    np.testing.assert_allclose(ensemble.predict_proba(images[-1:]), proba[-1:], atol=1e-6)


def test_a_refit_leaves_one_child_a_learner(ensemble):
    assert [len(children) for children in ensemble.learners] == [1] * 4


def test_the_summary_shows_each_search_and_its_winner(ensemble):
    learners = json.loads(json.dumps(ensemble.summary))["learners"]
    assert [each["optimiser"] for each in learners] == ["Adam", "RMSProp", "AdaDelta", "SGD"]
    for learner in learners:
        best = max(learner["trials"], key=lambda trial: trial["score"])
        assert len(learner["trials"]) == 4
        assert learner["architecture"] == best["architecture"]


def test_given_architectures_skip_the_search_and_give_the_same_model(ensemble, fit):
    again = fit(search=True, architectures=ensemble.architectures)
    assert again.summary["learners"][0]["trials"] == []
    np.testing.assert_equal(again.to_arrays(), ensemble.to_arrays())


def test_out_of_fold_probabilities_of_random_labels_are_at_chance(draw, folds, settings):
    images, labels = draw(180, 0)[0], np.random.default_rng(5).integers(3, size=180)
    memorising = replace(settings, search=False, refit=False, input_noise=0.3)
    ensemble = fit_ensemble(images, labels, 3, folds, memorising, seed=0)
    assert ensemble.architectures == [FIXED] * 4
    assert (ensemble.base_proba(images).mean(0).argmax(1) == labels).mean() > 0.6
    assert (ensemble.oof_proba.argmax(1) == labels).mean() < 0.45
    assert [len(children) for children in ensemble.learners] == [len(folds)] * 4


def test_a_fold_that_lacks_a_class_does_not_teach_the_stacker_a_wrong_answer(fit, draw):
    _, labels = draw(180, 0)
    held = (labels == 2) | (np.arange(180) % 2 == 0)
    sides = np.flatnonzero(held), np.flatnonzero(~held)
    images, labels = draw(300, 1)
    assert (fit(folds=[sides, sides[::-1]]).predict_proba(images).argmax(1) == labels).mean() > 0.9


def test_constant_pixels_and_units_do_not_matter(fit, draw):
    images, _ = draw(180, 0)
    images[:, 0] = 0.1
    plain, scaled = (fit(each).predict_proba(each) for each in (images, images * 1024))
    np.testing.assert_allclose(plain, scaled, atol=1e-4)


def test_arrays_hold_the_whole_model_without_padding(ensemble, draw):
    images, _ = draw(20, 1)
    arrays = ensemble.to_arrays()
    kernel, filters = ensemble.architectures[1][0]
    assert arrays["learner1.kernel0"].shape[1:] == (kernel, kernel, 2, filters)
    loaded = Ensemble.from_arrays(arrays)
    np.testing.assert_array_equal(loaded.predict_proba(images), ensemble.predict_proba(images))


def test_each_damaged_array_is_refused(ensemble):
    arrays = ensemble.to_arrays()
    for name, array in arrays.items():
        damaged = [array[None], array.astype(np.int8)]
        damaged += [array * np.nan] if array.dtype.kind == "f" else []
        damaged += [array[..., 1:]] if array.ndim else []
        for value in damaged:
            with pytest.raises(ValueError, match="RELM's array"):
                Ensemble.from_arrays(arrays | {name: value})
        with pytest.raises(ValueError, match="missing"):
            Ensemble.from_arrays({key: arrays[key] for key in arrays if key != name})


@pytest.mark.parametrize("name", ["scale", "stacker_share", "poolings", "architectures"])
def test_values_out_of_range_are_refused(ensemble, name):
    arrays = ensemble.to_arrays()
    with pytest.raises(ValueError, match=r"out of range|an architecture is"):
        Ensemble.from_arrays(arrays | {name: np.full_like(arrays[name], -1)})


def test_folds_must_validate_each_row_once(fit, folds):
    with pytest.raises(ValueError, match="exactly one"):
        fit(folds=[folds[0], folds[0]])


@pytest.mark.parametrize(
    "change", [{"trials": 0}, {"time_budget": -1}, {"exploration": 2}, {"poolings": 5}]
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(InputError, match=next(iter(change))):
        RELMSettings(**change)
