"""Diagnose rolling-bearing faults from vibration."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bjax.diagnosis.inspection import inspect, inspect_all
    from bjax.diagnosis.model import Model, load_model
    from bjax.diagnosis.training import evaluate, train
    from bjax.errors import InputError
    from bjax.estimators import RELMClassifier, WDBMClassifier
    from bjax.recordings.geometry import FaultOrders
    from bjax.recordings.loading import load_recordings
    from bjax.recordings.recording import Recording
    from bjax.recordings.simulator import simulate, simulated_recordings

__version__ = "0.1.0"
__all__ = [
    "FaultOrders",
    "InputError",
    "Model",
    "RELMClassifier",
    "Recording",
    "WDBMClassifier",
    "evaluate",
    "inspect",
    "inspect_all",
    "load_model",
    "load_recordings",
    "simulate",
    "simulated_recordings",
    "train",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "diagnosis.inspection": ("inspect", "inspect_all"),
    "diagnosis.model": ("Model", "load_model"),
    "diagnosis.training": ("evaluate", "train"),
    "errors": ("InputError",),
    "estimators": ("RELMClassifier", "WDBMClassifier"),
    "recordings.geometry": ("FaultOrders",),
    "recordings.loading": ("load_recordings",),
    "recordings.recording": ("Recording",),
    "recordings.simulator": ("simulate", "simulated_recordings"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"bjax.{module}"), name)
    raise AttributeError(f"module 'bjax' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
