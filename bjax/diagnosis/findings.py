"""What an analyst would note of a recording, channel by channel, from its families of lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bjax.diagnosis.lines import BALL_PASS, ERRATIC, SHAFT_HARMONICS, UNEXPLAINED, Lines
from bjax.dsp.families import SLIP
from bjax.dsp.measurement import Measurement
from bjax.dsp.modulation_map import WIDE_BANDS
from bjax.machine.faults import BEARING_FAULT, CAGE, DAMAGED, FAULTS, ROLLING_ELEMENT
from bjax.machine.geometry import FaultOrders, fault_families
from bjax.model.builtin import ECHO
from bjax.recordings.units import VELOCITY

SUSPECT = "possible_bearing_fault"
IMPACTS = "irregular_impacts"
UNBALANCE_LIKE = "unbalance_like"

#: The built-in model's probability from which lines are a damaged bearing's, and may be.
DAMAGE, DOUBT = 0.5, 0.2
NEARLY = 1.5  # dB
#: A line under this is not listed: noise reaches it somewhere in most maps of a second.
CLEAR_DB = 14.0
_PLACED = 0.72  # of the probability of any fault, for one to be named
_SECOND_FAULT = 0.6
_IMPULSIVE = 5.0  # envelope kurtosis of the wide bands; noise has 2, and sound rigs up to 4
_DEPTH_OF_IMPACTS = 0.2  # Lines this deep in the wide bands account for impulsiveness.
#: Sound rigs' stray lines modulate the wide bands by less.
DEEP = 0.17
_SHARP_DB = 5.0  # So do lines this high: brief impacts are spiky, and yet shallow.
_LEADING_SHARE = 0.5  # of the velocity's power, for the shaft's tone to be unbalance-like
_STRONG_TONE_DB = 20.0


@dataclass(frozen=True)
class Finding:
    """Something that a channel shows.

    Args:
        kind: A fault, `bearing_fault`, `possible_bearing_fault`, `faint_ball_pass`,
            `unbalance_like`, `shaft_harmonics`, `impacts_once_a_turn`, `gear_or_vane`,
            `electrical`, `subsynchronous`, `irregular_impacts` or `unexplained`.
        channel: The channel's name, if it has one, else its number from 1.
        frequency_hz: Of its first line; None for irregular impacts.
        order: The same in shaft orders, if the speed is known.
        level_db: That line's height over the floor; for irregular impacts, the envelope's
            kurtosis over that of noise.
        depth: How deeply it modulates the wide carrier bands; None for a tone.
        band_hz: The carrier band that shows it best; None for a tone.
        probability: The built-in model's, that a damaged bearing made it.
        harmonics_db: The heights of its first six lines.
        candidates: The faults that it could be, where it is not placed.
        bearing: The stated bearing that it fits, if that has a name.
        estimated_orders: The geometry that fits, where a designation only bounded it.
    """

    kind: str
    channel: str
    frequency_hz: float | None
    order: float | None
    level_db: float
    depth: float | None = None
    band_hz: tuple[float, float] | None = None
    probability: float = 0.0
    harmonics_db: tuple[float, ...] = ()
    candidates: tuple[str, ...] = ()
    bearing: str | None = None
    estimated_orders: dict[str, float] | None = None


def channel_name(measured: Measurement, number: int) -> str:
    names = measured.recording.channels
    return names[number] if names else str(number + 1)


def list_findings(measured: Measurement, families: Sequence[Lines]) -> list[Finding]:
    """Damaged bearings first, the surest leading; then the rest, by their level."""
    findings: list[Finding] = []
    for channel in range(len(measured.maps)):
        own = [lines for lines in families if lines.channel == channel]
        name = channel_name(measured, channel)
        damage = list(_damage(own, name))
        findings += [*damage, *_the_rest(own, name, damage), *_tones(measured, channel)]
        found = measured.maps[channel]
        kurtosis = float(found.kurtosis[:WIDE_BANDS].max())
        explained = any(f.kind in DAMAGED for f in damage) or any(
            (lines.depth > _DEPTH_OF_IMPACTS or lines.excess_db > _SHARP_DB)
            and (lines.order or 1) > 0.9
            for lines in own
        )
        erratic = found.drift > ERRATIC and not any(f.kind in DAMAGED for f in damage)
        if erratic or (kurtosis > _IMPULSIVE and not explained):
            findings.append(Finding(IMPACTS, name, None, None, float(10 * np.log10(kurtosis / 2))))
    return sorted(findings, key=_rank, reverse=True)


def _rank(finding: Finding) -> tuple[bool, float, float]:
    sureness = finding.probability * (finding.kind in (*DAMAGED, SUSPECT))
    return finding.kind in DAMAGED, sureness + 0.2 * (finding.kind in FAULTS), finding.level_db


def _as_finding(kind: str, lines: Lines, channel: str) -> Finding:
    place = (lines.hz, lines.order, lines.harmonics_db[0], lines.depth, lines.band_hz)
    return Finding(kind, channel, *place, lines.damage, lines.harmonics_db)


def _damage(families: Sequence[Lines], channel: str) -> Iterator[Finding]:
    """The channel's fault and any second one, or else its likeliest suspect."""
    by_chance = sorted(families, key=lambda lines: -lines.damage * (1 - lines.chances[ECHO]))
    ranked = [lines for lines in by_chance if lines.damage >= DAMAGE and lines.excess_db >= 0]
    if not ranked:
        if suspect := next(filter(_is_suspect, by_chance), None):
            first = _placed(suspect, channel)
            yield replace(first, kind=SUSPECT, candidates=first.candidates or (first.kind,))
        return
    first = _placed(ranked[0], channel)
    yield first
    named = {(first.kind, first.bearing)}
    for lines in ranked[1:]:
        fault = lines.likeliest_faults[0]
        # A damaged element passes the load zone at the cage's rate.
        alike = {fault, first.kind} == {CAGE, ROLLING_ELEMENT}
        if lines.chances[fault] >= _SECOND_FAULT and not alike:
            other = _placed(lines, channel)
            if other.kind in FAULTS and (other.kind, other.bearing) not in named:
                named.add((other.kind, other.bearing))
                yield replace(other, probability=min(other.probability, first.probability))


