"""A chart as plotly's JSON. It is built by hand, as plotly's classes are slow to import and to fill."""

from __future__ import annotations

import html
import math
from collections.abc import Iterator
from typing import Any

from . import look
from .chart import Caption, Chart, Words
from .panels import Series
from .steps import Path

Json = dict[str, Any]

CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
    "showTips": False,
    "doubleClick": "reset",
}
_CLEAR = "rgba(0,0,0,0)"


def _ink(opacity: float) -> str:
    red, green, blue = bytes.fromhex(look.INK[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _text(text: str) -> str:
    """Plotly reads tags and, between dollars, TeX."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def _words(words: Words) -> str:
    text = f"<b>{_text(words.text)}</b>" if words.bold else _text(words.text)
    return f'<span style="color:{html.escape(words.color)}">{text}</span>'


class _Drawing:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.digits = 5 - math.floor(math.log10(chart.timeline.right - chart.timeline.left))

    def up(self, y: float) -> float:
        return round(1 - y / self.chart.height, 5)

    def points(self, paths: list[Path]) -> Json:
        x: list[float | None] = []
        y: list[float | None] = []
        for path in paths:
            x += [*path.x.round(self.digits).tolist(), None]
            y += [*(float(f"{value:.4g}") for value in path.y.tolist()), None]
        return {"type": "scatter", "mode": "lines", "x": x[:-1], "y": y[:-1]}

    def traces(self, series: Series, axes: Json) -> Iterator[Json]:
        line = {"shape": "vh", "color": series.color, "width": series.width}
        if series.fill:
            fill = {"fill": "toself", "fillcolor": series.color, "opacity": look.FILL_OPACITY, "hoverinfo": "skip"}
            yield {**self.points(series.fill), **axes, **fill, "line": {**line, "width": 0}}
        yield {**self.points(series.line), **axes, "line": line, "name": _text(series.label)}

    def ruler(self) -> Json:
        marks = self.chart.marks
        return {
            "type": "bar",
            "orientation": "h",
            "base": [round(mark.left, self.digits) for mark in marks],
            "x": [round(mark.right - mark.left, self.digits) for mark in marks],
            "y": [self.chart.bar_top(mark.lane) + look.BAR / 2 for mark in marks],
            "width": look.BAR,
            "marker": {
                "color": look.INK,
                "opacity": [look.BAR_OPACITIES[n % 2] for n in range(len(marks))],
                "line": {"width": 0},
            },
            "hovertext": [_text(look.printable(mark.label)) for mark in marks],
            "hoverinfo": "text",
        }

    def shades(self) -> Iterator[Json]:
        top, bottom = self.up(self.chart.ruler_bottom), self.up(self.chart.bottom)
        marks = [mark for mark in self.chart.marks if mark.lane == self.chart.shaded_lane]
        for turn, opacity in enumerate(look.SHADE_OPACITIES[: len(marks)]):
            ends = [(f"{mark.left:.{self.digits}f}", f"{mark.right:.{self.digits}f}") for mark in marks[turn::2]]
            path = "".join(f"M{a},{top}L{b},{top}L{b},{bottom}L{a},{bottom}Z" for a, b in ends)
            style = {"fillcolor": _ink(opacity), "line": {"width": 0}, "layer": "below"}
            yield {"type": "path", "path": path, "xref": "x", "yref": "paper", **style}

    def note(self, y: float, text: str, **place: object) -> Json:
        return {"text": text, "y": self.up(y), "yref": "paper", "yanchor": "middle", "showarrow": False, **place}

    def caption(self, caption: Caption) -> Json:
        text = "  ".join(map(_words, caption.words))
        side = {"x": 1, "xanchor": "right"} if caption.on_right else {"x": 0, "xanchor": "left"}
        return self.note(caption.y, text, xref="paper", font={"size": caption.size}, **side)


def figure_dict(chart: Chart) -> Json:
    drawing = _Drawing(chart)
    span = [chart.timeline.left, chart.timeline.right]
    data = [drawing.ruler()]
    layout: Json = {
        # With a template of its own, the figure does not take the user's default one.
        "template": {"layout": {"font": {"family": look.FONT, "size": look.TEXT_SIZE, "color": look.INK}}},
        "height": chart.height,
        "margin": {"l": look.LEFT, "r": look.RIGHT, "t": 0, "b": 0, "autoexpand": False},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "showlegend": False,
        "hovermode": "x" if all(len(panel.series) <= 4 for panel in chart.panels) else "closest",
        "hoverlabel": {"namelength": -1},
        "modebar": {"bgcolor": _CLEAR, "color": _ink(0.6), "activecolor": look.PALETTE[0], "orientation": "v"},
        "shapes": list(drawing.shades()),
        "annotations": [
            *map(drawing.caption, chart.captions()),
            *(drawing.note(y, _text(text), x=x, xref="x", xanchor="center") for x, y, text in chart.labels()),
        ],
        "xaxis": {"range": span, "visible": False},
        "yaxis": {
            "domain": [drawing.up(chart.ruler_bottom), 1],
            "range": [chart.ruler_bottom, 0],
            "visible": False,
            "fixedrange": True,
        },
    }
    for number, panel in enumerate(chart.panels):
        name, top = number + 2, chart.panel_top(number)
        layout[f"xaxis{name}"] = {
            "anchor": f"y{name}",
            "matches": "x",
            "range": span,
            "showgrid": False,
            "zeroline": False,
            "ticks": "",
        }
        layout[f"yaxis{name}"] = {
            "anchor": f"x{name}",
            "domain": [drawing.up(top + look.PANEL), drawing.up(top)],
            "range": list(panel.drawn_range),
            "fixedrange": True,
            "tickvals": panel.ticks,
            "ticktext": [look.number(tick) + " " for tick in panel.ticks],
            "ticks": "",
            "hoverformat": ",.4~r",
            "gridcolor": _ink(look.GRID_OPACITY),
            "zeroline": False,
        }
        axes = {"xaxis": f"x{name}", "yaxis": f"y{name}"}
        data += [trace for series in panel.series for trace in drawing.traces(series, axes)]
    return {"data": data, "layout": layout}
