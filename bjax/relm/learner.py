"""RELM on a table of views."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bjax.relm.ensemble import Ensemble
from bjax.views.image import as_images
from bjax.views.table import Table


@dataclass(frozen=True)
class RELM:
    """A fitted RELM, which reads each window's views as one image."""

    ensemble: Ensemble

    def predict_proba(self, table: Table, jobs: int) -> np.ndarray:
        channels = next(iter(table.values())).shape[1]
        images = as_images(table, max(1, self.ensemble.mean.shape[-1] // channels))
        return self.ensemble.predict_proba(images, jobs)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.ensemble.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> RELM:
        return cls(Ensemble.from_arrays(arrays))
