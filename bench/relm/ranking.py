"""Whether the search's short training ranks children as the final training does."""

from dataclasses import replace

import click
import numpy as np
from scipy.stats import spearmanr

from bench.accuracy.tasks import TASKS
from bench.relm.children import spread_evenly
from bench.results import markdown_table
from bjax.relm.batches import TrainingSet, pixel_statistics, standardise
from bjax.relm.search import Examiner
from bjax.relm.trainer import Job, make_trainer
from bjax.training.fitting import training_set
from bjax.training.settings import choose_settings
from bjax.views.image import as_images
from bjax.views.weights import balancing_weights

N_CHILDREN = 24


def rank(task):
    settings = choose_settings("relm")
    data = training_set(TASKS[task]()[0].train, settings, seed=0, jobs=-1)
    training, validation = (list(side) for side in zip(*data.folds, strict=True))
    images = as_images(
        {name: data.table[name] for name in data.framing.views}, settings.learner.pixel_values
    )
    images, weight = standardise(images, *pixel_statistics(images)), balancing_weights(data.classes)
    prepared = TrainingSet(images, data.classes, len(data.labels), weight, training)

    def scores(steps, replica):
        shortened = replace(settings.learner, search_steps=steps)
        trainer = make_trainer(prepared, shortened, N_CHILDREN * steps, seed=0)
        jobs = [Job(each, 0, replica) for each in spread_evenly(N_CHILDREN)]
        return np.array(Examiner(trainer, validation).scores(jobs))[:, 1]

    short = scores(settings.learner.search_steps, 0)
    full, again = (scores(settings.learner.final_steps, replica) for replica in (1, 2))
    return {
        "task": task,
        "short against full": spearmanr(short, full).statistic,
        "full against full": spearmanr(again, full).statistic,
        "worst": full.min(),
        "mean": full.mean(),
        "chosen": full[short.argmax()],
        "best": full.max(),
    }


def measure():
    results = [rank(task) for task in ("load", "size", "speed")]
    rows = [[task, *(f"{v:.3f}" for v in values)] for task, *values in map(dict.values, results)]
    click.echo(markdown_table(list(results[0]), rows))
    return results
