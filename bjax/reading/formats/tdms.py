"""National Instruments' TDMS files."""

from __future__ import annotations

import logging
from typing import Any

import numpy as np

from bjax.reading.clock import rate_from_step
from bjax.reading.formats.contents import Column, Contents
from bjax.reading.formats.frames import series_column
from bjax.recordings.units import seconds_in


def read_tdms(path: str) -> Contents:
    """Each channel of numbers or times, named `group/channel`."""
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)
    file = TdmsFile.read(path)
    contents = Contents(facts=_scalars(file.properties))
    if file.file_status.incomplete_final_segment:
        statuses = (file.file_status.channel_statuses or {}).values()
        if not statuses or any(each.read_length < each.expected_length for each in statuses):
            raise EOFError("its last segment is incomplete")
        contents.warnings.append("its last segment was never closed, so the end may be missing")
    for group in file.groups():
        contents.facts |= {f"{group.name}/{k}": v for k, v in _scalars(group.properties).items()}
        for channel in group.channels():
            if channel.dtype.kind in "iufM" and len(channel):
                contents.columns.append(_column(channel, group, file))
    return contents


def _column(channel: Any, group: Any, file: Any) -> Column:
    from nptdms.scaling import get_scaling

    name, values, properties = f"{group.name}/{channel.name}", channel[:], channel.properties
    if values.dtype.kind == "M":
        return series_column(name, values)
    column = Column(
        name, values, str(properties.get("unit_string", "")), facts=_scalars(properties)
    )
    step = properties.get("wf_increment", 1) * (
        seconds_in(properties.get("wf_xunit_string") or "s") or 0
    )
    column.fs = None if step == 1 else rate_from_step(step)  # LabVIEW writes 1 s for "not set".
    needs_scale = (
        properties.get("NI_Number_Of_Scales") and properties.get("NI_Scaling_Status") != "scaled"
    )
    if needs_scale and get_scaling(properties, group.properties, file.properties) is None:
        column.unit, column.remark = "counts", "its scale is of a kind that cannot be applied"
    return column


def _scalars(properties: dict[str, Any]) -> dict[str, float | str]:
    times = {k: f"{v}Z" for k, v in properties.items() if isinstance(v, np.datetime64)}  # In UTC.
    return {k: v for k, v in (properties | times).items() if isinstance(v, int | float | str)}
