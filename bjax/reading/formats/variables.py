"""Nested named variables, as MAT, NPZ and HDF5 files hold them, laid out as columns and facts."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from bjax.reading.formats.contents import FEWEST_VALUES, MAX_CHANNELS, Column, Contents


def from_variables(variables: Mapping[str, object]) -> Contents:
    """Arrays become columns, and scalars and texts facts, named as in `run(2).acc[1]`."""
    contents = Contents()
    for name, value in variables.items():
        _add(contents, str(name), value)
    return contents


def _add(contents: Contents, name: str, value: object) -> None:
    if isinstance(value, Mapping):
        for key, child in value.items():
            _add(contents, f"{name}.{key}" if name else key, child)
    elif isinstance(value, list):
        for number, child in enumerate(value, 1):
            _add(contents, f"{name}({number})" if len(value) > 1 else name, child)
    elif isinstance(value, bytes):
        contents.facts[name] = value.decode(errors="replace")
    elif isinstance(value, str | int | float):
        contents.facts[name] = value
    elif isinstance(value, np.ndarray | np.generic):
        _add_array(contents, name, np.squeeze(value))


def _add_array(contents: Contents, name: str, array: np.ndarray) -> None:
    if array.dtype.names:
        _add(contents, name, {field: array[field] for field in array.dtype.names})
    elif array.dtype.kind in "OSU" or array.size == 1:
        _add(contents, name, array.tolist())
    elif array.dtype.kind not in "iuf" or max(array.shape, default=0) < FEWEST_VALUES:
        return
    elif array.ndim == 1:
        contents.columns.append(Column(name, array))
    elif array.ndim == 2 and min(array.shape) <= MAX_CHANNELS:
        series = array.T if array.shape[0] >= array.shape[1] else array
        for number, values in enumerate(series, 1):
            contents.columns.append(Column(f"{name}[{number}]" if name else "", values))
    else:
        shape = " x ".join(map(str, array.shape))
        flaw = f"it is a {shape} array; save each recording as samples x channels"
        contents.columns.append(Column(name, array.ravel(order="K"), flaw=flaw))
