"""The plots of an evaluation and of a model's training."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from bjax.report.figures import SERIES_COLOURS, Figure, as_text, bars, line

_MOST_COUNTED = 20  # classes; beyond it, a cell of the confusion matrix has no room for its count


def evaluation_figures(metrics: Mapping[str, Any]) -> dict[str, Figure]:
    """`scores` and `confusion`, from the keys of metrics.json."""
    leaky = " (LEAKY split)" * metrics["leaky"]
    scores = {
        metrics["method"]: metrics["accuracy"],
        "plain forest on the same views": metrics["baseline"]["accuracy"],
        "RMS alone": metrics["rms_alone"]["accuracy"],
    }
    return {
        "scores": bars(scores, f"Window accuracy{leaky}"),
        "confusion": _confusion(metrics["labels"], np.array(metrics["confusion"]), leaky),
    }


def _confusion(labels: list[str], counts: np.ndarray, leaky: str) -> Figure:
    """Right answers are green and wrong ones red; even one wrong window shows."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shades = (counts > 0) * (0.2 + 0.8 * shares) * np.where(np.eye(len(labels)), 1, -1)
    trace = {"type": "heatmap", "z": shades.round(2).tolist(), "zmin": -1, "zmax": 1}
    trace |= {"colorscale": [[0, "#e8705f"], [0.5, "#f7f9fb"], [1, "#6cc08b"]], "showscale": False}
    trace |= {"text": [[str(count or "") for count in row] for row in counts], "xgap": 1, "ygap": 1}
    trace["hovertemplate"] = "%{y}, answered as %{x}: %{text}<extra></extra>"
    if len(labels) <= _MOST_COUNTED:
        trace |= {"texttemplate": "%{text}", "textfont": {"color": "#1d2733"}}
    names = {"tickvals": list(range(len(labels))), "ticktext": list(map(as_text, labels))}
    axis = names | {"showgrid": False, "automargin": True}
    return Figure(
        f"Confusion matrix, in windows{leaky}",
        "answer",
        "true class",
        [trace],
        axis | {"tickangle": -35},
        axis | {"autorange": "reversed"},
        height=min(150 + 28 * len(labels), 900),
    )


def training_figures(training: Mapping[str, Any]) -> dict[str, Figure]:
    """`mattered`, and WDBM's `layers` or RELM's `search`, from a model's record of its training."""
    learner, figures = training["learner"], {}
    if "layers_kept" in learner:
        layers = {
            f"layer {number}, {'kept' if number <= learner['layers_kept'] else 'dropped'}": score
            for number, score in enumerate(learner["layer_accuracies"], 1)
        }
        figures["layers"] = bars(layers, "Validation accuracy of each layer of the cascade")
    searched = [base for base in learner.get("learners", ()) if base["trials"]]
    curves = [
        line([100 * trial["score"] for trial in base["trials"]], base["optimiser"] or "", colour)
        | {"x0": 1, "dx": 1, "mode": "lines+markers"}
        for base, colour in zip(searched, SERIES_COLOURS * len(searched), strict=False)
    ]
    if curves:
        figures["search"] = Figure("Score of each child in the search", "trial", "%", curves)
    ranked = dict(sorted(training["what_mattered"].items(), key=lambda item: -item[1]))
    figures["mattered"] = bars(
        ranked, "Which frequencies and orders mattered", "probability moved, %"
    )
    return figures
