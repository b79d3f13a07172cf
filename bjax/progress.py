"""Progress of long work. The library announces it; it shows only inside `showing_progress`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar[Progress | None] = ContextVar("display", default=None)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Announce work of `total` units; yields `advance(units=1)`, which any thread may call."""
    display = _display.get()
    if display is None:
        yield lambda units=1: None
        return
    bar = display.add_task(description, total=total)
    try:
        yield lambda units=1: display.advance(bar, units)
    finally:
        display.remove_task(bar)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw the tasks announced inside this block on standard error, if it is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)
