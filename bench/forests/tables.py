"""The tables that every learner reads, written once as NPZ files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import train_test_split

from bench.data import cwru_at_12_khz
from bjax.storage.atomic import write_atomically

FOLDER = Path("runs/bench/forests")
WINDOW = 2048
TEST_ROWS = 2000

Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # X, y, X_test, y_test


def _windows(rows: int, start: float, stop: float, hop: int | None) -> tuple[np.ndarray, ...]:
    """Windows of a part of CWRU's ten 0 hp records: `hop` apart, or else spread over the part."""
    signals = [r.signal[0] for r in cwru_at_12_khz() if r.operating_condition == "0hp"]
    labels = np.arange(rows) * len(signals) // rows
    X = np.empty((rows, WINDOW), np.float32)
    for label, signal in enumerate(signals):
        part = signal[int(start * len(signal)) : int(stop * len(signal))]
        count = np.count_nonzero(labels == label)
        last = len(part) - WINDOW if hop is None else (count - 1) * hop
        starts = np.linspace(0, last, count).round().astype(int)
        X[labels == label] = np.lib.stride_tricks.sliding_window_view(part, WINDOW)[starts]
    return X, labels


def raw(rows: int = 10_000, hop: int | None = None, test_rows: int = TEST_ROWS) -> Split:
    """Hard labels and deep trees. Training and test windows share no sample."""
    return *_windows(rows, 0, 0.7, hop), *_windows(test_rows, 0.7, 1, None)


def shuffled(rows: int) -> Split:
    """Raw windows in random order, so that no row continues the one before."""
    X, y, X_test, y_test = raw(rows, test_rows=rows)
    order = np.random.default_rng(0).permutation(rows)
    return X[order], y[order], X_test[order], y_test[order]


def overlapping(rows: int, hop: int) -> Split:
    return *_windows(rows, 0, 0.7, hop), *_windows(rows, 0.7, 1, hop)


def spectra(rows: int = 10_000) -> Split:
    """Easy labels: 1,024 log magnitudes."""
    X, y, X_test, y_test = raw(rows)
    train, test = (np.log(np.abs(np.fft.rfft(part))[:, 1:] + 1e-9) for part in (X, X_test))
    return train, y, test, y_test


def digits() -> Split:
    X, y = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X.astype(np.float32), y, test_size=0.4, random_state=0)
    return X, y, X_test, y_test


def synthetic(
    rows: int = 10_000, features: int = 64, classes: int = 10, dtype: str = "float32"
) -> Split:
    """Gaussian clusters with 1% of wrong labels, to vary one size at a time."""
    X, y = make_classification(
        rows + TEST_ROWS,
        features,
        n_informative=min(features, 16),
        n_redundant=0,
        n_classes=classes,
        n_clusters_per_class=1,
        class_sep=1.5,
        random_state=0,
    )
    X = X.astype(dtype)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def stored(make: Callable[..., Split], **sizes: Any) -> Path:
    name = " ".join([make.__name__, *(f"{key}={value}" for key, value in sizes.items())])
    path = FOLDER / "tables" / f"{name}.npz"
    if not path.exists():
        with write_atomically(path) as file:
            np.savez(file, *map(np.ascontiguousarray, make(**sizes)))
    return path
