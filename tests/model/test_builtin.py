import numpy as np

from bjax.model import builtin
from bjax.training import builtin as training


def test_the_shipped_model_is_small_and_fits_todays_views():
    assert builtin.PATH.stat().st_size < 3e6
    unseen = training.simulated_examples(range(10**6, 10**6 + 60), jobs=1)
    scans = np.split(unseen.rows, np.flatnonzero(np.diff(unseen.scans)) + 1)
    answers = np.concatenate([builtin.deep_forest(rows) for rows in scans]).argmax(axis=1)
    is_fault = unseen.classes < builtin.CLASSES.index(builtin.ECHO)
    assert np.mean(answers == unseen.classes) > 0.8
    assert np.mean((answers == unseen.classes)[is_fault]) > 0.45
    assert (
        training.fit_deep_forest(unseen, jobs=1).keys()
        == builtin.read_archive(builtin.PATH)[1].keys()
    )
