"""The shaft's true rate, from the raw spectrum and the envelope together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bjax.dsp.modulation_map import ModulationMap, Spectrum
from bjax.dsp.speed.candidates import RACE_ORDERS, Candidates, Lines, gather_lines, weigh_candidates
from bjax.dsp.speed.motion import Motion, Source
from bjax.dsp.speed.refinement import refine
from bjax.recordings.recording import Recording

_TOLERANCE, _USUAL_ERROR = 0.07, 0.025  # of a nameplate speed: slip and rounding
_FIRM_FOOTING = 0.8  # a line at order 1 that is 5 dB over what noise reaches, or its like
_PRECISE = 0.0015  # standard error, as a share of the speed, within which it explains lines
_SAME_SPEED = 0.02  # Candidates this close are one answer.
_SURE = 0.8  # the chance at which a speed that nobody stated is taken
_PLAIN_SHAFT = 3.0  # log odds, as of two clear harmonics
_USUAL_HZ, _USUAL_SPREAD = 20.0, 0.62  # of plant machines' speeds; the spread of the logarithm
_ALL_SPEEDS = 2.0  # the width, in the logarithm, of the speeds that those odds were fitted on
# The log odds by which another speed must beat the stated one.
_TO_DOUBT, _TO_OVERRULE, _TO_READ_AS_HERTZ = 2.5, 4.0, 2.0
_BEARING_LEAD = 2.0  # of which so many from a bearing's lines, if the stated speed shows too
_FASTEST_MISTAKE = 2.2  # times the stated speed; what is faster may be a bearing's own rate
_SLOWEST_MISTAKE = 0.47  # and what is slower its cage's


@dataclass(frozen=True)
class Shaft:
    """The mean running speed.

    Args:
        hz: None if none was stated and the signal does not settle it.
        source: Where `hz` is from.
        confirmed: A tacho, or lines that cannot be a bearing's, show it to about 0.2%.
        remarks: Reason codes: `speed_corrected`, `speed_in_hertz`, `speed_doubted`,
            `speed_ambiguous`, `tacho_disagrees`.
        rivals_hz: The speeds that the signal suggests, if it is doubted or ambiguous.
    """

    hz: float | None
    source: Source
    confirmed: bool = False
    remarks: tuple[str, ...] = ()
    rivals_hz: tuple[float, ...] = ()


def find_shaft(
    recording: Recording,
    motion: Motion,
    spectra: Sequence[Spectrum],
    maps: Sequence[ModulationMap],
) -> Shaft:
    """From each channel's spectrum and map, which are at the mean speed."""
    if motion.shaft_hz:
        return _from_tacho(recording, motion.shaft_hz, spectra, maps)
    lines = gather_lines(spectra, maps)
    if recording.speed_rpm:
        return _check_stated(recording.speed_rpm / 60, lines, recording)
    return _search(lines, recording)


def _from_tacho(
    recording: Recording, hz: float, spectra: Sequence[Spectrum], maps: Sequence[ModulationMap]
) -> Shaft:
    disagrees = recording.speed_rpm and abs(recording.speed_rpm / 60 / hz - 1) > 2 * _TOLERANCE
    if recording.tacho and recording.tacho.kind == "rpm":
        # A drive's own figure leaves out the motor's slip, and an analogue one has a gain error.
        shown = _check_stated(hz, gather_lines(spectra, maps), recording)
        hz = shown.hz if shown.hz and shown.confirmed and not shown.remarks else hz
    return Shaft(hz, "tacho", True, ("tacho_disagrees",) if disagrees else ())


