"""Simulated bearing vibration. It proves that code runs, never that it is accurate."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bjax.datasets.simulation.defects import Defect, defect_force
from bjax.datasets.simulation.machinery import MACHINERY
from bjax.datasets.simulation.random_machine import slipped
from bjax.datasets.simulation.rig import Resonance, Rig
from bjax.errors import InputError
from bjax.machine.faults import FAULTS, INNER, NORMAL, OUTER, ROLLING_ELEMENT, STOPPED
from bjax.machine.geometry import FaultOrders
from bjax.recordings.recording import Recording

CONDITIONS = (NORMAL, INNER, OUTER, ROLLING_ELEMENT)
NINE_BALLS = FaultOrders.from_dimensions(9, 7.94, 39.04)
_TONE_ORDERS = (1, 2, 3, 23)  # the shaft's, and a gear's
_NOISE_G = 0.1  # about what a sound motor gives
_SENSOR_NOISE_G = 0.001


def simulate(
    fault: str = NORMAL,
    *,
    speed_rpm: float | Sequence[float] = 1500.0,
    orders: FaultOrders = NINE_BALLS,
    fs: float = 12_000.0,
    seconds: float = 4.0,
    severity: float = 1.0,
    machinery: Sequence[str] = (),
    sharpness: float = 10.0,
    pulses_per_turn: int | None = None,
    bearing: int = 0,
    seed: int = 0,
) -> Recording:
    """Shaft and gear tones, noise, and for a fault a train of impacts that ring two resonances.

    Args:
        fault: `normal`, `inner`, `outer`, `rolling_element`, `cage`, or `stopped` for a machine
            that stands while the mains buzz.
        speed_rpm: One speed, or several that are passed at equal intervals, as `(600, 1800)` for
            a run-up. The recording then states their mean. Resonances do not move.
        orders: The bearing's fault orders.
        fs: The sample rate in Hz.
        seconds: The length.
        severity: The impacts' RMS over the noise's.
        machinery: Sound parts that are as loud as the noise: any of `vanes`, `gears`, `pistons`,
            `engine`, `belt`, `inverter`, `mains`, `looseness` and `knocks`.
        sharpness: About the resonances' Q.
        pulses_per_turn: Adds a tacho with so many pulses.
        bearing: Draws the resonances, tones and slip.
        seed: Draws the rest.

    Returns:
        A recording in g, labelled with `fault`.
    """
    for given, known in (([fault], (NORMAL, *FAULTS, STOPPED)), (machinery, tuple(MACHINERY))):
        if strangers := set(given) - set(known):
            raise InputError(f"cannot simulate {min(strangers)!r}; choose from {', '.join(known)}")
    build = np.random.default_rng([1, bearing])
    stops, n = np.atleast_1d(speed_rpm), round(seconds * fs)
    speeds = np.interp(np.linspace(0, len(stops) - 1, n), np.arange(len(stops)), stops)
    rig = Rig(fs, speeds / 60, np.random.default_rng([2, bearing, seed]))
    shares = np.array([0.13, 0.28]) * build.uniform(0.85, 1.15, 2)
    qs = sharpness / build.uniform(0.6, 1.4, 2)
    path = rig.path([Resonance(share, q, q) for share, q in zip(shares, qs, strict=True)])

    signal = 0.7 * (rig.noise() + rig.ring(rig.noise(), path))
    for order in _TONE_ORDERS:
        signal += build.uniform(0.2, 0.8) * rig.tone(order)
    if fault in FAULTS:
        slipping = slipped(orders, *build.uniform(0.99, 1.01, 2))
        signal += severity * rig.ring(defect_force(rig, fault, slipping, Defect(1.1)), path)
    for name in machinery:
        signal += MACHINERY[name](rig, path)
    signal *= _NOISE_G * np.clip(speeds / (0.2 * speeds.max()), 0, 1)
    if fault == STOPPED:
        signal = _SENSOR_NOISE_G * (rig.noise() + 0.5 * MACHINERY["mains"](rig, np.ones(1)))
    mean_rpm = round(float(speeds.mean()), 6)
    return Recording(
        (signal + _SENSOR_NOISE_G * rig.noise()).astype(np.float32),
        fs,
        path=f"simulated/{fault}_{bearing}_{mean_rpm:g}rpm",
        label=fault,
        speed_rpm=mean_rpm,
        orders=orders,
        bearing_id=f"simulated_{bearing}",
        operating_condition=f"{mean_rpm:g}rpm",
        unit="g",
        tacho=rig.tacho(pulses_per_turn) if pulses_per_turn else None,
    )


def simulated_recordings(
    faults: Sequence[str] = CONDITIONS,
    *,
    bearings: int = 3,
    speeds_rpm: Sequence[float] = (1200.0, 1800.0),
    fs: float = 12_000.0,
    seconds: float = 3.0,
    seed: int = 0,
) -> list[Recording]:
    """A small labelled survey, for trying things out.

    Args:
        faults: The classes, as `simulate` takes them.
        bearings: How many of each class, each with its own severity and resonances.
        speeds_rpm: Every bearing is recorded at each.
        fs: The sample rate in Hz.
        seconds: The length of a recording.
        seed: Draws the severities and the noise.
    """
    rng = np.random.default_rng(seed)
    return [
        simulate(
            fault,
            speed_rpm=speed,
            fs=fs,
            seconds=seconds,
            severity=severity,
            bearing=number * bearings + bearing,
            seed=int(rng.integers(2**31)),
        )
        for number, fault in enumerate(faults)
        for bearing, severity in enumerate(rng.uniform(0.5, 1.5, bearings))
        for speed in speeds_rpm
    ]
