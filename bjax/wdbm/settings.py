"""WDBM's settings and presets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from bjax.settings import Checked, Count


@dataclass(frozen=True)
class WDBMSettings(Checked):
    """A layer has `forests` random and as many completely random forests, of `trees` trees each.

    The scan slides windows of `scan_windows` values (none: no scan) along the waveform, the
    spectrum and the order spectrum. Class vectors are averaged over all positions unless `pooled`
    is false.
    """

    trees: Count = 32
    forests: Count = 4
    max_layers: Count = 3
    weighting: Literal["accuracy", "uniform", "simplex"] = "accuracy"
    scan_windows: tuple[Count, ...] = (16,)
    scan_step: Count = 4
    scan_trees: Count = 16
    scan_min_share: Annotated[float, Meta(gt=0, le=1)] = 0.01
    pooled: bool = True


PRESETS = {
    "default": WDBMSettings(),
    "paper": WDBMSettings(
        trees=100, max_layers=10, scan_windows=(4,), scan_step=1, scan_trees=101, scan_min_share=0.1
    ),
}
