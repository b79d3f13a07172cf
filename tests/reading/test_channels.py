import numpy as np
import pytest
import scipy.io

from bjax.errors import InputError
from bjax.reading.channels import select

NAMES = ["X105_DE_time", "X105_NDE_time", "ch1", "ch10", "Acceleration (g)", "a,b"]


@pytest.fixture
def mat(tmp_path, signal):
    def mat(**gains):
        variables = {name: gain * signal for name, gain in gains.items()}
        scipy.io.savemat(tmp_path / "a.mat", variables | {"X099RPM": 1750, "fs": 12000})
        return tmp_path / "a.mat"

    return mat


@pytest.mark.parametrize(
    ("selector", "positions"),
    [("DE", [0]), ("nde", [1]), ("ch1", [2]), ("acc", [4]), ("4, 1", [3, 0]), ("a,b", [5])],
)
def test_select(selector, positions):
    assert select(selector, NAMES, list(range(6))) == positions


@pytest.mark.parametrize("selector", ["time", "ch", "FE", "0", "7", "E", ""])
def test_unclear_selectors_list_the_choices(selector):
    with pytest.raises(InputError, match=r"\d: (X105_DE_time|ch1)"):
        select(selector, NAMES, list(range(6)))


def test_several_channels_in_the_order_asked(mat, load, signal):
    recording = load(mat(X099_DE_time=1, X099_FE_time=2), channel=["FE", "DE"])
    np.testing.assert_array_equal(recording.signal, [2 * signal, signal])
    assert recording.channels == ("X099_FE_time", "X099_DE_time")
    assert (recording.channel_selector, recording.speed_rpm) == ("FE,DE", 1750)


def test_two_recordings_in_one_file_are_never_read_as_the_first(mat, load):
    path = mat(X098_DE_time=1, X099_DE_time=2)
    for options in ({}, {"channel": "DE"}, {"preferred": "DE"}):
        with pytest.raises(InputError, match="1: X098_DE_time, 2: X099_DE_time"):
            load(path, **options)


def test_the_preferred_channel_settles_only_what_is_open(mat, load):
    path = mat(DE=1, FE=2)
    assert load(path, preferred="FE").channels == ("FE",)
    assert load(path, preferred="FE", channel="DE").channels == ("DE",)
    assert load(mat(acc=1), preferred="FE").channels == ("acc",)


def test_a_dead_sensor_is_not_silently_swapped_for_a_live_one(mat, load):
    path = mat(DE=0, FE=1)
    assert load(path, preferred="DE").channels == ("DE",)
    assert "passed over the constant DE" in load(path).warnings[0]


def test_a_time_column_cannot_be_chosen(tmp_path, load, signal):
    np.save(tmp_path / "a.npy", np.c_[np.arange(len(signal)), signal])
    with pytest.raises(InputError, match="time or index column"):
        load(tmp_path / "a.npy", fs=12000, channel=1)
