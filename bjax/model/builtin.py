"""The built-in model: a weighted deep forest, trained on simulated machines alone, that says of
each family of lines what made it.

A first forest scans the families one by one. The cascade then reads each family beside its class
vector and the pooled vectors of the others, since a fault shows in several families at once.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

from bjax.machine.faults import FAULTS
from bjax.storage.archive import read_archive
from bjax.storage.sections import section
from bjax.views.families import Columns, as_rows
from forest_numba.cascade import Cascade

PATH = Path(__file__).with_name("builtin.bjax")
#: A harmonic, a fraction or a sideband of a fault's first line.
ECHO = "echo"
#: Noise, or what the rest of the machine makes.
SOUND = "sound"
CLASSES = (*FAULTS, ECHO, SOUND)
#: Families with less `margin` than this, in dB, are noise, and are not worth a forest's leaves.
FAINTEST = -7.0
_LEAVES = "mixed_leaves"
_NOT_KNOWN = -100.0  # below every real value, so that one split sets such rows apart


def classify_families(columns: Columns) -> np.ndarray:
    """(families, CLASSES) probabilities, from one channel's columns of `describe_families`."""
    clear = columns["margin"] > FAINTEST
    chances = np.tile(np.equal(CLASSES, SOUND), (len(clear), 1)).astype(float)
    if clear.any():
        chances[clear] = deep_forest(as_rows(columns)[clear])
    return chances


def deep_forest(rows: np.ndarray) -> np.ndarray:
    """(families, values) of one channel to (families, CLASSES)."""
    scan, cascade = _stages()
    rows = scan_input(rows)
    return cascade.predict_proba(cascade_input(rows, scan.predict_proba(rows), np.zeros(len(rows))))


def scan_input(rows: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(rows), np.float32(_NOT_KNOWN), rows)


def cascade_input(rows: np.ndarray, vectors: np.ndarray, scans: np.ndarray) -> np.ndarray:
    """Each family's row, its class vector, and its whole scan's, pooled.

    `scans` is (families,), the same for the neighbouring rows that are of one channel.
    """
    own = np.column_stack([vectors, vectors[:, : len(FAULTS)].sum(axis=1)])
    starts = np.flatnonzero(np.diff(scans, prepend=-1))
    counts = np.diff(starts, append=len(scans))
    highest, total = (f.reduceat(own, starts).repeat(counts, 0) for f in (np.maximum, np.add))
    # A node tries few columns, so its own vector stands twice, to be tried more often.
    return np.hstack([rows, own, own, highest - own, (total - own)[:, len(FAULTS) :]], dtype="f4")


def packed(stage: Cascade) -> dict[str, np.ndarray]:
    """Its arrays, with a byte for each share of a leaf: twice the trees then fit in the file."""
    arrays = stage.to_arrays()
    return arrays | {_LEAVES: np.rint(255 * arrays[_LEAVES]).astype(np.uint8)}


def _unpacked(arrays: dict[str, np.ndarray]) -> Cascade:
    shares = arrays[_LEAVES].astype(np.float32)
    shares /= np.einsum("lc->l", shares)[:, None]
    return Cascade.from_arrays(arrays | {_LEAVES: shares})


@cache
def _stages() -> list[Cascade]:
    arrays = read_archive(PATH)[1]
    return [_unpacked(section(arrays, stage)) for stage in ("scan", "cascade")]
