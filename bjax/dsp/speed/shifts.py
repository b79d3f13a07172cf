"""On a logarithmic frequency axis a change of speed shifts all lines alike, whatever the order."""

from __future__ import annotations

from functools import cache

import numpy as np

from bjax.dsp.spectra import TINY, power
from bjax.dsp.speed.traces import BINS, floor_of, moving_mean, read_between
from forest_numba.jit import kernel, summing_kernel

#: The step of the logarithmic axis: a shift by one cell is 1% of the speed.
CELL = 0.01
_LOWEST_BIN = 3  # The window leaks a frame's mean into those below.
_LOG_OFFSET = 3  # times the floor: a faint line counts by its power, a tall one by its logarithm
_HUMP_CELLS = 18  # either way; anything broader is a resonance and not a line
_NEIGHBOURING = 1.6  # A Hann window makes about so many bins alike.
_LEAST_WEIGHT = 0.05  # so that a trace whose lines were overlooked can still be heard


@cache
def _cell_weights(n_bins: int) -> tuple[np.ndarray, np.ndarray]:
    """(cells, bins): each cell's mean level less that around it, weighted by its width in bins.
    And (cells, 2): the span of bins outside which that is 0."""
    centres = np.exp(np.arange(np.log(_LOWEST_BIN), np.log(n_bins - _LOWEST_BIN), CELL))
    widths = np.maximum(CELL * centres, 1)
    sums = np.cumsum(np.eye(n_bins), axis=-1)
    above, below = (read_between(sums, centres - 0.5 + side * widths) for side in (0.5, -0.5))
    means = (above - below) / widths
    weights = ((means - moving_mean(means, _HUMP_CELLS)) * np.sqrt(CELL * centres)).T
    used = np.abs(weights) > TINY
    spans = np.column_stack([used.argmax(axis=1), n_bins - used[:, ::-1].argmax(axis=1)])
    return np.ascontiguousarray(weights, np.float32), spans


def log_spectra(spectra: np.ndarray) -> np.ndarray:
    """The lines of (traces, frames, bins) complex spectra, as (frames, traces, cells)."""
    powers = power(spectra[..., :BINS])
    levels = np.ascontiguousarray(np.log(powers / floor_of(powers) + _LOG_OFFSET).T, np.float32)
    weights, spans = _cell_weights(len(levels))
    cells = np.zeros((len(weights), levels[0].size), np.float32)
    _weigh_bins(weights, spans, levels.reshape(len(levels), -1), cells)
    return np.ascontiguousarray(cells.T).reshape(*levels.shape[1:], -1)


@kernel
def _weigh_bins(weights: np.ndarray, spans: np.ndarray, bins: np.ndarray, out: np.ndarray) -> None:
    """`weights @ bins`, mostly zeros. BLAS would leave its threads spinning on the other cores."""
    for cell in range(len(weights)):
        for at in range(spans[cell, 0], spans[cell, 1]):
            weight = weights[cell, at]
            for column in range(bins.shape[1]):
                out[cell, column] += weight * bins[at, column]


def matches(before: np.ndarray, after: np.ndarray, reach: int) -> np.ndarray:
    """How well `after` matches `before` when the speed rose by -reach to reach cells between them.

    From two (frames, traces, cells) to (frames, traces, shifts), in standard deviations of noise.
    """
    n_cells = after.shape[-1]
    products = np.empty((*after.shape[:-1], 2 * reach + 1), np.float32)
    _correlate(*(np.ascontiguousarray(each, np.float32) for each in (before, after)), products)
    squares = [np.einsum("ftc,ftc->t", cells, cells) / len(cells) for cells in (before, after)]
    return products / (np.sqrt(squares[0] * squares[1] * _NEIGHBOURING / n_cells)[:, None] + TINY)


@summing_kernel
def _correlate(before: np.ndarray, after: np.ndarray, products: np.ndarray) -> None:
    frames, traces, shifts = products.shape
    for frame in range(frames):
        for trace in range(traces):
            for at in range(shifts):
                first = before[frame, trace, max(shifts // 2 - at, 0) :]
                second = after[frame, trace, max(at - shifts // 2, 0) :]
                total = np.float32(0)
                for cell in range(min(len(first), len(second))):
                    total += first[cell] * second[cell]
                products[frame, trace, at] = total


def pooled(scores: np.ndarray, path: np.ndarray | int | None = None) -> np.ndarray:
    """(frames, traces, shifts) to (frames, shifts). A trace counts by its match on `path`."""
    weights = np.ones(scores.shape[1], np.float32)
    if path is not None:
        weights = np.maximum(scores[np.arange(len(scores)), :, path].mean(axis=0), _LEAST_WEIGHT)
    return np.einsum("fts,t->fs", scores, weights / np.linalg.norm(weights))


def best_path(scores: np.ndarray, stiffness: float) -> tuple[np.ndarray, float]:
    """The (frames,) shifts with the most score less `stiffness` a squared step, and that total."""
    totals, sources = scores.astype(np.float32, order="C"), np.empty(scores.shape, np.intp)
    _extend_paths(totals, np.float32(stiffness), sources)
    path = [totals[-1].argmax()]
    for came_from in sources[:0:-1]:
        path.append(came_from[path[-1]])
    return np.array(path[::-1]), float(totals[-1].max())


@kernel
def _extend_paths(totals: np.ndarray, stiffness: float, sources: np.ndarray) -> None:
    """Add to each score that of the best path to it, and note which shift that path came from."""
    for frame in range(1, len(totals)):
        for shift in range(totals.shape[1]):
            best, source = np.float32(-np.inf), 0
            for before in range(totals.shape[1]):
                total = totals[frame - 1, before] - stiffness * np.float32((shift - before) ** 2)
                if total > best:
                    best, source = total, before
            totals[frame, shift] += best
            sources[frame, shift] = source


def fine_shifts(scores: np.ndarray, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's change of log speed, between the cells of `path`, and how sharp its match is."""
    frames, middle = np.arange(len(path)), np.clip(path, 1, scores.shape[1] - 2)
    below, at, above = (scores[frames, middle + side] for side in (-1, 0, 1))
    bend = np.maximum(2 * at - below - above, _LEAST_WEIGHT)
    between = np.clip((above - below) / (2 * bend), -0.5, 0.5)
    return CELL * (path + between - scores.shape[1] // 2), bend
