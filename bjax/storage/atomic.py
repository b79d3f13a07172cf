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
from typing import BinaryIO

from bjax.errors import InputError


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once it is complete and on disk.

    Missing folders are made. After an error or a kill, `path` is as it was.
    """
    with _reporting(path):
        if _is_stream(path):
            with open(path, "wb") as stream:
                yield stream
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
        if _is_stream(path):
            return
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        folder = next(parent for parent in target.parents if parent.exists())
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"\0")


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Devices and pipes, such as /dev/stdout, must be written to and not replaced."""
    return Path(path).is_char_device() or Path(path).is_fifo()


@contextmanager
def _reporting(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        mend = "free some space or choose another place" if full else "choose another place"
        raise InputError(f"{path}: cannot write ({error.strerror or error}); {mend}") from error
