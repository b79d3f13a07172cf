"""Bearings by designation, and the one syntax in which a user gives a bearing."""

from __future__ import annotations

import math
import re

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders

#: Rolling elements in a row, their diameter and the pitch diameter in mm, and the contact angle in
#: degrees. docs/data.md gives the source of each.
_DIMENSIONS = {
    "6203": (8, 6.7462, 28.4988, 0),
    "6204": (8, 7.94, 34.57, 0),
    "6205": (9, 7.94, 39.04, 0),
    "6206": (9, 9.525, 46.0, 0),
    "6207": (9, 11.0, 53.5, 0),
    "6208": (9, 12.0, 60.0, 0),
    "61806": (19, 3.18, 35.5, 0),
    "1205": (12, 7.12, 38.09, 10.2),
    "30204": (15, 6.2, 35.8, 12.6),
    "N204": (11, 7.5, 34.0, 0),
    "NJ204": (11, 7.5, 34.0, 0),
    "NU2205": (13, 7.5, 39.0, 0),
    "QJ212": (15, 15.87, 85.15, 35),
    "ER10K": (8, 7.939, 33.503, 0),
    "ER16K": (9, 7.94, 38.52, 0),
    "UER204": (8, 7.92, 34.55, 0),
    "ZA2115": (16, 8.4074, 71.501, 15.17),
}
CATALOGUE = {name: FaultOrders.from_dimensions(*sizes) for name, sizes in _DIMENSIONS.items()} | {
    # These are published as orders.
    "6201": FaultOrders(2.62, 4.38, 1.863, 0.3743),
    "22205": FaultOrders(6.1852, 8.8148, 2.7015, 0.4123),
    "NU205": FaultOrders(5.2325, 7.7675, 2.4666, 0.4025),
    "NU206": FaultOrders(5.24, 7.76, 2.49, 0.403),
    "ER12K": FaultOrders(3.048, 4.95, 1.992, 0.381),
}
_SYNTAX = (
    "give a designation such as 6205, orders as bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398, "
    "or dimensions as n=9,d=7.94,pitch=39.04,angle=0"
)
_SYNONYMS = {
    **dict.fromkeys(["z", "balls", "rollers", "elements"], "n"),
    **dict.fromkeys(["ball", "roller", "element", "bd"], "d"),
    **dict.fromkeys(["D", "pd", "dm"], "pitch"),
}


def look_up(designation: str) -> FaultOrders | None:
    """A maker's name before it and suffixes for seals and clearance do not change a bearing."""
    name = re.sub(r"^(SKF|NSK|NTN|FAG|KOYO|INA|MB|LDK)\W*", "", designation.strip().upper())
    for known, orders in CATALOGUE.items():
        if re.fullmatch(r"[- ]?".join(known) + r"(?:[-/ ].*|[A-Z].*|2(?:RS|Z).*)?", name):
            return orders
    return None


def parse_bearing(bearing: str | FaultOrders) -> FaultOrders:
    """Orders from a designation, from four orders, or from dimensions."""
    if isinstance(bearing, tuple):
        return check_orders(FaultOrders(*bearing))
    text = str(bearing).strip()
    if orders := look_up(text):
        return orders
    parts = re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", text))
    if len(parts) < 3 and "=" not in text:
        known = ", ".join(sorted(CATALOGUE))
        raise InputError(f"bearing {text!r} is not in the catalogue ({known}); {_SYNTAX}")
    try:
        if "=" not in text:
            return check_orders(FaultOrders(*map(float, parts)))
        pairs = (part.split("=") for part in parts)
        values = {_SYNONYMS.get(k, _SYNONYMS.get(k.lower(), k.lower())): float(v) for k, v in pairs}
        if "n" in values:
            return _from_dimensions(**values)
        return check_orders(FaultOrders(**values))
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"bearing {text!r} is not understood; {_SYNTAX}") from None


def _from_dimensions(n: float, d: float, pitch: float, angle: float = 0.0) -> FaultOrders:
    if not (n.is_integer() and n >= 3 and 0 < d < pitch < math.inf and 0 <= angle <= 90):
        raise InputError(
            f"no bearing has n={n:g}, d={d:g}, pitch={pitch:g}, angle={angle:g}; n counts the "
            "rolling elements, d is their diameter, pitch is larger, and the angle is in degrees"
        )
    return FaultOrders.from_dimensions(int(n), d, pitch, angle)


def check_orders(orders: FaultOrders) -> FaultOrders:
    """Refuse frequencies in Hz, and orders in the wrong sequence."""
    if not (all(0 < order < math.inf for order in orders) and orders.ftf < 1) or (
        orders.bpfo > orders.bpfi
    ):
        given = ",".join(f"{name}={value:g}" for name, value in orders._asdict().items())
        raise InputError(
            f"no bearing has the orders {given}; they are positive multiples of the shaft speed, "
            "not Hz, with ftf below 1 and bpfo below bpfi"
        )
    return orders
