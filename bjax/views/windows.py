"""Where recordings are cut, and the one rate and band limit that all are seen at."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.fft import prev_fast_len

from bjax.recordings.recording import Recording
from bjax.views.settings import ViewSettings

# Recorders' anti-alias filters differ above this share of the rate, and would give away labels.
USABLE_BAND = 0.4
# A window lasts a second, unless that is too few turns to resolve fault lines, or needlessly many.
FEWEST_TURNS, MOST_TURNS = 10, 64


def natural_seconds(speed_rpm: float | None) -> float:
    if speed_rpm is None:
        return 1.0
    turn = 60 / speed_rpm
    return min(max(1.0, FEWEST_TURNS * turn), MOST_TURNS * turn)


@dataclass(frozen=True)
class Framing:
    """A model's preprocessing, fixed by its training recordings.

    `rate` is the common sample rate in Hz; `window`, if fixed, is in samples at that rate.
    No window is longer than `longest_seconds`, the longest that training saw.
    """

    views: tuple[str, ...]
    rate: float
    window: int | None
    longest_seconds: float
    n_channels: int
    uses_speed: bool

    @classmethod
    def choose(cls, recordings: Sequence[Recording], settings: ViewSettings) -> Framing:
        uses_speed = any(r.speed_rpm for r in recordings)
        possible = {
            "order_spectrum": uses_speed,
            "fault_lines": any(r.speed_rpm and r.orders for r in recordings),
        }
        return cls(
            tuple(view for view in settings.views if possible.get(view, True)),
            float(min(settings.highest_rate or math.inf, *(r.fs for r in recordings))),
            settings.window,
            max(r.duration for r in recordings),
            len(recordings[0].signal),
            uses_speed,
        )

    @property
    def band(self) -> float:
        """The highest frequency used, in Hz."""
        return USABLE_BAND * self.rate

    def seconds(self, recording: Recording) -> float:
        """How long a window of `recording` lasts, if the recording is that long."""
        if self.window:
            return self.window / self.rate
        speed = recording.speed_rpm if self.uses_speed else None
        return min(natural_seconds(speed), self.longest_seconds)

    def length(self, recording: Recording) -> int:
        """A window of `recording` in its own samples."""
        length = max(1, min(round(self.seconds(recording) * recording.fs), recording.n_samples))
        return length if self.window else prev_fast_len(length, real=True)

    def as_seen(self, recording: Recording) -> Recording:
        return recording if self.uses_speed else replace(recording, speed_rpm=None)


class Windows(NamedTuple):
    """Window i starts at sample `start[i]` of `recordings[owner[i]]`."""

    recordings: Sequence[Recording]
    owner: np.ndarray
    start: np.ndarray


def spread_windows(
    recordings: Sequence[Recording], lengths: Sequence[int], counts: Sequence[int]
) -> Windows:
    """So many windows of each recording, evenly from its first sample to its last."""
    starts = [
        np.arange(count) * (r.n_samples - length) // max(count - 1, 1)
        for r, length, count in zip(recordings, lengths, counts, strict=True)
    ]
    return Windows(recordings, np.repeat(np.arange(len(counts)), counts), np.concatenate(starts))


def covering_windows(recordings: Sequence[Recording], framing: Framing) -> Windows:
    """The fewest windows that cover each recording, but for a twentieth of a window."""
    lengths = [framing.length(r) for r in recordings]
    counts = [math.ceil(r.n_samples / n - 0.05) for r, n in zip(recordings, lengths, strict=True)]
    return spread_windows(recordings, lengths, counts)


def training_windows(
    recordings: Sequence[Recording], framing: Framing, settings: ViewSettings
) -> Windows:
    """Overlapping windows, denser in a scarce class and sparser in an abundant one."""
    lengths = [framing.length(r) for r in recordings]
    natural = [
        1 + int((r.n_samples - n) / max(1, n * (1 - settings.overlap)))
        for r, n in zip(recordings, lengths, strict=True)
    ]
    totals: Counter[str | None] = Counter()
    for recording, count in zip(recordings, natural, strict=True):
        totals[recording.label] += count
    wanted = {
        label: min(max(total, settings.fewest_windows), settings.most_windows)
        for label, total in totals.items()
    }
    counts = [
        max(1, round(count * wanted[r.label] / totals[r.label]))
        for r, count in zip(recordings, natural, strict=True)
    ]
    return spread_windows(recordings, lengths, counts)
