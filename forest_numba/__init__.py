"""Weighted forests, multi-grained scanning and cascades (deep forests), compiled with Numba."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from forest_numba.estimators.cascade import CascadeForestClassifier
    from forest_numba.estimators.forests import (
        WeightedCompletelyRandomForestClassifier,
        WeightedRandomForestClassifier,
    )
    from forest_numba.estimators.scanner import MultiGrainedScanner

__all__ = [
    "CascadeForestClassifier",
    "MultiGrainedScanner",
    "WeightedCompletelyRandomForestClassifier",
    "WeightedRandomForestClassifier",
]
_MODULES = dict(zip(__all__, ["cascade", "scanner", "forests", "forests"], strict=True))


def __getattr__(name: str) -> Any:
    # The estimators import scikit-learn, which a process that only predicts never needs.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.estimators.{_MODULES[name]}"), name)
