"""The user's own table of bearings."""

from __future__ import annotations

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import parse_bearing
from bjax.reading.formats.guard import reading
from bjax.reading.quantities import parse_number
from bjax.reading.sheet import find_tables, is_given, title_key
from bjax.recordings.units import split_unit

_NAME_TITLES = ("designation", "bearing", "bearingmodel", "name")
_DIMENSIONS = ("n", "d", "pitch")


def read_catalogue(path: str) -> dict[str, FaultOrders]:
    """Fault orders by name, from a CSV or xlsx table with a row a bearing."""
    catalogue: dict[str, FaultOrders] = {}
    try:
        with reading(path):
            for header, rows in find_tables(path, _is_header):
                keys = _keys(header)
                for number, cells in rows:
                    _add(catalogue, dict(zip(keys, cells, strict=False)), number)
        if not catalogue:
            raise InputError(
                "no bearings in it; give the columns designation, and bpfo, bpfi, bsf and ftf or "
                "n, d, pitch and angle"
            )
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return catalogue


def _keys(header: list[str]) -> list[str]:
    names = (split_unit(title.strip())[0] for title in header)
    # In makers' tables d is the bore and D the outside, so a D is never taken for an element's d.
    return ["" if name == "D" else title_key(name) for name in names]


def _is_header(cells: list[str]) -> bool:
    keys = set(_keys(cells))
    return bool(keys & {*_NAME_TITLES}) and bool(keys & {*FaultOrders._fields, *_DIMENSIONS})


def _add(catalogue: dict[str, FaultOrders], cells: dict[str, str], number: int) -> None:
    given = {key: cell.strip() for key, cell in cells.items() if is_given(cell)}
    name = next((given[title] for title in _NAME_TITLES if title in given), "").removesuffix(".0")
    try:
        if given.keys() >= set(FaultOrders._fields):
            keys = list(FaultOrders._fields)
        elif given.keys() >= set(_DIMENSIONS):
            keys = [key for key in (*_DIMENSIONS, "angle") if key in given]
        else:
            raise InputError("give all of bpfo, bpfi, bsf and ftf, or all of n, d and pitch")
        orders = parse_bearing(" ".join(f"{k}={parse_number(k, given[k])}" for k in keys))
        if not name:
            raise InputError("no designation")
        if catalogue.setdefault(name, orders) != orders:
            raise InputError(f"{name!r} is listed before, with other figures; remove one")
    except InputError as error:
        raise InputError(f"row {number}: {error}") from error
