"""Every view by name, with what an analyst would call each part of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bjax.views import envelope_views as envelope
from bjax.views import shaft_views as shaft
from bjax.views import signal_views as signal
from bjax.views.batch import Batch
from bjax.views.windows import Framing

#: For telling whether a window is like the training data; no learner reads it.
COARSE_SPECTRUM = "coarse_spectrum"


class View(NamedTuple):
    """`compute` gives (rows, values), or None for want of a speed, a geometry or a unit.

    `parts` names, for each value, the part of the view that it belongs to. Only a view that
    `follows_shaft` is worth measuring the speed for.
    """

    compute: Callable[[Batch], np.ndarray | None]
    parts: Callable[[Framing], list[str]]
    follows_shaft: bool = False


def _each(names: Iterable[str], times: int) -> list[str]:
    return [name for name in names for _ in range(times)]


def _frequencies(framing: Framing, n_values: int) -> list[str]:
    ranges = pairwise(np.linspace(0, framing.band, 9))
    return _each((f"spectrum, {low:.0f}-{high:.0f} Hz" for low, high in ranges), n_values // 8)


def _two_curves(framing: Framing) -> list[str]:
    return 2 * _frequencies(framing, signal.SPECTRUM_BINS)


_LINES = _each((f"{row.replace('_', ' ')} lines" for row in envelope.LINE_ROWS), 16)
_ORDERS = _each(
    (f"envelope, orders {a:.2g}-{b:.2g}" for a, b in pairwise(shaft.ORDER_EDGES[::4])), 4
)

VIEWS = {
    "fault_lines": View(envelope.fault_lines, lambda _: _LINES, True),
    "periodicity": View(envelope.periodicity, lambda _: 16 * ["strongest modulation"], True),
    "order_spectrum": View(shaft.order_spectrum, lambda _: _ORDERS, True),
    "shaft_harmonics": View(shaft.shaft_harmonics, lambda _: 8 * ["shaft harmonics"], True),
    "levels": View(shaft.levels, lambda _: 8 * ["levels at the shaft's harmonics"], True),
    "impulsiveness": View(envelope.impulsiveness, lambda _: 8 * ["impulsiveness"]),
    "spectrum": View(signal.spectrum, _two_curves),
    "spectrogram": View(signal.spectrogram, lambda f: _frequencies(f, signal.SPECTROGRAM_SIDE**2)),
    "waveform": View(signal.waveform, lambda f: (f.window or 0) * ["waveform"]),
    COARSE_SPECTRUM: View(signal.coarse_spectrum, _two_curves),
}
