"""A chart as SVG, which needs no script to show and is cheap enough to make while the user's code runs."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

import numpy as np

from . import look
from .chart import Caption, Chart
from .panels import Panel
from .steps import Path

_RIGHT = look.WIDTH - look.RIGHT


def _outline(chart: Chart, panel: Panel, top: float, paths: list[Path]) -> str:
    """In tenths of a pixel, as whole numbers are quicker to write."""
    parts = []
    ends = (chart.timeline.left, chart.timeline.right)
    for path in paths:
        x = np.interp(path.x, ends, (10 * look.LEFT, 10 * _RIGHT)).round().astype(int)
        y = np.interp(path.y, panel.drawn_range, (10 * (top + look.PANEL), 10 * top)).round().astype(int)
        turns = np.append(y[:-1] != y[1:], True)
        parts.append(f"M{x[0]} {y[0]}")
        parts += [f"V{up}H{across}" for up, across in zip(y[turns].tolist(), x[turns].tolist())]
    return "".join(parts)


def _text(x: float, y: float, anchor: str, markup: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}"{more}>{markup}</text>'


def _marks(chart: Chart) -> Iterator[str]:
    for number, mark in enumerate(chart.marks):
        left = chart.across(mark.left)
        box = f'<rect x="{left:.1f}" width="{chart.across(mark.right) - left:.1f}"'
        yield f'{box} y="{chart.bar_top(mark.lane)}" height="{look.BAR}" opacity="{look.BAR_OPACITIES[number % 2]}"/>'
        if mark.lane == chart.shaded_lane:
            height, opacity = chart.bottom - chart.ruler_bottom, look.SHADE_OPACITIES[number % 2]
            yield f'{box} y="{chart.ruler_bottom}" height="{height}" opacity="{opacity}"/>'
    for place, y, text in chart.labels():
        yield _text(chart.across(place), y, "middle", escape(text))


def _panel(chart: Chart, panel: Panel, top: float) -> Iterator[str]:
    low, high = panel.drawn_range
    for tick in panel.ticks:
        y = top + look.PANEL * (high - tick) / (high - low)
        yield f'<path d="M{look.LEFT} {y:.1f}H{_RIGHT}" stroke="{look.INK}" opacity="{look.GRID_OPACITY}"/>'
        yield _text(look.LEFT - 5, y, "end", look.number(tick))
    for tick in look.round_steps(chart.timeline.left, chart.timeline.right, 10):
        yield _text(chart.across(tick), top + look.PANEL + 9, "middle", f"{tick:g}")
    for series in panel.series:
        # A colour that the browser does not know leaves the group's.
        yield f'<g transform="scale(.1)" color="{series.spare_color}"><g color="{escape(series.color)}">'
        if series.fill:
            outline = _outline(chart, panel, top, series.fill)
            yield f'<path d="{outline}" fill="currentColor" opacity="{look.FILL_OPACITY}"/>'
        stroke = f'stroke="currentColor" stroke-width="{10 * series.width:g}" stroke-linejoin="round"'
        yield f'<path d="{_outline(chart, panel, top, series.line)}" fill="none" {stroke}/></g></g>'


def _caption(caption: Caption) -> str:
    spans = "".join(
        f'<tspan dx="{8 if number else 0}" fill="{escape(words.color)}" font-weight="{600 if words.bold else 400}">'
        f"{escape(words.text)}</tspan>"
        for number, words in enumerate(caption.words)
    )
    x, anchor = (_RIGHT, "end") if caption.on_right else (look.LEFT, "start")
    return _text(x, caption.y, anchor, spans, f' font-size="{caption.size}"')


def svg_of(chart: Chart) -> str:
    # The classes keep a notebook from reading TeX into the user's text.
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="gauger-plot tex2jax_ignore mathjax_ignore" role="img"'
        f' aria-label="{escape(chart.heading)}" viewBox="0 0 {look.WIDTH} {chart.height}" width="{look.WIDTH}"'
        f' style="max-width:100%;height:auto" font-family="{look.FONT}" font-size="{look.TEXT_SIZE}"'
        f' fill="{look.INK}">',
        *_marks(chart),
    ]
    for number, panel in enumerate(chart.panels):
        parts += _panel(chart, panel, chart.panel_top(number))
    return "".join([*parts, *map(_caption, chart.captions()), "</svg>"])
