"""One recording that has been found but not yet read."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TypeVar

from bjax.errors import InputError
from bjax.reading.extraction import Extract, extract
from bjax.reading.formats import read_file
from bjax.reading.formats.contents import Contents
from bjax.reading.metadata import MAX_FS, MIN_FS, Metadata
from bjax.recordings.recording import Recording

T = TypeVar("T")
_RATE_TOLERANCE = 0.003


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
            channels = {"the manifest": self.listed.channel, "--channel": self.options.channel}
            selector = _settle("channel", channels, warnings)
            return self._complete(extract(self.read(), selector, preferred_channel), warnings)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from error

    def read(self) -> Contents:
        return read_file(self.path)

    def _complete(self, file: Extract, warnings: list[str]) -> Recording:
        listed, options = self.listed, self.options
        warnings += file.warnings
        rates = {"the file": file.fs, "the manifest": listed.fs, "--fs": options.fs}
        rates["the time column, if in seconds,"] = file.implied_fs
        # A rate worked out from rounded times is less exact than one that the user knows.
        told = listed.fs or options.fs
        if _agree(told, file.fs, _RATE_TOLERANCE):
            del rates["the file"]
        fs = _settle("sample rate", rates, warnings, _RATE_TOLERANCE)
        if fs is None:
            raise InputError("it states no sample rate; give --fs, or an fs column in a manifest")
        if not MIN_FS <= fs <= MAX_FS:
            raise InputError(
                f"it states a sample rate of {fs:g} Hz; mend its header or time column"
            )
        speeds = {"the manifest": listed.speed_rpm, "the file": file.speed_rpm}
        units = {"the file": file.unit, "the manifest": listed.unit, "--unit": options.unit}
        bearings = {"the manifest": listed.orders, "--bearing": options.orders}
        speed_rpm = _settle("speed", speeds | {"--rpm": options.speed_rpm}, warnings, 0.02)
        orders = _settle("bearing", bearings, warnings, 0.002)
        unit = _settle("unit", units, warnings)
        return Recording(
            file.signal,
            float(fs),
            path=self.path,
            channels=file.names,
            label=self.label,
            speed_rpm=speed_rpm,
            orders=orders,
            bearing_id=self.bearing_id,
            operating_condition=self.operating_condition,
            unit=unit,
            warnings=tuple(warnings),
            channel_selector=file.selector,
        )


def _settle(
    what: str, claims: dict[str, T | None], warnings: list[str], tolerance: float = 0.0
) -> T | None:
    """The first value that is given, with a warning for each later one that disagrees."""
    given = [(who, value) for who, value in claims.items() if value is not None]
    for who, value in given[1:]:
        winner, used = given[0]
        if not _agree(used, value, tolerance):
            warnings.append(
                f"{what}: {winner} gives {_show(used)}, which was used, "
                f"but {who} gives {_show(value)}"
            )
    return given[0][1] if given else None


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
