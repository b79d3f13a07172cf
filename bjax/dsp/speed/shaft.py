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
from bjax.dsp.speed.steadiness import MAINS_DRIFT
from bjax.machine.parts import MAINS_HZ
from bjax.recordings.recording import Recording

_TOLERANCE, _USUAL_ERROR = 0.07, 0.025  # of a nameplate speed: slip and rounding
_FIRM_FOOTING = 0.8  # a line at order 1 that is 5 dB over what noise reaches, or its like
_PRECISE = 0.0015  # standard error, as a share of the speed, within which it explains lines
_CONTRADICTS = 3  # standard errors
_SAME_SPEED = 0.02  # Candidates this close are one answer.
_SURE = 0.8  # the chance at which a speed that nobody stated is taken
_SURE_BY_BEARING = 0.5  # and where it puts a clear family of lines at a stated bearing's order
_PLAIN_SHAFT = _PLAIN_BEARING = 3.0  # log odds, as of two clear harmonics
_USUAL_HZ, _USUAL_SPREAD = 18.0, 0.69  # of plant machines' speeds; the spread of the logarithm
_ALL_SPEEDS = 2.0  # the width, in the logarithm, of the speeds that those odds were fitted on
# The log odds by which another speed must beat the stated one.
_TO_DOUBT, _TO_OVERRULE, _TO_READ_AS_HERTZ, _TO_MOVE = 3.2, 4.0, 2.0, 1.0
_BEARING_LEAD = 2.0  # log odds, by which a bearing's lines must favour a speed to vouch for it
# The true speed over a mistaken one. What is slower may be a cage's rate, and faster a race's.
_MISTAKES = (0.47, 2.2)
_MISTAKES_IF_SHOWN = (
    0.77,
    1.3,
)  # as between 50 and 60 Hz supplies, and short of orders 2/3 and 3/2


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
    stated = (recording.speed_rpm or 0) / 60
    if not motion.shaft_hz:
        lines = gather_lines(spectra, maps)
        if not stated:
            return _search(lines, recording)
        return _check_stated(stated, lines, recording, motion)
    hz = motion.shaft_hz
    if recording.tacho and recording.tacho.kind == "rpm":
        # A drive's own figure leaves out the motor's slip, and an analogue one has a gain error.
        shown = _check_stated(hz, gather_lines(spectra, maps), recording, motion)
        if shown.hz and shown.confirmed and abs(shown.hz / hz - 1) < _TOLERANCE:
            hz = shown.hz
    agrees = not stated or _passes(stated / hz, motion)
    return Shaft(hz, "tacho", True, () if agrees else ("tacho_disagrees",))


def _passes(shares: np.ndarray | float, motion: Motion) -> np.ndarray:
    """Whether the shaft ever runs at about these shares of its mean speed."""
    speeds = motion.relative_speeds
    lowest, highest = speeds[speeds > 0].min(), speeds.max()
    return (shares > lowest / (1 + _TOLERANCE)) & (shares < highest / (1 - _TOLERANCE))


def _check_stated(stated: float, lines: Lines, recording: Recording, motion: Motion) -> Shaft:
    """Refine a stated speed, or correct it where another is plainly right."""
    found = weigh_candidates(lines, recording, [stated, 60 * stated])
    ratios, firm = found.hz / stated, found.footing > _FIRM_FOOTING
    near, in_hertz = (np.abs(ratios / unit - 1) < _TOLERANCE for unit in (1, 60))
    shaft = Shaft(stated, "stated")
    if (near & firm).any():
        # A fault's line could pull the speed to where it fits best, so the shaft's own decide.
        own = found.shaft_odds + found.footing + found.harmonic_odds / 2
        own -= ((ratios - 1) / _USUAL_ERROR) ** 2 / 2
        shaft = _refined(found, _best(own, near & firm), lines, recording, stated)

    # The speed stated for a run-up may be its first or its last as well as its mean.
    passed = _passes(1 / ratios, motion)
    humming = _is_hum(found)
    lead, by_bearing = _leads(found, near, near | in_hertz)
    lead -= np.select([passed, in_hertz], [_TO_MOVE, _TO_READ_AS_HERTZ], _TO_OVERRULE)
    # A stated speed that shows may well be a harmonic of another shaft's, or have one of its own.
    slowest, fastest = _MISTAKES_IF_SHOWN if shaft.source == "signal" else _MISTAKES
    likely = (ratios > slowest) & (ratios < fastest) | by_bearing & (ratios < _MISTAKES[1])
    if not (rivals := (likely | passed | in_hertz) & firm & ~near & ~found.lone & ~humming).any():
        return shaft
    rival = _best(lead, rivals)
    if lead[rival] > 0:
        remark = "speed_in_hertz" if in_hertz[rival] else "speed_corrected"
        corrected = _refined(found, rival, lines, recording)
        return corrected if passed[rival] else replace(corrected, remarks=(remark,))
    if lead[rival] < _TO_DOUBT - _TO_OVERRULE or in_hertz[rival] or passed[rival]:
        return shaft
    return Shaft(shaft.hz, shaft.source, False, ("speed_doubted",), (float(found.hz[rival]),))


