"""An archive of JSON and numeric arrays: an uncompressed ZIP of `meta.json` and `NAME.npy` files.

Nothing in it is code, and since nothing is compressed, reading takes memory in proportion to the
size of the file.
"""

from __future__ import annotations

import json
import math
import os
import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from bjax.errors import InputError
from bjax.storage.atomic import write_atomically
from bjax.storage.failures import describe

META = "meta.json"
MAX_META_BYTES = 64 * 2**20
MAX_META_DEPTH = 32
_NUMERIC_KINDS = "biuf"
_CHUNK_BYTES = 2**22


def write_archive(
    path: str | os.PathLike[str], meta: dict[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Write `meta` and boolean, integer or float `arrays`. Equal contents give equal bytes."""
    text = json.dumps(meta, indent=1).encode()
    _parse_meta(text)  # Never write what could not be read back.
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_entry(META), text)
        for name in sorted(arrays):
            array = np.asarray(arrays[name], order="C")
            if array.dtype.kind not in _NUMERIC_KINDS:
                raise TypeError(f"array {name!r} is of type {array.dtype}, not numeric")
            with archive.open(_entry(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)


def read_archive(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return `(meta, arrays)`. The arrays are writable, C-ordered and in native byte order."""
    if not os.path.isfile(path):
        raise InputError(f"{path}: {'not a file' if os.path.exists(path) else 'no such file'}")
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_members(archive, os.path.getsize(path))
    except PermissionError as error:
        raise InputError(f"{path}: cannot read ({error.strerror})") from error
    except Exception as error:  # zipfile and numpy raise a dozen types on damaged input.
        raise InputError(
            f"{path}: damaged, or not written by bjax ({describe(error)}); "
            "copy it again or make it anew"
        ) from error


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # Its date is a constant.
    entry.create_system = 3
    entry.external_attr = 0o644 << 16
    return entry


def _read_members(
    archive: zipfile.ZipFile, file_size: int
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    entries = archive.infolist()
    if any(entry.compress_type != zipfile.ZIP_STORED for entry in entries):
        raise ValueError("it has compressed members")
    if sum(entry.file_size for entry in entries) > file_size:
        raise ValueError("its members claim more bytes than it has")
    if len(set(archive.namelist())) < len(entries):
        raise ValueError("a member occurs twice")
    # A damaged length in the directory can hide the members after it inside a comment.
    if any(entry.comment for entry in entries):
        raise ValueError("its directory is broken")
    with archive.open(META) as member:
        meta = _parse_meta(member.read(MAX_META_BYTES + 1))
    arrays = {}
    for entry in entries:
        if entry.filename == META:
            continue
        if not entry.filename.endswith(".npy"):
            raise ValueError(f"unexpected member {entry.filename!r}")
        with archive.open(entry) as member:
            arrays[entry.filename.removesuffix(".npy")] = _read_array(member, entry.file_size)
    return meta, arrays


def _parse_meta(text: bytes) -> dict[str, Any]:
    if len(text) > MAX_META_BYTES:
        raise ValueError(f"{META} is larger than {MAX_META_BYTES} bytes")
    meta = json.loads(text)
    if not isinstance(meta, dict):
        raise ValueError(f"{META} is not a JSON object")
    level: list[Any] = [meta]
    for _ in range(MAX_META_DEPTH):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
    if level:
        raise ValueError(f"{META} nests deeper than {MAX_META_DEPTH} levels")
    return meta


def _read_array(member: IO[bytes], size: int) -> np.ndarray:
    if np.lib.format.read_magic(member) != (1, 0):
        raise ValueError("an array is not in NPY format 1.0")
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
    if dtype.kind not in _NUMERIC_KINDS or fortran_order:
        raise ValueError("an array is not numeric and C-ordered")
    if math.prod(shape) * dtype.itemsize != size - member.tell():
        raise ValueError("an array's header disagrees with its size")
    array = np.empty(shape, dtype)
    raw = array.reshape(-1).view(np.uint8)
    for start in range(0, raw.size, _CHUNK_BYTES):
        chunk = raw[start : start + _CHUNK_BYTES]
        chunk.data[:] = member.read(chunk.size)
    return array.astype(dtype.newbyteorder("="), copy=False)
