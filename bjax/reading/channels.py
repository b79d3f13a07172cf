"""Choosing among a file's columns."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from bjax.errors import InputError
from bjax.reading.clock import shape_of
from bjax.reading.facts import Facts, is_rate, is_speed
from bjax.reading.formats.contents import Column, Contents
from bjax.reading.quantities import speeds_in
from bjax.recordings.recording import FEWEST_SAMPLES
from bjax.recordings.units import ACCELERATION, VELOCITY, seconds_in, signal_unit, split_unit

_TIME = re.compile(
    r"t|x_value|(.*[\W_])?(time|times|time.?stamps?|date.?time|zeit|temps|t[ie]+mpo|время)([\W_\d].*)?"
    r"|elapsed.*|时间",
    re.I,
)
_NOT_VIBRATION = re.compile(
    r"(?<![^\W_])(rpm|speed|drehzahl|tach[a-z]*|key.?phasor|temp|temperature?|labels?|class|load|torque)"
    r"(?![^\W\d_]|[\W_]*(side|end|shaft|stage|bearing|zone))",
    re.I,
)
_VIBRATION = re.compile(r"(?<![a-z])(acc|vib)|\d{3}[\W_]?rpm", re.I)
_MOST_LISTED = 12  # Keeps an error to a few lines.


def own_name(column: Column) -> str:
    """The name without its unit and without the structs or groups that hold it."""
    return re.split(r"[./]", split_unit(column.name)[0])[-1]


def is_named_time(column: Column) -> bool:
    """Whether its name or unit would make it a clock; its values have a say too."""
    unit = column.unit or split_unit(column.name)[1]
    return bool(_TIME.fullmatch(own_name(column)) or seconds_in(unit))


def may_group_thousands(column: Column) -> bool:
    """Whether it is written as `1,480`, and so was read as a thousandth of what it may mean."""
    return len(speeds_in(column.first_cell)[0]) > 1


class Channels:
    """A file's columns, told apart into clocks and channels. Numbers count all of them, from 1."""

    def __init__(self, contents: Contents, tacho: str | None = None) -> None:
        self.columns = columns = [column for column in contents.columns if len(column.values)]
        self.names = [column.name or f"column {at + 1}" for at, column in enumerate(columns)]
        self.shapes = [shape_of(column.values) for column in columns]
        self.speeds = [at for at, column in enumerate(columns) if is_speed(column)]
        self.tacho = None if tacho is None else self._find_tacho(tacho)
        self._shortest = min(FEWEST_SAMPLES, max((len(c.values) for c in columns), default=0))
        steady = self._steady_columns()
        owners = (c.name for c in columns if len(c.values) >= self._shortest and not is_speed(c))
        self.facts = Facts(contents.facts | steady, set(owners) - steady.keys())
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
            or (self.shapes[at] == "level" and at < last_ramp and not column.name)
            or (self.shapes[at] == "level" and _is_still_clock(column))
        ]
        self.signals = sorted(set(range(len(columns))) - set(self.clocks))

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
            raise InputError(f"several signals ({listed}); give `channel`, by name or number")
        return evident, None

    def passed_over(self) -> list[str]:
        """Channels that hold still, as a dead sensor does, and are therefore not evident."""
        evident = self._evident()
        return [self.names[at] for at in self._candidates() if at not in evident]

    def _find_tacho(self, tacho: str) -> int:
        try:
            return _find(tacho, self.names, list(range(len(self.columns))))
        except InputError as error:
            raise InputError(f"no `tacho`: {error}") from error

    def _steady_columns(self) -> dict[str, float | str]:
        """A rate or a speed may be a column that repeats one value, or nearly."""
        facts: dict[str, float | str] = {}
        for at, column in enumerate(self.columns):
            if at not in self.speeds and not is_rate(column.name):
                continue
            name = f"{split_unit(column.name)[0]}_rpm" if at in self.speeds else column.name
            values = column.values[np.isfinite(column.values)]
            if may_group_thousands(column) or not len(values):
                facts[name] = column.first_cell
                continue
            thinned = values[:: len(values) // 1000 + 1].astype(np.float64)
            low, middle, high = np.quantile(thinned, [0.05, 0.5, 0.95])
            if high - low < 0.1 * middle:
                facts[name] = float(middle)
        return facts

    def _is_auxiliary(self, at: int) -> bool:
        if at == self.tacho or at in self.speeds:
            return True
        name = own_name(self.columns[at])
        if re.match("(?i)t(ime)?[_ ]", name) and self.shapes[at] == "ramp":
            return False  # The clock of a speed or a temperature.
        if not _NOT_VIBRATION.search(name) or _VIBRATION.search(name):
            return is_rate(name) and self.shapes[at] == "level"
        return signal_unit(self.facts.unit(self.columns[at])) not in ACCELERATION | VELOCITY

    def _candidates(self) -> list[int]:
        long = [at for at in self.signals if len(self.columns[at].values) >= self._shortest]
        return [at for at in long if not self._is_auxiliary(at)] or long or self.signals

    def _evident(self) -> list[int]:
        candidates = self._candidates()
        return [at for at in candidates if self.shapes[at] == "wave"] or candidates

    def _select(self, selector: str) -> list[int]:
        if selector.casefold() == "all":
            lengths = {at: len(self.columns[at].values) for at in self._candidates()}
            return [at for at, length in lengths.items() if 10 * length > max(lengths.values())]
        [first, *others] = self.signals
        if not (others or self.columns[first].name or re.search(r"^\d+$|,", selector)):
            return [first]  # Nothing in the file contradicts the name.
        return select(selector, self.names, self.signals)


def _is_still_clock(column: Column) -> bool:
    """A dead sensor called DE_time is no clock."""
    name = own_name(column)
    return is_named_time(column) and not re.search(r"[\W_]time", name, re.I)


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
                "give one of these names or numbers"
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
