"""Points and times from paths as plants write them."""

import os
from datetime import UTC, datetime

import numpy as np
import pytest

from bjax import InputError, Recording
from bjax.monitoring.places import find_place
from bjax.monitoring.stamps import day_comes_first, find_stamp


def stamp(path, header=None, day_first=None):
    source = header and "file"
    made = Recording(np.zeros(8), 1000, str(path), timestamp=header, timestamp_source=source)
    moment, source = find_stamp(made, day_first)
    return moment.isoformat(), source


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("2004.02.12.10.32.39", "2004-02-12T10:32:39"),
        ("2004.02.12.10.32.39.flac", "2004-02-12T10:32:39"),
        ("data-20130311T030024Z.mat", "2013-03-11T03:00:24+00:00"),
        ("pump3_DE_2024-05-03_14-30-05.csv", "2024-05-03T14:30:05"),
        ("20240503_1430.csv", "2024-05-03T14:30:00"),
        ("20240503143005.csv", "2024-05-03T14:30:05"),
        ("20240503_143005_123.csv", "2024-05-03T14:30:05"),
        ("2024-05-03T14:30:05+02:00.csv", "2024-05-03T14:30:05+02:00"),
        ("2024-05-03 2.30.05 PM.csv", "2024-05-03T14:30:05"),
        ("2024-05-03 14h30.csv", "2024-05-03T14:30:00"),
        ("2024-05-03_1500rpm.csv", "2024-05-03T00:00:00"),
        ("2024_05_03_25600Hz.csv", "2024-05-03T00:00:00"),
        ("bearing_1_2024_05_03.csv", "2024-05-03T00:00:00"),
        ("p_1_2_2024_05_03.csv", "2024-05-03T00:00:00"),
        ("13-05-2024.csv", "2024-05-13T00:00:00"),
        ("03.05.2024.csv", "2024-05-03T00:00:00"),
        ("DE_03May2024.csv", "2024-05-03T00:00:00"),
        ("1714746605.wav", "2024-05-03T14:30:05+00:00"),
        ("2024/05/03/143005.csv", "2024-05-03T14:30:05"),
    ],
)
def test_the_time_in_a_name(name, moment):
    assert stamp(f"/plant/{name}") == (moment, "file name")


@pytest.mark.parametrize("name", ["03-05-2024.csv", "DE_03052024.csv", "3-5-2024 1430.csv"])
def test_a_date_that_reads_two_ways_is_an_error_unless_another_settles_it(name):
    with pytest.raises(InputError, match="2024-05-03 or 2024-03-05"):
        stamp(name)
    assert stamp(name, day_first=day_comes_first([name, "13-05-2024"]))[0][:10] == "2024-05-03"


def test_which_time_wins(tmp_path):
    header = datetime(2024, 5, 3, 9, 15)
    assert stamp("/a/2024-05-03_1430.csv", header)[1] == "file name"
    assert stamp("/a/2024-05-03.csv", header) == (header.isoformat(), "header")
    assert stamp("/a/2023-01-07.csv", header)[1] == "file name"
    assert stamp("/2024-05-01/a/DE.csv", header)[1] == "header"
    assert stamp("/2024-05-01/a/DE.csv") == ("2024-05-01T00:00:00", "folder name")
    (path := tmp_path / "x.csv").touch()
    os.utime(path, (86400, 86400))
    assert stamp(path) == (datetime(1970, 1, 2, tzinfo=UTC).isoformat(), "modification time")


@pytest.mark.parametrize(
    ("path", "name", "hears"),
    [
        ("plant/pump 3/DE/2024-05-03.csv", "pump 3/DE", True),
        ("plant/pump 3/DE/data-20240503T030024Z.mat", "pump 3/DE", True),
        ("plant/pump3/DE/pump3_DE_20240503.csv", "pump3/DE", True),
        ("plant/pump3/DE/2024/05/03/143005.csv", "pump3/DE", True),
        ("plant/pump3/DE/2024-05/2024-05-03.csv", "pump3/DE", True),
        ("plant/pump3/DE/acc_00017.csv", "pump3/DE", True),
        ("plant/pump3/DE/2024-05-03 (2).csv", "pump3/DE", True),
        ("plant/pump3/DE/2024-05-03_1480rpm.csv", "pump3/DE", True),
        ("plant/pump3/DE/horizontal_2024-05-03.csv", "pump3/DE_horizontal", True),
        ("plant/pump3/NDE_2024-05-03.csv", "pump3/NDE", True),
        ("2024-05-03/pump3/bearing 2.csv", "pump3/bearing 2", True),
        ("night 2/pump_3_NDE_2024-05-03.csv", "pump_3/NDE", True),
        ("plant/P-101_DE_2024-05-03.csv", "P-101/DE", True),
        ("plant/pump/motor_DE_2024-05-03.csv", "pump/motor_DE", True),
        ("plant/101/2/2024-05-03.csv", "101/2", True),
        ("plant/pump 3/2024-05-03.csv", "plant/pump 3", False),
        ("plant/incoming/blade_2024-05-03.csv", "plant/blade", False),
        ("plant/2024-05-03/pump3.csv", "plant/pump3", False),
        ("plant/101_2024-05-03.csv", "plant/101", False),
        ("plant/pump3/DE/run_17_2024-05-03.csv", "pump3/DE", True),
        ("plant/pump3/DE/2024-05-03_17.csv", "pump3/DE", True),
        ("plant/2024-05-03_pump_1001.csv", "plant/pump_1001", False),
        ("plant/newton_2024-05-03.csv", "plant/newton", False),
        ("rig/1_1/0003.flac", "rig/1_1", False),
    ],
)
def test_the_point_in_a_path(path, name, hears):
    place = find_place(f"/{path}", None, None, None)
    assert (place.name, place.is_on_machine) == (name, hears)


def test_a_manifest_names_the_point():
    assert find_place("/a/b/c.csv", "Pump", "DE", "2").key == ("pump", "de")
    assert find_place("/a/b/c.csv", "rig", None, "2").name == "rig/channel 2"
    assert not find_place("/a/b/c.csv", None, "DE", None).is_on_machine
