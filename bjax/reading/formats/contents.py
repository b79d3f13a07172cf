"""What every reader returns, and the limits on size that all of them keep."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from bjax.errors import InputError

MAX_BYTES = 8 * 2**30
MAX_CHANNELS = 256
# Vibration packs about 2 to 20 times; only padding packs far better.
MAX_PACKING = 200
_ALWAYS_UNPACKED_BYTES = 2**27


@dataclass
class Column:
    """A series of numbers in a file: a signal, a time axis or something else.

    `name` is '' if the file gives none, and `unit` is as the file spells it. `flaw` says where a
    value is missing, if the reader can say it better than by sample number. If `deferred` holds
    a length and a way to read that many values, `values` is only their start: a channel that
    nobody chooses need not be unpacked.
    """

    name: str
    values: np.ndarray
    unit: str = ""
    fs: float | None = None
    flaw: str = ""
    deferred: tuple[int, Callable[[], np.ndarray]] | None = None

    @property
    def length(self) -> int:
        return self.deferred[0] if self.deferred else len(self.values)

    def whole(self) -> Column:
        return replace(self, values=self.deferred[1](), deferred=None) if self.deferred else self


@dataclass
class Contents:
    """`facts` are the file's named scalars and texts, such as `fs` or `X105RPM`."""

    columns: list[Column] = field(default_factory=list)
    facts: dict[str, float | str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def check_size(path: str, n_bytes: int) -> None:
    """Refuse, before unpacking it, a file whose contents would take `n_bytes`."""
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"too large ({n_bytes / 2**30:.1f} GiB; the limit is {MAX_BYTES // 2**30} GiB); "
            "save a shorter stretch or fewer channels"
        )
    if n_bytes > max(_ALWAYS_UNPACKED_BYTES, MAX_PACKING * os.path.getsize(path)):
        raise InputError(
            f"too large for its size on disk (it claims {n_bytes // 2**20} MiB, more than "
            f"{MAX_PACKING} times as much); if it is a recording, save it without compression"
        )
