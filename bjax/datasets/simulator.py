"""Simulated bearing vibration. It proves that code runs, never that it is accurate."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bjax.machine.geometry import FaultOrders
from bjax.recordings.recording import Recording

CONDITIONS = ("normal", "inner", "outer", "rolling_element")
NINE_BALLS = FaultOrders.from_dimensions(9, 7.94, 39.04)


def simulate(
    fault: str = "normal",
    *,
    speed_rpm: float = 1500.0,
    orders: FaultOrders = NINE_BALLS,
    fs: float = 12_000.0,
    seconds: float = 4.0,
    severity: float = 1.0,
    bearing: int = 0,
    seed: int = 0,
) -> Recording:
    """Shaft and gear tones, noise, and for a fault a train of impacts that ring two resonances.

    `fault` is normal, inner, outer, rolling_element or cage. `severity` is the impacts' RMS over
    the noise's. `bearing` draws the resonances, tones and slip; `seed` draws the rest.
    """
    build = np.random.default_rng([1, bearing])
    rng = np.random.default_rng([2, bearing, seed])
    n = round(seconds * fs)
    shaft = speed_rpm / 60
    frequency = np.fft.rfftfreq(n, 1 / fs)
    resonances = fs * np.array([[0.13], [0.28]]) * build.uniform(0.85, 1.15, (2, 1))
    ratio = frequency / resonances
    path = (ratio**2 / (1 - ratio**2 + 2j * build.uniform(0.03, 0.07, (2, 1)) * ratio)).sum(axis=0)

    def ringing(force: np.ndarray) -> np.ndarray:
        response = np.fft.irfft(np.fft.rfft(force) * path, n)
        return response / (response.std() or 1.0)

    signal = 0.7 * (rng.standard_normal(n) + ringing(rng.standard_normal(n)))
    for tone in shaft * np.array([1, 2, 3, 23]):
        phase = tone * np.arange(n) / fs + rng.uniform()
        signal += build.uniform(0.2, 0.8) * np.sin(2 * np.pi * phase) * (tone < fs / 2)
    if fault != "normal":
        # A defect that moves through the load zone is struck hard only while it is inside.
        order, load_zone_order = {
            "outer": (orders.bpfo, 0.0),
            "inner": (orders.bpfi, 1.0),
            "rolling_element": (2 * orders.bsf, orders.ftf),
            "cage": (orders.ftf, 0.0),
        }[fault]
        rate = order * shaft * build.uniform(0.99, 1.01)
        gaps = (1 + 0.01 * rng.standard_normal(int(rate * seconds * 1.1) + 2)) / rate
        times = np.cumsum(gaps) - rng.uniform() * gaps[0]
        times = times[times < (n - 1) / fs]
        load = np.maximum(0.4 + 0.6 * np.cos(2 * np.pi * load_zone_order * shaft * times), 0.1)
        force = load * rng.uniform(0.8, 1.2, len(times))
        signal += severity * ringing(np.bincount(np.rint(times * fs).astype(int), force, n))
    return Recording(
        (0.1 * signal).astype(np.float32),
        fs,
        path=f"simulated/{fault}_{bearing}_{speed_rpm:g}rpm",
        label=fault,
        speed_rpm=speed_rpm,
        orders=orders,
        bearing_id=f"simulated_{bearing}",
        operating_condition=f"{speed_rpm:g}rpm",
        unit="g",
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
    """`bearings` bearings of each class, each with its own severity, recorded at every speed."""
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
