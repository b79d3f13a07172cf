"""Windows of one length and speed, with the steps that several views share done once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bjax.dsp import envelope
from bjax.dsp.combs import HARMONICS, SPEED_TOLERANCE, fault_families
from bjax.dsp.spectra import Spectra
from bjax.machine.geometry import FaultOrders
from bjax.views.windows import Framing

HIGHEST_ORDER = 16  # of the order spectrum
RHYTHM_BAND = 1 / 6  # the share of the band limit that is searched when no speed is known


@dataclass
class Batch:
    """`shaft` is in Hz."""

    spectra: Spectra
    framing: Framing
    shaft: float | None
    orders: FaultOrders | None

    @cached_property
    def envelopes(self) -> envelope.Envelopes:
        families = fault_families(self.orders).values() if self.orders else ()
        top = max([HIGHEST_ORDER, *(HARMONICS[-1] * family.order for family in families)])
        highest = (self.shaft or 0) * top * (1 + 2 * SPEED_TOLERANCE)
        return envelope.demodulate(self.spectra, max(highest, RHYTHM_BAND * self.spectra.band))

    @cached_property
    def levels(self) -> np.ndarray:
        """Envelope lines over their floor, (points, bands, rows)."""
        return np.ascontiguousarray(envelope.log_levels(self.envelopes.amplitude).T)

    @cached_property
    def mean_levels(self) -> np.ndarray:
        """(points, rows)"""
        return self.levels.mean(axis=1)

    @cached_property
    def plain_envelope(self) -> np.ndarray:
        """The envelope as measured, not whitened, with mean 1: (rows, samples)."""
        squared = envelope.squared_envelope(
            self.spectra.values, envelope.BANDS[0], len(self.levels)
        )
        plain = np.sqrt(squared)
        return plain / plain.mean(axis=1, keepdims=True)

    @cached_property
    def depths(self) -> np.ndarray:
        """Log depth of modulation, (points, rows). Unlike a level, it is the same at any speed."""
        return np.log(envelope.envelope_spectrum(self.plain_envelope, len(self.levels)) + 1e-6).T
