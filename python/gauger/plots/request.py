"""What to plot, and how."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike


@dataclass(frozen=True)
class Cell:
    """A stretch of time to mark, on the profile's clock. An `end` of None is a cell that still runs."""

    index: int
    start: float
    end: float | None
    label: str | None = None


@dataclass(frozen=True)
class Request:
    """`%perfmonitor_plot`'s arguments. What is None or empty was not named."""

    metrics: Sequence[str] = ()
    level: str | None = None
    # By Cell.index, with both ends included.
    first_cell: int | None = None
    last_cell: int | None = None
    backend: str = "plotly"
    jpeg_file: str | PathLike[str] | None = None
    pickle_file: str | PathLike[str] | None = None
    # Seconds. The view is live unless `live_every` is None.
    live_every: float | None = None
    live_window: float = 120.0
