"""Putting one scan's class vectors in the terms of another's.

Averaged over thousands of patches, classes differ by less than two scans of the same data do. A
cascade that learned on the folds' scans would then misread the final one.
"""

import numpy as np

from forest_numba.scanning import Scan

_RIDGE = 1e-5  # of the total variance, with as many rows as columns


def align(scan: Scan, vectors: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """`vectors` under the affine map that best takes `own` to `other`, two scans of the same rows.

    All are (rows, n_outputs). Each window size has one map, shrunk towards the identity.
    """
    width = 2 * scan.forests[0][0].n_classes
    ends = np.cumsum([width * (len(scan.segment_bounds(size)) - 1) for size in scan.window_sizes])
    blocks = (np.split(each, ends[:-1], axis=1) for each in (vectors, own, other))
    mapped = [
        _map(*(each.reshape(-1, width).astype(np.float64) for each in block))
        for block in zip(*blocks, strict=True)
    ]
    return np.hstack([each.reshape(len(vectors), -1) for each in mapped])


def _map(vectors: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    centre, change = own.mean(axis=0), other - own
    centred = own - centre
    gram = centred.T @ centred
    ridge = _RIDGE * np.trace(gram) * len(gram) / len(own) + 1e-12
    slope = np.linalg.solve(gram + ridge * np.eye(len(gram)), centred.T @ change)
    return vectors + change.mean(axis=0) + (vectors - centre) @ slope
