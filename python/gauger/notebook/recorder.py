"""Runs the monitor, and samples at both ends of each cell."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from ..current import current_profiler, set_current_profiler
from ..profiler import Profiler
from .cells import Cell, storable
from .output import failure_as_one_line, warn
from .session import Session

# A cell that is run again leaves its earlier plot drawing, where nobody sees it.
MAX_LIVE_PLOTS = 4


class Stoppable(Protocol):
    def stop(self) -> None: ...


class Recorder:
    def __init__(self) -> None:
        self.session = Session()
        # None unless it is meant to be running.
        self.profiler: Profiler | None = None
        # As it was asked for.
        self.monitor = "default"
        # The cell that has begun and not ended. Its ends are its starts.
        self.current: Cell | None = None
        # When the magic that runs now began.
        self.own_since: float | None = None
        # Live plots, which end with the monitor.
        self._views: list[Stoppable] = []

    def start(self, interval: float | None, monitor: str) -> Profiler:
        self.profiler = Profiler(interval, monitor=monitor)
        self.monitor = monitor
        set_current_profiler(self.profiler)
        self.session.runs.append(self.profiler)
        self.session.epoch = time.time() - time.perf_counter()
        return self.profiler

    def keep(self, view: Stoppable) -> None:
        self._views.append(view)
        if len(self._views) > MAX_LIVE_PLOTS:
            self._views.pop(0).stop()

    def stop(self) -> None:
        profiler, self.profiler = self.profiler, None
        try:
            if profiler is not None:
                profiler.stop()
        finally:
            while self._views:
                with failure_as_one_line():
                    self._views.pop().stop()

    def close(self) -> None:
        self.stop()
        if current_profiler() in self.session.runs:
            set_current_profiler(None)

    def now(self) -> float:
        """With a sample, if the monitor runs."""
        with failure_as_one_line():
            if self.profiler is not None and not self.profiler.running:
                warn("the monitor has ended by itself; its samples are kept, and %perfmonitor_start starts another")
                self.stop()
            if self.profiler is not None:
                return self.profiler.mark()
        return time.perf_counter()

    def begin_cell(self, source: str) -> None:
        source = storable(source)
        start, wall_start = self.now(), time.time()
        self.current = Cell(self.session.history.next_index, source, start, start, wall_start, wall_start)

    def end_cell(self) -> Cell | None:
        cell, self.current = self.current, None
        if cell is not None:
            cell = replace(cell, end=self.now(), wall_end=time.time())
            self.session.history.add(cell)
        return cell

    @contextmanager
    def own_time(self) -> Iterator[None]:
        """What is done in this block is left out of the cell's figures."""
        start = self.own_since = self.now()
        try:
            yield
        finally:
            self.own_since = None
            self.session.own_times.append((start, self.now()))
