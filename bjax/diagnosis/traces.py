"""What the plots of a recording show, read off its measurement and thinned to about 100 kB."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bjax.diagnosis.evidence import Evidence
from bjax.dsp.measurement import Measurement
from bjax.dsp.modulation_map import ModulationMap, Spectrum
from bjax.machine.geometry import fault_families
from bjax.recordings.units import ACCELERATION, LENGTH, VELOCITY

_POINTS = 1600  # a point for each of the map's bins, up to order 50
_MAP_POINTS = 500  # a pixel each
_SPEED_POINTS = 200
_TURNS = 5  # two of the cage, whose rate is the slowest that a fault shows
_SECONDS_WITHOUT_SPEED = 0.2  # five turns of a four-pole motor
_LEAST_ORDERS, _HARMONICS = (
    44,
    4.4,
)  # The envelope shows four harmonics of any fault, and sidebands.
_FIRST_BIN = 4  # Below it, integrating swells what the window leaks from 0 Hz.
_HANN_BINS = 1.5  # the window's noise bandwidth
_CHANGED = 0.005  # of the mean speed; less is the tracker's own jitter


class Curve(NamedTuple):
    """`values` lie `step` apart, from `start` on, in Hz or in seconds."""

    values: np.ndarray
    step: float
    start: float = 0.0

    @property
    def end(self) -> float:
        return self.start + self.step * (self.values.shape[-1] - 1)


class Coarse(NamedTuple):
    """A curve in a byte a point: its values are `top * (roots / 255) ** 2`."""

    top: float
    roots: np.ndarray


class Expected(NamedTuple):
    """Where a stated bearing's fault would put its first line, and its sidebands' spacing."""

    bearing: str
    fault: str
    hz: float
    sideband_hz: float


@dataclass(frozen=True, eq=False)
class Traces:
    """The curves of the channel that shows most. Thinning keeps the peaks.

    Args:
        waveform: A few turns from the middle of the recording, less their mean.
        spectrum_db: The RMS of each line, in dB over one of the signal's unit.
        velocity: The RMS of each low line as a velocity, in `velocity_unit`.
        velocity_unit: `mm/s`, or None if the signal's unit does not give one. The signal is then
            taken for an acceleration, and the highest line is 1.
        speed: Over time, as a share of the mean, if it changed.
        speed_range_rpm: The range that was stated, if one was.
        bands: (bands, 2), the edges of the carrier bands in Hz.
        band: The number of the one that shows the evidence best.
        envelope: That band's envelope spectrum, as amplitudes in the signal's unit.
        envelopes: Every band's, at the same frequencies, as far as the band is wide.
        map_db: (carriers, points) bytes, the modulation in dB over its floor.
        carriers: (carriers + 1,), the edges of that map's rows in Hz.
        expected: The lines of each stated bearing, if the speed is known.
    """

    waveform: Curve
    spectrum_db: Curve
    velocity: Curve
    velocity_unit: str | None
    speed: Curve | None
    speed_range_rpm: tuple[float, float] | None
    bands: np.ndarray
    band: int
    envelope: Curve
    envelopes: tuple[Coarse, ...]
    map_db: Curve
    carriers: np.ndarray
    expected: tuple[Expected, ...]


def trace(measured: Measurement, evidence: Evidence) -> Traces:
    """Nothing is demodulated again, so the plots show what the verdict rests on."""
    spectrum, found = measured.spectra[evidence.channel], measured.maps[evidence.channel]
    expected = tuple(_expected(measured, evidence))
    highest = max([evidence.leading.frequency_hz, *(line.hz for line in expected)])
    reach = max(_LEAST_ORDERS * (measured.shaft.hz or found.highest), _HARMONICS * highest)
    points = math.ceil(reach / found.step)
    lines = _line_levels(spectrum)
    levels = _thinned(Curve(lines, spectrum.step), _POINTS)
    floor = 1e-6 * lines.max() or 1e-30
    rows, carriers = _carrier_rows(found.bands)
    map_db = _thinned(Curve(found.db[rows, :points], found.step), _MAP_POINTS)
    band = int(np.abs(found.bands - evidence.leading.band_hz).sum(axis=1).argmin())
    envelopes = list(_envelopes(spectrum, found, points))
    return Traces(
        _waveform(measured, evidence.channel),
        levels._replace(values=_single(20 * np.log10(np.maximum(levels.values, floor)))),
        *_velocity(Curve(lines[:_POINTS], spectrum.step), measured.recording.unit),
        _speed(measured),
        measured.recording.speed_range_rpm,
        found.bands,
        band,
        envelopes[band],
        tuple(_coarse(envelope.values) for envelope in envelopes),
        map_db._replace(values=np.rint(map_db.values.clip(0, 255)).astype(np.uint8)),
        carriers,
        expected,
    )


def _single(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)


def _thinned(curve: Curve, most: int) -> Curve:
    """The highest of each few points along the last axis."""
    few = math.ceil(curve.values.shape[-1] / most)
    highest = curve.values[..., ::few].copy()
    for offset in range(1, few):
        others = curve.values[..., offset::few]
        np.maximum(highest[..., : others.shape[-1]], others, out=highest[..., : others.shape[-1]])
    return Curve(highest, few * curve.step, curve.start + (few - 1) / 2 * curve.step)


def _waveform(measured: Measurement, channel: int) -> Curve:
    recording, motion, shaft = measured.recording, measured.motion, measured.shaft.hz
    seconds = _TURNS / shaft if shaft else _SECONDS_WITHOUT_SPEED
    even = (motion.even_times[-1] + np.array([-seconds, seconds])) / 2
    first, last = np.interp(even, motion.even_times, motion.times) * recording.fs
    samples = recording.signal[channel, int(first) : max(math.ceil(last), int(first) + 2)]
    whole = Curve(_single(samples - samples.mean()), 1 / recording.fs, int(first) / recording.fs)
    if len(samples) <= 2 * _POINTS:
        return whole
    highs, lows = (_thinned(whole._replace(values=s * whole.values), _POINTS) for s in (1, -1))
    return Curve(np.c_[highs.values, -lows.values].ravel(), highs.step / 2, whole.start)


def _line_levels(spectrum: Spectrum) -> np.ndarray:
    """RMS. A peak takes in its two neighbours, so that a tone between bins reads true."""
    power = np.pad(spectrum.power, 1)
    before, own, after = power[:-2], power[1:-1], power[2:]
    is_peak = (own >= before) & (own >= after)
    return np.sqrt(np.where(is_peak, before + own + after, _HANN_BINS * own))


def _velocity(lines: Curve, unit: str | None) -> tuple[Curve, str | None]:
    bins = np.arange(min(_FIRST_BIN, len(lines.values) - 1), len(lines.values))
    values, radians = lines.values[bins], 2 * np.pi * lines.step * np.maximum(bins, 1)
    for metres, exponent in ((ACCELERATION, -1), (VELOCITY, 0), (LENGTH, 1)):
        if unit in metres:
            values = 1000 * metres[unit] * values * radians**exponent
            return Curve(_single(values), lines.step, bins[0] * lines.step), "mm/s"
    values = values / radians
    return Curve(_single(values / (values.max() or 1)), lines.step, bins[0] * lines.step), None


def _speed(measured: Measurement) -> Curve | None:
    motion = measured.motion
    knots = min(_SPEED_POINTS, len(motion.times) - 1) + 1
    times, step = np.linspace(0, motion.times[-1], knots, retstep=True)
    speeds = np.diff(np.interp(times, motion.times, motion.even_times)) / step
    return Curve(_single(speeds), step, step / 2) if np.ptp(speeds) > _CHANGED else None


def _envelopes(spectrum: Spectrum, found: ModulationMap, points: int) -> Iterator[Curve]:
    """Depth times the band's RMS. Noise whose amplitude is modulated by m has a depth of 1.27 m,
    and a mean envelope of 1.25 times its RMS, so that product is the envelope's line."""
    thinned = _thinned(Curve(found.depth[:, :points], found.step), _POINTS)
    for depth, (low, high) in zip(thinned.values, found.bands, strict=True):
        # A band shows no modulation that is faster than it is wide.
        shown = depth[: math.ceil((high - low) / thinned.step)]
        yield thinned._replace(values=_single(shown * spectrum.rms(low, high)))


