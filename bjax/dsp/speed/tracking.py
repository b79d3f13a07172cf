"""The speed of one stretch of running, followed in its own vibration.

A track is the log of the relative speed at knots half a frame apart, the stretch's ends included.
No order is assumed: each step lines up whatever lines the frames share.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bjax.dsp.spectra import TINY, power
from bjax.dsp.speed.shifts import CELL, best_path, fine_shifts, log_spectra, matches, pooled
from bjax.dsp.speed.traces import floor_of, frame_spectra, read_between

_SWEEP_CELLS, _SWEEP_STIFFNESS = 12, 0.12  # from one frame to the next but one
_ALIGN_CELLS, _ALIGN_STIFFNESS = 6, 0.5  # what summing those shifts can leave
_ALIGNED = 0.4 * CELL  # A correction this small leaves lines in their bins, and phase takes over.
_MOST_ALIGNMENTS = 3
_PHASE_LINE = 2.5  # times the floor; the phase of a fainter line is noise
_MOST_PHASE_WEIGHT = 30  # so that one tall line, perhaps another machine's, does not rule
_SUBSTEPS = 8  # between knots, to sum the speed into an angle


class Track(NamedTuple):
    """A followed speed.

    Args:
        log_speed: (knots,) evenly spread over the stretch.
        match: (frames,) how well each frame's lines fit the others', in standard deviations.
        even_traces: (traces, samples) resampled to equal steps of angle.
    """

    log_speed: np.ndarray
    match: np.ndarray
    even_traces: np.ndarray


def track_speed(traces: np.ndarray, frame: int, sweeping: bool) -> Track:
    """Follow (traces, samples) in frames of `frame` samples, half of which divides their length.

    `sweeping` first follows the lines from frame to frame; without it they must stay within a few
    per cent of their place.
    """
    spectra = frame_spectra(traces, frame, frame // 2)
    log_speed = _by_sweeps(log_spectra(spectra)) if sweeping else np.zeros(spectra.shape[1] + 2)
    if sweeping:
        spectra = frame_spectra(by_angle(traces, log_speed), frame, frame // 2)
    for _ in range(_MOST_ALIGNMENTS):
        correction, match = _by_alignment(log_spectra(spectra))
        log_speed = _corrected(log_speed, correction)
        spectra = frame_spectra(by_angle(traces, log_speed), frame, frame // 2)
        if correction.std() < _ALIGNED:
            break
    log_speed = _corrected(log_speed, _by_phase(spectra))
    return Track(log_speed, match, by_angle(traces, log_speed))


def _by_sweeps(cells: np.ndarray) -> np.ndarray:
    """The sum of the shifts between frames that just touch. Lines that stay put are left out."""
    moving = cells - cells.mean(axis=0)
    each = matches(moving[:-2], moving[2:], _SWEEP_CELLS)
    scores = pooled(each, best_path(pooled(each), _SWEEP_STIFFNESS)[0])
    shifts, sharpness = fine_shifts(scores, best_path(scores, _SWEEP_STIFFNESS)[0])
    slopes = _extended(_extended(_smoothed(shifts, np.clip(sharpness, 0.3, 5)))) / 2
    return np.r_[0, np.cumsum(slopes[1:] + slopes[:-1]) / 2]


def _by_alignment(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's shift from the sum of those that share no noise with it, and its match."""
    others = cells.sum(axis=0) - cells
    others[1:] -= cells[:-1]
    others[:-1] -= cells[1:]
    scores = pooled(matches(others, cells, _ALIGN_CELLS), _ALIGN_CELLS)
    path = best_path(scores, _ALIGN_STIFFNESS)[0]
    return _extended(_smoothed(*fine_shifts(scores, path))), scores[np.arange(len(path)), path]


def _by_phase(spectra: np.ndarray) -> np.ndarray:
    """What the phases of all lines, from one frame to the next, say is left of the change."""
    steps = spectra[:, 1:] * spectra[:, :-1].conj()
    steps *= 1 / floor_of(power(spectra).mean(axis=1, keepdims=True))
    usual = steps.mean(axis=1)
    trace, line = np.nonzero(np.abs(usual) > _PHASE_LINE)
    height = np.abs(usual[trace, line, None])
    turned = steps[trace, :, line] / usual[trace, line, None]
    angles, trust = np.angle(turned), np.minimum(height - _PHASE_LINE, _MOST_PHASE_WEIGHT)
    # A line counts less while it is faint, and throughout if its phase scatters.
    weights = trust * np.minimum(np.abs(turned), 1) / (1 + trust * np.mean(angles**2, 1)[:, None])
    radians_a_cell = np.pi * CELL * line[:, None]
    certainty = (weights * radians_a_cell**2).sum(axis=0) + TINY
    shifts = (weights * radians_a_cell * angles).sum(axis=0) / certainty
    between = _extended(_smoothed(CELL * shifts, certainty))
    return _extended(between[1:] + between[:-1]) / 2


def _smoothed(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Whittaker's smoother: doubtful values give way to a straight line through the sure ones."""
    bends = np.diff(np.eye(len(values)), 2, axis=0)
    return np.linalg.solve(np.diag(weights + 1e-6) + bends.T @ bends, weights * values)


def _extended(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[2 * values[0] - values[1]], values, [2 * values[-1] - values[-2]]])


def _angles(log_speed: np.ndarray) -> np.ndarray:
    """From 0 to 1, at `_SUBSTEPS` even steps of time from each knot to the next."""
    middles = (np.arange(_SUBSTEPS * (len(log_speed) - 1)) + 0.5) / _SUBSTEPS
    turned = np.cumsum(np.exp(np.interp(middles, np.arange(len(log_speed)), log_speed)))
    return np.append(0, turned / turned[-1])


def by_angle(traces: np.ndarray, log_speed: np.ndarray) -> np.ndarray:
    """(traces, samples) at equal steps of the angle that a track implies."""
    angles, length = _angles(log_speed) * traces.shape[1], traces.shape[1]
    return read_between(
        traces, np.interp(np.arange(length), angles, np.linspace(0, length, len(angles)))
    )


def _corrected(log_speed: np.ndarray, correction: np.ndarray) -> np.ndarray:
    """Add what was measured after resampling, and so at even steps of angle."""
    evenly = np.linspace(0, 1, len(correction))
    return log_speed + np.interp(_angles(log_speed)[::_SUBSTEPS], evenly, correction)
