"""Scoring the answers given in each fold of a split."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bjax.evaluation.metrics import class_scores, confusion_matrix, summary
from bjax.recordings.recording import Recording


class Answers(NamedTuple):
    """A fold's test recordings, with (windows, labels) probabilities for each."""

    test: Sequence[Recording]
    labels: Sequence[str]
    windows: Sequence[np.ndarray]


def score_answers(folds: Sequence[Answers], labels: Sequence[str]) -> dict[str, Any]:
    """Scores over all folds' windows, and by class, recording, condition and fold."""
    number = {label: i for i, label in enumerate(labels)}
    tested: list[Recording] = []
    answers, pooled, fold_of = [], [], []
    for k, fold in enumerate(folds):
        numbers = np.array([number[label] for label in fold.labels])
        tested += fold.test
        answers += [numbers[p.argmax(axis=1)] for p in fold.windows]
        pooled += [numbers[p.mean(axis=0).argmax()] for p in fold.windows]
        fold_of += [k] * len(fold.test)
    counts = [len(a) for a in answers]
    truths = np.array([number[str(r.label)] for r in tested])
    truth, answered = np.repeat(truths, counts), np.concatenate(answers)

    def grouped(keys: Sequence[Any]) -> dict[Any, dict[str, Any]]:
        codes = {key: code for code, key in enumerate(dict.fromkeys(keys))}
        of_window = np.repeat([codes[key] for key in keys], counts)
        return {
            key: summary(truth[of_window == code], answered[of_window == code])
            for key, code in codes.items()
            if key is not None
        }

    confusion = confusion_matrix(truth, answered, len(labels))
    by_class = class_scores(confusion)
    by_fold = list(grouped(fold_of).values())
    return {
        **summary(truth, answered),
        "labels": list(labels),
        "confusion": confusion.tolist(),
        "by_class": {
            label: {name: values[i].item() for name, values in by_class.items()}
            for i, label in enumerate(labels)
        },
        "by_condition": grouped([r.operating_condition for r in tested]),
        "by_recording": grouped([r.path for r in tested]),
        "by_fold": by_fold,
        "accuracy_spread": float(np.std([fold["accuracy"] for fold in by_fold])),
        "recordings": summary(truths, np.array(pooled)),
    }
