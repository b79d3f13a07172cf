"""Tables of text that people keep in spreadsheets, such as manifests, saved as CSV or xlsx."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from bjax.reading.formats import READERS, suffix
from bjax.reading.formats.tables import ENCODINGS, open_text, read_xlsx, sheets
from bjax.recordings.units import is_unit

Row = tuple[int, list[str]]

_NOT_GIVEN = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
_MOST_TITLE_ROWS = 30  # Every recording in text is searched this far for a manifest's header.
_LONGEST_HEADER = 2000  # Characters or cells; a longer line is a signal in one row.
_ENCODINGS = (*ENCODINGS, "cp1250", "cp1251", "cp932", "cp949")


def title_key(title: str) -> str:
    """A column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", title.casefold())


def is_given(cell: str) -> bool:
    """Whether a cell says anything."""
    return cell.strip().casefold() not in _NOT_GIVEN


def find_tables(
    path: str, is_header: Callable[[list[str]], bool]
) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The header and the numbered entries of each table in the file that has such a header."""
    for cells in _sheets(path, is_header):
        rows = enumerate(cells, 1)
        for _, header in itertools.islice(rows, _MOST_TITLE_ROWS):
            if len(header) < _LONGEST_HEADER and is_header(header):
                yield header, ((n, row) for n, row in rows if row != header and _is_entry(row))


def _sheets(path: str, is_header: Callable[[list[str]], bool]) -> Iterator[Iterable[list[str]]]:
    if READERS.get(suffix(path)) is read_xlsx:
        yield from (rows for _, rows in sheets(path))
        return
    with open_text(path, _ENCODINGS) as file:
        head = [file.readline(_LONGEST_HEADER) for _ in range(_MOST_TITLE_ROWS)]
        header = next((line for line in head if is_header(re.split(r"[,;\t|]", line))), None)
        if header is not None:
            file.seek(0)
            yield csv.reader(file, delimiter=max(",;\t|", key=header.count), skipinitialspace=True)


def _is_entry(cells: list[str]) -> bool:
    """Not an empty row, a row of units or a comment."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if all(map(is_unit, filled)):
        return False
    return not filled[0].startswith("#") or suffix(filled[0]) in READERS
