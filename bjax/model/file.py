"""A model as JSON and flat arrays, and back with every value checked. See docs/model-format.md."""

from __future__ import annotations

import hashlib
import json
import os
import platform
from dataclasses import asdict, dataclass
from importlib import metadata
from pkgutil import resolve_name
from typing import Any

import msgspec

from bjax.errors import InputError
from bjax.model.assessment import Assessor, require
from bjax.model.methods import METHODS, Method
from bjax.storage.archive import read_archive, write_archive

FORMAT = "bjax-model"
# What makes a classifier of each version's header and arrays.
_READERS = {1: "bjax.model.format1.classifier:Classifier", 2: "bjax.model.classifier:unpack"}

FaultTypes = dict[str, list[str]]


@dataclass(frozen=True)
class Provenance:
    """How a model came about. It is kept for people; no answer depends on it."""

    settings: dict[str, Any]
    versions: dict[str, str]
    training: dict[str, Any]


class _Header(msgspec.Struct):
    method: str
    fault_types: FaultTypes
    channel: str | None


def library_versions(method: Method) -> dict[str, str]:
    """The versions of bjax, Python and the libraries that `method` computes with."""
    from bjax import __version__

    versions = {name: metadata.version(name) for name in ("numpy", "scipy", *method.libraries)}
    return {"bjax": __version__, "python": platform.python_version(), **versions}


def digest(classifier: Assessor, fault_types: FaultTypes) -> str:
    """Twelve hexadecimal digits that change with anything that a model's answers depend on."""
    meta, arrays = classifier.pack()
    covered = meta | {"fault_types": fault_types}
    if meta["version"] == 1:  # Its identities are in users' records, and covered less.
        del covered["version"], covered["fault_types"]
    total = hashlib.sha256(json.dumps(covered, sort_keys=True).encode())
    for name in sorted(arrays):
        total.update(arrays[name].tobytes())
    return total.hexdigest()[:12]


def write(
    path: str | os.PathLike[str],
    method: str,
    classifier: Assessor,
    fault_types: FaultTypes,
    channel: str | None,
    provenance: Provenance,
) -> None:
    """Save a model's parts, in the format of its classifier."""
    if method not in METHODS:
        raise InputError(
            f"A model of {method} cannot be saved, since a model's file holds no code; "
            f"those of {' and '.join(METHODS)} can."
        )
    meta, arrays = classifier.pack()
    header = msgspec.structs.asdict(_Header(method, fault_types, channel))
    write_archive(path, {"format": FORMAT} | header | meta | asdict(provenance), arrays)


def read(path: str | os.PathLike[str]) -> tuple[str, Assessor, FaultTypes, str | None, Provenance]:
    """Undo `write`; raises InputError unless the parts fit together."""
    meta, arrays = read_archive(path)
    if meta.get("format") != FORMAT:
        raise InputError(f"{path}: not a bjax model; give the model.bjax of a run")
    if meta.get("version") not in list(_READERS):
        raise InputError(
            f"{path}: model format {str(meta.get('version'))[:20]} is newer than this bjax reads "
            f"({max(_READERS)}); upgrade bjax"
        )
    try:
        header, provenance = msgspec.convert(meta, _Header), msgspec.convert(meta, Provenance)
        classifier = resolve_name(_READERS[meta["version"]])(meta, arrays)
        require(header.fault_types.keys() == set(classifier.labels), "fault types")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        cause = " ".join(str(error).split())[:100]
        raise InputError(
            f"{path}: the model is damaged ({cause}); copy or train it again"
        ) from None
    return header.method, classifier, header.fault_types, header.channel, provenance
