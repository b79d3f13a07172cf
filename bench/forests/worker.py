"""One measurement in a process of its own: a JSON request as the argument, a JSON answer out."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.forests import learners

_ENOUGH_SECONDS = 0.3  # for the fastest of the calls to be one that nothing disturbed
_WARM_UP_ROWS = 40  # They only have to load the kernels.
_SEEDS, _PATIENCE_SECONDS = 5, 4  # Slow peers get fewer seeds.


def seconds(call: Callable[[], Any]) -> float:
    """The fastest of as many calls as fill `_ENOUGH_SECONDS`."""
    times: list[float] = []
    while sum(times) < _ENOUGH_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(field: str) -> float:
    """This process's resident memory, now (VmRSS) or at its peak (VmHWM). Linux only."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def _scan_accuracy(scan: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> float:
    """The same scikit-learn forest judges every scan's features."""
    judge = learners.sklearn("random", 1, 0).fit(scan.transform(X), y)
    return float(judge.score(scan.transform(X_test), y_test))


def compare(learner: str, kind: str, table: str, threads: int, **settings: Any) -> dict[str, float]:
    """The best times and the mean accuracy over `_SEEDS`, or fewer if the fits are slow."""
    X, y, X_test, y_test = np.load(table).values()
    make = partial(getattr(learners, learner), kind, threads, **settings)
    use = "transform" if kind == "scan" else "predict_proba"
    if learner not in ("deep_forest", "tl2cgen"):  # which keep nothing, and are slow on any table
        few = np.unique(np.linspace(0, len(X) - 1, _WARM_UP_ROWS).astype(int))
        getattr(make(0).fit(X[few], y[few] % 2), use)(X[few])
    before, fits, accuracies = megabytes("VmRSS"), [], []
    while len(fits) < _SEEDS and sum(fits) < _PATIENCE_SECONDS:
        model = make(len(fits))
        start = time.perf_counter()
        model.fit(X, y)
        fits.append(time.perf_counter() - start)
        if len(fits) == 1:
            memory = megabytes("VmHWM") - before
        if kind == "scan":
            accuracies.append(_scan_accuracy(model, X, y, X_test, y_test))
        else:
            accuracies.append(np.mean(model.predict(X_test) == y_test))
    return {
        "fit": min(fits),
        "batch": seconds(partial(getattr(model, use), X_test)),
        "one row": seconds(partial(getattr(model, use), X_test[:1])),
        "accuracy": float(np.mean(accuracies)),
        "memory": memory,
    }


def full_size(table: str, threads: int) -> dict[str, float]:
    """The WDBM paper's scan and cascade. Memory is that of the whole process, windows included."""
    X, y, X_test, y_test = np.load(table).values()
    # Windows one sample apart are nearly the same, so folds hold out runs of them.
    groups = np.arange(len(X)) * 20 // len(X)
    start = time.perf_counter()
    scanner = learners.ours("scan", threads, 0, cv=2)
    vectors = scanner.fit_transform(X, y, groups=groups)
    cascade = learners.ours("cascade", threads, 0, cv=2).fit(vectors, y, groups=groups)
    return {
        "fit": time.perf_counter() - start,
        "accuracy": cascade.score(scanner.transform(X_test), y_test),
        "memory": megabytes("VmHWM"),
    }


def start_up() -> dict[str, float]:
    """Seconds to import the estimators, and then to use each for the first time."""
    start = time.perf_counter()
    models = [learners.ours(kind, 1, 0, n_estimators=2) for kind in ("scan", "cascade")]
    imported = time.perf_counter()
    X, y = np.random.default_rng(0).random((40, 8)), np.arange(40) % 2
    models[1].fit(models[0].fit_transform(X, y), y).predict(models[0].transform(X))
    return {"import": imported - start, "kernels": time.perf_counter() - imported}


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    measure = {"compare": compare, "full_size": full_size, "start_up": start_up}
    print(json.dumps(measure[request.pop("measure")](**request)))
