"""A table that grows by blocks of text, and what its empty and bad cells mean."""

from __future__ import annotations

import re

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.blocks import EMPTY, parse_block
from bjax.reading.formats.cells import NUMBER, is_blank, seconds_of_day, split
from bjax.reading.formats.contents import Column
from bjax.reading.formats.layout import Layout

_BAD = float(np.nextafter(EMPTY, 0))  # Stands for text where a number belongs.
_FEWEST_CHARACTERS = 1000  # Less text is parsed sooner line by line than by a call to pyarrow.
_MOST_FOOTER_LINES = 200  # As many lines as the longest headers have.
_MOST_STRAY_ROWS = 3  # People leave an empty row or two; more in a row are missing samples.
_MOST_QUOTED = 10_000  # Bad lines whose text is kept for a message.
_COMMENT = re.compile(r"\s*(#|%|//)(?![A-Z/0]+[!?]|N/A)")


class Table:
    """A row a line of text. A bad cell spoils its own column only, and a footer spoils none."""

    def __init__(self, layout: Layout, above: list[str]) -> None:
        self._layout = layout
        self._pieces: list[list[np.ndarray]] = [[] for _ in layout.columns]
        self._count = 0
        self._headings = {self._heading(split(line, layout.separator)) for line in above} - {""}
        self._repeated_header: int | None = None
        self._skipped: list[int] = []  # Comments and repeated headers.
        self._bad_rows: dict[int, list[str]] = {}

    def add(self, text: str) -> None:
        """Append whole lines. Where some are irregular, the rest still go the fast way."""
        if len(text) > _FEWEST_CHARACTERS:
            try:
                return self._append(parse_block(text, self._layout))
            except ValueError:
                if 0 < (cut := text.find("\n", len(text) // 2) + 1) < len(text):
                    self.add(text[:cut])
                    return self.add(text[cut:])
        lines = enumerate(text.split("\n")[:-1], self._count)
        if rows := [self._parse_line(line, row) for row, line in lines]:
            self._append([[values] for values in np.array(rows).T])

    def finish(self, columns: list[Column]) -> list[str]:
        """Give each column its values and its flaw; return remarks on what was skipped."""
        remarks = []
        if self._repeated_header is not None:
            line = self._line(self._repeated_header)
            remarks.append(f"the header repeats on line {line}; its parts were joined")
        for column, pieces in zip(columns, self._pieces, strict=True):
            column.values = np.concatenate(pieces)
            pieces.clear()
        if all(column.values.min() > _BAD for column in columns):
            return remarks
        first = min(int(np.append(column.values <= _BAD, True).argmax()) for column in columns)
        before = max(first - 2, 0)  # The rows that show whether the next is cut short.
        tail = np.array([column.values[before:] for column in columns])
        rows = np.flatnonzero((tail != EMPTY).any(axis=0))
        end = _end_of_data(tail[:, rows] == EMPTY, tail[:, rows] == _BAD)
        if end < len(rows):
            row = before + rows[end]
            text = " ".join(self._bad_rows.get(row, ["cut short"])).strip()[:40]
            remarks.append(f"ignored the end of the file from line {self._line(row)} ({text!r})")
        if before + end == first:  # Only a footer or empty lines are irregular.
            for column in columns:
                column.values = column.values[:first]
            return remarks
        rows = np.concatenate([np.arange(before), before + rows[:end]])
        hole = self._hole(rows)
        for at, column in enumerate(columns):
            self._trim(column, at, rows)
            column.flaw = column.flaw or hole
        return remarks

    def _trim(self, column: Column, at: int, rows: np.ndarray) -> None:
        values = column.values[rows]
        length = len(np.trim_zeros(values != EMPTY, "b"))
        if 0 < length < len(values):
            column.remark = f"it ends at line {self._line(rows[length - 1])}, before other columns"
        column.values = values = values[:length]
        if (missing := values <= _BAD).any():
            row = rows[missing.argmax()]
            position = self._layout.columns[at]
            cell = "".join(self._bad_rows.get(row, [])[position : position + 1])[:40]
            is_text = cell and not NUMBER.fullmatch(cell)
            found = f"{cell!r} where a number belongs" if is_text else "no value"
            column.flaw = f"line {self._line(row)} has {found}; mend it or cut the file there"
            values[missing] = np.nan

    def _hole(self, rows: np.ndarray) -> str:
        """Empty rows are missing samples if many are together, or many are strewn unevenly."""
        skipped = np.searchsorted(self._skipped, rows)
        runs = np.where(np.diff(skipped) > 0, 0, np.diff(rows) - 1)
        strewn = np.flatnonzero(runs)
        is_strewn = len(strewn) > max(_MOST_STRAY_ROWS, 0.01 * len(rows))
        is_uneven = is_strewn and len(self._pieces) == 1 and np.ptp(np.diff(strewn)) > 1
        if not is_uneven and runs.max(initial=0) <= _MOST_STRAY_ROWS:
            return ""
        return (
            f"{runs.sum()} rows are empty, from line {self._line(rows[runs.argmax()] + 1)}, so "
            "samples are missing; cut the file there, or remove the rows if none are"
        )

    def _line(self, row: int) -> int:
        return self._layout.start + row + 1

    def _append(self, block: list[list[np.ndarray]]) -> None:
        for pieces, more in zip(self._pieces, block, strict=True):
            pieces += more
        self._count += sum(map(len, block[0]))

    @staticmethod
    def _heading(cells: list[str]) -> str:
        cell = next(filter(None, cells), "")
        return "" if NUMBER.fullmatch(cell) else cell

    def _parse_line(self, line: str, row: int) -> list[float]:
        layout, nothing = self._layout, [EMPTY] * len(self._pieces)
        if is_blank(line):
            return nothing
        cells, width = split(line, layout.separator), layout.columns[-1] + 1
        values = [self._parse_cell(cells, at) for at in layout.columns]
        # Between spaces, nothing shows which cell is the missing one.
        if (layout.separator is None and len(cells) < width) or values == nothing:
            values = [_BAD] * len(values)
        if _BAD in values:
            is_heading = self._heading(cells) in self._headings
            if is_heading or _COMMENT.match(line):
                if is_heading and self._repeated_header is None:
                    self._repeated_header = row
                self._skipped.append(row)
                return nothing
            if len(self._bad_rows) < _MOST_QUOTED:
                self._bad_rows[row] = cells
        # A first row may go on with settings, but a whole number before one is a decimal comma.
        elif any(map(NUMBER.fullmatch, cells[width : width + 1])) and (
            row or (layout.separator == "," and "".join(cells[width - 1 :]).lstrip("-").isdigit())
        ):
            raise InputError(
                f"line {self._line(row)} ({line.strip()[:40]!r}) has more numbers than the other "
                "rows; mend it or export the file again"
            )
        return values

    def _parse_cell(self, cells: list[str], at: int) -> float:
        if at >= len(cells) or not cells[at]:
            return EMPTY
        try:
            cell = cells[at].replace(",", ".")
            return seconds_of_day(cell) if at in self._layout.times else float(cell)
        except ValueError:
            return _BAD


def _end_of_data(empty: np.ndarray, bad: np.ndarray) -> int:
    """How many rows stand before a footer, or before a last line that is cut short."""
    end = int(np.flatnonzero(~bad.any(axis=0)).max(initial=-1)) + 1
    if end < bad.shape[1] - _MOST_FOOTER_LINES:
        return bad.shape[1]
    return end - (
        end > 2 and bool((empty[:, end - 1] & ~empty[:, end - 3 : end - 1].any(axis=1)).any())
    )
