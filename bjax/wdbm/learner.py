"""A fitted WDBM. It predicts without scikit-learn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.storage.sections import nest, section
from bjax.views.table import Table
from forest_numba.cascade import Cascade
from forest_numba.scanning import Scan

# The views that are scanned, and how many curves each holds a channel. Class vectors are averaged
# over all positions, so they hold wherever a shape lies; the views beside them say where.
SCANNED = {"waveform": 1, "spectrum": 2, "order_spectrum": 1}
# Below every real value, so that one split sets the windows without speed or geometry apart.
NOT_KNOWN = -100.0


def curves(table: Table, view: str) -> np.ndarray:
    """(rows, curves, positions), as the scanner takes them."""
    rows, channels, _ = table[view].shape
    return table[view].reshape(rows, channels * SCANNED[view], -1)


def cascade_input(table: Table, scanned: dict[str, np.ndarray]) -> np.ndarray:
    """The class vectors beside the views. A scanned waveform, of arbitrary phase, is omitted."""
    views = [
        np.where(np.isnan(values), np.float32(NOT_KNOWN), values).reshape(len(values), -1)
        for view, values in table.items()
        if view != "waveform" or view not in scanned
    ]
    return np.hstack([*views, *(scanned[view] for view in sorted(scanned))])


@dataclass(frozen=True)
class WDBM:
    scans: dict[str, Scan]
    cascade: Cascade

    def predict_proba(self, table: Table, jobs: int) -> np.ndarray:
        scanned = {view: s.transform(curves(table, view), jobs) for view, s in self.scans.items()}
        return self.cascade.predict_proba(cascade_input(table, scanned), jobs)

    def to_arrays(self) -> dict[str, np.ndarray]:
        scans = {f"{view}_scan": scan.to_arrays() for view, scan in self.scans.items()}
        return nest(cascade=self.cascade.to_arrays(), **scans)

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> WDBM:
        stored = {view: section(arrays, f"{view}_scan") for view in SCANNED}
        scans = {view: Scan.from_arrays(scan) for view, scan in stored.items() if scan}
        return cls(scans, Cascade.from_arrays(section(arrays, "cascade")))
