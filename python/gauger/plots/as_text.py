"""A chart as rows of blocks, for a terminal."""

from __future__ import annotations

import numpy as np

from . import look
from .chart import Chart
from .panels import Panel, Series
from .steps import Floats

_BLOCKS = "▁▂▃▄▅▆▇█"
_COLUMNS = 60
_MOST_ROWS = 8


def _columns(chart: Chart, places: Floats | tuple[float, float]) -> Floats:
    return np.asarray(np.interp(places, (chart.timeline.left, chart.timeline.right), (0, _COLUMNS)))


def _blocks(chart: Chart, panel: Panel, series: Series) -> str:
    """Each is of its stretch's highest value."""
    highest = [-1] * _COLUMNS
    for path in series.line:
        x = _columns(chart, path.x)
        starts, ends = np.floor(x[:-1]).astype(int).tolist(), np.ceil(x[1:]).astype(int).tolist()
        heights = np.interp(path.y[1:], (panel.bottom, panel.top), (0, len(_BLOCKS) - 1)).round().astype(int).tolist()
        for start, end, height in zip(starts, ends, heights):
            highest[start:end] = [max(height, other) for other in highest[start:end]]
    return "".join(_BLOCKS[height] if height >= 0 else " " for height in highest)


def _ruler(chart: Chart) -> str:
    ruler = ""
    for mark in chart.marks:
        start, end = _columns(chart, (mark.left, mark.right)).round().astype(int).tolist()
        if mark.lane == chart.shaded_lane and end > start >= len(ruler):
            room = end - start - 1
            label = look.shortened(look.printable(mark.label), room) if room >= min(4, len(mark.label) or 1) else ""
            ruler = f"{ruler.ljust(start)}|{label}"
    return ruler


def text_of(chart: Chart) -> str:
    length = look.number(chart.timeline.right - chart.timeline.left)
    lines = [f"{chart.heading} · {length} {chart.timeline.title}" + (" · simulated devices" if chart.simulated else "")]
    if chart.marks:
        lines.append("  " + _ruler(chart))
    for panel in chart.panels:
        lines.append(f"{panel.title} ({panel.unit})" if panel.unit else panel.title)
        for series in panel.series[:_MOST_ROWS]:
            peak = f"peak {look.number(max(path.y.max() for path in series.line))}" if series.line else "not known"
            name = f"  {series.label}" if len(panel.series) > 1 else ""
            lines.append(f"  {_blocks(chart, panel, series)}  {peak}{name}")
        if len(panel.series) > _MOST_ROWS:
            lines.append(f"  and {len(panel.series) - _MOST_ROWS} more")
    return "\n".join(lines)
