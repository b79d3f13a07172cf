"""Several parts' arrays in one flat archive, as `part/name`."""

from __future__ import annotations

import numpy as np


def nest(**parts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{part}/{name}": a for part, arrays in parts.items() for name, a in arrays.items()}


def section(arrays: dict[str, np.ndarray], part: str) -> dict[str, np.ndarray]:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
