"""The interactive view: widgets above a plot that they redraw."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets  # type: ignore[import-untyped]

from ..errors import GaugerError
from ..profile import Profile
from .chart import Chart, chart_of
from .output import Content, Output, as_html, content_of
from .request import Cell, Request
from .timeline import sampled

# Controls keep their profile in memory, so those of older plots are taken away.
_MOST_VIEWS = 8
_views: deque[Controls] = deque()


def _page_of(shell: Any) -> object:
    """What tells apart the browser pages that send requests."""
    return (getattr(shell, "parent_header", None) or {}).get("header", {}).get("session")


def _close(widget: Any) -> None:
    for part in (*getattr(widget, "children", ()), getattr(widget, "layout", None), getattr(widget, "style", None)):
        if part is not None:
            _close(part)
    widget.close()


class Controls:
    def __init__(
        self, shell: Any, profile: Profile, cells: Callable[[], Sequence[Cell]], request: Request, chart: Chart
    ) -> None:
        self._shell, self._profile, self._cells, self._request = shell, profile, cells, request
        self._page = _page_of(shell)
        self._keys = [panel.key for panel in chart.panels]
        self._height = chart.height
        content = content_of(chart, request.backend)

        known = [cell.index for cell in sampled(cells(), profile.extent)] or [0]
        shown = [cell.index for cell in chart.cells] or [0]
        self._range = widgets.IntRangeSlider(
            value=(min(shown), max(shown)), min=min(known), max=max(known), description="Cells", continuous_update=False
        )
        self._idle = widgets.Checkbox(request.show_idle, description="Show idle time", indent=False)
        self._range.disabled = self._idle.disabled = not chart.cells
        self._level = widgets.Dropdown(options=[(f"{one} level", one) for one in profile.levels], value=chart.level)
        self._add, self._remove = widgets.Dropdown(), widgets.Dropdown()
        row = {self._range: 290, self._idle: 125, self._level: 120, self._add: 125, self._remove: 145}
        for control, pixels in row.items():
            control.layout.width = f"{pixels}px"
            control.style.description_width = "initial"
        self._list_panels()
        for control in row:
            control.observe(self._changed, "value")
        self._spare = widgets.Output(layout={"width": "100%"})
        self._box = widgets.Box([*row, self._spare], layout={"flex_flow": "row wrap", "padding": "0 0 0 54px"})

        view = {"application/vnd.jupyter.widget-view+json": self._box.get_view_spec()}
        self._own_output = Output(shell, ({**view, "text/plain": "The plot's controls need a running kernel."}, {}))
        # The plot is no widget, so that it is saved with the notebook and shows without a kernel.
        self._plot_output = Output(shell, content)
        _views.append(self)
        if len(_views) > _MOST_VIEWS:
            _views.popleft().close()

    def close(self) -> None:
        self._own_output.replace(as_html("", ""))
        _close(self._box)

    def _list_panels(self) -> None:
        plots = self._profile.plots(self._level.value).plots
        absent = [(plot.title, plot.key) for plot in plots if plot.key not in self._keys]
        present = [(plot.title, plot.key) for plot in plots if plot.key in self._keys]
        for menu, verb, options in ((self._add, "Add", absent), (self._remove, "Remove", present)):
            menu.options = [(f"{verb} a panel", ""), *options]
            menu.value = ""
        self._add.disabled, self._remove.disabled = not absent, len(present) < 2

    def _changed(self, change: Any) -> None:
        if change.owner in (self._add, self._remove):
            if not change.new:
                return
            self._keys = [key for key in self._keys if key != change.new]
            self._keys += [change.new] if change.owner is self._add else []
        try:
            self._list_panels()
            self._show(self._content())
        except GaugerError as error:
            self._show(as_html(escape(f"gauger: {error}"), f"gauger: {error}"))

    def _content(self) -> Content:
        first, last = (None, None) if self._range.disabled else self._range.value
        chosen = {"first_cell": first, "last_cell": last, "show_idle": self._idle.value, "level": self._level.value}
        plots = {plot.key: plot for plot in self._profile.plots(self._level.value).plots}
        shown = [plots[key] for key in self._keys if key in plots]
        chart = chart_of(self._profile, self._cells(), dataclasses.replace(self._request, **chosen), shown)
        self._height = chart.height
        return content_of(chart, self._request.backend)

    def _show(self, content: Content) -> None:
        if _page_of(self._shell) != self._page:
            # A page that was reloaded no longer knows which output to replace.
            self._spare.outputs = ({"output_type": "display_data", "data": content[0], "metadata": content[1]},)
            return
        if self._request.backend == "plotly":
            # JupyterLab's plotly renderer is made anew, as some versions ignore an update and others keep each one.
            self._plot_output.replace(as_html(f'<div style="height:{self._height}px"></div>', ""))
        self._plot_output.replace(content)
