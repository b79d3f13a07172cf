"""Universal files: functions in data set 58, and their system of units in data set 164."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.reading.clock import rate_from_step
from bjax.reading.formats.contents import Column, Contents
from bjax.recordings.units import LENGTH, seconds_in, signal_unit

#: How such a file begins, whatever it is called: a delimiter and a data set's number, six wide.
SIGNATURE = re.compile(rb"\s*?    -1 *\r?\n {2,4}(58b?|15|18|82|151|164|24\d\d)\b")
_FUNCTION, _UNITS = 58, 164
_TIME_FUNCTIONS = (0, 1)  # General or unknown, and time response.
_TIME_AXES = (0, 1, 17)  # Unknown, general and time.
_MOTIONS = {8: ("displacement", ""), 11: ("velocity", "/s"), 12: ("acceleration", "/s^2")}


def read_uff(path: str) -> Contents:
    """The time histories; spectra are skipped."""
    import pyuff

    file = pyuff.UFF(path)
    contents, length_unit = Contents(), None
    for index, kind in enumerate(file.get_set_types()):
        if kind == _UNITS:
            per_metre = file.read_sets(index)["length"]
            fitting = (u for u, m in LENGTH.items() if math.isclose(m * per_metre, 1, rel_tol=1e-4))
            length_unit = next(fitting, f"{1 / per_metre:g} m")
        elif kind == _FUNCTION and _is_time_history(record := file.read_sets(index)):
            contents.columns += _columns(record, length_unit)
    if not contents.columns:
        raise InputError(
            "no time history (data set 58) in it, and a spectrum will not do; export the waveform"
        )
    return contents


def _is_time_history(record: dict[str, Any]) -> bool:
    is_time = (
        record["func_type"] in _TIME_FUNCTIONS and record["abscissa_spec_data_type"] in _TIME_AXES
    )
    return is_time and not np.iscomplexobj(record["data"])


def _columns(record: dict[str, Any], length_unit: str | None) -> list[Column]:
    if len(record["data"]) < record["num_pts"]:
        raise EOFError(f"a record promises {record['num_pts']} values")
    axis = record["abscissa_axis_units_lab"].strip()
    facts = {"x_unit": axis, "timestamp": record["id3"]}
    signal = Column(record["id1"].strip(), record["data"], _unit(record, length_unit), facts=facts)
    if not record["abscissa_spacing"]:
        return [Column("time", record["x"], axis if seconds_in(axis) else "s"), signal]
    signal.fs = rate_from_step(record["abscissa_inc"] * (seconds_in(axis) or 1))
    return [signal]


def _unit(record: dict[str, Any], length_unit: str | None) -> str:
    """By the label and by the type of the ordinate. Where they differ, neither can be trusted."""
    label = record["ordinate_axis_units_lab"].strip().removeprefix("NONE")
    if record["ordinate_spec_data_type"] not in _MOTIONS:
        return label
    motion, per_time = _MOTIONS[record["ordinate_spec_data_type"]]
    if length_unit is None:
        return label or ("" if motion == "acceleration" else f"some unit of {motion}")
    return " or ".join(dict.fromkeys(filter(None, [signal_unit(label), length_unit + per_time])))
