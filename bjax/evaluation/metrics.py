"""Scores from true and answered class numbers."""

from __future__ import annotations

from typing import Any

import numpy as np


def confusion_matrix(truth: np.ndarray, answers: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, (true class, answered class)."""
    counts = np.bincount(truth * n_classes + answers, minlength=n_classes**2)
    return counts.reshape(n_classes, n_classes)


def class_scores(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall, F1 and count of each class; a score with nothing to divide by is 0."""
    right, true, answered = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    return {
        "precision": right / np.maximum(answered, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + answered, 1),
        "count": true,
    }


def summary(truth: np.ndarray, answers: np.ndarray) -> dict[str, Any]:
    """Accuracy, and F1 averaged over the classes that are present."""
    scores = class_scores(confusion_matrix(truth, answers, max(truth.max(), answers.max()) + 1))
    return {
        "accuracy": float(np.mean(truth == answers)),
        "macro_f1": float(scores["f1"][scores["count"] > 0].mean()),
        "count": len(truth),
    }