def _is_suspect(lines: Lines) -> bool:
    """Likely a bearing's and nearly strong enough, or strong enough and possibly a bearing's."""
    if lines.excess_db >= 0:
        return lines.damage >= DOUBT
    return lines.damage >= DAMAGE and lines.excess_db >= -NEARLY


def _placed(lines: Lines, channel: str) -> Finding:
    """A named fault, if one clearly leads and a stated bearing allows it; else the candidates."""
    first, second, *_ = lines.likeliest_faults
    leads = lines.chances[first] >= _PLACED * max(sum(lines.chances[f] for f in FAULTS), DOUBT)
    finding = _as_finding(first, lines, channel)
    fits = [
        (_misfit(lines.order / bearing.ratio, first, geometry), number, geometry)
        for number, bearing in enumerate(lines.bearings if lines.order else ())
        for geometry in bearing.geometries
        if lines.order
    ]
    if not leads or (fits and min(fits)[0] > SLIP):
        return replace(finding, kind=BEARING_FAULT, candidates=(first, second))
    if not fits:
        return finding
    _, number, geometry = min(fits)
    bearing = lines.bearings[number]
    orders = geometry._asdict() if bearing.estimated else None
    return replace(finding, bearing=bearing.name or None, estimated_orders=orders)


def _misfit(order: float, fault: str, geometry: FaultOrders) -> float:
    """How far an order is from the fault's nearest own line, as a share."""
    due = [fault_families(geometry)[fault].order]
    if fault == ROLLING_ELEMENT:
        due += [geometry.bsf, geometry.ftf, 2 * geometry.ftf]
    return min(abs(order / line - 1) for line in due)


def _the_rest(families: Sequence[Lines], channel: str, damage: list[Finding]) -> Iterator[Finding]:
    """The strongest family of each sound source, and each that nothing explains."""
    listed = [finding.frequency_hz or 0.0 for finding in damage]
    kinds: set[str] = set()
    faulty = any(finding.kind in DAMAGED for finding in damage)
    for lines in families:
        if lines.harmonics_db[0] < CLEAR_DB or _is_suspect(lines):
            continue
        if faulty and lines.otherwise in (UNEXPLAINED, BALL_PASS):
            continue  # A fault's sidebands fall everywhere.
        multiples = lines.hz / np.array(listed or [np.inf])
        repeats = (np.abs(multiples - np.rint(multiples)) < 0.003 * multiples).any()
        kind = lines.otherwise
        if kind in (UNEXPLAINED, BALL_PASS) and lines.excess_db >= 0:
            kind = UNEXPLAINED
        elif kind == UNEXPLAINED and lines.depth < DEEP:
            continue
        if kind not in kinds and not (repeats and kind == UNEXPLAINED):
            yield _as_finding(kind, lines, channel)
        listed.append(lines.hz)
        kinds |= {kind} - {UNEXPLAINED}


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
