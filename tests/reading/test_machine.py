"""What options, manifests and columns say of the machine: speeds, tachos, parts and times."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import scipy.io

from bjax.commands.options import RECORDING_OPTIONS
from bjax.datasets.loading import load_recordings
from bjax.errors import InputError
from bjax.machine.catalogue import CATALOGUE
from bjax.machine.parts import Wheel
from bjax.reading.intake import one_recording
from bjax.reading.metadata import Metadata, Reading
from bjax.reading.timestamps import parse_timestamp
from bjax.recordings.recording import Recording


def take(signal, **reading):
    return one_recording(signal, None, Metadata.parse(**reading))


@pytest.fixture
def listed(tmp_path, signal):
    """The recordings of a manifest with these columns and rows."""

    def listed(header, *rows, **reading):
        for number in range(len(rows)):
            np.save(tmp_path / f"{number}.npy", np.roll(signal, 99 * number))
        lines = [f"path;{header}", *(f"{n}.npy;{row}" for n, row in enumerate(rows))]
        (tmp_path / "list.csv").write_text("\n".join(lines))
        return load_recordings(tmp_path / "list.csv", fs=12800, **reading)

    return listed


def test_every_keyword_is_an_option_and_is_described():
    assert set(RECORDING_OPTIONS) == set(Reading.__annotations__)
    assert all(f"{name}: " in load_recordings.__doc__ for name in RECORDING_OPTIONS)


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-13T14:30",
        "2024/5/13 14:30",
        "5/13/24 2:30 PM",
        "13.05.2024 14:30:00",
        "13-May-24 14:30",
        "May 13, 2024 2:30 pm",
        "45425.604167",
        "2024.05.13.14.30.00",
    ],
)
def test_time_stamps_as_spreadsheets_save_them(text):
    assert parse_timestamp(text) == datetime(2024, 5, 13, 14, 30)


def test_other_rows_settle_a_date_that_reads_two_ways(listed):
    assert listed("timestamp", "03/05/2024", "13/05/2024")[0].timestamp == datetime(2024, 5, 3)
    assert listed("timestamp", "03/05/2024", "05/13/2024")[0].timestamp == datetime(2024, 3, 5)
    with pytest.raises(InputError, match=r"row 2.*2024-05-03 or 2024-03-05"):
        listed("timestamp", "03/05/2024", "04/05/2024")


def test_a_manifest_describes_the_machine(listed):
    [r] = listed(
        "label;Fault type;machine;point;timestamp;rpm;bearing_model;teeth;vanes;machine_class",
        "A;Outer race;P3;DE;2024-05-13T14:30Z;900-1500;6203@0,25 + 6205;32, 80@0,4;5;Large rigid",
    )
    assert (r.label, r.fault_type, r.machine, r.point) == ("A", "outer", "P3", "DE")
    assert (r.timestamp, r.timestamp_source) == (
        datetime(2024, 5, 13, 14, 30, 0, 0, UTC),
        "manifest",
    )
    assert (r.speed_rpm, r.speed_range_rpm, r.machine_class) == (None, (900, 1500), "large-rigid")
    assert (r.orders, [each.ratio for each in r.more_bearings]) == (CATALOGUE["6205"], [0.25])
    assert r.wheels == (Wheel("teeth", 32), Wheel("teeth", 80, 0.4), Wheel("vanes", 5))


def test_fault_type_stands_in_for_the_label(listed):
    classes = [(r.label, r.fault_type) for r in listed("fault_type", "Ball", "loose foot")]
    assert classes == [("Ball", "rolling_element"), ("loose foot", None)]
    with pytest.raises(InputError, match="fault_type 'loose foot' is not one of"):
        listed("label;fault_type", "A;loose foot")


def test_the_users_own_catalogue(tmp_path, listed):
    path = tmp_path / "bearings.csv"
    path.write_text("Designation;n;d (mm);pitch (mm);D\nFan 7;9;7,94;39,04;52\n")
    assert listed("bearing_model", "fan 7", catalogue=path)[0].orders == CATALOGUE["6205"]
    path.write_text("bearing,bpfo\nX1,3.5\n")
    with pytest.raises(InputError, match="row 2: give all of"):
        Metadata.parse(catalogue=path)


@pytest.mark.parametrize(
    "reading",
    [
        {"rpm": "fast"},
        {"teeth": "3.5"},
        {"vanes": "5@0"},
        {"machine_class": "big"},
        {"pulses_per_turn": 0},
        {"tacho": [0, np.nan]},
        {"fs": [1, 2]},
    ],
)
def test_bad_keywords(reading):
    with pytest.raises(InputError):
        Metadata.parse(**reading)


@pytest.mark.parametrize("every", [1, 100, 1000])
def test_a_column_of_speeds_at_any_rate(read, signal, every):
    rows = (f"{x},{'' if i % every else 1000 + i}\n" for i, x in enumerate(signal))
    tacho = read("acc,Speed (rpm)\n" + "".join(rows), fs=1000).tacho
    assert (tacho.kind, tacho.fs, tacho.values[1500]) == ("rpm", pytest.approx(1000), 2500)


def test_tachos_in_a_file(tmp_path, load, signal):
    train = np.arange(len(signal)) % 50 < 5
    variables = {"x": signal, "tach": np.arange(60) / 20, "fs": 1000}
    scipy.io.savemat(tmp_path / "a.mat", variables | {"rpm": np.linspace(500, 700, 30)})
    assert load(tmp_path / "a.mat").tacho.fs == 10
    times = load(tmp_path / "a.mat", pulses_per_turn=2).tacho
    assert (times.kind, times.pulses_per_turn, times.values[1]) == ("times", 2, 0.05)
    np.save(tmp_path / "a.npy", np.c_[train, signal])
    recording = load(tmp_path / "a.npy", fs=1000, tacho=1)
    np.testing.assert_array_equal([*recording.signal, recording.tacho.values], [signal, train])
    assert (recording.tacho.kind, recording.tacho.fs) == ("pulses", 1000)


def test_arrays_of_speeds_and_pulse_times(signal):
    speeds = np.linspace(900, 1500, 30)
    for recording in take(signal, fs=1000, rpm=speeds), Recording(signal, 1000, speed_rpm=speeds):
        assert (recording.speed_rpm, recording.tacho.kind, recording.tacho.fs) == (None, "rpm", 10)
    assert take(signal, fs=1000, rpm=(1500, 900)).speed_range_rpm == (900, 1500)
    assert take(signal, fs=1000, tacho=np.arange(60) / 20).tacho.kind == "times"
    with pytest.raises(InputError, match="speeds as `rpm`"):
        take(signal, fs=1000, tacho=speeds)


def test_a_recording_takes_a_designation(signal):
    assert Recording(signal, 1000, orders="6205").orders == CATALOGUE["6205"]
    with pytest.raises(InputError, match="not in the catalogue"):
        Recording(signal, 1000, orders="big")


def test_arrays_and_frames_have_channels_and_clocks_as_files_do(signal):
    times = np.arange(len(signal)) / 12800
    frame = pd.DataFrame({"time": times, "DE": -signal, "FE": signal, "rpm": 1500, "note": "a"})
    for recording in (
        take(np.c_[times, signal]),
        take(np.c_[-signal, signal], fs=12800, channel=2),
        take(frame, channel="FE"),
        take(frame.set_index("time").FE),
        take(Recording(np.array([-signal, signal]), 12800), channel=2),
        one_recording(frame, "FE", Metadata()),
    ):
        np.testing.assert_array_equal(recording.signal, [signal])
        assert recording.fs == 12800
    assert (take(frame).channels, take(frame).speed_rpm) == (("DE", "FE"), 1500)
