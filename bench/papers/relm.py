"""A Reinforcement Ensemble Learning Method for Rolling Bearing Fault Diagnosis."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import BernoulliRBM, MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import bjax
from bench.data import data_folder, recordings
from bench.papers import controller
from bench.papers.protocol import SPLITS, Fold, Study, make_fold, network, section, spread
from bjax.relm.fitting import fit_relm
from bjax.relm.settings import RELMSettings
from bjax.training.settings import choose_settings
from bjax.views.image import as_images

BASE = [f"base learner {number}" for number in (1, 2, 3, 4)]
STACKERS = [
    "random forest",
    "nearest neighbours",
    "dense network",
    "deep belief network",
    "average",
]
RIVALS = ["BP", "SVM", "CNN", "LSTM"]
PAPER = {
    **dict(zip(BASE, (96.71, 97.29, 97.51, 95.84), strict=True)),
    **dict(zip(STACKERS, (98.13, 98.48, 98.49, 98.41, ""), strict=True)),
    **dict(zip(RIVALS, (87.28, 75.82, 87.42, 77.93), strict=True)),
    "RELM": 99.19,
}


def _data_sets() -> dict:
    found = {"HIT": recordings("hit"), "UESTC": recordings("uestc")}
    if any((data_folder() / "dirg").glob("*.mat")):
        found["DIRG"] = bjax.load_recordings(data_folder() / "dirg")
    return found


def _stackers(seed: int) -> dict:
    rbm = partial(BernoulliRBM, learning_rate=0.05, batch_size=32, random_state=seed)
    return {
        "random forest": RandomForestClassifier(random_state=seed),
        "nearest neighbours": KNeighborsClassifier(),
        "dense network": MLPClassifier((64, 32, 16), early_stopping=True, random_state=seed),
        "deep belief network": make_pipeline(rbm(64), rbm(32), LogisticRegression(max_iter=500)),
    }


def _fit(fold: Fold, settings: RELMSettings, seed: int):
    views, train = {"waveform": fold.train.table["waveform"]}, fold.train
    fitted = fit_relm(
        views, train.classes, train.folds, settings, seed=seed, jobs=-1, checkpoint=None
    )
    return fitted[0].ensemble, as_images(views)


def _ensemble(fold: Fold, settings: RELMSettings, seed: int) -> dict:
    """The ensemble, its base learners, and other stackers on the same out-of-fold outputs."""
    ensemble, images = _fit(fold, settings, seed)
    base = ensemble.base_proba(as_images(fold.test))
    held_out = np.empty((len(base), len(images), base.shape[2]))
    for number, (_, rows) in enumerate(fold.train.folds):
        unseen_by = replace(ensemble, learners=[[each[number]] for each in ensemble.learners])
        held_out[:, rows] = unseen_by.base_proba(images[rows])
    answers = dict(zip(BASE, base, strict=True))
    answers |= {"RELM": ensemble.predict_proba(as_images(fold.test)), "average": base.mean(axis=0)}
    for name, stacker in _stackers(seed).items():
        answers[name] = stacker.fit(np.hstack(held_out), fold.train.classes).predict_proba(
            np.hstack(base)
        )
    scores = {name: fold.score(probabilities) for name, probabilities in answers.items()}
    return scores | {"trials": [learner["trials"] for learner in ensemble.summary["learners"]]}


def _rivals(fold: Fold, study: Study, seed: int) -> dict:
    x, y, test = fold.arrays
    some = np.random.default_rng(seed).permutation(len(x))[: None if study.full else 2000]
    dense = MLPClassifier((256, 64), early_stopping=True, random_state=seed)
    answers = {
        "BP": dense.fit(x, y).predict_proba(test),
        "SVM": np.eye(y.max() + 1)[SVC().fit(x[some], y[some]).predict(test)],
        **{name: network(name, fold, 3000 if study.full else 600, seed) for name in RIVALS[2:]},
    }
    return {name: fold.score(probabilities) for name, probabilities in answers.items()}


def measure(study: Study, data, split: str, seed: int) -> dict:
    settings = choose_settings("relm", "paper")
    fold = make_fold(data, settings, split, seed)
    at_random = replace(settings.learner, exploration=1.0, final_steps=1, stacker_steps=1)
    random_search = _fit(fold, at_random, seed)[0].summary["learners"]
    return {
        **_ensemble(fold, settings.learner, seed),
        **_rivals(fold, study, seed),
        "random trials": [learner["trials"] for learner in random_search],
    }


def experiments(study: Study) -> Iterator[str]:
    runs = {}
    for (name, data), split in product(_data_sets().items(), SPLITS):
        sized = replace(study, seeds=study.seeds_of_easy_data) if name == "UESTC" else study
        run = partial(measure, study, data, split)
        runs[f"{name}, {split}"] = sized.repeat(f"relm {name} {split}", run)

    def table(title: str, names: list[str]) -> str:
        rows = [
            [n, PAPER.get(n, ""), *(spread(r[n]["accuracy"] for r in run) for run in runs.values())]
            for n in names
        ]
        return section(f"{title}: accuracy, %", ["", "paper (DIRG)", *runs], rows)

    yield table("Base learners and the ensemble", [*BASE, "RELM"])
    yield table("Stackers", ["RELM", *STACKERS])
    yield table("Other methods", ["RELM", *RIVALS])

    figure, axes = plt.subplots(len(runs), figsize=(9, 2.6 * len(runs)), layout="constrained")
    for axis, (title, run) in zip(axes, runs.items(), strict=True):
        labels, rows = list(run[0]["RELM"]["recall"]), []
        for place, name in enumerate([*BASE, "RELM"]):
            recalls = np.array([[r[name]["recall"][label] for r in run] for label in labels])
            axis.bar(np.arange(len(labels)) + 0.16 * (place - 2), recalls.mean(1), 0.16, label=name)
            rows.append([name, *map(spread, recalls)])
        axis.set(title=title, ylabel="recall, %", xticks=range(len(labels)), xticklabels=labels)
        yield section(f"{title}: recall by class, %", ["", *labels], rows)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right")
    figure.savefig(study.out / "relm-classes.png")
    yield from controller.experiments(study, runs)
