"""A model as JSON and flat arrays, and back with every value checked. See docs/model-format.md."""

from __future__ import annotations

import platform
from dataclasses import asdict, dataclass
from importlib import metadata
from typing import Any

import numpy as np

from bjax.model.classifier import Classifier, with_outline
from bjax.model.learners import load_learner
from bjax.model.line_guide import LineGuide
from bjax.model.novelty import Familiarity
from bjax.reading.metadata import MAX_FS, MIN_FS
from bjax.storage.sections import nest, section
from bjax.views.catalogue import VIEWS
from bjax.views.settings import LONGEST_WINDOW, VIEW_NAMES
from bjax.views.windows import Framing

FORMAT = "bjax-model"
VERSION = 1
_MOST_CHANNELS = 256


@dataclass(frozen=True)
class Provenance:
    """How a model came about. It is kept for people; no answer depends on it."""

    settings: dict[str, Any]
    versions: dict[str, str]
    training: dict[str, Any]


def library_versions(method: str) -> dict[str, str]:
    from bjax import __version__

    libraries = ("numpy", "scipy", *(("jax", "flax") if method == "relm" else ("numba",)))
    versions = {name: metadata.version(name) for name in libraries}
    return {"bjax": __version__, "python": platform.python_version(), **versions}


def pack(classifier: Classifier) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    meta = {
        "labels": classifier.labels,
        "framing": asdict(classifier.framing),
        "exponent": classifier.exponent,
    }
    return meta, nest(
        learner=classifier.learner.to_arrays(),
        familiarity=vars(classifier.familiarity),
        guide=vars(classifier.guide) if classifier.guide else {},
    )


def unpack(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> Classifier:
    """Raises ValueError, TypeError or LookupError unless the parts fit together."""
    framing = Framing(**meta["framing"] | {"views": tuple(meta["framing"]["views"])})
    _check_framing(framing)
    labels, guide = tuple(meta["labels"]), section(arrays, "guide")
    require(all(isinstance(label, str) for label in labels), "labels")
    require(len(set(labels)) == len(labels) and 0 < meta["exponent"] < 100, "labels or exponent")
    for name, values in (guide | section(arrays, "familiarity")).items():
        require(values.dtype.kind == "f" and bool((abs(values) < 1e6).all()), name)
    classifier = Classifier(
        labels,
        framing,
        load_learner(meta["method"], section(arrays, "learner")),
        Familiarity(**section(arrays, "familiarity")),
        LineGuide(**guide) if guide else None,
        meta["exponent"],
    )
    blank = {
        view: np.zeros((2, framing.n_channels, len(VIEWS[view].parts(framing))), np.float32)
        for view in with_outline(framing).views
    }
    shapes = [part.shape for part in classifier.assess_table(blank, np.ones(2), jobs=1)]
    require(shapes == [(2, len(labels)), (2,), (2, 2)], "the parts' sizes")
    return classifier


def require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(f"bad {what}")


def _check_framing(framing: Framing) -> None:
    require(0 < len(framing.views) == len(set(framing.views) & set(VIEW_NAMES)), "views")
    require(MIN_FS <= framing.rate <= MAX_FS, "rate")
    require(16 <= framing.longest_seconds * framing.rate < 2**40, "window length")
    require(framing.n_channels in range(1, _MOST_CHANNELS + 1), "number of channels")
    require(framing.window is None or framing.window in range(16, LONGEST_WINDOW + 1), "window")
