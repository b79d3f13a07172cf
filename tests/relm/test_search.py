from dataclasses import replace

import pytest

from bjax.relm.search import Examiner, search


class Interrupted(Exception):
    pass


@pytest.fixture
def run(trainer_with, folds, settings):
    """Searches; returns the trials and the children that it trained."""

    def run(checkpoint=None, *, stop_after=None, seed=0, **changes):
        trainer, trained = trainer_with(seed=seed), []
        train = trainer.train

        def counting(jobs, steps):
            if stop_after is not None and len(trained) >= stop_after:
                raise Interrupted
            trained.extend(jobs)
            return train(jobs, steps)

        trainer.train = counting
        examiner = Examiner(trainer, [rows for _, rows in folds], checkpoint)
        return search(examiner, len(folds), replace(settings, **changes), seed), trained

    return run


def test_an_interrupted_search_resumes_to_the_same_result(run, tmp_path):
    whole, all_trained = run()
    with pytest.raises(Interrupted):
        run(tmp_path / "search", stop_after=1)
    resumed, trained = run(tmp_path / "search")
    assert resumed == whole
    assert trained == all_trained[8:]


def test_a_checkpoint_of_another_search_is_not_used(run, tmp_path):
    run(tmp_path / "search", seed=1)
    assert run(tmp_path / "search") == run()


def test_the_fingerprint_covers_data_and_settings(trainer_with, folds, jobs, tmp_path):
    def scores(trainer):
        return Examiner(trainer, [rows for _, rows in folds], tmp_path / "search").scores(jobs[:1])

    trainer = trainer_with()
    seen = [scores(trainer)]
    trainer.data.images[0, 0, 0, 0] += 1
    seen.append(scores(trainer))
    trainer.settings = replace(trainer.settings, learning_rate=0.02)
    seen.append(scores(trainer))
    assert seen[0] != seen[1] != seen[2]


def test_no_architecture_is_trained_twice_on_a_fold(trainer_with, folds, jobs):
    trainer = trainer_with()
    examiner = Examiner(trainer, [rows for _, rows in folds])
    first = examiner.scores(jobs)
    trainer.initial = None  # any further training would fail
    assert examiner.scores(jobs + jobs) == first + first


def test_trials_and_time_budget_end_the_search(run):
    assert [len(each) for each in run(trials=3)[0]] == [3] * 4
    assert [len(each) for each in run(trials=1000, time_budget=1e-9)[0]] == [2] * 4
