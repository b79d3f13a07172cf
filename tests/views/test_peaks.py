"""The views' compiled readings beside naive ones."""

import numpy as np

from bjax.views.peaks import _WEIGHTS, HARMONICS, best_combs, highest_between, peak_near

CURVES = np.random.default_rng(0).random((3, 60), np.float32)


def test_a_peak_is_the_highest_nearby_and_never_outside_the_curve():
    places = np.random.default_rng(1).uniform(-5, 70, (2, 40, 3))
    points = np.clip(np.floor(places[..., None] + np.arange(-2, 3) + 0.5), 0, 59).astype(int)
    expected = CURVES[np.arange(3)[:, None], points].max(axis=-1)
    np.testing.assert_array_equal(peak_near(CURVES, places, 2), expected)


def test_each_row_tries_combs_in_its_own_range():
    levels = np.random.default_rng(1).random((3, 2, 60), np.float32)
    lowest, highest = np.array([2.0, 10.3, 55.0]), np.array([9.1, 20.0, 70.0])
    for row, found in enumerate(np.transpose(best_combs(levels, lowest, highest))):
        tried = np.arange(int(4 * lowest[row]), int(4 * highest[row]) + 2) / 4
        points = (np.outer(tried, HARMONICS) + 0.5).astype(int)
        scores = np.pad(levels[row], ((0, 0), (0, 300)))[:, points] @ _WEIGHTS
        both = scores.max(axis=0) + scores.mean(axis=0)
        best = scores[:, both.argmax()]
        expected = tried[both.argmax()], best.max(), best.mean(), both.max() - both.mean()
        np.testing.assert_allclose(found, expected, atol=1e-6)


def test_sections_may_be_empty_or_past_the_end():
    edges = np.outer([0.1, 0.11, 0.5, 0.9], [20, 50, 200])
    inside = (np.arange(60) > edges[:-1, :, None]) & (np.arange(60) <= edges[1:, :, None])
    np.testing.assert_array_equal(highest_between(CURVES, edges), (CURVES * inside).max(axis=-1))
