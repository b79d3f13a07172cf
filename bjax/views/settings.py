"""How recordings become the rows that a learner sees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from bjax.errors import InputError
from bjax.settings import Checked, Count, ShareUnderOne

#: Models name it. It rises with any change to what a view computes; see docs/model-format.md.
VIEWS_VERSION = 2
DEFAULT_VIEWS = (
    "fault_lines",
    "periodicity",
    "order_spectrum",
    "spectrum",
    "impulsiveness",
    "shaft_harmonics",
    "levels",
)
VIEW_NAMES = (*DEFAULT_VIEWS, "spectrogram", "waveform")
# Samples. Fewer hold no spectrum, and a longer waveform would not fit in memory as a view.
WindowLength = Annotated[int, Meta(ge=16, le=2**18)]
# Hz. Above every recording's rate, it is no limit.
_HighestRate = Annotated[float, Meta(ge=100, le=1e9)]


@dataclass(frozen=True)
class ViewSettings(Checked):
    """`window` is in samples at the common rate; None chooses it from the speed.

    Training windows overlap by the share `overlap`, or by more where a class would have under
    `fewest_windows`; a class gives `most_windows` at most. `highest_rate` is in Hz.
    """

    views: tuple[str, ...] = DEFAULT_VIEWS
    window: WindowLength | None = None
    overlap: ShareUnderOne = 0.5
    fewest_windows: Count = 24
    most_windows: Annotated[int, Meta(ge=1)] = 1000
    highest_rate: _HighestRate | None = 25_600.0
    augment: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < len(self.views) == len(set(self.views) & set(VIEW_NAMES)):
            raise InputError(f"views is {self.views}; name each once: {', '.join(VIEW_NAMES)}.")
        if self.window is None and "waveform" in self.views:
            raise InputError("The waveform view needs a fixed window; give one in samples.")
        if self.fewest_windows > self.most_windows:
            raise InputError("Give fewest_windows <= most_windows.")
