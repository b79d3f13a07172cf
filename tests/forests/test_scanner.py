import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import block_diag

from forest_numba import MultiGrainedScanner
from forest_numba.alignment import align
from forest_numba.overlap import merge_rows


def scanner(*sizes, **settings):
    return MultiGrainedScanner(sizes, **{"n_estimators": 4, "random_state": 0} | settings)


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("hop", [1, 3, 18, 20])
@pytest.mark.parametrize(("step", "pool"), [(1, 1), (3, 2), (2, None), (7, 50)])
def test_transform_matches_a_plain_scan(naive_shares, hop, step, pool):
    X = sliding_window_view(noise(2, 200), 20, axis=1).transpose(1, 0, 2)[::hop][:9]
    model = scanner(3, 8, step=step, pool=pool).fit(X, np.arange(9) % 3)
    expected = []
    for size, forests in zip((3, 8), model.scan_.forests, strict=True):
        starts = range(0, 20 - size + 1, step)
        patches = np.array([row[:, at : at + size].T.ravel() for row in X for at in starts])
        votes = [np.tensordot(f.weights, naive_shares(f, patches), 1) for f in forests]
        votes = np.hstack(votes).reshape(9, len(starts), -1)
        segments = min(pool or len(starts), len(starts))
        bounds = np.arange(segments + 1) * len(starts) // segments
        expected += [part.mean(axis=1) for part in np.split(votes, bounds[1:-1], axis=1)]
    out = model.transform(X)
    np.testing.assert_allclose(out, np.hstack(expected), atol=1e-6)
    np.testing.assert_array_equal(out, np.vstack([model.transform(row[None]) for row in X]))
    assert len(model.get_feature_names_out()) == out.shape[1]


def test_shifted_rows_are_merged():
    signal = noise(100)
    rows = sliding_window_view(signal, 10)[[0, 2, 2, 10, 13, 50]]
    merged, starts = merge_rows(rows, unit=2)
    assert starts.tolist() == [0, 2, 2, 10, 20, 30]
    np.testing.assert_array_equal(sliding_window_view(merged, 10)[starts], rows)


def test_a_strided_view_is_never_copied_whole():
    X = sliding_window_view(noise(22_047), 2048)
    y, model = np.arange(len(X)) // 10_000, scanner(4, max_patches=500)
    model.fit_transform(X[::1000], y[::1000])
    tracemalloc.start()
    model.fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10


def test_pooled_vectors_tell_textures_apart():
    y = np.arange(60) % 2
    X = noise(60, 201)
    X = np.where(y[:, None], X[:, 1:] + X[:, :-1], X[:, 1:] - X[:, :-1])
    out = scanner(4, n_estimators=20).fit_transform(X, y).reshape(60, 2, 2)
    np.testing.assert_array_equal(out.argmax(axis=2), np.c_[y, y])


def test_class_vectors_are_out_of_fold_by_group():
    groups = np.repeat(np.arange(100), 3)
    X, y, model = noise(100, 12)[groups], groups % 2, scanner(6, min_samples_split=2)

    def accuracy(out):
        return np.mean(out[:, :2].argmax(axis=1) == y)

    assert accuracy(model.fit_transform(X, y, groups=groups)) < 0.65
    assert accuracy(model.transform(X)) > 0.95


def test_a_folds_class_shares_do_not_show_in_its_vectors():
    y, rows = np.repeat([0, 1, 0, 1], [30, 10, 10, 30]), np.arange(80)
    model = scanner(2, n_estimators=30, cv=[(rows[40:], rows[:40]), (rows[:40], rows[40:])])
    np.testing.assert_allclose(model.fit_transform(noise(80, 200), y), 0.5, atol=0.05)


def test_a_class_of_one_group_is_scanned_by_the_final_forests():
    X, y = noise(30, 16), np.arange(30) % 3
    model = scanner(4)
    out = model.fit_transform(X, y, groups=np.where(y == 0, -1, np.arange(30)))
    np.testing.assert_array_equal(out[y == 0], model.transform(X[y == 0]))


def test_wrong_shapes_are_refused():
    X, y = noise(6, 2, 10), np.arange(6) % 2
    for sizes in [(11,), (0,), (2.5,), ()]:
        with pytest.raises(ValueError, match="window_sizes"):
            scanner(*sizes).fit(X, y)
    with pytest.raises(ValueError, match=r"\(2, 10\) is expected"):
        scanner(4).fit(X, y).transform(X[:, :, :9])


def test_alignment_undoes_an_affine_difference_between_scans():
    rng = np.random.default_rng(0)
    scanner = MultiGrainedScanner([2, 3], pool=2, n_estimators=2)
    scan = scanner.fit(rng.random((9, 8)), np.arange(9) % 2).scan_
    own = rng.random((60, scan.n_outputs))
    mixing = block_diag(*np.repeat(rng.normal(size=(2, 4, 4)), 2, axis=0))
    other = own @ mixing + 0.3
    np.testing.assert_allclose(align(scan, own[50:], own[:50], other[:50]), other[50:], atol=1e-3)
