"""Printing with rich, such that users' names and labels stay text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bjax.errors import printable


def plain(value: object, style: str = "") -> Text:
    if isinstance(value, Text):
        return value
    return Text(printable(str(value)), style)


def say(message: object = "", style: str = "", *, stderr: bool = False) -> None:
    Console(stderr=stderr).print(plain(message, style), soft_wrap=True)


def terminal_width() -> int | None:
    """In columns; None if the output goes to a file or a program."""
    console = Console()
    return console.width if console.is_terminal else None


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are words, and the rest numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i, title in enumerate(header):
        table.add_column(plain(title), justify="left" if i < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    Console(width=terminal_width() or 1000).print(table)
