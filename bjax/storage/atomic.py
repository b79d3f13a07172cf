"""Files that are written whole or not at all."""

from __future__ import annotations

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from bjax.errors import InputError

#: Enough for the rows of some 50,000 recordings. More than this waits on disk.
_SPOOLED_BYTES = 1 << 24


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once it is complete and on disk.

    Missing folders are made. After an error or a kill, `path` is as it was. A pipe, a device or
    an open stream such as /dev/stdout is added to instead.
    """
    with _reporting(path):
        if is_stream(path):
            with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as spool:
                yield cast(BinaryIO, spool)
                spool.seek(0)
                descriptor = standard_stream(path)
                with open(os.dup(descriptor) if descriptor else path, "ab") as stream:
                    shutil.copyfileobj(spool, stream)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".bjax-{secrets.token_hex(6)}.part")
        try:
            with open(draft, "xb") as file:
                with suppress(OSError):  # A new file has no mode to keep.
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise InputError now if the file `path` could not be written later. Leaves nothing behind."""
    with _reporting(path):
        if is_stream(path):
            return
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        folder = next(parent for parent in target.parents if parent.exists())
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"\0")


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a device, a pipe or a file that the shell has opened for this process."""
    is_open = os.path.abspath(path).startswith(("/dev/fd/", "/proc/self/fd/"))
    return bool(
        is_open or standard_stream(path) or Path(path).is_char_device() or Path(path).is_fifo()
    )


def standard_stream(path: str | os.PathLike[str]) -> int | None:
    """1 if `path` is where standard output goes, under any name; 2 for standard error."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _reporting(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        mend = "free some space or choose another place" if full else "choose another place"
        raise InputError(f"{path}: cannot write ({error.strerror or error}); {mend}") from error
