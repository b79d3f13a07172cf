import csv
import hashlib
import json
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import bearing_datasets
import numpy as np
import pytest
import scipy.io

from bjax.datasets.loading import load_recordings
from bjax.datasets.official import CWRU
from bjax.errors import InputError
from bjax.reading.intake import usable


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    """An empty store of data sets, with no way to the network."""

    def offline(*args):
        raise OSError("no network")

    monkeypatch.setenv("BEARING_DATASETS_ROOT", str(tmp_path / "sets"))
    monkeypatch.setattr("bearing_datasets.sources.Sources.locations", offline)
    return tmp_path / "sets"


def build_from(name, folder, paths, root):
    """Build a set by the package's own recipe, cut down to these files."""
    spec = shutil.copytree(files("bearing_datasets") / "datasets" / name, root.parent / "spec")
    store = root / "_raw" / "sha256"
    store.mkdir(parents=True)
    lock = []
    for path in paths:
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        shutil.copy(path, store / digest)
        lock.append({"name": str(path.relative_to(folder)), "size": 1, "sha256": digest})
    (spec / "files.lock.json").write_text(json.dumps(lock))
    if name == "cwru":
        header, *rows = (spec / "files.csv").read_text().splitlines()
        rows = [row for row in rows if folder / row.partition(",")[0] in paths]
        (spec / "files.csv").write_text("\n".join([header, *rows]))
    bearing_datasets.build(spec)


def write_dirg(folder, names):
    folder.mkdir(parents=True)
    for seed, name in enumerate(names):
        matrix = np.random.default_rng(seed).normal(size=(600, 6)) + np.arange(6)
        scipy.io.savemat(folder / f"{name}.mat", {name: matrix})


def test_the_cwru_table_agrees_with_the_packages():
    table = files("bearing_datasets") / "datasets" / "cwru" / "files.csv"
    expected = {}
    for row in csv.DictReader(table.read_text().splitlines()):
        label = f"{row['sub_element'].removesuffix('_race')}_{row['fault_size_in'][2:]}"
        label = label if row["fault_end"] else "normal"
        expected[row["file"]] = (label, row["fault_end"], int(row["fs"]), int(row["load_hp"]))
    assert expected == CWRU


def test_a_folder_of_cwru_files(tmp_path):
    rng = np.random.default_rng(0)
    for name, records in {99: ["X098", "X099"], 3001: ["X056"], 270: ["X270"]}.items():
        variables = {
            f"{r}_{end}_time": rng.normal(size=600) for r in records for end in ("DE", "FE")
        }
        scipy.io.savemat(tmp_path / f"{name}.mat", variables)
    assert [(r.label, r.fs, r.channels, r.speed_rpm) for r in load_recordings(tmp_path)] == [
        ("normal", 48000, ("X099_DE_time",), 1750),
        ("inner_028", 12000, ("X056_DE_time",), 1797),
    ]
    assert [r.label for r in load_recordings(tmp_path, channel="FE")] == ["normal", "inner_021"]


def test_healthy_cwru_files_read_at_12_khz_are_flagged(tmp_path, signal):
    (tmp_path / "ok").mkdir()
    scipy.io.savemat(tmp_path / "ok" / "97.mat", {"X097_DE_time": signal})
    [recording] = load_recordings(tmp_path, fs=12000)
    assert recording.label == "ok"
    assert "48000 Hz" in recording.warnings[0]


def test_a_folder_of_dirg_files(tmp_path):
    write_dirg(tmp_path / "VariableSpeedAndLoad", ["C0A_100_000_1", "C6A_300_909_1"])
    healthy, faulty = load_recordings(tmp_path)
    assert (healthy.label, healthy.fs, round(healthy.signal.mean())) == ("normal", 51200, 1)
    assert (faulty.label, faulty.speed_rpm) == ("rolling_element_150", 18000)
    assert faulty.operating_condition == "300Hz_1800N"
    both = load_recordings(tmp_path, channel="A2_z,A1_x")[0]
    assert both.signal.mean(axis=1).round().tolist() == [5, 0]


