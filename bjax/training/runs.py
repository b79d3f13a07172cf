"""Training a model, and evaluating the way it is trained."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from bjax.diagnosis.model import Model
from bjax.errors import InputError
from bjax.evaluation.splits import TrainingSide, choose_split, given_split
from bjax.parallel import map_anywhere
from bjax.progress import task
from bjax.training.evaluation import Evaluation, score
from bjax.training.held_out import FoldRun
from bjax.training.intake import TrainingData, held_out_data, training_data
from bjax.training.own_classifier import own_method
from bjax.training.settings import Settings, choose_settings
from bjax.training.trainer import Trainer

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


def train(
    data: TrainingData,
    method: str | BaseEstimator = "wdbm",
    *,
    preset: str = "default",
    seed: int = 0,
    jobs: int = -1,
    checkpoints: str | Path | None = None,
    **changes: Any,
) -> Model:
    """Train a model on all of `data`.

    Args:
        data: Labelled Recordings, or a manifest, a folder of class folders or a public set's name.
            For files that need `fs`, `rpm` or the like, call `load_recordings` first.
        method: "wdbm", "relm", or any scikit-learn classifier. A copy of that is fitted to the
            views, a row a window, with the classes numbered in the order of the sorted labels.
            Its model diagnoses like any other, but cannot be saved.
        preset: "default", or for WDBM and RELM "paper".
        seed: The same seed gives the same model, whatever `jobs` is.
        jobs: Cores to use; -1 is all.
        checkpoints: A folder in which RELM keeps its search, and from which it resumes.
        **changes: Any of the preset's settings by name, such as `trees=100` or `augment=False`.

    Returns:
        The Model. Its `fault_types` say what each label was taken to mean.

    Raises:
        InputError: For data that cannot be trained on, or a setting that does not exist.

    Example:
        >>> model = bjax.train("survey/manifest.csv", "wdbm")
        >>> model.diagnose("pump.wav", rpm=1480, bearing="6205").verdict
    """
    trainer = Trainer(_settings(method, preset, changes), seed, jobs, checkpoints)
    return trainer.fit(training_data(data))[0]


def evaluate(
    data: TrainingData,
    method: str | BaseEstimator = "wdbm",
    *,
    split: str = "auto",
    folds: int | None = None,
    test: TrainingData | None = None,
    preset: str = "default",
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    checkpoints: str | Path | None = None,
    **changes: Any,
) -> Evaluation:
    """Score a method on recordings that it was not trained on. Each fold repeats all of training.

    Args:
        data: Labelled Recordings, or a manifest, a folder of class folders or a public set's name.
        method: "wdbm", "relm", or any scikit-learn classifier, as for `train`.
        split: What is held out: "bearing", "condition", "recording", "time", or "auto" for the
            strictest of these that the data allows. "random" is the papers' leaky split.
        folds: How many of the folds to run. By default all, but one for RELM.
        test: Data to score on, in place of a split, after training on all of `data`.
        preset: "default", or for WDBM and RELM "paper".
        seed: Fixes the folds, which are then the same for every method, and the training.
        jobs: Cores to use; -1 is all.
        scheduler: The address of a Dask cluster that runs the folds.
        checkpoints: A folder in which RELM keeps its searches, and from which it resumes.
        **changes: Any of the preset's settings by name, such as `trees=100` or `augment=False`.

    Returns:
        An Evaluation: a dict of the scores in metrics.json, with `summary()` and `to_frame()`.

    Raises:
        InputError: As for `train`; if the data do not allow `split`; or if `test` shares a
            stretch of signal with `data`.

    Example:
        >>> result = bjax.evaluate("survey/manifest.csv", ExtraTreesClassifier())
        >>> result["macro_f1"], result["verdicts"]["right"]
    """
    if folds is not None and folds < 1:
        raise InputError(f"`folds` is {folds}; give 1 or more.")
    if test is not None and (split != "auto" or folds):
        raise InputError("`test` takes the place of a split; leave out `split` and `folds`.")
    settings = _settings(method, preset, changes)
    checked = training_data(data)
    if test is not None:
        unseen = held_out_data(test, checked)
        run = FoldRun(
            Trainer(settings, seed, jobs, checkpoints),
            given_split(checked.recordings, unseen.recordings),
            sorted({*checked.labels, *unseen.labels}),
        )
        model, views = run.trainer.fit(checked)
        result = score(run, [run.answer(0, TrainingSide(list(checked.recordings)), model, views)])
        result.model, result["notes"] = model, [*checked.notes, *unseen.notes]
        return result

    run = FoldRun(
        Trainer(settings, seed, jobs, None if scheduler else checkpoints),
        choose_split(checked.recordings, split, settings.view, seed),
        checked.labels,
    )
    numbers = range(len(run.split.folds))[: folds or settings.method.evaluated_folds]
    answers = []
    with task("Evaluating folds", total=len(numbers)) as advance:
        for answered in map_anywhere(run, numbers, scheduler=scheduler):
            answers.append(answered)
            advance()
    result = score(run, answers)
    result["notes"] = list(checked.notes)
    return result


def _settings(method: str | BaseEstimator, preset: str, changes: dict[str, Any]) -> Settings:
    chosen = method if isinstance(method, str) else own_method(method)
    return choose_settings(chosen, preset, **changes)
