"""An evaluation's predictions as CSV, a row a held-out window."""

from __future__ import annotations

import codecs
import csv
from pathlib import Path

import numpy as np

from bjax.report.spreadsheet import as_text
from bjax.storage.atomic import write_atomically


def write_predictions(path: Path, columns: dict[str, np.ndarray]) -> None:
    """With a byte-order mark, by which spreadsheets know UTF-8."""
    with write_atomically(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace"))
        writer.writerow(columns)
        writer.writerows(map(as_text, row) for row in zip(*columns.values(), strict=True))
