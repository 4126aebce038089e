"""The profiler that `gauger.span` and a notebook's magics share."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .profiler import Profiler
from .spans import Span

_lock = threading.RLock()
_current: Profiler | None = None


def current_profiler() -> Profiler | None:
    """The one that `span` last started or that was last set, even if it has stopped."""
    return _current


def set_current_profiler(profiler: Profiler | None) -> Profiler | None:
    """Returns the one before, which goes on until it is stopped or dropped."""
    global _current
    with _lock:
        before, _current = _current, profiler
    return before


@contextmanager
def span(name: str, work: float | None = None, unit: str = "", *, level: str | None = None) -> Iterator[Span]:
    """`Profiler.span` of the current profiler. If none is running, it starts one."""
    global _current
    with _lock:
        if _current is None or not _current.running:
            _current = Profiler()
        profiler = _current
    with profiler.span(name, work, unit, level=level) as opened:
        yield opened


def _forget() -> None:
    """Another thread may have held the lock at the fork."""
    global _current, _lock
    _current, _lock = None, threading.RLock()


os.register_at_fork(after_in_child=_forget)
