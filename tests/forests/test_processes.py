"""Threads, forks, interrupts and imports."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from forest_numba import CascadeForestClassifier, WeightedRandomForestClassifier, training
from forest_numba.parallel import count_threads, thread_map


def fit_and_predict(table):
    X, y = table
    model = CascadeForestClassifier(30, n_random_forests=1, max_layers=1, n_jobs=2, random_state=0)
    return model.fit(X, y).predict_proba(X)


def test_python_threads_share_nothing(make_table):
    tables = [make_table(seed=seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(fit_and_predict, tables))
    np.testing.assert_array_equal(together, list(map(fit_and_predict, tables)))


def run_python(code):
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_fits_the_same_forest():
    # In a new process, because other tests start JAX, which must not be forked.
    run_python("""
import multiprocessing, numpy as np
from forest_numba import WeightedRandomForestClassifier
X = np.random.default_rng(0).random((500, 5))
def fit():
    model = WeightedRandomForestClassifier(n_jobs=2, random_state=0)
    return model.fit(X, X[:, 0] > X[:, 1]).predict_proba(X)
before = fit()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert (pool.apply(fit) == before).all()
""")


def test_predicting_needs_no_scikit_learn(make_table, tmp_path):
    path = tmp_path / "model.npz"
    np.savez(path, **CascadeForestClassifier(2).fit(*make_table()).cascade_.to_arrays())
    run_python(f"""
import sys, numpy as np, forest_numba
assert "numba" not in sys.modules
import forest_numba.cascade, forest_numba.scanning
forest_numba.cascade.Cascade.from_arrays(np.load({str(path)!r})).predict_proba(np.zeros((1, 6)))
assert not {{"sklearn", "bjax", "jax", "pandas"}} & set(sys.modules)
""")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_ctrl_c_stops_a_fit_and_its_threads(make_table, monkeypatch, n_jobs):
    grow_trees, batches, threads = training.grow_trees, [], threading.active_count()

    def interrupting(*args):
        batches.append(token := object())
        if batches[0] is token:
            os.kill(os.getpid(), signal.SIGINT)
        return grow_trees(*args)

    monkeypatch.setattr(training, "grow_trees", interrupting)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            WeightedRandomForestClassifier(25_000, n_jobs=n_jobs).fit(*make_table(2000))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(batches) < 100  # of 1,000
    assert threading.active_count() <= threads + 1  # one may have been caught as it started


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        thread_map(lambda n: 1 / n, range(-50, 50), 3)


def test_n_jobs_counts_as_in_scikit_learn():
    assert [count_threads(n) for n in (None, 3, -10_000)] == [1, 3, 1]
    with pytest.raises(ValueError, match="n_jobs=0"):
        count_threads(0)