def test_dirg_by_name_takes_the_papers_records(tmp_path, root):
    names = ["C0A_100_000_1", "C0A_100_505_1", "C1A_200_502_2", "C2A_200_506_1"]
    write_dirg(tmp_path / "raw" / "VariableSpeedAndLoad", names)
    build_from("dirg", tmp_path / "raw", sorted((tmp_path / "raw").glob("*/*")), root)
    assert [(r.label, r.operating_condition, r.channels) for r in load_recordings("dirg")] == [
        ("normal", "100Hz_0N", ("A1_y",)),
        ("inner_450", "200Hz_1000N", ("A1_y",)),
    ]


def test_cwru_by_name_equals_the_papers_manifest(real_data, root):
    expected = load_recordings(real_data / "cwru" / "manifest_paper.csv")
    paths = [real_data / "cwru" / "105.mat", *(Path(recording.path) for recording in expected)]
    build_from("cwru", real_data / "cwru", paths, root)
    fetched = {recording.label: recording for recording in load_recordings("cwru")}
    assert len(fetched) == 10
    for wanted in expected:
        recording = fetched[wanted.label]
        np.testing.assert_array_equal(recording.signal, wanted.signal)
        assert (recording.fs, recording.speed_rpm) == (wanted.fs, wanted.speed_rpm)
        assert recording.orders == pytest.approx(wanted.orders, rel=1e-3)


def test_any_other_set_by_name(real_data, root):
    store = root / "_raw" / "sha256"
    store.mkdir(parents=True)
    names = ["IR2_600.mat", "OR5_900.mat"]
    for name in names:  # Found there by the official checksums.
        content = (real_data / "hit" / name).read_bytes()
        (store / hashlib.sha256(content).hexdigest()).write_bytes(content)
    bearing_datasets.build("hit_sm", files=[f"Spectra*/{name}" for name in names], as_name="MyHit")
    assert [(r.label, r.fs, r.speed_rpm) for r in load_recordings("MyHit")] == [
        ("inner", 51200, 600),
        ("outer", 51200, 900),
    ]


def test_a_motors_speed_is_not_paired_with_another_shafts_bearing(tmp_path, root):
    folder = tmp_path / "raw/LASPI/LASPI/Bearing_inner_race_fault/25hz_0%_1490rpm"
    folder.mkdir(parents=True)
    samples = np.random.default_rng(0).normal(size=(600, 7))
    np.savetxt(folder / "acc_00001.csv", samples, delimiter=",")
    build_from("laspi", tmp_path / "raw", [folder / "acc_00001.csv"], root)
    [recording] = load_recordings("LASPI")
    assert (recording.label, recording.speed_rpm, recording.orders) == ("inner", 1490, None)


def test_orders_that_a_set_gives_of_another_shaft_are_kept(tmp_path, root, signal):
    (tmp_path / "raw/3").mkdir(parents=True)
    orders = {"BPFOMultiple": 8.3, "BPFIMultiple": 13.5, "BPFMultiple": 5.4, "FTFMultiple": 1.04}
    sensor = {"rawData": signal.reshape(2, -1), "samplingRate": [640, 640], "RPM": [300, 300]}
    sensor |= {"time": ["a", "b"], "label": [0, 1], "faultFrequencies": orders, "assetName": "6310"}
    mill = {"DS": sensor, "assetDescription": "Roller", "fixedSpeed": 1}
    scipy.io.savemat(tmp_path / "raw/3/test.mat", mill)
    build_from("sca", tmp_path / "raw", [tmp_path / "raw/3/test.mat"], root)
    assert [usable(recording).orders.ftf for recording in load_recordings("sca")] == [1.04, 1.04]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cwur", "did you mean cwru"),
        ("paderborn_rtf", "download of 152 GB"),
        ("cwru", "no network"),
    ],
)
def test_sets_that_cannot_be_had(name, cause):
    with pytest.raises(InputError, match=cause):
        load_recordings(name)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "bearing_datasets", None)
    with pytest.raises(InputError, match=r"\.\[datasets\]"):
        load_recordings("cwru")
