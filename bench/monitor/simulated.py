"""What must raise no alarm, and what must, on simulated machines with daily readings."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
from scipy import signal

import bjax
from bjax.datasets.plant import FIRST_DAY, Machine

HEADER = ["history", "readings", "alarms raised", "in alarm", "on watch", "first alarm, day"]
MACHINES, DAYS = 4, 250
CHANGE = 100  # the day on which something happens


def through(recording, gain=1.0, loose=False):
    """As another sensor would give it, or a loose one, which resonates at 700 Hz."""
    samples = gain * recording.signal
    if loose:
        samples = signal.lfilter(
            *signal.bilinear([1], [4400**-2, 0.2 / 4400, 1], recording.fs), samples
        )
    return replace(recording, signal=samples)


def other_simulator(machine, day, rng):
    """Its levels do not follow the speed, and its tones stay as loud."""
    made = bjax.simulate(
        speed_rpm=rng.uniform(900, 1800), seconds=1, bearing=machine.make, seed=day
    )
    return replace(made, machine=machine.name, point="DE", timestamp=FIRST_DAY + timedelta(day))


def late(day):
    return day >= CHANGE


#: Each gives a machine's recording on a day.
SOUND = {
    "steady": lambda m, day, rng: m.record(day),
    "load 50 to 150%, anew each day": lambda m, day, rng: m.record(day, load=rng.uniform(0.5, 1.5)),
    "load doubles for good": lambda m, day, rng: m.record(day, load=1 + late(day)),
    "load halves for 100 days": lambda m, day, rng: m.record(day, load=1 - 0.5 * (50 < day < 150)),
    "load creeps from 50 to 200%": lambda m, day, rng: m.record(day, load=0.5 * 4 ** (day / DAYS)),
    "600 to 1,800 rpm, anew each day": lambda m, day, rng: m.record(
        day, rpm=rng.uniform(600, 1800)
    ),
    "speed doubles for good": lambda m, day, rng: m.record(day, rpm=900 * (1 + late(day))),
    "speed creeps from 1,000 to 1,750 rpm": lambda m, day, rng: m.record(day, rpm=1000 + 3 * day),
    "900 to 1,800 rpm, `bjax.simulate`": other_simulator,
    "a knock in one reading of five": lambda m, day, rng: m.record(day, knock=rng.uniform() < 0.2),
    "stopped three days in ten": lambda m, day, rng: m.record(day, stopped=day % 10 < 3),
    "a sensor of ten times the gain": lambda m, day, rng: through(m.record(day), 10 ** late(day)),
    "a loose sensor for 20 days": lambda m, day, rng: through(
        m.record(day), loose=0 <= day - CHANGE < 20
    ),
}
DAMAGED = {
    "a sudden fault": lambda m, day, rng: m.record(day, severity=1.5 * late(day)),
    "a fault that takes 150 days to match the noise": lambda m, day, rng: m.record(
        day, severity=max(0, day - CHANGE) / 150
    ),
    "the same, at 600 to 1,800 rpm": lambda m, day, rng: m.record(
        day, severity=max(0, day - CHANGE) / 150, rpm=rng.uniform(600, 1800)
    ),
}


def statuses(story, make):
    machine, rng = Machine(f"machine {make}", make), np.random.default_rng(make)
    history = bjax.monitor([story(machine, day, rng) for day in range(DAYS)])
    return [result.status for result in history]


def rows():
    for title, story in (SOUND | DAMAGED).items():
        runs = [statuses(story, make) for make in range(MACHINES)]
        raised = sum(a != b == "alarm" for run in runs for a, b in pairwise(["", *run]))
        counts = [sum(run.count(status) for run in runs) for status in ("alarm", "watch")]
        first = ", ".join(str(run.index("alarm")) for run in runs if "alarm" in run)
        yield [title, MACHINES * DAYS, raised, *counts, first]
