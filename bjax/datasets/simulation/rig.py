"""A turning shaft, a structure that rings, and the kinds of force that a machine applies to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.recordings.tacho import Tacho


class Resonance(NamedTuple):
    """`share` is its frequency over the sample rate, `q` its sharpness, `gain` its height."""

    share: float
    q: float
    gain: float = 1.0


class Rig:
    """Signals of (samples,) at `fs` Hz, on a shaft that turns at `speeds_hz`, sample by sample.

    Rates are in shaft orders, and so follow the speed. Resonances stay where they are.
    """

    def __init__(self, fs: float, speeds_hz: np.ndarray, rng: np.random.Generator) -> None:
        self.fs, self.speeds_hz, self.rng, self.n = fs, speeds_hz, rng, len(speeds_hz)
        self.turns = np.cumsum(speeds_hz) / fs
        self.seconds = np.arange(self.n) / fs

    def noise(self) -> np.ndarray:
        return self.rng.standard_normal(self.n, np.float32)

    def wave(self, cycles: np.ndarray) -> np.ndarray:
        """A cosine of random phase."""
        phase = cycles + self.rng.uniform()
        return np.cos(2 * np.pi * (phase - np.floor(phase)).astype(np.float32))

    def tone(self, order: float) -> np.ndarray:
        """Of amplitude 1, or nothing if the recorder's filter would remove it."""
        return self.wave(order * self.turns) * bool(order * self.speeds_hz.max() < self.fs / 2)

    def pulses(self, cycles: np.ndarray, sharpness: float) -> np.ndarray:
        """A gain that peaks at 1 once a cycle: nearly a sine at a sharpness of 0.3, spiky at 10."""
        return np.exp(np.float32(sharpness) * (self.wave(cycles) - 1))

    def drift(self, turns: np.ndarray, memory: float) -> np.ndarray:
        """A smooth random curve of spread 1 at these angles, which forgets in `memory` turns."""
        knots = self.rng.standard_normal(int(self.turns[-1] / memory) + 3)
        return np.interp(turns / memory + self.rng.uniform(), np.arange(len(knots)), knots)

    def strikes(self, order: float, jitter: float = 0.0, wander: float = 0.0) -> np.ndarray:
        """The angles, in turns, of events at this order. Each gap strays by the share `jitter`,
        and their rate by `wander` over some ten turns, as a slipping cage's does."""
        even = np.arange(int(1.2 * order * self.turns[-1]) + 3) / order
        slips = jitter * self.rng.standard_normal(len(even)) + wander * self.drift(even, 10)
        angles = even + (np.cumsum(slips) - self.rng.uniform()) / order
        return angles[(angles > 0) & (angles < self.turns[-1])]

    def impacts(self, angles: np.ndarray, forces: np.ndarray, rattle: float = 0.0) -> np.ndarray:
        """A force at each angle. With `rattle`, each is noise, spread over so many turns."""
        places = np.minimum(np.searchsorted(self.turns, angles), self.n - 1)
        length = int(rattle * self.fs / self.speeds_hz.mean())
        if length > 1:
            delays = self.rng.gamma(3, length / 3**0.5, (len(places), min(4 * length, 24))).astype(
                int
            )
            places = np.minimum(places[:, None] + delays, self.n - 1).ravel()
            forces = (forces[:, None] * self.rng.standard_normal(delays.shape)).ravel()
        return np.bincount(places, forces, self.n).astype(np.float32)

    def path(self, resonances: Sequence[Resonance]) -> np.ndarray:
        """The structure's response to a force, at the frequencies of a real FFT."""
        shares = fft.rfftfreq(self.n).astype(np.float32)
        response = np.zeros(len(shares), np.complex64)
        for share, q, gain in resonances:
            ratio = shares / np.float32(share)
            response += float(gain / q) * ratio**2 / (1 - ratio**2 + ratio * complex(0, 1 / q))
        return response

    def ring(self, force: np.ndarray, path: np.ndarray) -> np.ndarray:
        """What a force sounds like through a path, with an RMS of 1."""
        response = fft.irfft(fft.rfft(force) * path, self.n)
        return response / (response.std() or 1.0)

    def tacho(self, pulses_per_turn: int) -> Tacho:
        angles = np.arange(1, int(self.turns[-1] * pulses_per_turn) + 1) / pulses_per_turn
        times = np.interp(angles, self.turns, self.seconds)
        return Tacho("times", times, pulses_per_turn=pulses_per_turn)
