"""What sound machines add: vanes, gears, pistons, inverters, looseness and knocks.

Each takes a rig and the path to the sensor, draws its own make, and gives (samples,) with an RMS of
about 1.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from bjax.datasets.simulation.rig import Rig
from bjax.machine.parts import MAINS_HZ


def spread(rng: np.random.Generator, low: float, high: float) -> float:
    """A draw that is even in the logarithm."""
    return float(low * (high / low) ** rng.uniform())


def _harmonics(rig: Rig, order: float, count: int) -> np.ndarray:
    return np.sum(
        [rig.tone(h * order) * spread(rig.rng, 0.2, 1) / h for h in range(1, count + 1)], 0
    )


def _by_the_shaft(rig: Rig, deepest: float) -> np.ndarray:
    return 1 + deepest * rig.rng.uniform() ** 2 * rig.tone(1)


def vanes(rig: Rig, path: np.ndarray) -> np.ndarray:
    """A pump or a fan: tones at the vane-pass rate, and flow noise that pulses at it."""
    count = rig.rng.choice([2, 3, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 14, 16])
    gain = rig.pulses(count * rig.turns, spread(rig.rng, 0.15, 8)) * _by_the_shaft(rig, 0.6)
    tones = _harmonics(rig, count, 3) * spread(rig.rng, 0.005, 2)
    return rig.ring(gain * rig.noise(), path) + tones


def pistons(rig: Rig, path: np.ndarray) -> np.ndarray:
    """A reciprocating pump or compressor: unequal valve impacts, locked to the shaft."""
    return _cylinders(rig, path, rig.rng.choice([1, 2, 3, 3, 4, 5, 6, 7, 9]), turns=1)


def engine(rig: Rig, path: np.ndarray) -> np.ndarray:
    """A four-stroke engine, whose cycle is two turns."""
    return _cylinders(rig, path, rig.rng.choice([1, 3, 4, 4, 5, 6, 6, 8, 12]), turns=2)


def _cylinders(rig: Rig, path: np.ndarray, count: int, turns: int) -> np.ndarray:
    rng, order = rig.rng, count / turns
    angles = rig.strikes(order)
    unequal = np.resize(np.exp(spread(rng, 0.005, 0.5) * rng.standard_normal(count)), len(angles))
    forces = unequal * np.exp(spread(rng, 0.01, 0.3) * rng.standard_normal(len(angles)))
    if rng.uniform() < 0.4:  # Each valve closes too.
        closing = angles + rng.uniform(0.1, 0.6) / order
        angles, forces = np.r_[angles, closing], np.r_[forces, forces * rng.uniform(0.3, 1)]
    angles = angles + spread(rng, 2e-4, 4e-3) * rng.standard_normal(len(angles))
    blows = rig.impacts(angles, forces, spread(rng, 3e-4, 0.2) / order)
    tones = _harmonics(rig, order, 3) + 0.2 * _harmonics(rig, 1 / turns, 4)
    return rig.ring(blows, path) + tones * spread(rng, 0.003, 1.5)


def gears(rig: Rig, path: np.ndarray) -> np.ndarray:
    """A mesh that both its shafts modulate, at times with a damaged tooth."""
    rng = rig.rng
    teeth = int(rng.integers(11, 60))
    other = teeth / int(rng.integers(teeth // 2 + 6, 5 * teeth))
    gain = np.ones(rig.n, np.float32)
    for order in (1, other, other * rng.uniform(0.2, 0.8))[: rng.integers(2, 4)]:
        gain += spread(rng, 0.1, 2) * rig.pulses(order * rig.turns, spread(rng, 0.5, 60))
    rubbing = rig.pulses(teeth * rig.turns, spread(rng, 0.1, 3)) * rig.noise()
    tones = gain / gain.mean() * _harmonics(rig, teeth, 4) + 0.3 * _harmonics(rig, other, 2)
    return rig.ring(gain * rubbing, path) + tones * spread(rng, 0.3, 3)


def belt(rig: Rig, path: np.ndarray) -> np.ndarray:
    """A belt's seam slaps each pulley, at a rate well below the shaft's."""
    rng, order = rig.rng, spread(rig.rng, 0.15, 0.7)
    slaps = sum(
        rig.pulses(order * rig.turns, spread(rng, 2, 100)) * rng.uniform() for _ in range(2)
    )
    tones = _harmonics(rig, order, 4) * spread(rng, 0.02, 1)
    return rig.ring(((0.2 + slaps) * rig.noise()).astype(np.float32), path) + tones


def inverter(rig: Rig, path: np.ndarray) -> np.ndarray:
    """Hiss and switching tones that pulse at twice the supply's rate, just above a whole order."""
    rng = rig.rng
    supply = rng.choice([1, 2, 2, 2, 3, 3, 4]) / (1 - rng.uniform(0.003, 0.045))
    cycles = 2 * supply * rig.turns
    gain = rig.pulses(cycles, spread(rng, 0.15, 5)) * _by_the_shaft(rig, 0.4)
    gain *= rig.pulses(3 * cycles, spread(rng, 0.01, 1))
    switching = gain * rig.wave(rng.uniform(0.1, 0.42) * rig.fs * rig.seconds)
    hum = _harmonics(rig, 2 * supply, 2) * spread(rng, 0.02, 1)
    return rig.ring(gain * rig.noise(), path) + switching * spread(rng, 0.03, 3) + hum


def mains(rig: Rig, path: np.ndarray) -> np.ndarray:
    """Buzz at twice the mains frequency, whether or not the shaft turns."""
    cycles = rig.rng.choice(MAINS_HZ) * rig.rng.uniform(0.999, 1.001) * rig.seconds
    gain = rig.pulses(rig.rng.choice([1, 2, 2, 2, 2, 6]) * cycles, spread(rig.rng, 0.15, 10))
    hum = (rig.wave(cycles) + rig.wave(2 * cycles)) * spread(rig.rng, 0.02, 1)
    return rig.ring(gain * rig.noise(), path) + hum


def looseness(rig: Rig, path: np.ndarray) -> np.ndarray:
    """A rub or a loose fit: a few bursts at set angles of each turn."""
    rng = rig.rng
    gain = sum(rig.pulses(rig.turns, spread(rng, 1, 60)) * rng.uniform(0.3, 1) for _ in range(3))
    gain = gain * np.exp(spread(rng, 0.05, 0.7) * rig.drift(rig.turns, spread(rng, 0.5, 5)))
    tones = _harmonics(rig, 1, 6) * spread(rng, 0.1, 2)
    return rig.ring((gain * rig.noise()).astype(np.float32), path) + tones


def knocks(rig: Rig, path: np.ndarray) -> np.ndarray:
    """Impacts at no steady rate, as from cavitation or the process."""
    count = 1 + int(rig.turns[-1] * spread(rig.rng, 0.01, 5))
    angles = rig.rng.uniform(0, rig.turns[-1], count)
    blows = rig.impacts(angles, rig.rng.lognormal(0, 0.6, count), spread(rig.rng, 0.001, 0.05))
    return rig.ring(blows, path) * min(1.0, (count / rig.turns[-1]) ** 0.5)


MACHINERY: dict[str, Callable[[Rig, np.ndarray], np.ndarray]] = {
    source.__name__: source
    for source in (vanes, pistons, engine, gears, belt, inverter, mains, looseness, knocks)
}
