from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bjax
from bjax import simulate

KNOWN = {"rpm": 1500, "bearing": "6205"}


@pytest.mark.parametrize("fault", ["normal", "inner", "outer", "rolling_element"])
@pytest.mark.parametrize("fs", [8000, 51_200])
def test_each_fault_is_named_at_any_rate_with_the_speed_3_per_cent_off(fault, fs):
    recording = replace(simulate(fault, fs=fs, speed_rpm=1430, bearing=1), speed_rpm=1473)
    assert bjax.inspect(recording).verdict == fault


def test_a_cage_fault():
    assert bjax.inspect(simulate("cage", bearing=1)).verdict == "cage"


def test_noise_is_never_a_fault():
    rng = np.random.default_rng(0)
    noises = (rng.standard_normal(12_000) for _ in range(200))
    assert {bjax.inspect(x, fs=12_000, **KNOWN).verdict for x in noises} <= {"normal", "unknown"}


def test_a_gear_that_is_modulated_by_the_shaft_is_not_a_fault():
    healthy = simulate()
    turns = 25 * np.arange(healthy.n_samples) / healthy.fs
    mesh = np.exp(2 * np.cos(2 * np.pi * turns)) * np.sin(2 * np.pi * 71 * turns)
    assert bjax.inspect(replace(healthy, signal=healthy.signal + 0.1 * mesh)).verdict == "normal"


def test_a_second_fault_is_mentioned():
    outer, inner = simulate("outer", severity=2), simulate("inner", severity=2, bearing=3)
    evidence = bjax.inspect(replace(outer, signal=outer.signal + inner.signal)).evidence
    assert {evidence.verdict, *evidence.also} == {"outer", "inner"}


def test_without_a_speed_a_fault_is_still_found():
    recording = simulate("outer")
    samples = recording.signal[0].astype(float)
    result = bjax.inspect(samples, fs=recording.fs)
    assert result.evidence.names_a_fault
    assert result.evidence.strongest.frequency_hz == pytest.approx(25 * 3.585, rel=0.015)
    assert result.rms == pytest.approx(samples.std())
    assert result.kurtosis == pytest.approx(stats.kurtosis(samples, fisher=False))


def test_velocity_of_a_tone():
    one_g = np.sin(2 * np.pi * 100 * np.arange(24_000) / 12_000)
    expected = 9806.65 / (2 * np.pi * 100) / np.sqrt(2)
    assert bjax.inspect(one_g, fs=12_000, unit="g").velocity_rms == pytest.approx(expected, 0.01)
    assert bjax.inspect(one_g, fs=12_000).velocity_rms is None


def test_the_channel_with_the_fault_is_reported():
    both = np.vstack([simulate().signal, simulate("inner").signal])
    result = bjax.inspect(replace(simulate(), signal=both, channels=("motor", "pump")))
    assert (result.verdict, result.channel) == ("inner", "pump")


@pytest.mark.parametrize(
    ("samples", "cause"), [(np.ones(100), "too short"), (np.full(999, np.nan), "NaN")]
)
def test_unusable_signals_name_the_cause(samples, cause):
    with pytest.raises(bjax.InputError, match=cause):
        bjax.inspect(samples, fs=12_000)


def test_every_hit_recording(real_data):
    for recording in bjax.load_recordings(real_data / "hit/manifest.csv"):
        allowed = {"normal", "unknown"} if recording.label == "normal" else {recording.label[:5]}
        assert bjax.inspect(recording).verdict in allowed, recording.path
