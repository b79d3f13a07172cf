"""MAT files of versions 4 to 7.3.

Most hold only plain arrays, of which one is wanted. Those are read directly: that spares the import
of SciPy, and unpacking the other channels. Everything else goes to pymatreader.
"""

from __future__ import annotations

import math
import mmap
import struct
import zlib
from typing import NamedTuple

import numpy as np

from bjax.reading.clock import shape_of
from bjax.reading.formats.arrays import hdf5_nodes
from bjax.reading.formats.contents import Column, Contents, check_size
from bjax.reading.formats.guard import reading
from bjax.reading.formats.mat_tags import PlainArray, Tags
from bjax.reading.formats.variables import from_variables

_HEADER_BYTES = 128
_VERSION_5 = {b"\0\1IM": "<", b"\1\0MI": ">"}
_VERSION_7_3 = (b"\0\2IM", b"\2\0MI")
_COMPRESSED = 15
_PEEKED_BYTES = 2**13
_CHUNK_BYTES = 2**20


def read_mat(path: str) -> Contents:
    with open(path, "rb") as file:
        version = file.read(_HEADER_BYTES)[_HEADER_BYTES - 4 :]
    if version in _VERSION_5:
        stored = _walk(path, _VERSION_5[version])
        plain = [each for each in stored if each and each.array.name]
        if len(plain) == len(stored):
            return from_variables({each.array.name: each.value() for each in plain})
    elif version in _VERSION_7_3:
        import h5py

        with h5py.File(path, "r") as hdf5:
            hdf5_nodes(path, hdf5)
    else:
        _check_version_4(path)
    import pymatreader

    variables = pymatreader.read_mat(path)
    contents = from_variables({k: v for k, v in variables.items() if not k.startswith(("__", "#"))})
    if variables.keys() & {"__function_workspace__", "#subsystem#"}:
        contents.warnings.append("MATLAB objects such as tables cannot be read; save plain arrays")
    return contents


def _check_version_4(path: str) -> None:
    """Anything else with no zero in its first four bytes would be taken for version 5 unchecked."""
    with open(path, "rb") as file:
        if 0 not in file.read(4):
            raise ValueError("it has no MATLAB header")


class _Stored(NamedTuple):
    """A plain array in the file, and its first values. `packed` is the span of its zlib stream."""

    path: str
    array: PlainArray
    head: bytes
    packed: range | None

    def value(self) -> np.ndarray | Column:
        name, shape, dtype, _ = self.array
        count = math.prod(shape)
        head = np.frombuffer(self.head, dtype, min(count, len(self.head) // dtype.itemsize))
        if len(head) < count == max(shape) and shape_of(head) == "wave":
            return Column(name, head, deferred=(count, self.read))
        return self.read().reshape(shape, order="F")

    def read(self) -> np.ndarray:
        _, shape, dtype, offset = self.array
        size = math.prod(shape) * dtype.itemsize
        with reading(self.path):
            if self.packed:
                raw = _inflate(self.path, self.packed, offset + size)[offset:]
            else:
                raw = np.fromfile(self.path, np.uint8, size, offset=offset)
            if len(raw) < size:
                raise EOFError("it ends in the middle of a variable")
            return raw.view(dtype)


def _walk(path: str, order: str) -> list[_Stored | None]:
    """Check every variable's tags and size. None stands for one that is not a plain array."""
    found: list[_Stored | None] = []
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start, unpacked = _HEADER_BYTES, 0
        while start < len(data):
            kind, length = struct.unpack_from(order + "II", data, start)
            span = range(start + 8, start + 8 + length)
            if span.stop > len(data):
                raise EOFError("it ends in the middle of a variable")
            if kind == _COMPRESSED:
                first = data[span.start : min(span.stop, span.start + _PEEKED_BYTES)]
                peek = zlib.decompressobj().decompress(first, _PEEKED_BYTES)
                size = 8 + struct.unpack_from(order + "II", peek)[1]
                check_size(path, unpacked := unpacked + size)
                try:
                    array = Tags(peek, order).check_matrix()
                except struct.error:  # Unlike a plain array, it has tags beyond its start.
                    array = Tags(_inflate(path, span, size).data, order).check_matrix()
                if array and math.prod(array.shape) * array.dtype.itemsize > size:
                    raise EOFError("an array is larger than its variable")
                found.append(array and _Stored(path, array, peek[array.offset :], span))
            elif array := Tags(data, order, start).check_matrix():
                head = data[array.offset : array.offset + _PEEKED_BYTES]
                found.append(_Stored(path, array, head, None))
            else:
                found.append(None)
            start = span.stop
    return found


def _inflate(path: str, span: range, size: int) -> np.ndarray:
    """The first `size` bytes of a zlib stream, whose checksum is verified on the way."""
    unpacked, filled = np.empty(size + 8, np.uint8), 0  # A variable ends in up to 7 of padding.
    stream = zlib.decompressobj()
    with open(path, "rb") as file:
        file.seek(span.start)
        for position in span[::_CHUNK_BYTES]:
            chunk = file.read(min(_CHUNK_BYTES, span.stop - position))
            piece = stream.decompress(chunk, len(unpacked) - filled)
            unpacked[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
            filled += len(piece)
            if filled == len(unpacked):
                raise ValueError("a variable is longer than it claims")
    if not stream.eof:
        raise EOFError("a variable's packed data break off")
    return unpacked[: min(filled, size)]
