from dataclasses import replace

import numpy as np
import pytest

from bjax import Recording
from bjax.dsp.speed import pulses as pulse_reading
from bjax.dsp.speed.motion import follow_shaft
from bjax.recordings.tacho import Tacho

FS, SECONDS = 20_000, 4
TIMES = np.arange(FS * SECONDS) / FS
TURNS = 20 * TIMES + 1.25 * TIMES**2  # from 20 to 30 Hz
SILENCE = Recording(np.zeros(4000, np.float32), 1000.0, speed_rpm=1500)


def pulse_times(per_turn, marks=None):
    marks = np.arange(per_turn) / per_turn if marks is None else marks
    angles = (np.arange(100)[:, None] + marks).ravel()
    return np.interp(angles[(angles > 0) & (angles < TURNS[-1])], TURNS, TIMES)


def follow(tacho, **stated):
    return follow_shaft(replace(SILENCE, tacho=tacho, **stated))


def assert_follows(motion, turns=0.05):
    assert (motion.source, motion.steady, motion.remarks) == ("tacho", False, ())
    true = np.interp(motion.times, TIMES, TURNS)
    np.testing.assert_allclose(motion.even_times * motion.shaft_hz, true, atol=turns)


@pytest.mark.parametrize("per_turn", [1, 2, 7, 60, 1024])
@pytest.mark.parametrize("seed", range(3))
def test_missed_stray_and_bouncing_pulses_lose_no_turn(per_turn, seed):
    rng, times = np.random.default_rng(seed), pulse_times(per_turn)
    gap = 1 / (25 * per_turn)
    kept = times[rng.uniform(size=len(times)) > 0.04]
    strays = rng.uniform(0, SECONDS, len(times) // 30)
    bounces = rng.choice(kept, len(times) // 10) + 0.03 * gap
    spoilt = np.sort(np.r_[kept, strays, bounces])
    assert_follows(follow(Tacho("times", spoilt, pulses_per_turn=per_turn)), turns=0.15)


@pytest.mark.parametrize(
    ("marks", "per_turn"),
    [([0, 0.3], 2), ([0, 0.2, 0.55], 3), (np.arange(58) / 60, 60), (np.arange(58) / 60, 58)],
)
def test_uneven_marks_and_missing_teeth_cancel(marks, per_turn):
    times = pulse_times(per_turn, np.array(marks))
    assert_follows(follow(Tacho("times", times, pulses_per_turn=per_turn)))


@pytest.mark.parametrize(
    "shape",
    [
        lambda phase: 5.0 * (phase < 0.02),
        lambda phase: 24 - 20.0 * (phase < 0.02),
        lambda phase: 3 * np.sin(2 * np.pi * phase),
    ],
)
def test_a_noisy_pulse_train_with_a_spike_is_timed(shape):
    train = shape(2 * TURNS % 1) + 0.15 * np.random.default_rng(0).standard_normal(len(TURNS))
    train[1234] = 500
    assert_follows(follow(Tacho("pulses", train, FS, 2)))


def test_pulse_times_do_not_depend_on_the_chunks(monkeypatch):
    train = np.sin(2 * np.pi * TURNS) + 0.05 * np.random.default_rng(0).standard_normal(len(TURNS))
    whole = pulse_reading.pulse_times(train, FS)
    monkeypatch.setattr(pulse_reading, "_CHUNK", 37)
    assert len(whole) == 99
    np.testing.assert_allclose(pulse_reading.pulse_times(train, FS), whole)


@pytest.mark.parametrize("every", [1, 200, 2000])
def test_a_speed_trace_at_any_rate_survives_dropouts(every):
    rpm = -60 * (20 + 2.5 * TIMES[::every])
    rpm[len(rpm) // 3], rpm[len(rpm) // 2] = 0, np.nan
    assert_follows(follow(Tacho("rpm", rpm, FS / every)))


def test_a_trace_that_repeats_each_reading_is_smoothed():
    held = 60 * (20 + 2.5 * (np.floor(2 * TIMES) + 0.5) / 2)
    motion = follow(Tacho("rpm", held, FS))
    true = (20 + 2.5 * motion.times[1:]) / 25
    np.testing.assert_allclose(motion.relative_speeds[50:-50], true[50:-50], atol=0.003)


def test_an_excerpt_reads_its_own_part_of_the_tacho():
    for tacho in (
        Tacho("times", pulse_times(1), pulses_per_turn=1),
        Tacho("pulses", np.sin(2 * np.pi * TURNS), FS, 1),
        Tacho("rpm", 60 * (20 + 2.5 * TIMES), FS),
    ):
        motion = follow_shaft(replace(SILENCE, tacho=tacho).excerpt(2500, 3500))
        assert motion.shaft_hz == pytest.approx(27.5, rel=1e-3)


@pytest.mark.parametrize("per_turn", [1, 3, 16, 360])
def test_pulses_per_turn_follow_from_a_rough_speed(per_turn):
    assert_follows(follow(Tacho("times", pulse_times(per_turn)), speed_rpm=1480))


def test_without_a_count_or_a_speed_only_the_change_is_known():
    motion = follow(Tacho("times", pulse_times(4)), speed_rpm=None)
    assert (motion.shaft_hz, motion.remarks) == (None, ("pulses_per_turn_unknown",))
    assert motion.relative_speeds[-1] == pytest.approx(1.2, abs=0.01)


def test_a_pause_takes_no_even_time():
    times = np.arange(0, SECONDS, 0.04)
    motion = follow(Tacho("times", times[(times < 1) | (times > 3)], pulses_per_turn=1))
    assert motion.remarks == ("standstill_left_out",)
    assert motion.shaft_hz == pytest.approx(25)
    assert motion.even_times[-1] == pytest.approx(2, abs=0.1)


def test_an_even_tacho_needs_no_resampling():
    assert follow(Tacho("times", np.arange(0, SECONDS, 0.04), pulses_per_turn=1)).steady


@pytest.mark.parametrize(
    ("tacho", "remark"),
    [
        (Tacho("rpm", np.zeros(40), 10), "tacho_silent"),
        (Tacho("pulses", np.ones(4000), 1000, 1), "tacho_silent"),
        (Tacho("pulses", np.random.default_rng(0).normal(size=4000), 1000, 1), "tacho_unusable"),
        (Tacho("times", np.array([1.0, 2.0]), pulses_per_turn=1), "tacho_unusable"),
        (Tacho("times", 100 + pulse_times(1), pulses_per_turn=1), "tacho_unusable"),
        (Tacho("rpm", np.full(40, np.nan), 10), "tacho_unusable"),
    ],
)
def test_a_useless_tacho_is_named_and_gives_no_speed(tacho, remark):
    motion = follow(tacho)
    assert (motion.shaft_hz, motion.remarks) == (None, (remark,))
    assert motion.stopped == (remark == "tacho_silent")
