"""What a manifest's row or the caller's options say about a recording."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypedDict, TypeVar

import numpy as np

from bjax.errors import InputError
from bjax.machine.catalogue import Catalogue
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import parse_bearings, parse_ratio
from bjax.machine.parts import Bearing, Wheel
from bjax.machine.zones import ZONE_LIMITS
from bjax.reading.catalogue_file import read_catalogue
from bjax.reading.quantities import parse_number, parse_rate, parse_speed
from bjax.recordings.recording import split_bearings
from bjax.recordings.units import parse_unit

F = TypeVar("F", bound=Callable[..., Any])
Selector = str | int | Sequence[str | int]
Counts = str | int | Sequence[str | int]
_MOST_TEETH = 10_000  # A kiln's girth gear has a few hundred.


class Reading(TypedDict, total=False):
    """The keywords that every function which reads recordings takes.

    They supply what a file and its manifest lack.

    Args:
        fs: The sample rate in Hz.
        rpm: The shaft speed; or its range, as `(900, 1500)` or `"900-1500"`; or an array of
            speeds, evenly spaced over the recording.
        bearing: A designation such as `"6205"`, fault orders, or dimensions as
            `"n=9,d=7.94,pitch=39.04"`; or a list of these. `"6205@0.25"` is on a shaft that turns
            a quarter as fast as `rpm`.
        channel: A name, a word of one or a number from 1; a list of these; or `"all"`.
        unit: Of the signal, such as `"g"`, `"m/s^2"` or `"mm/s"`.
        tacho: The channel that holds a pulse train, pulse times in seconds or speeds in rpm; or
            an array of pulse times, or a pulse train as long in time as the recording.
        pulses_per_turn: Of that tacho.
        teeth: A gear's tooth count, as `32` or with its shaft's ratio as `"80@0.4"`; or a list.
        vanes: An impeller's vane count, likewise.
        machine_class: For ISO velocity zones: `medium` (15 to 300 kW) or `large`, and `rigid` or
            `flexible`, as in `"medium-rigid"`.
        catalogue: The path of your own table of bearings, with their orders or dimensions.
        overrule: Let these keywords, and then the manifest, win over what a file states.
    """

    fs: float | None
    rpm: float | str | tuple[float, float] | np.ndarray | None
    bearing: str | FaultOrders | Sequence[str | FaultOrders] | None
    channel: Selector | None
    unit: str | None
    tacho: str | int | np.ndarray | None
    pulses_per_turn: float | None
    teeth: Counts | None
    vanes: Counts | None
    machine_class: str | None
    catalogue: str | os.PathLike[str] | None
    overrule: bool


def with_reading_keywords(function: F) -> F:
    """Add the descriptions of the keywords of `Reading` to a function's docstring."""
    keywords = inspect.cleandoc(Reading.__doc__ or "").partition("Args:")[2]
    heading = "Keyword Args, for what a file and its manifest lack:"
    function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{heading}{keywords}"
    return function


@dataclass(frozen=True, slots=True)
class Metadata:
    """Checked values, named as in Recording; None or empty where nothing was said."""

    fs: float | None = None
    speed_rpm: float | None = None
    orders: FaultOrders | None = None
    channel: str | None = None
    unit: str | None = None
    speed_range_rpm: tuple[float, float] | None = None
    speed_trace: np.ndarray | None = field(default=None, compare=False)
    tacho: str | np.ndarray | None = field(default=None, compare=False)
    pulses_per_turn: float | None = None
    more_bearings: tuple[Bearing, ...] = ()
    wheels: tuple[Wheel, ...] = ()
    machine_class: str | None = None
    catalogue: Catalogue | None = field(default=None, compare=False)
    overrule: bool = False
    machine: str | None = None
    point: str | None = None
    timestamp: datetime | None = None
    fault_type: str | None = None

    @property
    def speed(self) -> float | tuple[float, float] | None:
        """The speed or its range, whichever was given."""
        return self.speed_rpm or self.speed_range_rpm

    @classmethod
    def parse(cls, fs: float | None = None, **reading: Any) -> Metadata:
        """Check the keywords of `Reading`."""
        if unknown := reading.keys() - Reading.__annotations__.keys():
            known = ", ".join(Reading.__annotations__)
            raise TypeError(f"unexpected keyword {min(unknown)!r}; those for reading are {known}")
        catalogue = reading.get("catalogue") and read_catalogue(os.fspath(reading["catalogue"]))
        fields: dict[str, Any] = {"catalogue": catalogue}
        for keyword, value in {"fs": fs, **reading}.items():
            if value is not None and keyword != "catalogue":
                merge(fields, parse_keyword(keyword, value, catalogue))
        return cls(**fields)


