"""One reader a file format. Each imports its library only when it is called."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from bjax.reading.formats import arrays, audio, matlab, tables, tdms, uff
from bjax.reading.formats.contents import Contents
from bjax.reading.formats.guard import reading

READERS: dict[str, Callable[[str], Contents]] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".asc", ".prn", ".lvm"], tables.read_text),
    **dict.fromkeys([".xlsx", ".xlsm"], tables.read_xlsx),
    **dict.fromkeys([".parquet", ".pq"], tables.read_parquet),
    ".mat": matlab.read_mat,
    **dict.fromkeys([".h5", ".hdf5", ".hdf"], arrays.read_hdf5),
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    **dict.fromkeys([".wav", ".w64", ".rf64", ".flac"], audio.read_audio),
    ".tdms": tdms.read_tdms,
    **dict.fromkeys([".uff", ".unv", ".uff58", ".ufb"], uff.read_uff),
}


def suffix(path: str | Path) -> str:
    """The extension in lower case, with its dot."""
    return Path(path).suffix.lower()


def read_file(path: str) -> Contents:
    """Read by extension; any other file is tried as text. The caller names the file in errors."""
    with reading(path):
        reader = READERS.get(suffix(path), tables.read_text)
        if reader is tables.read_text:
            with open(path, "rb") as file:
                reader = uff.read_uff if uff.SIGNATURE.match(file.read(256)) else reader
        return reader(path)
