"""All that a run can be told: a method, a preset, and changes to any setting by name."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, get_args, get_origin, get_type_hints

from bjax.errors import InputError
from bjax.relm import settings as relm
from bjax.views.settings import ViewSettings
from bjax.wdbm import settings as wdbm


def _paper_views(window: int) -> ViewSettings:
    return ViewSettings(
        ("waveform",), window, fewest_windows=1000, highest_rate=None, augment=False
    )


@dataclass(frozen=True)
class Settings:
    """`inner_folds` is the most folds that training validates on. `line_guide` gives fault lines
    a say beside the learner."""

    method: str
    preset: str
    view: ViewSettings
    learner: wdbm.WDBMSettings | relm.RELMSettings
    inner_folds: int
    line_guide: bool = True

    def __post_init__(self) -> None:
        if self.inner_folds < 2 or (self.method == "relm" and self.inner_folds > 4):
            raise InputError(f"inner_folds is {self.inner_folds}; give 2 or more (RELM: up to 4).")


_PRESETS = [
    Settings("wdbm", "default", ViewSettings(), wdbm.PRESETS["default"], 3),
    Settings("wdbm", "paper", _paper_views(2048), wdbm.PRESETS["paper"], 2, line_guide=False),
    Settings("relm", "default", ViewSettings(), relm.PRESETS["default"], 4),
    Settings("relm", "paper", _paper_views(1024), relm.PRESETS["paper"], 4, line_guide=False),
]


def choose_settings(method: str, preset: str = "default", **changes: Any) -> Settings:
    presets = {(settings.method, settings.preset): settings for settings in _PRESETS}
    if (method, preset) not in presets:
        raise InputError(
            f"There is no preset {preset!r} of a method {method!r}; "
            "the methods are wdbm and relm, the presets default and paper."
        )
    base = presets[method, preset]
    of_view, of_learner = ([f.name for f in fields(part)] for part in (base.view, base.learner))
    own = ["inner_folds", "line_guide"]
    if unknown := changes.keys() - {*of_view, *of_learner, *own}:
        known = ", ".join(sorted([*of_view, *of_learner, *own]))
        raise InputError(f"{method} has no setting {min(unknown)!r}; it has {known}.")

    def among(names: list[str], part: Any) -> dict[str, Any]:
        hints = get_type_hints(type(part))
        return {name: _typed(name, changes[name], hints[name]) for name in names if name in changes}

    return replace(
        base,
        view=replace(base.view, **among(of_view, base.view)),
        learner=replace(base.learner, **among(of_learner, base.learner)),
        **among(own, base),
    )


def _typed(name: str, value: Any, hint: Any) -> Any:
    """`value` as the plain Python type that `hint` names, which JSON can hold."""
    if get_origin(hint) is tuple:
        values = value if isinstance(value, list | tuple) else [value] * (value is not None)
        return tuple(_typed(name, item, get_args(hint)[0]) for item in values)
    kind, *optional = get_args(hint) or (hint,)
    if value is None and optional:
        return None
    if not isinstance(value, {int: Integral, float: Real}.get(kind, kind)):
        raise InputError(f"The setting {name} takes {kind.__name__} values, not {value!r}.")
    return kind(value)
