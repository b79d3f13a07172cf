"""The plots of one recording."""

from __future__ import annotations

from typing import Any

import numpy as np

from bjax.diagnosis.results import Result
from bjax.diagnosis.traces import Curve, Traces
from bjax.machine.faults import FAULTS, LINE_NAMES, OUTER
from bjax.report.figures import INK, SERIES_COLOURS, Figure, as_text, line, upright

FAULT_COLOURS = dict(zip(FAULTS, SERIES_COLOURS, strict=False))
_BAND_COLOUR, _SHAFT_COLOUR = "#d55e00", "#0072b2"
_NO_UNIT = "unit not stated"
_HARMONICS = 6  # as many as a finding lists
_VELOCITY_ORDERS = 16  # Unbalance, misalignment, looseness and most vane rates lie below.
_MAP_DB = (8, 30)  # Noise reaches the first; a plain fault's lines pass the second.
_HEAT = [[0, "#f4f7fa"], [0.25, "#9ec3e0"], [0.6, "#3b6fb0"], [1, "#140b34"]]


def recording_figures(result: Result, traces: Traces) -> dict[str, Figure]:
    """The `envelope`, `map`, `spectrum`, `velocity`, `waveform` and, if it changed, `speed`."""
    unit, shaft = result.unit or "", (result.speed_rpm or 0) / 60
    figures = {
        "envelope": _envelope(result, traces, unit),
        "map": _map(result, traces),
        "spectrum": _spectrum(traces, result.unit),
        "velocity": _velocity(traces, shaft),
        "waveform": _waveform(traces, unit, shaft),
    }
    if traces.speed:
        mean, measure = (result.speed_rpm, "rpm") if result.speed_rpm else (100, "% of the mean")
        speeds = traces.speed._replace(values=mean * traces.speed.values)
        title = "Speed; the spectra are at its mean"
        figures["speed"] = Figure(title, "s", measure, [_curve(speeds, "s", measure)], height=160)
    return figures


def band_name(band: np.ndarray) -> str:
    return "{:.0f}\N{EN DASH}{:.0f} Hz".format(*band)


def _curve(curve: Curve, x_unit: str, y_unit: str) -> dict[str, Any]:
    """Its `meta` is its unit, for the cursors' read-out."""
    read_out = f"%{{x:.5~g}} {x_unit}<br>%{{y:.3~g}} {as_text(y_unit)}<extra></extra>"
    return line(
        curve.values, x0=float(curve.start), dx=float(curve.step), hovertemplate=read_out
    ) | {"meta": y_unit}


def _envelope(result: Result, traces: Traces, unit: str) -> Figure:
    """Each fault's expected lines are a trace, whose `meta` is the fault. Those of a fault that
    was found are switched on."""
    curve, evidence = traces.envelope, result.evidence
    top = 1.25 * float(curve.values.max()) or 1.0
    bearings = list(dict.fromkeys(due.bearing for due in traces.expected))
    reach = traces.map_db.end
    marks = []
    for due in traces.expected:
        name = LINE_NAMES[due.fault] + f" {due.bearing}" * (len(bearings) > 1)
        tall = 0.86 - 0.08 * (bearings.index(due.bearing) % 4)  # Their names must not collide.
        x, y, text = [], [], []
        for harmonic in range(1, min(_HARMONICS, int(reach / due.hz)) + 1):
            # An outer race stands still, so its lines are not expected to have sidebands.
            for side in (0, -1, 1) if due.sideband_hz and due.fault != OUTER else (0,):
                at = harmonic * due.hz + side * due.sideband_hz
                x += [at, at, None]
                y += [0, top * (0.5 if side else tall), None]
                label = as_text(name) if harmonic == 1 else f"{harmonic}\N{MULTIPLICATION SIGN}"
                text += ["", "" if side else label, ""]
        colour = FAULT_COLOURS[due.fault]
        mark = line(y, name, x=x, text=text, meta=due.fault, hoverinfo="skip", zorder=-1)
        mark |= {"mode": "lines+text", "textposition": "top center", "textfont": {"color": colour}}
        mark |= {"line": {"color": colour, "width": 1, "dash": "dot"}}
        mark["visible"] = due.fault in (evidence.verdict, *evidence.also) or "legendonly"
        marks.append(mark)
    return Figure(
        f"Envelope spectrum of {band_name(traces.bands[traces.band])}",
        "Hz",
        unit or _NO_UNIT,
        [_curve(curve, "Hz", unit), *marks],
        {"range": [0, min(float(curve.end), _first_view(result, traces))]},
        {"range": [0, top]},
        height=280,
    )


