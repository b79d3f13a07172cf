"""Bearings by designation: the user's own catalogue, ours, or else an estimate."""

from __future__ import annotations

import re
from collections.abc import Mapping

from bjax.machine.designations import SUFFIX, estimate_geometries
from bjax.machine.geometry import FaultOrders
from bjax.machine.parts import Bearing

Catalogue = Mapping[str, FaultOrders]

#: Rolling elements in a row, their diameter and the pitch diameter in mm, and the contact angle in
#: degrees. docs/bearings.md gives the source of each.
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
_MAKERS = "SKF|NSK|NTN|SNR|FAG|KOYO|JTEKT|INA|TIMKEN|NACHI|NKE|ZKL|ZWZ|HRB|FYH|ASAHI|MB|LDK"
#: A maker's name, or a mark for stainless steel (SS, W) or NSK's high capacity (HR).
_PREFIX = re.compile(rf"^(?:(?:{_MAKERS})\W*)?(?:(?:SS|W|HR)[- ]?(?=\d))?")


def look_up(designation: str, catalogue: Catalogue | None = None) -> Bearing | None:
    """The bearing of this designation, or None. `catalogue` holds the user's own, which win.

    A maker's name before it and suffixes for seals and clearance do not change a bearing.
    """
    name = " ".join(designation.upper().split())
    bare = _PREFIX.sub("", name)
    own = catalogue or {}
    if orders := _listed(name, own) or _listed(bare, own) or _listed(bare, CATALOGUE):
        return Bearing(designation, (orders,))
    if geometries := estimate_geometries(bare):
        return Bearing(designation, geometries, estimated=True)
    return None


def _listed(name: str, catalogue: Catalogue) -> FaultOrders | None:
    """The longest entry that `name` is, but for spacing and, after a number, a suffix."""
    entries = {_letters_and_digits(entry): orders for entry, orders in catalogue.items()}
    for end in range(len(name), 0, -1):
        stem, rest = _letters_and_digits(name[:end]), name[end:]
        is_whole = not rest or (re.search(r"\d\d", stem) and re.fullmatch(SUFFIX, rest))
        if is_whole and stem in entries:
            return entries[stem]
    return None


def _letters_and_digits(name: str) -> str:
    """With the slash, which tells a 62/22 from a 6222."""
    return re.sub(r"[^\w/]", "", name.upper())
