"""Plots as Plotly's plain JSON, which a page embeds without importing Plotly."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bjax.errors import printable

if TYPE_CHECKING:
    import plotly.graph_objects

INK, QUIET, GRID = "#27496d", "#5d6b7a", "#e8ecf1"
#: By concern: none, needs a look, a fault. style.css has their backgrounds.
CONCERN_COLOURS = ("#1f8a4c", "#d99a00", "#c62d1c")
#: After Okabe and Ito's palette, which colour-blind readers can tell apart.
SERIES_COLOURS = ("#d55e00", "#009e73", "#a8509b", "#b58900", "#0072b2", "#56b4e9", "#555555")
_AXIS = {"gridcolor": GRID, "zeroline": False, "showline": True, "linecolor": "#c9d2dc"}
_LOOK = {
    "font": {"family": "system-ui, sans-serif", "size": 11, "color": QUIET},
    "colorway": [INK, *SERIES_COLOURS],
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": "#b4bdc7", "activecolor": QUIET},
    "hoverlabel": {"bgcolor": "white", "font": {"color": "#1d2733"}},
}
_GAP = 90  # pixels between stacked figures, for one's axis and the next one's title


def as_text(name: object) -> str:
    """A user's name or label for use in a trace or an axis, where Plotly would otherwise read
    tags, `%{templates}` and `$formulas$`."""
    escaped = html.escape(printable(str(name)), quote=False)
    return escaped.replace("%", "&#37;").replace("$", "&#36;")


@dataclass
class Figure:
    """One pair of axes.

    Args:
        title, x_title, y_title: Plain text.
        traces: Plotly's traces as dicts, whose arrays may be NumPy's. Pass any user's text in
            them through `as_text`.
        xaxis, yaxis: More of Plotly's settings of each axis, such as `range` or `type`.
        shapes: Plotly's shapes, such as `upright` and `level` give.
        height: In pixels.
    """

    title: str
    x_title: str
    y_title: str
    traces: list[dict[str, Any]]
    xaxis: dict[str, Any] = field(default_factory=dict)
    yaxis: dict[str, Any] = field(default_factory=dict)
    shapes: list[dict[str, Any]] = field(default_factory=list)
    height: int = 220

    def to_dict(self) -> dict[str, Any]:
        """Plotly's `data` and `layout`. The title is left to the page, where it can wrap."""
        x_title = {"text": as_text(self.x_title), "standoff": 4}
        y_title = {"text": as_text(self.y_title), "standoff": 6}
        layout = _LOOK | {
            "xaxis": _AXIS | {"title": x_title} | self.xaxis,
            "yaxis": _AXIS | {"title": y_title, "exponentformat": "SI"} | self.yaxis,
            "shapes": self.shapes,
            "height": self.height,
            "margin": {"l": 58, "r": 12, "t": 24, "b": 36},
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 0,
                "yref": "container",
                "yanchor": "bottom",
            },
        }
        return {"data": self.traces, "layout": layout}


def line(y: Any, name: str = "", colour: str = INK, **more: Any) -> dict[str, Any]:
    """A curve against `x`, or against `x0` and `dx`. One with a `name` is in the legend."""
    look = {"mode": "lines", "line": {"color": colour, "width": 1.1}, "showlegend": bool(name)}
    return {"type": "scatter", "y": y, "name": as_text(name)} | look | more


def bars(shares: dict[str, float], title: str, x_title: str = "%") -> Figure:
    """A level bar for each name's share, from the top down."""
    rows, percent = list(range(len(shares))), [100 * share for share in shares.values()]
    trace = {"type": "bar", "orientation": "h", "x": percent, "y": rows, "showlegend": False}
    trace |= {"texttemplate": "%{x:.1f}%", "hoverinfo": "skip", "marker": {"color": "#3b7cc4"}}
    names = {"tickvals": rows, "ticktext": list(map(as_text, shares)), "automargin": True}
    yaxis = names | {"autorange": "reversed", "showgrid": False}
    return Figure(title, x_title, "", [trace], yaxis=yaxis, height=70 + 22 * len(rows))


def upright(x: Any, name: str = "", colour: str = QUIET) -> dict[str, Any]:
    """A dotted line up the whole plot at `x`."""
    place = {"x0": x, "x1": x, "yref": "y domain", "y0": 0, "y1": 1}
    return _rule(name, colour, {"textposition": "end", "yanchor": "top"}) | place


def level(y: float, name: str = "", colour: str = QUIET) -> dict[str, Any]:
    """A dotted line across the whole plot at `y`."""
    place = {"xref": "x domain", "x0": 0, "x1": 1, "y0": y, "y1": y}
    return _rule(name, colour, {"textposition": "start", "yanchor": "bottom"}) | place


def _rule(name: str, colour: str, position: dict[str, str]) -> dict[str, Any]:
    label = {"text": as_text(name), "textangle": 0, "xanchor": "left"} | position
    look = {"line": {"color": colour, "width": 1, "dash": "dot"}, "layer": "below"}
    return {"type": "line", "label": label | {"font": {"color": colour}}} | look


def stacked(figures: Sequence[Figure], title: str) -> plotly.graph_objects.Figure:
    """One Plotly figure of these, each below the last: what `plot()` methods return."""
    from plotly.subplots import make_subplots

    heights = [figure.height - 40 for figure in figures]
    total = sum(heights) + _GAP * (len(figures) - 1)
    whole = make_subplots(
        rows=len(figures),
        row_heights=heights,
        vertical_spacing=_GAP / total if len(figures) > 1 else 0,
        subplot_titles=[as_text(figure.title) for figure in figures],
    )
    whole.update_annotations(font_size=12, x=0, xanchor="left", yshift=14)
    for row, figure in enumerate(figures, 1):
        layout = figure.to_dict()["layout"]
        whole.add_traces(figure.traces, rows=row, cols=1)
        whole.update_xaxes(layout["xaxis"], row=row)
        whole.update_yaxes(layout["yaxis"], row=row)
        for shape in figure.shapes:
            whole.add_shape(shape, row=row, col=1)
    margin = {"l": 60, "r": 20, "t": 90, "b": 50}
    heading = {"text": as_text(title), "x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 14}}
    height = total + margin["t"] + margin["b"]
    # That button uploads the plot's data.
    whole.update_layout(modebar_remove=["sendChartToCloud"])
    return whole.update_layout(_LOOK, template="none", title=heading, height=height, margin=margin)
