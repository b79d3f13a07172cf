from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, signal

from bjax import InputError, Recording, Tacho, simulate
from bjax.dsp.spectra import local_median
from bjax.views.augment import AUGMENTATIONS
from bjax.views.envelope_views import LEAD_COLUMNS, LINE_ROWS
from bjax.views.image import as_images
from bjax.views.rotation import Rotation
from bjax.views.settings import VIEW_NAMES, ViewSettings
from bjax.views.shaft_views import ORDER_EDGES
from bjax.views.table import view_table
from bjax.views.windows import Framing, Windows, covering_windows, training_windows

FAULTY = simulate("outer", seconds=1.0)
EVERY_VIEW = Framing.choose([FAULTY], ViewSettings(VIEW_NAMES, window=8192))


def views(recording, framing=None):
    framing = framing or Framing.choose([FAULTY], ViewSettings())
    return view_table(covering_windows([recording], framing), framing)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.integers(-12, 12), st.floats(-1000, 1000))
def test_gain_and_offset_change_no_view(decades, offset):
    changed = replace(FAULTY, signal=(FAULTY.signal.astype(float) + offset) * 10.0**decades)
    expected = views(FAULTY, EVERY_VIEW)
    for name, values in views(changed, EVERY_VIEW).items():
        np.testing.assert_allclose(values, expected[name], atol=0.01)


def test_a_higher_rate_and_what_lies_above_the_band_do_not_show():
    fast = signal.resample(FAULTY.signal, 4 * FAULTY.n_samples, axis=1)
    fast += np.sin(2 * np.pi * 9000 / 48_000 * np.arange(fast.shape[1]))
    for name, values in views(replace(FAULTY, signal=fast, fs=48_000.0)).items():
        assert np.abs(values - views(FAULTY)[name]).mean() < 0.02, name


@pytest.mark.parametrize("fault", ["outer", "inner", "rolling_element"])
@pytest.mark.parametrize("nameplate_error", [0.96, 1.04])
def test_the_fault_leads_the_lines_though_the_speed_is_off(fault, nameplate_error):
    recording = simulate(fault, seconds=1.0, speed_rpm=900)
    lines = views(replace(recording, speed_rpm=900 * nameplate_error))["fault_lines"]
    leads = lines.reshape(len(LINE_ROWS), -1)[:3, LEAD_COLUMNS].mean(axis=1)
    assert LINE_ROWS[leads.argmax()] == fault


def test_only_the_fault_lines_go_missing_without_a_speed_or_a_bearing():
    table = views(replace(FAULTY, speed_rpm=None, orders=None))
    assert [name for name in table if np.isnan(table[name]).any()] == ["fault_lines"]
    assert np.isfinite(as_images(table)).all()


def machine(rpm, order, ramp=0.0, unbalance=0.3, **facts):
    """A second of impacts at `order`, over a shaft whose speed rises by the share `ramp`."""
    time, rng = np.arange(12_000) / 12_000, np.random.default_rng(0)
    speeds = rpm * (1 + ramp * (time - 0.5))
    turns = np.cumsum(speeds) / 60 / 12_000
    impacts = rng.normal(size=len(time)) * (0.2 + np.exp(-8 * (order * turns % 1)))
    samples = impacts + unbalance * np.sin(2 * np.pi * turns)
    return Recording(
        samples, 12_000.0, tacho=Tacho("rpm", speeds, 12_000.0) if ramp else None, **facts
    )


def strongest_order(table):
    races = np.flatnonzero(ORDER_EDGES[:-1] >= 2)
    return ORDER_EDGES[races[table["order_spectrum"][0, 0, races].argmax()] :][:2].mean()


@pytest.mark.parametrize("rpm", [610, 1480, 2950])
@pytest.mark.parametrize("order", [3.1, 5.4])
def test_the_order_spectrum_needs_no_speed(rpm, order):
    recording = machine(rpm, order)
    framing = Framing.choose([recording], ViewSettings())
    assert not framing.uses_speed
    assert strongest_order(views(recording, framing)) == pytest.approx(order, rel=0.05)


