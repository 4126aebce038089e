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

Stretch = tuple[float, float]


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


def _seconds_within(times: Floats) -> Floats:
    """How much of the stretches has passed at each of their starts and ends."""
    lengths = np.diff(times, prepend=times[0])
    lengths[::2] = 0
    return np.cumsum(lengths)


class Timeline:
    """Lays stretches of time end to end, from `left`, in units of `unit_seconds`."""

    def __init__(
        self, stretches: Sequence[Stretch], title: str, *, ends_at_zero: bool = False, own_times: Sequence[Stretch] = ()
    ) -> None:
        self._own_times = np.array(own_times, dtype=float).ravel()
        self._times = np.array(stretches, dtype=float).ravel()
        self.start, self.end = float(self._times[0]), float(self._times[-1])
        seconds = _seconds_within(self._times)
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

    def rows_shown(self, edges: Floats) -> Flags:
        """Row i lies between edges i and i + 1."""
        seconds = np.diff(self.place(edges)) * self.unit_seconds
        if len(self._own_times):
            # The moment before a magic has no row of its own, and would bring in the magic's.
            own = np.diff(np.interp(edges, self._own_times, _seconds_within(self._own_times)))
            if (users := seconds > own / 2).any():
                return np.asarray(users)
        return np.asarray(seconds > 0)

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


def _work_of(cell: Cell, extent: Stretch) -> list[Stretch]:
    """The stretches of it that were sampled, and are the user's."""
    times = [cell.start, *(moment for own in cell.own_times for moment in own), _end_of(cell)]
    stretches = ((max(start, extent[0]), min(end, extent[1])) for start, end in zip(times[::2], times[1::2]))
    return [(start, end) for start, end in stretches if start < end]


def sampled(cells: Sequence[Cell], extent: Stretch) -> list[Cell]:
    return [cell for cell in cells if _work_of(cell, extent)]


def in_range(cells: Sequence[Cell], first: int | None, last: int | None, extent: Stretch) -> list[Cell]:
    """Those of the range that were sampled. With no range, that may be none."""
    named = [c for c in cells if (first is None or c.index >= first) and (last is None or c.index <= last)]
    chosen = sampled(named, extent)
    if chosen or (first is None and last is None):
        return chosen
    asked = f"cell {first}" if first == last else f"cells {first or 0}:{'' if last is None else last}"
    if any(start < extent[1] and end > extent[0] for cell in named for start, end in cell.own_times):
        raise GaugerError(f"only gauger's own magics were sampled in {asked}, and plots leave those out")
    known = sampled(cells, extent)
    indexes = [cell.index for cell in known]
    others = f"; there are some of cells {min(indexes)}:{max(indexes)}" if known else ""
    raise GaugerError(f"there are no samples of {asked}{others}")


def timeline_of(chosen: Sequence[Cell], cells: Sequence[Cell], extent: Stretch, show_idle: bool) -> Timeline:
    """Of those `chosen` from `cells`, which were sampled, or of the whole extent if there are none."""
    own = [(start, min(end, extent[1])) for cell in cells for start, end in cell.own_times if start < extent[1]]
    if not chosen:
        rest = _work_of(Cell(0, *extent, own_times=own), extent) or [extent]
        return Timeline(rest, "without gauger's magics" if len(rest) > 1 else "since the first sample", own_times=own)
    stretches: list[Stretch] = []
    for start, end in sorted(stretch for cell in chosen for stretch in _work_of(cell, extent)):
        if stretches and (show_idle or start <= stretches[-1][1]):
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]))
        else:
            stretches.append((start, end))
    return Timeline(stretches, "without idle time" if len(stretches) > 1 else "from the start", own_times=own)
