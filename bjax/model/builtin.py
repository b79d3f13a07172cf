"""The built-in model: a weighted deep forest, trained on simulated machines alone, that says of
each family of lines whether a damaged bearing made it."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bjax.machine.faults import FAULTS
from bjax.storage.archive import read_archive
from bjax.storage.sections import section
from bjax.views.families import Columns, as_rows

if TYPE_CHECKING:
    from forest_numba.cascade import Cascade

PATH = Path(__file__).with_name("builtin.bjax")
#: A harmonic or a sideband of a fault's first line.
ECHO = "echo"
#: Noise, or what a sound bearing or the rest of the machine makes.
SOUND = "sound"
CLASSES = (*FAULTS, ECHO, SOUND)
#: Families with less `margin` than this, in dB, are noise, and are not worth a forest's leaves.
FAINTEST = -7.0
_NOT_KNOWN = -100.0  # below every real value, so that one split sets such rows apart


def forest_input(rows: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(rows), np.float32(_NOT_KNOWN), rows)


def with_class_vectors(rows: np.ndarray, vectors: np.ndarray, scans: np.ndarray) -> np.ndarray:
    """The cascade's input: each family's row, its class vector, and its whole scan's, pooled.

    `scans` is (families,), the same for the neighbouring rows that are of one channel.
    """
    own = np.column_stack([vectors, vectors[:, : len(FAULTS)].sum(axis=1)])
    starts = np.flatnonzero(np.diff(scans, prepend=-1))
    counts = np.diff(starts, append=len(scans))
    highest, total = (f.reduceat(own, starts).repeat(counts, 0) for f in (np.maximum, np.add))
    return np.hstack([rows, own, own, highest - own, (total - own)[:, -3:]], dtype=np.float32)


@cache
def _stages() -> tuple[Cascade, Cascade]:
    from forest_numba.cascade import Cascade

    arrays = read_archive(PATH)[1]
    return Cascade.from_arrays(section(arrays, "scan")), Cascade.from_arrays(
        section(arrays, "cascade")
    )


def classify_families(columns: Columns) -> np.ndarray:
    """(families, CLASSES) probabilities, from the columns of `describe_families`."""
    scan, cascade = _stages()
    clear = columns["margin"] > FAINTEST
    chances = np.tile(np.equal(CLASSES, SOUND), (len(clear), 1)).astype(float)
    if not clear.any():
        return chances
    rows = forest_input(as_rows(columns)[clear])
    pooled = with_class_vectors(rows, scan.predict_proba(rows), np.zeros(len(rows)))
    chances[clear] = cascade.predict_proba(pooled)
    return chances
