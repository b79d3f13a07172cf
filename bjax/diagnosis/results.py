"""What inspecting or diagnosing a recording gives. The fields are the keys of --json."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

from bjax.diagnosis.physics import Evidence
from bjax.diagnosis.traces import Traces


@dataclass(frozen=True)
class Result:
    """Levels are in the signal's `unit`, `velocity_rms` in mm/s, `scores` in dB over the floor.

    With several channels, the levels and evidence are of `channel`, the one that shows most.
    """

    path: str
    verdict: str
    reason: str
    warnings: list[str]
    fs: float
    n_samples: int
    channel: str | None
    unit: str | None
    speed_rpm: float | None
    rms: float
    peak: float
    crest_factor: float | None
    kurtosis: float | None
    velocity_rms: float | None
    scores: dict[str, float]
    evidence: Evidence
    traces: Traces | None

    @property
    def concern(self) -> int:
        """2 for a fault, 1 for what needs a look, 0 for a healthy bearing."""
        return {"normal": 0, "unknown": 1}.get(self.verdict, 2)

    @property
    def urgency(self) -> tuple[float, ...]:
        """Higher is worse: by concern, then by the strength of the fault lines."""
        return self.concern, self.evidence.names_a_fault, max(self.scores.values(), default=0)

    def to_dict(self) -> dict[str, Any]:
        values = asdict(replace(self, traces=None))
        del values["traces"]
        return values


@dataclass(frozen=True)
class Diagnosis(Result):
    """`confidence` is the top probability, and `agreement` the share of windows that concur.

    `disagrees` is whether the fault lines contradict the model; `healthy` whether the verdict is
    a label that stands for no fault. Above a `novelty` of 1 the spectrum is another machine's.
    """

    confidence: float
    probabilities: dict[str, float]
    agreement: float
    n_windows: int
    disagrees: bool
    healthy: bool
    novelty: float
    model: str

    @property
    def concern(self) -> int:
        if self.evidence.names_a_fault:
            return 2
        return 0 if self.healthy else 1 if self.verdict == "unknown" else 2

    @property
    def urgency(self) -> tuple[float, ...]:
        return *super().urgency, self.confidence
