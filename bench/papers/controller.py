"""Does RELM's controller find better children than chance? From the searches already run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from bench.papers.protocol import Study, section, spread
from bjax.relm.controller import Controllers
from bjax.relm.settings import PRESETS
from bjax.relm.space import CHOICES, from_actions

VALUES = (0.5, 0.6, 0.7, 0.8, 0.9)
REPLAYS = 5


def _scores(searches: list[list[dict]]) -> np.ndarray:
    return 100 * np.array([[trial["score"] for trial in trials] for trials in searches])


def _reward_table(run: list[dict]) -> np.ndarray:
    """A score for every architecture, indexed by its actions, regressed on the trials made."""
    searches = [trials for r in run for trials in r["trials"] + r["random trials"]]
    scores = _scores(searches)
    # Each search has its own fold, so only differences within a search are compared.
    centred = scores - scores.mean(axis=1, keepdims=True) + scores.mean()
    layers = [np.ravel(trial["architecture"]) for trials in searches for trial in trials]
    model = ExtraTreesRegressor(min_samples_leaf=2, random_state=0).fit(layers, centred.ravel())
    shape = [len(choices) for choices in CHOICES]
    return model.predict([np.ravel(from_actions(a)) for a in np.ndindex(*shape)]).reshape(shape)


def _replay(table: np.ndarray, changes: dict, seed: int) -> float:
    """The mean, over controllers and replays, of the best score found."""
    settings, best = replace(PRESETS["paper"], **changes), []
    for replay in range(REPLAYS):
        controllers, scores = Controllers(settings, seed * REPLAYS + replay), []
        for _ in range(settings.trials):
            actions = controllers.propose(1)
            scores.append(table[tuple(np.moveaxis(actions, -1, 0))])
            controllers.learn(actions, scores[-1] / 100)
        best.append(np.max(scores, axis=0).mean())
    return float(np.mean(best))


def experiments(study: Study, runs: dict[str, list[dict]]) -> Iterator[str]:
    measures = {"best child": lambda s: s.max(axis=1), "last five": lambda s: s[:, -5:]}
    rows = [
        [
            f"{name}, {measure}",
            *(spread(of(_scores(r[key])).mean() for r in run) for run in runs.values()),
        ]
        for measure, of in measures.items()
        for name, key in (("controller", "trials"), ("random search", "random trials"))
    ]
    yield section("Controller against random search: validation accuracy, %", ["", *runs], rows)

    figure, axes = plt.subplots(1, len(runs), figsize=(13, 3), layout="constrained")
    for axis, (title, run) in zip(axes, runs.items(), strict=True):
        for key in ("trials", "random trials"):
            best = np.maximum.accumulate(np.vstack([_scores(r[key]) for r in run]), axis=1)
            axis.plot(range(1, best.shape[1] + 1), best.mean(axis=0), label=key)
        axis.set(title=title, xlabel="children trained", ylabel="best so far, %")
    axes[0].legend(["controller", "random search"])
    figure.savefig(study.out / "relm-search.png")

    tables = {title: _reward_table(run) for title, run in runs.items()}
    rows = [
        [
            f"{setting} {value}",
            *(
                spread(
                    study.repeat(
                        f"sweep {title} {setting} {value}",
                        partial(_replay, table, {setting: value}),
                    )
                )
                for title, table in tables.items()
            ),
        ]
        for setting, value in product(("exploration", "forgetting"), VALUES)
    ]
    title = "Sweep on replayed rewards (paper: 0.8 is best for both): best child, %"
    yield section(title, ["", *runs], rows)
