"""A fitted cascade of forests. Imports no scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forest_numba.arrays import (
    Arrays,
    pack_forests,
    read_floats,
    read_integers,
    require,
    require_features,
    unpack_forests,
)
from forest_numba.forest import Forest, as_float32, row_tasks
from forest_numba.parallel import spans, thread_map

NO_EXIT = 2.0  # a confidence that no row reaches


def class_vectors(forests: Sequence[Forest], X: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Each forest's vote on a contiguous float32 table: (rows, forests, classes)."""
    offsets = np.arange(0, X.size, X.shape[1])
    return np.stack([forest.vote(X.ravel(), offsets, n_jobs) for forest in forests], axis=1)


def augment(X: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The next layer's input: the features, then each forest's class vector."""
    return np.hstack([X, vectors.reshape(len(X), -1)], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Cascade:
    """Layers of forests. A row leaves at the first layer that is confident enough, or the last."""

    layers: tuple[tuple[Forest, ...], ...]
    exit_confidences: np.ndarray  # (layers - 1,)
    n_features: int

    @property
    def n_classes(self) -> int:
        return self.layers[0][0].n_classes

    def predict_proba(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """Class probabilities (rows, classes) for `X` (rows, features)."""
        X = np.asarray(X)
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise ValueError(f"X has shape {X.shape}, but (rows, {self.n_features}) is expected")
        proba = np.empty((len(X), self.n_classes))
        thread_map(
            lambda rows: self._fill(as_float32(X[rows]), proba[rows]),
            row_tasks(len(X), n_jobs),
            n_jobs,
        )
        return proba

    def _fill(self, X: np.ndarray, proba: np.ndarray) -> None:
        rows, inputs = np.arange(len(X)), X
        for layer, confidence in zip(self.layers, [*self.exit_confidences, 0], strict=True):
            vectors = class_vectors(layer, inputs, None)
            proba[rows] = vectors.mean(axis=1)
            stay = proba[rows].max(axis=1) < confidence
            if not stay.any():
                return
            rows = rows[stay]
            inputs = augment(X[rows], vectors[stay])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All of it as flat numeric arrays, for `np.savez` or any other container."""
        return {
            "n_features": np.array(self.n_features, np.int32),
            "exit_confidences": self.exit_confidences,
            **pack_forests([forest for layer in self.layers for forest in layer]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Cascade":
        """Undo `to_arrays`; raises ValueError unless the arrays are a sound cascade."""
        n_features = int(read_integers(arrays, "n_features", 0, 1))
        exit_confidences = read_floats(arrays, "exit_confidences", 1, np.float64)
        forests = unpack_forests(arrays)
        width, extra = divmod(len(forests), len(exit_confidences) + 1)
        require(extra == 0, "the forests do not fill the layers")
        require_features(forests[:width], n_features)
        require_features(forests[width:], n_features + width * forests[0].n_classes)
        layers = tuple(tuple(forests[layer]) for layer in spans(len(forests), width))
        return cls(layers, exit_confidences, n_features)
