"""Rows of numbers in text, read block by block so that the text is never all in memory."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.cells import find_separator, is_blank, split
from bjax.reading.formats.contents import MAX_CHANNELS, Contents
from bjax.reading.formats.header import read_header
from bjax.reading.formats.layout import Layout, find_layout
from bjax.reading.formats.rows import Table

_HEAD_LINES = 2000  # Several times the longest header seen, so that the last of them are data.
_LONGEST_LINE = 64 * MAX_CHANNELS  # Holds any row; the patterns would take long over more.
_FOOTER_CHARACTERS = 2**13  # More than any footer seen.
_HALF_A_DAY = 12 * 3600  # Times of day start again at midnight, and on some clocks at noon.


def read_lines(lines: Iterator[str], blocks: Iterable[str]) -> Contents:
    """The table whose head is taken from `lines`, and the rest in `blocks` of whole lines."""
    head = [_tidy(line.rstrip("\r\n")) for line in itertools.islice(lines, _HEAD_LINES)]
    if len(head) < _HEAD_LINES:
        head = _stand_rows_upright(head)
    short = [line[:_LONGEST_LINE] for line in head]
    layout = find_layout(short)
    layout = replace(layout, start=layout.start + _is_numbered_header(short, layout))
    columns, facts = read_header(short, layout)
    table = Table(layout, head[: layout.start])
    for text in itertools.chain(["".join(head[layout.start :])], map(_tidy, blocks)):
        # Apart, so that a footer does not cost the whole block its one call to the parser.
        cut = text.find("\n", max(len(text) - _FOOTER_CHARACTERS, 0)) + 1
        table.add(text[:cut])
        table.add(text[cut:])
    warnings = table.finish(list(columns.values()))
    for column in (columns[at] for at in layout.times):
        column.unit = "s"
        if (column.values[1:] < column.values[:-1]).any():
            column.values = np.unwrap(column.values, period=_HALF_A_DAY)
    return Contents(list(columns.values()), facts, warnings)


def _tidy(text: str) -> str:
    if not text.isascii():
        text = text.replace("\ufeff", "").replace("\N{MINUS SIGN}", "-")
    return text if text.endswith("\n") else text + "\n"


def _stand_rows_upright(lines: list[str]) -> list[str]:
    """Where each signal is one long row, make each a column."""
    long = [line for line in lines if len(line) > 2 * MAX_CHANNELS]
    if not long:
        return lines
    separator = find_separator([line[:1000].rpartition(" ")[0] or line[:1000] for line in long])
    rows = [split(line.strip("[] \n"), separator) for line in long]
    if len(rows[-1]) <= MAX_CHANNELS:
        return lines
    if len(rows) > MAX_CHANNELS:
        raise InputError(f"a table {len(rows[-1])} wide; save each recording as samples x channels")
    columns: Iterator[tuple[str, ...]] = itertools.zip_longest(*rows, fillvalue="")
    return lines[: lines.index(long[0])] + ["\t".join(cells) + "\t\n" for cells in columns]


def _is_numbered_header(head: list[str], layout: Layout) -> bool:
    """pandas heads unnamed columns 0, 1, 2, and writes no other whole number among floats."""
    first = split(head[layout.start], layout.separator)
    titles = [cell for cell in first if cell]
    if titles != [str(number) for number in range(len(titles))]:
        return False
    if not all(map(is_blank, head[: layout.start])):
        return False
    others = (split(line, layout.separator) for line in head[layout.start + 1 :])
    last = layout.numbers[-1]
    return not first[0] or not any(re.fullmatch(r"-?\d+", "".join(r[last:])) for r in others)
