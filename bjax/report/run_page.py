"""The page of a training run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bjax.report.names import short_names
from bjax.report.page import write_page
from bjax.report.run_figures import evaluation_figures, training_figures
from bjax.report.run_tables import SIMULATED, describe_architecture, meaning_cells, verdict_line
from bjax.report.table import Row, Table

_SCORES = {"precision": "precision", "recall": "recall", "f1": "F1", "accuracy": "accuracy"}
_MOST_BYTES_A_TABLE = 1_200_000  # Three of them and the plots fit a page.


def write_run_page(path: Path, metrics: dict[str, Any]) -> None:
    """`metrics` is what metrics.json holds."""
    training = metrics["training"]
    values: dict[str, Any] = {"figures": training_figures(training)}
    if metrics["split"] != "none":
        names = short_names(metrics["by_recording"])[1]
        worst_first = sorted(metrics["by_recording"].items(), key=lambda item: item[1]["accuracy"])
        groups = {
            "class": metrics["by_class"],
            "condition": metrics["by_condition"],
            "recording": {names[path]: scores for path, scores in worst_first},
        }
        values["figures"] |= evaluation_figures(metrics)
        values["verdicts"] = verdict_line(metrics["verdicts"])
        values["by"] = {
            name: Table.of(score_rows(name, scores), _MOST_BYTES_A_TABLE)
            for name, scores in groups.items()
        }
    write_page(
        path,
        "run.html",
        m=metrics,
        simulated_note=SIMULATED,
        labels=label_rows(training),
        learners=_learner_rows(training["learner"]),
        **values,
    )


def score_rows(title: str, groups: Mapping[str, Mapping[str, Any]]) -> list[Row]:
    """A row for each group of held-out windows."""
    return [
        Row(
            {title: name}
            | {heading: f"{scores[key]:.1%}" for key, heading in _SCORES.items() if key in scores}
            | {"windows": str(scores["count"])}
        )
        for name, scores in groups.items()
    ]


def label_rows(training: Mapping[str, Any]) -> list[Row]:
    """Each label's recordings, and what it was taken to mean where the model recorded that."""
    rows = []
    for label, count in training["recordings"].items():
        cells = {"label": label, "recordings": str(count)}
        if meaning := training.get("fault_types", {}).get(label):
            cells["stands for"], cells["going by"] = meaning_cells(**meaning)
        rows.append(Row(cells))
    return rows


def _learner_rows(learner: Mapping[str, Any]) -> list[Row]:
    rows = [
        Row(
            {
                "controller": base["optimiser"] or "no search",
                "filters (kernel) of each layer": describe_architecture(base["architecture"]),
                "validation": f"{base['accuracy']:.1%}",
            }
        )
        for base in learner.get("learners", ())
    ]
    if rows:
        rows.append(Row({"controller": "ensemble", "validation": f"{learner['accuracy']:.1%}"}))
    return rows
