"""Training a model, and evaluating the way it is trained."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bjax.diagnosis.model import Model
from bjax.errors import InputError
from bjax.evaluation import baselines
from bjax.evaluation.scoring import Answers, score_answers
from bjax.evaluation.splits import Split, choose_split
from bjax.model.file import Provenance, library_versions
from bjax.parallel import map_anywhere
from bjax.progress import task
from bjax.training.fault_types import fault_types
from bjax.training.fitting import fit_classifier, training_set, what_mattered
from bjax.training.intake import TrainingData, training_recordings
from bjax.training.settings import Settings, choose_settings

_SHORTCUT_F1 = 0.75


def train(
    data: TrainingData,
    method: str = "wdbm",
    *,
    preset: str = "default",
    seed: int = 0,
    jobs: int = -1,
    checkpoints: str | Path | None = None,
    **changes: Any,
) -> Model:
    """Train on all of `data`: recordings, or whatever `load_recordings` takes.

    `changes` set any of the preset's settings by name. RELM keeps its search in the folder
    `checkpoints`, and resumes from there.
    """
    settings = choose_settings(method, preset, **changes)
    recordings, notes = training_recordings(data)
    prepared = training_set(recordings, settings, seed=seed, jobs=jobs)
    classifier, summary = fit_classifier(
        prepared, settings, seed=seed, jobs=jobs, checkpoint=_checkpoint(checkpoints, "model")
    )
    selectors = {r.channel_selector for r in recordings}
    provenance = Provenance(
        settings=settings.to_dict() | {"seed": seed},
        versions=library_versions(settings.method),
        training={
            "recordings": dict(sorted(Counter(r.label for r in recordings).items())),
            "windows": prepared.n_windows,
            "validated_by": prepared.held_out,
            "notes": notes,
            "learner": summary,
            "what_mattered": what_mattered(prepared, classifier.learner, jobs),
        },
    )
    channel = selectors.pop() if len(selectors) == 1 else None
    return Model(method, classifier, fault_types(recordings), channel, provenance)


def evaluate(
    data: TrainingData,
    method: str = "wdbm",
    *,
    split: str = "auto",
    folds: int | None = None,
    preset: str = "default",
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    checkpoints: str | Path | None = None,
    **changes: Any,
) -> dict[str, Any]:
    """Cross-validate the whole of training; returns what metrics.json holds.

    Only the first `folds` folds are run: by default all for WDBM, and one for RELM, whose search
    must be repeated in each.
    """
    if folds is not None and folds < 1:
        raise InputError(f"folds is {folds}; give 1 or more.")
    settings = choose_settings(method, preset, **changes)
    recordings, _ = training_recordings(data)
    chosen = choose_split(recordings, split, settings.view, seed)
    n_run = min(len(chosen.folds), folds or settings.method.evaluated_folds or len(chosen.folds))
    run_fold = _FoldRun(chosen, settings, seed, jobs, None if scheduler else checkpoints)
    results = []
    with task("Evaluating folds", total=n_run) as advance:
        for result in map_anywhere(run_fold, range(n_run), scheduler=scheduler):
            results.append(result)
            advance()

    labels = sorted({str(r.label) for r in recordings})
    ours, spectrum, rms = (score_answers(answers, labels) for answers in zip(*results, strict=True))
    warnings = []
    if rms["macro_f1"] >= max(_SHORTCUT_F1, (1 + 1 / len(labels)) / 2):
        warnings.append(
            f"RMS alone predicts the label (macro-F1 {rms['macro_f1']:.1%}), so this data is easy "
            "for a reason that may not hold in service. The model does not see the level."
        )
    if given_away := baselines.given_away_by_rate(recordings):
        warnings.append(
            f"The sample rate alone tells {', '.join(given_away)} from the rest. The model sees "
            "all at one rate and band limit, but the recorders may differ in other ways."
        )
    if untested := [label for label in labels if not ours["by_class"][label]["count"]]:
        warnings.append(f"{', '.join(untested)} was in no fold that was run; raise --folds.")
    return {
        "method": method,
        "split": chosen.name,
        "leaky": chosen.name == "random",
        "split_description": chosen.description,
        "cannot_show": chosen.cannot_show,
        "held_out": chosen.folds.levels,
        "folds": len(chosen.folds),
        **ours,
        "baseline": {key: spectrum[key] for key in ("accuracy", "macro_f1")},
        "rms_alone": {key: rms[key] for key in ("accuracy", "macro_f1")},
        "warnings": warnings,
    }


@dataclass(frozen=True)
class _FoldRun:
    """Answers one fold with the method, the plain forest, and RMS alone."""

    split: Split
    settings: Settings
    seed: int
    jobs: int
    checkpoints: str | Path | None

    def __call__(self, number: int) -> tuple[Answers, ...]:
        seen, test = self.split.folds.train_and_test(number)
        classifier, _ = fit_classifier(
            training_set(
                seen,
                self.settings,
                seed=self.seed,
                jobs=self.jobs,
                strictest=self.split.inner_level,
            ),
            self.settings,
            seed=self.seed,
            jobs=self.jobs,
            checkpoint=_checkpoint(self.checkpoints, f"fold{number}"),
        )
        windows = [assessed.windows for assessed in classifier.assess(test, self.jobs)]
        return (
            Answers(test, classifier.labels, windows),
            *(
                baselines.plain_forest(features, seen, test, self.settings.view, self.seed)
                for features in (baselines.log_spectrum, baselines.rms)
            ),
        )


def _checkpoint(folder: str | Path | None, name: str) -> Path | None:
    return None if folder is None else Path(folder) / f"{name}.checkpoint"
