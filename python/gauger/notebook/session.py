"""Cells and the samples that go with them: this notebook's own, or a bundle's."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ..errors import GaugerError
from ..profile import Profile
from .cells import MAX_CELLS, Cell, History, is_only_ours

if TYPE_CHECKING:
    import pandas as pd

Window = tuple[float, float]

LEVELS = ("process", "user", "system", "slurm")
MAX_RUNS = 8


def without(windows: Iterable[Window], holes: Iterable[Window]) -> list[Window]:
    """Each of the two is in order, and apart."""
    ahead = deque(holes)
    kept = []
    for start, end in windows:
        while ahead and ahead[0][0] < end:
            hole_start, hole_end = ahead[0]
            kept.append((start, hole_start))
            start = max(start, hole_end)
            if hole_end > end:
                break
            ahead.popleft()
        kept.append((start, end))
    return [(start, end) for start, end in kept if start < end]


def covered(run: Profile, cells: Iterable[Cell]) -> list[Cell]:
    first, last = run.extent
    return [cell for cell in cells if cell.start < last and cell.end > first]


class Session:
    def __init__(self, cells: Iterable[Cell] = (), *, is_imported: bool = False) -> None:
        self.is_imported = is_imported
        self.history = History(cells)
        # One for each start of the monitor, the oldest first.
        self.runs: deque[Profile] = deque(maxlen=MAX_RUNS)
        # When our own magics ran. That time is no cell's work.
        self.own_times: deque[Window] = deque(maxlen=MAX_CELLS)
        # Added to a time of the profile, it gives seconds since the epoch.
        self.epoch: float | None = None
        # JUmPER's files have rates, and not the counters that they came from.
        self.has_counters = True

    def require_samples(self) -> None:
        if not self.runs:
            raise GaugerError("nothing has been sampled: run %perfmonitor_start or %import_session first")

    def require_cells(self) -> None:
        if self.is_imported and not self.history:
            raise GaugerError(
                "the imported session has no cells, as its cell_history.csv is absent or empty; "
                "a report or plot without --cell is of the whole recording"
            )

    @property
    def levels(self) -> list[str]:
        return [level for level in LEVELS if any(level in run.levels for run in self.runs)]

    def level(self, name: str | None) -> str:
        """The one that is named, or else the narrowest."""
        self.require_samples()
        if name is not None and name not in self.levels:
            raise GaugerError(f"the level {name} was not sampled: choose from {', '.join(self.levels)}")
        return name or self.levels[0]

    def runs_of(self, cells: Sequence[Cell]) -> list[Profile]:
        """Those that saw any of these cells."""
        runs = [run for run in self.runs if covered(run, cells)]
        if not runs:
            raise GaugerError(f"there are no samples of {named(cells).lower()}: the monitor was not running")
        return runs

    def windows(self, run: Profile, cells: Sequence[Cell]) -> list[Window]:
        """The time in which the cells did the user's work, and the run saw it."""
        first, last = run.extent
        return without(((max(cell.start, first), min(cell.end, last)) for cell in cells), self.own_times)

    def latest_work(self) -> Cell:
        extents = [run.extent for run in self.runs]
        for cell in reversed(list(self.history)):
            if any(cell.start < last and cell.end > first for first, last in extents) and not is_only_ours(cell.source):
                return cell
        raise GaugerError("no cell with code has ended under the monitor yet")

    def frame(self, level: str) -> pd.DataFrame:
        """Every run's samples, each with the cell in which it fell."""
        from .frames import joined, with_cell_index

        return with_cell_index(joined([run.frame(level) for run in self.runs if level in run.levels]), self.history)

    def as_one(self, runs: Sequence[Profile]) -> Profile:
        """For a plot, which takes one profile."""
        if len(runs) == 1:
            return runs[0]
        from .frames import joined_with_gaps

        frames = {level: [run.frame(level) for run in runs if level in run.levels] for level in self.levels}
        return Profile.from_frames(
            runs[-1].nodes[0], {level: joined_with_gaps(parts) for level, parts in frames.items() if parts}
        )


def named(cells: Sequence[Cell]) -> str:
    return f"Cell {cells[0].index}" if len(cells) == 1 else f"Cells {cells[0].index} to {cells[-1].index}"
