"""Choosing among a file's columns."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bjax.errors import InputError
from bjax.recordings.clock import shape_of
from bjax.recordings.formats.contents import Column
from bjax.recordings.units import seconds_in, split_unit

_TIME = re.compile(r"t|time|times|time.?stamps?|elapsed.*|date.?time|zeit|temps|x_value|时间", re.I)
_NOT_VIBRATION = re.compile(
    r"(.*[\W_])?(rpm|speed|tach\w*|temp|temperature|labels?|class|load|torque)([\W_\d].*)?", re.I
)
_MOST_LISTED = 12


def own_name(column: Column) -> str:
    """The name without its unit and without the structs or groups that hold it."""
    return re.split(r"[./]", split_unit(column.name)[0])[-1]


def unit_of(column: Column) -> str:
    return column.unit or split_unit(column.name)[1]


def is_named_time(column: Column) -> bool:
    return bool(_TIME.fullmatch(own_name(column)) or seconds_in(unit_of(column)))


class Channels:
    """A file's columns, told apart into clocks and channels. Numbers count all of them, from 1."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.names = [column.name or f"column {at + 1}" for at, column in enumerate(columns)]
        self.shapes = [shape_of(column.values) for column in columns]
        self.clocks = [
            at
            for at, shape in enumerate(self.shapes)
            if (shape == "ramp" and not self._is_auxiliary(at))
            or (shape == "level" and is_named_time(columns[at]))
        ]
        self.signals = [at for at in range(len(columns)) if at not in self.clocks]

    def choose(self, selector: str | None, preferred: str | None) -> tuple[list[int], str | None]:
        """The positions to read, and the selector that chose them, if one did."""
        if not self.signals:
            found = "only a time or index column" if self.clocks else "no signal"
            raise InputError(f"{found} in it; save the vibration as a column or array of numbers")
        if selector is not None:
            return self._select(selector), selector
        evident = self._evident()
        if preferred is not None and len(self.signals) > 1:
            try:
                chosen = self._select(preferred)
            except InputError:
                pass
            else:
                # A number means little in a file of another layout; a name still finds a dead sensor.
                if len(evident) > 1 or not preferred.isdecimal():
                    return chosen, preferred
        if len(evident) > 1:
            raise InputError(
                f"several signals ({self._list(evident)}); choose with --channel NAME or NUMBER"
            )
        return evident, None

    def passed_over(self) -> list[str]:
        """Channels that hold still, as a dead sensor does, and are therefore not evident."""
        evident = self._evident()
        return [
            self.names[at]
            for at in self._candidates()
            if at not in evident and at > max(self.clocks, default=-1)
        ]

    def _is_auxiliary(self, at: int) -> bool:
        return bool(_NOT_VIBRATION.fullmatch(re.split(r"[./](?=\w\w)", self.names[at])[-1]))

    def _candidates(self) -> list[int]:
        longest = max(len(self.columns[at].values) for at in self.signals)
        long = [at for at in self.signals if len(self.columns[at].values) >= min(256, longest)]
        return [at for at in long if not self._is_auxiliary(at)] or long

    def _evident(self) -> list[int]:
        candidates = self._candidates()
        return [at for at in candidates if self.shapes[at] == "wave"] or candidates

    def _select(self, selector: str) -> list[int]:
        if selector in self.names:
            return [self._find(selector)]
        if selector.casefold() == "all":
            first = max(self.clocks, default=-1) if not any(c.name for c in self.columns) else -1
            return [at for at in self._candidates() if at > first or self.shapes[at] == "wave"]
        return list(dict.fromkeys(self._find(part.strip()) for part in selector.split(",")))

    def _find(self, wanted: str) -> int:
        found = self._matches(wanted)
        signals = [at for at in found if at in self.signals]
        if len(signals) == 1:
            return signals[0]
        if signals:
            problem = f"channel {wanted!r} fits several signals ({self._list(signals)})"
        elif len(self.signals) == 1 and not (
            self.columns[self.signals[0]].name or wanted.isdigit()
        ):
            return self.signals[0]  # Nothing in the file contradicts the name.
        else:
            kind = "is a time or index column" if found else "is not in it"
            problem = f"channel {wanted!r} {kind} (it has {self._list(self.signals)})"
        raise InputError(f"{problem}; give one of these names or numbers as the channel")

    def _matches(self, wanted: str) -> list[int]:
        """By exact name, number, name in any case, whole word, then the start of a word."""
        if exact := [at for at, name in enumerate(self.names) if name == wanted]:
            return exact
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return [int(wanted) - 1]
        part = f"(?i:{re.escape(wanted)})"
        start = r"(?:(?<![^\W_])|(?<=\d)(?=\D)|(?<=[a-z])(?=[A-Z]))"
        for pattern in (rf"^{part}$", rf"{start}{part}(?![^\W_])", rf"{start}{part}(?!\d)"):
            found = [at for at, name in enumerate(self.names) if re.search(pattern, name)]
            if wanted and set(found) - set(self.clocks):
                return found
        return []

    def _list(self, positions: list[int]) -> str:
        listed = [f"{at + 1}: {self.names[at][:60]}" for at in positions[:_MOST_LISTED]]
        if len(positions) > _MOST_LISTED:
            listed.append(f"{len(positions) - _MOST_LISTED} more")
        return ", ".join(listed)
