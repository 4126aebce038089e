"""Which panels to draw, and the lines in each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..description import Plot, PlotChoice
from ..errors import GaugerError
from ..profile import Profile
from . import steps
from .look import OWN_SUBSET_COLOR, PALETTE, SUBSET_COLORS, printable, round_steps
from .steps import Floats, Path
from .timeline import Timeline

# Past this, a node's lines are drawn as their mean and their range.
_MOST_LINES = 64
# Lines share the figure's buckets, so that its size hardly grows with their number.
_FIGURE_BUCKETS, _MOST_BUCKETS, _FEWEST_BUCKETS = 4000, 400, 20


@dataclass(frozen=True)
class Series:
    label: str
    # The user's, if a backend knows that name, and else `spare_color`.
    color: str
    spare_color: str
    width: float
    line: list[Path]
    fill: list[Path]


@dataclass(frozen=True)
class Panel:
    key: str
    title: str
    unit: str
    bottom: float
    top: float
    ticks: list[float]
    series: list[Series]
    # What the fills are, where they say more than the lines.
    note: str

    @property
    def drawn_range(self) -> tuple[float, float]:
        """A little wider, so that a line along either end is whole."""
        rim = (self.top - self.bottom) * 0.02
        return self.bottom - rim, self.top + rim


class Rows:
    """One node's samples, placed on a timeline."""

    def __init__(self, profile: Profile, level: str, node: str | None, interval: float, timeline: Timeline) -> None:
        self.node = node
        first, last = profile.extent
        margin = 2 * interval
        while True:
            # Old samples are kept more coarsely, so those around a short cell may be far from it.
            self._frame = profile.frame(level, timeline.start - margin, timeline.end + margin, node)
            times = self._frame["time"].to_numpy(dtype=float)
            has_start = timeline.start - margin <= first or (len(times) > 0 and times[0] <= timeline.start)
            has_end = timeline.end + margin >= last or (len(times) > 0 and times[-1] >= timeline.end)
            if has_start and has_end:
                break
            margin *= 16
        times = np.append(times[:1] - interval, times)
        edges = timeline.place(times)
        self._shown = timeline.rows_shown(times)
        self.edges: Floats = np.append(edges[:1], edges[1:][self._shown])

    def values(self, column: str, scale: float) -> Floats | None:
        if column not in self._frame:
            return None
        try:
            values = self._frame[column].to_numpy(dtype=float, na_value=math.nan)[self._shown] * scale
        except (TypeError, ValueError):
            raise GaugerError(f"the column {column!r} cannot be plotted, as it has more than numbers") from None
        return np.where(np.isfinite(values), values, math.nan)


def choose(choice: PlotChoice, metrics: Sequence[str]) -> list[Plot]:
    """`metrics` names subsets and keys. A name that is both, like JUmPER's `cpu`, is the subset."""
    chosen: dict[str, Plot] = {}
    for name in metrics or choice.default_subsets:
        found = [plot for plot in choice.plots if plot.subset == name] or [p for p in choice.plots if p.key == name]
        if not found:
            subsets = ", ".join(dict.fromkeys(plot.subset for plot in choice.plots))
            keys = ", ".join(plot.key for plot in choice.plots)
            raise GaugerError(
                printable(f"there is no metric {name!r} here; the subsets are {subsets}; the keys {keys}")
            )
        chosen.update((plot.key, plot) for plot in found)
    if not choice.plots:
        raise GaugerError("there is nothing to plot, as no plot's columns were sampled")
    return list(chosen.values() or choice.plots[:1])


def _is_band(plot: Plot, nodes: int) -> bool:
    return plot.type == "summary" or (len(plot.lines) > 1 and len(plot.lines) * nodes > _MOST_LINES)


def _band_of(plot: Plot, columns: list[Floats]) -> tuple[Floats, Floats, Floats]:
    if plot.type == "summary" and len(columns) == 3:
        return columns[0], columns[1], columns[2]
    table = np.array(columns)
    known = (~np.isnan(table)).sum(axis=0)
    mean = np.nansum(table, axis=0) / np.where(known > 0, known, math.nan)
    return np.fmin.reduce(table), mean, np.fmax.reduce(table)


def _axis(plot: Plot, series: list[Series]) -> tuple[float, float, list[float]]:
    if plot.limits is not None:
        return *plot.limits, round_steps(*plot.limits, 2.5)
    values = np.concatenate([[0.0], *(path.y for one in series for path in one.line + one.fill)])
    bottom, top = float(values.min()) * 1.08, float(values.max()) * 1.08
    top = top if top > bottom else 1
    return bottom, top, round_steps(bottom, top, 3.9)


def _panel(plot: Plot, nodes: Sequence[Rows], bucket: float) -> Panel:
    series: list[Series] = []
    note = ""
    is_band, alone = _is_band(plot, len(nodes)), len(nodes) == 1
    for number, rows in enumerate(nodes):
        lines = [(one, values) for one in plot.lines if (values := rows.values(one.column, plot.scale)) is not None]
        fill: list[Path] = []
        if is_band and lines:
            low, mean, high = _band_of(plot, [values for _, values in lines])
            lines = [(lines[len(lines) // 2][0], mean)]
            if np.any(high > low):
                fill = steps.band(rows.edges, low, high, bucket)
                note = "mean, in a band from lowest to highest"
        shared_color = SUBSET_COLORS.get(plot.subset, OWN_SUBSET_COLOR) if alone else number
        for one, values in lines:
            own_label = "mean" if is_band and plot.type != "summary" else one.label
            label = own_label if alone else str(rows.node) if len(lines) == 1 else f"{rows.node} {own_label}"
            spare = PALETTE[(shared_color if len(lines) == 1 else len(series)) % len(PALETTE)]
            path = steps.line(rows.edges, values, bucket)
            if alone and len(lines) == 1 and not fill:
                fill = steps.area_under(path)
            width = one.width if one.width is not None else 1.5 if len(lines) * len(nodes) <= 4 else 1
            series.append(Series(printable(label), (alone and one.color) or spare, spare, width, path, fill))
    if not any(one.line for one in series):
        note = "not known in this time"
    return Panel(plot.key, printable(plot.title), printable(plot.label), *_axis(plot, series), series, note)


def panels_of(profile: Profile, level: str, plots: Sequence[Plot], timeline: Timeline) -> list[Panel]:
    described = profile.nodes
    nodes = [
        Rows(profile, level, one.node if len(described) > 1 else None, one.interval_seconds or 1, timeline)
        for one in described
        if level in one.levels or len(described) == 1
    ]
    lines = len(nodes) * sum(3 if _is_band(plot, len(nodes)) else max(2, len(plot.lines)) for plot in plots)
    buckets = min(_MOST_BUCKETS, max(_FEWEST_BUCKETS, _FIGURE_BUCKETS // max(1, lines)))
    return [_panel(plot, nodes, (timeline.right - timeline.left) / buckets) for plot in plots]
