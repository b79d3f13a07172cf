"""Where recordings are cut, and the one rate and band limit that all are seen at."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_high
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from scipy.fft import prev_fast_len

from bjax.dsp.modulation import Demodulation
from bjax.dsp.speed.motion import follow_shaft
from bjax.errors import InputError
from bjax.recordings.recording import Recording
from bjax.recordings.units import ACCELERATION, VELOCITY, VOLTS
from bjax.views.settings import ViewSettings, WindowLength

# A recording may narrow the others' band to this share. Mixed recorders do (12 and 25.6 kHz); a
# slower one is a stray file, and would cut off the resonances.
_LEAST_RATE_SHARE = 1 / 3
# Past so many classes, a scarce one gets fewer windows: memory goes with rows times classes.
_MANY_CLASSES = 50
_Turns = Annotated[float, Meta(ge=1, le=1000)]


def _demodulation() -> Demodulation:
    """For single windows. Counting each impact almost alike lifts a defect's own rate over its
    sidebands, and a wider floor under the tones is steadier."""
    return Demodulation(
        tone_ceiling=2.0, tone_bins=256, tilt_blocks=16, log_offset=0.05, edge_share=0.02
    )


@dataclass(frozen=True)
class Framing:
    """A model's preprocessing: what its training recordings fixed, and the constants.

    Args:
        views: By name, in the order in which a learner reads them.
        rate: The common sample rate in Hz.
        window: Samples at that rate, if the length is fixed.
        longest_seconds: No window is longer than the longest that training saw.
        n_channels: Of every recording.
        uses_speed: Whether training knew any speed or bearing.
        in_volts: Whether levels are a sensor's output, and not a physical quantity.
        usable_share: Of the rate. Above it, recorders' filters differ and would give labels away.
        turns: The fewest and the most in a window, which otherwise lasts a second. Fewer do not
            resolve fault lines, and more add nothing.
        demodulation: Its constants.
    """

    views: tuple[str, ...]
    rate: Annotated[float, Meta(ge=1, le=1e9)]
    window: WindowLength | None
    longest_seconds: float
    n_channels: Annotated[int, Meta(ge=1, le=256)]
    uses_speed: bool
    in_volts: bool = False
    usable_share: Annotated[float, Meta(ge=0.1, le=0.5)] = 0.4
    turns: tuple[_Turns, _Turns] = (10.0, 64.0)
    demodulation: Demodulation = field(default_factory=_demodulation)

    @classmethod
    def choose(
        cls, recordings: Sequence[Recording], settings: ViewSettings, machine_states: bool = False
    ) -> Framing:
        """Of `settings.views`, it keeps those that the recordings allow.

        Levels are kept only if labels stand for `machine_states`, such as unbalance, and every
        unit is known. For bearing faults the level is a shortcut that does not hold in service.
        """
        in_volts = all(r.unit in VOLTS for r in recordings)
        in_units = in_volts or all(r.unit in ACCELERATION | VELOCITY for r in recordings)
        possible = {
            "fault_lines": any(r.orders for r in recordings),
            "levels": machine_states and in_units,
        }
        return cls(
            tuple(view for view in settings.views if possible.get(view, True)),
            _common_rate(recordings, settings.highest_rate or math.inf),
            settings.window,
            max(r.duration for r in recordings),
            len(recordings[0].signal),
            any(r.speed_rpm or r.speed_range_rpm or r.tacho or r.bearings for r in recordings),
            in_volts,
        )

    @property
    def band(self) -> float:
        """The highest frequency used, in Hz."""
        return self.usable_share * self.rate

    def seconds(self, recording: Recording) -> float:
        """How long a window of `recording` lasts, if the recording is that long."""
        if self.window:
            return self.window / self.rate
        if not (shaft := self.uses_speed and _rough_hz(recording)):
            return min(1.0, self.longest_seconds)
        fewest, most = self.turns
        return min(max(1.0, fewest / shaft), most / shaft, self.longest_seconds)

    def length(self, recording: Recording) -> int:
        """A window of `recording` in its own samples."""
        length = max(1, min(round(self.seconds(recording) * recording.fs), recording.n_samples))
        return length if self.window else prev_fast_len(length, real=True)


def _rough_hz(recording: Recording) -> float | None:
    if recording.speed_rpm:
        return recording.speed_rpm / 60
    if recording.speed_range_rpm:
        return math.sqrt(math.prod(recording.speed_range_rpm)) / 60
    return follow_shaft(recording).shaft_hz if recording.tacho else None


def _common_rate(recordings: Sequence[Recording], highest: float) -> float:
    usual = min(highest, median_high(r.fs for r in recordings))
    slow = sorted({(r.fs, r.path) for r in recordings if r.fs < _LEAST_RATE_SHARE * usual})
    if slow:
        fs, path = slow[0]
        raise InputError(
            f"{path}: its {fs:g} Hz would narrow the model from the {usual:g} Hz of most "
            f"recordings ({len(slow)} of {len(recordings)} are that slow). Check its rate or leave "
            f"it out; or, to train on so narrow a band, change the setting highest_rate to {fs:g}."
        )
    return float(min(highest, *(r.fs for r in recordings)))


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
    fewest = settings.fewest_windows * min(1, _MANY_CLASSES / len(totals))
    wanted = {label: min(max(n, fewest), settings.most_windows) for label, n in totals.items()}
    counts = [
        max(1, round(count * wanted[r.label] / totals[r.label]))
        for r, count in zip(recordings, natural, strict=True)
    ]
    return spread_windows(recordings, lengths, counts)
