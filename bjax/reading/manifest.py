"""Manifests: tables with a row a recording."""

from __future__ import annotations

import csv
import difflib
import itertools
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import check_orders
from bjax.reading.formats import READERS, suffix
from bjax.reading.formats.guard import reading
from bjax.reading.formats.tables import ENCODINGS, open_text, read_text, read_xlsx, sheets
from bjax.reading.labels import parse_fault_type
from bjax.reading.metadata import Metadata, merge, parse_keyword
from bjax.reading.quantities import parse_number
from bjax.reading.source import Source
from bjax.reading.timestamps import is_day_first, parse_timestamp
from bjax.recordings.units import is_unit

Row = tuple[int, list[str]]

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
_NOT_GIVEN = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
_MOST_TITLE_ROWS = 30
_ENCODINGS = (*ENCODINGS, "cp1250", "cp1251", "cp932", "cp949")


def is_manifest(path: str) -> bool:
    """Whether the file is a table with a `path` column. Only its first rows are read."""
    if READERS.get(suffix(path)) not in (read_text, read_xlsx):
        return False
    try:
        with reading(path):
            return next(_tables(path), None) is not None
    except InputError:
        return False


def read_manifest(path: str, options: Metadata) -> list[Source]:
    """A Source a row. What is wrong with a row is in its Source's `error`."""
    try:
        with reading(path):
            for header, rows in _tables(path):
                names = _column_names(header)
                entries = list(filter(_is_entry, rows))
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


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def _is_header(cells: list[str]) -> bool:
    keys = set(map(_key, cells))
    # An instrument's header may have a line "File name, x.csv", so a synonym needs company.
    named = {_NAMES.get(key) or _SYNONYMS.get(key) for key in keys} - {None}
    return "path" in named and (len(named) > 1 or keys - {""} == {"path"} or _plain_titles(cells))


def _plain_titles(cells: list[str]) -> bool:
    return "path" in map(_key, cells) and not any(re.search(r"[\\/.:]", cell) for cell in cells)


def _tables(path: str) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The header and numbered rows of each table that has a `path` column."""
    for cells in _readings(path):
        rows = enumerate(cells, 1)
        for _, header in itertools.islice(rows, _MOST_TITLE_ROWS):
            if len(header) < 1000 and _is_header(header):
                yield header, ((n, row) for n, row in rows if row != header)


def _readings(path: str) -> Iterator[Iterable[list[str]]]:
    if READERS.get(suffix(path)) is read_xlsx:
        yield from (rows for _, rows in sheets(path))
        return
    with open_text(path, _ENCODINGS) as file:
        head = [file.readline(2000) for _ in range(_MOST_TITLE_ROWS)]
        header = next((line for line in head if _is_header(re.split(r"[,;\t|]", line))), None)
        if header is not None:
            file.seek(0)
            yield csv.reader(file, delimiter=max(",;\t|", key=header.count), skipinitialspace=True)


def _column_names(header: list[str]) -> list[str]:
    """Standard names in place of the titles, and the title itself for any other column."""
    names = [_NAMES.get(key, key) for key in map(_key, header)]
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


def _is_entry(row: Row) -> bool:
    """Not an empty row, a row of units or a comment."""
    filled = [cell.strip() for cell in row[1] if cell.strip()]
    if all(map(is_unit, filled)):
        return False
    return not filled[0].startswith("#") or suffix(filled[0]) in READERS


def _source(
    manifest: str, names: list[str], row: Row, options: Metadata, day_first: bool | None
) -> Source:
    number, cells = row
    text = {name: cell.strip() for name, cell in zip(names, cells, strict=False)}
    given = {name: cell for name, cell in text.items() if cell.casefold() not in _NOT_GIVEN}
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


def _bearings(given: dict[str, str], catalogue: str | None, warnings: list[str]) -> dict[str, Any]:
    """Orders given outright win over the catalogue."""
    orders = {
        name: parse_number(name, given[name]) for name in FaultOrders._fields if name in given
    }
    cell = given.get("bearing_model", "").removesuffix(".0")
    models = [model.strip() for model in re.split(r"\+" if "=" in cell else r"[+;]|, ", cell)]
    complete = len(orders) == len(FaultOrders._fields)
    known = []
    for model in filter(None, models):
        try:
            parse_keyword("bearing", model, catalogue)
            known.append(model)
        except InputError:
            if "=" in model or "@" in model:
                raise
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
