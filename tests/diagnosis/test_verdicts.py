"""`normal` must be earned, and so must a fault."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, resample_poly, sosfilt

import bjax
from bjax import simulate
from bjax.datasets.simulation.machinery import MACHINERY
from bjax.datasets.simulation.rig import Resonance, Rig
from bjax.diagnosis.reasons import Code, Reason
from bjax.diagnosis.wording import _SENTENCES, word
from bjax.machine.catalogue import CATALOGUE
from bjax.machine.faults import DAMAGED, RACES_AND_ELEMENTS

SOUND = simulate(seconds=2)
MISTAKES = {
    "hertz": lambda r: replace(r, speed_rpm=25),
    "other mains": lambda r: replace(r, speed_rpm=1250),
    "a tenth off": lambda r: replace(r, speed_rpm=1650),
    "twice": lambda r: replace(r, speed_rpm=3000),
    "wrong bearing": lambda r: replace(r, orders=CATALOGUE["NU205"]),
    "no bearing": lambda r: replace(r, orders=None),
    "nothing stated": lambda r: replace(r, speed_rpm=None, orders=None),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("fault", RACES_AND_ELEMENTS)
def test_a_plain_fault_is_found_whatever_was_stated(fault, mistake):
    verdict = bjax.inspect(MISTAKES[mistake](simulate(fault, seconds=2, bearing=1))).verdict
    assert verdict in (fault, "bearing_fault")


@pytest.mark.parametrize("scale", [np.asarray, np.square, lambda x: 20 * np.log10(x)])
@pytest.mark.parametrize("fault", ["normal", "outer"])
def test_a_spectrum_with_no_titles_is_neither_cleared_nor_blamed(fault, scale):
    recording = simulate(fault, seconds=4)
    spectrum = scale(np.abs(np.fft.rfft(recording.signal)) + 1e-9)
    result = bjax.inspect(replace(recording, signal=spectrum))
    assert (result.verdict, result.reason_code) == ("unknown", "not_a_waveform")


@pytest.mark.parametrize("fault", ["normal", "outer"])
def test_a_converters_offset_makes_no_spectrum(fault):
    recording = simulate(fault, seconds=2)
    counts = 2048 + 10 * recording.signal / recording.signal.std()
    assert bjax.inspect(replace(recording, signal=counts, unit=None)).verdict == fault


def test_lines_that_fit_no_fault_of_the_stated_bearing_are_not_placed():
    result = bjax.inspect(replace(simulate("outer", seconds=2), orders=CATALOGUE["NU205"]))
    assert (result.verdict, result.reason_code) == ("bearing_fault", "fault_not_placed")
    assert len(result.findings[0].candidates) == 2


@pytest.mark.parametrize(
    ("changed", "code"),
    [
        (SOUND.excerpt(0, 1200), "too_few_turns"),
        (
            replace(SOUND, signal=resample_poly(SOUND.signal, 1, 5, axis=1), fs=2400.0),
            "band_too_narrow",
        ),
        (
            replace(SOUND, signal=sosfilt(butter(12, 0.1, output="sos"), SOUND.signal)),
            "band_too_narrow",
        ),
        (replace(SOUND, signal=np.random.default_rng(0).normal(size=24_000)), "white_noise"),
        (replace(SOUND, signal=np.ones(24_000)), "dead"),
    ],
)
def test_what_could_not_have_shown_a_fault_is_not_cleared(changed, code):
    assert bjax.inspect(SOUND).verdict == "normal"
    result = bjax.inspect(changed)
    assert (result.verdict, result.reason_code) == ("unknown", code)


def test_irregular_impacts_are_not_cleared():
    knocked = SOUND.signal.copy()
    knocked[0, np.random.default_rng(0).integers(24_000, size=30)] += 3
    assert bjax.inspect(replace(SOUND, signal=knocked)).reason_code == "irregular_impacts"


@pytest.mark.parametrize("source", MACHINERY)
def test_a_sound_machine_with_lines_of_its_own_has_no_fault(source):
    made = [simulate(seconds=2, machinery=[source], bearing=i, seed=i) for i in range(4)]
    off = (replace(r, speed_rpm=1470 + 20 * i) for i, r in enumerate(made))
    assert not {bjax.inspect(r).verdict for r in off} & set(DAMAGED)


@pytest.mark.parametrize("stated", [1470, 1485, 1515, 1530])
def test_five_vanes_beside_a_fault_line_are_vanes(stated):
    turns = 25 * np.arange(SOUND.n_samples) / SOUND.fs
    flow = simulate(seconds=2, seed=3).signal * np.exp(np.cos(2 * np.pi * 5 * turns))
    pump = replace(SOUND, signal=SOUND.signal + flow, speed_rpm=stated, orders=CATALOGUE["6203"])
    result = bjax.inspect(pump)
    assert result.verdict == "normal"
    [vanes] = [f for f in result.findings if f.kind == "gear_or_vane"]
    assert (vanes.order, result.speed_rpm) == pytest.approx((5, 1500), rel=0.003)


def test_a_defect_that_locks_to_a_whole_order_is_not_cleared():
    rig = Rig(12_000, np.full(SOUND.n_samples, 25.0), np.random.default_rng(0))
    angles = rig.strikes(3)
    force = rig.impacts(
        angles + rig.rng.normal(0, 0.004, len(angles)), rig.rng.lognormal(0, 0.3, len(angles)), 0.01
    )
    blows = 0.4 * rig.ring(force, rig.path([Resonance(0.2, 6)]))
    locked = replace(SOUND, signal=SOUND.signal + blows, orders=CATALOGUE["6203"])
    assert bjax.inspect(locked).verdict != "normal"
    assert bjax.inspect(locked, vanes=3).verdict == "normal"


@pytest.mark.parametrize("name", CATALOGUE)
def test_no_bearing_of_the_catalogue_has_a_fault_misnamed(name):
    for fault in RACES_AND_ELEMENTS:
        made = simulate(fault, orders=CATALOGUE[name], seconds=1.5, bearing=2)
        result = bjax.inspect(replace(made, speed_rpm=1540))
        # 61806's balls strike at very nearly a whole order.
        assert result.verdict in (fault, "unknown" if name == "61806" else "bearing_fault")


def test_a_sharp_resonance_is_no_tone():
    assert (
        bjax.inspect(simulate("outer", fs=48_000, seconds=2, sharpness=50, severity=0.45)).verdict
        == "outer"
    )


@pytest.mark.parametrize("fault", ["normal", "inner"])
def test_a_run_up(fault):
    assert bjax.inspect(simulate(fault, speed_rpm=(1000, 2000), pulses_per_turn=1)).verdict == fault


def test_a_stopped_machine():
    assert bjax.inspect(simulate("stopped", seconds=2)).verdict == "stopped"


def test_each_channel_and_each_bearing_has_its_own_finding():
    slow = simulate("inner", speed_rpm=900, orders=CATALOGUE["NU205"], bearing=3)
    signal = np.vstack([simulate("outer").signal, slow.signal + simulate(seed=1).signal])
    result = bjax.inspect(signal, fs=12_000, rpm=1500, channel="all", bearing=["6205", "NU205@0.6"])
    damage = {(f.kind, f.channel[-1]) for f in result.findings if f.kind in DAMAGED}
    assert damage == {("outer", "1"), ("inner", "2")}
    assert any("second fault" in warning for warning in result.warnings)


def test_an_estimated_geometry_is_said_to_be_one():
    eight_balls = bjax.FaultOrders.from_dimensions(8, 17.46, 72.5)
    samples = simulate("outer", orders=eight_balls).signal[0]
    result = bjax.inspect(samples, fs=12_000, rpm=1500, bearing="6309")
    assert result.verdict == "outer"
    assert result.findings[0].estimated_orders["bpfo"] == pytest.approx(eight_balls.bpfo, rel=0.02)
    assert any("estimated" in warning for warning in result.warnings)


def test_unbalance_is_named_and_a_high_level_is_never_plain_green():
    shaking = SOUND.signal + 0.3 * np.sin(2 * np.pi * 25 * np.arange(24_000) / 12_000)
    calm, loud = (bjax.inspect(replace(SOUND, signal=s)) for s in (SOUND.signal / 3, shaking))
    assert (loud.verdict, loud.concern, calm.concern) == ("normal", 1, 0)
    assert loud.urgency > calm.urgency
    assert "unbalance_like" in [f.kind for f in loud.findings]
    assert bjax.inspect(replace(SOUND, signal=shaking, machine_class="large-rigid")).zone == "D"


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.integers(256, 5000),
    st.sampled_from([100.0, 1000.0, 12_000.0, 1e6]),
    st.sampled_from([None, 0.5, 10.0, 1500.0, 200_000.0]),
    st.sampled_from(["noise", "step", "spike", "tone"]),
    st.sampled_from([1e-20, 1.0, 1e20]),
)
def test_any_signal_gets_a_result_that_json_can_hold(n, fs, rpm, shape, gain):
    index = np.arange(n)
    samples = {
        "noise": np.random.default_rng(n).normal(size=n),
        "step": 1.0 * (abs(index - n // 2) < n // 4),
        "spike": 1.0 * (index == 7),
        "tone": np.sin(index / 3),
    }[shape]
    result = bjax.inspect(replace(SOUND, signal=gain * samples, fs=fs, speed_rpm=rpm))
    json.dumps(result.to_dict(), allow_nan=False)
    assert result.verdict not in DAMAGED


def test_every_code_is_worded_and_documented():
    page = (Path(__file__).parents[2] / "docs/verdicts.md").read_text()
    assert set(Code) <= set(_SENTENCES)
    assert word(Reason(Code.RESTS_ON_LINES, why=Reason(Code.PURE_TONE))).startswith("a pure tone")
    assert f"`{bjax.inspect(SOUND).reason_code}`" in page


def test_the_field_failures_and_the_stopped_rig(real_data):
    assert bjax.inspect(real_data / "turbine/PlanetBearing.mat").verdict in DAMAGED
    last_day = real_data / "turbine/data-20130425T232202Z.mat"
    known = {"channel": "vibration", "fs": 97_656, "rpm": 1800}
    assert bjax.inspect(last_day, bearing="6.72,9.42,2.87,0.42", **known).verdict == "inner"
    stopped = real_data / "ims/2004.02.19.06.22.39.flac"
    assert bjax.inspect(stopped, channel=1, rpm=2000, bearing="ZA-2115").verdict == "stopped"
