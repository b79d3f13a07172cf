"""The signals on which released models are pinned, made by arithmetic that nothing can alter."""

import numpy as np

from bjax import FaultOrders, Recording

ORDERS = FaultOrders(3.5848, 5.4152, 2.3567, 0.3983)


def _noise(count, stream):
    """Uniform in -1 to 1, by the SplitMix64 hash of each sample's number."""
    x = (np.arange(count, dtype=np.uint64) + np.uint64(stream << 32)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return (x >> np.uint64(11)) / 2.0**52 - 1


def probe(fs, seconds, rpm, order, channels=1, *, impacts=2.0, tone=0.7, stream=0, **facts):
    """Noise, a tone, and impacts `order` times a turn that ring another resonance a channel."""
    time = np.arange(round(fs * seconds)) / fs
    since_impact = time % (60 / rpm / order)
    signal = [
        _noise(len(time), 8 * stream + channel)
        + tone * np.sin(2 * np.pi * 431 * time)
        + impacts * np.exp(-900 * since_impact) * np.sin((9000 + 7000 * channel) * since_impact)
        for channel in range(channels)
    ]
    return Recording(np.array(signal), fs, **{"speed_rpm": rpm, "orders": ORDERS} | facts)


def probes(channels):
    """By name: several speeds, rates and lengths, with and without speed and geometry."""
    dropout = probe(12_000, 3, 1500, 5.4, channels, impacts=9)
    dropout.signal[:, 12_000:24_000] = probe(12_000, 1, 1, 1, channels, impacts=0, tone=0).signal
    return {
        "outer": probe(12_000, 2.04, 1500, 3.6, channels),
        "slow": probe(12_000, 3.3, 300, 5.4, channels),
        "fast": probe(12_000, 0.7, 9000, 4.7, channels, impacts=5),
        "high rate": probe(51_200, 1.1, 1800, 5.5, channels),
        "low rate": probe(8000, 1.5, 900, 3.5, channels),
        "faint": probe(12_000, 1, 1200, 3.6, channels, impacts=0.9),
        "no geometry": probe(12_000, 1, 1500, 3.6, channels, orders=None),
        "no speed": probe(12_000, 1.5, 1500, 5.4, channels, speed_rpm=None),
        "short": probe(12_000, 0.05, 1500, 3.6, channels),
        "noise": probe(12_000, 1, 1500, 3.6, channels, impacts=0, tone=0),
        "tone": probe(12_000, 1, 1500, 3.6, channels, impacts=0, tone=300),
        "dropout": dropout,
    }
