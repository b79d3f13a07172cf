from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, signal

from bjax import simulate
from bjax.dsp.spectra import local_median
from bjax.views.augment import COPIES
from bjax.views.image import as_images
from bjax.views.rhythm_views import LEAD_COLUMNS, LINE_ROWS
from bjax.views.settings import VIEW_NAMES, ViewSettings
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
    for name, values in views(changed, EVERY_VIEW).items():
        np.testing.assert_allclose(values, views(FAULTY, EVERY_VIEW)[name], atol=0.01)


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


def test_only_the_views_that_need_a_speed_go_missing_without_it():
    table = views(replace(FAULTY, speed_rpm=None))
    assert {name for name in table if np.isnan(table[name]).any()} == {
        "fault_lines",
        "order_spectrum",
    }
    assert np.isfinite(as_images(table)).all()


def test_copies_read_nothing_outside_their_window():
    samples = np.full(3 * FAULTY.n_samples, np.nan)
    samples[FAULTY.n_samples : -FAULTY.n_samples] = FAULTY.signal
    middle = Windows([replace(FAULTY, signal=samples)], np.array([0]), np.array([FAULTY.n_samples]))
    table = view_table(middle, Framing.choose([FAULTY], ViewSettings()), COPIES)
    assert np.isfinite(table["spectrum"]).all()
    assert len(np.unique(table["spectrum"], axis=0)) == len(COPIES)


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
