"""A chart as an output of a notebook's cell."""

from __future__ import annotations

import base64
import sys
import uuid
from typing import Any

from .._extras import require
from . import as_plotly, look
from .as_svg import svg_of
from .as_text import text_of
from .chart import Chart

# The forms of one output by their MIME types, and its metadata.
Content = tuple[dict[str, Any], dict[str, Any]]


def notebook_shell() -> Any:
    """IPython's shell, if it is a kernel's, and else None."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell if hasattr(shell, "kernel") else None


def as_html(markup: str, text: str) -> Content:
    return {"text/html": f"<div>{markup}</div>", "text/plain": text}, {}


def content_of(chart: Chart, backend: str) -> Content:
    if backend == "plotly":
        # The front end's own plotly draws it. One that has none shows the SVG.
        data, metadata = as_html(svg_of(chart), text_of(chart))
        figure = {**as_plotly.figure_dict(chart), "config": as_plotly.CONFIG}
        return {"application/vnd.plotly.v1+json": figure, **data}, metadata
    require("matplotlib", "the matplotlib backend")
    from .as_matplotlib import picture

    png = base64.b64encode(picture(chart, "png")).decode()
    return {"image/png": png, "text/plain": text_of(chart)}, {"image/png": {"width": look.WIDTH}}


class Output:
    """One output of the running cell, which any thread can replace later."""

    def __init__(self, shell: Any, content: Content) -> None:
        # Kept, as %%capture in a later cell puts another in its place.
        self._publisher = shell.display_pub
        self._transient = {"display_id": uuid.uuid4().hex}
        self._publisher.publish(content[0], content[1], transient=self._transient)

    def replace(self, content: Content) -> None:
        self._publisher.publish(content[0], content[1], transient=self._transient, update=True)
