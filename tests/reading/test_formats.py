import sys
import tracemalloc
import zipfile

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pyuff
import scipy.io
import soundfile
from nptdms import ChannelObject, TdmsWriter

from bjax.errors import InputError

FS = 25600


def write_mat4(path, x):
    scipy.io.savemat(path, {"x": x, "Fs": float(FS)}, format="4")


def write_mat7(path, x):
    nested = {"run": {"sensor": {"gs": x[:, None], "sr": FS}, "note": "ok", "rate": 25}}
    scipy.io.savemat(path, nested, do_compression=True)


def write_mat73(path, x):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("run").attrs["MATLAB_class"] = np.bytes_("struct")
        for name, value in {"run/x": x[None], "run/fs": [[float(FS)]]}.items():
            file.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def write_hdf5(path, x):
    with h5py.File(path, "w") as file:
        file.create_dataset("pump/acc", data=x.astype(">f8")).attrs["sample_rate"] = FS


def write_npz(path, x):
    np.savez_compressed(path, x=x[None], time_s=np.arange(len(x)) / FS)


def write_audio(path, x):
    soundfile.write(path, x, FS, subtype="PCM_16")


def write_tdms(path, x):
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("run", "acc", x, {"wf_increment": 1 / FS})])


def write_uff(path, x):
    nodes = dict.fromkeys(["rsp_node", "rsp_dir", "ref_node", "ref_dir"], 1)
    axes = {"abscissa_spacing": 1, "orddenom_spec_data_type": 0, "x": np.arange(len(x)) / FS}
    record = pyuff.prepare_58(binary=0, func_type=1, data=x, **nodes, **axes)
    pyuff.UFF(str(path)).write_sets(record, mode="overwrite")


def write_parquet(path, x):
    times = np.datetime64("2024-05-01", "ns") + (np.arange(len(x)) * 1e9 / FS).astype("m8[ns]")
    pq.write_table(pa.table({"stamp": times, "acc": x, "note": ["ok"] * len(x)}), path)


def write_xlsx(path, x):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("data")
    for row in [["Pump 3"], [], ["Time (s)", "acc"], *([i / FS, v] for i, v in enumerate(x))]:
        sheet.append(row)
    book.save(path)


WRITERS = {
    "v4.mat": write_mat4,
    "v7.MAT": write_mat7,
    "v73.mat": write_mat73,
    "a.h5": write_hdf5,
    "a.npz": write_npz,
    "a.wav": write_audio,
    "a.flac": write_audio,
    "a.tdms": write_tdms,
    "a.uff": write_uff,
    "a.parquet": write_parquet,
    "a.xlsx": write_xlsx,
}


@pytest.fixture
def samples(signal):
    """Exact in every format, 16-bit audio too."""
    return np.round(signal[:600] * 100) / 1024


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_signal_and_the_rate(tmp_path, load, samples, name):
    WRITERS[name](tmp_path / name, samples)
    recording = load(tmp_path / name)
    np.testing.assert_array_equal(recording.signal, [samples])
    assert (recording.fs, recording.warnings) == (FS, ())
    assert recording.signal.dtype in (np.float32, np.float64)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_refuses_half_a_file(tmp_path, load, samples, name):
    path = tmp_path / name
    WRITERS[name](path, samples)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=name):
        load(path, fs=FS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><h1>404</h1>", "web page"),
        (bytes(range(256)), "damaged"),
    ],
)
def test_what_is_not_a_recording(tmp_path, load, content, cause):
    (tmp_path / "105.mat").write_bytes(content)
    with pytest.raises(InputError, match=f"105.mat: .*{cause}"):
        load(tmp_path / "105.mat")


def test_no_damaged_byte_of_a_mat_file_crashes_the_process(tmp_path, load, signal):
    path = tmp_path / "a.mat"
    scipy.io.savemat(path, {"run": {"x": signal[:9], "note": "a"}, "fs": FS})
    intact, refused = path.read_bytes(), 0
    for at in range(128, len(intact)):
        path.write_bytes(intact[:at] + bytes([intact[at] ^ 0x08]) + intact[at + 1 :])
        try:
            load(path)
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("packed", [False, True])
def test_plain_mat_arrays_read_as_scipy_reads_them(tmp_path, load, signal, packed):
    variables = {
        "row": signal,
        "single": signal[:, None].astype(np.float32),
        "counts": (signal[:2999] * 999).astype(np.int16),
        "matrix": np.c_[signal, -signal],
        "fs": np.uint16(FS),
    }
    scipy.io.savemat(tmp_path / "a.mat", variables, do_compression=packed)
    expected = scipy.io.loadmat(tmp_path / "a.mat", squeeze_me=True)
    for name in ("row", "single", "counts"):
        np.testing.assert_array_equal(
            load(tmp_path / "a.mat", channel=name).signal[0], expected[name]
        )
    both = load(tmp_path / "a.mat", channel="4,5")
    np.testing.assert_array_equal(both.signal, expected["matrix"].T)
    assert both.fs == FS


