"""Samples this process and its descendants."""

from __future__ import annotations

import atexit
import os
import sys
import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from ctypes import byref, c_double
from os import PathLike
from typing import TYPE_CHECKING

from . import _native
from .errors import GaugerError
from .profile import Profile, make_handle
from .spans import Span, frame_of

if TYPE_CHECKING:
    import pandas as pd

MOST_SPANS = 10_000

_open_span: ContextVar[Span | None] = ContextVar("gauger_span", default=None)
_profilers: weakref.WeakSet[Profiler] = weakref.WeakSet()


class Profiler(Profile):
    """It samples from when it is made until `stop`, or the end of its `with` block."""

    def __init__(
        self,
        interval: float | None = None,
        *,
        monitor: str = "default",
        levels: Sequence[str] | None = None,
        config: str | PathLike[str] | None = None,
    ) -> None:
        """What is None comes from the settings file. Without that: 1 s, and every level that there is."""
        # So that Python's child finds this package, and the user's collectors, where this process would.
        search_path = dict.fromkeys(os.path.abspath(entry) for entry in (*sys.path, str(_native.FOLDER.parent)))
        options = {
            "monitor": monitor,
            "interval": interval,
            "levels": None if levels is None else [levels] if isinstance(levels, str) else list(levels),
            "sampler": _native.FOLDER / "gauger-sampler",
            "python": sys.executable,
            "environment": ["PYTHONPATH=" + os.pathsep.join(search_path)],
        }
        super().__init__(make_handle("internal_start", config, _native.tree(options), thread_owner="profiler"))
        self._spans: deque[Span] = deque(maxlen=MOST_SPANS)
        self._levels = super().levels
        _profilers.add(self)

    def __enter__(self) -> Profiler:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def monitor(self) -> str:
        """Which one runs, by JUmPER's name."""
        return str(_native.ask("internal_state", self._core)["monitor"])

    @property
    def running(self) -> bool:
        """False in a fork, which it goes on counting for the process that made it."""
        return self._handle.is_usable and bool(_native.ask("internal_state", self._core)["running"])

    def mark(self) -> float:
        """Takes a sample now, and returns its time."""
        time = c_double()
        _native.call("internal_mark", self._core, byref(time))
        return time.value

    def stop(self) -> None:
        """Takes a last sample. What was recorded stays. In a fork it does nothing."""
        if self._handle.is_usable:
            _native.call("internal_stop", self._core)

    @contextmanager
    def span(self, name: str, work: float | None = None, unit: str = "", *, level: str | None = None) -> Iterator[Span]:
        """Measures a block, or as a decorator each call. `level` is by default the narrowest that is sampled."""
        core = self._core
        if not self.running:
            raise GaugerError("this profiler has stopped; make another for more spans")
        if level is not None and level not in self._levels:
            raise GaugerError(f"the level {level!r} is not sampled; this profiler has {', '.join(self._levels)}")
        span = Span(self, name, work, unit, level or self._levels[0], _open_span.get())
        _open_span.set(span)
        try:
            yield span
        except BaseException as error:
            span.error = type(error).__name__
            raise
        finally:
            _open_span.set(span.parent)
            if core.is_usable:
                span._close(self)
                self._spans.append(span)

    @property
    def spans(self) -> tuple[Span, ...]:
        """The last 10,000 that have ended, in the order in which they began."""
        return tuple(sorted(self._spans.copy(), key=lambda span: (span.start, span.depth)))

    def span_frame(self) -> pd.DataFrame:
        """A row for each of `spans`."""
        return frame_of(self.spans)


@atexit.register
def _stop_all() -> None:
    for profiler in list(_profilers):
        profiler.stop()
