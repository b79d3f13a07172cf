"""Results as CSV, a row a recording."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.storage.atomic import write_atomically

START = codecs.BOM_UTF8 + b"path,verdict,"
_FAULTS = ("outer", "inner", "rolling_element", "cage")
_OF_MODEL = ("confidence", "agreement", "physics", "disagrees", "model")
_OF_SIGNAL = ("fs", "n_samples", "channel", "speed_rpm", "unit", "rms", "peak", "crest_factor")


def as_text(cell: object) -> object:
    """Spreadsheets run what starts like a formula; an apostrophe keeps it text."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if starts_formula else cell


@contextmanager
def rows_to(path: Path, labels: Sequence[str]) -> Iterator[Callable[[Result | Failure], None]]:
    """Yields a function that adds a row. `labels` are the model's, if there is one."""
    columns = [
        *("path", "verdict", *(_OF_MODEL if labels else ()), *(f"p_{label}" for label in labels)),
        *(f"{fault}_db" for fault in _FAULTS),
        *(*_OF_SIGNAL, "kurtosis", "velocity_rms", "reason", "warnings", "error"),
    ]
    with write_atomically(path) as file:
        text = codecs.getwriter("utf-8-sig")(file, "backslashreplace")
        writer = csv.DictWriter(text, columns, extrasaction="ignore")
        writer.writeheader()

        def add(result: Result | Failure) -> None:
            row = dict(vars(result))
            if isinstance(result, Result):
                row |= {"warnings": "; ".join(result.warnings), "physics": result.evidence.verdict}
                row |= {f"{fault}_db": score for fault, score in result.scores.items()}
                row |= {f"p_{label}": p for label, p in row.get("probabilities", {}).items()}
            writer.writerow({name: as_text(cell) for name, cell in row.items()})

        yield add
