"""What an evaluation gives: its scores, and the answers that they come from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bjax.diagnosis.model import Model
from bjax.errors import InputError
from bjax.evaluation.cautions import against_chance, cautions
from bjax.evaluation.scoring import class_scores, summary, summary_by
from bjax.training.held_out import FoldAnswers, FoldRun
from bjax.training.verdict_scores import VerdictTally

if TYPE_CHECKING:
    import pandas
    import plotly.graph_objects

_GROUPINGS = ("class", "recording", "condition", "fold")


class Evaluation(dict[str, Any]):
    """The scores of an evaluation, as a dict with the keys of metrics.json.

    Shares are fractions. `accuracy` and `macro_f1` are of the likeliest class of each held-out
    window, and `verdicts` is of what `diagnose` says of each held-out recording. `baseline` is a
    plain forest's score on the same views. Read `warnings` and `cannot_show` before quoting any.

    Attributes:
        predictions: The columns of predictions.csv by name, with a row for each held-out window.
        model: With test data, the Model that was trained and scored; otherwise None.
    """

    predictions: dict[str, np.ndarray]
    model: Model | None = None

    def summary(self) -> dict[str, float]:
        """The headline figures, flat, to make one row of a comparison."""
        return {
            "accuracy": self["accuracy"],
            "macro_f1": self["macro_f1"],
            **{name: self["verdicts"][name] for name in ("answered", "right", "best_guess")},
            "baseline_accuracy": self["baseline"]["accuracy"],
        }

    def to_frame(self, by: str = "window") -> pandas.DataFrame:
        """A pandas DataFrame of the predictions, with a row for each held-out window.

        With `by` as "class", "recording", "condition" or "fold" it holds the scores of each.
        """
        import pandas

        if by == "window":
            return pandas.DataFrame(self.predictions)
        if by not in _GROUPINGS:
            raise InputError(f"by is {by!r}; use window, {', '.join(_GROUPINGS)}.")
        scores = dict(enumerate(self["by_fold"], 1)) if by == "fold" else self[f"by_{by}"]
        return pandas.DataFrame.from_dict(scores, orient="index").rename_axis(by)

    def plot(self) -> plotly.graph_objects.Figure:
        """A Plotly figure of the accuracy beside its baselines', and of the confusion matrix."""
        from bjax.report.plots import plot_evaluation

        return plot_evaluation(self)

    def _repr_html_(self) -> str:
        from bjax.report.notebook import evaluation_html

        return evaluation_html(self)


def score(run: FoldRun, folds: Sequence[FoldAnswers]) -> Evaluation:
    """The evaluation that the answers of these `folds` make."""
    windows, parts = _joined([f.windows for f in folds]), _joined([f.parts for f in folds])
    truth, answers, split = windows["label"], windows["predicted"], run.split
    by_class = class_scores(truth, answers, run.labels)
    by_fold = list(summary_by(windows["fold"].tolist(), truth, answers).values())
    part_counts = [int(np.sum(parts["label"] == label)) for label in run.labels]
    verdicts = VerdictTally()
    for fold in folds:
        verdicts.counts.update(fold.verdicts.counts)
    result = Evaluation(
        method=run.trainer.settings.method.name,
        split=split.name,
        leaky=any(fold.leaks for fold in folds),
        left_out=max(fold.left_out for fold in folds),
        split_description=split.description,
        cannot_show=split.cannot_show,
        held_out=split.folds.levels,
        folds=len(split.folds),
        **summary(truth, answers),
        **against_chance(np.array(by_class["confusion"]), part_counts),
        **by_class,
        by_condition=summary_by(windows["operating_condition"].tolist(), truth, answers),
        by_recording=summary_by(windows["path"].tolist(), truth, answers),
        by_fold=by_fold,
        accuracy_spread=float(np.std([fold["accuracy"] for fold in by_fold])),
        recordings=summary(parts["label"], parts["predicted"]),
        verdicts=verdicts.scores(),
        baseline=summary(truth, windows["baseline"]),
        rms_alone=summary(truth, windows.pop("rms_alone")),
    )
    result["warnings"] = list(cautions(result, split))
    result.predictions = windows
    return result


def _joined(tables: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
