"""Line charts as coordinates for the pages' SVG, at a millisecond each so that all can have one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bjax.diagnosis.results import Result

HEIGHT = 130


class Mark(NamedTuple):
    x: float
    kind: str
    text: str


@dataclass
class Chart:
    """Ranges are in the data's units; `width` and HEIGHT in those of the SVG."""

    title: str
    x_title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    width: int = 400
    lines: list[tuple[str, str]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.x_range, self.y_range = (
            (float(low), float(high) if high > low else float(low) + max(1.0, abs(float(low))))
            for low, high in (self.x_range, self.y_range)
        )

    def x(self, values: np.ndarray | float) -> Any:
        return np.interp(values, self.x_range, (0, self.width)).round(1)

    def y(self, values: np.ndarray | float) -> Any:
        return np.interp(values, self.y_range, (HEIGHT, 0)).round().astype(int)

    def draw(self, x: np.ndarray, y: np.ndarray, kind: str = "trace") -> Chart:
        points = zip(self.x(x).tolist(), self.y(y).tolist(), strict=True)
        self.lines.append((kind, " ".join(f"{a:g},{b}" for a, b in points)))
        return self

    @staticmethod
    def ticks(span: tuple[float, float], most: int) -> list[float]:
        rough = (span[1] - span[0]) / most
        decade = 10 ** math.floor(math.log10(rough))
        step = next(size * decade for size in (1, 2, 5, 10) if size * decade >= rough)
        return [i * step for i in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]


def recording_charts(result: Result) -> list[Chart]:
    """Waveform, spectrum, and the envelope spectrum with the fault lines marked."""
    if (traces := result.traces) is None:
        return []
    seconds, evidence = result.n_samples / result.fs, result.evidence
    times = np.linspace(0, seconds, len(traces.lows))
    unit = f", {result.unit}" if result.unit else ""
    waveform = Chart(f"Waveform{unit}", "s", (0, seconds), (traces.lows.min(), traces.highs.max()))
    waveform.draw(np.r_[times, times[::-1]], np.r_[traces.highs, traces.lows[::-1]], "band")

    top = traces.spectrum_db.max()
    bottom = max(top - 80, traces.spectrum_db.min() - 3)
    spectrum = Chart("Spectrum, dB", "Hz", (0, result.fs / 2), (bottom, top + 3))
    spectrum.draw(np.linspace(0, result.fs / 2, len(traces.spectrum_db)), traces.spectrum_db)
    low, high = evidence.leading.band_hz
    spectrum.marks += [Mark(low, "edge", "demodulated"), Mark(high, "edge", "")]

    envelope = Chart(
        f"Envelope spectrum of {low:.0f}-{high:.0f} Hz, dB over the floor",
        "Hz",
        (0, traces.envelope_hz),
        (0, max(traces.envelope_db.max(), evidence.threshold_db) + 5),
        width=860,
    )
    span = np.array([0, traces.envelope_hz])
    envelope.draw(span, np.full(2, evidence.threshold_db), "threshold")
    centres = (np.arange(len(traces.envelope_db)) + 0.5) / len(traces.envelope_db)
    envelope.draw(centres * traces.envelope_hz, traces.envelope_db)
    envelope.marks += [mark for mark in _fault_marks(result) if 0 < mark.x < traces.envelope_hz]
    return [waveform, spectrum, envelope]


_LINE_NAMES = {"outer": "BPFO", "inner": "BPFI", "rolling_element": "2BSF", "cage": "FTF"}


def _fault_marks(result: Result) -> list[Mark]:
    """A named fault's harmonics and sidebands where found; the others' first lines where due."""
    evidence, marks = result.evidence, []
    for fault, comb in evidence.combs.items():
        if fault not in (evidence.verdict, *evidence.also):
            marks.append(Mark(evidence.expected_hz[fault], f"{fault} absent", _LINE_NAMES[fault]))
            continue
        for harmonic in range(1, len(comb.harmonics_db) + 1):
            centre = harmonic * comb.frequency_hz
            marks.append(
                Mark(centre, fault, f"{harmonic}x" if harmonic > 1 else _LINE_NAMES[fault])
            )
            if spacing := comb.sideband_spacing_hz:
                marks += [Mark(centre + s, f"{fault} sideband", "") for s in (-spacing, spacing)]
    return marks


def progress_chart(title: str, x_title: str, series: Sequence[Sequence[float]]) -> Chart:
    """Scores in per cent against a count from 1."""
    percent = [100 * np.array(scores) for scores in series]
    low, high = min(p.min() for p in percent), max(p.max() for p in percent)
    chart = Chart(title, x_title, (1, max(map(len, series))), (low - 1, high + 1), width=860)
    for number, scores in enumerate(percent):
        chart.draw(np.arange(1, len(scores) + 1), scores, f"series s{number}")
    return chart
