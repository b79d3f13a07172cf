"""One point's trends, its waterfall of envelope spectra, and now against its baseline."""

from __future__ import annotations

from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np

from bjax.monitoring.baseline import IS_BAND
from bjax.monitoring.evidence import LIMITED
from bjax.monitoring.floors import BAND_EDGES
from bjax.monitoring.indicators import ASSUMED_SHAFT_HZ, LINES, NAMES, POINTS_AN_ORDER
from bjax.monitoring.judgement import ALARM, STOPPED, WATCH
from bjax.monitoring.trends import Trend
from bjax.monitoring.wording import title
from bjax.report.figures import CONCERN_COLOURS, INK, QUIET, Figure, level, line, upright

_GREEN, _AMBER, _RED = CONCERN_COLOURS
_MOST_POINTS = 600  # about a plot's width in pixels
_MOST_SPECTRA = 100  # and a waterfall's height
_ALWAYS = ("high_frequency", "velocity", "strongest_line", "kurtosis")
_TRENDS = 5
_LEGEND_PIXELS = 30


def trend_figures(trend: Trend) -> list[Figure]:
    """Of the channel that rose most: what rose, the usual trends, the speed, then the spectra."""
    running = [at for at, status in enumerate(trend.statuses) if status.status != STOPPED]
    now = running[-1] if running else len(trend.statuses) - 1
    rises = trend.statuses[now].rises
    named = rises[0].channel if rises else None
    channel = trend.channels.index(named) if named in trend.channels else 0
    names = dict.fromkeys(
        [*(rise.indicator for rise in rises), *trend.user_limits, *_ALWAYS, "rms"]
    )
    if names.keys() & LINES[:-1]:  # That fault's line is the strongest.
        del names[LINES[-1]]
    shown = [n for n in names if np.isfinite(trend.levels[:, channel, NAMES.index(n)]).any()]
    figures = [_trend(trend, channel, name) for name in shown[:_TRENDS]]
    figures += [_speed(trend), _bands(trend, channel, now), _envelope(trend, channel, now)]
    figures.append(_waterfall(trend, channel))
    for figure in figures:
        figure.xaxis["automargin"] = True  # or the legend lies on the axis
        figure.height += _LEGEND_PIXELS
        figure.title = figure.title[0].upper() + figure.title[1:]
        figure.title += f", channel {trend.channels[channel]}" * (len(trend.channels) > 1)
    return figures


def _highest_of_each(values: np.ndarray, most: int) -> np.ndarray:
    """The indices of the highest value in each of at most so many stretches, and of the last."""
    edges = np.unique(np.linspace(0, len(values), most + 1).astype(int))
    values = np.nan_to_num(values, nan=-np.inf)
    return np.unique([*(a + values[a:b].argmax() for a, b in pairwise(edges)), len(values) - 1])


def _times(trend: Trend, kept: np.ndarray) -> list[str]:
    return [trend.statuses[at].timestamp[:19] for at in kept]


def _trend(trend: Trend, channel: int, name: str) -> Figure:
    at = np.s_[:, channel, NAMES.index(name)]
    # A standstill would flatten the rest of the curve.
    stands = np.array([status.status == STOPPED for status in trend.statuses])
    db = np.where(stands & ~stands.all(), np.nan, trend.levels[at])
    kept = _highest_of_each(db, _MOST_POINTS)
    unit = trend.statuses[-1].unit
    y_title = {"kurtosis": "kurtosis"}.get(name, f"{unit or 'signal unit'} RMS")
    if name == "velocity":
        y_title = "mm/s RMS" if unit in ("g", "mm/s") else "relative"
    elif name in LINES:
        y_title = "dB over the floor"
    values, usual, limit = (
        (each[kept] if name in LINES else 10 ** (each[kept] / LIMITED.get(name, 20))).astype("f4")
        for each in (db, trend.baselines[at], trend.limits[at])
    )
    x = _times(trend, kept)
    statuses = np.array([trend.statuses[at].status for at in kept])
    traces = [
        line(usual, "baseline", _GREEN, x=x),
        line(limit, "limit", x=x, line={"color": _RED, "width": 1, "dash": "dash"}),
        line(
            values,
            x=x,
            mode="lines+markers",
            marker={"size": 3},
            hovertemplate="%{x}<br>%{y:.3g}<extra></extra>",
        ),
    ]
    for status, colour in ((WATCH, _AMBER), (ALARM, _RED)):
        if len(marked := np.flatnonzero(statuses == status)):
            look: dict[str, Any] = {"mode": "markers", "marker": {"size": 5, "color": colour}}
            traces.append(line(values[marked], status, x=[x[at] for at in marked], **look))
    shapes = _marks(trend)
    if name in trend.user_limits:
        shapes.append(level(trend.user_limits[name], "your limit", _RED))
    yaxis = {"rangemode": "tozero"}
    return Figure(title(name), "", y_title, traces, {"type": "date"}, yaxis, shapes)


