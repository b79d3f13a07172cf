"""MAT files of versions 4 to 7.3."""

from __future__ import annotations

import math
import mmap
import struct
import zlib

from bjax.recordings.formats.arrays import hdf5_nodes
from bjax.recordings.formats.contents import Contents, check_size
from bjax.recordings.formats.variables import from_variables

_HEADER_BYTES = 128
_PEEKED_BYTES = 4096
# Element types and array classes, as numbered in MathWorks' "MAT-File Format".
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_COMPLEX_FLAG = 0x800


def read_mat(path: str) -> Contents:
    import pymatreader
    from scipy.io.matlab import matfile_version

    version, _ = matfile_version(path)
    if version == 1:
        _check_version_5(path)
    elif version == 2:
        import h5py

        with h5py.File(path, "r") as file:
            hdf5_nodes(path, file)
    variables = pymatreader.read_mat(path)
    contents = from_variables({k: v for k, v in variables.items() if not k.startswith(("__", "#"))})
    if variables.keys() & {"__function_workspace__", "#subsystem#"}:
        contents.warnings.append("MATLAB objects such as tables cannot be read; save plain arrays")
    return contents


def _check_version_5(path: str) -> None:
    """SciPy trusts sizes and types, and one damaged tag makes it crash the whole process."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        order = "<" if data[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
        start, unpacked = _HEADER_BYTES, 0
        while start < len(data):
            kind, length = struct.unpack_from(order + "II", data, start)
            end = start + 8 + length
            if end > len(data):
                raise EOFError("it ends in the middle of a variable")
            if kind == _COMPRESSED:
                head = zlib.decompressobj().decompress(data[start + 8 : start + _PEEKED_BYTES])
                size = 8 + struct.unpack_from(order + "II", head)[1]
                check_size(path, unpacked := unpacked + size)
                try:
                    _Tags(head, order).check_matrix()
                except struct.error:  # Unlike a plain array, it has tags beyond its head.
                    whole = zlib.decompressobj().decompress(data[start + 8 : end], size)
                    _Tags(whole, order).check_matrix()
            else:
                _Tags(data, order, start).check_matrix()
            start = end


class _Tags:
    """A walk over one variable's tags in the sequence in which SciPy will read them."""

    def __init__(self, data: bytes | mmap.mmap, order: str, position: int = 0) -> None:
        self.data, self.order, self.position = data, order, position

    def check_matrix(self) -> None:
        kind, length = self._words(2)
        if kind != _MATRIX:
            raise ValueError(f"an array's tag has the type {kind}")
        if length == 0:
            return
        flags = self._words(4)[2]
        array_class = flags & 0xFF
        if array_class == _OPAQUE:
            self._skip(3)
            self.check_matrix()
            return
        count = math.prod(self._integers())
        self._skip(1)  # Its name.
        if array_class <= _CHAR and count > len(self.data):
            raise struct.error(f"an array claims {count} entries")
        if array_class in (_CELL, _STRUCT, _OBJECT):
            for _ in range(count * self._members(array_class)):
                self.check_matrix()
        elif array_class == _FUNCTION:
            self.check_matrix()
        else:
            imaginary = bool(flags & _COMPLEX_FLAG) and array_class != _CHAR
            self._skip((3 if array_class == _SPARSE else 1) + imaginary)

    def _members(self, array_class: int) -> int:
        if array_class == _CELL:
            return 1
        self._skip(array_class == _OBJECT)  # The name of its class.
        [name_length] = self._integers()
        return self._element()[1] // name_length

    def _words(self, count: int) -> tuple[int, ...]:
        self.position += 4 * count
        return struct.unpack_from(f"{self.order}{count}I", self.data, self.position - 4 * count)

    def _element(self) -> tuple[int, int]:
        """Step over an element of data; return where its content starts, and its length."""
        kind, length = self._words(2)
        if kind >> 16:  # Up to four bytes are packed into the tag.
            kind, length, start = kind & 0xFFFF, kind >> 16, self.position - 4
        else:
            start = self.position
            self.position += length + -length % 8
        if kind not in _DATA_TYPES:
            raise ValueError(f"an element's tag has the type {kind}")
        return start, length

    def _integers(self) -> tuple[int, ...]:
        start, length = self._element()
        return struct.unpack_from(f"{self.order}{min(length // 4, 32)}I", self.data, start)

    def _skip(self, count: int) -> None:
        for _ in range(count):
            self._element()
