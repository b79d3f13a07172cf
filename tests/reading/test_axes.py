"""What binary formats say of their channels' axes, scales and units."""

import h5py
import numpy as np
import pytest
import pyuff
import scipy.io
import soundfile
from nptdms import ChannelObject, TdmsWriter

from bjax.errors import InputError

STEP = {"wf_increment": 1 / 12800}


@pytest.fixture
def tdms(tmp_path):
    def tdms(**channels):
        with TdmsWriter(tmp_path / "a.tdms") as writer:
            writer.write_segment([ChannelObject("G", name, *c) for name, c in channels.items()])
        return tmp_path / "a.tdms"

    return tdms


@pytest.fixture
def uff(tmp_path, signal):
    def uff(name="a.uff", per_metre=None, **fields):
        record = dict.fromkeys(["rsp_node", "rsp_dir", "ref_node", "ref_dir", "func_type"], 1)
        record |= {"type": 58, "binary": 0, "abscissa_spacing": 1, "orddenom_spec_data_type": 0}
        record |= {"abscissa_spec_data_type": 17, "data": signal, "x": np.arange(len(signal)) / 800}
        units = {"type": 164, "units_code": 9, "temp_mode": 1, "length": per_metre}
        units |= {"force": 1.0, "temp": 1.0, "temp_offset": 273.15}
        sets = [units] * bool(per_metre) + [record | fields]
        pyuff.UFF(str(tmp_path / name)).write_sets(sets, mode="overwrite")
        return tmp_path / name

    return uff


def test_a_tdms_channel_never_takes_a_siblings_facts(tdms, load, signal):
    path = tdms(acc=(signal, STEP | {"unit_string": "g", "fs": 12800}), vel=(signal, {}))
    assert load(path, channel="vel", fs=400).unit is None
    with pytest.raises(InputError, match="no sample rate"):
        load(path, channel="vel")


def test_the_tdms_axis(tdms, load, signal):
    assert load(tdms(a=(signal, {"wf_increment": 1.0, "wf_xunit_string": "ms"}))).fs == 1000
    with pytest.raises(InputError, match="a spectrum"):
        load(tdms(a=(signal, STEP | {"wf_xunit_string": "Hz"})), fs=12800)


@pytest.mark.parametrize(("kind", "unit"), [("Linear", "g"), ("PieceWisePolynomial", "counts")])
def test_unscaled_tdms_values_are_counts(tdms, load, signal, kind, unit):
    scale = {"Scale_Type": kind, "Linear_Slope": 1e-3, "Linear_Y_Intercept": 0.0}
    properties = {f"NI_Scale[0]_{name}": value for name, value in scale.items()}
    properties |= STEP | {"unit_string": "g", "NI_Number_Of_Scales": 1}
    assert load(tdms(a=(1000 * signal, properties))).unit == unit


def test_a_tdms_segment_left_open(tdms, load, signal):
    path = tdms(a=(signal, STEP))
    content = path.read_bytes()
    path.write_bytes(content[:12] + b"\xff" * 8 + content[20:])
    recording = load(path)
    np.testing.assert_array_equal(recording.signal, [signal])
    assert "never closed" in recording.warnings[0]


@pytest.mark.parametrize(
    ("kind", "per_metre", "label", "unit"),
    [(11, 1000.0, "NONE", "mm/s"), (11, None, "NONE", None), (12, 1.0, "in/s^2", None)],
)
def test_the_uff_ordinate_gives_the_unit(uff, load, kind, per_metre, label, unit):
    path = uff(per_metre=per_metre, ordinate_spec_data_type=kind, ordinate_axis_units_lab=label)
    assert load(path, unit="g").unit == unit


def test_the_uff_abscissa(uff, load):
    assert load(uff("a.txt", abscissa_axis_units_lab="ms")).fs == 800_000
    with pytest.raises(InputError, match="spectrum"):
        load(uff(abscissa_spec_data_type=20))


def test_hdf5_attributes_belong_to_their_data_set(tmp_path, load, signal):
    counts = (1000 * signal).astype("i2")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("packed", data=counts).attrs.update(units="g", scale_factor=1e-3)
        file.create_dataset("raw", data=counts).attrs.update(units="g", gain=1e-3)
        file.create_dataset("time", data=np.arange(len(signal)) / 12.8).attrs["units"] = "ms"
        file["bare"] = signal
    packed, raw, bare = (load(tmp_path / "a.h5", channel=c) for c in ("packed", "raw", "bare"))
    np.testing.assert_allclose(packed.signal, [signal], atol=1e-3)
    assert (packed.fs, packed.unit, raw.unit, bare.unit) == (12800, "g", "counts", None)


def test_mat_variables_that_are_named_after_their_channel(tmp_path, load, signal):
    variables = {"acc": signal, "acc_unit": "g", "fs_acc": 800, "vel": signal}
    scipy.io.savemat(tmp_path / "a.mat", variables | {"time_vel": np.arange(len(signal)) / 2560})
    velocity = load(tmp_path / "a.mat", channel="vel")
    assert (velocity.fs, velocity.unit) == (2560, None)


def test_a_mat_file_with_its_shaft_rate_and_orders(tmp_path, load, signal):
    orders = {"ball": 4.7, "cage": 1.1, "outer": 10.2, "inner": 13.0}
    scipy.io.savemat(tmp_path / "a.mat", {"b": {"gs": signal, "sr": 2000, "rate": 10.0} | orders})
    recording = load(tmp_path / "a.mat")
    assert (recording.speed_rpm, recording.orders) == (600, (10.2, 13.0, 2.35, 1.1))
    assert load(tmp_path / "a.mat", bearing="6205").orders.bpfo == pytest.approx(3.585, abs=1e-3)


@pytest.mark.parametrize("container", ["RF64", "W64"])
def test_truncated_64_bit_audio(tmp_path, load, signal, container):
    path = tmp_path / "a.wav"
    soundfile.write(path, signal / 9, 12800, format=container)
    assert load(path).n_samples == len(signal)
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(InputError, match="truncated"):
        load(path)
