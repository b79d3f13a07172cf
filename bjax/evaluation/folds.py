"""Dealing recordings into folds that share no bearing, condition, recording or sample."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from bjax.recordings.recording import Recording

# Strictest first, with the field of a recording that names its group.
GROUPED_BY = {"bearing": "bearing_id", "condition": "operating_condition", "recording": "path"}
LEVELS = (*GROUPED_BY, "time")


class Piece(NamedTuple):
    """A `recording` that is part of the one numbered `origin`, from its sample `start`."""

    recording: Recording
    origin: int
    start: int = 0


@dataclass(frozen=True)
class Folds:
    """Every sample is in one of `parts`, and `parts[i]` is held out in fold `fold[i]`.

    A part in fold -1 is never held out. `levels` says for each label what was held out.
    """

    parts: list[Piece]
    fold: np.ndarray
    levels: dict[str, str]

    def __len__(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def pieces(self) -> list[Recording]:
        return [part.recording for part in self.parts]

    def held_out(self, number: int) -> list[Piece]:
        return [self.parts[i] for i in np.flatnonzero(self.fold == number)]

    def train_and_test(self, number: int) -> tuple[list[Recording], list[Recording]]:
        return (
            [self.parts[i].recording for i in np.flatnonzero(self.fold != number)],
            [part.recording for part in self.held_out(number)],
        )


def deal_folds(
    recordings: Sequence[Recording],
    most: int,
    *,
    strictest: str = "bearing",
    block_seconds: float = 0.0,
    seed: int = 0,
) -> Folds:
    """Deal into 2 to `most` folds, each class at the strictest level at which it has two groups.

    A class with one recording is cut into time blocks: as many as are `block_seconds` long, and
    two at the least. Entries with the same path count as one recording.
    """
    by_label: dict[str, list[Recording]] = defaultdict(list)
    for recording in recordings:
        by_label[str(recording.label)].append(recording)
    levels = {label: _level(members, strictest) for label, members in by_label.items()}

    groups: dict[Hashable, list[Piece]] = defaultdict(list)
    runs: dict[Hashable, list[Piece]] = defaultdict(list)
    for origin, r in enumerate(recordings):
        if (level := levels[str(r.label)]) == "time":
            runs[r.label, r.path, r.channels].append(Piece(r, origin))
        else:
            groups[level, getattr(r, GROUPED_BY[level])].append(Piece(r, origin))

    groups_a_class = Counter(label for group in groups.values() for label in _classes(group))
    n_folds = min(most, max(2, *groups_a_class.values())) if groups else most
    dealt = _deal_groups(list(groups.values()), n_folds, np.random.default_rng(seed))
    for run in runs.values():
        dealt += _time_blocks(run, n_folds, block_seconds)

    fold = np.unique([number for _, number in dealt], return_inverse=True)[1]
    return Folds([piece for piece, _ in dealt], fold, dict(sorted(levels.items())))


def _level(members: Sequence[Recording], strictest: str) -> str:
    for level in LEVELS[LEVELS.index(strictest) : -1]:
        names = {getattr(r, GROUPED_BY[level]) for r in members}
        if len(names) > 1 and None not in names and len({r.path for r in members}) > 1:
            return level
    return "time"


def _classes(group: Iterable[Piece]) -> Counter[str | None]:
    return Counter(piece.recording.label for piece in group)


def _deal_groups(
    groups: list[list[Piece]], n_folds: int, rng: np.random.Generator
) -> list[tuple[Piece, int]]:
    """Each group goes where its classes are rarest, so that every fold trains on every class."""
    totals = _classes(chain(*groups))
    held: list[Counter[str | None]] = [Counter() for _ in range(n_folds)]
    shuffled = [groups[i] for i in rng.permutation(len(groups))]
    dealt = []
    for group in sorted(shuffled, key=lambda group: -len(_classes(group))):
        adds = _classes(group)
        costs = [
            (sum(fold[c] + adds[c] == totals[c] for c in adds), sum(fold[c] for c in adds))
            for fold in held
        ]
        number = costs.index(min(costs))
        held[number] += adds
        dealt += [(piece, number) for piece in group]
    return dealt


def _time_blocks(run: list[Piece], n_folds: int, block_seconds: float) -> list[tuple[Piece, int]]:
    """Consecutive blocks of one recording, which may already be in pieces."""
    if len(run) == 1:
        [(whole, origin, _)] = run
        fitting = int(whole.duration / block_seconds) if block_seconds else n_folds
        edges = np.linspace(0, whole.n_samples, max(2, min(n_folds, fitting)) + 1).astype(int)
        run = [Piece(whole.excerpt(start, stop), origin, start) for start, stop in pairwise(edges)]
    n_blocks = min(n_folds, len(run))
    return [(piece, i * n_blocks // len(run)) for i, piece in enumerate(run)]
