"""WDBM's settings and presets."""

from __future__ import annotations

from dataclasses import dataclass

from bjax.errors import InputError

WEIGHTINGS = ("accuracy", "uniform", "simplex")


@dataclass(frozen=True)
class WDBMSettings:
    """A layer has `forests` random and as many completely random forests, of `trees` trees each.

    The scan slides windows of `scan_windows` values (none: no scan) along the waveform or the
    spectrum. Class vectors are averaged over all times unless `pooled` is false, and over
    neighbouring frequencies.
    """

    trees: int = 32
    forests: int = 4
    max_layers: int = 3
    weighting: str = "accuracy"
    scan_windows: tuple[int, ...] = (16,)
    scan_step: int = 4
    scan_trees: int = 16
    scan_min_share: float = 0.01
    pooled: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "scan_windows", tuple(self.scan_windows))
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"weighting is {self.weighting!r}; use {', '.join(WEIGHTINGS)}.")
        for name in ("trees", "forests", "max_layers", "scan_step", "scan_trees"):
            if getattr(self, name) < 1:
                raise InputError(f"{name} is {getattr(self, name)}; give 1 or more.")


PRESETS = {
    "default": WDBMSettings(),
    "paper": WDBMSettings(
        trees=100, max_layers=10, scan_windows=(4,), scan_step=1, scan_trees=101, scan_min_share=0.1
    ),
}
