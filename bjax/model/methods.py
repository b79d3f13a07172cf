"""All that differs between methods, in one table. A method's code is imported on first use."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

import numpy as np

from bjax.model.guide import SAYS, Says
from bjax.relm import settings as relm
from bjax.views.settings import ViewSettings
from bjax.views.table import Table
from bjax.wdbm import settings as wdbm


class Learner(Protocol):
    """A fitted method."""

    def predict_proba(self, table: Table, jobs: int) -> np.ndarray:
        """(rows, classes)."""

    def to_arrays(self) -> dict[str, np.ndarray]:
        """What a model's file holds of it, and its identity covers."""


class Preset(NamedTuple):
    """The values of a run's settings. `learner` is a dataclass of the method's own, or None."""

    view: ViewSettings = ViewSettings()
    learner: Any = None
    inner_folds: int = 3
    line_guide: bool = True


@dataclass(frozen=True, eq=False)
class Method:
    """A way to learn from a table of views.

    Args:
        name: As in a model's identity.
        fit: `fit(table, classes, folds, learner_settings, seed=, jobs=, checkpoint=)` gives a
            Learner, its out-of-fold probabilities (rows, classes), and a JSON-able summary.
        presets: By name.
        load: Undoes `Learner.to_arrays`. Only the methods in METHODS are saved and loaded.
        libraries: Those whose versions a model notes, besides NumPy's and SciPy's.
        evaluated_folds: How many folds an evaluation runs unless told; None is all.
        most_inner_folds: The limit of the setting `inner_folds`.
        guide_says: How far the guide steers it.
        device: Says where it computes, if that may be anywhere but the CPU.
    """

    name: str
    fit: Callable[..., tuple[Learner, np.ndarray, dict[str, Any]]]
    presets: Mapping[str, Preset] = field(default_factory=lambda: {"default": Preset()})
    load: Callable[[dict[str, np.ndarray]], Learner] | None = None
    libraries: tuple[str, ...] = ()
    evaluated_folds: int | None = None
    most_inner_folds: int = 100
    guide_says: Says = field(default_factory=SAYS.copy)
    device: Callable[[], str] | None = None


@dataclass(frozen=True)
class _Lazy:
    """The function of this name, imported when it is called."""

    name: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return resolve_name(self.name)(*arguments, **keywords)


def _paper_views(window: int) -> ViewSettings:
    return ViewSettings(
        ("waveform",), window, fewest_windows=1000, highest_rate=None, augment=False
    )


METHODS = {
    "wdbm": Method(
        "wdbm",
        _Lazy("bjax.wdbm.fitting:fit_wdbm"),
        {
            "default": Preset(learner=wdbm.PRESETS["default"]),
            "paper": Preset(_paper_views(2048), wdbm.PRESETS["paper"], 2, line_guide=False),
        },
        _Lazy("bjax.wdbm.learner:WDBM.from_arrays"),
        libraries=("numba",),
    ),
    "relm": Method(
        "relm",
        _Lazy("bjax.relm.fitting:fit_relm"),
        {
            "default": Preset(learner=relm.PRESETS["default"], inner_folds=4),
            "paper": Preset(_paper_views(1024), relm.PRESETS["paper"], 4, line_guide=False),
        },
        _Lazy("bjax.relm.learner:RELM.from_arrays"),
        libraries=("jax", "flax"),
        evaluated_folds=1,  # The search is repeated in each.
        most_inner_folds=4,  # One for each controller.
        # Networks lean on resonances more than forests do, and also find shifted orders better.
        guide_says=SAYS | {"order_spectrum": (0.6, 0.6)},
        device=_Lazy("bjax.relm.device:describe_device"),
    ),
}
