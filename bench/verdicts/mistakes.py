"""Plain faults under wrong facts or poor recording, and sound machines with lines of their own."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from scipy.signal import resample_poly

import bjax
from bench.data import data_folder
from bench.naming.sets import labelled, played_back
from bjax.datasets.simulation.machinery import MACHINERY
from bjax.datasets.simulation.random_machine import random_machine
from bjax.machine.catalogue import CATALOGUE
from bjax.machine.faults import BEARING_FAULT, DAMAGED, NORMAL, RACES_AND_ELEMENTS, STOPPED, UNKNOWN
from bjax.recordings.recording import Recording

Table = tuple[list[str], list[list[object]]]
_USUAL_RATE = 10_000  # Hz; at much less, `unknown` is the right answer
_HELD_OUT_SEED = 99  # The built-in model's machines have other seeds.


def _speed(factor: float) -> Callable[[Recording], Recording]:
    return lambda r: replace(r, speed_rpm=r.speed_rpm * factor)


def _rate(divisor: int) -> Callable[[Recording], Recording]:
    return lambda r: replace(
        r, signal=resample_poly(r.signal, 1, divisor, axis=1), fs=r.fs / divisor
    )


MISTAKES = {
    "speed in Hz": _speed(1 / 60),
    "speed x 5/6": _speed(5 / 6),
    "speed x 1.1": _speed(1.1),
    "speed x 2": _speed(2),
    "wrong bearing (NU205)": lambda r: replace(r, orders=CATALOGUE["NU205"]),
    "run-up": lambda r: played_back(r, lambda along: (2 + 2 * along) / 3),
    "0.1 s": lambda r: r.excerpt(0, round(r.fs / 10)),
    "a twentieth of the rate": _rate(20),
    "a fiftieth of the rate": _rate(50),
}


def _tally(recordings: Iterable[Recording]) -> list[int]:
    """How many are named rightly, wrongly, not placed, unknown and cleared."""
    seen = Counter()
    for recording in recordings:
        verdict = bjax.inspect(recording).verdict
        if verdict in (BEARING_FAULT, UNKNOWN, NORMAL, STOPPED):
            seen[NORMAL if verdict == STOPPED else verdict] += 1
        else:
            seen["right" if verdict == recording.label else "wrong"] += 1
    return [seen[kind] for kind in ("right", "wrong", BEARING_FAULT, UNKNOWN, NORMAL)]


def _table(title: str, rows: dict[str, list[int]]) -> Table:
    totals = np.sum(list(rows.values()), axis=0)
    overall = ["all, in per cent", *(f"{100 * n / totals.sum():.1f}" for n in totals)]
    header = [title, "right", "wrong fault", BEARING_FAULT, UNKNOWN, NORMAL]
    return header, [*([name, *row] for name, row in rows.items()), overall]


def plain_faults(rigs: Iterable[str]) -> Table:
    """Every fault of these rigs, whether or not it is named under the right facts."""
    faults = [r for rig in rigs for r in labelled(rig) if r.label != NORMAL]
    return _table("Faults, with", {name: _tally(map(f, faults)) for name, f in MISTAKES.items()})


def sound_machines(each: int = 60) -> Table:
    rng = np.random.default_rng(_HELD_OUT_SEED)

    def machine(name: str) -> Recording:
        orders = CATALOGUE[rng.choice(list(CATALOGUE))]
        while (true := random_machine(rng, orders=orders, machinery=[name])).fs < _USUAL_RATE:
            pass
        return replace(true, speed_rpm=true.speed_rpm * rng.uniform(0.98, 1.02), orders=orders)

    rows = {name: _tally(machine(name) for _ in range(each)) for name in MACHINERY}
    return _table("Sound, speed within 2%", rows)


def whole_catalogue(each: int = 4) -> Table:
    def faults(fault: str) -> Iterable[Recording]:
        for orders in CATALOGUE.values():
            for seed in range(each):
                made = bjax.simulate(fault, orders=orders, seconds=3, bearing=seed, seed=seed)
                yield replace(made, speed_rpm=made.speed_rpm * (0.97 + 0.02 * seed))

    return _table("Every catalogued bearing", {f: _tally(faults(f)) for f in RACES_AND_ELEMENTS})


def before_the_damage() -> Table:
    """IMS's bearings, all through the days on which they were sound."""
    manifest = data_folder() / "ims/manifest.csv"
    truths = [line.rsplit(",", 1)[1] for line in manifest.read_text().splitlines()[1:]]
    verdicts = [result.verdict for result in bjax.inspect_all(manifest, jobs=1)]
    sound = [v for v, truth in zip(verdicts, truths, strict=True) if truth == "healthy"]
    row = [
        len(sound),
        sum(v in DAMAGED for v in sound),
        sound.count(NORMAL),
        ", ".join(verdicts[-4:]),
    ]
    return ["IMS: sound recordings", "with a fault", NORMAL, "the stopped rig"], [row]
