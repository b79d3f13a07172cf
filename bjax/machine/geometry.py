"""Bearing geometry, as the rates at which each kind of defect is struck."""

from __future__ import annotations

import math
from typing import NamedTuple


class FaultOrders(NamedTuple):
    """Multiples of the shaft speed. A rolling-element defect shows at 2 x `bsf`."""

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float

    @classmethod
    def from_dimensions(
        cls, elements: int, element_diameter: float, pitch_diameter: float, angle: float = 0.0
    ) -> FaultOrders:
        """For a turning inner ring. Diameters share any unit; the contact angle is in degrees."""
        ratio = element_diameter / pitch_diameter * math.cos(math.radians(angle))
        cage = (1 - ratio) / 2
        spin = pitch_diameter / (2 * element_diameter) * (1 - ratio**2)
        return cls(elements * cage, elements * (1 - cage), spin, cage)