def _first_view(result: Result, traces: Traces) -> float:
    """In Hz: five harmonics of the strongest lines, and three of any fault's."""
    firsts = [5.5 * result.evidence.leading.frequency_hz, *(3.3 * d.hz for d in traces.expected)]
    return float(np.clip(max(firsts), traces.map_db.end / 2, traces.map_db.end))


def _map(result: Result, traces: Traces) -> Figure:
    heat = traces.map_db
    trace = {"type": "heatmap", "z": heat.values, "y": traces.carriers.round(1).tolist()}
    trace |= {"x0": float(heat.start), "dx": float(heat.step), "colorscale": _HEAT}
    trace |= {"zmin": _MAP_DB[0], "zmax": _MAP_DB[1], "showscale": False}
    trace["hovertemplate"] = "%{x:.4~g} Hz<br>carrier %{y:.0f} Hz<br>%{z} dB<extra></extra>"
    low, high = traces.bands[traces.band].tolist()
    box = {"type": "rect", "xref": "x domain", "x0": 0, "x1": 1, "y0": low, "y1": high}
    return Figure(
        "Modulation map, {} to {} dB; the band is boxed".format(*_MAP_DB),
        "Hz",
        "carrier, Hz",
        [trace],
        {"range": [0, _first_view(result, traces)]},
        {"range": [0, float(traces.carriers[-1])]},
        [box | {"line": {"color": _BAND_COLOUR, "width": 1.5}, "opacity": 1}],
    )


def _spectrum(traces: Traces, unit: str | None) -> Figure:
    low, high = traces.bands[traces.band].tolist()
    shade = {"type": "rect", "yref": "y domain", "y0": 0, "y1": 1, "x0": low, "x1": high}
    shade |= {"fillcolor": _BAND_COLOUR, "opacity": 0.12, "line": {"width": 0}, "layer": "below"}
    return Figure(
        "Spectrum; the band is shaded",
        "Hz",
        f"dB re 1 {unit}" if unit else "dB",
        [_curve(traces.spectrum_db, "Hz", "dB")],
        {"range": [0, float(traces.spectrum_db.end)]},
        shapes=[shade],
    )


def _velocity(traces: Traces, shaft_hz: float) -> Figure:
    curve, unit = traces.velocity, traces.velocity_unit
    end = float(min(curve.end, _VELOCITY_ORDERS * shaft_hz or curve.end))
    return Figure(
        "Velocity spectrum" + ", if the signal is an acceleration" * (unit is None),
        "Hz",
        f"{unit} RMS" if unit else "relative",
        [_curve(curve, "Hz", unit or "")],
        {"range": [0, end]},
        {"rangemode": "tozero"},
        [upright(shaft_hz, "1\N{MULTIPLICATION SIGN}", _SHAFT_COLOUR)] if shaft_hz else [],
    )


def _waveform(traces: Traces, unit: str, shaft_hz: float) -> Figure:
    curve = traces.waveform
    trace = _curve(curve, "s", unit) | {"line": {"color": INK, "width": 0.7}}
    turns = f", about {(curve.end - curve.start) * shaft_hz:.2g} turns" if shaft_hz else ""
    return Figure(f"Waveform{turns}", "s", unit or _NO_UNIT, [trace])
