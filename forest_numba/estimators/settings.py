"""What each of the estimators' settings may be."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from forest_numba.weighting import WEIGHTINGS

Rule = tuple[str, Callable[[Any], bool]]  # in words, and as a test


def _at_least(lowest: int) -> Rule:
    return f"an int of {lowest} or more", lambda v: isinstance(v, Integral) and int(v) >= lowest


def _one_of(*words: str) -> Rule:
    return " or ".join(map(repr, words)), lambda v: isinstance(v, str) and v in words


_NONE: Rule = "None", lambda v: v is None
_FLAG: Rule = "True or False", lambda v: isinstance(v, bool | np.bool_)
_SHARE: Rule = (
    "a float above 0 and up to 1",
    lambda v: isinstance(v, Real) and not isinstance(v, Integral) and 0 < float(v) <= 1,
)
_FOLDS: Rule = (
    "a splitter or a list of index pairs",
    lambda v: not isinstance(v, str) and (hasattr(v, "split") or isinstance(v, list | tuple)),
)
_FUNCTION: Rule = "a function", callable
_RULES: dict[str, list[Rule]] = {
    "n_estimators": [_at_least(1)],
    "n_random_forests": [_at_least(0)],
    "n_completely_random_forests": [_at_least(0)],
    "min_layers": [_at_least(1)],
    "max_layers": [_at_least(1)],
    "step": [_at_least(1)],
    "max_patches": [_at_least(1)],
    "screening": [_FLAG],
    "refit": [_FLAG],
    "weighting": [_one_of(*WEIGHTINGS)],
    "min_samples_split": [_at_least(2), _SHARE],
    "max_features": [_one_of("sqrt", "log2"), _at_least(1), _SHARE, _NONE],
    "class_weight": [_one_of("balanced"), ("a dict", lambda v: isinstance(v, dict)), _NONE],
    "n_jobs": [("an int", lambda v: isinstance(v, Integral)), _NONE],
    "cv": [_at_least(2), _FOLDS],
    "callback": [_FUNCTION, _NONE],
    "window_sizes": [("a list of ints", lambda v: np.ndim(v) == 1)],
    "pool": [_at_least(1), _NONE],
}


def check_settings(settings: Mapping[str, Any]) -> None:
    """Raise a ValueError that names the first setting with an impossible value."""
    for name, value in settings.items():
        if name in _RULES and not any(allows(value) for _, allows in _RULES[name]):
            allowed = ", or ".join(words for words, _ in _RULES[name])
            raise ValueError(f"The {name!r} parameter must be {allowed}, not {value!r}")
