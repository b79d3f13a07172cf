"""How a command's process meets closed pipes, full disks and requests to stop."""

import errno
import io
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from bjax.errors import InputError


class _Output(io.FileIO):
    """Drops what it cannot write, so that the command goes on to write its files."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def nobody_reads() -> bool:
    """Whether standard output has failed, as when `head` has seen enough."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return isinstance(raw, _Output) and raw.failure is not None


@contextmanager
def forgiving_output() -> Iterator[None]:
    """Printing cannot fail in this block. A failure other than a closed pipe is raised after it."""
    outputs = []
    try:
        with ExitStack() as stack:
            for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
                if not isinstance(stream, io.TextIOWrapper):
                    continue
                stream.reconfigure(errors="backslashreplace")
                if stream in (sys.__stdout__, sys.__stderr__) and not stream.isatty():
                    outputs.append(raw := _Output(stream.fileno(), "w", closefd=False))
                    text = io.TextIOWrapper(
                        io.BufferedWriter(raw), stream.encoding, stream.errors, line_buffering=True
                    )
                    stack.enter_context(redirect(text))
                    stack.callback(text.flush)
            yield
    finally:
        for output in outputs:
            # Windows reports a closed pipe as EINVAL.
            if output.failure and output.failure.errno not in (errno.EPIPE, errno.EINVAL):
                raise InputError(f"cannot write to standard output ({output.failure.strerror})")


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP exit as Ctrl-C does, so that workers stop and drafts are removed."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
                if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands.
                    signal.signal(number, lambda received, _: sys.exit(128 + received))
                    stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
