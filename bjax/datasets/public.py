"""Public data sets by name, through the `bearing-datasets` package, which fetches them."""

from __future__ import annotations

import difflib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bjax.datasets.official import CWRU, DIRG_CHANNEL, dirg_record
from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.reading.channels import select
from bjax.reading.formats.contents import MAX_BYTES, Column, Contents
from bjax.reading.metadata import Metadata
from bjax.reading.source import Source
from bjax.storage.failures import describe

Row = dict[str, Any]

_LARGEST_UNASKED_DOWNLOAD = 4e9  # Bytes; both papers' sets fit.
# WDBM's main experiment, as we read it: fan-end faults and sensor at 0 hp.
_CWRU_PAPER_FILES = [f"{n}.mat" for n in (97, 270, 274, 278, 282, 286, 290, 294, 313, 315)]
_DIRG_PAPER_LABELS = {"normal", "inner_450", "inner_150"}
_DIRG_PAPER_LABELS |= {"rolling_element_450", "rolling_element_150"}
_DIRG_PAPER_CONDITIONS = {"100Hz_0N", "200Hz_1000N", "300Hz_1800N"}
_PAPER_CHANNELS = {"cwru": "FE", "dirg": DIRG_CHANNEL}


@dataclass(frozen=True)
class _PublicSource(Source):
    dataset: Any = None
    rows: tuple[Row, ...] = ()

    def read(self) -> Contents:
        signal = self.dataset.signal
        return Contents(
            [
                Column(row["channel"], signal(row["signal_id"]), row.get("unit", ""), row["fs"])
                for row in self.rows
            ]
        )


def public_sources(name: str, options: Metadata) -> list[Source]:
    """The labelled vibration of a set, from the same channels throughout."""
    name, dataset = _open(name)
    rows = [_label(name, row) for row in dataset.metadata().to_dict("records")]
    # The speed is then the motor's and the orders are another shaft's, at a ratio not given.
    if any("intermediate" in f"{r.get('sensor_location')} {r.get('fault_location')}" for r in rows):
        rows = [row | dict.fromkeys(FaultOrders._fields) for row in rows]
    rows = _vibration([row for row in rows if row["label"] != "unknown"])
    if not rows:
        raise InputError(f"{name}: this data set has no labelled vibration; choose another")
    names = list(dict.fromkeys(row["channel"] for row in rows))
    selector = options.channel or _PAPER_CHANNELS.get(name) or _closest_to_faults(rows)
    try:
        wanted = [names[at] for at in select(selector, names, list(range(len(names))))]
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    by_recording: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        by_recording[row["recording_id"]][row["channel"]] = row
    chosen = [
        tuple(channels[channel] for channel in wanted)
        for channels in by_recording.values()
        if channels.keys() >= set(wanted)
    ]
    n_bytes = 8 * sum(row["n_samples"] for rows in chosen for row in rows)
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"{name}: {n_bytes / 2**30:.0f} GiB of signal is more than {MAX_BYTES // 2**30} GiB; "
            f"make a part with `bearing-datasets build {name} --where ... --as NAME` and give NAME"
        )
    return [_source(name, dataset, rows, replace(options, channel=None)) for rows in chosen]


def _open(name: str) -> tuple[str, Any]:
    """The name as it is stored, and the set. Only names that a user built have capitals."""
    try:
        import bearing_datasets
    except ModuleNotFoundError as error:
        raise InputError(
            f"{name}: no such file or folder; for a public data set by name, run: "
            'pip install ".[datasets]" in the bjax checkout'
        ) from error
    from platformdirs import user_cache_path

    root = bearing_datasets.get_root()[0] or user_cache_path("bjax") / "datasets"
    for spelling in (name, name.lower()):
        if (root / spelling / "manifest.json").exists():
            return spelling, bearing_datasets.open(spelling, root)
    name = name.lower()
    known = bearing_datasets.list_datasets()
    if name not in known:
        close = "".join(f"; did you mean {m}?" for m in difflib.get_close_matches(name, known, 1))
        raise InputError(
            f"{name}: no such file, folder or public data set (see `bearing-datasets list`){close}"
        )
    _refuse_large_download(name, root)
    try:
        built = bearing_datasets.build(name, root)
    except Exception as error:  # Its network, archive and checksum errors share no type.
        raise InputError(
            f"{name}: could not be fetched into {root} ({describe(error)}); check the network, or "
            "give a folder or a manifest of its files"
        ) from error
    return name, bearing_datasets.Dataset(built)


def _refuse_large_download(name: str, root: Path) -> None:
    from importlib.resources import files

    lock = files("bearing_datasets") / "datasets" / name / "files.lock.json"
    size = sum(entry["size"] for entry in json.loads(lock.read_bytes()))
    if size > _LARGEST_UNASKED_DOWNLOAD:
        raise InputError(
            f"{name}: a download of {size / 1e9:.0f} GB; if you want it, first run: "
            f"bearing-datasets build {name} --root {root}"
        )


def _label(name: str, row: Row) -> Row:
    """Add `label`: the fault type, or the paper's class, with `unknown` outside its records."""
    if name == "cwru":
        if row["source_file"] not in _CWRU_PAPER_FILES:
            return row | {"label": "unknown"}
        label, condition = CWRU[row["source_file"]].label, "0hp"
    elif name == "dirg":
        record = dirg_record(row["recording_id"])
        if not (
            record
            and record.label in _DIRG_PAPER_LABELS
            and record.condition in _DIRG_PAPER_CONDITIONS
        ):
            return row | {"label": "unknown"}
        label, condition = record.label, record.condition
    else:
        # The recordings of one run to failure are of one bearing.
        return {"bearing_id": row.get("run_id")} | row | {"label": row["fault_type"]}
    return row | {"label": label, "bearing_id": label, "operating_condition": condition}


def _vibration(rows: list[Row]) -> list[Row]:
    for quantity in ("acceleration", "velocity", "sound_pressure", "unknown"):
        if found := [row for row in rows if row.get("quantity", "unknown") == quantity]:
            return found
    return []


def _closest_to_faults(rows: list[Row]) -> str:
    """One channel for all, since a choice by recording would give the label away."""
    present = Counter(row["channel"] for row in rows)
    at_fault = Counter(row["channel"] for row in rows if row["sensor_at_fault"])
    axial = {row["channel"] for row in rows if row.get("axis") == "axial"}
    return max(present, key=lambda name: (present[name], at_fault[name], name not in axial))


def _source(name: str, dataset: Any, rows: tuple[Row, ...], options: Metadata) -> Source:
    first = rows[0]

    def text(column: str) -> str | None:
        return None if first.get(column) in (None, "none", "unknown") else str(first[column])

    def positive(column: str) -> float | None:
        value = first.get(column)
        return float(value) if isinstance(value, int | float) and value > 0 else None

    orders = [order for order in map(positive, FaultOrders._fields) if order]
    steady = text("speed_profile") in (None, "constant")
    return _PublicSource(
        f"{name}/{first['recording_id']}",
        label=first["label"],
        bearing_id=text("bearing_id"),
        operating_condition=text("operating_condition"),
        listed=Metadata(
            speed_rpm=positive("speed_rpm") if steady else None,
            orders=FaultOrders(*orders) if len(orders) == len(FaultOrders._fields) else None,
            channel=",".join(row["channel"] for row in rows),
        ),
        options=options,
        dataset=dataset,
        rows=rows,
    )
