"""The measuring step: all that later steps read of a recording's signal, computed once."""

from __future__ import annotations

import math
from dataclasses import dataclass

from bjax.dsp.modulation_map import ModulationMap, Spectrum, map_modulation
from bjax.dsp.speed.motion import Motion, follow_shaft
from bjax.dsp.speed.shaft import Shaft, find_shaft
from bjax.recordings.recording import Recording

_USUAL_SHAFT_HZ = 25.0  # a four-pole motor, assumed until the signal says otherwise
_ORDERS = 44  # reach the fourth harmonic of most bearings' lines, with its sidebands
_HARMONICS = 3.3  # of a stated bearing with more rolling elements than that allows
_LOWEST_REACH_HZ = 500.0  # so that a speed stated far too low hides no line
_FAR_OFF = 1.08  # A speed that was wrong by more than a nameplate's gave the wrong resolution.


@dataclass(frozen=True, eq=False)
class Measurement:
    """A recording's speed, and a spectrum and a modulation map for each of its channels."""

    recording: Recording
    motion: Motion
    shaft: Shaft
    spectra: tuple[Spectrum, ...]
    maps: tuple[ModulationMap, ...]

    @property
    def turns(self) -> float | None:
        """How often the slowest stated bearing turned, or else the shaft, if the speed is known."""
        slowest = min((bearing.ratio for bearing in self.recording.bearings), default=1.0)
        return self.shaft.hz and slowest * self.shaft.hz * float(self.motion.even_times[-1])


def measure(recording: Recording, jobs: int = 1) -> Measurement:
    """Follow the shaft, map every channel by angle, and find the shaft's true rate in the maps.

    `jobs` threads share a long recording.
    """
    motion = follow_shaft(recording)
    rough = motion.shaft_hz or _stated_hz(recording) or _USUAL_SHAFT_HZ
    spectra, maps = _map_channels(recording, motion, rough, jobs)
    shaft = find_shaft(recording, motion, spectra, maps)
    if shaft.hz and not 1 / _FAR_OFF < shaft.hz / rough < _FAR_OFF:
        spectra, maps = _map_channels(recording, motion, shaft.hz, jobs)
    return Measurement(recording, motion, shaft, spectra, maps)


def _stated_hz(recording: Recording) -> float | None:
    if recording.speed_rpm:
        return recording.speed_rpm / 60
    return recording.speed_range_rpm and math.sqrt(math.prod(recording.speed_range_rpm)) / 60


def _map_channels(
    recording: Recording, motion: Motion, shaft_hz: float, jobs: int
) -> tuple[tuple[Spectrum, ...], tuple[ModulationMap, ...]]:
    stated = [_HARMONICS * b.ratio * g.bpfi for b in recording.bearings for g in b.geometries]
    highest = max(shaft_hz * max([_ORDERS, *stated]), _LOWEST_REACH_HZ)
    ratios = [bearing.ratio for bearing in recording.bearings] or [1.0]
    between = shaft_hz * math.sqrt(min(ratios) * max(ratios))  # One resolution serves all shafts.
    mapped = [
        map_modulation(x, recording.fs, motion, between, highest, jobs) for x in recording.signal
    ]
    return tuple(spectrum for spectrum, _ in mapped), tuple(found for _, found in mapped)
