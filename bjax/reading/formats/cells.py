"""Lines of text as cells, and what each cell holds."""

from __future__ import annotations

import csv
import re

NUMBER = re.compile(
    r"[+-]?(?:(?:\d++[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)", re.I | re.A
)
TIME_OF_DAY = re.compile(r"(?<![\d:+-])(?:(\d{1,2}):)?(\d{1,2}):(\d\d(?:[.,:]\d+)?)(?![\d:])")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[.,' \xa0\u202f]\d{3})+(?:[.,]\d+)?")
# Meant as numbers, so they must be reported, not passed over as a title or a column of text.
_BAD_NUMBER = re.compile(r"\([\d.,]+\)|[\d.,]+-|-?\d+[.,]\d+ ?[a-z]+|n/a|null|#[A-Z/0]+[!?]|#N/A")
_SPACED_CELL = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?|[\d:./T-]+(?:,\d+)?|[a-z]+", re.I)


def split(line: str, separator: str | None) -> list[str]:
    """A line's cells. `separator` is None for spaces."""
    if separator is None:
        return line.replace('"', " ").split()
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def is_blank(line: str) -> bool:
    """A lone `""` is not blank: it is how one column's missing value is written."""
    return line.strip() != '""' and not line.strip(' \t\r\n,;|"\xa0\x1a')


def kinds(cells: list[str]) -> str:
    """A letter a cell: `n` for a number, `t` for a time of day, `_` for nothing, `x` for text."""
    return "".join(map(_kind, cells)).rstrip("_")


def _kind(cell: str) -> str:
    if NUMBER.fullmatch(cell) or GROUPED.fullmatch(cell) or _BAD_NUMBER.fullmatch(cell):
        return "n"
    return "t" if TIME_OF_DAY.search(cell) else "x" if cell else "_"


def seconds_of_day(cell: str) -> float:
    """Raises ValueError if the cell holds no time."""
    if not (match := TIME_OF_DAY.search(cell)):
        raise ValueError(cell)
    seconds = float(match[3].replace(",", ".").replace(":", "."))
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + seconds


def find_separator(lines: list[str]) -> str | None:
    """What parts the cells of these rows of data; None for spaces."""

    def usual(mark: str) -> bool:
        return 2 * sum(mark in line.strip() for line in lines) > len(lines)

    for mark in ";\t|":
        if usual(mark):
            return mark
    if usual(","):
        if _commas_are_decimal(lines):
            return "\t" if any("\t" in line for line in lines[-2:]) else None
        return ","
    return next((mark for mark in "\t," if all(mark in line for line in lines)), None)


def _commas_are_decimal(lines: list[str]) -> bool:
    """Tell `0,052` and `0,5 0,25` from the two integers `17,52`."""
    rows = [split(line, None) for line in lines]
    rows = [row for row in rows if all(map(_SPACED_CELL.fullmatch, row)) and row[-1][-1].isdigit()]
    if 2 * len(rows) <= len(lines):
        return False
    cells = [cell for row in rows for cell in row if NUMBER.fullmatch(cell)]
    if 2 * sum("," in cell for cell in cells) < len(rows):
        return False
    if len(cells) > 1.5 * len(rows):
        return True
    return any(re.match(r"-0,|[+-]?(0|[1-9]\d*),(0\d|\d+[eE])", cell) for cell in cells) or all(
        cell.startswith("0,") for cell in cells if "," in cell
    )
