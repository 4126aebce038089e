"""A chart as a matplotlib figure. pyplot is never used, so the user's backend and current figure stay as they are."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, TextArea

from . import look
from .chart import Caption, Chart
from .panels import Panel
from .steps import Floats, Path

_DPI = 96
_POINTS_PER_PIXEL = 72 / _DPI
_LEFT, _RIGHT = look.LEFT / look.WIDTH, 1 - look.RIGHT / look.WIDTH


def _font(size: int, color: str = look.INK, bold: bool = False) -> dict[str, Any]:
    weight = "bold" if bold else "normal"
    return {"size": size * _POINTS_PER_PIXEL, "color": color, "weight": weight, "parse_math": False, "usetex": False}


def _known(color: str, spare: str) -> str:
    return color if is_color_like(color) else spare


def _corners(path: Path) -> Floats:
    return np.column_stack([np.repeat(path.x, 2)[:-1], np.repeat(path.y, 2)[1:]])


def _axes(figure: Figure, chart: Chart, top: float, height: float, shared: Axes | None = None) -> Axes:
    box = (_LEFT, 1 - (top + height) / chart.height, _RIGHT - _LEFT, height / chart.height)
    axes = figure.add_axes(box, frameon=False, sharex=shared)
    axes.set_xlim(chart.timeline.left, chart.timeline.right)
    return axes


def _draw_marks(axes: Axes, chart: Chart) -> None:
    axes.set_axis_off()
    axes.set_ylim(chart.bottom, 0)
    boxes, opacities = [], []
    for number, mark in enumerate(chart.marks):
        top = chart.bar_top(mark.lane)
        parts = [(top, top + look.BAR, look.BAR_OPACITIES), (chart.ruler_bottom, chart.bottom, look.SHADE_OPACITIES)]
        for upper, lower, turns in parts[: 2 if mark.lane == chart.shaded_lane else 1]:
            boxes.append([(mark.left, upper), (mark.right, upper), (mark.right, lower), (mark.left, lower)])
            opacities.append(turns[number % 2])
    if boxes:
        axes.add_collection(PolyCollection(boxes, facecolors=look.INK, alpha=opacities, linewidths=0), autolim=False)
    for x, y, text in chart.labels():
        axes.text(x, y, text, ha="center", va="center", **_font(look.TEXT_SIZE))


def _draw_panel(axes: Axes, panel: Panel) -> None:
    axes.set_ylim(*panel.drawn_range)
    axes.set_yticks(panel.ticks, [look.number(tick) for tick in panel.ticks])
    axes.tick_params(which="both", length=0, labelcolor=look.INK, labelsize=look.TEXT_SIZE * _POINTS_PER_PIXEL)
    axes.grid(False, which="both")
    axes.grid(True, axis="y", color=look.INK, alpha=look.GRID_OPACITY, linewidth=_POINTS_PER_PIXEL, linestyle="-")
    axes.set_axisbelow(True)
    for series in panel.series:
        color, width = _known(series.color, series.spare_color), series.width * _POINTS_PER_PIXEL
        fill = PolyCollection(list(map(_corners, series.fill)), facecolors=color, alpha=look.FILL_OPACITY, linewidths=0)
        line = LineCollection(list(map(_corners, series.line)), colors=color, linewidths=width, label=series.label)
        axes.add_collection(fill, autolim=False)
        axes.add_collection(line, autolim=False)


def _draw_caption(figure: Figure, chart: Chart, caption: Caption) -> None:
    fonts = [_font(caption.size, _known(words.color, words.spare_color), words.bold) for words in caption.words]
    texts = [TextArea(words.text, textprops=font) for words, font in zip(caption.words, fonts)]
    row = HPacker(children=[*texts], align="baseline", pad=0, sep=6)
    side, x = ("center right", _RIGHT) if caption.on_right else ("center left", _LEFT)
    place: dict[str, Any] = {"bbox_to_anchor": (x, 1 - caption.y / chart.height), "bbox_transform": figure.transFigure}
    figure.add_artist(AnchoredOffsetbox(side, child=row, pad=0, borderpad=0, frameon=False, **place))


def figure_of(chart: Chart) -> Figure:
    """Its first axes hold the cells, and each of the others a panel."""
    figure = Figure(figsize=(look.WIDTH / _DPI, chart.height / _DPI), dpi=_DPI, facecolor="white")
    figure.set_layout_engine("none")
    marks = _axes(figure, chart, 0, chart.bottom)
    _draw_marks(marks, chart)
    for number, panel in enumerate(chart.panels):
        _draw_panel(_axes(figure, chart, chart.panel_top(number), look.PANEL, marks), panel)
    for caption in chart.captions():
        _draw_caption(figure, chart, caption)
    return figure


def picture(chart: Chart, kind: str) -> bytes:
    """At twice the size, for dense screens. A "png" is clear, and a "jpeg" white."""
    figure, file = figure_of(chart), io.BytesIO()
    figure.set_dpi(2 * _DPI)
    # Not savefig, which follows the user's settings for cropping and backgrounds.
    canvas: Any = FigureCanvasAgg(figure)
    if kind == "png":
        figure.set_facecolor("none")
        canvas.print_png(file)
    else:
        canvas.print_jpg(file, pil_kwargs={"quality": 92, "subsampling": 0})
    return file.getvalue()
