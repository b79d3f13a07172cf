from dataclasses import replace

import numpy as np
import pytest

from bjax import Recording, simulate
from bjax.dsp.measurement import measure
from bjax.machine.geometry import FaultOrders
from bjax.machine.parts import Wheel
from bjax.recordings.tacho import Tacho

RPM, FS = 1420.0, 12_000.0
HZ = RPM / 60


def shaft_of(recording, **stated):
    return measure(replace(recording, **stated)).shaft


def tones(*orders, hz=HZ):
    phases = 2 * np.pi * hz * np.outer(orders, np.arange(3 * FS) / FS)
    noise = np.random.default_rng(0).standard_normal(phases.shape[1])
    return Recording(np.sin(phases).sum(axis=0) + noise, FS, speed_rpm=RPM)


@pytest.fixture(scope="module", params=["inner", "outer"])
def damaged(request):
    return simulate(request.param, speed_rpm=RPM, seconds=3)


@pytest.mark.parametrize("machinery", ["vanes", "pistons", "engine", "gears", "inverter"])
@pytest.mark.parametrize("error", [0.98, 1.01])
def test_a_nameplate_speed_is_refined_to_a_thousandth(machinery, error):
    recording = simulate(speed_rpm=RPM, machinery=[machinery], seconds=3)
    shaft = shaft_of(recording, speed_rpm=RPM * error)
    assert (shaft.source, shaft.confirmed, shaft.remarks) == ("signal", True, ())
    assert shaft.hz == pytest.approx(HZ, rel=1e-3)


@pytest.mark.parametrize("error", [1 / 60, 5 / 6, 1.1, 2])
def test_a_mistaken_speed_is_corrected_and_that_is_said(damaged, error):
    shaft = shaft_of(damaged, speed_rpm=RPM * error)
    assert shaft.hz == pytest.approx(HZ, rel=2e-3)
    assert shaft.remarks == ("speed_in_hertz" if error < 0.1 else "speed_corrected",)


@pytest.mark.parametrize("stated", [{}, {"orders": None}, {"speed_range_rpm": (900, 1500)}])
def test_the_speed_is_found_from_a_bearing_a_range_or_nothing(damaged, stated):
    assert shaft_of(damaged, speed_rpm=None, **stated).hz == pytest.approx(HZ, rel=2e-3)


def test_a_fault_line_near_a_whole_order_does_not_pull_the_speed():
    orders = FaultOrders(3.03, 4.97, 2.0, 0.379)
    for bearing in range(4):
        recording = simulate("outer", speed_rpm=RPM, orders=orders, severity=3, bearing=bearing)
        assert shaft_of(recording, speed_rpm=1.01 * RPM).hz == pytest.approx(HZ, rel=1e-3)


def test_a_lone_family_confirms_the_speed_only_if_its_count_is_stated():
    pump = tones(5, 10, 15, hz=1.01 * HZ)
    assert (shaft_of(pump).hz, shaft_of(pump).confirmed) == (HZ, False)
    shaft = shaft_of(pump, wheels=(Wheel("vanes", 5),))
    assert (shaft.hz, shaft.confirmed) == (pytest.approx(1.01 * HZ, rel=1e-3), True)


def test_one_tone_neither_corrects_a_speed_nor_gives_one():
    assert (shaft_of(tones(0.86)).hz, shaft_of(tones(0.86)).remarks) == (HZ, ())
    assert shaft_of(tones(0.86), speed_rpm=None).hz is None


def test_the_mains_alone_confirm_no_speed():
    hum = tones(1, 2, 3, 4, 5, hz=60.03)
    for rpm in (1800, 2000, None):
        assert not shaft_of(hum, speed_rpm=rpm).confirmed


def test_two_equal_shafts_are_both_named_and_neither_is_chosen():
    shaft = shaft_of(tones(1, 2, 3, 0.79, 1.58, 2.37), speed_rpm=None)
    assert (shaft.hz, shaft.remarks) == (None, ("speed_ambiguous",))
    assert shaft.rivals_hz == pytest.approx((0.79 * HZ, HZ), rel=2e-3)


@pytest.mark.parametrize("scale", [0, 1])
@pytest.mark.parametrize("samples", [256, 36_000])
def test_noise_and_silence_give_no_speed(scale, samples):
    recording = Recording(scale * np.random.default_rng(0).standard_normal(samples), FS)
    assert shaft_of(recording).hz is None
    assert shaft_of(recording, speed_rpm=RPM).source == "stated"


def test_the_top_speed_of_a_run_up_leads_to_its_mean_without_a_remark():
    shaft = shaft_of(simulate("inner", speed_rpm=(1000, 1800)), speed_rpm=1800)
    assert (shaft.hz, shaft.remarks) == (pytest.approx(1400 / 60, rel=3e-3), ())


def test_a_tacho_is_believed_and_a_drives_own_figure_refined(damaged):
    pulses = Tacho("times", np.arange(0, 3, 1 / HZ), pulses_per_turn=2)
    shaft = shaft_of(damaged, tacho=pulses)
    assert (shaft.hz, shaft.remarks) == (pytest.approx(HZ / 2), ("tacho_disagrees",))
    shaft = shaft_of(damaged, tacho=Tacho("rpm", np.full(30, 1.02 * RPM), 10))
    assert (shaft.hz, shaft.source) == (pytest.approx(HZ, rel=1e-3), "tacho")