def test_damage_deep_in_a_packed_mat_array_is_noticed(tmp_path, load, signal):
    scipy.io.savemat(tmp_path / "a.mat", {"x": signal}, do_compression=True)
    content = bytearray((tmp_path / "a.mat").read_bytes())
    content[-500] ^= 1
    (tmp_path / "a.mat").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "a.mat", fs=FS)


def test_small_integers_become_floats(tmp_path, load):
    counts = np.tile(np.array([-32768, 32767, 5], np.int16), 50)
    np.save(tmp_path / "a.npy", counts)
    assert np.ptp(load(tmp_path / "a.npy", fs=FS).signal) == 65535


def test_pickles_are_never_loaded(tmp_path, load):
    np.savez(tmp_path / "a.npz", x=np.array([{}], object))
    with pytest.raises(InputError, match="Python objects"):
        load(tmp_path / "a.npz", fs=FS)


def test_each_struct_keeps_its_own_rate(tmp_path, load, signal):
    runs = np.array([(signal, 12000), (-signal, 48000)], [("x", object), ("fs", object)])
    nested = {"a": {"x": signal, "fs": 8000}, "b": {"x": signal, "fs": 9000}, "runs": runs}
    scipy.io.savemat(tmp_path / "a.mat", nested)
    rates = [load(tmp_path / "a.mat", channel=number).fs for number in (1, 2, 3, 4)]
    assert rates == [8000, 9000, 12000, 48000]


def test_bombs_are_refused_unopened(tmp_path, load):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", (10**11,), "f8", chunks=(1000,))
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("x.npy", b"")
        archive.infolist()[0].file_size = 2**30
    (tmp_path / "a.xlsx").write_bytes((tmp_path / "a.npz").read_bytes())
    for name in ("a.h5", "a.npz", "a.xlsx"):
        with pytest.raises(InputError, match="too large"):
            load(tmp_path / name, fs=FS)


def test_a_missing_extra_names_its_install_command(tmp_path, load, samples, monkeypatch):
    write_tdms(tmp_path / "a.tdms", samples)
    monkeypatch.setitem(sys.modules, "nptdms", None)
    with pytest.raises(InputError, match=r'pip install "\.\[formats\]"'):
        load(tmp_path / "a.tdms")


def test_a_long_signal_is_not_copied(tmp_path, load, signal):
    np.save(tmp_path / "a.npy", np.tile(signal.astype(np.float32), 1000))
    tracemalloc.start()
    recording = load(tmp_path / "a.npy", fs=FS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.2 * recording.signal.nbytes


@pytest.mark.parametrize(
    ("name", "options", "shape", "fs", "first"),
    [
        ("2003.10.22.12.06.24", {"fs": 20000, "channel": "all"}, (8, 20480), 20000, -0.022),
        ("femto_comma.csv", {"fs": 25600, "channel": "all"}, (2, 2560), 25600, 0.552),
        ("femto_semicolon.csv", {"fs": 25600, "channel": 6}, (1, 2560), 25600, -0.058),
        ("long_single_header_multi_ch.lvm", {"channel": "m_1"}, (1, 16384), 1024, 0.234571),
        ("time-history-not-all-columns-filled.uff", {}, (1, 13), 20000, -3.81956),
        ("Sample_UFF58b_bin.uff", {}, (1, 79292), 65536, None),
        ("raw1.tdms", {"channel": "second"}, (1, 2000), 50000, None),
        ("test.wav", {}, (1, 300000), 100000, None),
        ("shuju.xlsx", {"fs": 1000}, (1, 2501), 1000, 0),
    ],
)
def test_files_from_real_systems(real_data, load, name, options, shape, fs, first):
    recording = load(real_data / "formats" / name, **options)
    assert (recording.signal.shape, recording.fs, recording.warnings) == (shape, fs, ())
    assert first is None or recording.signal[0, 0] == first


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_real_mat_file_without_a_recording(real_data, load):
    with pytest.raises(InputError, match="no signal"):
        load(real_data / "formats" / "testfile1.mat", fs=FS)
