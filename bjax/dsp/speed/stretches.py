"""The motion of one stretch of running: steady, tracked or lost. A track must sharpen lines."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.spectra import TINY, local_median, power
from bjax.dsp.speed.shifts import log_spectra
from bjax.dsp.speed.steadiness import MAINS_DRIFT, Steadiness, jumps
from bjax.dsp.speed.traces import FRAME, frame_spectra, line_traces, moving_mean
from bjax.dsp.speed.tracking import Track, by_angle, track_speed
from bjax.machine.parts import MAINS_HZ

_FEWEST_FRAMES = 6  # With fewer, a frame has too few others to be compared with.
_LONG_FRAME = 6 * FRAME  # About the 32 turns that the measurement resolves.
_LINE_SURROUND = 12  # bins either way; a line's share of their power measures its sharpness
# A track must raise the sharpness by this factor, and by as much again as a line 10 dB high has.
_GAIN, _ONE_LINE = 1.2, 40
_AFTER_A_JUMP = 0.4  # Two steady speeds show each line twice, and the true track only once.
# A frame's match with the others, in standard deviations. A track fitted to noise averages 3, and
# more if it stretches a few frames far. So its poorer frames must match too, by so much for each
# factor of e in the speed.
_REAL_MATCH, _MATCH_A_CHANGE, _CLEAR_MATCH = 3.5, 3, 7
_FOLLOWED_SHARE = 0.7  # of frames; where fewer match at all, much of a track is a guess
_SLIGHT = 0.003  # of the speed; a bearing's slip alone moves its lines as much
_WIDE = 0.03  # Lines that move less would go with the tones that stay put.

# A frame's length, and whether lines are followed from frame to frame. Long frames find faint ones.
_Attempt = tuple[int, bool]
_IN_PLACE, _SWEEP, _FAINT_SWEEP = (FRAME, False), (FRAME, True), (2 * FRAME, True)


class Stretch(NamedTuple):
    """`speeds` is (knots,) evenly spread, with mean 1. `lines` is (traces, cells), the log spectrum
    at that mean speed, in frames of `frame` samples."""

    speeds: np.ndarray
    lines: np.ndarray
    frame: float
    tracked: bool = False
    lost: bool = False


def follow_stretch(samples: np.ndarray, look: Steadiness, fs: float) -> Stretch:
    """Of (channels, samples) at `fs` Hz, given the first look at them."""
    steady = Stretch(np.ones(2), look.lines, look.frame)
    if look.steady:
        return steady
    length = fft.prev_fast_len(samples.shape[1])
    frames = fft.next_fast_len(round(length / look.frame))
    traces = line_traces(samples[:, :length], frames)
    found = None
    if not look.holding:
        attempts = [_SWEEP, _IN_PLACE, _FAINT_SWEEP]
        found = _best_track(traces, attempts, _SLIGHT, _AFTER_A_JUMP if look.jumped else _GAIN)
    elif look.racing:
        found = _best_track(traces, [_SWEEP, _IN_PLACE], _SLIGHT)
    elif look.wobbling:
        found = _best_track(traces, [_IN_PLACE, _SWEEP], _SLIGHT)
    if not found and (look.holding or look.racing):
        # The mains' lines are lost to the true track, and hold it back.
        found = _best_track(_without_tones(traces), [_IN_PLACE, _SWEEP, _FAINT_SWEEP], _WIDE)
        if found and _smears(traces[len(samples) :], found, length / fs):
            return steady._replace(lost=True)
    if not found:
        return steady._replace(lost=look.racing and not look.holding)
    knots = np.linspace(0, samples.shape[1] / length, 8 * len(found.log_speed))
    speeds = np.exp(np.interp(knots, np.linspace(0, 1, len(found.log_speed)), found.log_speed))
    cells = log_spectra(frame_spectra(found.even_traces, FRAME, FRAME))
    lost = np.mean(found.match > _REAL_MATCH / 2) < _FOLLOWED_SHARE or jumps(cells)
    return Stretch(speeds / speeds.mean(), cells.mean(axis=0), length / frames, True, bool(lost))


def _best_track(
    traces: np.ndarray, attempts: list[_Attempt], least: float, gain: float = _GAIN
) -> Track | None:
    """The sharpest track, if it changes the speed by `least`. A clear one ends the search."""
    best, sharpest = None, gain * _sharpness(traces) + _ONE_LINE
    for frame, sweeping in attempts:
        if traces.shape[1] < _FEWEST_FRAMES * frame:
            continue
        track = track_speed(traces, frame, sweeping)
        sharpness = _sharpness(track.even_traces)
        # A few frames that went astray are no change of speed.
        change = np.ptp(np.quantile(track.log_speed, [0.2, 0.8]))
        poor = np.quantile(track.match, 0.2)
        real = track.match.mean() > _REAL_MATCH and poor > _MATCH_A_CHANGE * np.ptp(track.log_speed)
        if real and sharpness > sharpest:
            best, sharpest = track if change > least else None, sharpness
        if poor > _CLEAR_MATCH and (best is track or change < least):
            break
    return best


def _without_tones(traces: np.ndarray) -> np.ndarray:
    """With all that is sharp over the whole stretch cut down to the floor beside it."""
    values = fft.rfft(traces)
    magnitude = np.abs(values)
    floor = local_median(magnitude, 4 * traces.shape[1] // FRAME)
    tones = moving_mean(magnitude, 2) > 2 * floor
    return fft.irfft(np.where(tones, values * (floor / (magnitude + TINY)), values))


def _smears(envelopes: np.ndarray, track: Track, seconds: float) -> bool:
    """Whether the track blurs lines other than the mains' buzz.

    It may then be another machine's, and would hide this one's fault.
    """
    values = fft.rfft(envelopes)
    hz = np.arange(values.shape[1]) / seconds
    for buzz in MAINS_HZ:
        values[:, np.abs(hz - np.rint(hz / buzz) * buzz) < MAINS_DRIFT * hz + 3 / seconds] = 0
    rest = fft.irfft(values)
    return _sharpness(rest) > _sharpness(by_angle(rest, track.log_speed)) + 3 * _ONE_LINE


def _sharpness(traces: np.ndarray) -> float:
    """The sum of the lines' squared heights over the mean around them, past what noise reaches.

    It grows as a line narrows, and the tallest line counts as seven of 10 dB.
    """
    length = min(_LONG_FRAME, traces.shape[1] // 2)
    powers = power(frame_spectra(traces, length, length // 2))
    mean, count = powers.mean(axis=1, dtype=np.float64), powers.shape[1]
    noise = 1 + 3.5 / np.sqrt(count) + 3 / count
    heights = mean / (moving_mean(mean, _LINE_SURROUND) + TINY)
    return float(np.maximum(heights**2 - noise**2, 0).sum())
