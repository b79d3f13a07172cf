"""WAV, its 64-bit forms RF64 and W64, and FLAC."""

from __future__ import annotations

import os
import struct

import numpy as np

from bjax.reading.formats.contents import Column, Contents, check_size

#: By its first bytes, where a file states its own length, and how.
_LENGTH_FIELDS = {b"RIFF": "<4xI", b"RIFX": ">4xI", b"RF64": "<20xQ", b"riff": "<16xQ"}


def read_audio(path: str) -> Contents:
    """Integer samples come as fractions of full scale, and floats as they are."""
    import soundfile

    with soundfile.SoundFile(path) as file:
        dtype = np.dtype("float64" if file.subtype in ("DOUBLE", "PCM_32") else "float32")
        check_size(path, file.frames * file.channels * dtype.itemsize)
        frames = file.read(dtype=dtype.name, always_2d=True)
        contents = Contents([Column("", values, fs=file.samplerate) for values in frames.T])
    _check_length(path)
    return contents


def _check_length(path: str) -> None:
    """libsndfile reads a truncated file without a word."""
    with open(path, "rb") as file:
        head = file.read(32)
    if field := _LENGTH_FIELDS.get(head[:4]):
        [length] = struct.unpack_from(field, head)
        # Recorders that stream write about the largest length, as they cannot know the real one.
        largest = 2 ** (8 * struct.calcsize(field[-1]) - 1) - 2**16
        if os.path.getsize(path) < length < largest:
            raise EOFError(f"its header promises {length} bytes")