def _leads(found: Candidates, near: np.ndarray, named: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's odds over the best of those `near`, and whether a bearing's lines favour it.

    An engine has lines at half orders. So those count against a speed that the user `named` only
    where a bearing's lines do too.
    """
    odds = found.shaft_odds + found.bearing_odds + found.harmonic_odds * ~named
    by_bearing = found.bearing_odds > found.bearing_odds[near].max(initial=0) + _BEARING_LEAD
    if not near.any():
        return odds, by_bearing
    best = _best(odds, near)
    return odds - np.maximum(odds[best] + by_bearing * found.harmonic_odds[best], 0), by_bearing


def _search(lines: Lines, recording: Recording) -> Shaft:
    """Within the stated range, or among all speeds."""
    span = np.divide(recording.speed_range_rpm or (), 60)
    found = weigh_candidates(lines, recording, span.tolist())
    odds = found.shaft_odds + found.bearing_odds
    if len(span):
        low, high = span * [1 - _USUAL_ERROR, 1 + _USUAL_ERROR]
        # The narrower the range, the less a line falls into it by chance.
        odds += max(math.log(_ALL_SPEEDS / math.log(high / low)), 0)
        odds += found.harmonic_odds * (found.hz > 2 * low)
        odds[(found.hz < low) | (found.hz > high)] = -np.inf
    else:
        odds += found.harmonic_odds - (np.log(found.hz / _USUAL_HZ) / _USUAL_SPREAD) ** 2 / 2
        odds[_is_hum(found)] = -np.inf
    best = int(odds.argmax())
    same = np.abs(found.hz / found.hz[best] - 1) < _SAME_SPEED
    chance = np.exp(odds[same] - np.logaddexp.reduce([0, *odds])).sum()
    doubtful = _may_be_a_fault(found, best, odds > -np.inf) or (found.lone[best] and not len(span))
    vouched = recording.bearings and found.bearing_odds[best] > _PLAIN_BEARING
    if chance > (_SURE_BY_BEARING if vouched else _SURE) and not doubtful:
        return _refined(found, _best(found.shaft_odds + found.footing, same), lines, recording)
    rivals = np.unique([found.hz[at] for at in (best, _best(odds, ~same)) if odds[at] > 0])
    remarks = ("speed_ambiguous",) if len(rivals) else ()
    return Shaft(None, "stated", False, remarks, tuple(rivals.tolist()))


def _may_be_a_fault(found: Candidates, at: int, allowed: np.ndarray) -> bool:
    """Whether a slower shaft shows, of which this speed would be a damaged race's rate.

    Taken for the shaft's, that rate would explain all the fault's lines away.
    """
    orders = found.hz[at] / found.hz
    races = allowed & (orders > RACE_ORDERS[0]) & (orders < RACE_ORDERS[1])
    races &= np.abs(orders - np.rint(orders)) > orders * _SAME_SPEED / 2
    plain = (found.shaft_odds > _PLAIN_SHAFT) & (found.bearing_odds > found.bearing_odds[at])
    return bool((races & plain).any())


def _is_hum(found: Candidates) -> np.ndarray:
    """Which candidates lie at the mains' rate, or twice it, with no bearing to vouch for them."""
    hums = np.outer(MAINS_HZ, [1, 2]).reshape(-1, 1)
    humming = (np.abs(found.hz - hums) < MAINS_DRIFT * hums + found.error).any(axis=0)
    return humming & (found.bearing_odds < _BEARING_LEAD)


def _best(odds: np.ndarray, among: np.ndarray) -> int:
    return int(np.where(among, odds, -np.inf).argmax())


def _refined(
    found: Candidates, at: int, lines: Lines, recording: Recording, stated: float = 0.0
) -> Shaft:
    """A `stated` speed stands against an estimate that is rough and does not contradict it."""
    hz, error = refine(found.hz[at], lines, recording)
    confirmed = found.footing[at] > _FIRM_FOOTING and error < _PRECISE * hz
    if not confirmed and abs(hz - stated) < _CONTRADICTS * error:
        return Shaft(stated, "stated")
    return Shaft(hz, "signal", bool(confirmed))
