import json

import numpy as np
import pytest

from bjax import InputError
from bjax.model.methods import METHODS
from bjax.training.settings import choose_settings


def names(method):
    settings = choose_settings(method).to_dict()
    return [*settings["view"], *settings["learner"], "inner_folds", "line_guide"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value", [-1, float("nan"), float("inf"), "x", [[1]], {}])
def test_no_setting_takes_nonsense(method, value):
    for name in names(method):
        with pytest.raises(InputError, match=name):
            choose_settings(method, **{name: value})


@pytest.mark.parametrize(
    "change",
    [
        {"scan_min_share": 0},
        {"highest_rate": 50},
        {"scan_windows": [4, 0]},
        {"views": ["spectrum", "spectrum"]},
        {"inner_folds": 1},
        {"fewest_windows": 2000},
        {"tree": 5},
    ],
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(InputError, match=next(iter(change))):
        choose_settings("wdbm", **change)


def test_numpy_values_and_lone_values_become_plain():
    settings = choose_settings("wdbm", trees=np.int64(5), scan_windows=None, views="spectrum")
    assert (settings.learner.scan_windows, settings.view.views) == ((), ("spectrum",))
    assert json.loads(json.dumps(settings.to_dict()))["learner"]["trees"] == 5
