"""One fold of an evaluation: train on one side, and answer for the other."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bjax.diagnosis.model import Model
from bjax.evaluation.baselines import plain_forest, rms
from bjax.evaluation.folds import Piece
from bjax.evaluation.splits import Split, TrainingSide
from bjax.machine.faults import UNKNOWN
from bjax.recordings.recording import FEWEST_SAMPLES, Recording
from bjax.training.fitting import TrainingSet
from bjax.training.intake import Labelled
from bjax.training.own_classifier import OwnLearner
from bjax.training.trainer import Trainer
from bjax.training.verdict_scores import VerdictTally
from bjax.views.table import view_table
from bjax.views.windows import Windows, covering_windows, training_windows


class FoldAnswers(NamedTuple):
    """`windows` and `parts` are columns by name: a row a held-out window, or a held-out part.

    `left_out` and `leaks` are the training side's.
    """

    windows: dict[str, Any]
    parts: dict[str, Any]
    verdicts: VerdictTally
    left_out: int
    leaks: bool


@dataclass(frozen=True)
class FoldRun:
    """Answers a fold of `split`, wherever it is sent. `labels` are those of both sides."""

    trainer: Trainer
    split: Split
    labels: list[str]

    def __call__(self, number: int) -> FoldAnswers:
        seen = self.split.training_side(number)
        model, views = self.trainer.fit(
            Labelled(seen.recordings), fold=number, strictest=self.split.inner_level
        )
        return self.answer(number, seen, model, views)

    def answer(
        self, number: int, seen: TrainingSide, model: Model, views: TrainingSet
    ) -> FoldAnswers:
        """The answers of `model` and the baselines, which learn from the same `views`."""
        held = self.split.folds.held_out(number)
        test = [part.recording for part in held]
        windows = covering_windows(test, views.framing)
        assessed = model.classifier.assess(test, self.trainer.jobs)
        probabilities = np.concatenate([part.windows for part in assessed])
        taught = np.array(model.labels)
        of_label = dict(zip(model.labels, probabilities.T, strict=True))
        verdicts, tally = self._verdicts(model, held)

        def each_window(values: list[Any]) -> np.ndarray:
            return np.array(values)[windows.owner]

        starts = each_window([part.start for part in held]) + windows.start
        stops = starts + each_window([views.framing.length(r) for r in test])
        rates = each_window([r.fs for r in test])
        columns = {
            "path": each_window([r.path for r in test]),
            "channel": each_window([",".join(r.channels) or None for r in test]),
            "bearing_id": each_window([r.bearing_id for r in test]),
            "operating_condition": each_window([r.operating_condition for r in test]),
            "fold": np.full(len(starts), number + 1),
            "start_s": starts / rates,
            "end_s": stops / rates,
            "label": each_window([r.label for r in test]),
            "predicted": taught[probabilities.argmax(axis=1)],
            "verdict": each_window(verdicts),
            **self._baselines(seen.recordings, views, windows),
            **{f"p_{label}": of_label.get(label, np.zeros(len(starts))) for label in self.labels},
        }
        parts = {
            "label": np.array([r.label for r in test]),
            "predicted": taught[[part.probabilities.argmax() for part in assessed]],
        }
        return FoldAnswers(columns, parts, tally, seen.left_out, seen.leaks)

    def _verdicts(self, model: Model, held: list[Piece]) -> tuple[list[str], VerdictTally]:
        """The verdict on each part, by the step that answers users.

        Nobody diagnoses one window, so with the random split it is on the whole recording.
        """
        tally = VerdictTally()

        def verdict_on(recording: Recording) -> str:
            verdict, probabilities = UNKNOWN, {UNKNOWN: 1.0}
            if recording.n_samples >= FEWEST_SAMPLES:
                result = model.diagnose(recording, jobs=self.trainer.jobs, traces=False)
                verdict, probabilities = result.verdict, result.probabilities
            stated = recording.fault_type
            tally.add(str(recording.label), verdict, probabilities, model.fault_types, stated)
            return verdict

        if not self.split.is_leaky:
            return [verdict_on(part.recording) for part in held], tally
        origins = {part.origin for part in held}
        of_origin = {origin: verdict_on(self.split.recordings[origin]) for origin in origins}
        return [of_origin[part.origin] for part in held], tally

    def _baselines(
        self, seen: list[Recording], views: TrainingSet, held: Windows
    ) -> dict[str, np.ndarray]:
        framing, jobs, labels = views.framing, self.trainer.jobs, np.array(views.labels)
        forest = plain_forest(self.trainer.seed, jobs)
        table = {name: views.table[name] for name in framing.views}
        on_views = OwnLearner.fit(forest, table, views.classes, len(labels))
        probabilities = on_views.predict_proba(view_table(held, framing, jobs=jobs))
        windows = training_windows(seen, framing, self.trainer.settings.view)
        forest.fit(rms(windows, framing), np.array([r.label for r in seen])[windows.owner])
        return {
            "baseline": labels[probabilities.argmax(axis=1)],
            "rms_alone": forest.predict(rms(held, framing)),
        }
