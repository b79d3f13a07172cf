import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from bjax.model.guide import _softmax_regression


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_regression_matches_scikit_learn():
    labels = np.repeat([0, 1, 2], [20, 60, 120])
    x = np.random.default_rng(0).normal(size=(200, 5)) + np.eye(5)[labels]
    weights = _softmax_regression(x, labels, ridge=0.01)
    peer = LogisticRegression(C=100 / len(x), class_weight="balanced").fit(x, labels)
    got = softmax(x @ weights[:-1] + weights[-1], axis=1)
    np.testing.assert_allclose(got, peer.predict_proba(x), atol=2e-3)
