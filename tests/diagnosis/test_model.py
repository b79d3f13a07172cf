from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

import bjax
from bjax import simulate
from bjax.training.fitting import training_set
from bjax.training.settings import choose_settings

BEARINGS = {"normal": 0, "inner": 2, "outer": 4}  # one of each class that training has
NEW = simulate("outer", bearing=4, speed_rpm=1430, seed=9)
SOUND = simulate(speed_rpm=1430, seed=9)
TIME = np.arange(24_000) / 12_000


@pytest.mark.parametrize("fault", BEARINGS)
@pytest.mark.parametrize("fixture", ["model", "relm_model"])
def test_a_second_at_a_speed_that_training_lacks(request, fixture, fault):
    clip = simulate(fault, bearing=BEARINGS[fault], speed_rpm=600, seconds=1, seed=9)
    result = request.getfixturevalue(fixture).diagnose(clip)
    assert (result.verdict, result.disagrees) == (fault, False)
    assert sum(result.probabilities.values()) == pytest.approx(1)


def test_the_unit_and_the_rate_of_a_recording_do_not_matter(model):
    other = replace(NEW, signal=resample_poly(NEW.signal, 4, 1, axis=1) * 9810 + 50, fs=48_000.0)
    expected = model.diagnose(NEW).probabilities
    assert model.diagnose(other).probabilities == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("samples", "fs", "reason"),
    [
        (np.random.default_rng(0).standard_normal(24_000), 12_000, "white noise"),
        (np.sin(2 * np.pi * 1234.5 * TIME), 12_000, "pure tone"),
        (np.full(24_000, 0.3), 12_000, "dead"),
        (SOUND.signal[0, ::12], 1000, "far too low"),
        (SOUND.signal[0, :1000], 12_000, "too short"),
    ],
)
def test_what_is_unlike_training_is_unknown_with_the_reason(model, samples, fs, reason):
    result = model.diagnose(samples, fs=fs, rpm=1430, bearing="6205")
    assert result.verdict == "unknown"
    assert reason in result.reason
    assert sum(result.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("damaged", [0, 1])
def test_a_model_of_one_channel_answers_for_the_damaged_one_of_several(model, damaged):
    signals = np.roll(np.vstack([NEW.signal, SOUND.signal]), damaged, axis=0)
    result = model.diagnose(replace(NEW, signal=signals, channels=("x", "y")))
    assert result.verdict == "outer"
    assert result.probabilities == pytest.approx(model.diagnose(NEW).probabilities, abs=0.05)
    assert any(f"its answer is for {'xy'[damaged]}" in warning for warning in result.warnings)


def test_a_slightly_narrower_band_gets_a_warning(model):
    result = model.diagnose(replace(NEW, signal=resample_poly(NEW.signal, 5, 6, axis=1), fs=1e4))
    assert result.verdict == "outer"
    assert any("narrower band" in warning for warning in result.warnings)


def test_a_fault_that_training_lacks_is_named_by_its_lines(model):
    result = model.diagnose(simulate("rolling_element", severity=1.5))
    assert result.verdict == "rolling_element"
    assert "the model was not trained on this fault (rolling_element)" in result.warnings


def test_a_model_taught_wrong_labels_is_flagged_by_the_physics(training, small):
    swap = {"inner": "outer", "outer": "inner", "normal": "normal"}
    misled = bjax.train([replace(r, label=swap[r.label]) for r in training], **small["wdbm"])
    result = misled.diagnose(NEW)
    assert (result.verdict, result.disagrees) == ("inner", True)


@pytest.mark.parametrize(("method", "fixture"), [("wdbm", "model"), ("relm", "relm_model")])
def test_the_seed_fixes_the_model_whatever_the_jobs(request, training, small, method, fixture):
    identity = request.getfixturevalue(fixture).identity
    assert bjax.train(training, method, jobs=1, **small[method]).identity == identity
    if method == "wdbm":
        assert bjax.train(training, seed=1, **small[method]).identity != identity


def test_two_seconds_a_class_with_no_speed_and_two_channels(small):
    def record(fault, seed):
        sensors = [simulate(seconds=2, seed=seed + 50), simulate(fault, seconds=2, seed=seed)]
        return bjax.Recording(np.vstack([r.signal for r in sensors]), 12_000.0, label=fault)

    trained = bjax.train([record("normal", 0), record("outer", 1)], **small["wdbm"])
    assert [trained.diagnose(record(f, 2)).verdict for f in trained.labels] == ["normal", "outer"]
    with pytest.raises(bjax.InputError, match="the model reads 2"):
        trained.diagnose(NEW)


def test_augmentations_are_held_out_with_their_window(training):
    data = training_set(training, choose_settings("wdbm", fewest_windows=1), seed=0, jobs=1)
    assert len(data.classes) > data.n_windows
    for train, held in data.folds:
        assert not set(train % data.n_windows) & set(held % data.n_windows)


def test_a_signal_given_twice_is_used_once(training, small):
    twin = replace(training[0].excerpt(0, 12_000), path="copy", bearing_id="other")
    [note] = bjax.train([*training, twin], **small["wdbm"]).provenance.training["notes"]
    assert note.startswith("copy is the same signal")


def test_one_class_is_refused(training):
    with pytest.raises(bjax.InputError, match="use `inspect`"):
        bjax.train([r for r in training if r.label == "normal"])


@pytest.mark.parametrize(
    ("method", "window", "shorter"),
    [("wdbm", 2048, {"trees": 8}), ("relm", 1024, {"search": False, "final_steps": 2})],
)
def test_the_papers_presets_read_the_waveform(training, small, method, window, shorter):
    trained = bjax.train(training, method, preset="paper", **small[method] | shorter)
    framing = trained.classifier.framing
    assert (framing.views, framing.window) == (("waveform",), window)
    assert trained.diagnose(NEW).n_windows == -(-NEW.n_samples // window)


def test_another_machine_is_left_to_the_lines(model):
    tilt = np.geomspace(1, 0.003, NEW.n_samples // 2 + 1)
    other = replace(NEW, signal=np.fft.irfft(np.fft.rfft(NEW.signal) * tilt))
    assert model.diagnose(other).verdict == "outer"
    assert any("rests on the fault lines" in w for w in model.diagnose(other).warnings)


def test_a_large_batch_gives_the_same_in_processes(model, tmp_path):
    for i in range(256):
        np.save(tmp_path / f"{i}.npy", NEW.signal[0, 50 * i :][:4000])
    one, two = (list(model.diagnose_all(tmp_path, fs=12_000, jobs=jobs)) for jobs in (1, 2))
    assert len(one) == 256
    assert one == two


def test_a_model_never_clears_what_the_lines_contradict(training, small):
    swap = {"inner": "inner", "outer": "normal", "normal": "outer"}
    misled = bjax.train([replace(r, label=swap[r.label]) for r in training], **small["wdbm"])
    result = misled.diagnose(simulate("rolling_element", bearing=4, severity=1.5))
    assert result.verdict == "rolling_element"
    assert not result.healthy


def test_lines_that_healthy_training_showed_are_explained(small):
    def record(fault, seed):
        stray = simulate("outer", orders=NEW.orders._replace(bpfo=2.77), seed=seed + 20)
        made = simulate(fault, severity=2, seed=seed)
        return replace(made, signal=made.signal + stray.signal, path=f"{fault}{seed}")

    trained = bjax.train(
        [record(f, i) for f in ("normal", "inner") for i in (0, 1)], **small["wdbm"]
    )
    assert bjax.inspect(record("normal", 2)).verdict != "normal"
    assert [trained.diagnose(record(f, 2)).verdict for f in trained.labels] == ["inner", "normal"]


def test_a_sound_machine_that_training_lacks_is_cleared_by_its_lines(model):
    tilt = np.geomspace(1, 0.001, SOUND.n_samples // 2 + 1)
    result = model.diagnose(replace(SOUND, signal=np.fft.irfft(np.fft.rfft(SOUND.signal) * tilt)))
    assert result.novelty > 1
    assert (result.verdict, result.healthy) == ("normal", True)


def test_a_speed_in_hertz_clears_no_fault(model):
    assert not model.diagnose(replace(NEW, speed_rpm=1430 / 60)).healthy
