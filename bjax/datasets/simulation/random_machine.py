"""A machine drawn at random: any bearing, structure and machinery, sound or damaged."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.fft import next_fast_len

from bjax.datasets.simulation.defects import Defect, defect_force
from bjax.datasets.simulation.machinery import MACHINERY, spread
from bjax.datasets.simulation.rig import Resonance, Rig
from bjax.machine.faults import CAGE, INNER, NORMAL, OUTER, RACES_AND_ELEMENTS, ROLLING_ELEMENT
from bjax.machine.geometry import FaultOrders
from bjax.recordings.recording import Recording

_MOST_SAMPLES = 80_000  # so that a machine takes some ten milliseconds
# Sound bearings have small marks too. Real ones in service show blows below this severity.
_LEAST_DAMAGE = 0.4
_MARKED = 0.3  # the share of races and elements that have one
#: The share of machines that have each source.
_HOW_COMMON = {
    "vanes": 0.25,
    "pistons": 0.12,
    "engine": 0.09,
    "gears": 0.2,
    "belt": 0.12,
    "inverter": 0.18,
    "mains": 0.15,
    "looseness": 0.25,
    "knocks": 0.12,
}


def random_geometry(rng: np.random.Generator) -> FaultOrders:
    """Six in ten are deep-groove ball bearings, whose balls fill about 0.6 of the pitch circle."""
    if rng.uniform() < 0.6:
        elements, fill = rng.choice([7, 8, 8, 8, 9, 9, 9, 10, 11]), rng.uniform(0.55, 0.66)
    else:
        elements, fill = round(spread(rng, 10.5, 25)), rng.uniform(0.6, 0.88)
    angle = rng.uniform(8, 40) * (elements > 11 and rng.uniform() < 0.5)
    return FaultOrders.from_dimensions(int(elements), fill * np.pi / elements, 1.0, angle)


def slipped(orders: FaultOrders, cage: float, spin: float) -> FaultOrders:
    """With the cage and the elements at these multiples of their ideal rates."""
    outer = orders.bpfo * cage
    return FaultOrders(
        outer, orders.bpfo + orders.bpfi - outer, orders.bsf * spin, orders.ftf * cage
    )


def random_machine(
    rng: np.random.Generator,
    fault: str = NORMAL,
    *,
    orders: FaultOrders | None = None,
    machinery: Sequence[str] | None = None,
    severity: float | None = None,
) -> Recording:
    """A recording with its true speed and its true orders, slip included.

    What is not given is drawn. `severity` is the defect's power over the rest's in its best part
    of the spectrum, as an amplitude.
    """
    shaft = spread(rng, 8, 60) if rng.uniform() < 0.85 else spread(rng, 1, 200)
    orders = slipped(orders or random_geometry(rng), *rng.normal(1, (0.006, 0.008)))
    samples_a_turn = max(spread(rng, 90, 2400), 10 * orders.bpfi)
    turns = max(min(spread(rng, 16, 300), _MOST_SAMPLES / samples_a_turn), 16)
    rig = _rig(rng, shaft, samples_a_turn, turns)
    structure = [
        Resonance(spread(rng, 0.02, 0.45), spread(rng, 2, 50), spread(rng, 0.2, 1))
        for _ in range(rng.integers(2, 6))
    ]
    responses = [rig.path([resonance]) for resonance in structure]

    def path() -> np.ndarray:
        """Each source excites the same resonances, in its own proportions."""
        return np.sum([r * spread(rng, 0.05, 1) for r in responses], axis=0)

    signal = _sound_bearing(rig, orders, path(), path())
    if machinery is None:
        machinery = [name for name, share in _HOW_COMMON.items() if rng.uniform() < share]
    for name in machinery:
        signal += spread(rng, 0.25, 4) * MACHINERY[name](rig, path())
    # A finer map shows fainter blows, and those are still damage.
    least = _LEAST_DAMAGE * (samples_a_turn / 700) ** -0.2
    marks = [(kind, least * spread(rng, 0.4, 0.95)) for kind in RACES_AND_ELEMENTS]
    marks = [mark for mark in marks if rng.uniform() < _MARKED and mark[0] != fault]
    if fault != NORMAL:
        marks.append((fault, severity or least * 1.15 * 40 ** rng.uniform() ** 1.3))
    for kind, strength in marks:
        force = defect_force(rig, kind, orders, _random_defect(rng, kind))
        blows = rig.ring(force, path())
        if kind == fault and rng.uniform() < 0.6:  # A large defect also shakes the whole housing.
            low = Resonance(spread(rng, 3, 30) / samples_a_turn, spread(rng, 1, 5))
            blows += spread(rng, 0.03, 0.7) * rig.ring(force, rig.path([low]))
        signal += blows * strength / _best_ratio(blows, signal)
    if rng.uniform() < 0.5:
        signal += spread(rng, 0.1, 1.5) * rig.ring(_once_a_turn(rig), path())
    loudness = spread(rng, 0.05, 3)
    for order, chance in ((1, 0.85), (2, 0.6), (3, 0.5), (4, 0.3), (spread(rng, 1.5, 90), 0.5)):
        if rng.uniform() < chance:
            signal += rig.tone(order) * loudness * spread(rng, 0.03, 1)
    signal += rig.noise() * signal.std() * spread(rng, 0.002, 0.05)
    return Recording(signal, rig.fs, "simulated", label=fault, speed_rpm=60 * shaft, orders=orders)


def _rig(rng: np.random.Generator, shaft: float, samples_a_turn: float, turns: float) -> Rig:
    n = next_fast_len(int(turns * samples_a_turn), real=True)
    knots = rng.standard_normal(int(turns / 20) + 2) * spread(rng, 1e-4, 3e-3)
    wander = np.interp(np.linspace(0, len(knots) - 1, n), np.arange(len(knots)), knots)
    return Rig(shaft * samples_a_turn, shaft * (1 + wander - wander.mean()), rng)


def _sound_bearing(rig: Rig, orders: FaultOrders, path: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Rolling noise. The shaft modulates it, and so, faintly, do the passing elements."""
    rng = rig.rng

    def modulated(*rates: tuple[float, float, float]) -> np.ndarray:
        gain = np.ones(rig.n, np.float32)
        for order, deepest, sharpest in rates:
            depth = deepest * rng.uniform() ** 2
            gain *= 1 + depth * rig.pulses(order * rig.turns, spread(rng, 0.5, sharpest))
        return gain * rig.noise()

    shaft = modulated((1, 0.8, 10), (2, 0.5, 3))
    shaft *= np.exp(spread(rng, 0.005, 0.25) * rig.drift(rig.turns, spread(rng, 1, 10)))
    rolling = modulated((orders.bpfo, 0.5, 2), (orders.bpfi, 0.25, 2), (orders.ftf, 0.6, 20))
    floor = rig.noise() * spread(rng, 0.05, 3)
    return rig.ring(shaft, path) + spread(rng, 0.2, 1.5) * rig.ring(rolling, own) + floor


