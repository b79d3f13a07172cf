"""The few numbers that are kept of a recording, so that its waveform need not be."""

from __future__ import annotations

import math
from itertools import pairwise

import msgspec
import numpy as np

from bjax.diagnosis.coverage import FEWEST_TURNS
from bjax.diagnosis.examination import Examination
from bjax.diagnosis.findings import channel_name
from bjax.diagnosis.lines import Lines
from bjax.diagnosis.results import Result
from bjax.diagnosis.sound_sources import BALL_PASS, UNEXPLAINED
from bjax.dsp.families import SLIP
from bjax.dsp.levels import overall_levels, velocity_rms
from bjax.dsp.modulation_map import ModulationMap, Spectrum
from bjax.machine.faults import DAMAGED, FAULTS
from bjax.machine.geometry import fault_families
from bjax.monitoring.floors import BAND_EDGES, SILENCE, band_floors, is_knocked
from bjax.recordings.quality import is_dead
from bjax.recordings.units import ACCELERATION, VELOCITY

#: Stores name it. Raise it when an indicator is added or comes to mean something else.
VERSION = 1
BANDS = tuple(f"band_{low}_{high}" for low, high in pairwise(BAND_EDGES))
ORDERS = ("1x", "2x", "3x")
LINES = (*(f"{fault}_line" for fault in FAULTS), "strongest_line")
NAMES = (
    "rms",
    "velocity",
    "high_rms",
    *ORDERS,
    "broadband",
    "high_frequency",
    *BANDS,
    "kurtosis",
    *LINES,
)
#: The envelope spectrum reaches most inner races' second harmonic, in steps that part sidebands.
ENVELOPE_ORDERS, POINTS_AN_ORDER, STEPS_A_DB = 20, 16, 4
#: Stands in for an unknown speed on the envelope spectrum's axis.
ASSUMED_SHAFT_HZ = 25.0

_HIGH_HZ = 2000  # above what shafts, vanes and most gears make
_LOWEST_LINE = 2.3  # orders: six balls pass an outer race faster than this


class Damage(msgspec.Struct, frozen=True):
    """The finding behind a verdict of damage; `depth` is how deeply it modulates, from 0 to 1."""

    hz: float
    level_db: float
    depth: float
    probability: float


