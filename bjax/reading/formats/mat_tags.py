"""The structure of a variable in a MAT file of version 5 to 7.

SciPy trusts its sizes and types, and one damaged tag makes it crash the whole process, so every
variable is walked here first.
"""

from __future__ import annotations

import math
import mmap
import struct
from typing import NamedTuple

import numpy as np

# Element types and array classes, numbered as in scipy.io.matlab.
_MATRIX = 14
_DATA_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8"}
_DATA_TYPES |= {12: "i8", 13: "u8", 16: "u1", 17: "u2", 18: "u4"}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMERIC = range(6, 16)
_LOGICAL_FLAG, _COMPLEX_FLAG = 0x200, 0x800


class PlainArray(NamedTuple):
    """Its values lie in column order from byte `offset` of the data that was walked."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    offset: int


class Tags:
    """A walk over one variable's tags in the sequence in which SciPy will read them."""

    def __init__(self, data: bytes | memoryview | mmap.mmap, order: str, position: int = 0) -> None:
        self.data, self.order, self.position = data, order, position

    def check_matrix(self) -> PlainArray | None:
        """Step over a variable, and describe it if it is an array of real numbers."""
        kind, length = self._words(2)
        if kind != _MATRIX:
            raise ValueError(f"an array's tag has the type {kind}")
        if length == 0:
            return None
        flags = self._words(4)[2]
        array_class = flags & 0xFF
        if array_class == _OPAQUE:
            self._skip(3)
            self.check_matrix()
            return None
        shape = self._integers()
        if not shape:
            raise ValueError("an array has no dimensions")
        count = math.prod(shape)
        _, start, length = self._element()
        name = str(self.data[start : start + length], "latin-1")
        if array_class in _NUMERIC and not flags & (_COMPLEX_FLAG | _LOGICAL_FLAG):
            kind, start, length = self._element()
            dtype = np.dtype(self.order + _DATA_TYPES[kind])
            if count * dtype.itemsize != length:
                raise ValueError(f"the size of {name!r} disagrees with its shape")
            return PlainArray(name, shape, dtype, start)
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
        return None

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
        if kind not in _DATA_TYPES:
            raise ValueError(f"an element's tag has the type {kind}")
        return kind, start, length

    def _integers(self) -> tuple[int, ...]:
        _, start, length = self._element()
        return struct.unpack_from(f"{self.order}{min(length // 4, 32)}I", self.data, start)

    def _skip(self, count: int) -> None:
        for _ in range(count):
            self._element()
