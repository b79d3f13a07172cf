"""Scoring the answers for held-out windows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import (
    accuracy_score,
    confusion_matrix,
    f1_score,
    precision_recall_fscore_support,
)


def summary(truth: np.ndarray, answers: np.ndarray) -> dict[str, Any]:
    """Accuracy, F1 averaged over the classes in `truth`, and the number of answers."""
    return {
        "accuracy": float(accuracy_score(truth, answers)),
        "macro_f1": float(f1_score(truth, answers, labels=np.unique(truth), average="macro")),
        "count": len(truth),
    }


def summary_by(keys: Sequence[Any], truth: np.ndarray, answers: np.ndarray) -> dict[Any, Any]:
    """The summary of the answers with each key but None."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return {key: summary(truth[own], answers[own]) for key, own in rows.items() if key is not None}


def class_scores(truth: np.ndarray, answers: np.ndarray, labels: list[str]) -> dict[str, Any]:
    """The confusion matrix, a row a true class, and each class's scores."""
    columns = precision_recall_fscore_support(truth, answers, labels=labels, zero_division=0)
    return {
        "labels": labels,
        "confusion": confusion_matrix(truth, answers, labels=labels).tolist(),
        "by_class": {
            label: {"precision": precision, "recall": recall, "f1": f1, "count": int(count)}
            for label, (precision, recall, f1, count) in zip(
                labels, np.transpose(columns).tolist(), strict=True
            )
        },
    }
