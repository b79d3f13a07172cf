"""A night's files of a large plant, on a store with a year of daily readings, beside `inspect`."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import bjax
from bench.speed.__main__ import beside, command
from bjax.datasets.plant import FS, POINTS, Machine
from bjax.monitoring.store import Store

HEADER = ["command", "s", "peak MB"]
DAYS, MAKES = 365, 4
FAILING = 25  # One machine in so many has had a fault for a month.
OPTIONS = [f"--fs={FS}", "--rpm=1480", "--bearing=6205", "--unit=g", "--json"]


def record(make, day, point):
    severity = max(0, day - DAYS + 30) / 20 * (make == 0)
    return Machine(f"make {make}", make).record(day, point, severity=severity)


def make_of(machine):
    return 0 if machine % FAILING == 0 else 1 + machine % (MAKES - 1)


def fill(path, machines):
    """A few machines' years are measured and judged. The rest are copies, added day by day."""
    for make in range(MAKES):
        year = [record(make, day, point) for day in range(DAYS) for point in POINTS]
        bjax.monitor(
            [replace(r, path=f"plant/machine 0000/{r.timestamp:%F}.npy") for r in year], store=path
        )
    store = Store(path)
    with store.writing():
        store.run("CREATE TEMP TABLE copies (copy INTEGER PRIMARY KEY, original INTEGER)")
        store.run("CREATE INDEX temp.originals ON copies (original)")
        originals = {place[:2]: number for number, place in store.places().items()}
        for machine, point in ((m, p) for m in range(machines) for p in POINTS):
            names = (f"machine{machine}", point.lower(), f"machine {machine}", point)
            row = "NULL, ?, ?, ?, ?, 'manifest', 1, NULL, 'ok', 'ok'"
            copy = store.run(f"INSERT INTO points VALUES ({row})", *names).lastrowid
            store.run(
                "INSERT INTO copies VALUES (?, ?)",
                copy,
                originals[f"make {make_of(machine)}", point],
            )
        join = "JOIN copies ON point = original"
        store.run(f"INSERT INTO trackers SELECT copy, state FROM trackers {join}")
        store.run("PRAGMA cache_size = -400000")
        columns = "time, timestamp, time_source, path, signal, judgement, indicators"
        for (time,) in store.run("SELECT DISTINCT time FROM readings ORDER BY time").fetchall():
            day = "FROM copies CROSS JOIN readings ON point = original AND time = ?"
            store.run(f"INSERT INTO readings SELECT NULL, copy, {columns} {day}", time)
        store.run("INSERT INTO files SELECT randomblob(12), randomblob(12), id FROM readings")
        store.run("DELETE FROM points WHERE id IN (SELECT original FROM copies)")


def write_night(folder, machines):
    made = {(make, p): record(make, DAYS, p) for make in range(MAKES) for p in POINTS}
    for machine, point in ((m, p) for m in range(machines) for p in POINTS):
        recording = made[make_of(machine), point]
        path = folder / f"machine {machine}" / point / f"{recording.timestamp:%F_%H%M}.npy"
        path.parent.mkdir(parents=True)
        np.save(path, recording.signal[0])


def rows(points):
    with tempfile.TemporaryDirectory() as temporary:
        store, night = Path(temporary, "plant.db"), Path(temporary, "plant")
        fill(store, points // len(POINTS))
        write_night(night, points // len(POINTS))
        size = f"{points:,} points, {store.stat().st_size / 1e9:.1f} GB"
        alone = command(f"inspect, {points:,} files of 1 s", "inspect", night, *OPTIONS)
        words = ["monitor", night, "--store", store, *OPTIONS]
        timed = [
            alone,
            beside(command(f"monitor, the same, on a year of {size}", *words), float(alone[1])),
            command("the same night given again", *words),
            command(
                "no input, with the page",
                "monitor",
                "--store",
                store,
                "--report",
                night / "page.html",
            ),
        ]
        yield from ([title, took, peak] for title, took, _, peak in timed)
