"""A simulated plant with a history. It shows how monitoring behaves, not how accurate it is."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from bjax.datasets.simulation.defects import Defect, defect_force
from bjax.datasets.simulation.machinery import knocks
from bjax.datasets.simulation.rig import Resonance, Rig
from bjax.datasets.simulator import NINE_BALLS
from bjax.errors import InputError
from bjax.machine.faults import INNER, OUTER
from bjax.recordings.recording import Recording
from bjax.storage.atomic import write_atomically

POINTS = ("DE", "NDE")
FS, FIRST_DAY = 12_000, datetime(2025, 3, 1, 2)
_RATED_RPM = 1480.0
_NOISE_G, _SENSOR_NOISE_G = 0.1, 0.001  # as `simulate` has them
_HEARD = 0.4  # of the amplitude of the other end's damage
_DAY_TO_DAY = 0.04  # the spread of each source's level, as temperature and mounting make it


@dataclass(frozen=True)
class Machine:
    """A geared pump or fan with a 6205 at each end. `make` draws its resonances and tones."""

    name: str
    make: int = 0

    def record(
        self,
        day: int,
        point: str = "DE",
        *,
        rpm: float = _RATED_RPM,
        load: float = 1.0,
        fault: str = OUTER,
        severity: float = 0.0,
        unbalance: float = 1.0,
        knock: bool = False,
        stopped: bool = False,
    ) -> Recording:
        """One second in g. The damage is at the DE, with `severity` its RMS over the noise's.

        `load` and `unbalance` are over the usual. The mesh and the flow follow the load, the
        bearings' noise its square root, and the shaft's tones not at all.
        """
        end = POINTS.index(point)
        build, rng = (np.random.default_rng([3, self.make, end, *more]) for more in ([], [day + 1]))
        rig = Rig(FS, np.full(FS, rpm / 60 * rng.uniform(0.997, 1.003)), rng)
        shares, qs = np.array([0.14, 0.3]) * build.uniform(0.85, 1.15, 2), build.uniform(7, 16, 2)
        path = rig.path([Resonance(share, q, q) for share, q in zip(shares, qs, strict=True)])
        speed, vanes, teeth = rpm / _RATED_RPM, 5 + self.make % 4, 23 + 6 * (self.make % 3)
        flow = rig.ring(rig.noise(), rig.path([Resonance(0.03, 1.5)]))
        sources = [
            0.7 * speed**1.5 * load**0.5 * (rig.noise() + rig.ring(rig.noise(), path)),
            0.4 * speed**2 * load * flow * (1 + 0.3 * rig.tone(vanes)),
            build.uniform(0.2, 0.4) * speed**2 * (unbalance * rig.tone(1) + 0.5 * rig.tone(2)),
            build.uniform(0.3, 0.9) * speed**2 * load * (rig.tone(vanes) + rig.tone(teeth)),
        ]
        if severity:
            blows = rig.ring(defect_force(rig, fault, NINE_BALLS, Defect(1.1)), path)
            sources.append(severity * speed**1.5 * _HEARD**end * blows)
        signal = rng.lognormal(0, _DAY_TO_DAY, len(sources)) @ sources
        if knock:
            signal += 30 * knocks(rig, path) * np.exp(-(((rig.seconds - 0.5) / 0.1) ** 8))
            signal += 3 * rig.ring(rig.impacts(rig.turns[[FS // 2]], np.ones(1)), path)
        return Recording(
            (_NOISE_G * signal * (not stopped) + _SENSOR_NOISE_G * rig.noise()).astype(np.float32),
            FS,
            speed_rpm=rpm,
            orders=NINE_BALLS,
            unit="g",
            machine=self.name,
            point=point,
            timestamp=FIRST_DAY + timedelta(days=day),
        )


def _from(start: float, done: float) -> float:
    """0 until the share `start` of the history is done, then rising to 1."""
    return max(0, done - start) / (1 - start)


#: For each machine, the keywords of `Machine.record` on a day, given the share of days done.
_STORIES: dict[str, Callable[[int, float], dict[str, Any]]] = {
    "pump 1": lambda day, done: {"severity": 2.5 * _from(0.55, done) ** 1.5},
    "pump 2": lambda day, done: {"load": 1 + 0.4 * (day % 7 < 2), "knock": day == 11},
    "fan": lambda day, done: {"rpm": (1480, 1180)[day % 2], "unbalance": 1 + 4 * _from(0.6, done)},
    "mixer": lambda day, done: {"rpm": 985, "fault": INNER, "severity": 1.5 * (done == 1)},
    "spare pump": lambda day, done: {"stopped": done > 0.8},
}


def simulate_plant(folder: str | os.PathLike[str], days: int = 30) -> Path:
    """Write daily recordings of five machines, to try `monitor` on.

    `pump 1` grows an outer race fault that its other end hears, `fan` runs at two speeds and goes
    out of balance, `mixer` is damaged on the last day, `pump 2` only changes its load and is
    knocked once, and `spare pump` stops.

    Args:
        folder: Gets `machine/point/time.npy` and `manifest.csv`. It must be new or empty.
        days: How many, from 1 March 2025. Each takes half a megabyte.

    Returns:
        The manifest's path.
    """
    folder = Path(folder)
    if days < 2:
        raise InputError(f"a history has at least 2 days, not {days}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not an empty folder; choose another name")
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(
        ["path", "machine", "point", "timestamp", "fs", "speed_rpm", "unit", "bearing_model"]
    )
    for make, (name, story) in enumerate(_STORIES.items()):
        for day, point in ((day, point) for day in range(days) for point in POINTS):
            made = Machine(name, make).record(day, point, **story(day, day / (days - 1)))
            path = f"{name}/{point}/{made.timestamp:%Y-%m-%d_%H%M}.npy"
            with write_atomically(folder / path) as file:
                np.save(file, made.signal[0])
            rows.writerow([path, name, point, made.timestamp, FS, made.speed_rpm, "g", "6205"])
    with write_atomically(folder / "manifest.csv") as file:
        file.write(text.getvalue().encode())
    return folder / "manifest.csv"
