"""The parts that a measuring point can hear, each on a shaft at some ratio to the stated speed."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.machine.geometry import FaultOrders

MAINS_HZ = (50.0, 60.0)
#: The mains, and what its magnetic and rectified forms pulse at.
MAINS_LINES_HZ = tuple(hz * multiple for hz in MAINS_HZ for multiple in (1, 2, 4, 6))


@dataclass(frozen=True)
class Bearing:
    """`geometries` holds its orders, or when they are `estimated` all that its designation allows.

    Orders are of the bearing's own shaft, which turns `ratio` times as fast as the stated one.
    """

    name: str
    geometries: tuple[FaultOrders, ...]
    ratio: float = 1.0
    estimated: bool = False


@dataclass(frozen=True)
class Wheel:
    """A gear or an impeller: `kind` is `teeth` or `vanes`, and `ratio` as for a Bearing."""

    kind: str
    count: int
    ratio: float = 1.0

    @property
    def order(self) -> float:
        """Its mesh or vane-pass rate, in orders of the stated shaft."""
        return self.count * self.ratio
