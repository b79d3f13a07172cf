"""Finding the block of numbers in text, and what the lines above it say."""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass

from bjax.errors import InputError
from bjax.recordings.units import is_unit

NUMBER = re.compile(
    r"[+-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)", re.I | re.A
)
TIME_OF_DAY = re.compile(r"(?<![\d:+-])(?:(\d{1,2}):)?(\d{1,2}):(\d\d(?:[.,]\d+)?)(?![\d:])")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[.,' \xa0\u202f]\d{3})+(?:[.,]\d+)?")
# Meant as numbers, so they must be reported, not passed over as a title or a column of text.
_BAD_NUMBER = re.compile(r"\([\d.,]+\)|[\d.,]+-|-?\d+[.,]\d+ ?[a-z]+|n/a|null|#[A-Z/0]+[!?]|#N/A")
_SPACED_CELL = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?|[\d:./T-]+(?:,\d+)?|[a-z]+", re.I)
_FACT = re.compile(
    r"([^\W\d][^:=,;\t|]*?)\s*[:=,;\t|]+\s*((?:[^:=;\t|]|(?<=\d):(?=\d))*?)\s*(?=$|[;\t|]|,\D|,$)"
)
_SAMPLED_LINES = 200
_FIRST_RUN = 3


class NoNumbersError(InputError):
    def __init__(self) -> None:
        super().__init__("no column of numbers in it")


@dataclass(frozen=True)
class Layout:
    """`separator` is None for spaces. `numbers` and `times` are the positions of those cells."""

    separator: str | None
    start: int
    numbers: list[int]
    times: list[int]


def split(line: str, separator: str | None) -> list[str]:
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


def find_separator(lines: list[str]) -> str | None:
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


def _kinds(cells: list[str]) -> str:
    """A letter a cell: number, time of day, blank or other."""
    return "".join(map(_kind, cells)).rstrip("_")


def _kind(cell: str) -> str:
    if NUMBER.fullmatch(cell) or _GROUPED.fullmatch(cell) or _BAD_NUMBER.fullmatch(cell):
        return "n"
    return "t" if TIME_OF_DAY.search(cell) else "x" if cell else "_"


def find_layout(head: list[str]) -> Layout:
    """The last lines of `head` show what a row of data looks like; find the first such row."""
    filled = [index for index, line in enumerate(head) if not is_blank(line)]
    with_digits = [head[index] for index in filled if re.search(r"\d", head[index])]
    sample = with_digits[-min(_SAMPLED_LINES, len(with_digits) // 2 + 1) :]
    separator = find_separator(sample)
    rows = [split(line, separator) for line in sample]
    patterns = Counter(kinds for kinds in map(_kinds, rows) if "n" in kinds)
    if 2 * patterns.total() <= len(rows):
        raise NoNumbersError
    usual = patterns.most_common(1)[0][0]

    def fits(index: int) -> bool:
        kinds = _kinds(split(head[index], separator)).ljust(len(usual), "_")
        pairs = set(zip(usual, kinds, strict=False))
        if ("n", "_") in pairs and separator and head[index].count(separator) < len(usual) - 1:
            return False
        if usual.count("n") > 1 and kinds[0] == usual[0] != "x" and len(kinds) == len(usual):
            return kinds[0] != "_" or "x" not in kinds  # One bad cell does not make a row a title.
        return ("n", "n") in pairs and pairs.isdisjoint(map(tuple, ["nx", "nt", "_x", "tx"]))

    runs = (filled[place : place + _FIRST_RUN] for place in range(len(filled)))
    start = next((run[0] for run in runs if all(map(fits, run))), None)
    if start is None:
        raise NoNumbersError
    # A channel that ends early is blank in the sample, but is a channel all the same.
    first = _kinds(split(head[start], separator))
    numbers = {at for at, kind in enumerate(usual) if kind == "n"}
    numbers |= {at for at, kind in enumerate(first) if kind == "n" and usual[at : at + 1] in "_"}
    for at in numbers:
        _refuse_ambiguous([row[at] for row in rows if at < len(row)], separator)
    return Layout(separator, start, sorted(numbers), [i for i, k in enumerate(usual) if k == "t"])


def _refuse_ambiguous(cells: list[str], separator: str | None) -> None:
    # Split at its comma, -0,125 leaves a "-0" that no writer of whole numbers would put.
    if separator == "," and "-0" in cells and all(re.fullmatch(r"-?\d+", cell) for cell in cells):
        raise InputError("commas seem to mark both decimals and columns; export it with semicolons")
    for mark in ",.":
        marked = [cell for cell in cells if mark in cell]
        if (
            marked
            and all(map(_GROUPED.fullmatch, marked))
            and any(re.fullmatch(r"[+-]?\d{3}([.,]\d+)?", c) and mark not in c for c in cells)
        ):
            raise InputError(
                f"{marked[0]!r} may have a thousands separator; export the numbers without one"
            )


def read_titles(above: list[str], layout: Layout) -> tuple[list[str], list[str]]:
    """The name and the unit of each cell of a row, '' where there is none."""
    width = max(layout.numbers + layout.times) + 1
    rows = [_title_cells(line, layout, width) for line in above if not is_blank(line)]
    rows = [row for row in rows if not re.fullmatch(r"[-=*_]*", "".join(row))]
    units = [""] * width
    if rows and rows[-1] and all(map(is_unit, rows[-1])):
        units = rows.pop()
    for row in rows:
        if (
            row
            and re.fullmatch(r"(y_)?units?(_label)?:?", row[0], re.I)
            and 0 not in layout.numbers
        ):
            units = ["", *row[1:]]
    # Only an index column goes without a name.
    if rows and rows[-1] and all(rows[-1][at] for at in layout.numbers if at > 0):
        return rows[-1], units
    return [""] * width, units


def _title_cells(line: str, layout: Layout, width: int) -> list[str]:
    line = line.lstrip("#%").rstrip("\n")
    if layout.separator:
        cells = split(line, layout.separator)
    elif width == 1:
        cells = [] if re.search("[:=]", line) else [line.strip(' \t",;')]
    else:
        ways = [re.split(gap, line.strip()) for gap in (r"\s{2,}|\t", r"\s+(?![\s(\[])", r"\s+")]
        cells = next((way for way in ways if len(way) == width), [])
    return [cell.strip('"') for cell in cells] + [""] * (width - len(cells))


def read_facts(above: list[str]) -> dict[str, float | str]:
    """Pairs such as `Sample rate: 12 kHz` or `Delta_X<tab>0.000977`."""
    facts: dict[str, float | str] = {}
    for line in above:
        line = line[:1000].replace('"', "").strip()
        pairs = _FACT.findall(line) or re.findall(r"([^\W\d][\w ]*?) +(\d.*)", line)
        facts |= dict(pairs)
    return facts
