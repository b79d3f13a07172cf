"""Every view by name, with what an analyst would call each part of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bjax.views import rhythm_views as rhythm
from bjax.views import signal_views as signal
from bjax.views.batch import Batch
from bjax.views.windows import Framing


class View(NamedTuple):
    """`compute` gives (rows, values), or None for want of speed or geometry.

    `parts` names, for each value, the part of the view that it belongs to.
    """

    compute: Callable[[Batch], np.ndarray | None]
    parts: Callable[[Framing], list[str]]


def _each(names: Iterable[str], times: int) -> list[str]:
    return [name for name in names for _ in range(times)]


def _frequencies(framing: Framing, n_values: int) -> list[str]:
    ranges = pairwise(np.linspace(0, framing.band, 9))
    return _each((f"spectrum, {low:.0f}-{high:.0f} Hz" for low, high in ranges), n_values // 8)


_LINES = _each((f"{row.replace('_', ' ')} lines" for row in rhythm.LINE_ROWS), 16)
_ORDERS = _each(
    (f"envelope, orders {a:.2g}-{b:.2g}" for a, b in pairwise(rhythm.ORDER_EDGES[::4])), 4
)

VIEWS = {
    "fault_lines": View(rhythm.fault_lines, lambda _: _LINES),
    "periodicity": View(rhythm.periodicity, lambda _: 16 * ["strongest rhythm"]),
    "order_spectrum": View(rhythm.order_spectrum, lambda _: _ORDERS),
    "impulsiveness": View(rhythm.impulsiveness, lambda _: 8 * ["impulsiveness"]),
    "spectrum": View(signal.spectrum, lambda f: 2 * _frequencies(f, signal.SPECTRUM_BINS)),
    "spectrogram": View(signal.spectrogram, lambda f: _frequencies(f, signal.SPECTROGRAM_SIDE**2)),
    "waveform": View(signal.waveform, lambda f: (f.window or 0) * ["waveform"]),
    # For telling whether a window is like the training data; no learner reads it.
    "outline": View(signal.outline, lambda f: 2 * _frequencies(f, signal.SPECTRUM_BINS)),
}
