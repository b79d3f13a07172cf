"""Speeds that a recording's lines suggest, and how well each explains them.

Odds are natural logarithms, against a shaft that shows no lines. Each weight multiplies a line's
strength. They are rounded from a conditional logistic fit, which told the true speed from the other
candidates on 1,500 simulated machines. Those of the orders were then evened out.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bjax.dsp.modulation_map import ModulationMap, Spectrum
from bjax.dsp.spectra import TINY
from bjax.dsp.speed.peaks import Peaks, envelope_peaks, spectrum_peaks
from bjax.recordings.recording import Recording

# Order, weight in the spectrum, weight in the envelope. A fault's own rate leads the envelope, so
# that counts for little. Lines at halves and thirds say that the candidate is a harmonic.
_ORDERS, _TONE_WEIGHTS, _ENVELOPE_WEIGHTS = np.array([
    (1, 1.0, 0.3), (2, 0.9, 0), (3, 0.9, 0), *((k, 0.25, 0) for k in range(4, 9)),
    *((k, -1, -1) for k in (1 / 2, 3 / 2, 1 / 3, 2 / 3)),
]).T  # fmt: skip
_WHOLE = np.rint(_ORDERS) == _ORDERS
_LEADING_VELOCITY = 0.8  # for the tallest line in velocity, falling to 0 at 30 dB below it
_SIDEBANDS, _ANY_FAULT = 1.5, 1.6  # a family at no whole order with sidebands, and without
_OUTER, _INNER, _ELEMENT = 2.3, 0.9, 1.2  # a family where a stated bearing has that fault's
_RACE_AND_SHAFT = 2.3  # more, for a race's family if the shaft shows too
_WHEEL = 2.0  # a line at a stated tooth or vane count
_CHANCE = -1.6  # of a candidate that explains nothing

RACE_ORDERS = (2.6, 16)  # Bearings of 7 to 28 elements pass their races between these.
_LOCKED = 0.004  # A family this close to a whole order may be the shaft's, at a neighbouring speed.
_SLIP = 0.015  # how far a fault's line usually is from where its geometry puts it
_FAMILY_WEIGHTS = np.array([0.5, 0.25, 0.15, 0.1])  # of harmonics; the first counts most
_PARTS = np.arange(2, 7)  # No further: an outer race's rate is the cage's times seven or more.
_SEEN = 0.5  # the strength of a line that noise seldom puts at one of a few given places
_FASTEST_HZ = 400.0  # Few shafts turn faster, and every stronger line above would propose one.
_MOST_GEOMETRIES = 3  # of one bearing propose speeds; the others lie close to them


class Lines(NamedTuple):
    """The spectrum's `tones`, the `envelope`'s lines, and its strongest `families` of harmonics.
    `velocity` is (tones,), from 1 for the tallest in velocity to 0."""

    tones: Peaks
    envelope: Peaks
    families: Peaks
    velocity: np.ndarray


class Candidates(NamedTuple):
    """(candidates,) each.

    Args:
        hz, error: The speed and its standard error.
        shaft_odds: From the shaft's own lines.
        harmonic_odds: From lines that a slower shaft would explain; never above 0.
        bearing_odds: From a damaged bearing's lines.
        footing: The strength of the lines that no bearing's harmonics could have put in place.
        lone: It rests on one line, which could be any harmonic of any machine.
    """

    hz: np.ndarray
    error: np.ndarray
    shaft_odds: np.ndarray
    harmonic_odds: np.ndarray
    bearing_odds: np.ndarray
    footing: np.ndarray
    lone: np.ndarray


def gather_lines(spectra: Sequence[Spectrum], maps: Sequence[ModulationMap]) -> Lines:
    """Of all channels together."""
    tones = spectrum_peaks(spectra, maps[0].averages, 2 * maps[0].highest)
    envelope = envelope_peaks(maps)
    top, harmonics = envelope.only(envelope.strongest(24)), np.arange(1, len(_FAMILY_WEIGHTS) + 1)
    errors = np.outer(top.error, harmonics) + np.outer(top.hz, harmonics - 1) * _SLIP / 8
    combs = envelope.at(np.outer(top.hz, harmonics), errors) @ _FAMILY_WEIGHTS
    # With lines at a third and four thirds of it, say, a family is only part of a slower one.
    shares = 1 / _PARTS + np.array([[0], [1]])
    slower = envelope.at(top.hz[:, None, None] * shares, top.error[:, None, None] * shares)
    combs *= np.maximum(1 - slower.min(axis=1).max(axis=1) / np.maximum(top.strength, TINY), 0)
    bins = np.rint(tones.hz / spectra[0].step).astype(np.intp)
    squares = sum(s.power[bins] for s in spectra) / tones.hz**2 * (tones.strength > 0)
    velocity = 1 + np.log10(np.maximum(squares / (squares.max() or 1), 1e-3)) / 3
    families = Peaks(top.hz, top.error, combs)
    return Lines(tones, envelope, families.only(families.strongest(6)), velocity)


def weigh_candidates(lines: Lines, recording: Recording, near: Sequence[float]) -> Candidates:
    """Every speed that a line could be a low order of, or a whole order of one `near` these."""
    hz, error = _proposals(lines, recording, near)
    places, errors = np.outer(hz, _ORDERS), np.outer(error, _ORDERS)
    tones, envelope = lines.tones.at(places, errors), lines.envelope.at(places, errors)
    odds = tones * _TONE_WEIGHTS + envelope * _ENVELOPE_WEIGHTS
    leading = lines.velocity[lines.tones.nearest(hz)] * np.minimum(2 * tones[:, 0], 1)
    wheels = np.zeros(len(hz))
    for wheel in recording.wheels:
        at = hz * wheel.order, error * wheel.order
        wheels += np.maximum(lines.tones.at(*at), lines.envelope.at(*at))
    shaft_odds = _CHANCE + odds[:, _WHOLE].sum(axis=1) + _LEADING_VELOCITY * leading

    shown = np.minimum(tones[:, 0] + envelope[:, 0] + tones[:, 1], 1)
    bearing_odds, sidebands = _bearing_odds(hz[:, None], error[:, None], shown, lines, recording)
    # A bearing's line near order 3 or 5 has harmonics there too, so the best such set is left out.
    whole = (tones + envelope)[:, _WHOLE] / _ORDERS[_WHOLE]
    apart = whole @ (_ORDERS[_WHOLE, None] % _ORDERS[_WHOLE][2:] > 0)
    footing = apart.min(axis=1) + sidebands + wheels
    harmonic_odds = odds[:, ~_WHOLE].sum(axis=1)
    seen = np.column_stack([tones[:, _WHOLE], envelope[:, _WHOLE], wheels, bearing_odds]) > _SEEN
    lone = seen.sum(axis=1) < 2
    shaft_odds += _WHEEL * wheels
    return Candidates(hz, error, shaft_odds, harmonic_odds, bearing_odds, footing, lone)


def _proposals(lines: Lines, recording: Recording, near: Sequence[float]) -> np.ndarray:
    """(2, candidates): speeds and their errors."""
    found = []
    for peaks in (lines.tones, lines.envelope):
        both = np.array(peaks[:2])
        strongest = both[:, peaks.strongest(10, below=_FASTEST_HZ)]
        found += [both[:, 1:9], *(strongest / order for order in (1, 2, 3))]
        found += [both[:, peaks.strongest(10)] / wheel.order for wheel in recording.wheels]
        for speed in near:
            low = both[:, peaks.strongest(12, below=12.5 * speed)]
            first = both[:, peaks.nearest(speed * _ORDERS[:2])] / _ORDERS[:2]
            found += [low / np.maximum(np.rint(low[0] / speed), 1), first]
    families = np.outer([1, _SLIP / 4], lines.families.hz)
    for bearing in recording.bearings:
        for orders in bearing.geometries[:_MOST_GEOMETRIES]:
            found += [families / (bearing.ratio * o) for o in (*orders[:2], 2 * orders.bsf)]
    speeds = np.concatenate(found, axis=1)
    return speeds[:, np.unique(speeds[0], return_index=True)[1]]


def _bearing_odds(
    hz: np.ndarray, error: np.ndarray, shown: np.ndarray, lines: Lines, recording: Recording
) -> tuple[np.ndarray, np.ndarray]:
    """For (candidates, 1) speeds, the odds and the strength of sidebands one turn from a family."""
    families, orders = lines.families, lines.families.hz / hz
    leeway = np.hypot(families.error, np.maximum(error, _LOCKED * hz) * orders)
    misfit = np.abs(orders - np.rint(orders)) * hz / leeway
    possible = (orders > RACE_ORDERS[0]) & (orders < RACE_ORDERS[1])
    unlocked = families.strength * possible * np.clip((misfit - 1) / 2, 0, 1)
    errors = np.hypot(families.error, error)
    below, above = (lines.envelope.at(families.hz + side * hz, errors) for side in (-1, 1))
    sidebands = np.sqrt(below * above) * possible
    odds = _SIDEBANDS * (unlocked * sidebands).max(axis=1) + _ANY_FAULT * shown * unlocked.max(1)
    if recording.bearings:
        due = np.array([
            np.multiply(bearing.ratio, (g.bpfo, g.bpfi, 2 * g.bsf))
            for bearing in recording.bearings for g in bearing.geometries
        ])  # fmt: skip
        fits = 1 / (1 + (((orders[..., None, None] / due - 1) / _SLIP) ** 2) ** 2)
        fits = (fits.max(axis=2) * families.strength[:, None]).max(axis=1)
        odds += fits @ [_OUTER, _INNER, _ELEMENT] + _RACE_AND_SHAFT * shown * fits[:, :2].max(1)
    return odds, (sidebands * (families.strength > 1)).max(axis=1)
