"""What to plot, and how."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

from ..errors import GaugerError

_LONGEST_SECONDS = 366 * 86400


@dataclass(frozen=True)
class Cell:
    """A stretch of time to mark, on the profile's clock. An `end` of None is a cell that still runs."""

    index: int
    start: float
    end: float | None
    label: str | None = None
    # The parts of it that were gauger's own work, in order and apart. They count as idle time.
    own_times: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True)
class Request:
    """`%perfmonitor_plot`'s arguments. What is None or empty was not named."""

    metrics: Sequence[str] = ()
    level: str | None = None
    # By Cell.index, with both ends included.
    first_cell: int | None = None
    last_cell: int | None = None
    show_idle: bool = False
    backend: str = "plotly"
    jpeg_file: str | PathLike[str] | None = None
    pickle_file: str | PathLike[str] | None = None
    # Seconds. The view is live unless `live_every` is None.
    live_every: float | None = None
    live_window: float = 120.0

    def __post_init__(self) -> None:
        if self.backend not in ("plotly", "matplotlib"):
            raise GaugerError(f"{self.backend!r} is not a backend; use plotly or matplotlib")
        if self.live_every is None:
            return
        if not (0 < self.live_every <= _LONGEST_SECONDS and 0 < self.live_window <= _LONGEST_SECONDS):
            raise GaugerError("a live plot's period and window are seconds, above 0 and at most a year")
        if self.jpeg_file or self.pickle_file or self.first_cell is not None or self.last_cell is not None:
            raise GaugerError("a live plot shows the latest seconds, so it takes no cell range and writes no file")

    @property
    def is_direct(self) -> bool:
        """Whether it says what to draw, so that the plot needs no controls."""
        return bool(self.metrics or self.level or self.jpeg_file or self.pickle_file)
