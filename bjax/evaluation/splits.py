"""The split that an evaluation runs on, and what its score can and cannot show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bjax.errors import InputError
from bjax.evaluation import SPLITS
from bjax.evaluation.folds import GROUPED_BY, LEVELS, Folds, Piece, deal_folds
from bjax.evaluation.overlap import shared_signals
from bjax.recordings.recording import Recording
from bjax.views.settings import ViewSettings
from bjax.views.windows import Framing, training_windows

MOST_FOLDS = 5  # Each fold repeats the whole of training; five is the field's custom.
_TIME_FOLDS = 3  # A lone recording is short, and its blocks should each hold a few windows.
_HELD_OUT = {
    "bearing": "whole bearings",
    "condition": "whole operating conditions",
    "recording": "whole recordings",
    "time": "time blocks that share no sample with training",
    "random": "random windows (LEAKY: they overlap training windows)",
    "test": "the test data, which share no signal with training",
}
_CANNOT_SHOW = {
    "bearing": "another machine, sensor or mounting",
    "condition": "a bearing that it has not seen",
    "recording": "a new bearing, speed or load",
    "time": "a new recording, bearing, speed or load",
    "random": "any signal that it has not already seen",
    "test": "data that are less like training than these",
}


class TrainingSide(NamedTuple):
    """A fold's training `recordings`, how many were `left_out`, and whether it still `leaks`."""

    recordings: list[Recording]
    left_out: int = 0
    leaks: bool = False


@dataclass(frozen=True)
class Split:
    """`name` is the strictest level at which any class of `recordings` is held out."""

    name: str
    recordings: Sequence[Recording]
    folds: Folds

    @property
    def is_leaky(self) -> bool:
        return self.name == "random"

    @property
    def inner_level(self) -> str:
        """What training holds out to validate on. With their split, the papers mix all groups."""
        return "time" if self.is_leaky else "bearing"

    def training_side(self, number: int) -> TrainingSide:
        """What fold `number` trains on. Files may be overlapping clips of one measurement, so
        those that share samples with a held-out one go, unless a class has no others."""
        train, test = self.folds.train_and_test(number)
        if self.is_leaky:
            return TrainingSide(train, 0, True)
        shared = {position for position, _ in shared_signals(train, test)}
        clean = {r.label for position, r in enumerate(train) if position not in shared}
        gone = {position for position in shared if train[position].label in clean}
        kept = [r for position, r in enumerate(train) if position not in gone]
        return TrainingSide(kept, len(gone), gone != shared)

    @property
    def description(self) -> str:
        return "Held out: " + self._by_level(_HELD_OUT)

    @property
    def cannot_show(self) -> str:
        return "The score cannot show how the model does on " + self._by_level(_CANNOT_SHOW)

    def _by_level(self, phrases: dict[str, str]) -> str:
        levels = self.folds.levels
        exceptions = [
            f"; for {', '.join(label for label in levels if levels[label] == level)}: {phrase}"
            for level, phrase in phrases.items()
            if level != self.name and level in levels.values()
        ]
        return phrases[self.name] + "".join(exceptions) + "."


def choose_split(
    recordings: Sequence[Recording], name: str, view: ViewSettings, seed: int
) -> Split:
    """The split `name`, one of SPLITS. Raises InputError if the recordings do not allow it."""
    if name not in SPLITS:
        raise InputError(f"There is no split {name!r}; choose from {', '.join(SPLITS)}.")
    if name == "random":
        return Split(name, recordings, _random_windows(recordings, view, seed))
    strictest = "bearing" if name == "auto" else name
    framing = Framing.choose(recordings, view)
    block_seconds = max(framing.seconds(r) for r in recordings)
    folds = deal_folds(
        recordings, MOST_FOLDS, strictest=strictest, block_seconds=block_seconds, seed=seed
    )
    reached = level_reached(folds, name)
    if reached == "time":
        folds = deal_folds(recordings, _TIME_FOLDS, strictest="time", block_seconds=block_seconds)
    return Split(reached, recordings, folds)


def level_reached(folds: Folds, wanted: str) -> str:
    """The strictest level of any class. Raises InputError if another was `wanted`."""
    reached = min(folds.levels.values(), key=LEVELS.index)
    if wanted not in ("auto", reached):
        column = f" (column {GROUPED_BY[wanted]} of a manifest)" if wanted != "recording" else ""
        raise InputError(
            f'`split="{wanted}"` needs a class with two {wanted}s{column}; use `split="{reached}"`.'
        )
    return reached


def given_split(train: Sequence[Recording], test: Sequence[Recording]) -> Split:
    """One fold, which holds out `test`."""
    recordings = [*train, *test]
    parts = [Piece(recording, origin) for origin, recording in enumerate(recordings)]
    levels = dict.fromkeys(sorted(str(r.label) for r in test), "test")
    fold = np.repeat([-1, 0], [len(train), len(test)])
    return Split("test", recordings, Folds(parts, fold, levels))


def _random_windows(recordings: Sequence[Recording], view: ViewSettings, seed: int) -> Folds:
    """The papers' split: overlapping windows, dealt at random within each class."""
    framing = Framing.choose(recordings, view)
    windows = training_windows(recordings, framing, view)
    pieces = [
        Piece(
            recordings[owner].excerpt(start, start + framing.length(recordings[owner])),
            owner,
            start,
        )
        for owner, start in zip(windows.owner, windows.start, strict=True)
    ]
    labels = [str(piece.recording.label) for piece in pieces]
    order = np.lexsort((np.random.default_rng(seed).random(len(pieces)), np.array(labels)))
    return Folds(pieces, np.argsort(order) % MOST_FOLDS, dict.fromkeys(sorted(labels), "random"))
