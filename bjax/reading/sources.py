"""Finding the recordings that the user's inputs stand for, without reading any signal."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from bjax.errors import InputError
from bjax.reading.formats import READERS, suffix
from bjax.reading.formats.tables import holds_numbers
from bjax.reading.manifest import is_manifest, read_manifest
from bjax.reading.metadata import Metadata
from bjax.reading.source import Source

__all__ = ["Source", "find_sources", "scan_folder"]

# Hidden files, Office's locks and what archivers leave behind.
_HIDDEN = (".", "~$", "__MACOSX", "__pycache__")
_PAPERWORK = re.compile(r"(readme|notes?|info|metadata|summary|labels)\.(txt|csv|xlsx)", re.I)


def find_sources(
    inputs: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    options: Metadata,
) -> list[Source]:
    """The recordings in `inputs`: files, folders and manifests, in that sequence as given.

    A bad input becomes a Source whose `load` raises.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return [source for path in paths for source in _sources_in(os.fspath(path), options)]


def _sources_in(path: str, options: Metadata) -> list[Source]:
    if os.path.isdir(path):
        return scan_folder(path, options) or [Source(path, error="no recordings in this folder")]
    if not is_manifest(path):
        return [Source(path, options=options)]
    try:
        return read_manifest(path, options)
    except InputError as error:
        return [Source(path, error=str(error).removeprefix(f"{path}: "))]


def scan_folder(folder: str, options: Metadata) -> list[Source]:
    """Every recording in and below `folder`, sorted by name with numbers by value."""
    return list(_scan(folder, options, set()))


def _scan(folder: str, options: Metadata, visited: set[str]) -> Iterator[Source]:
    if os.path.realpath(folder) in visited:
        return
    visited.add(os.path.realpath(folder))
    try:
        names = sorted(os.listdir(folder), key=natural_order)
    except OSError as error:
        yield Source(folder, error=f"cannot list this folder ({error.strerror})")
        return
    for name in names:
        path = os.path.join(folder, name)
        if name.startswith(_HIDDEN):
            continue
        if os.path.isdir(path):
            yield from _scan(path, options, visited)
        elif _is_recording(path):
            yield Source(path, options=options)


def natural_order(name: str) -> tuple[str, str]:
    """A key that sorts r2 before r10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _is_recording(path: str) -> bool:
    """A damaged recording must be reported, so only what is plainly something else is left out."""
    extension = suffix(path)
    if _PAPERWORK.fullmatch(os.path.basename(path)):
        return False
    if extension == ".txt" or not extension[1:].strip("0123456789"):
        return holds_numbers(path) and not is_manifest(path)
    return extension in READERS and not is_manifest(path)
