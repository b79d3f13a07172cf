"""The shaft's relative speed over a whole recording, from its vibration alone."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bjax.dsp.speed.shifts import CELL, fine_shifts, matches, pooled
from bjax.dsp.speed.steadiness import probe
from bjax.dsp.speed.stretches import Stretch, follow_stretch
from bjax.recordings.recording import Recording

# A frame must be short for the drive, which takes seconds at any speed, and long for the lines.
_FRAME_SECONDS, _USUAL_HZ, _FEWEST_TURNS = 0.22, 25.0, 2.5
_FEWEST_FRAMES = 8  # of a recording: its frames shrink to make so many
_SHORTEST_SECONDS, _FEWEST_SAMPLES = 0.08, 64  # Shorter frames resolve no lines.
_LONGEST_STRETCH = 96  # frames; bounds how far the errors of a track add up
_LONGEST_FRAME, _MOST_SAMPLES = 2**18, 2**22  # samples, and in a stretch; they bound the memory
_MOST_CHANNELS = 3  # a triaxial sensor; more add time and hear the same shaft
_STANDING_LEVEL = 0.1  # of the running level. A change of load alone is seldom 20 dB.
_SEAM_CELLS, _RESTART_CELLS = 3, 90  # how far the speed may jump between stretches, and at a stop
_SAME_LINES = 6  # standard deviations; the best of so many shifts reaches 4 by chance
_STALE = 0.1  # Once the speed is this far from the reference's, other lines stand out.
_SAME_SPEED = 0.003  # Stretches this close together blur no fault line.


class Followed(NamedTuple):
    """`speeds` is (steps,), in any unit and 0 where the machine stands; `tracked` says that the
    running speed was seen to change, and `lost` that some of that could not be followed."""

    speeds: np.ndarray
    tracked: bool = False
    lost: bool = False


def vibration_speeds(recording: Recording, steps: int) -> Followed | None:
    """The speed in each of `steps` equal parts of the recording; None if it runs steadily."""
    samples, n = recording.signal[:_MOST_CHANNELS], recording.n_samples
    frame = min(_frame_seconds(recording) * recording.fs, n / _FEWEST_FRAMES, _LONGEST_FRAME)
    if frame < max(_SHORTEST_SECONDS * recording.fs, _FEWEST_SAMPLES):
        return None
    runs = _running(samples, int(frame))
    whole = probe(samples, frame) if runs == [(0, n)] else None
    if whole and whole.steady:
        return None
    spans: list[tuple[int, int]] = []
    for start, stop in runs:
        count = math.ceil((stop - start) / min(_LONGEST_STRETCH * frame, _MOST_SAMPLES))
        edges = np.linspace(start, stop, count + 1).astype(int)
        spans += pairwise(edges)
    stretches = [
        follow_stretch(
            part, whole if whole and len(spans) == 1 else probe(part, frame), recording.fs
        )
        for part in (samples[:, start:stop] for start, stop in spans)
    ]
    means = _mean_speeds(stretches, spans)
    tracked = any(s.tracked for s in stretches) or np.ptp(np.log(means)) > _SAME_SPEED
    places, speeds = (np.arange(steps) + 0.5) * n / steps, np.zeros(steps)
    for (start, stop), stretch, mean in zip(spans, stretches, means, strict=True):
        inside = slice(*np.searchsorted(places, [start, stop]))
        knots = np.linspace(start, stop, len(stretch.speeds))
        speeds[inside] = mean * np.interp(places[inside], knots, stretch.speeds) if tracked else 1
    lost = np.average([s.lost for s in stretches], weights=np.diff(spans)[:, 0]) >= 0.5
    return Followed(speeds, bool(tracked), bool(lost))


def _frame_seconds(recording: Recording) -> float:
    stated = recording.speed_range_rpm or recording.speed_rpm
    shaft_hz = float(np.mean(stated)) / 60 if stated else _USUAL_HZ
    return max(_FRAME_SECONDS * (_USUAL_HZ / shaft_hz) ** 0.3, _FEWEST_TURNS / shaft_hz)


def _running(samples: np.ndarray, frame: int) -> list[tuple[int, int]]:
    """(start, stop) of each stretch in which the level shows the machine to run."""
    count = samples.shape[1] // frame
    levels = np.ptp(samples[:, : count * frame].reshape(len(samples), count, frame), axis=2)
    # The running level is one that lasts, so that a knock does not set it.
    lasting = sliding_window_view(levels, _FEWEST_FRAMES, axis=1).min(axis=2).max(axis=1)
    running = (levels > _STANDING_LEVEL * lasting[:, None]).any(axis=0)
    edges = np.flatnonzero(np.diff(running, prepend=False, append=False)).reshape(-1, 2)
    runs = [
        (int(first) * frame, int(last) * frame if last < count else samples.shape[1])
        for first, last in edges
        if last - first >= _FEWEST_FRAMES
    ]
    return runs or [(0, samples.shape[1])]


def _mean_speeds(stretches: list[Stretch], spans: list[tuple[int, int]]) -> np.ndarray:
    """Each stretch's mean speed over the first's, from where its lines lie."""
    means, reference = [0.0], 0
    for at in range(1, len(stretches)):
        before, stretch, known = stretches[at - 1], stretches[at], stretches[reference]
        seamless = spans[at][0] == spans[at - 1][1]
        mean = means[-1] + seamless * math.log(before.speeds[-1] / stretch.speeds[0])
        unshifted = means[reference] + math.log(known.frame / stretch.frame)
        expected = round((mean - unshifted) / CELL)
        leeway = _SEAM_CELLS if seamless else _RESTART_CELLS
        reach = abs(expected) + leeway
        scores = pooled(matches(known.lines[None], stretch.lines[None], reach))
        scores = scores[:, reach + expected - leeway : reach + expected + leeway + 1]
        if scores.max() > _SAME_LINES:
            mean = unshifted + CELL * expected + fine_shifts(scores, scores.argmax(axis=1))[0][0]
        if scores.max() <= _SAME_LINES or abs(mean - means[reference]) > _STALE:
            reference = at
        means.append(mean)
    return np.exp(means)