def _coarse(values: np.ndarray) -> Coarse:
    top = float(values.max())
    return Coarse(top, np.rint(255 * np.sqrt(values / (top or 1))).astype(np.uint8))


def _carrier_rows(bands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The narrowest bands that tile the range, by number, and the edges between them."""
    centres, rows, reached = bands.mean(axis=1), [], -1.0
    narrow_first = np.lexsort((centres, np.ptp(bands, axis=1).round(3)))
    for band in narrow_first:
        if centres[band] > reached:
            rows.append(band)
            reached = centres[band] + 0.01 * np.ptp(bands[band])
    between = (centres[rows][1:] + centres[rows][:-1]) / 2
    return np.array(rows), np.r_[0, between, bands[rows[-1], 1]]


def _expected(measured: Measurement, evidence: Evidence) -> Iterator[Expected]:
    """Of the geometries that a designation allows, the one nearest to a fault that was named."""
    for bearing in measured.recording.bearings if measured.shaft.hz else ():
        shaft = bearing.ratio * (measured.shaft.hz or 0)
        options = [fault_families(geometry) for geometry in bearing.geometries]
        chosen = options[len(options) // 2]
        if evidence.verdict in chosen:
            order = evidence.leading.frequency_hz / shaft
            chosen = min(options, key=lambda due: abs(due[evidence.verdict].order - order))
        for fault, family in chosen.items():
            yield Expected(bearing.name, fault, shaft * family.order, shaft * family.sideband)
