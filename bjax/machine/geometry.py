"""Bearing geometry, as the rates at which each kind of defect is struck."""

from __future__ import annotations

import math
from typing import NamedTuple

from bjax.machine.faults import CAGE, INNER, OUTER, ROLLING_ELEMENT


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


class Family(NamedTuple):
    """A defect's rate, and the spacing of its sidebands, in shaft orders."""

    order: float
    sideband: float


def fault_families(orders: FaultOrders) -> dict[str, Family]:
    """Each kind of fault's lines."""
    return {
        OUTER: Family(orders.bpfo, 1.0),
        INNER: Family(orders.bpfi, 1.0),
        ROLLING_ELEMENT: Family(2 * orders.bsf, orders.ftf),
        CAGE: Family(orders.ftf, 0.0),
    }
