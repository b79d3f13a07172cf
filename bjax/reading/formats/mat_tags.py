"""A check of the variables in a MAT file of version 5 to 7, before SciPy reads them.

SciPy trusts its sizes and types, and one damaged tag makes it crash the whole process, so every
variable is walked here first.
"""

from __future__ import annotations

import math
import mmap
import struct
import zlib

from bjax.reading.formats.contents import check_size

HEADER_BYTES = 128
_PEEKED_BYTES = 2**10  # Hold all the tags of a plain array, which then need not be unpacked twice.
# Element types and array classes, numbered as in scipy.io.matlab.
_MATRIX, _COMPRESSED = 14, 15
_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMERIC = range(6, 16)
_LOGICAL_FLAG, _COMPLEX_FLAG = 0x200, 0x800


def check_variables(path: str, order: str) -> None:
    """Raise if any variable is damaged or too large. `order` is the byte order, `<` or `>`."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start, unpacked = HEADER_BYTES, 0
        while start < len(data):
            kind, length = struct.unpack_from(order + "II", data, start)
            stop = start + 8 + length
            if stop > len(data):
                raise EOFError("it ends in the middle of a variable")
            if kind == _COMPRESSED:
                first = data[start + 8 : min(stop, start + 8 * _PEEKED_BYTES)]
                peek = zlib.decompressobj().decompress(first, _PEEKED_BYTES)
                size = 8 + struct.unpack_from(order + "II", peek)[1]
                check_size(path, unpacked := unpacked + size)
                try:
                    _Tags(peek, order).check_matrix(size)
                except struct.error:  # Unlike a plain array, it has tags beyond its start.
                    whole = zlib.decompressobj().decompress(data[start + 8 : stop], size)
                    _Tags(whole, order).check_matrix(size)
            else:
                _Tags(data, order, start).check_matrix(stop)
            start = stop


class _Tags:
    """A walk over one variable's tags in the sequence in which SciPy will read them."""

    def __init__(self, data: bytes | memoryview | mmap.mmap, order: str, position: int = 0) -> None:
        self.data, self.order, self.position = data, order, position

    def check_matrix(self, end: int) -> None:
        """Step over a variable that stops by byte `end`; raise where its tags do not add up."""
        kind, length = self._words(2)
        if kind != _MATRIX:
            raise ValueError(f"an array's tag has the type {kind}")
        if length == 0:
            return
        flags = self._words(4)[2]
        array_class = flags & 0xFF
        if array_class == _OPAQUE:
            self._skip(3)
            self.check_matrix(end)
            return
        shape = self._integers()
        if not shape:
            raise ValueError("an array has no dimensions")
        count = math.prod(shape)
        _, start, length = self._element()
        name = str(self.data[start : start + length], "latin-1")
        if array_class in _NUMERIC and not flags & (_COMPLEX_FLAG | _LOGICAL_FLAG):
            kind, start, length = self._element()
            if count * _ITEM_BYTES[kind] != length or start + length > end:
                raise ValueError(f"the size of {name!r} disagrees with its shape")
            return
        if array_class <= _CHAR and count > len(self.data):
            raise struct.error(f"an array claims {count} entries")
        if array_class in (_CELL, _STRUCT, _OBJECT):
            for _ in range(count * self._members(array_class)):
                self.check_matrix(end)
        elif array_class == _FUNCTION:
            self.check_matrix(end)
        else:
            imaginary = bool(flags & _COMPLEX_FLAG) and array_class != _CHAR
            self._skip((3 if array_class == _SPARSE else 1) + imaginary)

    def _members(self, array_class: int) -> int:
        if array_class == _CELL:
            return 1
        self._skip(array_class == _OBJECT)  # The name of its class.
        [name_length] = self._integers()
        return self._element()[2] // name_length

    def _words(self, count: int) -> tuple[int, ...]:
        self.position += 4 * count
        return struct.unpack_from(f"{self.order}{count}I", self.data, self.position - 4 * count)

    def _element(self) -> tuple[int, int, int]:
        """Step over an element of data; return its type and its content's start and length."""
        kind, length = self._words(2)
        if kind >> 16:  # Up to four bytes are packed into the tag.
            kind, length, start = kind & 0xFFFF, kind >> 16, self.position - 4
        else:
            start = self.position
            self.position += length + -length % 8
        if kind not in _ITEM_BYTES:
            raise ValueError(f"an element's tag has the type {kind}")
        return kind, start, length

    def _integers(self) -> tuple[int, ...]:
        _, start, length = self._element()
        return struct.unpack_from(f"{self.order}{min(length // 4, 32)}I", self.data, start)

    def _skip(self, count: int) -> None:
        for _ in range(count):
            self._element()