class Indicators(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is kept of one recording. docs/monitoring.md describes each field.

    `levels` is float32 (channels, NAMES) in dB, NaN where a recording cannot show one, and
    `envelopes` is uint8 (channels, points).
    """

    levels: bytes
    envelopes: bytes
    channels: tuple[str, ...]
    fs: float
    verdict: str
    verdict_code: str
    unit: str | None = None
    speed_rpm: float | None = None
    damage: Damage | None = None
    zone: str | None = None
    dead: bool = False
    knocked: bool = False
    model_verdict: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def db(self) -> np.ndarray:
        return np.frombuffer(self.levels, "<f4").reshape(len(self.channels), -1).astype(float)

    @property
    def envelope_db(self) -> np.ndarray:
        return np.frombuffer(self.envelopes, np.uint8).reshape(len(self.channels), -1) / STEPS_A_DB


def columns(*names: str) -> np.ndarray:
    """A mask over NAMES."""
    return np.isin(NAMES, names)


def take_indicators(examined: Examination, result: Result) -> Indicators:
    """From a recording that has been measured and examined. Units become g or mm/s."""
    measured, finding = examined.measured, examined.decision.finding
    recording, shaft_hz = measured.recording, measured.shaft.hz
    unit, scale = _common_unit(recording.unit)
    shows_lines = (measured.turns or recording.duration * ASSUMED_SHAFT_HZ) >= FEWEST_TURNS
    rows, knocked = [], False
    for channel, samples in enumerate(recording.signal):
        overall = vars(result) if len(recording.signal) == 1 else overall_levels(samples)
        # Without a unit it is taken for an acceleration, and only its changes mean anything.
        velocity = overall.get("velocity_rms") or velocity_rms(
            samples, recording.fs, recording.unit if unit in ("g", "mm/s") else "g", shaft_hz
        )
        floors = band_floors(samples, recording.fs)
        knocked |= is_knocked(samples)
        high = floors[np.array(BAND_EDGES[:-1]) >= _HIGH_HZ]
        squares = [overall["rms"] ** 2, (velocity or 0) ** 2 / scale**2]
        reaches_high = recording.fs / 2 > _HIGH_HZ
        squares.append(
            measured.spectra[channel].rms(_HIGH_HZ, recording.fs / 2) ** 2
            if reaches_high
            else np.nan
        )
        squares += [*_shaft_tones(measured.spectra[channel], shaft_hz), _sum(floors), _sum(high)]
        ratios = [*np.append(squares, floors) * scale**2, overall["kurtosis"] or np.nan]
        lines = _line_heights(examined, channel) if shows_lines else [np.nan] * len(LINES)
        rows.append([*10 * np.log10(np.add(ratios, SILENCE)), *lines])
    damage = None
    if finding and finding.kind in DAMAGED and shows_lines:
        depth = min(finding.depth or 0, 1)
        damage = Damage(finding.frequency_hz or 0, finding.level_db, depth, finding.probability)
    return Indicators(
        levels=np.array(rows, "<f4").tobytes(),
        envelopes=b"".join(_envelope(found, shaft_hz).tobytes() for found in measured.maps),
        channels=tuple(channel_name(measured, number) for number in range(len(rows))),
        fs=float(recording.fs),
        verdict=result.verdict,
        verdict_code=result.reason_code,
        unit=unit,
        speed_rpm=shaft_hz and round(60 * float(shaft_hz), 2),
        damage=damage,
        zone=result.zone,
        dead=is_dead(recording),
        knocked=knocked,
        warnings=tuple(result.warnings),
    )


def _common_unit(unit: str | None) -> tuple[str | None, float]:
    if unit in ACCELERATION:
        return "g", ACCELERATION[unit] / ACCELERATION["g"]
    return ("mm/s", 1000 * VELOCITY[unit]) if unit in VELOCITY else (unit, 1.0)


def _sum(floors: np.ndarray) -> float:
    return np.nan if np.isnan(floors).all() else float(np.nansum(floors))


def _shaft_tones(spectrum: Spectrum, shaft_hz: float | None) -> list[float]:
    """Mean squares. An eighth of an order to each side allows for a nameplate's speed."""
    if not shaft_hz or shaft_hz < FEWEST_TURNS * spectrum.step:
        return [np.nan] * len(ORDERS)
    return [
        spectrum.rms((order - 0.125) * shaft_hz, (order + 0.125) * shaft_hz) ** 2
        for order in range(1, len(ORDERS) + 1)
    ]


def _line_heights(examined: Examination, channel: int) -> list[float]:
    """In dB over the floor, of lines that no sound source explains; NaN where one may hide them."""
    measured = examined.measured
    floor = float(measured.maps[channel].best_db.mean())
    own = [lines for lines in examined.families if lines.channel == channel]
    due = [
        (fault, bearing.ratio * family.order)
        for bearing in measured.recording.bearings
        for geometry in bearing.geometries
        for fault, family in fault_families(geometry).items()
        if measured.shaft.hz
    ]

    def highest(families: list[Lines]) -> float:
        heights = [f.harmonics_db[0] for f in families if f.otherwise in (UNEXPLAINED, BALL_PASS)]
        return np.nan if families and not heights else max([floor, *heights])

    def at(fault: str) -> list[Lines]:
        orders = [order for kind, order in due if kind == fault]
        return [f for f in own if any(abs((f.order or 0) / o - 1) < SLIP for o in orders)]

    fast = [lines for lines in own if (lines.order or math.inf) > _LOWEST_LINE]
    return [*(highest(at(fault)) if due else np.nan for fault in FAULTS), highest(fast)]


def _envelope(found: ModulationMap, shaft_hz: float | None) -> np.ndarray:
    orders = np.arange(ENVELOPE_ORDERS * POINTS_AN_ORDER + 1) / POINTS_AN_ORDER
    curve = np.append(found.best_db, 0)
    edges = np.minimum(orders * (shaft_hz or ASSUMED_SHAFT_HZ) / found.step, len(curve) - 1)
    highest = np.maximum.reduceat(curve, np.rint(edges).astype(int))[:-1]
    return np.clip(np.rint(STEPS_A_DB * highest), 0, 255).astype(np.uint8)
