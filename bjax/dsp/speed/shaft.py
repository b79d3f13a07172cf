"""The shaft's true rate, from the raw spectrum and the envelope together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bjax.dsp.modulation_map import ModulationMap, Spectrum
from bjax.dsp.spectra import peaks
from bjax.dsp.speed.motion import Motion, Source
from bjax.recordings.recording import Recording

_TOLERANCE = 0.06  # A nameplate speed is up to this far from the true one.
_USUAL_ERROR = 0.03
_HIGHEST_ORDER = 12
_CLEAR_DB = 9.0  # Noise passes it in one bin of 250.


@dataclass(frozen=True)
class Shaft:
    """`hz` is the mean running speed, if there is one. It is `confirmed` if a tacho or the signal
    shows it to a fraction of a per cent. `remarks` are reason codes."""

    hz: float | None
    source: Source
    confirmed: bool = False
    remarks: tuple[str, ...] = ()


def find_shaft(
    recording: Recording,
    motion: Motion,
    spectra: Sequence[Spectrum],
    maps: Sequence[ModulationMap],
) -> Shaft:
    """From each channel's spectrum and map, which are at the mean speed."""
    if motion.shaft_hz:
        return Shaft(motion.shaft_hz, "tacho", confirmed=True)
    if not recording.speed_rpm:
        return Shaft(None, "stated")
    stated = recording.speed_rpm / 60
    curves = [(s.db, s.step) for s in spectra] + [(m.wide_db, m.step) for m in maps]
    found = [
        (peaks(db[: int(_HIGHEST_ORDER * stated / step)], _CLEAR_DB), step) for db, step in curves
    ]
    hz = np.concatenate([places * step for (places, _), step in found])
    heights = np.concatenate([db for (_, db), _ in found]) - _CLEAR_DB + 3
    errors = np.linspace(-_TOLERANCE, _TOLERANCE, 481)
    speeds = stated * (1 + errors[:, None])
    orders = np.maximum(np.rint(hz / speeds), 1)
    misfit = (hz - orders * speeds) / (0.2 * spectra[0].step + 3e-4 * hz)
    votes = np.exp(-(misfit**2) / 2) * heights / np.sqrt(orders)
    # Many bearings have a fault line near a higher harmonic, so those only refine.
    anchored = (votes * (orders <= 2)).sum(axis=1) > 1.5
    if not anchored.any():
        return Shaft(stated, "stated")
    scores = votes.sum(axis=1) * anchored * np.exp(-((errors / _USUAL_ERROR) ** 2) / 8)
    return Shaft(float(speeds[scores.argmax(), 0]), "signal", confirmed=True)
