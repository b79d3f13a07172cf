"""The folder of a run: claimed by one run at a time, and filled file by file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from bjax.errors import InputError
from bjax.storage.atomic import check_writable, write_atomically

if TYPE_CHECKING:
    from bjax.diagnosis.model import Model

_OUTPUTS = ("model.bjax", "metrics.json", "predictions.csv", "report.html")
# It stays behind: were it removed, two runs could each lock a file of that name.
_LOCK = ".lock"


def check_folder(folder: Path, force: bool) -> None:
    """Raise InputError now if a run could not, or should not, write there."""
    for name in _OUTPUTS:
        check_writable(folder / name)
    if _holds_a_run(folder) and not force:
        raise InputError(f"{folder} holds an earlier run; choose another --out, or add --force.")


@contextmanager
def claimed_folder(out: Path | None, method: str, force: bool) -> Iterator[Path]:
    """`out`, or else the first free folder in runs/, kept from other runs until the block ends."""
    defaults = (Path("runs", method + (f"-{n}" if n > 1 else "")) for n in count(1))
    for folder in [out] if out else (folder for folder in defaults if not _holds_a_run(folder)):
        check_writable(folder / _LOCK)
        try:
            claim = FileLock(folder / _LOCK).acquire(blocking=False)
        except Timeout:
            continue
        except OSError as error:
            raise InputError(f"{folder}: cannot lock ({error}); choose another --out.") from error
        with claim:
            # Another run may have ended here since the first look.
            if out or not _holds_a_run(folder):
                check_folder(folder, force)
                yield folder
                return
    raise InputError(f"Another run is writing to {out}; choose another --out, or wait for it.")


def _holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in _OUTPUTS)


def write_run(
    folder: Path, model: Model, metrics: dict[str, Any], predictions: dict[str, Any] | None
) -> list[str]:
    """Write the model first, as it cost most. Returns the names of the files."""
    from bjax.report.predictions import write_predictions
    from bjax.report.run_page import write_run_page

    model.save(folder / "model.bjax")
    for name in _OUTPUTS[1:]:  # What an earlier run said is not true of this model.
        (folder / name).unlink(missing_ok=True)
    with write_atomically(folder / "metrics.json") as file:
        file.write(json.dumps(metrics, indent=1).encode())
    if predictions:
        write_predictions(folder / "predictions.csv", predictions)
    write_run_page(folder / "report.html", metrics)
    for checkpoint in (*folder.glob("fold*.checkpoint"), *folder.glob("model.checkpoint")):
        checkpoint.unlink()
    return [name for name in _OUTPUTS if (folder / name).exists()]