def _marks(trend: Trend) -> list[dict[str, Any]]:
    zone = datetime.fromisoformat(trend.statuses[-1].timestamp).tzinfo or UTC
    return [
        upright(datetime.fromtimestamp(t, zone).isoformat()[:19], kind) for t, kind in trend.marks
    ]


def _speed(trend: Trend) -> Figure:
    speeds = np.array(
        [(s.speed_rpm or np.nan) * (s.status != STOPPED) for s in trend.statuses], "f4"
    )
    kept = np.unique(np.linspace(0, len(speeds) - 1, _MOST_POINTS).astype(int))
    dots = line(
        speeds[kept], x=_times(trend, kept), mode="markers", marker={"size": 4, "color": INK}
    )
    return Figure("speed", "", "rpm", [dots], {"type": "date"}, {"rangemode": "tozero"})


def _bands(trend: Trend, channel: int, now: int) -> Figure:
    def steps(db: np.ndarray, name: str, colour: str, dash: str = "solid") -> dict[str, Any]:
        bands = db[now, channel, IS_BAND]
        known = np.flatnonzero(np.isfinite(trend.levels[now, channel, IS_BAND]))
        x = [BAND_EDGES[band + side] for band in known for side in (0, 1)]
        look = {"color": colour, "width": 1.3, "dash": dash}
        return line(np.repeat(bands[known], 2).astype("f4"), name, x=x, line=look)

    traces = [
        steps(trend.baselines, "baseline", _GREEN),
        steps(trend.limits, "limit", _RED, "dash"),
        steps(trend.levels, "now", INK),
    ]
    unit = trend.statuses[now].unit or "signal unit"
    return Figure("noise floor by band, now against the baseline", "Hz", f"dB re 1 {unit}", traces)


def _axis(trend: Trend) -> tuple[str, dict[str, Any]]:
    has_speed = any(status.speed_rpm for status in trend.statuses)
    step = (1 if has_speed else ASSUMED_SHAFT_HZ) / POINTS_AN_ORDER
    return "shaft orders" if has_speed else "Hz", {"x0": step / 2, "dx": step}


def _envelope(trend: Trend, channel: int, now: int) -> Figure:
    x_title, axis = _axis(trend)
    traces = [line(trend.envelopes[now, channel], "now", **axis)]
    if trend.usual_envelope is not None:
        traces.append(line(trend.usual_envelope[channel].astype("f4"), "baseline", _GREEN, **axis))
    return Figure(
        "envelope spectrum, now against the baseline", x_title, "dB over the floor", traces
    )


def _waterfall(trend: Trend, channel: int) -> Figure:
    x_title, axis = _axis(trend)
    spectra = trend.envelopes[:, channel]
    kept = _highest_of_each(spectra.max(axis=1), _MOST_SPECTRA)
    scale = {"zmin": 8, "zmax": 28, "colorscale": [[0, "white"], [0.4, QUIET], [1, _RED]]}
    bar = {
        "thickness": 10,
        "title": {"text": "dB"},
        "len": 250,
        "lenmode": "pixels",
        "y": 0,
        "yanchor": "bottom",
    }
    heights = np.rint(spectra[kept]).astype(np.uint8)
    trace = (
        {"type": "heatmap", "z": heights, "y": _times(trend, kept), "colorbar": bar} | axis | scale
    )
    trace["hovertemplate"] = "%{y}<br>%{x:.2f}: %{z} dB<extra></extra>"
    return Figure(
        "envelope spectra over time", x_title, "", [trace], yaxis={"type": "date"}, height=300
    )
