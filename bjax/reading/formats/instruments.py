"""WAV, FLAC, TDMS and UFF58 files, which state their own rates."""

from __future__ import annotations

import logging
import os

import numpy as np

from bjax.errors import InputError
from bjax.reading.clock import rate_from_step
from bjax.reading.formats.contents import Column, Contents, check_size

_UFF_FUNCTION = 58
_UFF_TIME_FUNCTIONS = (0, 1)  # General or unknown, and time response.
_UFF_FREQUENCY_AXIS = 18


def read_audio(path: str) -> Contents:
    """Integer samples come as fractions of full scale, and floats as they are."""
    import soundfile

    with soundfile.SoundFile(path) as file:
        dtype = np.dtype("float64" if file.subtype in ("DOUBLE", "PCM_32") else "float32")
        check_size(path, file.frames * file.channels * dtype.itemsize)
        frames = file.read(dtype=dtype.name, always_2d=True)
        contents = Contents([Column("", values, fs=file.samplerate) for values in frames.T])
    with open(path, "rb") as raw:
        riff, length = raw.read(4), int.from_bytes(raw.read(4), "little")
    # Recorders that stream write the largest length, as they cannot know the real one.
    if riff == b"RIFF" and os.path.getsize(path) < length < 2**31 - 2**16:
        raise EOFError(f"its header promises {length + 8} bytes")
    return contents


def read_tdms(path: str) -> Contents:
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)
    file = TdmsFile.read(path)
    if file.file_status.incomplete_final_segment:
        raise EOFError("its last segment is incomplete")
    contents = Contents(facts=_scalars("", file.properties))
    for group in file.groups():
        contents.facts |= _scalars(f"{group.name}/", group.properties)
        for channel in group.channels():
            if channel.dtype.kind not in "iuf" or len(channel) == 0:
                continue
            name = f"{group.name}/{channel.name}"
            step = channel.properties.get("wf_increment", 1)  # LabVIEW writes 1 for "not set".
            unit = str(channel.properties.get("unit_string", ""))
            fs = None if step == 1 else rate_from_step(step)
            contents.columns.append(Column(name, channel[:], unit, fs))
            contents.facts |= _scalars(f"{name}/", channel.properties)
    return contents


def _scalars(prefix: str, properties: dict[str, object]) -> dict[str, float | str]:
    times = {k: f"{v}Z" for k, v in properties.items() if isinstance(v, np.datetime64)}  # In UTC.
    return {
        prefix + k: v for k, v in (properties | times).items() if isinstance(v, int | float | str)
    }


def read_uff(path: str) -> Contents:
    import pyuff

    file = pyuff.UFF(path)
    contents = Contents()
    for index in np.flatnonzero(file.get_set_types() == _UFF_FUNCTION):
        record = file.read_sets(int(index))
        if (
            record["func_type"] not in _UFF_TIME_FUNCTIONS
            or record["abscissa_spec_data_type"] == _UFF_FREQUENCY_AXIS
            or np.iscomplexobj(record["data"])
        ):
            continue
        if len(record["data"]) < record["num_pts"]:
            raise EOFError(f"a record promises {record['num_pts']} values")
        name, unit = record["id1"].strip(), record["ordinate_axis_units_lab"].strip()
        if record["abscissa_spacing"]:
            fs = rate_from_step(record["abscissa_inc"])
        else:
            fs = None
            contents.columns.append(Column("time", record["x"], "s"))
        contents.columns.append(Column(name, record["data"], unit, fs))
        contents.facts[f"{name}/timestamp"] = record["id3"]
    if not contents.columns:
        raise InputError("no complete time history (data set 58) in it; export the waveform")
    return contents
