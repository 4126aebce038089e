"""A named stretch of a program's time."""

from __future__ import annotations

import math
import numbers
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _report
from ._extras import require
from .errors import GaugerError
from .summary import Summary

if TYPE_CHECKING:
    import pandas as pd

    from .profiler import Profiler

_TOTALS = ("cpu_seconds", "peak_rss_bytes", "read_bytes", "written_bytes", "energy_joules")


def _count(work: float) -> float:
    if not isinstance(work, numbers.Real) or not 0 <= work < math.inf:
        raise GaugerError(f"work is {work!r}; give a number that is not negative")
    return int(work) if isinstance(work, numbers.Integral) else float(work)


class Span:
    """From `Profiler.span`. Its figures are of the whole level, and not of one thread."""

    def __init__(
        self, profiler: Profiler, name: str, work: float | None, unit: str, level: str, parent: Span | None
    ) -> None:
        self.name = name
        self.unit = unit
        self.level = level
        #: The span that was open around it, in the same thread or task.
        self.parent = parent
        #: The class of the exception that ended it.
        self.error: str | None = None
        self._lock = threading.Lock()
        self._work = None if work is None else _count(work)
        # The profiler until the end, and then what it said, as it keeps old samples more coarsely.
        self._source: Profiler | Summary = profiler
        #: Times on the clock of `time.perf_counter`.
        self.start = profiler.mark()
        self.end: float | None = None

    @property
    def work(self) -> float | None:
        """How many of `unit` it did. It may be set at any time."""
        return self._work

    @work.setter
    def work(self, work: float | None) -> None:
        with self._lock:
            self._work = None if work is None else _count(work)

    def add(self, work: float = 1) -> None:
        """Adds to `work`, from any thread."""
        with self._lock:
            self._work = (self._work or 0) + _count(work)

    @property
    def depth(self) -> int:
        return 0 if self.parent is None else self.parent.depth + 1

    @property
    def summary(self) -> Summary:
        """Inside the block, so far."""
        source = self._source
        return source if isinstance(source, Summary) else source.summary(self.level, [(self.start, source.mark())])

    @property
    def work_per_second(self) -> float | None:
        return self._per(self.summary.wall_seconds)

    @property
    def work_per_joule(self) -> float | None:
        """By the energy of the devices that it used. None unless all of it is known."""
        return self._per_joule(self.summary)

    def _per_joule(self, summary: Summary) -> float | None:
        return None if summary.energy_is_partial else self._per(summary.energy_joules)

    def _per(self, amount: float | None) -> float | None:
        return self._work / amount if self._work is not None and amount else None

    def _close(self, profiler: Profiler) -> None:
        self.end = max(profiler.mark(), self.start)
        self._source = profiler.summary(self.level, [(self.start, self.end)])

    def __str__(self) -> str:
        summary = self.summary
        work = _report.work(self._work, self.unit, self._per(summary.wall_seconds), self._per_joule(summary))
        return _report.report(summary, title=self.name, first_rows=[("work", work)] if work else [])

    def __repr__(self) -> str:
        return f"<Span {self.name!r}, {'open' if self.end is None else _report.seconds(self.end - self.start)}>"


def frame_of(spans: Iterable[Span]) -> pd.DataFrame:
    require("pandas", "a DataFrame")
    import pandas as pd

    own = ("name", "depth", "start", "end", "work", "unit", "work_per_second", "work_per_joule", "error")
    rows = [
        (
            *(getattr(span, name) for name in own),
            *(getattr(span.summary, name) for name in ("wall_seconds", *_TOTALS)),
            span.summary.gpu_utilization_ratio.mean,
            " ".join(verdict.tag for verdict in span.summary.verdicts),
        )
        for span in spans
    ]
    frame = pd.DataFrame(rows, columns=[*own, "wall_seconds", *_TOTALS, "gpu_utilization_ratio", "verdicts"])
    return frame.astype({name: float for name in frame if name not in ("name", "depth", "unit", "error", "verdicts")})
