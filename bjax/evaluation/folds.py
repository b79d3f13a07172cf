"""Dealing recordings into folds that share no bearing, condition, recording or sample."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bjax.recordings.recording import Recording

# Strictest first, with the field of a recording that names its group.
GROUPED_BY = {"bearing": "bearing_id", "condition": "operating_condition", "recording": "path"}
LEVELS = (*GROUPED_BY, "time")


@dataclass(frozen=True)
class Folds:
    """Every sample is in one piece, and `pieces[i]` is held out in fold `fold[i]`.

    `levels` says for each label what was held out.
    """

    pieces: list[Recording]
    fold: np.ndarray
    levels: dict[str, str]

    def __len__(self) -> int:
        return int(self.fold.max()) + 1

    def train_and_test(self, number: int) -> tuple[list[Recording], list[Recording]]:
        held = self.fold == number
        return (
            [self.pieces[i] for i in np.flatnonzero(~held)],
            [self.pieces[i] for i in np.flatnonzero(held)],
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

    groups = _groups([r for r in recordings if levels[str(r.label)] != "time"], levels)
    groups_a_class = Counter(label for group in groups for label in {r.label for r in group})
    n_folds = min(most, max(2, *groups_a_class.values())) if groups else most
    dealt = _deal_groups(groups, n_folds, np.random.default_rng(seed))

    runs: dict[Hashable, list[Recording]] = defaultdict(list)
    for r in recordings:
        if levels[str(r.label)] == "time":
            runs[r.label, r.path, r.channels].append(r)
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


def _groups(recordings: Sequence[Recording], levels: dict[str, str]) -> list[list[Recording]]:
    groups: dict[Hashable, list[Recording]] = defaultdict(list)
    for recording in recordings:
        level = levels[str(recording.label)]
        groups[level, getattr(recording, GROUPED_BY[level])].append(recording)
    return list(groups.values())


def _deal_groups(
    groups: list[list[Recording]], n_folds: int, rng: np.random.Generator
) -> list[tuple[Recording, int]]:
    """Each group goes where its classes are rarest, so that every fold trains on every class."""
    totals = Counter(r.label for group in groups for r in group)
    held: list[Counter[str | None]] = [Counter() for _ in range(n_folds)]
    shuffled = [groups[i] for i in rng.permutation(len(groups))]
    dealt = []
    for group in sorted(shuffled, key=lambda group: -len({r.label for r in group})):
        adds = Counter(r.label for r in group)
        costs = [
            (sum(fold[c] + adds[c] == totals[c] for c in adds), sum(fold[c] for c in adds))
            for fold in held
        ]
        number = costs.index(min(costs))
        held[number] += adds
        dealt += [(recording, number) for recording in group]
    return dealt


def _time_blocks(
    run: list[Recording], n_folds: int, block_seconds: float
) -> list[tuple[Recording, int]]:
    """Consecutive blocks of one recording, which may already be in pieces."""
    if len(run) == 1:
        [whole] = run
        fitting = int(whole.duration / block_seconds) if block_seconds else n_folds
        edges = np.linspace(0, whole.n_samples, max(2, min(n_folds, fitting)) + 1).astype(int)
        run = [whole.excerpt(start, stop) for start, stop in pairwise(edges)]
    n_blocks = min(n_folds, len(run))
    return [(piece, i * n_blocks // len(run)) for i, piece in enumerate(run)]
