"""Finding recordings that hold the same stretch of signal, wherever in them it lies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d

from bjax.recordings.recording import Recording

# A landmark is the steepest step among this many samples, whatever the gain, offset or sign.
_SPAN = 25
# So many distances between landmarks make a key: about 40 bits, from about 250 samples.
_GAPS = 10
_SAME_CORRELATION = 0.999  # Rounding to 8 bits stays above it, and another recording does not.
_MOST_CHECKED = 8  # A shared stretch gives a run of equal keys, so the first few settle it.


def shared_signals(
    suspects: Sequence[Recording], others: Sequence[Recording]
) -> Iterator[tuple[int, int]]:
    """(suspect, other), for each of `suspects` that shares a stretch with one of `others`.

    A stretch of some 1,000 samples is enough, in any channel, rescaled or rounded.
    """
    channels = [(number, samples) for number, r in enumerate(others) for samples in r.signal]
    marks = [_landmarks(samples) for _, samples in channels]
    keys, starts, _ = np.concatenate(marks, axis=1)
    channel_of = np.repeat(np.arange(len(marks)), [mark.shape[1] for mark in marks])
    order = np.argsort(keys)
    ordered = keys[order]

    def source_of(samples: np.ndarray) -> int | None:
        own = _landmarks(samples)
        places = np.minimum(np.searchsorted(ordered, own[0]), len(ordered) - 1)
        for hit in np.flatnonzero(ordered[places] == own[0])[:_MOST_CHECKED]:
            match, (_, start, stop) = order[places[hit]], own[:, hit]
            number, theirs = channels[channel_of[match]]
            pair = samples[start:stop], theirs[starts[match] :][: stop - start]
            if len(pair[0]) == len(pair[1]) and abs(np.corrcoef(pair)[0, 1]) > _SAME_CORRELATION:
                return number
        return None

    for number, suspect in enumerate(suspects if len(keys) else ()):
        sources = (source for source in map(source_of, suspect.signal) if source is not None)
        if (source := next(sources, None)) is not None:
            yield number, source


def _landmarks(samples: np.ndarray) -> np.ndarray:
    """(3, stretches): the key of each stretch, its first sample and its last."""
    steps = np.abs(np.diff(samples))
    at = np.flatnonzero((steps == maximum_filter1d(steps, _SPAN)) & (steps > 0))
    at = at[np.diff(at, prepend=-_SPAN) > _SPAN // 2]  # Of equal steps, the first.
    if len(at) <= _GAPS:
        return np.zeros((3, 0), np.int64)
    factors = np.random.default_rng(0).integers(2**62, size=_GAPS)
    return np.array([sliding_window_view(np.diff(at), _GAPS) @ factors, at[:-_GAPS], at[_GAPS:]])
