"""One recording that has been found but not yet read."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bjax.errors import InputError
from bjax.reading.extraction import Extract, extract
from bjax.reading.formats import read_file
from bjax.reading.formats.contents import Column, Contents
from bjax.reading.metadata import MAX_FS, MIN_FS, Metadata
from bjax.reading.shaft import pulses, speed_trace
from bjax.recordings.recording import Recording
from bjax.recordings.tacho import Tacho

# Times in files are rounded, motors slip, and makers' orders differ in the third digit.
_TOLERANCES = {"fs": 0.003, "speed_rpm": 0.02, "orders": 0.002}
_WORDS = {"fs": "sample rate", "speed_rpm": "speed", "orders": "bearing"}


@dataclass(frozen=True)
class Source:
    """`listed` comes from a manifest and `options` from the caller, for whatever else is unknown.

    `origin` is the manifest and row, and `error` is what was found wrong without reading the file.
    """

    path: str
    label: str | None = None
    bearing_id: str | None = None
    operating_condition: str | None = None
    listed: Metadata = field(default=Metadata())
    options: Metadata = field(default=Metadata())
    origin: str = ""
    warnings: tuple[str, ...] = ()
    error: str | None = None

    @property
    def place(self) -> str:
        """How an error names this recording."""
        return ": ".join(filter(None, [self.origin, self.path])).replace("\n", "\\n")

    def load(self, preferred_channel: str | None = None) -> Recording:
        """Read it. `preferred_channel` settles only a choice that nothing else settles."""
        try:
            if self.error:
                raise InputError(self.error)
            warnings = list(self.warnings)
            selector = self._settle("channel", warnings)
            tacho = self.options.tacho if self.listed.tacho is None else self.listed.tacho
            named = tacho if isinstance(tacho, str) else None
            if tacho is None and self._settle("pulses_per_turn", []):
                named = "tach"
            file = extract(self.read(), selector, preferred_channel, named)
            return self._complete(file, warnings + file.warnings)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from error

    def read(self) -> Contents:
        """The file's columns and facts."""
        return read_file(self.path)

    def _complete(self, file: Extract, warnings: list[str]) -> Recording:
        listed = self.listed
        fs = self._rate(file, warnings)
        speed_rpm = self._settle("speed_rpm", warnings, file.speed_rpm)
        timestamp = listed.timestamp or file.timestamp
        return Recording(
            file.signal,
            fs,
            path=self.path,
            channels=file.names,
            label=self.label,
            bearing_id=self.bearing_id,
            operating_condition=self.operating_condition,
            channel_selector=file.selector,
            speed_rpm=None if listed.speed_range_rpm else speed_rpm,
            speed_range_rpm=listed.speed_range_rpm
            or (None if speed_rpm else self.options.speed_range_rpm),
            tacho=self._tacho(file, file.signal.shape[1] / fs),
            unit=self._settle("unit", warnings, file.unit),
            orders=self._settle("orders", warnings),
            more_bearings=self._settle("more_bearings", []) or (),
            wheels=self._settle("wheels", []) or (),
            machine_class=self._settle("machine_class", warnings),
            machine=listed.machine,
            point=listed.point,
            fault_type=listed.fault_type,
            timestamp=timestamp,
            timestamp_source=timestamp and ("manifest" if listed.timestamp else "file"),
            warnings=tuple(warnings),
        )

    def _rate(self, file: Extract, warnings: list[str]) -> float:
        # A rate worked out from rounded times is less exact than one that the user knows.
        agrees = _agree(self.listed.fs or self.options.fs, file.fs, _TOLERANCES["fs"])
        fs = self._settle("fs", warnings, None if agrees else file.fs) or file.implied_fs
        if fs is None:
            raise InputError("it states no sample rate; give fs, as an option or in a manifest")
        if file.implied_fs and not _agree(fs, file.implied_fs, _TOLERANCES["fs"]):
            warnings.append(
                f"sample rate: {fs:g} was used, but the time column, if in seconds, gives "
                f"{file.implied_fs:g}"
            )
        if not MIN_FS <= fs <= MAX_FS:
            raise InputError(
                f"its sample rate is {fs:g} Hz, and bearing faults need {MIN_FS} Hz to "
                f"{MAX_FS / 1e6:g} MHz; if that is not its true rate, give fs and overrule"
            )
        return float(fs)

    def _tacho(self, file: Extract, duration: float) -> Tacho | None:
        per_turn = self._settle("pulses_per_turn", [])
        if given := given_tacho(self.options, duration):
            return given
        if file.motion and file.is_speed:
            return speed_trace(file.motion.values, duration, file.motion.fs)
        return file.motion and pulses(file.motion, duration, per_turn)

    def _settle(self, name: str, warnings: list[str], in_file: Any = None) -> Any:
        """The value that ranks first, with a warning for each later one that disagrees."""
        claims = [
            ("the file", in_file),
            ("the manifest", getattr(self.listed, name)),
            ("the option", getattr(self.options, name)),
        ]
        if self.options.overrule:
            return next((value for _, value in reversed(claims) if value), None)
        if name == "speed_rpm":  # A file's speed is often only the drive's setting.
            claims[:2] = claims[1::-1]
        given = [(who, value) for who, value in claims if value]
        for who, value in given[1:]:
            winner, used = given[0]
            if not _agree(used, value, _TOLERANCES.get(name, 0.0)):
                warnings.append(
                    f"{_WORDS.get(name, name)}: {winner} gives {_show(used)}, which was used, "
                    f"but {who} gives {_show(value)}"
                )
        return given[0][1] if given else None


def given_tacho(given: Metadata, duration: float) -> Tacho | None:
    """The shaft's motion, where it was handed over as an array."""
    if isinstance(given.tacho, np.ndarray):
        return pulses(Column("", given.tacho), duration, given.pulses_per_turn)
    return None if given.speed_trace is None else speed_trace(given.speed_trace, duration)


def _agree(first: object, second: object, tolerance: float) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return all(_agree(a, b, tolerance) for a, b in zip(first, second, strict=True))
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=tolerance)
    return first == second


def _show(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(f"{order:.4g}" for order in value)
    return f"{value:g}" if isinstance(value, int | float) else str(value)
