"""Whose word holds where a file, a manifest and the caller's options disagree."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from bjax.errors import InputError
from bjax.machine.geometry import FaultOrders
from bjax.reading.axis import Axis
from bjax.reading.metadata import Metadata
from bjax.reading.quantities import MAX_FS, MIN_FS
from bjax.recordings.units import SIGNAL_UNITS

# Times in files are rounded, motors slip, and makers' orders differ in the third digit.
_TOLERANCES = {"fs": 0.003, "speed": 0.02, "orders": 0.002}
_WORDS = {"fs": "sample rate", "orders": "bearing"}


@dataclass(frozen=True)
class Claims:
    """`listed` is the manifest's row. Each disagreement is added to `warnings`."""

    listed: Metadata
    options: Metadata
    warnings: list[str]

    def told(self, name: str) -> Any:
        """The field of Metadata as the user gave it, in either way; None if in neither."""
        return next((value for _, value in self._ranked(name, None)), None)

    def settle(self, name: str, in_file: Any = None) -> Any:
        """The value that ranks first, with a warning for each later one that disagrees."""
        (winner, used), *others = self._ranked(name, in_file) or [("", None)]
        for who, value in others:
            if not self.options.overrule and not _agree(used, value, name):
                mend = "; if the file is wrong, add `overrule`" if winner == "the file" else ""
                self.warnings.append(
                    f"{_WORDS.get(name, name)}: {winner} gives {_show(used)}, which was used, "
                    f"but {who} gives {_show(value)}{mend}"
                )
        return used

    def rate(self, axis: Axis) -> float:
        """In Hz. It is never guessed."""
        told, stated = self.told("fs"), self._plain("fs", axis.rates, "Hz", "`fs`")
        # A rate worked out from rounded times is less exact than one that the user knows.
        fs = self.settle("fs", None if _agree(told, stated, "fs") else stated) or axis.implied
        if fs is None:
            raise InputError("it states no sample rate; give `fs`, or an fs column in a manifest")
        if axis.implied and not _agree(fs, axis.implied, "fs"):
            self.warnings.append(
                f"sample rate: {fs:g} was used, but the time column, if in seconds, gives "
                f"{axis.implied:g}"
            )
        if not MIN_FS <= fs <= MAX_FS:
            raise InputError(
                f"its sample rate is {fs:g} Hz, and the limits are {MIN_FS} Hz to "
                f"{MAX_FS / 1e6:g} MHz; if that is not its true rate, give `fs` and `overrule`"
            )
        return float(fs)

    def speed(self, readings: list[float]) -> float | tuple[float, float] | None:
        """In rpm, or its range."""
        if len(readings) > 1 and not math.isclose(max(readings) / min(readings), 1000):
            if _agree(min(readings), max(readings), "speed"):
                return self.settle("speed", readings[0])
            if not self.told("speed"):  # Of several shafts; the signal can be read without one.
                self.warnings.append(f"it states the speeds {_show(readings)}; give `rpm`")
            return self.settle("speed")
        return self.settle("speed", self._plain("speed", readings, "rpm", "`rpm`"))

    def unit(self, stated: list[str]) -> str | None:
        """Of all the channels. One that is stated and not understood is never replaced."""
        told = self.told("unit")
        if told and self.options.overrule:
            return told
        units = {told if told in each.split(" or ") else each or told for each in stated}
        if len(units) == 1 and units <= {None, *SIGNAL_UNITS}:
            return self.settle("unit", units.pop() if any(stated) else None)
        self.warnings.append(
            f"the file gives the unit as {', '.join(repr(each[:40]) for each in stated)}, which is "
            "not one known unit, so there is none; to set one, give `unit` and `overrule`"
        )
        return None

    def _ranked(self, name: str, in_file: Any) -> list[tuple[str, Any]]:
        file = ("the file", in_file)
        manifest = ("the manifest", getattr(self.listed, name))
        option = ("the option", getattr(self.options, name))
        if self.options.overrule:
            ranked = [option, manifest, file]
        elif name == "speed":  # A file's speed is often only the drive's setting.
            ranked = [manifest, file, option]
        else:
            ranked = [file, manifest, option]
        return [(who, value) for who, value in ranked if value not in (None, ())]

    def _plain(self, name: str, readings: list[float], unit: str, keyword: str) -> float | None:
        """What the file states. If that can be read in several ways, the user must say which."""
        if len(readings) < 2 or _agree(min(readings), max(readings), name):
            return readings[0] if readings else None
        what = f"its {_WORDS.get(name, name)} could be {_show(readings)} {unit}"
        if not (told := self.told(name)):
            raise InputError(f"{what}; give {keyword}")
        if not self.options.overrule and not any(_agree(told, each, name) for each in readings):
            self.warnings.append(f"{what}, but {_show(told)} was given and used")
        return None


def _agree(first: Any, second: Any, name: str) -> bool:
    if isinstance(first, FaultOrders) and isinstance(second, FaultOrders):
        return all(_agree(a, b, name) for a, b in zip(first, second, strict=True))
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=_TOLERANCES[name])
    for ends, value in ((first, second), (second, first)):
        if name == "speed" and isinstance(ends, tuple) and isinstance(value, float):
            return ends[0] <= value <= ends[1]
    return first == second


def _show(value: object) -> str:
    if isinstance(value, FaultOrders):
        return ",".join(f"{order:.4g}" for order in value)
    if isinstance(value, list | tuple):
        return (" or " if isinstance(value, list) else "-").join(map(_show, value))
    return f"{value:.7g}" if isinstance(value, int | float) else str(value)
