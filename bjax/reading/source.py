"""One recording that has been found but not yet read."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from bjax.errors import InputError
from bjax.reading.channels import Channels
from bjax.reading.claims import Claims
from bjax.reading.extraction import extract
from bjax.reading.formats import read_file
from bjax.reading.formats.contents import Contents
from bjax.reading.metadata import Metadata
from bjax.reading.shaft import given_tacho, read_tacho
from bjax.recordings.recording import Recording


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
            with np.errstate(all="ignore"):  # Overflows and NaN are reported as errors.
                return self._recording(self.read(), preferred_channel)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from error

    def read(self) -> Contents:
        """The file's columns and facts."""
        return read_file(self.path)

    def _recording(self, contents: Contents, preferred: str | None) -> Recording:
        if not contents.columns and contents.warnings:
            raise InputError(f"no signal in it: {contents.warnings[0]}")
        listed, options = self.listed, self.options
        claims = Claims(listed, options, [*self.warnings, *contents.warnings])
        per_turn = claims.told("pulses_per_turn")
        is_array = isinstance(options.tacho, np.ndarray)
        named = None if is_array else claims.told("tacho") or ("tach" if per_turn else None)
        channels = Channels(contents, named)
        read_times = not (options.overrule and claims.told("fs"))
        file = extract(channels, claims.settle("channel"), preferred, claims.told("fs"), read_times)
        claims.warnings.extend(file.warnings)
        fs, speed = claims.rate(file.axis), claims.speed(file.speeds)
        duration = file.signal.shape[1] / fs
        tacho = given_tacho(options, duration)
        if not tacho and (named or not (options.overrule and claims.told("speed"))):
            tacho = read_tacho(channels, fs, duration, file.axis.start, per_turn)
        orders, more_bearings = claims.settle("orders"), claims.told("more_bearings") or ()
        timestamp = listed.timestamp or file.timestamp
        return Recording(
            file.signal,
            fs,
            path=self.path,
            channels=file.names,
            channel_selector=file.selector,
            unit=claims.unit(file.units),
            speed_rpm=None if isinstance(speed, tuple) else speed,
            speed_range_rpm=speed if isinstance(speed, tuple) else None,
            tacho=tacho,
            orders=orders or (None if more_bearings else file.orders),
            more_bearings=more_bearings,
            wheels=claims.told("wheels") or (),
            machine_class=claims.settle("machine_class"),
            label=self.label,
            bearing_id=self.bearing_id,
            operating_condition=self.operating_condition,
            fault_type=listed.fault_type,
            machine=listed.machine,
            point=listed.point,
            timestamp=timestamp,
            timestamp_source="manifest" if listed.timestamp else "file" if timestamp else None,
            warnings=tuple(claims.warnings),
        )
