"""Format 1's views. Each gives (rows, values), NaN for want of speed or geometry."""

from __future__ import annotations

import numpy as np
from scipy import fft

from bjax.model.format1.signals import (
    FEWEST_SAMPLES,
    HIGHEST_ORDER,
    SEARCHED_BAND,
    SLIP,
    Windows,
    power,
)

BINS = 48
SPECTROGRAM_SIDE = 32
_HARMONICS = np.arange(1, 5)
_WEIGHTS = np.array([0.45, 0.2, 0.2, 0.15], np.float32)


def _nearest(positions: np.ndarray, n_points: int) -> np.ndarray:
    return np.clip(np.rint(positions), 0, n_points - 1).astype(np.intp)


def _combs(levels: np.ndarray, lowest: float, highest: float) -> tuple[np.ndarray, np.ndarray]:
    """Candidate fundamentals, and the weighted level at each one's harmonics."""
    candidates = np.linspace(lowest, highest, int((highest - lowest) * 4) + 2)
    scores = np.zeros((len(candidates), *levels.shape[1:]), levels.dtype)
    for harmonic, weight in zip(_HARMONICS, _WEIGHTS, strict=True):
        inside = candidates[harmonic * candidates < len(levels)]
        scores[: len(inside)] += weight * levels[_nearest(harmonic * inside, len(levels))]
    return candidates, scores


def _peaks(spectrum: np.ndarray, positions: np.ndarray, reach: int = 1) -> np.ndarray:
    near = positions + np.arange(-reach, reach + 1)[:, None, None]
    return spectrum[_nearest(near, len(spectrum)), np.arange(spectrum.shape[1])].max(axis=0)


def _harmonics(w: Windows, fundamental: np.ndarray) -> np.ndarray:
    positions = _HARMONICS[:, None] * fundamental
    return np.concatenate([_peaks(w.depths, positions, 2), _peaks(w.mean_levels, positions)])


def fault_lines(w: Windows) -> np.ndarray:
    if not (w.shaft and w.orders):
        return np.full((len(w.frames), 80), np.nan)
    lines = []
    for order, sideband in (*w.families, (1.0, 0.0)):
        nominal = min(order * (w.shaft / w.step), w.n_points)
        candidates, combs = _combs(w.levels, nominal - SLIP * nominal, nominal + SLIP * nominal)
        best_band, all_bands = combs.max(axis=1), combs.mean(axis=1)
        both = best_band + all_bands
        best = both.argmax(axis=0), np.arange(both.shape[1])
        prominence = both[best] - np.sort(both, axis=0)[len(both) // 2]
        harmonics = _harmonics(w, candidates[best[0]])
        spacing = sideband / order or 0.5
        beside = np.array([1 - spacing, 1 + spacing, 2 - spacing, 2 + spacing])[:, None]
        sidebands = _peaks(w.mean_levels, beside * candidates[best[0]]).mean(axis=0)
        lead = harmonics[4:6].mean(0) - sidebands
        lines.append([*harmonics, sidebands, lead, best_band[best], all_bands[best], prominence])
    table = np.array(lines)
    scores = table[:, -3:]
    rivals = [scores[[j for j in range(3) if j != i]].max(axis=0) for i in range(len(table))]
    return np.concatenate([table, scores - rivals], axis=1).reshape(80, -1).T


def periodicity(w: Windows) -> np.ndarray:
    highest = SEARCHED_BAND * w.band / w.step / 2
    candidates, combs = _combs(w.mean_levels, min(24, highest / 2), highest)
    fundamental = candidates[combs.argmax(axis=0)]
    points = np.arange(int(highest) + 1)[:, None]
    section = np.searchsorted(np.linspace(0.05, 0.95, 9), points / fundamental)
    below = np.zeros((10, len(fundamental)), np.float32)
    np.maximum.at(below, (section, np.arange(len(fundamental))), w.mean_levels[: len(points)])
    return np.vstack([_harmonics(w, fundamental), below[1:-1]]).T


def order_spectrum(w: Windows) -> np.ndarray:
    if not w.shaft:
        return np.full((len(w.frames), 32), np.nan)
    edges = _nearest(np.geomspace(0.25, HIGHEST_ORDER, 33) * w.shaft / w.step, w.n_points)
    return np.maximum.reduceat(w.mean_levels, edges, axis=0)[:-1].T


def impulsiveness(w: Windows) -> np.ndarray:
    envelope = np.sort(w.plain_envelope, axis=1)
    ranks = (np.array([0.1, 0.5, 0.9, 0.99, 1.0]) * (envelope.shape[1] - 1)).astype(int)
    squares = (envelope - 1) ** 2
    variance = squares.mean(axis=1) + 1e-6
    skewness = (squares * (envelope - 1)).mean(axis=1) / variance**1.5
    kurtosis = (squares**2).mean(axis=1) / variance**2
    spread = np.column_stack([variance, kurtosis, envelope[:, ranks]])
    return np.column_stack([np.log(spread + 1e-6), skewness])


def _block_means(values: np.ndarray, n_blocks: int) -> np.ndarray:
    edges = np.arange(n_blocks + 1) * values.shape[-1] // n_blocks
    widths = np.maximum(np.diff(edges), 1).astype(values.dtype)
    return np.add.reduceat(values, edges[:-1], axis=-1) / widths


def outline(w: Windows) -> np.ndarray:
    powers = power(w.spectra) + 1e-9
    covered = max(1, min(BINS, round(BINS * w.band / w.model_band)))
    blocks = np.minimum(np.arange(BINS), covered - 1)
    mean, floor = (_block_means(each, covered)[:, blocks] for each in (powers, np.log(powers)))
    return np.hstack([np.log(mean), floor])


def spectrum(w: Windows) -> np.ndarray:
    log_power, floor = np.hsplit(outline(w), 2)
    around = np.clip(np.arange(BINS)[:, None] + np.arange(-6, 7), 0, BINS - 1)
    return np.hstack([log_power, floor - floor[:, around].mean(axis=-1)])


def spectrogram(w: Windows) -> np.ndarray:
    side = SPECTROGRAM_SIDE
    width = max(1, round(w.model_band / w.resolution) // side)
    whole = np.pad(w.spectra, ((0, 0), (0, max(0, side * width - w.spectra.shape[1]))))
    bands = whole[:, : side * width].reshape(len(whole), side, width)
    powers = power(fft.ifft(bands, fft.next_fast_len(max(width, side)), norm="ortho"))
    return np.log(_block_means(powers, side) + 1e-9).reshape(len(whole), -1)


def waveform(w: Windows) -> np.ndarray:
    length = max(round(w.rate / w.resolution), FEWEST_SAMPLES)
    signal = fft.irfft(w.spectra, length)
    signal /= signal.std(axis=1, keepdims=True) + 1e-9
    return signal[:, np.arange(w.window or 1) % length]


VIEWS = {
    view.__name__: view
    for view in (
        *(fault_lines, periodicity, order_spectrum, impulsiveness),
        *(spectrum, spectrogram, waveform, outline),
    )
}
