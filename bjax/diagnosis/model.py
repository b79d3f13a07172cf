"""A trained model: what users save, load and diagnose with."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from bjax.diagnosis.batch import each_recording
from bjax.diagnosis.survey import Results
from bjax.diagnosis.verdict import Diagnosis, diagnose
from bjax.model import file as model_file
from bjax.model.assessment import Assessor
from bjax.model.file import Provenance
from bjax.reading.intake import PathLike, Signal, one_recording
from bjax.reading.metadata import Metadata, Reading, with_reading_keywords

if TYPE_CHECKING:
    import pandas
    import plotly.graph_objects


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained model, from `train` or `load_model`.

    Attributes:
        method: Its name, such as "wdbm".
        classifier: Gives the probabilities.
        fault_types: For each label, the kinds of fault that it stands for; empty if not known.
        channel: How the training files' channel was chosen; it settles an ambiguous new file.
        provenance: The settings, the libraries' versions, and a summary of the training.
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
        """The classes that it was trained on, sorted."""
        return self.classifier.labels

    @cached_property
    def identity(self) -> str:
        """The method and a digest of all that its answers depend on."""
        return f"{self.method}-{model_file.digest(self.classifier, self.fault_types)}"

    @with_reading_keywords
    def diagnose(
        self, signal: Signal, *, jobs: int = -1, traces: bool = True, **reading: Unpack[Reading]
    ) -> Diagnosis:
        """The verdict on one recording, from the model's probabilities and the evidence.

        Args:
            signal: A Recording, a file, a DataFrame, or an array (samples,) or (channels, samples).
            jobs: The cores to use; -1 is all.
            traces: Keep the curves that `plot()` draws, about 100 kB.

        Returns:
            A Diagnosis, whose fields are the keys of the command's JSON. Its `verdict` is a label,
            or what `inspect` would say where no label fits.

        Raises:
            InputError: If the signal cannot be read, or a model of several channels gets others.
        """
        recording = one_recording(signal, self.channel, Metadata.parse(**reading))
        return diagnose(recording, self.classifier, self.fault_types, self.identity, jobs, traces)

    @with_reading_keywords
    def diagnose_all(
        self,
        inputs: PathLike | Iterable[PathLike],
        *,
        jobs: int = -1,
        scheduler: str | None = None,
        traces: bool = False,
        **reading: Unpack[Reading],
    ) -> Results[Diagnosis]:
        """`diagnose` each recording in these files, folders and manifests.

        Args:
            inputs: One path or several.
            jobs: The cores to use; -1 is all.
            scheduler: The address of a Dask cluster that sees the same files.
            traces: Keep each one's curves. Without them, its `plot()` reads the file again.

        Returns:
            An iterator of results in input order. One that failed has `path` and `error`.
        """
        work = partial(self.diagnose, traces=traces)
        results = each_recording(
            work, inputs, self.channel, Metadata.parse(**reading), jobs, scheduler
        )
        return Results(results)

    def plot(self) -> plotly.graph_objects.Figure:
        """A Plotly figure of its layers or its search, and of the frequencies that mattered."""
        from bjax.report.plots import plot_model

        return plot_model(self)

    def to_frame(self) -> pandas.DataFrame:
        """A pandas DataFrame of each `label`, its `fault_type` and its training `recordings`."""
        from bjax.report.frames import model_frame

        return model_frame(self)

    def _repr_html_(self) -> str:
        from bjax.report.notebook import model_html

        return model_html(self)

    def save(self, path: PathLike) -> None:
        """Write the model to one file, whole or not at all. It keeps its format and identity."""
        parts = (self.method, self.classifier, self.fault_types, self.channel, self.provenance)
        model_file.write(path, *parts)


def load_model(path: PathLike) -> Model:
    """Open a saved model of any released format: its file, or the folder of the run that made it.

    Raises InputError if the file is damaged, or newer than this release.
    """
    return Model(*model_file.read(Path(path, "model.bjax") if Path(path).is_dir() else path))
