"""Text files, spreadsheets and Parquet tables."""

from __future__ import annotations

import datetime
import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TextIO

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.arrays import open_zip
from bjax.reading.formats.contents import Column, Contents, check_size
from bjax.reading.formats.delimited import read_lines
from bjax.reading.formats.layout import NoNumbersError

_SNIFFED_BYTES = 2**16  # Hold any header.
_BLOCK = 2**22  # Characters: enough to share among pyarrow's threads, and little memory.
#: A recording has too few letters to tell one single-byte code page from another.
ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "gb18030",
)


def open_text(path: str, encodings: Sequence[str] = ENCODINGS) -> TextIO:
    """The file as text, in whichever of `encodings` chardet finds."""
    import chardet

    with open(path, "rb") as file:
        head = file.read(_SNIFFED_BYTES)
    if not (encoding := chardet.detect(head, include_encodings=encodings)["encoding"]):
        raise InputError("not text, nor a format known by its extension; export it as CSV")
    # Translating Windows' line endings would take half as long as parsing the numbers.
    return open(path, encoding=encoding, errors="replace", newline="\n" if b"\n" in head else None)


def read_text(path: str) -> Contents:
    """The block of numbers in a text file, and what its header says."""
    with open_text(path) as file:
        return read_lines(file, iter(lambda: file.read(_BLOCK) + file.readline(), ""))


def holds_numbers(path: str) -> bool:
    """Whether a file looks like rows of numbers rather than prose, by the end of its first part."""
    try:
        if not os.path.isfile(path):
            return False
        with open_text(path) as file:
            text = file.read(_SNIFFED_BYTES)[-2000:]
    except InputError:
        return False
    except OSError:
        return True  # Reading it will say what is wrong.
    return sum(map(str.isdigit, text)) > max(sum(map(str.isalpha, text)), 100)


def sheets(path: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows, with cells as text."""
    import openpyxl

    open_zip(path).close()
    with (
        open(path, "rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some writers state them wrongly.
                yield sheet.title, ([_cell_text(cell) for cell in row] for row in sheet.values)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        value = datetime.datetime.min + value
    return "" if value is None else " ".join(str(value).split())


def _blocks(lines: Iterator[str]) -> Iterator[str]:
    return iter(lambda: "".join(itertools.islice(lines, 2**16)), "")


def read_xlsx(path: str) -> Contents:
    """Every visible sheet that holds numbers; with several, names begin with the sheet's."""
    tables = {}
    for title, rows in sheets(path):
        lines = ("\t".join(row) + "\t\n" for row in rows)
        try:
            tables[title] = read_lines(lines, _blocks(lines))
        except NoNumbersError:
            continue
    merged = Contents()
    for title, table in tables.items():
        prefix = f"{title}/" if len(tables) > 1 else ""
        for column in table.columns:
            column.name = prefix + column.name
        merged.columns += table.columns
        merged.facts |= {prefix + name: value for name, value in table.facts.items()}
        merged.warnings += table.warnings
    return merged


def read_parquet(path: str) -> Contents:
    """Its columns of numbers and times, and as facts the schema's metadata."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    contents = Contents()
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        for key, value in (file.schema_arrow.metadata or {}).items():
            contents.facts[key.decode(errors="replace")] = value.decode(errors="replace")
        types = pa.types
        kinds = (types.is_integer, types.is_floating, types.is_timestamp, types.is_duration)
        fields = [field for field in file.schema_arrow if any(kind(field.type) for kind in kinds)]
        check_size(path, file.metadata.num_rows * sum(field.type.byte_width for field in fields))
        for field in fields:
            batches = file.iter_batches(2**20, columns=[field.name])
            values, filled = np.empty(0), 0
            for batch in batches:
                part = batch.column(0).to_numpy(zero_copy_only=False)
                if filled == 0:
                    origin = part[0]
                    dtype = np.float32 if part.dtype == np.float32 else np.float64
                    values = np.empty(file.metadata.num_rows, dtype)
                if part.dtype.kind in "mM":
                    part = (part - origin) / np.timedelta64(1, "s")
                values[filled : filled + len(part)] = part
                filled += len(part)
            unit = "s" if pa.types.is_temporal(field.type) else ""
            contents.columns.append(Column(field.name, values[:filled], unit))
    return contents