def _check_stated(stated: float, lines: Lines, recording: Recording) -> Shaft:
    """Refine a stated speed, or correct it where another is plainly right."""
    found = weigh_candidates(lines, recording, [stated, 60 * stated])
    ratios, firm = found.hz / stated, found.footing > _FIRM_FOOTING
    near, in_hertz = (np.abs(ratios / unit - 1) < _TOLERANCE for unit in (1, 60))
    # An engine has lines at half orders, so those do not count against a speed that was stated.
    odds = found.shaft_odds + found.bearing_odds + found.harmonic_odds * ~(near | in_hertz)
    shaft, held, held_by_bearing, excused = Shaft(stated, "stated"), 0.0, 0.0, 0.0
    if near.any():
        held, held_by_bearing = max(odds[near].max(), 0), found.bearing_odds[near].max()
        excused = max(found.harmonic_odds[_best(odds, near)], -held)
    if (near & firm).any():
        # A fault's line could pull the speed to where it fits best, so the shaft's own decide.
        own = found.shaft_odds + found.footing + found.harmonic_odds / 2
        own -= ((ratios - 1) / _USUAL_ERROR) ** 2 / 2
        shaft = _refined(found, _best(own, near & firm), lines, recording)

    by_bearing = found.bearing_odds > held_by_bearing + _BEARING_LEAD
    possible = in_hertz | (ratios < _FASTEST_MISTAKE) & (by_bearing | (ratios > _SLOWEST_MISTAKE))
    if shaft.source == "signal":
        possible &= by_bearing | (np.abs(np.log(ratios)) < math.log(1.3)) | in_hertz
    lead = odds - held - excused * by_bearing - np.where(in_hertz, _TO_READ_AS_HERTZ, _TO_OVERRULE)
    if not (possible := possible & firm & ~near).any():
        return shaft
    rival = _best(lead, possible)
    if lead[rival] > 0:
        remark = "speed_in_hertz" if in_hertz[rival] else "speed_corrected"
        return replace(_refined(found, rival, lines, recording), remarks=(remark,))
    if lead[rival] > _TO_DOUBT - _TO_OVERRULE and not in_hertz[rival]:
        return replace(
            shaft, confirmed=False, remarks=("speed_doubted",), rivals_hz=(float(found.hz[rival]),)
        )
    return shaft


def _search(lines: Lines, recording: Recording) -> Shaft:
    """Within the stated range, or among all speeds."""
    span = np.divide(recording.speed_range_rpm or (), 60)
    found = weigh_candidates(lines, recording, span.tolist())
    odds = found.shaft_odds + found.harmonic_odds + found.bearing_odds
    if len(span):
        low, high = span * [1 - _USUAL_ERROR, 1 + _USUAL_ERROR]
        # The narrower the range, the less a line falls into it by chance.
        odds += max(math.log(_ALL_SPEEDS / math.log(high / low)), 0)
        if high < 2 * low:
            odds -= found.harmonic_odds
        odds[(found.hz < low) | (found.hz > high)] = -np.inf
    else:
        odds -= (np.log(found.hz / _USUAL_HZ) / _USUAL_SPREAD) ** 2 / 2
    chances = np.exp(odds - np.logaddexp.reduce([0, *odds]))
    same = np.abs(found.hz / found.hz[odds.argmax()] - 1) < _SAME_SPEED
    # Were a damaged bearing's rate taken for the shaft's, its lines would all be explained.
    orders = found.hz[odds.argmax()] / found.hz
    slower = (orders > RACE_ORDERS[0]) & (orders < RACE_ORDERS[1]) & (odds > -np.inf)
    slower &= (np.abs(orders / np.maximum(np.rint(orders), 1) - 1) > _SAME_SPEED / 2) & (
        found.shaft_odds > _PLAIN_SHAFT
    )
    unsettled = slower.any() and found.bearing_odds[slower].max() > found.bearing_odds[same].max()
    if chances[same].sum() > _SURE and not unsettled:
        return _refined(found, _best(found.shaft_odds + found.footing, same), lines, recording)
    rivals = [at for at in (odds.argmax(), _best(odds, ~same)) if odds[at] > 0]
    remarks = ("speed_ambiguous",) if rivals else ()
    return Shaft(None, "stated", False, remarks, tuple(np.unique(found.hz[rivals]).tolist()))


def _best(odds: np.ndarray, among: np.ndarray) -> int:
    return int(np.where(among, odds, -np.inf).argmax())


def _refined(found: Candidates, at: int, lines: Lines, recording: Recording) -> Shaft:
    hz, error = refine(found.hz[at], lines, recording)
    confirmed = found.footing[at] > _FIRM_FOOTING and error < _PRECISE * hz
    return Shaft(hz, "signal", bool(confirmed))
