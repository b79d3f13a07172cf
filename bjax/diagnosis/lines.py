"""The finding step: every channel's families of lines, each with what could have made it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.diagnosis.sound_sources import sound_sources
from bjax.diagnosis.weighing import chance_of_bearing, excess_db, misfits, placed_by_geometry
from bjax.dsp.measurement import Measurement
from bjax.machine.faults import FAULTS
from bjax.machine.parts import Bearing
from bjax.model.builtin import CLASSES, classify_families
from bjax.views.families import Setting, describe_families

# Times the usual slip, by which a line may miss when nothing confirms the speed.
_SLACK = {"tacho": 1.0, "signal": 1.4, "stated": 2.7}
_SAME_LINE = 0.004  # Families this near are one, seen from two shafts.


@dataclass(frozen=True)
class Lines:
    """A family of lines in one channel's modulation map.

    Args:
        channel: The channel's number, from 0.
        hz: The fundamental.
        order: The same in orders of the stated shaft, if its speed is known.
        band_hz: The carrier band that shows it best.
        score_db: The weighted mean of `harmonics_db`, which are in dB over the floor.
        sidebands_db: One turn of the bearing's shaft below and above the fundamental.
        depth: How deeply it modulates the wide bands.
        excess_db: How far it stands above what a sound bearing's small marks give.
        damage: The probability that a bearing made it, faint or not.
        chances: The built-in model's probability for each of its classes.
        bearings: The stated bearings on the shaft that it was judged for.
        misfits: How far it lies from each fault's lines in those bearings, as a share, and for less
            where the speed is rough; NaN with no bearing.
        otherwise: What it is if no damaged bearing made it.
    """

    channel: int
    hz: float
    order: float | None
    band_hz: tuple[float, float]
    score_db: float
    harmonics_db: tuple[float, ...]
    sidebands_db: tuple[float, ...]
    depth: float
    excess_db: float
    damage: float
    chances: dict[str, float]
    bearings: tuple[Bearing, ...]
    misfits: dict[str, float]
    otherwise: str

    @property
    def likeliest_faults(self) -> list[str]:
        return sorted(FAULTS, key=lambda fault: -self.chances[fault])


def find_lines(measured: Measurement) -> list[Lines]:
    """Strongest first. Bearings on different shafts are looked for one shaft at a time."""
    shaft, bearings = measured.shaft, measured.recording.bearings
    ratios = sorted({b.ratio for b in bearings}) if shaft.hz and bearings else [1.0]
    found = [
        lines
        for channel in range(len(measured.maps))
        for ratio in ratios
        for lines in _on_shaft(measured, channel, ratio)
    ]
    if len(ratios) > 1:
        found = [lines for lines in found if not any(_fits_better(o, lines) for o in found)]
    return sorted(found, key=lambda lines: -lines.score_db)


def _fits_better(other: Lines, lines: Lines) -> bool:
    """Whether `other` is the same family, and nearer to a line of its own shaft's bearings."""
    same = other.channel == lines.channel and abs(other.hz / lines.hz - 1) < _SAME_LINE
    nearer = min(other.misfits.values()) < min(lines.misfits.values())
    return same and nearer and other.bearings != lines.bearings


def _on_shaft(measured: Measurement, channel: int, ratio: float) -> list[Lines]:
    shaft, found = measured.shaft, measured.maps[channel]
    bearings = tuple(b for b in measured.recording.bearings if b.ratio == ratio)
    geometries = [geometry for bearing in bearings for geometry in bearing.geometries]
    setting = Setting(shaft.hz and shaft.hz * ratio, shaft.confirmed, geometries)
    families, columns = describe_families(measured.spectra[channel], found, setting)
    hz = families.points * found.step
    slack = 1.0 if shaft.confirmed else _SLACK[shaft.source]
    misfit = misfits(columns) / slack
    chances = placed_by_geometry(classify_families(columns), misfit, found.drift)
    sources, stated_wheel = sound_sources(measured, setting, hz, columns)
    excess, damage = (
        excess_db(columns, chances),
        chance_of_bearing(chances, sources, stated_wheel, columns),
    )
    sidebands = np.column_stack([columns["lower_sideband"], columns["upper_sideband"]])
    depths = np.maximum(columns["wide_depth"], columns["later_wide_depth"])
    return [
        Lines(
            channel,
            float(hz[i]),
            shaft.hz and float(hz[i]) / shaft.hz,
            tuple(found.bands[families.bands[i]].tolist()),
            float(families.scores[i]),
            tuple(families.harmonics[i].tolist()),
            tuple(sidebands[i].tolist()),
            float(depths[i]),
            float(excess[i]),
            float(damage[i]),
            dict(zip(CLASSES, chances[i].tolist(), strict=True)),
            bearings,
            dict(zip(FAULTS, misfit[i].tolist(), strict=True)),
            str(sources[i]),
        )
        for i in range(len(hz))
    ]
