import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import bjax
from bjax.model.calibration import best_exponent, sharpen
from bjax.model.classifier import Classifier
from bjax.training import fitting
from bjax.training.settings import choose_settings
from bjax.wdbm.fitting import fit_wdbm


@pytest.mark.parametrize("exponent", [0.7, 2.0])
def test_calibration_recovers_the_true_probabilities(exponent):
    rng = np.random.default_rng(0)
    true = rng.dirichlet(np.ones(3), 4000)
    labels = (rng.random((4000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    assert best_exponent(sharpen(true, 1 / exponent), labels) == pytest.approx(exponent, rel=0.1)


def test_a_few_right_answers_earn_less_certainty_than_many():
    answers, labels = np.array([[0.8, 0.2], [0.2, 0.8]]), np.array([0, 1])
    many = best_exponent(np.tile(answers, (50, 1)), np.tile(labels, 50))
    assert best_exponent(answers, labels) < many


def test_the_calibration_sees_recordings_after_the_guide(training, small):
    """A learner that knows nothing leaves all to the guide."""
    settings = choose_settings("wdbm", **small["wdbm"])
    data = fitting.training_set(training, settings, seed=0, jobs=1)
    even = np.full((len(data.classes), len(data.labels)), 1 / len(data.labels))
    pooled, classes = fitting._held_out_answers(data, even, settings)
    assert len(pooled) == len(training)
    assert (pooled.argmax(axis=1) == classes).mean() > 0.8


@pytest.mark.parametrize("fault", ["inner", "outer"])
@pytest.mark.parametrize(
    ("speeds", "pulses"), [((1000, 2000), None), ((1000, 2000), 4), ((0, 0, 0, 1500, 1500), 4)]
)
def test_a_model_of_steady_speeds_reads_a_run_up(model, fault, speeds, pulses):
    recording = bjax.simulate(fault, speed_rpm=speeds, pulses_per_turn=pulses, bearing=20)
    assert model.diagnose(recording).probabilities[fault] > 0.75


def test_without_speed_and_geometry_a_new_bearing_at_a_new_speed_is_named(training, small):
    def blind(recording):
        return replace(recording, speed_rpm=None, orders=None)

    classifier = bjax.train(map(blind, training), **small["wdbm"]).classifier
    assert isinstance(classifier, Classifier)
    new = [blind(bjax.simulate(f, speed_rpm=2200, bearing=30)) for f in classifier.labels]
    assert [each.probabilities.argmax() for each in classifier.assess(new)] == [0, 1, 2]


def test_a_model_keeps_the_lines_of_its_sound_bearings(training, small):
    marked = bjax.simulate("outer", seconds=1.5, bearing=40)
    trained = bjax.train([*training, replace(marked, label="normal")], **small["wdbm"])
    orders = [line.order for line in trained.classifier.healthy.lines]
    assert pytest.approx(marked.orders.bpfo, rel=0.03) in orders


def test_many_classes_take_a_few_times_their_probabilities_in_memory():
    labels = np.arange(1800) % 300
    table = {"spectrum": np.random.default_rng(0).normal(size=(1800, 1, 96)).astype(np.float32)}
    halves = np.split(np.arange(1800), 2)
    settings = choose_settings("wdbm", trees=2).learner
    fit_wdbm(table, labels % 2, [halves, halves[::-1]], settings, seed=0, jobs=1)  # compiles
    tracemalloc.start()
    _, out_of_fold, _ = fit_wdbm(table, labels, [halves, halves[::-1]], settings, seed=0, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * out_of_fold.nbytes
