"""Checking a command's output files before any work is done."""

from __future__ import annotations

import os
from itertools import combinations
from pathlib import Path

from bjax.errors import InputError
from bjax.storage.atomic import check_writable, is_stream, standard_stream


def check_outputs(as_json: bool, **outputs: tuple[Path | None, bytes]) -> bool:
    """Refuse outputs that would cost data. Returns whether standard output is free for a table.

    Each keyword is an option's name, with its path and the first bytes of an earlier result.
    """
    paths = {name: path for name, (path, _) in outputs.items() if path}
    for name, path in paths.items():
        check_writable(path)
        if path.is_file() and not is_stream(path):
            _check_is_result(path, outputs[name][1])
    places = {name: _place(path) for name, path in paths.items()} | ({"json": 1} if as_json else {})
    for first, second in combinations(places, 2):
        if places[first] == places[second] and paths[first] != Path(os.devnull):
            raise InputError(f"{paths[first]}: `{first}` and `{second}` each need their own file")
    return 1 not in places.values()


def _place(path: Path) -> int | str:
    """In lower case, since many file systems ignore it."""
    return standard_stream(path) or os.path.realpath(path).casefold()


def _check_is_result(path: Path, start: bytes) -> None:
    """A slip such as `--csv *.csv` must not cost a recording."""
    try:
        with path.open("rb") as file:
            is_result = file.read(len(start)) in (start, b"")
    except OSError:
        is_result = False
    if not is_result:
        raise InputError(f"{path}: exists and is not an earlier result; choose another name")
