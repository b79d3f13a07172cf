"""Each compiled step of the analysis beside a naive version of it."""

import numpy as np
import pytest
from scipy import fft, stats

import bjax
from bjax.dsp import stretches
from bjax.dsp.curves import Curves
from bjax.dsp.envelopes import resample_by_angle
from bjax.dsp.families import _WEIGHTS, HARMONICS, _best_combs, _maxima
from bjax.dsp.levels import overall_levels
from bjax.dsp.modulation import Demodulation, band_tree, demodulate, whiten
from bjax.dsp.modulation_map import map_modulation
from bjax.dsp.spectra import hann_power, local_median, median, power
from bjax.dsp.speed import shifts
from bjax.dsp.speed.motion import follow_shaft
from bjax.dsp.speed.refinement import _with_lines
from bjax.dsp.speed.traces import BINS, floor_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise_spectra(rng, *shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(np.complex64)


def test_power_is_the_squared_magnitude_in_any_layout(rng):
    values = noise_spectra(rng, 3, 5, 41)
    for some in (values, values[..., 3:20], values.T, values[0, 0, ::-2]):
        np.testing.assert_allclose(power(some), np.abs(some) ** 2, rtol=1e-6)


@pytest.mark.parametrize(("length", "width"), [(1, 4), (7, 1), (64, 64), (100, 7), (131, 32)])
def test_the_floor_joins_the_medians_of_blocks(rng, length, width):
    values = rng.random((2, 3, length), np.float32)
    floor, width = local_median(values, width), min(width, length)
    starts = np.arange(length // width) * width
    for at in np.ndindex(2, 3):
        medians = [sorted(values[at][start : start + width])[width // 2] for start in starts]
        expected = np.interp(np.arange(length), starts + (width + 1) // 2, medians)
        np.testing.assert_allclose(floor[at], expected, atol=1e-6)


@pytest.mark.parametrize("count", [1, 4, 7])
def test_the_median_is_numpys(rng, count):
    values = rng.random((count, 3))
    np.testing.assert_array_equal(median(values), np.median(values, axis=0))


@pytest.mark.parametrize("gain", [1e-200, 1, 1e200])
def test_overall_levels_hold_at_any_gain(rng, gain):
    samples = rng.standard_t(5, 70_001) + 100
    levels = overall_levels(gain * samples)
    assert levels["rms"] / gain == pytest.approx(samples.std())
    assert levels["kurtosis"] == pytest.approx(stats.kurtosis(samples, fisher=False))


def test_the_three_taps_are_a_hann_window(rng):
    frames = rng.normal(size=(2, 200))
    expected = np.abs(np.fft.rfft(frames * np.hanning(201)[:-1])) ** 2 * 8 / 3
    found = hann_power(np.fft.rfft(frames).astype(np.complex64))
    np.testing.assert_allclose(found[:, 1:-1], expected[:, 1:-1], rtol=1e-4)


def test_whitening_cuts_tones_and_their_skirts(rng):
    tone = 300 * np.sin(np.arange(4000) * 0.7)
    values = np.fft.rfft(rng.normal(size=(2, 4000)) + tone).astype(np.complex64)
    magnitude, windowed = np.abs(values), np.sqrt(hann_power(values))
    floor = local_median(windowed, 64)
    gain = np.minimum(2 * floor / magnitude, 1) / local_median(floor, 2001 // 16)
    gain *= np.minimum(np.maximum(2 * windowed, 3 * floor) / magnitude, 1)
    np.testing.assert_allclose(whiten(values, Demodulation()), values * gain, rtol=1e-5)


@pytest.mark.parametrize("speed_rpm", [1500, (1200, 1800)])
def test_threads_do_not_change_a_map(speed_rpm):
    recording = bjax.simulate("outer", seconds=25, speed_rpm=speed_rpm, pulses_per_turn=1)
    given = recording.signal[0], recording.fs, follow_shaft(recording), 25, 1100
    (spectrum, found), (shared_spectrum, shared) = (map_modulation(*given, jobs) for jobs in (1, 3))
    np.testing.assert_array_equal(shared_spectrum.power, spectrum.power)
    np.testing.assert_array_equal(shared.depth, found.depth)


def naive_envelope_spectrum(band, n_points, constants):
    kept = min(n_points // 2 + 1, len(band))
    squared = np.abs(np.fft.ifft(band.astype(complex), fft.next_fast_len(len(band) + kept, True)))
    squared **= 2
    edge = int(constants.edge_share * len(squared))
    inside = squared[edge : len(squared) - edge] / squared[edge : len(squared) - edge].mean()
    logs = np.log(inside + constants.log_offset)
    lines = np.fft.rfft(np.pad(logs - logs.mean(), edge))[: kept + 1] * 2 / len(inside)
    points = np.column_stack([np.abs(lines[:-1]) ** 2, np.abs(np.diff(lines)) ** 2 / 2]).ravel()
    return np.pad(points, (0, n_points))[:n_points], np.mean(inside**2)


@pytest.mark.parametrize(("n_bins", "n_points"), [(16, 8), (700, 301), (1001, 2002)])
def test_demodulation_matches_one_band_at_a_time(rng, n_bins, n_points):
    values, constants = noise_spectra(rng, 3, n_bins), Demodulation()
    bands = band_tree(n_bins, max(n_bins // 8, 4))
    found = demodulate(values, bands, n_points, constants)
    for row, whitened in enumerate(whiten(values, constants)):
        for number, (start, width) in enumerate(bands):
            band = whitened[start : start + width]
            points, kurtosis = naive_envelope_spectrum(band, n_points, constants)
            np.testing.assert_allclose(found.power[row, number], points, rtol=1e-3, atol=1e-7)
            assert found.kurtosis[row, number] == pytest.approx(kurtosis, rel=1e-5)
    [total] = demodulate(values, bands, n_points, constants, summed=True).power
    np.testing.assert_allclose(total, found.power.sum(axis=0), rtol=1e-5)


def test_envelopes_by_angle_are_means_over_equal_steps(rng):
    envelopes, steps = rng.random((2, 3, 50), np.float32), np.sort(rng.random((2, 9)))
    found = envelopes.copy()
    resample_by_angle(found, steps)
    for row, knots in enumerate(steps):
        edges = 50 * np.interp(np.linspace(0, 8, 51), np.arange(9), knots)
        shares = np.diff(np.clip(edges[:, None] - np.arange(50), 0, 1), axis=0)
        expected = envelopes[row] @ shares.T / np.diff(edges)
        np.testing.assert_allclose(found[row], expected, rtol=1e-5)


def test_combs_read_nothing_past_the_end(rng):
    db, tried = rng.random((3, 100), np.float32), rng.uniform(1, 120, (40, 5))
    places = np.rint(tried[..., None] * HARMONICS).astype(int)
    expected = np.pad(db, ((0, 0), (0, 700)))[:, places] @ _WEIGHTS
    scores, which = _best_combs(db, tried)
    np.testing.assert_allclose(scores, expected.max(axis=2), rtol=1e-6)
    np.testing.assert_array_equal(which, expected.argmax(axis=2))


@pytest.mark.parametrize("reach", [1, 3])
def test_a_maximum_is_the_first_of_its_equals(rng, reach):
    values = rng.integers(0, 5, 300)
    padded = np.pad(values, reach)
    expected = [at for at in range(300) if padded[at : at + 2 * reach + 1].argmax() == reach]
    assert _maxima(values, reach).tolist() == expected


def test_a_line_is_read_at_the_highest_of_three_points(rng):
    curves = Curves(rng.random((3, 50), np.float32), np.array([2, 0, 2, 1]))
    places = rng.uniform(-60, 60, (4, 200))
    for row, wanted, levels in zip(curves.rows, places, curves(places), strict=True):
        points = np.rint(np.abs(wanted)).astype(int)
        curve = curves.values[row]
        assert list(levels) == [curve[max(p - 1, 0) : p + 2].max() if p < 50 else 0 for p in points]
    assert not curves(np.tile([np.nan, np.inf, -1e300], (4, 1))).any()


def test_the_best_sidebands_show_on_both_sides_of_two_harmonics(rng):
    curves = Curves(rng.random((2, 300), np.float32), np.array([1, 0, 1]))
    at, spacings = np.array([[40.3], [90.0], [140.9]]), rng.uniform(2, 60, (3, 30))
    pairs = [np.minimum(curves(h * at - spacings), curves(h * at + spacings)) for h in (1, 2)]
    expected = np.mean(pairs, axis=0) * (spacings > 8)
    best, levels = curves.best_sidebands(at, spacings)
    np.testing.assert_allclose(levels, expected.max(axis=1), rtol=1e-6)
    np.testing.assert_array_equal(best[:, 0], spacings[range(3), expected.argmax(axis=1)])


def test_log_spectra_skip_only_the_zeros_of_their_weights(rng):
    spectra = noise_spectra(rng, 3, 5, BINS)
    levels = np.log(power(spectra) / floor_of(power(spectra)) + shifts._LOG_OFFSET)
    expected = levels.swapaxes(0, 1) @ shifts._cell_weights(BINS)[0].T
    np.testing.assert_allclose(shifts.log_spectra(spectra), expected, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_stretch_is_centred_and_scaled(rng, dtype):
    frame, out = (100 + rng.normal(size=1001)).astype(dtype), np.empty(1001, np.float32)
    stretches._centre(frame, 4.0, out)
    np.testing.assert_allclose(out, (frame - frame.mean(dtype=float)) / 4, atol=1e-5)


def test_a_speed_is_refined_by_the_lines_that_fit_and_have_strength():
    orders, errors = np.arange(1.0, 5), np.array([0.02, 0.03, 0.02, 0.02])
    lines, strengths = np.array([25.05, 50.04, 80.0, 100.0]), np.array([1.0, 1, 1, 0])
    weights = 1 / np.array([0.5, 0.02, 0.015]) ** 2
    expected = np.average([25, 25.05, 25.02], weights=weights), weights.sum() ** -0.5
    found = _with_lines(25.0, 0.5, orders, np.arange(4), lines, errors, strengths)
    assert found == pytest.approx(expected)
