"""The fast way through regular rows of text: pyarrow's parser, told exactly what they hold."""

from __future__ import annotations

from typing import Any

import numpy as np

from bjax.reading.formats.cells import NUMBER, seconds_of_day, split
from bjax.reading.formats.layout import Layout

#: Stands for an empty cell, where NaN would be mistaken for a written one.
EMPTY = float(np.finfo(np.float64).min)
_NANOSECONDS_A_DAY = 86_400 * 10**9


def parse_block(text: str, layout: Layout) -> list[list[np.ndarray]]:
    """For each column, its values in pieces: one value a line, blank lines included.

    Raises ValueError unless the lines are equally wide and every cell is a number or empty.
    """
    import pyarrow as pa
    from pyarrow import csv

    first = text[: text.find("\n")]
    cells, width = split(first, layout.separator), layout.columns[-1] + 1
    if len(cells) < width or any(map(NUMBER.fullmatch, cells[width : width + 1])):
        raise ValueError("the rows are not as wide as the table")
    data = text.encode() if layout.separator else _single_spaced(text)
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=list(map(str, range(len(cells)))), block_size=2**19),
        csv.ParseOptions(delimiter=layout.separator or " ", ignore_empty_lines=False),
        csv.ConvertOptions(
            include_columns=list(map(str, layout.columns)),
            column_types={str(at): pa.float64() for at in layout.numbers}
            | {str(at): _time_type(cells[at]) for at in layout.times},
            decimal_point=layout.decimal_mark,
            null_values=[""],
            quoted_strings_can_be_null=False,
        ),
    )
    if '"' in text and table.num_rows != text.count("\n"):
        raise ValueError("a quotation mark is never closed")
    return [list(map(_values, column.chunks)) for column in table.columns]


def _single_spaced(text: str) -> bytes:
    """Without the spaces that only align the columns."""
    data = text.replace("\t", " ").encode()
    if b" " not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    is_space = codes == ord(" ")
    codes = codes[~is_space | np.append(codes[1:] > ord(" "), False)]
    starts_line = np.append(True, codes[:-1] == ord("\n"))
    return codes[~starts_line | (codes != ord(" "))].tobytes()


def _time_type(cell: str) -> Any:
    import pyarrow as pa

    is_iso = cell[4:5] == "-" and cell[19:].lstrip(".").isdigit()
    return pa.timestamp("ns") if is_iso else pa.string()


def _values(chunk: Any) -> np.ndarray:
    """From the buffers, as pyarrow's own conversion imports pandas."""
    if chunk.type == "string":
        return np.array([seconds_of_day(cell) if cell else EMPTY for cell in chunk.to_pylist()])
    valid, data = chunk.buffers()
    if chunk.type == "double":
        values = np.frombuffer(data, np.float64, len(chunk))
    else:
        values = np.frombuffer(data, np.int64, len(chunk)) % _NANOSECONDS_A_DAY / 1e9
    if chunk.null_count:
        is_valid = np.unpackbits(
            np.frombuffer(valid, np.uint8), count=len(chunk), bitorder="little"
        )
        return np.where(is_valid, values, EMPTY)
    return values
