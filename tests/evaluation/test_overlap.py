from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import bjax
from bjax.evaluation.overlap import shared_signals

OTHERS = [bjax.simulate(fault, seconds=1, seed=1) for fault in ("normal", "outer", "inner")]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2), st.integers(0, 11_000), st.sampled_from([1, -3, 9810]), st.booleans())
def test_a_stretch_is_found_wherever_it_lies_and_however_it_was_saved(source, start, gain, rounded):
    stretch = OTHERS[source].signal[0, start : start + 1000] * gain + 5
    if rounded:
        stretch = np.round(stretch / np.ptp(stretch) * 4096)
    noise = np.random.default_rng(start).normal(size=(2, 3000))
    noise[1, 700:1700] = stretch
    assert list(shared_signals([bjax.Recording(noise, 12_000)], OTHERS)) == [(0, source)]


def test_other_recordings_of_the_machine_and_neighbouring_stretches_are_not():
    again = [bjax.simulate(fault, seconds=1, seed=2) for fault in ("normal", "outer", "inner")]
    flat = replace(OTHERS[0], signal=np.zeros(5000))
    assert not list(shared_signals([*again, flat], [*OTHERS, flat]))
    assert not list(shared_signals([OTHERS[1].excerpt(0, 6000)], [OTHERS[1].excerpt(6000, 12_000)]))
