"""Everything that a figure shows, laid out in pixels from its top, for any backend to draw."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..description import Plot
from ..errors import GaugerError
from ..profile import Profile
from . import look
from .panels import Panel, choose, panels_of
from .request import Cell, Request
from .timeline import Mark, Timeline, in_range, timeline_of

_INNER_WIDTH = look.WIDTH - look.LEFT - look.RIGHT
_LETTERS_ACROSS = int(_INNER_WIDTH / look.LETTER_WIDTH)
_LONGEST_LABEL = 28


@dataclass(frozen=True)
class Words:
    text: str
    color: str = look.INK
    spare_color: str = look.INK
    bold: bool = False


@dataclass(frozen=True)
class Caption:
    """A row of text, centred on `y`, that starts at the panels' left or ends at their right."""

    y: float
    words: Sequence[Words]
    on_right: bool = False
    size: int = look.TEXT_SIZE


@dataclass(frozen=True)
class Chart:
    level: str
    cells: Sequence[Cell]
    timeline: Timeline
    marks: list[Mark]
    panels: list[Panel]
    heading: str
    simulated: bool

    def bar_top(self, lane: int) -> int:
        return look.HEADING + (lane + 1) * look.LANE - look.BAR

    @property
    def ruler_bottom(self) -> int:
        return self.bar_top(self.marks[-1].lane) + look.BAR if self.marks else look.HEADING

    @cached_property
    def shaded_lane(self) -> int:
        """The one with the most marks, which go on behind the panels."""
        return statistics.mode([mark.lane for mark in self.marks] or [0])

    def panel_top(self, number: int) -> int:
        return self.ruler_bottom + look.ABOVE_PANEL + number * (look.ABOVE_PANEL + look.PANEL + look.BELOW_PANEL)

    @property
    def bottom(self) -> int:
        return self.panel_top(len(self.panels) - 1) + look.PANEL

    @property
    def height(self) -> int:
        return self.bottom + look.BELOW_PANEL + look.FOOT

    def across(self, place: float) -> float:
        """The pixel of a place on the timeline."""
        return look.LEFT + (place - self.timeline.left) / (self.timeline.right - self.timeline.left) * _INNER_WIDTH

    def labels(self) -> list[tuple[float, float, str]]:
        """The place, height and text of as many marks' labels as fit, the widest marks first."""
        labels = []
        taken: list[tuple[int, float, float]] = []
        per_pixel = (self.timeline.right - self.timeline.left) / _INNER_WIDTH
        for mark in sorted(self.marks, key=lambda mark: round((mark.left - mark.right) / per_pixel)):
            text = look.shortened(look.printable(mark.label), _LONGEST_LABEL)
            half = (len(text) * look.LETTER_WIDTH / 2 + 9) * per_pixel
            nudge = max(0.0, half - look.RIGHT * per_pixel)
            middle = min(max((mark.left + mark.right) / 2, self.timeline.left + nudge), self.timeline.right - nudge)
            if all(lane != mark.lane or abs(middle - other) >= half + room for lane, other, room in taken):
                taken.append((mark.lane, middle, half))
                labels.append((middle, self.bar_top(mark.lane) - 9.0, text))
        return labels

    def captions(self) -> list[Caption]:
        captions = [
            Caption(look.HEADING / 2, [Words(look.shortened(self.heading, _LETTERS_ACROSS - 20))]),
            Caption(self.height - look.FOOT / 2, [Words(self.timeline.title)], on_right=True),
        ]
        if self.simulated:
            warning = Words("Simulated devices", look.WARNING, bold=True)
            captions.append(Caption(look.HEADING / 2, [warning], on_right=True))
        for number, panel in enumerate(self.panels):
            y = self.panel_top(number) - 12
            title = [Words(look.shortened(panel.title, 60), bold=True), Words(look.shortened(panel.unit, 20))]
            room = _LETTERS_ACROSS - int(1.3 * sum(len(words.text) + 2 for words in title))
            captions += [Caption(y, title, size=look.TITLE_SIZE), Caption(y, _legend(panel, room), on_right=True)]
        return [caption for caption in captions if caption.words]


def _legend(panel: Panel, letters: int) -> list[Words]:
    legend: list[Words] = []
    for number, series in enumerate(panel.series if len(panel.series) > 1 else []):
        text = "■ " + look.shortened(series.label, _LONGEST_LABEL)
        letters -= len(text) + 2
        if letters < len("and 100 more"):
            return [*legend, Words(f"and {len(panel.series) - number} more")]
        legend.append(Words(text, series.color, series.spare_color))
    return [Words(panel.note), *legend] if 0 < len(panel.note) <= letters else legend


def level_of(profile: Profile, request: Request) -> str:
    levels = profile.levels
    level = request.level or ("process" if "process" in levels or not levels else levels[0])
    if level not in levels:
        raise GaugerError(f"the level {level!r} was not sampled; there is {', '.join(levels) or 'none'}")
    return level


def chart_on(
    timeline: Timeline, profile: Profile, level: str, plots: Sequence[Plot], cells: Sequence[Cell], what: str
) -> Chart:
    nodes = profile.nodes
    where = nodes[0].node if len(nodes) == 1 else f"{len(nodes)} nodes"
    heading = look.printable(" · ".join(filter(None, [what, f"{level} level", where])))
    panels = panels_of(profile, level, plots, timeline)
    return Chart(level, cells, timeline, timeline.marks(cells), panels, heading, any(n.simulated for n in nodes))


def chart_of(profile: Profile, cells: Sequence[Cell], request: Request, plots: Sequence[Plot] = ()) -> Chart:
    """`plots`, if there are any, take the place of the request's metrics."""
    level = level_of(profile, request)
    plots = plots or choose(profile.plots(level), request.metrics)
    extent = profile.extent
    if not extent[0] < extent[1]:
        raise GaugerError("there is nothing to plot yet, as that takes two samples")
    chosen = in_range(cells, request.first_cell, request.last_cell, extent)
    indexes = sorted({cell.index for cell in chosen if cell.label is None})
    what = "" if not indexes else f"Cell {indexes[0]}" if len(indexes) == 1 else f"Cells {indexes[0]} to {indexes[-1]}"
    return chart_on(timeline_of(chosen, cells, extent, request.show_idle), profile, level, plots, chosen, what)
