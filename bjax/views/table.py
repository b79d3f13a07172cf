"""The table of views that a learner reads: a row a window, computed in small batches."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from scipy import fft

from bjax.dsp.measurement import Measurement
from bjax.dsp.spectra import window_spectra
from bjax.machine.geometry import FaultOrders, fault_families
from bjax.parallel import map_in_threads
from bjax.recordings.recording import FEWEST_SAMPLES, Recording
from bjax.recordings.units import ACCELERATION, VELOCITY, VOLTS
from bjax.views.augment import UNCHANGED, Augmentation, disturb
from bjax.views.batch import Batch
from bjax.views.catalogue import VIEWS
from bjax.views.envelope_views import SPEED_TOLERANCE
from bjax.views.peaks import HARMONICS
from bjax.views.rotation import Rotation
from bjax.views.shaft_views import HIGHEST_ORDER
from bjax.views.windows import Framing, Windows

#: View name to float32 (rows, channels, values); NaN where something that it needs is not known.
Table = dict[str, np.ndarray]

_BATCH_SAMPLES = 2**17  # so that a batch's arrays stay in the processor's cache
_REACHES_AN_OCTAVE = 3  # Windows whose speeds are this near share a batch.


class _Group(NamedTuple):
    """The numbers of windows that are computed together, and their `Batch.reach`."""

    members: np.ndarray
    reach: float


def rotations_of(
    recordings: Sequence[Recording],
    framing: Framing,
    jobs: int = 1,
    measurements: Sequence[Measurement] | None = None,
) -> list[Rotation]:
    """How each recording's shaft turns, as far as the views heed it."""
    if not any(VIEWS[name].follows_shaft for name in framing.views):
        return [Rotation(None)] * len(recordings)
    pairs = list(zip_longest(recordings, measurements or ()))
    found = map_in_threads(lambda pair: Rotation.measured(*pair), pairs, jobs)
    return found if framing.uses_speed else [rotation._replace(hz=None) for rotation in found]


def turning(windows: Windows, framing: Framing, rotations: Sequence[Rotation]) -> np.ndarray:
    """Whether the machine runs in each window."""
    seconds = [framing.length(r) / r.fs for r in windows.recordings]
    return np.array(
        [
            rotations[owner].turns_during(start / windows.recordings[owner].fs, seconds[owner])
            for owner, start in zip(windows.owner, windows.start, strict=True)
        ]
    )


def view_table(
    windows: Windows,
    framing: Framing,
    changes: Sequence[Augmentation] = (UNCHANGED,),
    *,
    rotations: Sequence[Rotation] | None = None,
    seed: int = 0,
    jobs: int = 1,
    advance: Callable[[int], None] = lambda rows: None,
) -> Table:
    """The views of every window under the first change, then under the second, and so on.

    `rotations` are those of `rotations_of`, which is called if they are not given. `advance` is
    told of each number of rows that is done.
    """
    turns = rotations or rotations_of(windows.recordings, framing, jobs)
    n_windows = len(windows.owner)
    table = {
        name: np.full(
            (len(changes) * n_windows, framing.n_channels, len(VIEWS[name].parts(framing))),
            np.nan,
            np.float32,
        )
        for name in framing.views
    }
    lengths = [framing.length(r) for r in windows.recordings]
    groups = list(_groups(windows, framing, lengths, turns))

    def fill(job: tuple[int, ...]) -> None:
        change, number = job
        members, reach = groups[number]
        rng = np.random.default_rng([seed, change, number])
        some = windows._replace(owner=windows.owner[members], start=windows.start[members])
        batch = _load(some, framing, lengths[some.owner[0]], turns, reach, changes[change], rng)
        for name, rows in table.items():
            if (values := VIEWS[name].compute(batch)) is not None:
                rows[change * n_windows + members] = values.reshape(len(members), *rows.shape[1:])
        advance(len(members))

    map_in_threads(fill, list(np.ndindex(len(changes), len(groups))), jobs)
    return table


