import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from bjax.model.guide import Guide, _softmax_regression


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_regression_matches_scikit_learn():
    labels = np.repeat([0, 1, 2], [20, 60, 120])
    x = np.random.default_rng(0).normal(size=(200, 5)) + np.eye(5)[labels]
    weights = _softmax_regression(x, labels, ridge=0.01)
    peer = LogisticRegression(C=100 / len(x), class_weight="balanced").fit(x, labels)
    got = softmax(x @ weights[:-1] + weights[-1], axis=1)
    np.testing.assert_allclose(got, peer.predict_proba(x), atol=2e-3)


def test_levels_grade_sound_states_and_leave_the_chance_of_damage_alone():
    labels = np.repeat([0, 1, 2], 50)
    levels = np.random.default_rng(0).normal(0, 0.05, (150, 2, 8))
    levels[:, 1, 4] += 1 + np.array([0, 5, 0.4])[labels]  # The damaged class shakes most.
    guide = Guide.fit({"levels": levels}, labels, np.array([True, False, True]))
    levels[0] = np.nan
    steered = guide.steer(np.full((150, 3), [0.4, 0.2, 0.4]), {"levels": levels}, np.zeros(150))
    np.testing.assert_allclose(steered[0], [0.4, 0.2, 0.4])
    np.testing.assert_allclose(steered[:, 1], 0.2)
    np.testing.assert_allclose(steered.sum(axis=1), 1)
    assert (steered.argmax(axis=1) == labels)[labels != 1].all()