def merge(fields: dict[str, Any], more: dict[str, Any]) -> None:
    """Add to Metadata's `fields`; teeth and vanes share one."""
    fields |= more | {"wheels": fields.get("wheels", ()) + more.get("wheels", ())}


def parse_keyword(keyword: str, value: Any, catalogue: Catalogue | None = None) -> dict[str, Any]:
    """The fields of Metadata that one keyword of `Reading`, or one cell of a manifest, gives."""
    match keyword:
        case "fs":
            return {"fs": parse_rate(value)}
        case "rpm":
            return _speed(value)
        case "bearing":
            orders, others = split_bearings(parse_bearings(value, catalogue))
            return {"orders": orders, "more_bearings": others}
        case "channel":
            return {"channel": ",".join(map(_selector, _several(value)))}
        case "unit":
            return {"unit": parse_unit(str(value))}
        case "tacho":
            return {"tacho": _series("tacho", value) if np.ndim(value) else _selector(value)}
        case "pulses_per_turn":
            return {keyword: _positive(keyword, value)}
        case "teeth" | "vanes":
            texts = (text for each in _several(value) for text in _listed_wheels(str(each)))
            return {"wheels": tuple(_wheel(keyword, text) for text in texts)}
        case "machine_class":
            return {keyword: _machine_class(str(value))}
    return {keyword: value}


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | np.ndarray) else [value]


def _selector(value: Any) -> str:
    return re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())  # A spreadsheet's 2.0 is 2.


def _positive(name: str, value: Any) -> float:
    if not 0 < (number := parse_number(name, value)) < np.inf:
        raise InputError(f"{name} must be above 0, not {value}")
    return number


def _series(name: str, value: Any) -> np.ndarray:
    values = np.squeeze(value)
    if values.ndim != 1 or values.dtype.kind not in "fiub" or not np.isfinite(values).all():
        raise InputError(f"{name} as an array must be one series of numbers, without NaN")
    return values.astype(np.float64)


def _speed(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        value = re.split(r"(?<=[\dm])\s*(?:[-\u2013\u2014~]|\.{2,3}|to)\s*(?=\d)", value)
    if np.size(value) > 2:
        return {"speed_trace": _series("rpm", value)}
    ends = [parse_speed(end) for end in np.ravel(value).tolist()]
    if len(set(ends)) == 2:
        return {"speed_range_rpm": (min(ends), max(ends))}
    return {"speed_rpm": ends[0]} if ends else {}


def _listed_wheels(text: str) -> list[str]:
    """`32, 80@0,4` is two: after an @, a comma between digits marks decimals."""
    text = re.sub(r"(@\d+),(?=\d)", r"\1.", re.sub(r"\s*([@/])\s*", r"\1", text))
    return re.findall(r"[^\s,;+]+", text)


def _wheel(kind: str, text: str) -> Wheel:
    match = re.fullmatch(r"(\d+)(?:\.0)?(?:@(.*))?", text)
    if not match or not 1 < int(match[1]) <= _MOST_TEETH:
        raise InputError(
            f"{kind} {text!r} is not understood; give a count, as in 32, or with the ratio of its "
            "shaft's speed to the stated one, as in 80@0.4"
        )
    return Wheel(kind, int(match[1]), 1.0 if match[2] is None else parse_ratio(match[2]))


def _machine_class(text: str) -> str:
    if (name := "-".join(re.findall(r"[^\W_]+", text.casefold()))) not in ZONE_LIMITS:
        raise InputError(f"machine_class {text!r} is not one of {', '.join(ZONE_LIMITS)}")
    return name
