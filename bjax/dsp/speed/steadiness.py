"""A quick look at a few frames, which spares steady recordings the search for a track."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.spectra import TINY
from bjax.dsp.speed.shifts import best_path, fine_shifts, log_spectra, matches, pooled
from bjax.dsp.speed.traces import FRAME, frame_spectra, line_traces

#: The mains' frequencies, and the share of them within which grids keep.
MAINS_DRIFT = 2e-3  # A grid keeps within this share of its frequency.
_PROBES, _FRAMES = 4, 4  # stretches looked at, and frames in each
_REACH = 10  # cells from one frame to the next: about 45% a second
_JUMP = 50  # cells from one stretch to the next; short of an octave, where harmonics match too
_STIFFNESS = 0.25
# In standard deviations. Steady rigs hold at 9 to 30; a line of low order alone proves little.
_HOLDING = 8.5
# The best path through noise passes the first once in twenty times, and never the second.
_MOVING, _RACING = 7.5, 10
_WOBBLE = 0.0018  # RMS, of the speed. Less moves order 10 by under half a bin of 32 turns.


class Steadiness(NamedTuple):
    """What the lines do from frame to frame.

    Args:
        holding: Lines stay in about the same place throughout. They may be the mains' and not the
            shaft's.
        wobbling: Those lines drift a little, all together.
        moving: Other lines seem to sweep.
        racing: They do beyond doubt.
        jumped: They lie elsewhere in one stretch than in the next.
        lines: (traces, cells), the frames' mean log spectrum.
        frame: The samples in a frame.
    """

    holding: bool
    wobbling: bool
    moving: bool
    racing: bool
    jumped: bool
    lines: np.ndarray
    frame: int

    @property
    def steady(self) -> bool:
        return self.holding and not (self.wobbling or self.moving)


def probe(samples: np.ndarray, frame: float) -> Steadiness:
    """Of (channels, samples), in frames of about `frame` samples; there must be room for four."""
    size = fft.prev_fast_len(int(frame), real=True)
    count = min(_PROBES, samples.shape[1] // (_FRAMES * size))
    starts = np.linspace(0, samples.shape[1] - _FRAMES * size, count).astype(int)
    stretches = np.stack([samples[:, start : start + _FRAMES * size] for start in starts], axis=1)
    traces = line_traces(stretches, _FRAMES)
    cells = log_spectra(frame_spectra(traces.reshape(len(traces), -1), FRAME, FRAME))
    lines, shape = cells.mean(axis=0), (-1, *cells.shape[1:])

    each = matches(len(cells) * lines - cells, cells, 1)
    in_place = pooled(each, 1)
    drift = fine_shifts(in_place, np.ones(len(cells), int))[0].reshape(count, _FRAMES)
    drift -= drift.mean()

    # Lines that hold still swell and fade, which would pass for a match: they are masked.
    rest = cells - lines
    rest *= 1 / (1 + 2 * lines**2 / (rest.var(axis=(0, 2))[:, None] + TINY))
    rest = rest.reshape(count, _FRAMES, *lines.shape)
    sweeps = matches(rest[:, :-1].reshape(shape), rest[:, 1:].reshape(shape), _REACH)
    sweeps = pooled(sweeps, best_path(pooled(sweeps), _STIFFNESS)[0])
    gain = best_path(sweeps, _STIFFNESS)[1] - max(sweeps[:, _REACH].sum(), 0)
    gain /= np.sqrt(len(sweeps))
    # The mains hum in the spectrum, but seldom in the envelopes.
    envelopes_hold = pooled(each[:, len(samples) :], 1)[:, 1].mean() > _HOLDING
    jumped = jumps(cells)
    return Steadiness(
        holding=bool(in_place[:, 1].mean() > _HOLDING and not jumped),
        # Errors of measurement differ from frame to frame, and a true drift does not.
        wobbling=bool(np.mean(drift[:, 1:] * drift[:, :-1]) > _WOBBLE**2),
        moving=bool(gain > (_RACING if envelopes_hold else _MOVING)),
        racing=bool(gain > _RACING or jumped),
        jumped=jumped,
        lines=lines,
        frame=size,
    )


def jumps(cells: np.ndarray) -> bool:
    """Whether the lines of (frames, traces, cells) hold for a few frames, then lie elsewhere."""
    if (count := len(cells) // _FRAMES) < 2:
        return False
    stretches = cells[: count * _FRAMES].reshape(count, _FRAMES, *cells.shape[1:]).mean(axis=1)
    scores = pooled(matches(stretches[:-1], stretches[1:], _JUMP))
    in_place = scores[:, _JUMP - 2 : _JUMP + 3].max(axis=1)
    return bool((scores.max(axis=1) > np.maximum(_RACING, 2 * in_place)).any())
