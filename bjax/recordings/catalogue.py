"""Bearings by designation, and the one syntax in which a user gives a bearing."""

from __future__ import annotations

import math
import re

from bjax.errors import InputError
from bjax.recordings.geometry import FaultOrders

#: Rolling elements, their diameter and the pitch diameter in mm. docs/data.md gives the sources.
CATALOGUE: dict[str, tuple[int, float, float]] = {
    "6203": (8, 6.7462, 28.4988),
    "6205": (9, 7.94, 39.0398),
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
    for known, dimensions in CATALOGUE.items():
        if re.fullmatch(r"[- ]?".join(known) + r"(?:[-/ ].*|[A-Z].*|2(?:RS|Z).*)?", name):
            return FaultOrders.from_dimensions(*dimensions)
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
        known = ", ".join(CATALOGUE)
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
