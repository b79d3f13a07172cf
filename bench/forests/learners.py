"""Each contestant, at the same trees and threads. Imports are local: peers have their own venvs."""

import os
import tempfile
from typing import Any

import numpy as np

TREES = 100


def ours(kind: str, threads: int, seed: int, **settings: Any) -> Any:
    import forest_numba

    name = {
        "random": "WeightedRandomForestClassifier",
        "completely random": "WeightedCompletelyRandomForestClassifier",
        "cascade": "CascadeForestClassifier",
        "scan": "MultiGrainedScanner",
    }[kind]
    return getattr(forest_numba, name)(n_jobs=threads, random_state=seed, **settings)


def _forest(module: Any, kind: str, threads: int, seed: int, **settings: Any) -> Any:
    settings = {"n_estimators": TREES, "n_jobs": threads, "random_state": seed, **settings}
    if kind == "random":
        return module.RandomForestClassifier(**settings)
    return module.ExtraTreesClassifier(max_features=1, **settings)


def sklearn(kind: str, threads: int, seed: int, **settings: Any) -> Any:
    from sklearn import ensemble

    if kind == "scan":
        return PlainScan(threads, seed, **settings)
    return _forest(ensemble, kind, threads, seed, **settings)


def onedal(kind: str, threads: int, seed: int, **settings: Any) -> Any:
    from sklearnex import ensemble

    return _forest(ensemble, kind, threads, seed, **settings)


def fastforest(kind: str, threads: int, seed: int) -> Any:
    """At its own defaults, which choose the number of trees. Its threads are set at start-up."""
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    from fastforest import FastForestClassifier

    return FastForestClassifier(seed=seed)


def tl2cgen(kind: str, threads: int, seed: int) -> Any:
    return Compiled(sklearn(kind, threads, seed), threads)


class Compiled:
    """A scikit-learn forest that tl2cgen turns into C. Its fit includes the compiling."""

    def __init__(self, forest: Any, threads: int) -> None:
        self.forest, self.threads = forest, threads

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Compiled":
        import tl2cgen
        import treelite

        model = treelite.sklearn.import_model(self.forest.fit(X, y))
        self.folder, self.matrix = tempfile.TemporaryDirectory(), tl2cgen.DMatrix
        library = os.path.join(self.folder.name, "forest.so")
        tl2cgen.export_lib(model, "gcc", library, {"parallel_comp": 8}, nthread=self.threads)
        self.predictor = tl2cgen.Predictor(library, nthread=self.threads)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.predictor.predict(self.matrix(X)).reshape(len(X), -1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.forest.classes_[self.predict_proba(X).argmax(axis=1)]


def deep_forest(kind: str, threads: int, seed: int, layers: int) -> Any:
    """`n_estimators` counts the forests of each kind. With this `delta` a tied layer is kept."""
    from deepforest import CascadeForestClassifier

    return CascadeForestClassifier(
        n_estimators=2,
        n_trees=TREES,
        max_layers=layers,
        delta=0,
        n_jobs=threads,
        random_state=seed,
        verbose=0,
    )


class PlainScan:
    """The paper's scan, pooled over time, on scikit-learn forests."""

    WINDOW = 4

    def __init__(self, threads: int, seed: int, max_patches: int) -> None:
        self.rng, self.max_patches = np.random.default_rng(seed), max_patches
        self.forests = [
            sklearn(kind, threads, seed, n_estimators=101, min_samples_split=0.1)
            for kind in ("random", "completely random")
        ]

    def _patches(self, X: np.ndarray) -> np.ndarray:
        windows = np.lib.stride_tricks.sliding_window_view(X, self.WINDOW, axis=1)
        return windows.reshape(-1, self.WINDOW)

    def fit(self, X: np.ndarray, y: np.ndarray) -> "PlainScan":
        patches = self._patches(X)
        chosen = self.rng.choice(len(patches), min(len(patches), self.max_patches), replace=False)
        for forest in self.forests:
            forest.fit(patches[chosen], y[chosen // (len(patches) // len(X))])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        patches = self._patches(X)
        votes = np.hstack([forest.predict_proba(patches) for forest in self.forests])
        return votes.reshape(len(X), -1, votes.shape[1]).mean(axis=1)
