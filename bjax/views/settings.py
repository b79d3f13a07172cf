"""How recordings become the rows that a learner sees."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.errors import InputError

VIEW_NAMES = (
    "fault_lines",
    "periodicity",
    "order_spectrum",
    "impulsiveness",
    "spectrum",
    "spectrogram",
    "waveform",
)
LONGEST_WINDOW = 2**18  # samples


@dataclass(frozen=True)
class ViewSettings:
    """`window` is in samples at the common rate; None chooses it from the speed.

    Training windows overlap by the share `overlap`, or by more where a class would have under
    `fewest_windows`; a class gives `most_windows` at most. `highest_rate` is in Hz.
    """

    views: tuple[str, ...] = VIEW_NAMES[:5]
    window: int | None = None
    overlap: float = 0.5
    fewest_windows: int = 24
    most_windows: int = 1000
    highest_rate: float | None = 25_600.0
    augment: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "views", tuple(self.views))
        if not self.views or set(self.views) - set(VIEW_NAMES):
            raise InputError(f"views is {self.views}; choose from {', '.join(VIEW_NAMES)}.")
        if self.window is None and "waveform" in self.views:
            raise InputError("The waveform view needs a fixed window; give one in samples.")
        if self.window is not None and not 16 <= self.window <= LONGEST_WINDOW:
            raise InputError(f"window is {self.window}; give 16 to {LONGEST_WINDOW} samples.")
        if not 0 <= self.overlap < 1:
            raise InputError(f"overlap is {self.overlap}; give a share from 0 to below 1.")
        if not 1 <= self.fewest_windows <= self.most_windows:
            raise InputError("Give 1 <= fewest_windows <= most_windows.")
