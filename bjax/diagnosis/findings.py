"""What an analyst would note of a recording, channel by channel, from its families of lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bjax.diagnosis.coverage import FEWEST_BINS, is_bare, is_one_sided
from bjax.diagnosis.damage import find_damage, is_suspect
from bjax.diagnosis.finding import IMPACTS, SUSPECT, UNBALANCE_LIKE, Finding
from bjax.diagnosis.lines import Lines
from bjax.diagnosis.sound_sources import BALL_PASS, SHAFT_HARMONICS, UNEXPLAINED
from bjax.diagnosis.weighing import ERRATIC
from bjax.dsp.measurement import Measurement
from bjax.dsp.modulation_map import WIDE_BANDS, ModulationMap
from bjax.machine.faults import DAMAGED, FAULTS
from bjax.recordings.units import VELOCITY

#: A line under this is not listed: noise reaches it somewhere in most maps of a second.
CLEAR_DB = 14.0
#: Sound rigs' stray lines modulate the wide bands by less.
DEEP = 0.17
_IMPULSIVE = 5.0  # envelope kurtosis of the wide bands; noise has 2, and sound rigs up to 4
_DEPTH_OF_IMPACTS = 0.2  # Lines this deep in the wide bands account for impulsiveness.
_SHARP_DB = 5.0  # So do lines of this excess: brief impacts are spiky, and yet shallow.
_SAME_LINE = 0.003  # as a share; about the map's precision
_LEADING_SHARE = 0.5  # of the velocity's power, for the shaft's tones to be worth naming
_STRONG_TONE_DB = 20.0  # Every machine has some tone at the shaft's rate.


def channel_name(measured: Measurement, number: int) -> str:
    names = measured.recording.channels
    return names[number] if names else str(number + 1)


def list_findings(measured: Measurement, families: Sequence[Lines]) -> list[Finding]:
    """Damaged bearings first, the surest leading; then the rest, by their level."""
    findings: list[Finding] = []
    for channel in range(len(measured.maps)):
        if len(measured.spectra[channel].power) < FEWEST_BINS or is_bare(measured, channel):
            continue
        if is_one_sided(measured.recording.signal[channel]):
            continue
        own = [lines for lines in families if lines.channel == channel]
        name = channel_name(measured, channel)
        damage = list(find_damage(own, name))
        findings += [*damage, *_the_rest(own, name, damage), *_tones(measured, channel)]
        if not any(finding.kind in DAMAGED for finding in damage):
            findings += _impacts(measured.maps[channel], own, name)
    return sorted(findings, key=_rank, reverse=True)


def _rank(finding: Finding) -> tuple[bool, float, float]:
    sureness = finding.probability * (finding.kind in (*DAMAGED, SUSPECT))
    return finding.kind in DAMAGED, sureness + 0.2 * (finding.kind in FAULTS), finding.level_db


def _impacts(found: ModulationMap, families: Sequence[Lines], channel: str) -> Iterator[Finding]:
    """Blows that come and go, or spikes that no family from the shaft's rate up explains."""
    kurtosis = float(found.kurtosis[:WIDE_BANDS].max())
    regular = any(
        (lines.depth > _DEPTH_OF_IMPACTS or lines.excess_db > _SHARP_DB)
        and (lines.order or 1) > 0.9
        for lines in families
    )
    if found.drift > ERRATIC or (kurtosis > _IMPULSIVE and not regular):
        yield Finding(IMPACTS, channel, None, None, float(10 * np.log10(max(kurtosis / 2, 1))))


def _the_rest(families: Sequence[Lines], channel: str, damage: list[Finding]) -> Iterator[Finding]:
    """The strongest family of each sound source, and each that nothing explains."""
    listed = [finding.frequency_hz or 0.0 for finding in damage]
    kinds: set[str] = set()
    faulty = any(finding.kind in DAMAGED for finding in damage)
    for lines in families:
        if lines.harmonics_db[0] < CLEAR_DB or is_suspect(lines):
            continue
        if faulty and (lines.otherwise in (UNEXPLAINED, BALL_PASS) or _is_echo(lines, damage)):
            continue  # A fault's sidebands fall everywhere.
        multiples = lines.hz / np.array(listed or [np.inf])
        repeats = (np.abs(multiples - np.rint(multiples)) < _SAME_LINE * multiples).any()
        kind = lines.otherwise
        if kind in (UNEXPLAINED, BALL_PASS) and lines.excess_db >= 0:
            kind = UNEXPLAINED
        elif kind == UNEXPLAINED and lines.depth < DEEP:
            continue
        if kind not in kinds and not (repeats and kind == UNEXPLAINED):
            yield Finding.of(kind, lines, channel)
        listed.append(lines.hz)
        kinds |= {kind} - {UNEXPLAINED}


def _is_echo(lines: Lines, damage: Sequence[Finding]) -> bool:
    """Whether it is a fault's harmonic, its half, or a shaft sideband of those."""
    for finding in damage:
        multiples = np.array([0.5, 1, 2, 3, 4, 5, 6]) * (finding.frequency_hz or 0)
        turn = lines.hz / lines.order if lines.order else 0
        echoes = multiples[:, None] + turn * np.arange(-3, 4)
        if np.abs(echoes / lines.hz - 1).min() < _SAME_LINE and (lines.order or 2) > 1.5:
            return True
    return False


def _tones(measured: Measurement, channel: int) -> Iterator[Finding]:
    """The shaft's own tones, where they lead the velocity."""
    shaft, spectrum = measured.shaft.hz, measured.spectra[channel]
    if not (shaft and measured.shaft.confirmed) or 12 * shaft > spectrum.step * len(spectrum.power):
        return
    turn = shaft / spectrum.step
    bins = np.arange(int(12 * turn))
    weights = 1 if measured.recording.unit in VELOCITY else 1 / np.maximum(bins, 1) ** 2
    velocity = spectrum.power[bins] * weights * (bins > 0.3 * turn)
    around = np.rint(np.arange(1, 7)[:, None] * turn).astype(int) + np.arange(-2, 3)
    shares = velocity[around].sum(axis=1) / (velocity.sum() or 1)
    levels = spectrum.db[around].max(axis=1)
    best = int(shares.argmax())
    kind, share = (SHAFT_HARMONICS, shares[1:].sum()) if best else (UNBALANCE_LIKE, shares[0])
    if share > _LEADING_SHARE and levels[best] > _STRONG_TONE_DB:
        name = channel_name(measured, channel)
        yield Finding(kind, name, (best + 1) * shaft, best + 1.0, float(levels[best]))
