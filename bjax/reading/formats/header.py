"""What the lines above and beside a block of numbers say: names, units and settings."""

from __future__ import annotations

import re

import numpy as np

from bjax.reading.formats.cells import NUMBER, is_blank, kinds, split
from bjax.reading.formats.contents import Column
from bjax.reading.formats.layout import SIDE_ROWS, Layout
from bjax.recordings.units import is_unit, seconds_in, signal_unit

_FACT = re.compile(
    r"([^\W\d][^:=,;\t|]{0,60}?)\s*[:=,;\t|]+[\s,;|]*((?:[^:=;\t|]|(?<=\d):(?=\d))*?)\s*(?=$|[;\t|]|,\D|,$)"
)
_UNIT_CELL = re.compile(
    r"(?<=\d)\s*[,;\t|]\s*([km]?hz|[km]?sa?/s|[mun]?s|rpm)\s*(?=$|[,;\t|])", re.I
)
_UNITS = re.compile(r"(y[_ ])?units?([_ ]label)?:?", re.I)
_NAMES = re.compile(r"(channel|signal)[_ ]?names?:?", re.I)
_LONGEST_LINE = 1000  # Bounds the time that the patterns take.


def read_header(
    head: list[str], layout: Layout
) -> tuple[dict[int, Column], dict[str, float | str]]:
    """An empty Column for each position in a row, and the facts that hold for all of them."""
    above = [line for line in head[: layout.start] if not is_blank(line)]
    columns = {at: Column("", np.empty(0)) for at in layout.columns}
    rows = [_cells(line, layout) for line in above]
    by_column = [_values_by_column(row, layout) for row in rows]
    facts: dict[str, float | str] = {}
    for line, row, values in zip(above, rows, by_column, strict=True):
        # Beside other channels' own values, one unit alone is the first channel's.
        if len(values) > 1 or (values and _UNITS.fullmatch(row[0]) and _has_own_values(by_column)):
            for at, value in values.items():
                columns[at].facts[row[0]] = value
        else:
            facts |= _pairs(line)

    rows = [row for row in rows if not re.fullmatch(r"[-=*_]*", "".join(row))]
    first = [split(line, layout.separator) for line in head[layout.start :][:SIDE_ROWS]]
    names, units = _titles(rows, layout)
    for at, column in columns.items():
        column.name, column.unit = (
            "".join(names[at : at + 1])[:_LONGEST_LINE],
            "".join(units[at : at + 1]),
        )
        column.first_cell = "".join(first[0][at : at + 1])
    # A setting may have a title of its own, with its one value below.
    for below in (units, first[0]):
        pairs = enumerate(zip(names, below, strict=False))
        facts |= {name: cell for at, (name, cell) in pairs if at not in columns and name and cell}
    for row in first:
        beside = [cell for at, cell in enumerate(row) if at not in columns and cell]
        facts |= _pairs("\t".join(beside))
    if layout.times:
        facts["start time"] = "".join(first[0][layout.times[0] :][:1])
    return columns, facts


def _has_own_values(by_column: list[dict[int, str]]) -> bool:
    return any(
        len(values) > 1 and all(map(NUMBER.fullmatch, values.values())) for values in by_column
    )


def _values_by_column(row: list[str], layout: Layout) -> dict[int, str]:
    """For a row such as `Delta_X, 0.1, 0.2` or `Unit, g, Unit, mm/s`, the cell over each column."""
    if not row or kinds(row[:1]) != "x" or re.search("[=:].", row[0]) or not layout.separator:
        return {}
    values = {at: cell for at, cell in enumerate(row) if cell and cell != row[0]}
    alike = len({kinds([cell]) for cell in values.values()}) == 1
    return values if alike and values.keys() <= set(layout.numbers) else {}


def _titles(rows: list[list[str]], layout: Layout) -> tuple[list[str], list[str]]:
    """The rows of names and of units, or empty ones."""

    def over_numbers(row: list[str]) -> list[str]:
        return [row[at] for at in layout.numbers if at > 0 or len(layout.columns) == 1]

    def is_names(row: list[str]) -> bool:  # Only an index column goes without a name.
        is_setting = any(NUMBER.fullmatch(cell) and not cell.isdigit() for cell in row[:2])
        return bool(row) and all(over_numbers(row)) and not is_setting

    units: list[str] = []
    if rows and rows[-1] and _UNITS.fullmatch(rows[-1][0]) and len(layout.columns) > 1:
        units = ["" if cell == rows[-1][0] else cell for cell in rows[-1]]
        rows = rows[:-1]
    elif rows and rows[-1]:
        cells = [rows[-1][at] for at in layout.columns]
        named = len(rows) > 1 and is_names(rows[-2]) and "n" not in kinds(rows[-2])
        # One sure unit under a row of names makes units of the rest, known or not.
        timed = named and seconds_in(cells[0]) and re.match("(?i)time|zeit|t$", rows[-2][0])
        known = (
            timed
            or any(signal_unit(cell) and is_unit(cell) for cell in cells[1:])
            or (len(cells) == 1 and "/" in cells[0])
        )
        if all(map(is_unit, cells)) or (named and known):
            *rows, units = rows
    keyed = [row for row in rows if row and _NAMES.fullmatch(row[0]) and len(layout.columns) > 1]
    if keyed and "n" in kinds(rows[-1]):
        return keyed[-1], units
    return rows[-1] if rows and is_names(rows[-1]) else [], units


def _cells(line: str, layout: Layout) -> list[str]:
    line, width = line.lstrip("#%").rstrip("\n"), layout.columns[-1] + 1
    if layout.separator:
        cells = split(line, layout.separator)
    elif width == 1:
        cells = [] if re.search("[:=]", line) else [line.strip(' \t",;')]
    else:
        ways = [re.split(gap, line.strip()) for gap in (r"\s{2,}|\t", r"\s+(?![\s(\[])", r"\s+")]
        cells = next((way for way in ways if len(way) == width), [])
    return [cell.strip('"') for cell in cells] + [""] * (width - len(cells))


def _pairs(line: str) -> dict[str, float | str]:
    """Settings such as `Sample rate: 12 kHz` or `Delta_X<tab>0.000977`."""
    line = re.sub("  +", " ", line)[:_LONGEST_LINE].replace("\N{FULLWIDTH COLON}", ":")
    line = _UNIT_CELL.sub(r" \1", line.replace('"', "").strip())
    return dict(_FACT.findall(line) or re.findall(r"\b([^\W\d][\w ]{0,60}?) +(\d.*)", line))
