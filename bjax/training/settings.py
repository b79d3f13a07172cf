"""All that a run can be told: a method, a preset, and changes to any setting by name."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

from bjax.errors import InputError
from bjax.model.methods import METHODS, Method
from bjax.settings import Checked, Count
from bjax.views.settings import ViewSettings


@dataclass(frozen=True)
class _Shared(Checked):
    inner_folds: Count
    line_guide: bool


@dataclass(frozen=True)
class Settings:
    """`learner` holds the method's own settings. `inner_folds` is the most folds that training
    validates on. `line_guide` gives the fault lines a say beside the learner."""

    method: Method
    preset: str
    view: ViewSettings
    learner: Any
    inner_folds: int
    line_guide: bool

    def to_dict(self) -> dict[str, Any]:
        """As JSON can hold it."""
        parts = {"view": asdict(self.view), "learner": asdict(self.learner) if self.learner else {}}
        return vars(self) | parts | {"method": self.method.name}


def choose_settings(method: str | Method, preset: str = "default", **changes: Any) -> Settings:
    """A preset of a method (or of the one with that name), with `changes` by the settings' names.

    Raises InputError for an unknown name or an impossible value.
    """
    if not isinstance(method, Method):
        if method not in METHODS:
            raise InputError(f"There is no method {method!r}; use {' or '.join(METHODS)}.")
        method = METHODS[method]
    if preset not in method.presets:
        known = " or ".join(method.presets)
        raise InputError(f"{method.name} has no preset {preset!r}; use {known}.")
    base = method.presets[preset]
    parts: list[Any] = [base.view, base.learner, _Shared(base.inner_folds, base.line_guide)]
    names = sorted(name for part in parts if part for name in vars(part))
    if unknown := changes.keys() - names:
        raise InputError(
            f"{method.name} has no setting {min(unknown)!r}; it has {', '.join(names)}."
        )
    view, learner, shared = (
        part and replace(part, **{name: changes[name] for name in vars(part) if name in changes})
        for part in parts
    )
    if not 2 <= shared.inner_folds <= method.most_inner_folds:
        raise InputError(
            f"inner_folds is {shared.inner_folds}; give 2 to {method.most_inner_folds}."
        )
    return Settings(method, preset, view, learner, **vars(shared))
