"""One reader a file format. Each imports its library only when it is called."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bjax.errors import InputError
from bjax.recordings.formats import arrays, instruments, matlab, tables
from bjax.recordings.formats.contents import Contents, check_size
from bjax.storage.failures import describe

READERS: dict[str, Callable[[str], Contents]] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".asc", ".prn", ".lvm"], tables.read_text),
    **dict.fromkeys([".xlsx", ".xlsm"], tables.read_xlsx),
    **dict.fromkeys([".parquet", ".pq"], tables.read_parquet),
    ".mat": matlab.read_mat,
    **dict.fromkeys([".h5", ".hdf5", ".hdf"], arrays.read_hdf5),
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    **dict.fromkeys([".wav", ".flac"], instruments.read_audio),
    ".tdms": instruments.read_tdms,
    **dict.fromkeys([".uff", ".unv", ".uff58"], instruments.read_uff),
}


def suffix(path: str | Path) -> str:
    return Path(path).suffix.lower()


def read_file(path: str) -> Contents:
    """Read by extension; any other file is tried as text. The caller names the file in errors."""
    with reading(path):
        return READERS.get(suffix(path), tables.read_text)(path)


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Check what can be wrong with any file, then turn a library's failures into InputError."""
    try:
        _check_file(path)
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f"this format needs the package {error.name}; run: pip install 'bjax[formats]'"
        ) from error
    except PermissionError as error:
        raise InputError("no permission to read it") from error
    except MemoryError as error:
        raise InputError("damaged, or too large for this computer's memory") from error
    except Exception as error:  # Each library has its own dozen ways to fail on a damaged file.
        raise InputError(
            f"truncated, damaged or not a {suffix(path) or 'text'} file ({describe(error)}); "
            "copy or export it again"
        ) from error


def _check_file(path: str) -> None:
    if not os.path.isfile(path):
        raise InputError("not a regular file" if os.path.exists(path) else "no such file")
    check_size(path, os.path.getsize(path))
    with open(path, "rb") as file:
        head = file.read(256).lstrip().lower()
    if os.path.getsize(path) == 0:
        raise InputError("the file is empty")
    if head.startswith((b"<!doctype", b"<html", b"<?xml")):
        raise InputError("a web page or XML, not a recording; download it again")
    if head.startswith(b"version https://git-lfs"):
        raise InputError("a Git LFS pointer, not a recording; run: git lfs pull")
