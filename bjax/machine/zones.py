"""Velocity zones by class of machine, after ISO 10816-3:2009."""

from __future__ import annotations

from bisect import bisect_right

#: The A/B, B/C and C/D boundaries in mm/s RMS. Large is over 300 kW, and medium 15 to 300 kW.
ZONE_LIMITS = {
    "medium-rigid": (1.4, 2.8, 4.5),
    "medium-flexible": (2.3, 4.5, 7.1),
    "large-rigid": (2.3, 4.5, 7.1),
    "large-flexible": (3.5, 7.1, 11.0),
}
#: Above this, every class is in zone C or D.
HIGH_FOR_ANY_CLASS = max(limits[1] for limits in ZONE_LIMITS.values())


def velocity_zone(velocity_rms: float, machine_class: str) -> str:
    """`A` (as new) to `D` (damaging), for a velocity in mm/s RMS."""
    return "ABCD"[bisect_right(ZONE_LIMITS[machine_class], velocity_rms)]


def is_high(velocity_rms: float | None, zone: str | None) -> bool:
    """Whether it is in zone C or D: that of its machine's class, or else of every class."""
    return zone >= "C" if zone else (velocity_rms or 0) > HIGH_FOR_ANY_CLASS
