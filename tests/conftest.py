import os
from pathlib import Path

import numpy as np
import pytest

import bjax

SMALL = {
    "wdbm": {"trees": 8, "forests": 1, "scan_trees": 2, "max_layers": 1},
    "relm": {"trials": 1, "search_steps": 2, "final_steps": 60, "inner_folds": 2}
    | {"batch_size": 32, "stacker_steps": 100},
}


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings (cwru/, hit/, uestc/, formats/), which is not shipped."""
    if "BJAX_DATA" not in os.environ:
        pytest.skip("set BJAX_DATA to a folder of real recordings")
    return Path(os.environ["BJAX_DATA"])


@pytest.fixture(scope="session")
def signal():
    return np.random.default_rng(0).normal(size=3000)


@pytest.fixture(scope="session")
def small():
    """For each method, settings that train in a moment."""
    return {method: changes | {"fewest_windows": 8} for method, changes in SMALL.items()}


@pytest.fixture(scope="session")
def training():
    return bjax.simulated_recordings(("normal", "inner", "outer"), bearings=2, seconds=1.5)


@pytest.fixture(scope="session")
def model(training, small):
    return bjax.train(training, **small["wdbm"])


@pytest.fixture(scope="session")
def relm_model(training, small):
    return bjax.train(training, "relm", **small["relm"])
