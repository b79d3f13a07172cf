"""The table of views that a learner reads: a row a window, computed in small batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
from scipy.fft import prev_fast_len

from bjax.dsp.spectra import window_spectra
from bjax.parallel import map_in_threads
from bjax.views.augment import UNCHANGED, Change, disturb
from bjax.views.batch import Batch
from bjax.views.catalogue import VIEWS
from bjax.views.windows import USABLE_BAND, Framing, Windows

# View name to float32 (rows, channels, values); NaN where speed or geometry was not known.
Table = dict[str, np.ndarray]

_BATCH_SAMPLES = 2**19


def view_table(
    windows: Windows,
    framing: Framing,
    changes: Sequence[Change] = (UNCHANGED,),
    *,
    seed: int = 0,
    jobs: int = 1,
    advance: Callable[[int], None] = lambda rows: None,
) -> Table:
    """The views of every window under the first change, then under the second, and so on."""
    n_windows = len(windows.owner)
    table = {
        name: np.full(
            (len(changes) * n_windows, framing.n_channels, len(VIEWS[name].parts(framing))),
            np.nan,
            np.float32,
        )
        for name in framing.views
    }
    batches = list(_batches(windows, framing))

    def fill(job: tuple[int, ...]) -> None:
        copy, number = job
        members = batches[number]
        rng = np.random.default_rng([seed, copy, number])
        batch = _load(windows, members, framing, changes[copy], rng)
        for name, rows in table.items():
            if (values := VIEWS[name].compute(batch)) is not None:
                rows[copy * n_windows + members] = values.reshape(len(members), *rows.shape[1:])
        advance(len(members))

    map_in_threads(fill, list(np.ndindex(len(changes), len(batches))), jobs)
    return table


def _batches(windows: Windows, framing: Framing) -> Iterator[np.ndarray]:
    """Numbers of windows that can be computed together.

    They are interleaved, so that what is drawn once a batch is shared among recordings.
    """
    keys = [(framing.length(r), r.fs, r.speed_rpm, r.orders) for r in windows.recordings]
    alike: dict[tuple[int, Hashable, Hashable, Hashable], list[int]] = defaultdict(list)
    for number, owner in enumerate(windows.owner):
        alike[keys[owner]].append(number)
    for (length, *_), members in alike.items():
        count = min(len(members), -(-len(members) * framing.n_channels * length // _BATCH_SAMPLES))
        yield from (np.array(members[first::count]) for first in range(count))


def _load(
    windows: Windows,
    members: np.ndarray,
    framing: Framing,
    change: Change,
    rng: np.random.Generator,
) -> Batch:
    recordings = [windows.recordings[owner] for owner in windows.owner[members]]
    first = framing.as_seen(recordings[0])
    whole = length = framing.length(first)
    if change.shortest < 1 and not framing.window:
        length = prev_fast_len(max(1, int(whole * rng.uniform(change.shortest, 1))), real=True)
    # A copy never reaches outside its window, and so stays on its side of every split.
    starts = windows.start[members] + rng.integers(0, whole - length + 1, len(members))
    frames = np.concatenate(
        [r.signal[:, start : start + length] for r, start in zip(recordings, starts, strict=True)]
    )
    stretch = 1 + change.speed * rng.uniform(-1, 1)
    band = min(framing.band, USABLE_BAND * first.fs)
    shaft = first.speed_rpm / 60 * stretch if first.speed_rpm else None
    spectra = disturb(window_spectra(frames, first.fs * stretch, band), change, shaft, rng)
    # Speed and geometry go missing together, as they do in the copies that teach doing without.
    blind = change.blind or ("fault_lines" in framing.views and not first.orders)
    return Batch(spectra, framing, None if blind else shaft, first.orders)
