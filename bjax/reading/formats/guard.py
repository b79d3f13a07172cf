"""What can go wrong with a file of any format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bjax.errors import InputError
from bjax.reading.formats.contents import check_size
from bjax.storage.failures import describe


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Check what can be wrong with any file, then turn a library's failures into InputError."""
    try:
        _check_file(path)
        yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f'this format needs {error.name}; run pip install ".[formats]" in the bjax checkout'
        ) from error
    except PermissionError as error:
        raise InputError("no permission to read it") from error
    except MemoryError as error:
        raise InputError("damaged, or too large for this computer's memory") from error
    except Exception as error:  # Each library has its own dozen ways to fail on a damaged file.
        raise InputError(
            f"truncated, damaged or not a {Path(path).suffix or 'text'} file ({describe(error)}); "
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
    if re.match(rb'(\[\s*)?\{\s*"|\[\s+\[', head):
        raise InputError("JSON is not read, as it has no usual layout; export the samples as CSV")
    if head.startswith(b"version https://git-lfs"):
        raise InputError("a Git LFS pointer, not a recording; run: git lfs pull")
