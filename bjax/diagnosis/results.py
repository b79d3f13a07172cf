"""What inspecting or diagnosing a recording gives. The fields are the keys of its JSON."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import msgspec

from bjax.diagnosis.evidence import Evidence
from bjax.diagnosis.finding import Finding
from bjax.diagnosis.traces import Traces
from bjax.machine.faults import NORMAL, STOPPED, UNKNOWN
from bjax.machine.zones import is_high
from bjax.recordings.recording import Recording

if TYPE_CHECKING:
    import pandas
    import plotly.graph_objects

_GIVEN_ONLY = ("machine", "point", "timestamp", "label")


@dataclass(frozen=True)
class Result:
    """What `inspect` says of one recording.

    With several channels, the levels and the evidence are of `channel`, the one that shows most.

    Attributes:
        path: The recording.
        verdict: `outer`, `inner`, `rolling_element`, `cage`, `bearing_fault` (damaged, but not
            placed), `normal`, `stopped` or `unknown`.
        reason, reason_code: Why, in words and as a code.
        warnings: Remarks on the file, the signal and the verdict.
        findings: All that was found, in every channel: damaged bearings first, then by level.
        fs, n_samples, channel, unit: What was read; `fs` is in Hz.
        speed_rpm, speed_source: The mean speed that was used, and whether it came from the
            `tacho`, the `signal` or was only `stated`.
        stated_rpm, bearings: The speed and the bearings that were given.
        rms, peak, crest_factor, kurtosis: In the signal's unit, about its mean.
        velocity_rms, zone: In mm/s, of the channel where it is highest, if the unit is known; and
            its ISO zone, A to D, if the machine's class is.
        scores: Each fault's lines in dB over the floor.
        evidence: Their frequencies, harmonics and band.
        machine, point, timestamp, label: As the manifest gives them; the time is ISO 8601.
        traces: The curves that `plot()` and a report draw, if they were kept.
        reload: Reads the recording again, if it was one of several files.
    """

    path: str
    verdict: str
    reason: str
    reason_code: str
    warnings: list[str]
    findings: list[Finding]
    fs: float
    n_samples: int
    channel: str | None
    unit: str | None
    speed_rpm: float | None
    speed_source: str | None
    stated_rpm: float | None
    bearings: list[str]
    rms: float
    peak: float
    crest_factor: float | None
    kurtosis: float | None
    velocity_rms: float | None
    zone: str | None
    scores: dict[str, float]
    evidence: Evidence
    machine: str | None
    point: str | None
    timestamp: str | None
    label: str | None
    traces: Traces | None = field(repr=False, compare=False)
    reload: Callable[[], Recording] | None = field(
        default=None, repr=False, compare=False, kw_only=True
    )

    @property
    def concern(self) -> int:
        """2 for a fault, 1 for what needs a look, 0 for a healthy or a stopped machine."""
        if self.verdict in (NORMAL, STOPPED):
            return int(is_high(self.velocity_rms, self.zone))
        return 1 if self.verdict == UNKNOWN else 2

    @property
    def urgency(self) -> tuple[float, ...]:
        """Higher is worse: by concern, then a high velocity, then how hard a defect strikes."""
        high = (self.velocity_rms or 0) * is_high(self.velocity_rms, self.zone)
        depth = max((f.probability * (f.depth or 0) for f in self.findings), default=0)
        return self.concern, self.evidence.names_a_fault, high, depth

    def to_dict(self) -> dict[str, Any]:
        """Plain lists, numbers and text, without the traces."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}
        kept = {k: v for k, v in values.items() if v is not None or k not in _GIVEN_ONLY}
        return msgspec.to_builtins(kept, enc_hook=lambda number: number.item())

    def plot(self) -> plotly.graph_objects.Figure:
        """A Plotly figure: the envelope spectrum with the faults' lines, the modulation map, the
        spectrum, the velocity spectrum, a few turns of the waveform, and a speed that changed.

        A notebook shows it; elsewhere call its `show()` or `write_html(path)`.
        """
        from bjax.report.plots import plot_result

        return plot_result(self)

    def to_frame(self) -> pandas.DataFrame:
        """A pandas DataFrame of one row, with the columns of the CSV file."""
        from bjax.report.frames import results_frame

        return results_frame([self])

    def _repr_html_(self) -> str:
        from bjax.report.notebook import result_html

        return result_html(self)


@dataclass(frozen=True)
class Diagnosis(Result):
    """What a trained model says of one recording: a Result, whose verdict is one of its labels
    wherever one applies.

    Attributes:
        confidence, probabilities: The likeliest label's probability, and every label's.
        agreement, n_windows: The share of windows that favour that label, and their number.
        disagrees: Whether the fault lines contradict that label.
        healthy: Whether the verdict stands for a healthy machine.
        novelty: Above 1, the spectrum is another machine's than training's.
        model: The model's identity.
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
        return int(is_high(self.velocity_rms, self.zone)) if self.healthy else super().concern

    @property
    def urgency(self) -> tuple[float, ...]:
        return *super().urgency, self.confidence
