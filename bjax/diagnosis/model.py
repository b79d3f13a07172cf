"""A trained model: what users save, load and diagnose with."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Unpack

from bjax.diagnosis.batch import Failure, each_recording
from bjax.diagnosis.verdict import Diagnosis, diagnose
from bjax.errors import InputError
from bjax.model import file as model_file
from bjax.model.classifier import Classifier
from bjax.model.file import Provenance, require
from bjax.reading.intake import PathLike, Signal, one_recording
from bjax.reading.metadata import Metadata, Reading
from bjax.storage.archive import read_archive, write_archive


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`fault_types` says what each label stands for, where that is known.

    `channel` is how the training files' channel was chosen; it settles an ambiguous new file.
    """

    method: str
    classifier: Classifier
    fault_types: dict[str, list[str]]
    channel: str | None
    provenance: Provenance

    def __repr__(self) -> str:
        return f"<bjax model {self.identity}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.classifier.labels

    @cached_property
    def identity(self) -> str:
        """The method and a digest of all that its answers depend on."""
        meta, arrays = model_file.pack(self.classifier)
        digest = hashlib.sha256(json.dumps(meta, sort_keys=True).encode())
        for name in sorted(arrays):
            digest.update(arrays[name].tobytes())
        return f"{self.method}-{digest.hexdigest()[:12]}"

    def diagnose(
        self, signal: Signal, *, jobs: int = -1, traces: bool = False, **reading: Unpack[Reading]
    ) -> Diagnosis:
        """The verdict on one Recording, file or array.

        `reading` are `fs`, `rpm`, `bearing`, `channel` and `unit`, for what the signal lacks.
        `traces` keeps the curves that a report draws.
        """
        recording = one_recording(signal, self.channel, Metadata.parse(**reading))
        return diagnose(recording, self.classifier, self.fault_types, self.identity, jobs, traces)

    def diagnose_all(
        self,
        inputs: PathLike | Iterable[PathLike],
        *,
        jobs: int = -1,
        scheduler: str | None = None,
        traces: bool = False,
        **reading: Unpack[Reading],
    ) -> Iterator[Diagnosis | Failure]:
        """A result for each recording in these files, folders and manifests, in order."""
        work = partial(self.diagnose, traces=traces)
        return each_recording(
            work,
            inputs,
            self.channel,
            Metadata.parse(**reading),
            jobs,
            scheduler,
            self.method == "relm",
        )

    def save(self, path: PathLike) -> None:
        meta, arrays = model_file.pack(self.classifier)
        header = {"format": model_file.FORMAT, "version": model_file.VERSION}
        own = {"method": self.method, "fault_types": self.fault_types, "channel": self.channel}
        write_archive(path, header | own | meta | asdict(self.provenance), arrays)


def load_model(path: PathLike) -> Model:
    meta, arrays = read_archive(path)
    if meta.get("format") != model_file.FORMAT:
        raise InputError(f"{path}: not a bjax model; give the model.bjax of a run")
    if meta.get("version") != model_file.VERSION:
        raise InputError(
            f"{path}: model format {str(meta.get('version'))[:20]} is newer than this bjax reads "
            f"({model_file.VERSION}); upgrade bjax"
        )
    try:
        classifier = model_file.unpack(meta, arrays)
        types = {label: list(meta["fault_types"][label]) for label in classifier.labels}
        require(all(isinstance(t, str) for kinds in types.values() for t in kinds), "fault types")
        require(isinstance(meta["channel"], str | None), "channel")
        provenance = Provenance(*(dict(meta[key]) for key in ("settings", "versions", "training")))
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        cause = " ".join(str(error).split())[:100]
        raise InputError(
            f"{path}: the model is damaged ({cause}); copy or train it again"
        ) from None
    return Model(meta["method"], classifier, types, meta["channel"], provenance)
