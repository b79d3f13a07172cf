"""Labelled recordings for training, with all their problems reported at once."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import replace
from typing import Any, Unpack

from bjax.datasets.official import official_sources, with_rate_warning
from bjax.datasets.public import public_sources
from bjax.errors import InputError
from bjax.progress import task
from bjax.reading.labels import spelling_key
from bjax.reading.manifest import is_manifest, read_manifest
from bjax.reading.metadata import Metadata, Reading, with_reading_keywords
from bjax.reading.source import Source
from bjax.reading.sources import scan_folder
from bjax.recordings.quality import signal_groups
from bjax.recordings.recording import Recording

_MOST_LISTED = 50  # Problems; about a screenful.


@with_reading_keywords
def load_recordings(
    data: str | os.PathLike[str],
    **reading: Unpack[Reading],
) -> list[Recording]:
    """Read labelled recordings, for `train` and `evaluate`.

    Args:
        data: A manifest; a folder with one sub-folder a class, or of official CWRU or DIRG files;
            or the name of a public data set.

    Returns:
        A Recording for each row or file, in order.

    Raises:
        InputError: With every problem that was found, a line each.
    """
    return load_grouped(os.fspath(data), Metadata.parse(**reading))[0]


def load_grouped(data: str, given: Metadata) -> tuple[list[Recording], list[int]]:
    """The recordings, and for each the index of the first that has the same signal."""
    sources = _find(data, given)
    for name in ("label", "bearing_id", "operating_condition"):
        sources = _one_spelling(sources, name)
    labelled = any(source.label for source in sources)
    loaded: list[tuple[Source, Recording]] = []
    problems = []
    with task("Reading recordings", len(sources)) as advance:
        for source in sources:
            if labelled and not source.label and source.origin:
                problems.append(f"{source.place}: no label; give it one or remove the row")
            try:
                loaded.append((source, with_rate_warning(source.load())))
            except InputError as error:
                problems.append(str(error))
            advance()
    recordings = [recording for _, recording in loaded]
    groups = signal_groups(recordings)
    for (source, _), first in zip(loaded, groups, strict=True):
        twin = loaded[first][0]
        if source.label and twin.label and twin.label != source.label:
            problems.append(
                f"{source.place}: labelled {source.label!r}, but the same signal is "
                f"{twin.label!r} in {twin.place}; remove one"
            )
    if problems:
        raise InputError(_summary(data, problems))
    return recordings, groups


def _find(data: str, options: Metadata) -> list[Source]:
    if os.path.isdir(data):
        return _in_folder(data, options)
    if not os.path.exists(data) and re.fullmatch(r"[\w-]+", data):
        return public_sources(data, options)
    return read_manifest(data, options)


def _in_folder(folder: str, options: Metadata) -> list[Source]:
    for name in ("manifest.csv", "manifest.xlsx"):
        if is_manifest(manifest := os.path.join(folder, name)):
            return read_manifest(manifest, options)
    sources = scan_folder(folder, options)
    classed, loose = [], []
    for source in sources:
        label, *below = os.path.relpath(source.path, folder).split(os.sep)
        if below or os.path.isdir(source.path):
            classed.append(replace(source, label=label.strip()))
        else:
            loose.append(label)
    if classed and loose:
        warning = f"left out {len(loose)} file(s) in no class folder, such as {loose[0]}"
        classed[0] = replace(classed[0], warnings=(warning,))
    # Official files state no rate: with fs given, their sub-folders are the user's own classes.
    if not (classed and options.fs):
        classed = official_sources([source.path for source in sources], options) or classed
    if not classed:
        raise InputError(
            f"{folder}: no recordings in sub-folders; make one sub-folder a class, or give a "
            "manifest with the columns path, label and fs"
        )
    return classed


def _one_spelling(sources: list[Source], name: str) -> list[Source]:
    """Values that differ only by case or spaces become the commonest of their spellings."""

    values = [getattr(source, name) for source in sources]
    usual: dict[str, str] = {}
    for value, _ in Counter(filter(None, values)).most_common():
        usual.setdefault(spelling_key(value), value)
    respelt = []
    for source, value in zip(sources, values, strict=True):
        if value and (spelling := usual[spelling_key(value)]) != value:
            warning = f"{name} {value!r} was taken as {spelling!r}"
            changes: dict[str, Any] = {name: spelling, "warnings": (*source.warnings, warning)}
            source = replace(source, **changes)
        respelt.append(source)
    return respelt


def _summary(data: str, problems: list[str]) -> str:
    if len(problems) == 1:
        return problems[0]
    lines = [f"{data}: {len(problems)} problems", *problems[:_MOST_LISTED]]
    if len(problems) > _MOST_LISTED:
        lines.append(f"and {len(problems) - _MOST_LISTED} more")
    return "\n  ".join(lines)
