"""A plot of the latest seconds, which a thread redraws in place."""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from ..errors import GaugerError
from ..profile import Profile
from .as_svg import svg_of
from .chart import Chart, chart_on, level_of
from .look import printable
from .output import Content, Output, as_html
from .panels import choose
from .request import Cell, Request
from .timeline import Timeline

# The thread's CPU time is in the user's figures, so it waits longer than asked to stay under this part of one CPU.
_MOST_CPU = 0.02
_STOP_SECONDS = 5
# A kernel is not told when an output is cleared, so views that nobody sees would pile up.
_MOST_VIEWS = 4
_views: list[Live] = []


class Window:
    """The latest seconds of a running profiler."""

    def __init__(self, profile: Profile, cells: Callable[[], Sequence[Cell]], request: Request) -> None:
        self._profile, self._cells, self._seconds = profile, cells, request.live_window
        if not self.moves:
            raise GaugerError("a live plot needs a running monitor")
        self._level = level_of(profile, request)
        choice = profile.plots(self._level)
        self._plots = choose(choice, request.metrics) if request.metrics else choose(choice, ())[:2]

    @property
    def moves(self) -> bool:
        return bool(getattr(self._profile, "running", False))

    def chart(self, state: str) -> Chart:
        now = self._profile.extent[1]
        timeline = Timeline([(now - self._seconds, now)], "to the latest sample", ends_at_zero=True)
        return chart_on(timeline, self._profile, self._level, self._plots, self._cells(), state)

    def content(self, state: str) -> Content:
        chart = self.chart(state)
        return as_html(svg_of(chart), chart.heading)


class Live:
    """A view that redraws itself until `stop`, or until the profiler stops."""

    def __init__(self, shell: Any, window: Window, every: float) -> None:
        output = Output(shell, window.content("Live"))
        self._stopping = threading.Event()
        # Only the thread holds the samples, so they are let go when it ends.
        self._thread = threading.Thread(target=self._run, args=(window, output, every), name="gauger-live", daemon=True)
        self._thread.start()
        _views[:] = [*(view for view in _views if view.running), self]
        for view in _views[:-_MOST_VIEWS]:
            view.stop()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """Draws it once more, marked as ended."""
        self._stopping.set()
        self._thread.join(_STOP_SECONDS)

    def _run(self, window: Window, output: Output, every: float) -> None:
        try:
            wait = every
            while not self._stopping.wait(wait) and window.moves:
                before = time.thread_time()
                output.replace(window.content("Live"))
                wait = max(every, (time.thread_time() - before) / _MOST_CPU)
            output.replace(window.content("Ended"))
        except Exception as error:
            # A traceback would land in whichever cell runs now.
            text = printable(f"gauger: the live plot ended: {error}")
            output.replace(as_html(escape(text), text))


@atexit.register
def _stop_all() -> None:
    """No thread may be inside gauger's library when that is unloaded."""
    for view in _views:
        view.stop()
