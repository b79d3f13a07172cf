"""How format 1 lays its views out for each learner."""

from __future__ import annotations

import numpy as np

from bjax.parallel import thread_count
from bjax.storage.sections import section

_CURVES = {"spectrum": 2, "waveform": 1}  # a channel, of each view that may be scanned


class _WDBM:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        from forest_numba.cascade import Cascade
        from forest_numba.scanning import Scan

        stored = {view: section(arrays, f"{view}_scan") for view in _CURVES}
        self.scans = {view: Scan.from_arrays(scan) for view, scan in stored.items() if scan}
        self.cascade = Cascade.from_arrays(section(arrays, "cascade"))

    def __call__(self, table: dict[str, np.ndarray], jobs: int) -> np.ndarray:
        columns = [
            np.where(np.isnan(values), np.float32(-100), values).reshape(len(values), -1)
            for view, values in table.items()
            if view != "waveform" or view not in self.scans
        ]
        for view, scan in self.scans.items():
            rows, channels, _ = table[view].shape
            curves = table[view].reshape(rows, channels * _CURVES[view], -1)
            columns.append(scan.transform(curves, jobs))
        return self.cascade.predict_proba(np.hstack(columns), jobs)


class _RELM:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        from bjax.relm.ensemble import Ensemble

        self.ensemble = Ensemble.from_arrays(arrays)

    def __call__(self, table: dict[str, np.ndarray], jobs: int) -> np.ndarray:
        values = np.nan_to_num(np.concatenate(list(table.values()), axis=2))
        rows, channels, size = values.shape
        width = 2 ** round(np.log2(size) / 2)
        padded = np.pad(values, ((0, 0), (0, 0), (0, -size % width)))
        images = padded.reshape(rows, channels, -1, width).transpose(0, 2, 3, 1)
        return self.ensemble.predict_proba(np.ascontiguousarray(images), thread_count(jobs))


LEARNERS: dict[str, type] = {"wdbm": _WDBM, "relm": _RELM}
