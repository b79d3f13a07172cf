"""The one syntax in which a user gives a bearing: by designation, orders or dimensions."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real

from bjax.errors import InputError
from bjax.machine.catalogue import Catalogue, look_up
from bjax.machine.geometry import FaultOrders
from bjax.machine.parts import Bearing

BearingLike = str | int | FaultOrders | Bearing

_SYNTAX = (
    "give a designation such as 6205, orders as bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398, "
    "or dimensions as n=9,d=7.94,pitch=39.04,angle=0"
)
_SYNONYMS = {
    **dict.fromkeys(["z", "balls", "rollers", "elements"], "n"),
    **dict.fromkeys(["ball", "roller", "element", "bd"], "d"),
    **dict.fromkeys(["D", "pd", "dm"], "pitch"),
}
#: Far more than any bearing needs. Matching a designation takes time in the square of its length.
_LONGEST_TEXT = 300
#: A cage is slower than its own shaft, but gearboxes' tables give orders of another. In Hz, a cage
#: passes this at 300 rpm.
_FASTEST_CAGE = 2


class UnknownDesignation(InputError):
    """A name that is neither in a catalogue nor a standard designation."""


def parse_bearings(
    values: BearingLike | Iterable[BearingLike], catalogue: Catalogue | None = None
) -> tuple[Bearing, ...]:
    """The bearings that one value, or each of several, describes.

    A value is a designation (`6205`), orders (`bpfo=3.585,bpfi=5.415,bsf=2.357,ftf=0.398`, or the
    four numbers) or dimensions (`n=9,d=7.94,pitch=39.04,angle=0`). Text may end in the speed of
    the bearing's shaft over the stated speed, as `@0.25` or `@17/68`. `catalogue` maps the user's
    own names to orders. A standard designation that no catalogue holds is `estimated`.
    """
    if isinstance(values, str | Bearing) or not isinstance(values, Iterable):
        return (_bearing(values, catalogue),)
    listed: list = list(values)
    if len(listed) == 4 and all(isinstance(v, Real) for v in listed) and listed[3] % 1:
        listed = [listed]
    return tuple(_bearing(value, catalogue) for value in listed)


def parse_bearing(value: BearingLike) -> FaultOrders:
    """The orders of one bearing whose geometry is known exactly; see `parse_bearings`."""
    bearing = _bearing(value, None)
    if bearing.estimated or bearing.ratio != 1:
        raise InputError(f"bearing {value!r} has no exact orders of the stated shaft; {_SYNTAX}")
    return bearing.geometries[0]


def _bearing(value: object, catalogue: Catalogue | None) -> Bearing:
    if isinstance(value, Bearing):
        return value
    if isinstance(value, Iterable) and not isinstance(value, str):
        value = ",".join(map(str, value))
    if len(str(value)) > _LONGEST_TEXT:
        raise InputError(f"a bearing of over {_LONGEST_TEXT} characters is too long; {_SYNTAX}")
    text, at, ratio = (part.strip() for part in str(value).partition("@"))
    try:
        bearing = _described(text) if "=" in text else _listed_or_named(text, catalogue)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"bearing {text!r} is not understood; {_SYNTAX}") from None
    return replace(bearing, ratio=parse_ratio(ratio)) if at else bearing


def parse_ratio(text: str) -> float:
    """A shaft's speed over the stated speed, from what follows an @: `0.25` or `17/68`."""
    above, _, below = text.partition("/")
    try:
        ratio = _number(above) / _number(below or "1")
    except (ValueError, ZeroDivisionError):
        ratio = math.nan
    if not 0 < ratio < math.inf:
        raise InputError(
            f"@{text} is no shaft ratio; give that shaft's speed over the stated speed, "
            "as @0.25 or @17/68"
        )
    return ratio


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _listed_or_named(text: str, catalogue: Catalogue | None) -> Bearing:
    spaced = re.split(r",?[;\s]+", text)
    words = spaced if len(spaced) == 4 else re.split(r"[,;\s]+", text)
    if len(words) > 2 and all(re.fullmatch(r"-?[\d.,]+(e[-+]?\d+)?", word) for word in words):
        return Bearing(text, (check_orders(FaultOrders(*map(_number, words))),))
    # Three digits after a break are a maker's variant; four or more may be a second bearing.
    for word in re.findall(r"(?<=\d)\D*?[-,;/+&\s]([A-Za-z]*\d{4,}|[A-Za-z]+\d{3})", text):
        if look_up(word):
            raise InputError(f"bearing {text!r} names more than one; give each on its own")
    if bearing := look_up(text, catalogue):
        return bearing
    raise UnknownDesignation(
        f"bearing {text!r} is not in the catalogue, nor a standard designation of a radial ball "
        f"or roller bearing; {_SYNTAX}"
    )


def _described(text: str) -> Bearing:
    """From `key=number` pairs. A name may stand before them, and is only a name."""
    name, *pieces = re.split(r"(?:^|[,;:\s]+)([A-Za-z]+)\s*=", text)
    keys = [_SYNONYMS.get(key, _SYNONYMS.get(key.lower(), key.lower())) for key in pieces[::2]]
    values = dict(zip(keys, map(_number, pieces[1::2]), strict=True))
    if len(values) < len(keys):
        raise ValueError("a key is given twice")
    orders = _from_dimensions(**values) if "n" in values else check_orders(FaultOrders(**values))
    return Bearing(name or text, (orders,))


def _from_dimensions(n: float, d: float, pitch: float, angle: float = 0.0) -> FaultOrders:
    if not (n.is_integer() and n >= 3 and 0 < d < pitch < math.inf and 0 <= angle <= 90):
        raise InputError(
            f"no bearing has n={n:g}, d={d:g}, pitch={pitch:g}, angle={angle:g}; n counts the "
            "rolling elements, d is their diameter, pitch is larger, and the angle is in degrees"
        )
    return FaultOrders.from_dimensions(int(n), d, pitch, angle)


def check_orders(orders: FaultOrders) -> FaultOrders:
    """Return `orders`, unless they are frequencies in Hz or in the wrong sequence."""
    if not (all(0 < order < math.inf for order in orders) and orders.ftf < _FASTEST_CAGE) or (
        orders.bpfo > orders.bpfi
    ):
        given = ",".join(f"{name}={value:g}" for name, value in orders._asdict().items())
        raise InputError(
            f"no bearing has the orders {given}; they are positive multiples of the shaft speed, "
            "not Hz, with ftf near 0.4 and bpfo below bpfi. For a bearing on a faster shaft, give "
            "its own orders and that shaft's ratio, as in @5.2"
        )
    return orders
