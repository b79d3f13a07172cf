"""The views of a window laid out as one image, for RELM's children."""

from __future__ import annotations

import numpy as np

from bjax.views.table import Table


def as_images(table: Table) -> np.ndarray:
    """(rows, height, width, channels): the values in order, folded into a near square.

    The width is a power of two, so 1,024 samples give 32 x 32, and the default views 16 x 16
    with a fault to a line. Values that are not known are 0.
    """
    values = np.nan_to_num(np.concatenate(list(table.values()), axis=2))
    rows, channels, size = values.shape
    width = 2 ** round(np.log2(size) / 2)
    padded = np.pad(values, ((0, 0), (0, 0), (0, -size % width)))
    return np.ascontiguousarray(padded.reshape(rows, channels, -1, width).transpose(0, 2, 3, 1))
