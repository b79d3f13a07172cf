"""The forces of a damaged bearing."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bjax.datasets.simulation.rig import Rig
from bjax.machine.faults import INNER, ROLLING_ELEMENT
from bjax.machine.geometry import FaultOrders, fault_families


class Defect(NamedTuple):
    """How a defect is struck.

    Args:
        load_zone: How much softer the blows are outside the load zone, from 0 to over 1, where
            they cease. An inner race's defect and an element's pass through it.
        wobble: The same for a load that turns with the shaft, or with the cage, over any defect.
        scatter: The spread of the blows' natural logarithm.
        lapses: The same for slow changes, as when a ball turns its defect out of the track.
        jitter, wander, rattle: As for `Rig.strikes` and `Rig.impacts`, but `rattle` is a share of
            the gap between blows.
        second_race: An element's blow on the inner race over that on the outer.
    """

    load_zone: float = 0.75
    wobble: tuple[float, float] = (0.0, 0.0)
    scatter: float = 0.1
    lapses: float = 0.0
    jitter: float = 0.01
    wander: float = 0.0
    rattle: float = 0.0
    second_race: float = 1.0


def defect_force(rig: Rig, fault: str, orders: FaultOrders, defect: Defect) -> np.ndarray:
    """(samples,), in no particular unit."""
    order = fault_families(orders)[fault].order
    angles = rig.strikes(order, defect.jitter, defect.wander)

    def load(rate: float, depth: float) -> np.ndarray:
        return np.maximum(1 - depth * (1 - rig.wave(rate * angles)) / 2, 0)

    forces = load(1, defect.wobble[0]) * load(orders.ftf, defect.wobble[1])
    if fault == INNER:
        forces *= load(1, defect.load_zone)
    if fault == ROLLING_ELEMENT:
        forces *= load(orders.ftf, defect.load_zone)
        forces[::2] *= defect.second_race
    spread = defect.scatter * rig.rng.standard_normal(len(angles))
    forces = forces * np.exp(spread + defect.lapses * rig.drift(angles, rig.rng.uniform(1, 8)))
    return rig.impacts(angles, forces, defect.rattle / order)
