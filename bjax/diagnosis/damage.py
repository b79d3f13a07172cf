"""Which of a channel's families of lines amount to a damaged bearing, and where the damage is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bjax.diagnosis.finding import SUSPECT, Finding
from bjax.diagnosis.lines import Lines
from bjax.machine.faults import BEARING_FAULT, CAGE, FAULTS, ROLLING_ELEMENT
from bjax.machine.geometry import fault_families
from bjax.model.builtin import ECHO

# The probabilities from which lines are a bearing's, and may be.
_LIKELY, _POSSIBLE = 0.5, 0.2
_NEARLY_DB = 1.5  # One recording's score differs from the next one's by about this.
_BLIND_DB = 3.0  # With no geometry, nothing says that faint lines are a sound bearing's own marks.
_PLACED = 0.72  # of the probability of any fault: with less, naming one is too often wrong
_PLAIN_DB = 5.5  # Sound rigs' stray lines reach this excess, and a bearing is seldom misstated.
_MOST_SLIP = 0.025  # of a race's line; twice that for those that follow the cage
_SLIPPING = (ROLLING_ELEMENT, CAGE)
_SECOND_FAULT = 0.6  # A first fault's sidebands come near it.


def find_damage(families: Sequence[Lines], channel: str) -> Iterator[Finding]:
    """The channel's fault and any second one, or else its likeliest suspect."""
    by_chance = sorted(families, key=lambda lines: -lines.damage * (1 - lines.chances[ECHO]))
    ranked = [lines for lines in by_chance if lines.damage >= _LIKELY and _is_strong(lines)]
    if not ranked:
        if suspect := next(filter(is_suspect, by_chance), None):
            first = _placed(suspect, channel)
            yield replace(first, kind=SUSPECT, candidates=first.candidates or (first.kind,))
        return
    first = _placed(ranked[0], channel)
    yield first
    named = {(first.kind, first.bearing)}
    for lines in ranked[1:]:
        fault = lines.likeliest_faults[0]
        # A damaged element passes the load zone at the cage's rate.
        alike = {fault, first.kind} == set(_SLIPPING)
        if lines.chances[fault] >= _SECOND_FAULT and not alike:
            other = _placed(lines, channel)
            if other.kind in FAULTS and (other.kind, other.bearing) not in named:
                named.add((other.kind, other.bearing))
                yield replace(other, probability=min(other.probability, first.probability))


def _is_strong(lines: Lines) -> bool:
    fits_no_stated_fault = min(lines.misfits.values()) > 2 * _MOST_SLIP
    return lines.excess_db >= _PLAIN_DB * fits_no_stated_fault


def is_suspect(lines: Lines) -> bool:
    """Likely a bearing's and nearly strong enough, or strong enough and possibly a bearing's."""
    if lines.excess_db >= 0:
        return lines.damage >= _POSSIBLE
    nearly_db = _NEARLY_DB if lines.bearings else _BLIND_DB
    return lines.damage >= _LIKELY and lines.excess_db >= -nearly_db


def _placed(lines: Lines, channel: str) -> Finding:
    """A named fault, if one clearly leads and a stated bearing allows it; else the candidates."""
    first, second, *_ = lines.likeliest_faults
    any_fault = sum(lines.chances[fault] for fault in FAULTS)
    leads = lines.chances[first] >= _PLACED * max(any_fault, 0 if lines.bearings else _POSSIBLE)
    finding = Finding.of(first, lines, channel)
    if not leads or lines.misfits[first] > _MOST_SLIP * (1 + (first in _SLIPPING)):
        return replace(finding, kind=BEARING_FAULT, candidates=(first, second))
    if not (lines.bearings and lines.order):
        return finding
    bearing, geometry = min(
        ((bearing, geometry) for bearing in lines.bearings for geometry in bearing.geometries),
        key=lambda fit: abs(
            fault_families(fit[1])[first].order * fit[0].ratio - (lines.order or 0)
        ),
    )
    orders = geometry._asdict() if bearing.estimated else None
    return replace(finding, bearing=bearing.name or None, estimated_orders=orders)
