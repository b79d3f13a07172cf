"""One small problem for all RELM tests: each new image shape would be compiled afresh."""

import dataclasses

import numpy as np
import pytest

from bjax.relm.batches import TrainingSet
from bjax.relm.frame import Frame
from bjax.relm.population import Population, plan_for
from bjax.relm.settings import RELMSettings
from bjax.relm.space import as_architecture
from bjax.relm.trainer import Job, Trainer

N_ROWS, N_CLASSES, IMAGE_SHAPE = 180, 3, (6, 7, 2)


@pytest.fixture(scope="session")
def settings():
    return RELMSettings(
        trials=4,
        children_per_update=2,
        search_steps=6,
        final_steps=40,
        batch_size=16,
        poolings=2,
        line_swaps=0.05,
        stacker_steps=100,
    )


@pytest.fixture(scope="session")
def folds():
    rows = np.arange(N_ROWS)
    return [(rows[rows % 2 != fold], rows[rows % 2 == fold]) for fold in range(2)]


@pytest.fixture(scope="session")
def draw():
    """Noise with one raised row. Only where that row is tells the classes apart."""

    def draw(n, seed):
        rng = np.random.default_rng(seed)
        labels = rng.integers(N_CLASSES, size=n)
        images = rng.standard_normal((n, *IMAGE_SHAPE), np.float32)
        images[np.arange(n), 1 + labels, :, 0] += 3
        return images, labels

    return draw


@pytest.fixture(scope="session")
def trainer_with(draw, folds, settings):
    """Makes a trainer, with the given changes to the plan that suits this machine."""

    def trainer_with(*, seed=0, n_jobs=1, trim=False, **changes):
        data = TrainingSet(*draw(N_ROWS, 0), N_CLASSES, np.ones(N_ROWS), [a for a, _ in folds])
        frame = Frame(IMAGE_SHAPE, N_CLASSES, settings.poolings, settings.global_average)
        plan = plan_for(frame, 0, training=True)
        plan = dataclasses.replace(plan, **{"child": plan.child.clone(trim=trim)} | changes)
        return Trainer(Population(frame, plan, n_jobs), data, settings, seed)

    return trainer_with


@pytest.fixture(scope="session")
def jobs():
    return [
        Job(as_architecture([(3, 16), (1, 64), (3, 32), (1, 16)]), 0),
        Job(as_architecture([(1, 64), (3, 32), (1, 16), (3, 64)]), 1),
        Job(as_architecture([(3, 32), (3, 16), (3, 16), (3, 32)]), 1),
    ]
