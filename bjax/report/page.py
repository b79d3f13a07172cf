"""Self-contained HTML pages. The templates escape everything that they are given."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import numpy as np
from markupsafe import Markup

from bjax import __version__
from bjax.errors import printable
from bjax.report.table import Table
from bjax.storage.atomic import write_atomically

#: A page stays safely under 10 MB.
MOST_BYTES = 9_700_000
_SCRIPTS = ("table.js", "plots.js", "cursors.js", "recording.js")


def render(template: str, **values: Any) -> Markup:
    """A template of bjax/report/templates, filled in."""
    return Markup(_environment().get_template(template).render(**values))


def write_page(path: Path, template: str, **values: Any) -> None:
    """Write a template that extends base.html, whole or not at all."""
    with write_atomically(path) as file:
        file.write(render(template, **values).encode())


def size_of(markup: str) -> int:
    """In bytes."""
    return len(markup.encode())


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bjax.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"percent": lambda share: f"{share:.1%}", "json": _json}
    environment.globals |= {"version": __version__, "scripts": _scripts, "table_of": Table.of}
    return environment


@cache
def _scripts() -> dict[str, Markup]:
    """Each script by its digest, which is all that the page's policy lets run."""
    own = files("bjax.report") / "templates"
    texts = [
        (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        "\n".join((own / name).read_text("utf-8") for name in _SCRIPTS),
    ]
    return {
        base64.b64encode(hashlib.sha256(t.encode()).digest()).decode(): Markup(t) for t in texts
    }


def _json(value: Any) -> Markup:
    """For a script element, which only `<` could end."""
    return Markup(msgspec.json.encode(value, enc_hook=_plain).decode().replace("<", "\\u003c"))


def _plain(value: np.ndarray | np.generic) -> Any:
    """Arrays of floats and bytes go in Plotly's own binary form."""
    if isinstance(value, np.generic) or value.dtype not in (np.float32, np.float64, np.uint8):
        return value.tolist()
    packed = {"dtype": value.dtype.str[1:], "bdata": value.tobytes()}
    return packed | {"shape": ",".join(map(str, value.shape))}