def test_a_run_up_is_seen_as_at_steady_speed():
    steady = views(machine(1500, 3.585, speed_rpm=1500, orders=FAULTY.orders))
    run_up = views(machine(1500, 3.585, ramp=0.5, orders=FAULTY.orders))
    assert strongest_order(run_up) == pytest.approx(3.585, rel=0.05)
    for name, columns in {"fault_lines": [0, 1, 4, 5], "shaft_harmonics": [0]}.items():
        np.testing.assert_allclose(
            run_up[name][..., columns], steady[name][..., columns], atol=0.35
        )


@pytest.mark.parametrize(("unit", "factor"), [("m/s^2", 1), ("g", 1 / 9.80665), ("mV", 1000)])
def test_levels_are_physical_and_only_for_machine_states(unit, factor):
    recording = machine(1500, 3.585, unbalance=2.0, speed_rpm=1500, unit=unit)
    recording = replace(recording, signal=recording.signal * factor)
    assert "levels" not in Framing.choose([recording], ViewSettings()).views
    framing = Framing.choose([recording], ViewSettings(), machine_states=True)
    velocity = np.exp(views(recording, framing)["levels"][0, 0, 0])
    assert velocity == pytest.approx(2.0 / (2 * np.pi * 25), rel=0.03)
    for other in (None, "g" if unit == "mV" else "V"):
        assert np.isnan(views(replace(recording, unit=other), framing)["levels"]).all()


def test_the_views_of_a_window_do_not_depend_on_its_batch():
    recordings = [replace(FAULTY, speed_rpm=rpm) for rpm in (1400.0, 1450.0, 1490.0, 2900.0)]
    framing = Framing.choose(recordings, ViewSettings())
    together = view_table(covering_windows(recordings, framing), framing)
    for row, recording in enumerate(recordings):
        for name, values in views(recording, framing).items():
            np.testing.assert_allclose(together[name][row], values[0], atol=1e-3, err_msg=name)


def test_one_slow_recording_is_refused_unless_its_rate_is_asked_for():
    recordings = [FAULTY, FAULTY, replace(FAULTY, fs=1000.0, path="slow.wav")]
    with pytest.raises(InputError, match=r"slow\.wav.*highest_rate to 1000"):
        Framing.choose(recordings, ViewSettings())
    assert Framing.choose(recordings, ViewSettings(highest_rate=1000)).band == 400


def test_augmentations_read_nothing_outside_their_window():
    samples = np.full(3 * FAULTY.n_samples, np.nan)
    samples[FAULTY.n_samples : -FAULTY.n_samples] = FAULTY.signal
    middle = Windows([replace(FAULTY, signal=samples)], np.array([0]), np.array([FAULTY.n_samples]))
    table = view_table(
        middle, Framing.choose([FAULTY], ViewSettings()), AUGMENTATIONS, rotations=[Rotation(25.0)]
    )
    assert np.isfinite(table["spectrum"]).all()
    assert len(np.unique(table["spectrum"], axis=0)) == len(AUGMENTATIONS)


@pytest.mark.parametrize(("rpm", "seconds"), [(120, 5), (600, 1), (3000, 1), (24_000, 0.16)])
def test_windows_follow_the_shaft(rpm, seconds):
    recording = simulate(speed_rpm=rpm, seconds=6)
    assert Framing.choose([recording], ViewSettings()).seconds(recording) == pytest.approx(seconds)


def test_scarce_classes_get_more_windows_and_abundant_ones_fewer():
    recordings = [simulate("inner", seconds=2), simulate("normal", seconds=30)]
    chosen = ViewSettings(fewest_windows=10, most_windows=20)
    windows = training_windows(recordings, Framing.choose(recordings, chosen), chosen)
    assert np.bincount(windows.owner).tolist() == [10, 20]


def test_the_floor_follows_a_running_median():
    values = np.linspace(1, 3, 2000) * np.random.default_rng(0).uniform(0.9, 1.1, 2000)
    values[::50] = 100
    expected = ndimage.median_filter(values, 101, mode="nearest")
    np.testing.assert_allclose(local_median(values, 100)[50:-50], expected[50:-50], rtol=0.04)
