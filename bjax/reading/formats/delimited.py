"""Rows of numbers in text, read block by block so that the text is never all in memory."""

from __future__ import annotations

import itertools
import math
import re
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.contents import MAX_CHANNELS, Column, Contents
from bjax.reading.formats.layout import (
    NUMBER,
    TIME_OF_DAY,
    Layout,
    find_layout,
    find_separator,
    is_blank,
    read_facts,
    read_titles,
    split,
)

_HEAD_LINES = 2000
_BLOCK_LINES = 2**14
_MOST_FOOTER_LINES = 20
_HALF_A_DAY = 12 * 3600


def read_lines(source: Iterable[str]) -> Contents:
    lines = iter(source)
    head = _tidy(itertools.islice(lines, _HEAD_LINES))
    if len(head) < _HEAD_LINES:
        head = _stand_rows_upright(head)
    layout = find_layout(head)
    start = layout.start + _is_numbered_header(head, layout)
    names, units = read_titles(head[:start], layout)
    table = _Table(layout, head[:start])
    block, line_number = head[start:], start + 1
    while block:
        table.add(block, line_number)
        line_number += len(block)
        block = _tidy(itertools.islice(lines, _BLOCK_LINES))
    contents = Contents(facts=read_facts(head[:start]), warnings=table.finish())
    for at, stored in table.values.items():
        values = np.frombuffer(stored)
        if at in layout.times:
            values, units[at] = np.unwrap(values, period=_HALF_A_DAY), "s"
        contents.columns.append(Column(names[at], values, units[at], flaw=table.flaws.get(at, "")))
    return contents


def _tidy(lines: Iterable[str]) -> list[str]:
    block = list(lines)
    if all(map(str.isascii, block)):
        return block
    return [line.lstrip("\ufeff").replace("\N{MINUS SIGN}", "-") for line in block]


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
    return lines[: lines.index(long[0])] + ["\t".join(cells) + "\t" for cells in columns]


def _is_numbered_header(head: list[str], layout: Layout) -> bool:
    """pandas heads unnamed columns 0, 1, 2, and writes no other whole number among floats."""
    if not all(map(is_blank, head[: layout.start])):
        return False
    first, *others = (split(line, layout.separator) for line in head[layout.start :])
    titles = [cell for cell in first if cell]
    if titles != [str(number) for number in range(len(titles))]:
        return False
    last = layout.numbers[-1]
    return not first[0] or not any(re.fullmatch(r"-?\d+", "".join(r[last:])) for r in others)


def _seconds(cell: str) -> float:
    if not (match := TIME_OF_DAY.search(cell)):
        raise ValueError(cell)
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))


class _Table:
    """Growing columns. A bad cell spoils its own column only, and a footer spoils none."""

    def __init__(self, layout: Layout, above: list[str]) -> None:
        self.layout = layout
        self.values = {at: array("d") for at in sorted(layout.numbers + layout.times)}
        self.flaws: dict[int, str] = {}
        self._headings = {self._heading(line) for line in above} - {""}
        self._repeated_header: int | None = None
        # Rows with bad cells since the last good row: their line numbers and cells.
        self._doubtful: list[tuple[int, list[str]]] = []

    def add(self, lines: list[str], first_line: int) -> None:
        try:
            block = self._parse_regular(lines)
        except ValueError:
            for number, line in enumerate(lines, first_line):
                self._add_line(line, number)
            return
        if len(block):
            self._keep_doubtful()
        for stored, column in zip(self.values.values(), block.T, strict=True):
            stored.frombytes(column.tobytes())

    def finish(self) -> list[str]:
        """Drop the footer; return remarks on what was skipped."""
        remarks = []
        if self._doubtful:
            number, cells = self._doubtful[0]
            text = " ".join(cells).strip()[:40]
            remarks.append(f"ignored the end of the file from line {number} ({text!r})")
        if self._repeated_header:
            remarks.append(
                f"the header repeats on line {self._repeated_header}; its parts were joined"
            )
        return remarks

    def _parse_regular(self, lines: list[str]) -> np.ndarray:
        separator = self.layout.separator
        text = "".join(lines)
        if separator == "," and text.count(",") % len(lines):
            raise ValueError("rows differ in width")
        if separator != "," and "," in text:
            lines = [line.replace(",", ".") for line in lines]
        whole_rows = separator is None and max(self.values) + 1 == len(self.values)
        block = np.loadtxt(
            lines,
            delimiter=separator,
            usecols=None if whole_rows else list(self.values),
            converters=dict.fromkeys(self.layout.times, _seconds),
            comments=None,
            quotechar='"',
            ndmin=2,
        )
        if block.shape[1] != len(self.values):
            raise ValueError("rows differ in width")
        return block

    def _heading(self, line: str) -> str:
        cell = next(filter(None, split(line, self.layout.separator)), "")
        return "" if NUMBER.fullmatch(cell) else cell

    def _add_line(self, line: str, number: int) -> None:
        if is_blank(line) or re.match(r"\s*(#|%|//)(?![A-Z/0]+[!?]|N/A)", line):
            return
        cells = split(line, self.layout.separator)
        row = self._parse_cells(cells)
        last = max(self.values)
        if any(map(NUMBER.fullmatch, cells[last + 1 : last + 2])) and None not in row:
            raise InputError(
                f"line {number} ({line.strip()[:40]!r}) has more numbers than the other rows; "
                "mend it or export the file again"
            )
        if None not in row:
            self._keep_doubtful()
            self._append(row)
        elif self._heading(line) in self._headings:
            self._repeated_header = self._repeated_header or number
        else:
            self._doubtful.append((number, cells))
            if len(self._doubtful) > _MOST_FOOTER_LINES:
                self._keep_doubtful(spare=_MOST_FOOTER_LINES)

    def _parse_cells(self, cells: list[str]) -> list[float | None]:
        row: list[float | None] = []
        for at in self.values:
            try:
                cell = cells[at].replace(",", ".")
                row.append(_seconds(cell) if at in self.layout.times else float(cell))
            except (ValueError, IndexError):
                row.append(None)
        return row

    def _keep_doubtful(self, spare: int = 0) -> None:
        while len(self._doubtful) > spare:
            number, cells = self._doubtful.pop(0)
            row = self._parse_cells(cells)
            for at, value in zip(self.values, row, strict=True):
                if value is None and at not in self.flaws:
                    cell = "".join(cells[at : at + 1])[:40]
                    found = f"{cell!r} where a number belongs" if cell else "no value"
                    self.flaws[at] = f"line {number} has {found}; mend it or cut the file there"
            self._append(row)

    def _append(self, row: list[float | None]) -> None:
        for stored, value in zip(self.values.values(), row, strict=True):
            stored.append(math.nan if value is None else value)