def _once_a_turn(rig: Rig) -> np.ndarray:
    """A force that repeats with every turn, and so is a forest of the shaft's harmonics."""
    pattern = rig.rng.standard_normal(int(rig.fs / rig.speeds_hz.mean()))
    return pattern[(rig.turns % 1 * len(pattern)).astype(int)].astype(np.float32)


def _random_defect(rng: np.random.Generator, fault: str) -> Defect:
    """A ball spins about a wandering axis, so its defect is struck only now and then."""
    erratic = fault in (ROLLING_ELEMENT, CAGE) and rng.uniform() < 0.6
    loose = {OUTER: 0.5, INNER: 0.1}.get(fault, 0.2)
    return Defect(
        load_zone=spread(rng, 0.25, 3),
        wobble=(spread(rng, 0.1, 1.3) * (rng.uniform() < loose), spread(rng, 0.02, 0.6)),
        scatter=spread(rng, 0.05, 0.6) * (1 + erratic),
        lapses=rng.uniform(0.4, 1.5) if erratic else spread(rng, 0.03, 0.7),
        jitter=spread(rng, 0.01, 0.12) if erratic else spread(rng, 0.001, 0.03),
        wander=spread(rng, 2e-4, 0.015 if erratic else 0.003),
        rattle=spread(rng, 0.002, 0.35),
        second_race=rng.uniform(0.4, 1),
    )


def _best_ratio(defect: np.ndarray, rest: np.ndarray) -> float:
    """The defect's amplitude over the rest's floor, in its best sixth of the spectrum."""
    powers = np.abs(np.fft.rfft([defect, rest])) ** 2
    blocks = powers[:, : powers.shape[1] // 48 * 48].reshape(2, 48, -1)
    levels = np.array([blocks[0].mean(axis=1), np.median(blocks[1], axis=1) / np.log(2)])
    ratios = np.convolve(np.log1p(levels[0] / levels[1]), np.ones(8) / 8, "valid")
    return float(np.sqrt(np.expm1(ratios.max())))
