"""Choosing among a file's columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from bjax.errors import InputError
from bjax.reading.clock import shape_of
from bjax.reading.formats.contents import Column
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

    def __init__(self, columns: Sequence[Column], tacho: str | None = None) -> None:
        self.columns = columns
        self.names = [column.name or f"column {at + 1}" for at, column in enumerate(columns)]
        self.shapes = [shape_of(column.values) for column in columns]
        self.tacho = None
        if tacho is not None:
            self.tacho = _find(tacho, self.names, list(range(len(columns))))
        ramps = [
            at
            for at, shape in enumerate(self.shapes)
            if shape == "ramp" and not self._is_auxiliary(at)
        ]
        # Unnamed hours and minutes stand still to the left of the seconds.
        last_ramp = max(ramps, default=-1)
        self.clocks = [
            at
            for at, column in enumerate(columns)
            if at in ramps
            or (
                self.shapes[at] == "level"
                and (is_named_time(column) or (at < last_ramp and not column.name))
            )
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
                # A name must find a dead sensor too; a number means little in another layout.
                if len(evident) > 1 or not preferred.isdecimal():
                    return chosen, preferred
        if len(evident) > 1:
            listed = _list(self.names, evident)
            raise InputError(f"several signals ({listed}); choose a channel by name or number")
        return evident, None

    def passed_over(self) -> list[str]:
        """Channels that hold still, as a dead sensor does, and are therefore not evident."""
        evident = self._evident()
        return [self.names[at] for at in self._candidates() if at not in evident]

    def _is_auxiliary(self, at: int) -> bool:
        return at == self.tacho or bool(
            _NOT_VIBRATION.fullmatch(re.split(r"[./](?=\w\w)", self.names[at])[-1])
        )

    def _candidates(self) -> list[int]:
        longest = max(self.columns[at].length for at in self.signals)
        long = [at for at in self.signals if self.columns[at].length >= min(256, longest)]
        return [at for at in long if not self._is_auxiliary(at)] or long

    def _evident(self) -> list[int]:
        candidates = self._candidates()
        return [at for at in candidates if self.shapes[at] == "wave"] or candidates

    def _select(self, selector: str) -> list[int]:
        if selector.casefold() == "all":
            lengths = {at: self.columns[at].length for at in self._candidates()}
            return [at for at, length in lengths.items() if 10 * length > max(lengths.values())]
        [first, *others] = self.signals
        if not (others or self.columns[first].name or re.search(r"^\d+$|,", selector)):
            return [first]  # Nothing in the file contradicts the name.
        return select(selector, self.names, self.signals)


def select(selector: str, names: list[str], signals: list[int]) -> list[int]:
    """The positions in `names` that `selector` asks for, which must be among `signals`."""
    if selector.casefold() == "all":
        return signals
    parts = [selector] if selector in names else [part.strip() for part in selector.split(",")]
    return list(dict.fromkeys(_find(part, names, signals) for part in parts))


def _find(wanted: str, names: list[str], signals: list[int]) -> int:
    clock = False
    for found in _matches(wanted, names):
        usable = [at for at in found if at in signals]
        if len(usable) == 1:
            return usable[0]
        if usable:
            raise InputError(
                f"channel {wanted!r} fits several signals ({_list(names, usable)}); "
                "give one of these names or numbers as the channel"
            )
        clock = clock or bool(found)
        if clock and wanted.isdecimal():
            break
    raise InputError(
        f"channel {wanted!r} is {'a time or index column' if clock else 'not in it'}; "
        f"choose by name or number from ({_list(names, signals)})"
    )


def _matches(wanted: str, names: list[str]) -> Iterator[list[int]]:
    """By exact name, number, name in any case, whole word, then the start of a word."""
    yield [at for at, name in enumerate(names) if name == wanted]
    yield [at for at in range(len(names)) if str(at + 1) == wanted]
    part = f"(?i:{re.escape(wanted)})"
    start = r"(?:(?<![^\W_])|(?<=\d)(?=\D)|(?<=[a-z])(?=[A-Z]))"
    for pattern in (rf"^{part}$", rf"{start}{part}(?![^\W_])", rf"{start}{part}(?!\d)"):
        yield [at for at, name in enumerate(names) if wanted and re.search(pattern, name)]


def _list(names: list[str], positions: list[int]) -> str:
    listed = [f"{at + 1}: {names[at][:60]}" for at in positions[:_MOST_LISTED]]
    if len(positions) > _MOST_LISTED:
        listed.append(f"{len(positions) - _MOST_LISTED} more")
    return ", ".join(listed)
