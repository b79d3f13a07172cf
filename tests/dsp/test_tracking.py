from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from bjax import Recording, simulate
from bjax.dsp.speed.motion import follow_shaft
from bjax.dsp.speed.shifts import best_path, matches
from bjax.dsp.speed.traces import moving_mean

WANDER = tuple(1500 + 75 * np.sin(np.linspace(0, 4 * np.pi, 33)))


def speed_error(motion, stops):
    """The median share by which the followed speed is off, while the machine runs."""
    middles = (motion.times[1:] + motion.times[:-1]) / 2
    true = np.interp(middles, np.linspace(0, motion.times[-1], len(stops)), stops)
    ratios = (motion.relative_speeds / np.maximum(true, 1))[motion.relative_speeds > 0]
    return np.median(np.abs(ratios / np.median(ratios) - 1))


@pytest.mark.parametrize("fault", ["normal", "inner"])
@pytest.mark.parametrize("stops", [(1000, 2000), (2400, 1500), (1485, 1515), WANDER])
def test_a_changing_speed_is_followed_past_fixed_resonances_and_the_mains(fault, stops):
    machinery = ["mains"] if np.ptp(stops) > 500 else []
    motion = follow_shaft(simulate(fault, speed_rpm=stops, machinery=machinery, sharpness=30))
    assert (motion.source, motion.steady, motion.lost) == ("signal", False, False)
    assert speed_error(motion, stops) < 0.002


def test_a_faults_own_lines_are_enough():
    recording = simulate("outer", speed_rpm=(1200, 1800))
    spectrum = np.fft.rfft(recording.signal[0])
    spectrum[: 4 * 1100] = 0
    motion = follow_shaft(replace(recording, signal=np.fft.irfft(spectrum), speed_rpm=None))
    assert speed_error(motion, (1200, 1800)) < 0.003


@pytest.mark.parametrize(
    ("stops", "seconds"),
    [((1500, 1700, 1400, 1410), 50), ((1500,) * 5 + (1800,) * 5, 9), ((1800, 700, 200, 0, 0), 16)],
)
def test_long_runs_steps_and_coast_downs_are_followed(stops, seconds):
    motion = follow_shaft(simulate("inner", speed_rpm=stops, seconds=seconds, fs=6000))
    assert not motion.steady
    assert speed_error(motion, stops) < 0.003
    assert np.all(np.diff(motion.even_times) >= 0)


def test_a_standstill_is_left_out_and_the_speeds_either_side_are_related():
    parts = [("outer", 1500), ("stopped", 1500), ("outer", 1200)]
    signal = np.hstack([simulate(f, speed_rpm=rpm, seconds=3).signal for f, rpm in parts])
    motion = follow_shaft(Recording(signal, 12_000.0))
    first, middle, last = motion.relative_speeds[[150, 450, 750]]
    assert motion.remarks == ("standstill_left_out",)
    assert (middle, last / first) == (0, pytest.approx(0.8, rel=0.005))


@pytest.mark.parametrize("machinery", [(), ("knocks",), ("engine",), ("gears", "mains")])
def test_a_steady_machine_is_left_as_it_is(machinery):
    for bearing, fault in enumerate(["normal", "inner", "outer", "rolling_element"]):
        motion = follow_shaft(simulate(fault, machinery=machinery, bearing=bearing))
        assert (motion.steady, motion.lost, motion.remarks) == (True, False, ())


@pytest.mark.parametrize("seconds", [0.05, 1, 4])
def test_no_track_is_made_of_noise_or_silence(seconds):
    noises = np.random.default_rng(0).standard_normal((12, round(12_000 * seconds)))
    for signal in (*noises, 0 * noises[0], noises[:4]):
        motion = follow_shaft(Recording(signal, 12_000.0))
        assert (motion.steady, motion.lost) == (True, False)


def test_a_speed_that_leaps_about_is_lost():
    speeds = np.random.default_rng(0).uniform(1000, 2000, 6)
    signal = np.hstack([simulate("inner", speed_rpm=rpm, seconds=0.9).signal for rpm in speeds])
    assert follow_shaft(Recording(signal, 12_000.0)).lost


def test_gain_and_offset_change_nothing():
    recording = simulate("inner", speed_rpm=(1200, 1800))
    scaled = replace(recording, signal=1e-9 * (recording.signal.astype(float) + 100))
    np.testing.assert_allclose(
        *(follow_shaft(r).even_times for r in (recording, scaled)), atol=1e-4
    )


def test_the_best_path_beats_every_other():
    scores = np.random.default_rng(0).standard_normal((5, 4)).astype(np.float32)
    totals = {
        path: scores[range(5), path].sum() - 0.3 * np.sum(np.diff(path) ** 2)
        for path in product(range(4), repeat=5)
    }
    path, total = best_path(scores, 0.3)
    assert (tuple(path), total) == (
        max(totals, key=totals.get),
        pytest.approx(max(totals.values())),
    )


def test_matches_peak_at_the_shift():
    cells = np.random.default_rng(0).standard_normal((2, 3, 200)).astype(np.float32)
    assert (matches(cells, np.roll(cells, 3, axis=-1), 5).argmax(axis=-1) == 5 + 3).all()


def test_the_moving_mean_is_a_mirrored_convolution():
    values = np.random.default_rng(0).standard_normal(30)
    naive = np.convolve(np.pad(values, 3, "symmetric"), np.ones(7) / 7, "valid")
    np.testing.assert_allclose(moving_mean(values, 3), naive)
