"""The horizontal axis: which stretches of time it shows, and where the cells lie on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import GaugerError
from .request import Cell
from .steps import Flags, Floats

# Neighbours that together take less than this part of the axis share one mark.
_NARROWEST_MARK = 1 / 250
_MOST_LANES = 3


@dataclass(frozen=True)
class Mark:
    """A cell, or a run of short ones. One that overlaps another, as nested spans do, is in a later lane."""

    left: float
    right: float
    first: str
    last: str | None
    lane: int

    @property
    def label(self) -> str:
        return self.first if self.last is None else f"{self.first} to {self.last}"


class Timeline:
    """Lays stretches of time end to end, from `left`, in units of `unit_seconds`."""

    def __init__(self, stretches: Sequence[tuple[float, float]], title: str, *, ends_at_zero: bool = False) -> None:
        self._times = np.array(stretches, dtype=float).ravel()
        self.start, self.end = float(self._times[0]), float(self._times[-1])
        lengths = np.diff(self._times, prepend=self.start)
        lengths[::2] = 0
        seconds = np.cumsum(lengths)
        total = float(seconds[-1])
        unit, self.unit_seconds = (
            ("hours", 3600) if total > 5 * 3600 else ("minutes", 60) if total > 600 else ("seconds", 1)
        )
        self._places = (seconds - (total if ends_at_zero else 0)) / self.unit_seconds
        self.left, self.right = float(self._places[0]), float(self._places[-1])
        self.title = f"{unit} {title}"

    def place(self, times: Floats) -> Floats:
        """A time that is not shown goes to the nearest seam or end."""
        return np.asarray(np.interp(times, self._times, self._places))

    def shows(self, times: Floats) -> Flags:
        """A stretch has its end but not its start."""
        return np.asarray(np.searchsorted(self._times, times) % 2 == 1)

    def marks(self, cells: Sequence[Cell]) -> list[Mark]:
        shown = [cell for cell in cells if cell.start < self.end and _end_of(cell) > self.start]
        shown.sort(key=lambda cell: (cell.start, -_end_of(cell)))
        places = self.place(np.array([(cell.start, _end_of(cell)) for cell in shown], dtype=float).ravel())
        narrowest = (self.right - self.left) * _NARROWEST_MARK
        lanes: list[list[Mark]] = [[] for _ in range(_MOST_LANES)]
        for cell, (left, right) in zip(shown, places.reshape(-1, 2).tolist()):
            number = next((n for n, lane in enumerate(lanes) if not lane or lane[-1].right <= left), None)
            if number is None:
                continue
            lane, name = lanes[number], f"#{cell.index}" if cell.label is None else cell.label
            if lane and right - lane[-1].left < narrowest:
                lane[-1] = replace(lane[-1], right=right, last=name)
            else:
                lane.append(Mark(left, right, name, None, number))
        return [mark for lane in lanes for mark in lane]


def _end_of(cell: Cell) -> float:
    return math.inf if cell.end is None else cell.end


def sampled(cells: Sequence[Cell], extent: tuple[float, float]) -> list[Cell]:
    return [cell for cell in cells if cell.start < extent[1] and _end_of(cell) > max(extent[0], cell.start)]


def in_range(cells: Sequence[Cell], first: int | None, last: int | None, extent: tuple[float, float]) -> list[Cell]:
    """Those of the range that were sampled. With no range, that may be none."""
    known = sampled(cells, extent)
    chosen = [c for c in known if (first is None or c.index >= first) and (last is None or c.index <= last)]
    if chosen or (first is None and last is None):
        return chosen
    asked = f"cell {first}" if first == last else f"cells {first or 0}:{'' if last is None else last}"
    indexes = [cell.index for cell in known]
    others = f"; there are some of cells {min(indexes)}:{max(indexes)}" if known else ""
    raise GaugerError(f"there are no samples of {asked}{others}")


def timeline_of(cells: Sequence[Cell], extent: tuple[float, float], show_idle: bool) -> Timeline:
    """Of `cells`, which were sampled, or of the whole extent if there are none."""
    if not cells:
        return Timeline([extent], "since the first sample")
    stretches: list[tuple[float, float]] = []
    for start, end in sorted((max(cell.start, extent[0]), min(_end_of(cell), extent[1])) for cell in cells):
        if stretches and (show_idle or start <= stretches[-1][1]):
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]))
        else:
            stretches.append((start, end))
    return Timeline(stretches, "without idle time" if len(stretches) > 1 else "from the start")
