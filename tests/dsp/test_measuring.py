from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bjax import simulate
from bjax.dsp.families import strongest_families
from bjax.dsp.levels import velocity_rms
from bjax.dsp.measurement import measure
from bjax.dsp.modulation import band_tree
from bjax.machine.zones import velocity_zone

SOUND = simulate()
TIME = np.arange(SOUND.n_samples) / SOUND.fs
NOISE = np.random.default_rng(0).normal(size=len(TIME))


def level_at(found, hz):
    return found.best_db[round(hz / found.step) - 1 :][:3].max()


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(st.floats(40, 200), st.floats(0.15, 0.3))
def test_the_map_reads_the_rate_and_the_depth_of_modulation(hz, depth):
    modulated = NOISE * np.sqrt(1 + depth * np.cos(2 * np.pi * hz * TIME))
    [found] = measure(replace(SOUND, signal=modulated)).maps
    assert found.depth[0].argmax() * found.step == pytest.approx(hz, abs=found.step)
    assert found.depth[0].max() == pytest.approx(0.65 * depth, rel=0.3)
    assert strongest_families(found, 25).points[0] * found.step == pytest.approx(hz, rel=0.015)


def test_the_map_uses_the_whole_of_a_long_recording():
    long = simulate(seconds=40)
    long.signal[:, 26 * 12_000 : 30 * 12_000] = simulate("outer", severity=3).signal
    [found] = measure(long).maps
    assert level_at(found, 25 * SOUND.orders.bpfo) > 14


def test_two_tones_do_not_pass_for_modulation():
    beating = NOISE + 30 * (np.sin(2 * np.pi * 2000.3 * TIME) + np.sin(2 * np.pi * 2089.9 * TIME))
    [found] = measure(replace(SOUND, signal=beating)).maps
    assert level_at(found, 89.6) < 11


def test_the_spectrum_keeps_the_signals_unit():
    [spectrum] = measure(replace(SOUND, signal=NOISE + 5 * np.sin(2 * np.pi * 333 * TIME))).spectra
    assert spectrum.rms(320, 345) == pytest.approx(5 / np.sqrt(2), rel=0.03)
    assert spectrum.rms(3000, 6000) == pytest.approx(np.sqrt(0.5), rel=0.03)


@given(st.integers(32, 10**6), st.integers(16, 5000))
def test_bands_stay_inside_the_spectrum(n_bins, narrowest):
    whole, *rest = band_tree(n_bins, narrowest)
    assert whole == (0, n_bins)
    assert all(
        start >= 0 and start + width <= n_bins and width >= narrowest for start, width in rest
    )


@pytest.mark.parametrize(
    ("hz", "seconds", "shaft", "gain"),
    [
        (25, 4, 25, 1),
        (25, 0.1, 25, 1),
        (8, 4, 8, 1),
        (10, 4, 25, 0.707),
        (1000, 1, 25, 0.707),
        (5, 4, 25, 0.124),
    ],
)
@pytest.mark.parametrize("phase", [0, 1])
def test_velocity_has_the_standards_edges(hz, seconds, shaft, gain, phase):
    wave = np.sqrt(2) * np.sin(2 * np.pi * hz * TIME[: round(seconds * 12_000)] + phase)
    for samples, unit in ((5 * wave, "mm/s"), (0.005 * 2 * np.pi * hz * wave + 9.81, "m/s^2")):
        assert velocity_rms(samples, 12_000, unit, shaft) == pytest.approx(5 * gain, rel=0.05)


def test_zones():
    assert [velocity_zone(v, "medium-rigid") for v in (1.3, 1.4, 2.9, 4.6)] == list("ABCD")
