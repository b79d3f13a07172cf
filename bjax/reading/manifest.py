"""Manifests: tables with a row a recording."""

from __future__ import annotations

import difflib
import os
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from bjax.errors import InputError
from bjax.machine.catalogue import Catalogue
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import UnknownDesignation, check_orders
from bjax.reading.formats import READERS, suffix
from bjax.reading.formats.guard import reading
from bjax.reading.formats.tables import read_text, read_xlsx
from bjax.reading.labels import parse_fault_type
from bjax.reading.metadata import Metadata, merge, parse_keyword
from bjax.reading.quantities import parse_number
from bjax.reading.sheet import Row, find_tables, is_given, title_key
from bjax.reading.source import Source
from bjax.reading.timestamps import is_day_first, parse_timestamp

# Columns that mean what a reading keyword does.
_KEYWORDS = {
    name: name for name in ("fs", "channel", "unit", "tacho", "pulses_per_turn", "teeth", "vanes")
} | {"speed_rpm": "rpm", "machine_class": "machine_class", "machine": "machine", "point": "point"}
COLUMNS = (
    *("path", "label", "fault_type", "bearing_id", "operating_condition", "timestamp"),
    *("bearing_model", *FaultOrders._fields, *_KEYWORDS),
)
_SYNONYMS = {
    **dict.fromkeys(["file", "filename", "filepath"], "path"),
    "class": "label",
    **dict.fromkeys(["fshz", "samplerate", "samplingrate", "sampleratehz", "samplingratehz"], "fs"),
    "rpm": "speed_rpm",
    "channels": "channel",
    "units": "unit",
    "datetime": "timestamp",
}
_NAMES = {name.replace("_", ""): name for name in COLUMNS}


def is_manifest(path: str) -> bool:
    """Whether the file is a table with a `path` column. Only its first rows are read."""
    if READERS.get(suffix(path)) not in (read_text, read_xlsx):
        return False
    try:
        with reading(path):
            return next(find_tables(path, _is_header), None) is not None
    except InputError:
        return False


def read_manifest(path: str, options: Metadata) -> list[Source]:
    """A Source a row. What is wrong with a row is in its Source's `error`."""
    try:
        with reading(path):
            for header, rows in find_tables(path, _is_header):
                names = _column_names(header)
                entries = list(rows)
                cells = (dict(zip(names, row, strict=False)) for _, row in entries)
                day_first = is_day_first(row.get("timestamp", "") for row in cells)
                sources = [_source(path, names, row, options, day_first) for row in entries]
                if not sources:
                    raise InputError("the manifest lists no recordings")
                return sources
        raise InputError(
            "not a manifest, as it has no 'path' column; give a table with the columns path, "
            "label and fs, or a folder with one sub-folder a class"
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _is_header(cells: list[str]) -> bool:
    keys = set(map(title_key, cells))
    # An instrument's header may have a line "File name, x.csv", so a synonym needs company.
    named = {_NAMES.get(key) or _SYNONYMS.get(key) for key in keys} - {None}
    return "path" in named and (len(named) > 1 or keys - {""} == {"path"} or _plain_titles(cells))


def _plain_titles(cells: list[str]) -> bool:
    return "path" in map(title_key, cells) and not any(
        re.search(r"[\\/.:]", cell) for cell in cells
    )


def _column_names(header: list[str]) -> list[str]:
    """Standard names in place of the titles, and the title itself for any other column."""
    names = [_NAMES.get(key, key) for key in map(title_key, header)]
    for synonym, name in _SYNONYMS.items():
        if synonym in names and name not in names:
            names[names.index(synonym)] = name
    for name in COLUMNS:
        if names.count(name) > 1:
            raise InputError(f"two columns give the {name}; remove one")
    absent = [key for key, name in _NAMES.items() if name not in names]
    for title, name in zip(header, names, strict=True):
        if name not in COLUMNS and (meant := difflib.get_close_matches(name, absent, 1, 0.87)):
            raise InputError(
                f"column {title.strip()!r} looks like {_NAMES[meant[0]]!r} misspelt; rename it"
            )
    return names


def _source(
    manifest: str, names: list[str], row: Row, options: Metadata, day_first: bool | None
) -> Source:
    number, cells = row
    text = {name: cell.strip() for name, cell in zip(names, cells, strict=False)}
    given = {name: cell for name, cell in text.items() if is_given(cell)}
    problems: list[str] = []
    warnings: list[str] = []

    fields: dict[str, Any] = {}

    def attempt(parse: Callable[..., dict[str, Any]], *arguments: Any) -> None:
        try:
            merge(fields, parse(*arguments))
        except InputError as error:
            problems.append(str(error))

    path = _locate(manifest, text["path"]) if text.get("path") else ""
    if not os.path.isfile(path):
        problems.append(
            "no such file (paths start at the manifest's folder)" if path else "no path"
        )
    if any(cell.strip() for cell in cells[len(names) :]):
        problems.append("more cells than the header has; put quotes around text with a separator")
    for name in filter(given.__contains__, _KEYWORDS):
        attempt(parse_keyword, _KEYWORDS[name], given[name])
    attempt(_bearings, given, options.catalogue, warnings)
    if "timestamp" in given:
        attempt(lambda: {"timestamp": parse_timestamp(given["timestamp"], day_first)})
    if "fault_type" in given:
        known = len(problems)
        attempt(lambda: {"fault_type": parse_fault_type(given["fault_type"])})
        if "label" not in names:  # It stands in for the label, so it may hold any class.
            del problems[known:]
    return Source(
        path or manifest,
        label=text.get("label" if "label" in names else "fault_type") or None,
        bearing_id=given.get("bearing_id"),
        operating_condition=given.get("operating_condition"),
        listed=Metadata(**fields),
        options=options,
        origin=f"{manifest}, row {number}",
        warnings=tuple(warnings),
        error="; ".join(problems) or None,
    )


def _locate(manifest: str, entry: str) -> str:
    """Windows writes backslashes, and macOS decomposes accented letters in names."""
    entry = os.path.expanduser(entry.replace("\\", "/"))
    spellings = [entry, unicodedata.normalize("NFC", entry), unicodedata.normalize("NFD", entry)]
    paths = [os.path.join(os.path.dirname(manifest), spelling) for spelling in spellings]
    return next(filter(os.path.exists, paths), paths[0])


def _bearings(
    given: dict[str, str], catalogue: Catalogue | None, warnings: list[str]
) -> dict[str, Any]:
    """Orders given outright win over the catalogue."""
    orders = {
        name: parse_number(name, given[name]) for name in FaultOrders._fields if name in given
    }
    cell = given.get("bearing_model", "").removesuffix(".0")
    models = [model.strip() for model in re.split(r"[+|]" if "=" in cell else r"[+|;]", cell)]
    complete = len(orders) == len(FaultOrders._fields)
    known = []
    for model in filter(None, models):
        try:
            parse_keyword("bearing", model, catalogue)
            known.append(model)
        except UnknownDesignation:
            if not complete:
                warnings.append(
                    f"bearing {model!r} is not in the catalogue; give bpfo, bpfi, bsf and ftf"
                )
    if complete and "@" not in models[0] and models[0] in known:
        known.remove(models[0])  # The orders are this bearing's.
    fields = parse_keyword(
        "bearing", [FaultOrders(**orders), *known] if complete else known, catalogue
    )
    if orders and not fields["orders"]:
        missing = ", ".join(name for name in FaultOrders._fields if name not in orders)
        raise InputError(f"no {missing}; give all four orders or none")
    return fields | {
        "orders": fields["orders"] and check_orders(fields["orders"]._replace(**orders))
    }
