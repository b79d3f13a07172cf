"""A page's table, which its reader can sort and filter."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from bjax.errors import printable

#: Beside Plotly's 4.8 MB, this leaves a page of 10 MB room for some plots.
MOST_BYTES = 3_000_000


class Cell(NamedTuple):
    """Text with more to it.

    Args:
        text: What is shown. A column whose cells all start with a number sorts by that.
        concern: Colours it: 0 green, 1 amber, 2 red.
        link: The id of the part of the page that it leads to.
        order: What it sorts by, in place of its text.
    """

    text: str
    concern: int | None = None
    link: str | None = None
    order: float | None = None


class Row(NamedTuple):
    """`cells` go by column title. `notes` are lines that open below the row, and that the filter
    searches too."""

    cells: Mapping[str, str | Cell]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """Rows as markup, each note stored once, and how many rows were `left_out` for their size."""

    titles: list[str]
    rows: list[Markup]
    notes: list[str]
    left_out: int

    @classmethod
    def of(cls, rows: Iterable[Row], most_bytes: int = MOST_BYTES) -> Table:
        """The first rows that fit, less the columns that are empty in all. The columns are in
        the order in which rows first name them."""
        rows = list(rows)
        filled = {title for row in rows for title, cell in row.cells.items() if _text(cell)}
        titles = [t for t in dict.fromkeys(t for row in rows for t in row.cells) if t in filled]
        numbers: dict[str, int] = {}
        kept, size = [], 0
        for row in rows:
            new = [note for note in dict.fromkeys(row.notes) if note not in numbers]
            numbers.update({note: len(numbers) + at for at, note in enumerate(new)})
            notes = " ".join(str(numbers[note]) for note in row.notes)
            cells = "".join(_markup(row.cells.get(title, "")) for title in titles)
            markup = f'<tr data-notes="{notes}">{cells}' if notes else f"<tr>{cells}"
            size += len(markup.encode()) + sum(len(htmlsafe_json_dumps(note)) for note in new)
            if size > most_bytes:
                break
            kept.append(Markup(markup))
        return cls(titles, kept, list(map(printable, numbers)), len(rows) - len(kept))


def _text(cell: str | Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


def _markup(cell: str | Cell) -> str:
    """With no end tag, which HTML allows, and which saves a fifth of a long table."""
    text = str(escape(printable(_text(cell))))
    if isinstance(cell, str):
        return f"<td>{text}"
    if cell.concern is not None:
        text = f"<b class=concern{cell.concern:d}>{text}</b>"
    if cell.link:
        text = f'<a href="#{escape(cell.link)}">{text}</a>'
    return f"<td>{text}" if cell.order is None else f"<td data-order={cell.order:.12g}>{text}"
