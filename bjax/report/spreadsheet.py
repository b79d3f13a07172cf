"""Results as CSV, a row a recording."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Result
from bjax.machine.faults import DAMAGED, FAULTS
from bjax.report.summary import findings_words
from bjax.storage.atomic import write_atomically

START = codecs.BOM_UTF8 + b"path,verdict,"
_OF_MODEL = ("confidence", "agreement", "physics", "disagrees", "model")
_OF_SIGNAL = ("fs", "n_samples", "channel", "speed_rpm", "unit", "rms", "peak", "crest_factor")
_OF_VERDICT = ("reason_code", "concern", "faults", "findings", "zone")
_OF_MACHINE = ("speed_source", "stated_rpm", "bearings", "machine", "point", "timestamp", "label")


def as_text(cell: object) -> object:
    """Spreadsheets run what starts like a formula; an apostrophe keeps it text."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if starts_formula else cell


def columns(labels: Sequence[str]) -> list[str]:
    """`labels` are the model's, if there is one. Spreadsheets' formulas count on the order."""
    return [
        *("path", "verdict", *(_OF_MODEL if labels else ()), *(f"p_{label}" for label in labels)),
        *(f"{fault}_db" for fault in FAULTS),
        *(*_OF_SIGNAL, "kurtosis", "velocity_rms", "reason", "warnings", "error"),
        *(*_OF_VERDICT, *_OF_MACHINE, *(("healthy", "novelty") if labels else ())),
    ]


def flattened(result: Result | Failure) -> dict[str, Any]:
    """A value for each of `columns` that it has, among others."""
    row = dict(vars(result))
    if isinstance(result, Result):
        damage = (f"{f.channel}: {f.kind}" for f in result.findings if f.kind in DAMAGED)
        row["faults"] = "; ".join(dict.fromkeys(damage))
        row["findings"] = "; ".join(chain(*findings_words(result)))
        row |= {"warnings": "; ".join(result.warnings), "bearings": "; ".join(result.bearings)}
        row |= {"physics": result.evidence.verdict, "concern": result.concern}
        row |= {f"{fault}_db": score for fault, score in result.scores.items()}
        row |= {f"p_{label}": p for label, p in row.get("probabilities", {}).items()}
    return row


@contextmanager
def rows_to(path: Path, labels: Sequence[str]) -> Iterator[Callable[[Result | Failure], None]]:
    """Yields a function that adds a row. `labels` are the model's, if there is one."""
    with write_atomically(path) as file:
        text = codecs.getwriter("utf-8-sig")(file, "backslashreplace")
        writer = csv.DictWriter(text, columns(labels), extrasaction="ignore")
        writer.writeheader()

        def add(result: Result | Failure) -> None:
            writer.writerow({name: as_text(cell) for name, cell in flattened(result).items()})

        yield add
