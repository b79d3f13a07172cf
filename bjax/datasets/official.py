"""Folders of CWRU or DIRG files under their official names, which say what the files do not."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import parse_bearing
from bjax.reading.formats.contents import Contents
from bjax.reading.metadata import Metadata
from bjax.reading.source import Source
from bjax.recordings.recording import Recording

# The Bearing Data Center's file numbers at 0, 1, 2 and 3 hp, 0 where there is no file. A line
# each for the faulty end and the rate; outer faults at 6, then 3, then 12 o'clock.
_CWRU_FILES = {
    ("", 48000): {"normal": [97, 98, 99, 100]},
    ("DE", 12000): {
        "inner_007": [105, 106, 107, 108],
        "inner_014": [169, 170, 171, 172],
        "inner_021": [209, 210, 211, 212],
        "inner_028": [3001, 3002, 3003, 3004],
        "rolling_element_007": [118, 119, 120, 121],
        "rolling_element_014": [185, 186, 187, 188],
        "rolling_element_021": [222, 223, 224, 225],
        "rolling_element_028": [3005, 3006, 3007, 3008],
        "outer_007": [130, 131, 132, 133, 144, 145, 146, 147, 156, 158, 159, 160],
        "outer_014": [197, 198, 199, 200],
        "outer_021": [234, 235, 236, 237, 246, 247, 248, 249, 258, 259, 260, 261],
    },
    ("DE", 48000): {
        "inner_007": [109, 110, 111, 112],
        "inner_014": [174, 175, 176, 177],
        "inner_021": [213, 214, 215, 217],
        "rolling_element_007": [122, 123, 124, 125],
        "rolling_element_014": [189, 190, 191, 192],
        "rolling_element_021": [226, 227, 228, 229],
        "outer_007": [135, 136, 137, 138, 148, 149, 150, 151, 161, 162, 163, 164],
        "outer_014": [201, 202, 203, 204],
        "outer_021": [238, 239, 240, 241, 250, 251, 252, 253, 262, 263, 264, 265],
    },
    ("FE", 12000): {
        "inner_007": [278, 279, 280, 281],
        "inner_014": [274, 275, 276, 277],
        "inner_021": [270, 271, 272, 273],
        "rolling_element_007": [282, 283, 284, 285],
        "rolling_element_014": [286, 287, 288, 289],
        "rolling_element_021": [290, 291, 292, 293],
        "outer_007": [294, 295, 296, 297, 298, 299, 300, 301, 302, 305, 306, 307],
        "outer_014": [313, 0, 0, 0, 310, 309, 311, 312],
        "outer_021": [315, 0, 0, 0, 0, 316, 317, 318],
    },
}
_CWRU_NOMINAL_RPM = (1797.0, 1772.0, 1750.0, 1730.0)
_CWRU_BEARINGS = {"DE": "6205", "FE": "6203"}


class CwruRecord(NamedTuple):
    label: str
    end: str
    fs: int
    load_hp: int


CWRU = {
    f"{number}.mat": CwruRecord(label, end, fs, at % 4)
    for (end, fs), labels in _CWRU_FILES.items()
    for label, numbers in labels.items()
    for at, number in enumerate(numbers)
    if number
}

_DIRG_NAME = re.compile(r"C([0-6])A_(\d{3})_(\d{3})_\d(?:\.mat)?", re.I)
_DIRG_SIZES = ("450", "250", "150")
_DIRG_LABELS = (
    "normal",
    *(f"{fault}_{size}" for fault in ("inner", "rolling_element") for size in _DIRG_SIZES),
)
_DIRG_NEWTONS = (0, 1000, 1400, 1800)
_DIRG_MILLIVOLTS_PER_NEWTON = 0.499  # The load cell's sensitivity.
_DIRG_CHANNELS = ("A1_x", "A1_y", "A1_z", "A2_x", "A2_y", "A2_z")
#: A radial direction at the damaged bearing.
DIRG_CHANNEL = "A1_y"


class DirgRecord(NamedTuple):
    label: str
    shaft_hz: int
    newtons: int

    @property
    def condition(self) -> str:
        return f"{self.shaft_hz}Hz_{self.newtons}N"


def dirg_record(name: str) -> DirgRecord | None:
    """What an official file name says; None for any other name."""
    if not (match := _DIRG_NAME.fullmatch(name)):
        return None
    measured = int(match[3]) / _DIRG_MILLIVOLTS_PER_NEWTON
    nominal = min(_DIRG_NEWTONS, key=lambda newtons: abs(newtons - measured))
    return DirgRecord(_DIRG_LABELS[int(match[1])], int(match[2]), nominal)


def official_sources(paths: list[str], options: Metadata) -> list[Source]:
    """Sources if the MAT files among `paths` are CWRU's or DIRG's, else none."""
    names = {path: os.path.basename(path).lower() for path in paths}
    names = {path: name for path, name in names.items() if name.endswith(".mat")}
    if names and all(name in CWRU for name in names.values()):
        return _cwru_sources({path: CWRU[name] for path, name in names.items()}, options)
    records = {path: dirg_record(name) for path, name in names.items()}
    return [_dirg_source(path, record, options) for path, record in records.items() if record]


def _cwru_sources(records: dict[str, CwruRecord], options: Metadata) -> list[Source]:
    """The faults of one end, since a fault at the other is in another model of bearing."""
    ends = {record.end for record in records.values()}
    asked = (options.channel or "").upper()
    end = "FE" if "FE" in ends and ("DE" not in ends or asked.startswith("FE")) else "DE"
    return [
        _CwruSource(
            path,
            label=record.label,
            bearing_id=record.label,
            operating_condition=f"{record.load_hp}hp",
            listed=Metadata(
                fs=record.fs,
                orders=parse_bearing(_CWRU_BEARINGS[end]),
                channel=options.channel or end,
                unit="g",
            ),
            options=options,
        )
        for path, record in records.items()
        if record.end in (end, "")
    ]


class _CwruSource(Source):
    def read(self) -> Contents:
        """Some files also hold a neighbour's record, and some state no speed."""
        contents = super().read()
        own = f"X{Path(self.path).stem.zfill(3)}"
        if columns := [column for column in contents.columns if column.name.startswith(own)]:
            contents.columns = columns
            contents.facts = {k: v for k, v in contents.facts.items() if k.startswith(own)}
        if not any(name.endswith("RPM") for name in contents.facts):
            contents.facts["RPM"] = _CWRU_NOMINAL_RPM[CWRU[Path(self.path).name.lower()].load_hp]
        return contents


def _dirg_source(path: str, record: DirgRecord, options: Metadata) -> Source:
    channel = options.channel or DIRG_CHANNEL
    for number, name in enumerate(_DIRG_CHANNELS, 1):  # The files do not name their columns.
        channel = re.sub(name, str(number), channel, flags=re.I)
    orders = FaultOrders.from_dimensions(10, 9.0, 40.5)
    return Source(
        path,
        label=record.label,
        bearing_id=record.label,
        operating_condition=record.condition,
        listed=Metadata(51200, 60.0 * record.shaft_hz, orders, channel, "m/s^2"),
        options=replace(options, channel=None),
    )


def with_rate_warning(recording: Recording) -> Recording:
    """CWRU's healthy records are often read as 12 kHz, which makes them trivially easy."""
    path = Path(recording.path)
    record = CWRU.get(path.name.lower())
    if (
        record
        and record.fs != recording.fs
        and recording.channels[0].startswith(f"X{path.stem:0>3}_")
    ):
        warning = (
            f"read at {recording.fs:g} Hz, but CWRU's record {path.stem} is at {record.fs} Hz; "
            "give each file its own fs in a manifest"
        )
        return replace(recording, warnings=(*recording.warnings, warning))
    return recording
