"""What the magics do, under the names of JUmPER's Python API. A failure is a GaugerError."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Union

from ..errors import GaugerError
from ..profiler import Profiler
from .cells import Cell, is_only_line_magics, shortened
from .files import path_of
from .markup import history_html, report_html
from .output import counted, failure_as_one_line, say, show, warn
from .recorder import Recorder
from .report import reports_of, seconds
from .session import Session
from .text import history_text, report_text, resources_text

if TYPE_CHECKING:
    import pandas as pd

File = Union[str, PathLike[str]]
# As the magics take it, or its first and last cell.
CellRange = Union[str, tuple[int, int]]

MAX_SHOWN_CELLS = 500
MAX_SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class AutoReports:
    level: str | None
    text: bool


class Service:
    def __init__(self, backend: str = "plotly", *, without_plots: str | None = None, only_text: bool = False) -> None:
        """`without_plots` is the reason to give in place of each plot."""
        self.recorder = Recorder()
        self.auto_reports: AutoReports | None = None
        # What reports, plots and exports are of: the recorder's session, or one that was imported.
        self.session: Session = self.recorder.session
        self._backend = backend
        self._without_plots = without_plots
        self._only_text = only_text

    def start_monitoring(
        self, interval: float | None = None, monitor_type: str = "default", check_sanity: bool = False
    ) -> None:
        if self.recorder.profiler is not None:
            warn("the monitor is already running; %perfmonitor_stop ends it")
            return
        if check_sanity:
            self._check_sanity(monitor_type)
        profiler = self.recorder.start(interval, monitor_type)
        self.session = self.recorder.session
        nodes = profiler.nodes
        where = f" on {len(nodes)} nodes" if len(nodes) > 1 else ""
        every = f"every {nodes[0].interval_seconds:g} s"
        say(f"sampling {', '.join(profiler.levels)} {every}{where}, with the {profiler.monitor} monitor")

    @staticmethod
    def _check_sanity(monitor_type: str) -> None:
        from .sanity import check

        monitor, problems = check(monitor_type)
        if problems:
            warn(f"sanity check of the {monitor} monitor FAILED: {'; '.join(problems)}")
        else:
            say(f"sanity check of the {monitor} monitor PASSED")

    def stop_monitoring(self) -> None:
        profiler = self.recorder.profiler
        if profiler is None:
            warn("the monitor is not running")
            return
        self.recorder.stop()
        summary = profiler.summary(profiler.levels[0])
        due, missed = summary.samples + summary.missed_samples, summary.missed_samples
        share = f"; it missed {missed:,} of {counted(due, 'sample')} ({missed / due:.1%})" if due else ""
        say(f"stopped after {seconds(summary.wall_seconds)}{share}")

    def close(self) -> None:
        self.recorder.close()

    def begin_cell(self, source: str) -> None:
        with failure_as_one_line():
            self.recorder.begin_cell(source)

    def end_cell(self, *, report: bool = True) -> None:
        with failure_as_one_line():
            cell = self.recorder.end_cell()
            wanted = self.auto_reports if report and self.recorder.profiler else None
            if cell and wanted and not is_only_line_magics(cell.source):
                self._report([cell], wanted.level, wanted.text)

    @contextmanager
    def monitored(self) -> Iterator[Service]:
        """The block counts as one cell."""
        if self.recorder.current is not None:
            raise GaugerError("monitored() blocks cannot be nested; gauger.span can be")
        self.begin_cell("with monitored(): ...")
        try:
            yield self
        finally:
            self.end_cell()

    def _cells(self, cell_range: CellRange | None) -> list[Cell] | None:
        self.session.require_samples()
        if cell_range is None:
            return None
        self.session.require_cells()
        return self.session.history.select(cell_range if isinstance(cell_range, str) else "{}:{}".format(*cell_range))

    def _report(self, cells: Sequence[Cell] | None, level: str | None, text: bool) -> None:
        for report in reports_of(self.session, cells, level):
            if text or self._only_text:
                print(report_text(report), end="\n\n")
            else:
                show(report_text(report), report_html(report))

    def show_perfreport(
        self, cell_range: CellRange | None = None, level: str | None = None, text: bool = False
    ) -> None:
        self._report(self._cells(cell_range), level, text)

    def enable_perfreports(self, level: str | None = None, interval: float | None = None, text: bool = False) -> None:
        running = self.recorder.profiler
        if running is None:
            self.start_monitoring(interval)
        elif interval is not None and interval != running.nodes[0].interval_seconds:
            warn(f"the monitor goes on at {running.nodes[0].interval_seconds:g} s; stop it first to change that")
        level = self.session.level(level)
        self.auto_reports = AutoReports(level, text)
        say(f"each cell will have a report at the {level} level")

    def disable_perfreports(self) -> None:
        self.auto_reports = None
        say("cells will have no reports")

    def fast_setup(self) -> None:
        self.enable_perfreports()

    def show_resources(self) -> None:
        if self.session.runs:
            nodes = self.session.runs[-1].nodes
        else:
            with Profiler() as glance:
                nodes = glance.nodes
        print("\n".join(map(resources_text, nodes)))

    def show_cell_history(self, search: str = "") -> None:
        self.session.require_cells()
        cells = [cell for cell in self.session.history if search.lower() in cell.source.lower()]
        if not cells:
            raise GaugerError(f"no cell has '{search}' in it" if search else "no cell has ended yet")
        shown = [replace(c, source=shortened(c.source, MAX_SHOWN_CHARACTERS)) for c in cells[-MAX_SHOWN_CELLS:]]
        footer = counted(len(cells), "cell")
        if len(shown) < len(cells):
            footer = f"The last {len(shown)} of {footer}. %show_cell_history TEXT searches them all."
        show(history_text(shown, footer), history_html(shown, footer))

    def plot_performance(
        self,
        metrics: Sequence[str] | None = None,
        cell_range: CellRange | None = None,
        level: str | None = None,
        save_jpeg: File | None = None,
        pickle_file: File | None = None,
        backend: str | None = None,
        live: tuple[float, float] | None = None,
    ) -> None:
        """A `backend` holds for later plots too. `live` is the seconds between updates, and those shown."""
        if self._without_plots is not None:
            say(f"no plot is drawn: {self._without_plots}")
            return
        from .. import plots
        from .marks import marks_of

        session, cells = self.session, self._cells(cell_range)
        if level is None and (metrics or save_jpeg or pickle_file) and self.auto_reports:
            level = self.auto_reports.level
        request = plots.Request(
            metrics=tuple(metrics or ()),
            level=level and session.level(level),
            first_cell=cells[0].index if cells else None,
            last_cell=cells[-1].index if cells else None,
            backend=backend or self._backend,
            jpeg_file=None if save_jpeg is None else path_of(save_jpeg),
            pickle_file=None if pickle_file is None else path_of(pickle_file),
        )
        runs = session.runs_of(cells) if cells else list(session.runs)
        if live is not None:
            if self.recorder.profiler is None:
                raise GaugerError("a live plot needs a running monitor: run %perfmonitor_start first")
            runs = [self.recorder.profiler]
            request = replace(request, live_every=live[0], live_window=live[1])

        marks = partial(marks_of, session, self.recorder, with_own_times=live is None)
        view = plots.show(session.as_one(runs), marks, request)
        self._backend = request.backend
        if view is not None:
            self.recorder.keep(view)

    def export_perfdata(
        self, file: File | None = None, level: str | None = None, name: str | None = None
    ) -> dict[str, pd.DataFrame]:
        """Without a file, it returns the table under its name."""
        return _export(self.session.frame(self.session.level(level)), "sample", file, name, "perfdata_df")

    def export_cell_history(self, file: File | None = None, name: str | None = None) -> dict[str, pd.DataFrame]:
        from .frames import frame_of

        return _export(frame_of(self.session.history), "cell", file, name, "cell_history_df")

    def load_perfdata(self, file: File) -> dict[str, pd.DataFrame]:
        from .tables import read_samples

        return _export(read_samples(path_of(file), file), "sample", None, None, "loaded_perfdata_df")

    def load_cell_history(self, file: File) -> dict[str, pd.DataFrame]:
        from .tables import read_cells

        return _export(read_cells(path_of(file), file), "cell", None, None, "loaded_cell_history_df")

    def export_session(self, path: File | None = None) -> None:
        from .bundle import export_bundle

        target = Path(time.strftime("jumper-session-%Y%m%d-%H%M%S")) if path is None else path_of(path)
        export_bundle(self.session, target)
        say(f"wrote the session to {target}")

    def import_session(self, path: File) -> None:
        from .bundle import import_bundle

        self.session = import_bundle(path_of(path))
        if self.recorder.profiler is not None:
            self.stop_monitoring()
        count = len(self.session.history)
        cells = counted(count, "cell") if count else "no cells, so reports and plots are of the whole recording"
        say(f"imported {path}, with {cells}; %perfmonitor_start returns to this notebook's own")


def _export(
    frame: pd.DataFrame, noun: str, file: File | None, name: str | None, usual_name: str
) -> dict[str, pd.DataFrame]:
    from .tables import write

    rows = counted(len(frame), noun)
    if file is not None:
        path = path_of(file)
        if not path.suffix and not path.is_dir():
            path = path.with_name(path.name + ".csv")
        write(frame, path)
        say(f"wrote {rows} to {path}")
        if name is None:
            return {}
    say(f"{name or usual_name} has {rows}")
    return {name or usual_name: frame}
