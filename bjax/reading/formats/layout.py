"""Finding the block of numbers in text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise, takewhile

from bjax.errors import InputError
from bjax.reading.formats.cells import GROUPED, find_separator, is_blank, kinds, split
from bjax.reading.formats.contents import FEWEST_VALUES

SIDE_ROWS = 50  # Oscilloscopes list about twenty settings beside the first samples.
_SAMPLED_LINES = 200  # Outnumber any footer.
_FIRST_RUN = 3  # One or two lines of a header may look like data.
_LABELLED_NUMBER = re.compile(r"(?:[=>]|[^\W\d]:)\s*([+-]?\d+(?:\.\d+)?)$")


class NoNumbersError(InputError):
    def __init__(self) -> None:
        super().__init__("no column of numbers in it")


@dataclass(frozen=True)
class Layout:
    """`separator` is None for spaces. `numbers` and `times` are the positions of those cells."""

    separator: str | None
    decimal_mark: str
    start: int
    numbers: list[int]
    times: list[int]

    @property
    def columns(self) -> list[int]:
        return sorted(self.numbers + self.times)


def find_layout(head: list[str]) -> Layout:
    """The last lines of `head` show what a row of data looks like; find the first such row."""
    filled = [index for index, line in enumerate(head) if not is_blank(line)]
    with_digits = [head[index] for index in filled if re.search(r"\d", head[index])]
    sample = with_digits[-min(_SAMPLED_LINES, len(with_digits) // 2 + 1) :]
    separator = find_separator(sample) or _separator_of_ended_columns(with_digits, sample)
    if separator == "," and _could_be_one_column(sample):
        separator = _separator_by_title([head[index] for index in filled], sample[-1])
    rows = [split(line, separator) for line in sample]
    patterns = Counter(pattern for pattern in map(kinds, rows) if "n" in pattern)
    if 2 * patterns.total() <= len(rows):
        _refuse_mixed([row[-1] for row in rows], "")
        raise NoNumbersError
    usual = patterns.most_common(1)[0][0]

    def fits(index: int) -> bool:
        return _fits(split(head[index], separator), usual)

    runs = range(len(filled))
    first = next((at for at in runs if all(map(fits, filled[at : at + _FIRST_RUN]))), None)
    if first is None:
        raise NoNumbersError
    above = [split(head[index], separator) for index in filled[:first]]
    if sum(set(kinds(row)) == {"n"} for row in above) > SIDE_ROWS:
        raise InputError(
            f"its rows of numbers change in width at line {filled[first] + 1}; "
            "save each part as its own file"
        )
    start = filled[first - _flawed_first_rows(above, usual, rows)]
    # A channel that ends early, or is logged slowly, is blank in most rows.
    numbers = [at for at, kind in enumerate(usual) if kind == "n"]
    if "_" in usual or any(
        len(kinds(split(head[i], separator))) > len(usual) for i in filled[first:][:2]
    ):
        numbers += _sparse_columns([split(line, separator) for line in head[start:]], usual)
    cells = {at: [row[at] for row in rows if at < len(row)] for at in range(len(usual))}
    for at, kind in enumerate(usual):
        if kind == "n":
            _refuse_ambiguous(cells[at], separator)
        else:
            _refuse_mixed(cells[at], kind)
    comma = any("," in cell for at in numbers for cell in cells.get(at, []))
    times = [at for at, kind in enumerate(usual) if kind == "t"]
    return Layout(separator, "," if comma else ".", start, sorted(numbers), times)


def _fits(cells: list[str], usual: str) -> bool:
    found = kinds(cells).ljust(len(usual), "_")
    pairs = set(zip(usual, found, strict=False))
    if len(cells) < len(usual):
        return False
    same_frame = found[0] == usual[0] != "x" and len(found) == len(usual)
    if usual.count("n") > 1 and same_frame and (found[0] != "_" or "x" not in found):
        return True  # One bad cell does not make a row a title.
    if usual.startswith("__"):  # There is room for a setting's name and value beside the data.
        pairs.discard(("_", "x"))
    return ("n", "n") in pairs and pairs.isdisjoint(map(tuple, ["nx", "nt", "_x", "tx"]))


def _flawed_first_rows(above: list[list[str]], usual: str, rows: list[list[str]]) -> int:
    """How many of the lines above the first run of good rows are data too, with a bad cell."""

    def form(cell: str) -> tuple[bool, int]:
        return bool(re.search("[.,]", cell)), len(cell.lstrip("-"))

    forms = {(at, form(cell)) for row in rows for at, cell in enumerate(row)}

    def has_sample(row: list[str]) -> bool:
        found = kinds(row)
        numbers = [at for at, kind in enumerate(found) if kind == "n"]
        alike = any((at, form(row[at])) in forms and form(row[at])[0] for at in numbers)
        return alike and len(numbers) >= usual.count("n") - 1

    if usual.startswith("_") and usual.count("n") > 1:  # Notes to the left of the first samples.
        noted = takewhile(lambda row: kinds(row)[1:] == usual[1:] and has_sample(row), above[::-1])
        if count := len(list(noted)):
            return count
    for count in range(min(_FIRST_RUN, len(above)), 0, -1):
        row, before = above[-count], kinds(above[-count - 1]) if count < len(above) else ""
        # Under a row of titles, or else whole: "Time step,0.001" is more likely a setting.
        is_phrase = len(row) == 2 and re.fullmatch(r"\D+ \D+", row[0])
        titled = len(before) == len(usual) and "n" not in before and not is_phrase
        equally_wide = all(len(kinds(later)) == len(usual) for later in above[-count:])
        if has_sample(row) and (titled or _fits(row, usual)) and equally_wide:
            return count
    return 0


def _sparse_columns(rows: list[list[str]], usual: str) -> list[int]:
    """Settings stand beside the first rows only, and are few or mixed with text."""
    found: dict[tuple[int, str], list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            if cell and usual[at : at + 1] in "_":
                found[at, kinds([cell])].append(number)
    return [
        at
        for (at, kind), numbers in found.items()
        if kind == "n"
        and (len(numbers) >= FEWEST_VALUES or numbers[-1] > SIDE_ROWS)
        and len(numbers) > 10 * len(found.get((at, "x"), []))
    ]


def _separator_of_ended_columns(lines: list[str], sample: list[str]) -> str | None:
    """Where all columns but the first end early, the last rows may show no separator."""
    if any(re.search(r"[\s,]", line.strip()) for line in sample):
        return None
    for mark in ";\t,":
        rows = (split(line, mark) for line in lines if mark in line)
        if sum(kinds(row).startswith("nn") for row in rows) >= FEWEST_VALUES:
            return mark
    return None


def _could_be_one_column(lines: list[str]) -> bool:
    """`9,5035` is two numbers or one; one, if the first hardly moves or the second is a digit."""
    parts = [match for line in lines if (match := re.fullmatch(r"(-?\d+),(\d+)\s*", line))]
    if 2 * len(parts) <= len(lines):
        return False
    wholes = [int(match[1]) for match in parts]
    return wholes != sorted(set(wholes)) and (
        max(wholes) - min(wholes) <= 1 or all(len(match[2]) == 1 for match in parts)
    )


def _separator_by_title(lines: list[str], example: str) -> str | None:
    titles = [line for line in lines[:-_SAMPLED_LINES] or lines if re.search(r"[^\W\d]", line)]
    if not titles:
        raise InputError(
            f"{example.strip()!r} could be one number or two; put a row of titles above the "
            "columns, or export it with semicolons"
        )
    return "," if "," in titles[-1] else None


def _refuse_ambiguous(cells: list[str], separator: str | None) -> None:
    # Split at its comma, -0,125 leaves a "-0" that no writer of whole numbers would put.
    if separator == "," and "-0" in cells and all(re.fullmatch(r"-?\d+", cell) for cell in cells):
        raise InputError("commas seem to mark both decimals and columns; export it with semicolons")
    for mark in ",.":
        marked = [cell for cell in cells if mark in cell]
        if (
            marked
            and all(map(GROUPED.fullmatch, marked))
            and any(re.fullmatch(r"[+-]?\d{3}([.,]\d+)?", c) and mark not in c for c in cells)
        ):
            raise InputError(
                f"{marked[0]!r} may have a thousands separator; export the numbers without one"
            )


def _refuse_mixed(cells: list[str], kind: str) -> None:
    """A column of text that hides samples, or that says whose turn it is."""
    hidden = {match[1] for cell in cells if (match := _LABELLED_NUMBER.search(cell))}
    if len(hidden) > FEWEST_VALUES:
        raise InputError(
            f"a label stands in one cell with a value, as in {cells[-1][:40]!r}; "
            "save the numbers alone, a column each"
        )
    labels = sorted(set(cells) - {""})
    changes = sum(a != b and bool(a and b) for a, b in pairwise(cells))
    if kind == "x" and 10 * len(labels) < len(cells) < 5 * changes:
        raise InputError(
            f"rows of {' and '.join(map(repr, labels[:3]))} take turns in one column; "
            "save each axis or sensor as its own column"
        )