@lru_cache(maxsize=1)  # A steady recording's windows are alike.
def _reach(orders: FaultOrders | None, shaft: float | None) -> float:
    """Rounded up to a fixed scale, so that a window's views do not depend on its batch."""
    if not shaft:
        return 0.0
    families = fault_families(orders).values() if orders else ()
    top = max([HIGHEST_ORDER, *(HARMONICS[-1] * family.order for family in families)])
    octaves = math.log2(shaft * top * (1 + 2 * SPEED_TOLERANCE))
    return 2 ** (math.ceil(octaves * _REACHES_AN_OCTAVE) / _REACHES_AN_OCTAVE)


def _groups(
    windows: Windows, framing: Framing, lengths: Sequence[int], rotations: Sequence[Rotation]
) -> Iterator[_Group]:
    """They are interleaved, so that what is drawn once a batch is shared among recordings."""
    alike: dict[tuple[int, float, Hashable], list[int]] = defaultdict(list)
    for number, (owner, start) in enumerate(zip(windows.owner, windows.start, strict=True)):
        r, length = windows.recordings[owner], lengths[owner]
        shaft, steps = rotations[owner].during(start / r.fs, length / r.fs)
        facts = r.fs, r.orders, r.unit, rotations[owner].confirmed, steps is None
        alike[length, _reach(r.orders, shaft), facts].append(number)
    for (length, reach, _), members in alike.items():
        count = min(len(members), -(-len(members) * framing.n_channels * length // _BATCH_SAMPLES))
        yield from (_Group(np.array(members[first::count]), reach) for first in range(count))


def _load(
    windows: Windows,
    framing: Framing,
    whole: int,
    rotations: Sequence[Rotation],
    reach: float,
    change: Augmentation,
    rng: np.random.Generator,
) -> Batch:
    first, length = windows.recordings[windows.owner[0]], whole
    if change.shortest < 1 and not framing.window:
        length = fft.prev_fast_len(max(1, int(whole * rng.uniform(change.shortest, 1))), real=True)
    # An augmented window never reaches outside its original, and so stays on its side of a split.
    starts = windows.start + rng.integers(0, whole - length + 1, len(windows.start))
    cuts = list(zip(windows.owner, starts, strict=True))
    frames = np.concatenate([windows.recordings[i].signal[:, at : at + length] for i, at in cuts])
    speeds, steps = zip(
        *(rotations[i].during(at / first.fs, length / first.fs) for i, at in cuts), strict=True
    )
    stretch = 1 + change.speed * rng.uniform(-1, 1)
    fs, band = first.fs * stretch, framing.usable_share * min(framing.rate, first.fs)
    shaft = np.repeat(speeds, framing.n_channels) * stretch if speeds[0] else None
    spectra = disturb(window_spectra(frames, fs, band), change, shaft, rng)
    batch = Batch(spectra, framing, None, rotations[windows.owner[0]].confirmed, first.orders)
    if steps[0] is not None and length >= FEWEST_SAMPLES:
        batch.even_steps = np.repeat(steps, framing.n_channels, axis=0)
    if not change.blind:
        batch.shaft, batch.reach = shaft, reach
    if "levels" in framing.views and not change.unitless:
        batch.velocities = _velocities(frames, first.fs, first.unit, framing.in_volts)
    return batch


def _velocities(
    frames: np.ndarray, fs: float, unit: str | None, in_volts: bool
) -> np.ndarray | None:
    """Volts count as an accelerometer's, and compare with nothing but volts."""
    factors = VOLTS if in_volts else ACCELERATION | VELOCITY
    if unit is None or unit not in factors:
        return None
    length = max(frames.shape[1], FEWEST_SAMPLES)
    values = fft.rfft(frames - frames.mean(axis=1, keepdims=True), length) * (2 / frames.shape[1])
    if unit in VELOCITY:
        return values * factors[unit]
    hz = np.maximum(np.arange(values.shape[1]), 1) * fs / length
    return values * factors[unit] / (2 * np.pi * hz)
