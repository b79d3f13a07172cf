"""What every reader returns, and the limits on size that all of them keep."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

import numpy as np

from bjax.errors import InputError

MAX_BYTES = 8 * 2**30  # Six hours at 51.2 kHz as float64; a recording is held in memory whole.
MAX_CHANNELS = 256  # A wider table holds windows or spectra, a row each.
FEWEST_VALUES = 8  # Fewer are settings, not a series.
# Vibration packs about 2 to 20 times; only padding packs far better.
MAX_PACKING = 200
_ALWAYS_UNPACKED_BYTES = 2**27  # Harmless on any computer.
# Instruments mark an overload with a value such as 9.9e37; no sensor or clock gives one.
_LARGEST_VALUE = 1e19


@dataclass
class Column:
    """A series of numbers in a file: a signal, a time axis or something else.

    `name` is '' if the file gives none, and `unit` is as the file spells it. `facts` are the named
    values that are about this column alone. `flaw` says why it cannot be used, and `remark` is a
    warning for whoever uses it. `first_cell` shows how a text file writes its values.
    """

    name: str
    values: np.ndarray
    unit: str = ""
    fs: float | None = None
    flaw: str = ""
    remark: str = ""
    facts: dict[str, float | str] = field(default_factory=dict)
    first_cell: str = ""

    def check(self, name: str) -> None:
        """Raise an InputError about `name` unless every value is a usable number."""
        if self.flaw:
            raise InputError(f"{name}: {self.flaw}")
        values = self.values
        if not -_LARGEST_VALUE < float(values.min()) <= float(values.max()) < _LARGEST_VALUE:
            at = int(np.argmin(np.abs(values, dtype=np.float64) < _LARGEST_VALUE))
            raise InputError(
                f"{name}: sample {at + 1} is {'NaN' if np.isnan(values[at]) else values[at]}; "
                "save a stretch without gaps or overloads"
            )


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
