"""The plots' curves read true, in the signal's unit."""

import numpy as np
import pytest
from scipy import signal

import bjax

FS, SHAFT_HZ = 12_000, 25.0
TIMES = np.arange(8 * FS) / FS
NOISE = np.random.default_rng(0).normal(size=len(TIMES))


def peak_of(curve):
    return curve.start + curve.step * curve.values.argmax(), curve.values.max()


@pytest.mark.parametrize("depth", [0.15, 0.5])
def test_the_envelope_spectrum_is_hilberts(depth):
    beat = np.exp(2j * np.pi * 88.3 * TIMES)
    samples = 3 * NOISE * (1 + depth * beat.real)
    traces = bjax.inspect(samples, fs=FS, rpm=60 * SHAFT_HZ).traces
    low, high = traces.bands[traces.band]
    band = signal.butter(10, [max(low, 10), high], "bandpass", fs=FS, output="sos")
    envelope = np.abs(signal.hilbert(signal.sosfilt(band, samples)))
    hz, amplitude = peak_of(traces.envelope)
    assert hz == pytest.approx(88.3, abs=0.5)
    assert amplitude == pytest.approx(2 * abs((envelope * beat).mean()), rel=0.2)
    top, roots = traces.envelopes[traces.band]
    assert top * (roots / 255) ** 2 == pytest.approx(traces.envelope.values, abs=0.005 * top)


@pytest.mark.parametrize("hz", [25.0, 25.4, 151.2])
@pytest.mark.parametrize(("unit", "derivatives"), [("m/s^2", 1), ("m/s", 0), ("m", -1)])
def test_a_tone_reads_its_velocity(hz, unit, derivatives):
    size = 0.005 * np.sqrt(2) * (2 * np.pi * hz) ** derivatives
    samples = size * (np.sin(2 * np.pi * hz * TIMES) + 1e-3 * NOISE)
    traces = bjax.inspect(samples[: 2 * FS], fs=FS, rpm=60 * SHAFT_HZ, unit=unit).traces
    assert traces.velocity_unit == "mm/s"
    assert peak_of(traces.velocity) == pytest.approx((hz, 5.0), rel=0.03)


def test_the_speed_and_the_turns_of_a_run_up():
    traces = bjax.inspect(bjax.simulate("outer", speed_rpm=(1200, 1800), pulses_per_turn=4)).traces
    assert 1500 * traces.speed.values[[2, -3]] == pytest.approx([1200, 1800], rel=0.02)
    assert (traces.waveform.end - traces.waveform.start) * SHAFT_HZ == pytest.approx(5, rel=0.05)
    assert np.all(np.diff(traces.carriers) > 0)
    assert len(traces.carriers) == len(traces.map_db.values) + 1
    assert traces.map_db.end == pytest.approx(44 * SHAFT_HZ, rel=0.02)


@pytest.mark.parametrize("samples", [np.zeros(5000), NOISE[:256]])
@pytest.mark.parametrize("stated", [{}, {"rpm": 1500, "bearing": "6205", "unit": "g"}])
def test_next_to_nothing_still_plots(samples, stated):
    traces = bjax.inspect(samples, fs=FS, **stated).traces
    assert traces.speed is None
    for curve in (traces.waveform, traces.spectrum_db, traces.velocity, traces.envelope):
        assert len(curve.values) > 1
        assert np.isfinite(curve.values).all()
