"""Rebuilds the built-in model from the simulator: `python -m bjax.training.builtin`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bjax.datasets.simulation.random_machine import random_geometry, random_machine, slipped
from bjax.dsp.measurement import measure
from bjax.machine.faults import CAGE, INNER, NORMAL, OUTER, RACES_AND_ELEMENTS, ROLLING_ELEMENT
from bjax.machine.geometry import FaultOrders, fault_families
from bjax.model.builtin import (
    CLASSES,
    ECHO,
    FAINTEST,
    PATH,
    SOUND,
    cascade_input,
    packed,
    scan_input,
)
from bjax.parallel import map_anywhere
from bjax.storage.archive import write_archive
from bjax.storage.sections import nest
from bjax.views.families import Setting, as_rows, describe_families
from forest_numba import CascadeForestClassifier

MACHINES = 30_000
# Trees, and the fewest rows that a node splits. They keep the file under 3 MB.
_SCAN, _CASCADE = (30, 600), (60, 600)
# How often the speed is stated exactly, as on a nameplate, wrongly, and not at all.
_SPEEDS_STATED = (0.35, 0.35, 0.06, 0.24)
_WRONG_BEARING, _ESTIMATED = 0.14, 0.2  # so that a line's place is never all that counts
_STATES = {NORMAL: 0.3, OUTER: 0.25, INNER: 0.25, ROLLING_ELEMENT: 0.16, CAGE: 0.04}
_WRONG_SPEEDS = (0.5, 5 / 6, 0.9, 1.1, 1.2, 2.0)  # other pole counts, other mains, a guess


class Examples(NamedTuple):
    """(families, values) rows, their numbers in CLASSES, and each one's machine and scan."""

    rows: np.ndarray
    classes: np.ndarray
    machines: np.ndarray
    scans: np.ndarray


def simulated_examples(machines: range, jobs: int = -1) -> Examples:
    """The families of so many machines, each stated as well or as badly as a plant would."""
    parts = [
        part
        for some in map_anywhere(_of_machine, machines, jobs=jobs, processes=True)
        for part in some
    ]
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _of_machine(number: int) -> list[Examples]:
    rng = np.random.default_rng([3, number])
    fault = str(rng.choice(list(_STATES), p=list(_STATES.values())))
    true = random_machine(rng, fault)
    assert true.speed_rpm
    assert true.orders
    speeds = [rng.normal(1, 0.002), rng.normal(1, 0.018), rng.choice(_WRONG_SPEEDS), 0]
    stated_rpm = true.speed_rpm * rng.choice(speeds, p=_SPEEDS_STATED)
    stated = _as_stated(true.orders, fault, rng)
    orders = stated if rng.uniform() < 0.5 else None  # A bearing helps to find the speed.
    measured = measure(replace(true, speed_rpm=stated_rpm or None, orders=orders))

    [spectrum], [found], shaft = measured.spectra, measured.maps, measured.shaft
    bearing = _estimates(stated) if rng.uniform() < _ESTIMATED else (stated,)
    examples = []
    for geometries in (bearing, ()) if shaft.hz else ((),):
        setting = Setting(shaft.hz, shaft.confirmed, geometries)
        families, columns = describe_families(spectrum, found, setting)
        turn = true.speed_rpm / 60 / found.step
        classes = _classes(fault, true.orders, families.points / turn, 1.5 / turn)
        kept = (columns["margin"] > FAINTEST) & (classes >= 0)
        numbers = (np.full(kept.sum(), n) for n in (number, 2 * number + bool(geometries)))
        examples.append(Examples(as_rows(columns)[kept], classes[kept], *numbers))
    return examples


def _as_stated(true: FaultOrders, fault: str, rng: np.random.Generator) -> FaultOrders:
    """Most loaded bearings keep within 0.2% of their ideal rates; a damaged element slips more."""
    if rng.uniform() < _WRONG_BEARING:
        return random_geometry(rng)
    slip = rng.choice([0.002, 0.01], p=[0.6, 0.4]) * (3 if fault == ROLLING_ELEMENT else 1)
    return slipped(true, *rng.normal(1, slip, 2))


def _estimates(orders: FaultOrders) -> tuple[FaultOrders, ...]:
    """What a designation alone allows: an element more or less, a little larger or smaller."""
    count, ratio = round(orders.bpfo + orders.bpfi), 1 - 2 * orders.ftf
    return tuple(
        FaultOrders.from_dimensions(count + more, ratio * size, 1.0)
        for more in (-1, 0, 1)
        for size in (0.93, 1.0, 1.07)
    )


def _classes(fault: str, true: FaultOrders, orders: np.ndarray, reach: float) -> np.ndarray:
    """What made the families at these true orders. `reach` is the map's precision, in orders.

    A sound part's faint lines are -1, to be left out: only their level parts them from damage.
    """

    def near(lines: Sequence[float] | np.ndarray, share: float) -> np.ndarray:
        within = np.maximum(reach, share * np.asarray(lines))
        return (np.abs(orders[:, None] - lines) < within).any(axis=1)

    classes = np.full(len(orders), CLASSES.index(SOUND))
    families = fault_families(true)
    marks = near([families[kind].order for kind in RACES_AND_ELEMENTS], 0.004)
    classes[marks & ~near(np.arange(1, 60) / 2, 0.001)] = -1
    if fault == NORMAL:
        return classes
    line, spacing = families[fault]
    multiples = line * np.array([1 / 3, 1 / 2, 1, 2, 3, 4, 5, 6])[:, None]
    echoes = np.abs(multiples + spacing * np.arange(-3, 4) * (multiples >= line)).ravel()
    classes[near(echoes, 0.002)] = CLASSES.index(ECHO)
    # A damaged element's broad hump and the cage's lines are all its own signs.
    is_element = fault == ROLLING_ELEMENT
    own = near([line, spacing, 2 * spacing], 0.02) if is_element else near([line], 0.004)
    classes[own] = CLASSES.index(fault)
    return classes


def fit_deep_forest(examples: Examples, jobs: int = -1) -> dict[str, np.ndarray]:
    """The arrays of both stages. The cascade learns from class vectors of unseen machines."""

    def fit(rows: np.ndarray, trees: int, fewest_rows: int) -> CascadeForestClassifier:
        return CascadeForestClassifier(
            trees,
            n_random_forests=1,
            n_completely_random_forests=0,
            max_layers=1,
            min_samples_split=fewest_rows,
            random_state=0,
            n_jobs=jobs,
        ).fit(rows, examples.classes, groups=examples.machines)

    rows = scan_input(examples.rows)
    scan = fit(rows, *_SCAN)
    cascade = fit(cascade_input(rows, scan.oof_proba_, examples.scans), *_CASCADE)
    return nest(scan=packed(scan.cascade_), cascade=packed(cascade.cascade_))


if __name__ == "__main__":
    write_archive(
        PATH, {"machines": MACHINES}, fit_deep_forest(simulated_examples(range(MACHINES)))
    )
