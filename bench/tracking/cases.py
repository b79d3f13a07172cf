"""Recordings whose speed changes in a known way."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import bjax
from bench.naming.sets import labelled, played_back
from bjax.datasets.simulation.machinery import MACHINERY
from bjax.datasets.simulator import CONDITIONS
from bjax.recordings.recording import Recording
from bjax.recordings.tacho import Tacho

SECONDS = 4
#: The speed over its mean, from the start (0) to the end (1).
PROFILES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "steady": np.ones_like,
    "wander": lambda u: 1 + 0.05 * np.sin(4 * np.pi * u),
    "ramp": lambda u: 0.85 + 0.3 * u,
    "run-up": lambda u: 2 / 3 + 2 / 3 * u,
}
PLAYED_SETS = ("CWRU drive end", "HIT", "UESTC")
SIMULATED = "Simulated"
_MACHINES = 96


class Case(NamedTuple):
    """`recording` states its mean speed; `tacho` gives a pulse at each turn of the true one."""

    recording: Recording
    tacho: Tacho
    mean_rpm: float

    @property
    def with_tacho(self) -> Recording:
        return replace(self.recording, tacho=self.tacho)


def cases(name: str, profile: str) -> Iterator[Case]:
    """Of one of PLAYED_SETS, or of SIMULATED."""
    if name == SIMULATED:
        return (_simulated(number, profile) for number in range(_MACHINES))
    return (played(recording, profile) for recording in labelled(name))


def played(whole: Recording, profile: str) -> Case:
    """The first seconds at a changing rate, which moves the resonances too.

    No rig published its speed more finely than a nameplate does. So the true mean is what `inspect`
    finds in the whole steady recording.
    """
    start, rpm = played_back(whole, PROFILES[profile]), bjax.inspect(whole).speed_rpm
    n = start.n_samples
    turns = np.cumsum(PROFILES[profile](np.linspace(0, 1, n))) / whole.fs * rpm / 60
    pulses = np.interp(np.arange(1, turns[-1]), turns, np.arange(n) / whole.fs)
    return Case(start, Tacho("times", pulses, pulses_per_turn=1), rpm)


def _simulated(number: int, profile: str) -> Case:
    """Resonances stay put. Half the machines have vanes, gears, the mains' buzz or the like."""
    rng = np.random.default_rng(number)
    rpm = rng.uniform(700, 3000)
    recording = bjax.simulate(
        CONDITIONS[number % len(CONDITIONS)],
        speed_rpm=rpm * PROFILES[profile](np.linspace(0, 1, 201)),
        seconds=SECONDS,
        severity=rng.uniform(0.5, 1.5),
        machinery=rng.choice(list(MACHINERY), rng.integers(2)).tolist(),
        sharpness=rng.uniform(3, 30),
        pulses_per_turn=1,
        bearing=1000 + number,
    )
    return Case(replace(recording, tacho=None), recording.tacho, rpm)
