"""What the user tells a store: repairs, new baselines and limits."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from difflib import get_close_matches

from bjax.errors import InputError, printable
from bjax.monitoring.evidence import LIMITED
from bjax.monitoring.places import Place
from bjax.monitoring.stamps import seconds
from bjax.monitoring.store import Store
from bjax.reading.labels import spelling_key
from bjax.reading.quantities import parse_number
from bjax.reading.timestamps import parse_timestamp

REPAIR, BASELINE, NONE = "repair", "baseline", "none"
EVERY_POINT = "all"
#: (point or machine, kind, time) and (point or machine, indicator, value), as the user gives them.
Mark = tuple[str, str, str | datetime]
Limit = tuple[str, str, float | str | None]
#: A table, a target, and the row's key and value, which is None to remove it.
Change = tuple[str, str, float | str, float | str | None]


def parse_changes(marks: Iterable[Mark], limits: Iterable[Limit]) -> list[Change]:
    """Checked as far as that needs no store."""
    changes: list[Change] = []
    for target, kind, when in marks:
        if kind not in (REPAIR, BASELINE, NONE):
            raise InputError(f"a mark is {REPAIR}, {BASELINE} or {NONE}, not {kind!r}")
        moment = when if isinstance(when, datetime) else parse_timestamp(str(when))
        changes.append(("marks", target, seconds(moment), None if kind == NONE else kind))
    for target, name, given in limits:
        if name not in LIMITED:
            raise InputError(f"a limit is on {', '.join(LIMITED)}, not on {name!r}")
        value = None if given in (None, NONE) else parse_number("limit", given)
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"a limit is a number above 0, or {NONE}, not {given!r}")
        changes.append(("limits", target, name, value))
    return changes


def apply_changes(store: Store, changes: list[Change]) -> None:
    """All or none. The points that they change are judged again from their first readings."""
    if not changes:
        return
    with store.writing():
        points, names = defaultdict(list), set()
        for number, place in store.places().items():
            names |= {place.name, place.machine}
            for target in _targets(place):
                points[target].append(number)
        for table, given, key, value in changes:
            if (target := spelling_key(printable(given))) not in points:
                near = "".join(f"; is it {n!r}?" for n in get_close_matches(given, names, 1, 0.4))
                raise InputError(f"no machine or machine/point is named {given!r}{near}")
            column, held = ("time", "kind") if table == "marks" else ("name", "value")
            row = f"FROM {table} WHERE target = ? AND {column} = ?"
            if store.one(f"SELECT {held} {row}", target, key) == value:
                if value is None and table == "marks":
                    raise InputError(f"{given} has no mark at that time to remove")
                continue
            store.run(f"DELETE {row}", target, key)
            if value is not None:
                store.run(f"INSERT INTO {table} VALUES (?, ?, ?)", target, key, value)
            for number in points[target]:
                store.make_stale(number, key if isinstance(key, float) else -math.inf)


def _targets(place: Place) -> list[str]:
    """The names that stand for a point, the most general first."""
    return list(
        dict.fromkeys(map(spelling_key, [EVERY_POINT, place.machine or place.point, place.name]))
    )


class Instructions:
    """A store's marks and limits, as they are now."""

    def __init__(self, store: Store) -> None:
        self._marks: dict[str, dict[float, str]] = {}
        self._limits: dict[str, dict[str, float]] = {}
        for target, time, kind in store.run("SELECT * FROM marks"):
            self._marks.setdefault(target, {})[time] = kind
        for target, name, value in store.run("SELECT * FROM limits"):
            self._limits.setdefault(target, {})[name] = value

    def marks(self, place: Place) -> list[tuple[float, str]]:
        """(time, kind), in order of time."""
        return sorted(m for target in _targets(place) for m in self._marks.get(target, {}).items())

    def limits(self, place: Place) -> Mapping[str, float]:
        """A point's own limit wins over its machine's, and that over the plant's."""
        return {k: v for target in _targets(place) for k, v in self._limits.get(target, {}).items()}
