"""What the `to_frame()` methods return: pandas DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas

from bjax.diagnosis.batch import Failure
from bjax.diagnosis.results import Diagnosis, Result
from bjax.report.spreadsheet import columns, flattened

if TYPE_CHECKING:
    from bjax.diagnosis.model import Model


def results_frame(results: Sequence[Result | Failure]) -> pandas.DataFrame:
    """The CSV file's rows and columns. Times with a zone are in UTC; mixed ones stay text."""
    diagnoses = [result for result in results if isinstance(result, Diagnosis)]
    labels = dict.fromkeys(label for result in diagnoses for label in result.probabilities)
    frame = pandas.DataFrame(map(flattened, results), columns=columns(list(labels)))
    zoned = {pandas.Timestamp(time).tz is not None for time in frame["timestamp"].dropna()}
    if len(zoned) == 1:
        frame["timestamp"] = pandas.to_datetime(
            frame["timestamp"], format="ISO8601", utc=zoned.pop()
        )
    return frame


def model_frame(model: Model) -> pandas.DataFrame:
    counts = model.provenance.training["recordings"]
    rows = [
        (label, "+".join(model.fault_types[label]), counts.get(label)) for label in model.labels
    ]
    return pandas.DataFrame(rows, columns=["label", "fault_type", "recordings"])
