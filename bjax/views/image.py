"""The views of a window laid out as one image, for RELM's children."""

from __future__ import annotations

import numpy as np

from bjax.views.table import Table


def as_images(table: Table, pixel_values: int = 1) -> np.ndarray:
    """(rows, height, width, channels x pixel_values): the values in order, so many to a pixel,
    folded into a near square.

    The width is a power of two. So 1,024 samples give 32 x 32, and the default views at 16 values
    give 4 x 4, with a fault to a pixel. Values that are not known are 0.
    """
    values = np.nan_to_num(np.concatenate(list(table.values()), axis=2))
    rows, channels, size = values.shape
    width = 2 ** round(np.log2(-(-size // pixel_values)) / 2)
    padded = np.pad(values, ((0, 0), (0, 0), (0, -size % (width * pixel_values))))
    pixels = padded.reshape(rows, channels, -1, width, pixel_values).transpose(0, 2, 3, 1, 4)
    return np.ascontiguousarray(pixels).reshape(*pixels.shape[:3], -1)
