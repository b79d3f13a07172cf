"""Arrays and tables that are already in memory, laid out as a file's contents are."""

from __future__ import annotations

from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.reading.formats.contents import Column, Contents


def from_memory(signal: Any) -> Contents:
    """From a DataFrame, a Series, or an array whose longer axis is time."""
    if hasattr(signal, "to_frame"):
        signal = signal.to_frame()
    if hasattr(signal, "columns"):
        return _from_frame(signal)
    try:
        samples = np.atleast_2d(signal)
    except ValueError:
        raise InputError("the channels differ in length; give one at a time") from None
    if samples.ndim != 2 or samples.dtype.kind not in "fiu":
        raise InputError("give real numbers, as (samples,) or (channels, samples)")
    series = samples.T if samples.shape[0] > samples.shape[1] else samples
    return Contents([Column("", values) for values in series])


def series_column(name: str, values: np.ndarray) -> Column:
    """A column of numbers; moments and durations become seconds from the first."""
    if values.dtype.kind in "mM":
        return Column(name, (values - values[:1]) / np.timedelta64(1, "s"), "s")
    return Column(name, values)


def _from_frame(frame: Any) -> Contents:
    named = [(name, frame[name]) for name in frame.columns]
    # pandas keeps time in the index. It comes last, so that numbers count the columns alone.
    if (index := getattr(frame, "index", None)) is not None and (
        index.name or index.dtype.kind in "fmM"
    ):
        named.append((index.name or "time", index))
    columns = [
        series_column(name if isinstance(name, str) else "", np.asarray(getattr(s, "values", s)))
        for name, s in named
    ]
    return Contents([c for c in columns if c.values.dtype.kind in "fiu" and c.values.ndim == 1])
