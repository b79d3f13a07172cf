"""A trained model: what users save, load and diagnose with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Unpack

from bjax.diagnosis.batch import Failure, each_recording
from bjax.diagnosis.verdict import Diagnosis, diagnose
from bjax.model import file as model_file
from bjax.model.assessment import Assessor
from bjax.model.file import Provenance
from bjax.model.methods import METHODS
from bjax.reading.intake import PathLike, Signal, one_recording
from bjax.reading.metadata import Metadata, Reading


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`fault_types` says what each label stands for, where that is known.

    `channel` is how the training files' channel was chosen; it settles an ambiguous new file.
    """

    method: str
    classifier: Assessor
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
        return f"{self.method}-{model_file.digest(self.classifier, self.fault_types)}"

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
            self.method in METHODS and METHODS[self.method].uses_jax,
        )

    def save(self, path: PathLike) -> None:
        """Write the model to one file, whole or not at all. It keeps its format and identity."""
        parts = (self.method, self.classifier, self.fault_types, self.channel, self.provenance)
        model_file.write(path, *parts)


def load_model(path: PathLike) -> Model:
    """Open a saved model of any released format: its file, or the folder of the run that made it.

    Raises InputError if the file is damaged, or newer than this release.
    """
    return Model(*model_file.read(Path(path, "model.bjax") if Path(path).is_dir() else path))
