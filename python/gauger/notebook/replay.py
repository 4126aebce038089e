"""What a recorded script runs on. Its cells are plain code, and a shell without a screen serves their magics."""

from __future__ import annotations

import atexit
import os
import sys

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

# Now, as pandas cannot be imported once Python is ending, and its absence should not show only after a long job.
from . import tables  # noqa: F401
from .magics import Magics
from .output import failure_as_one_line
from .service import Service


class _Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """There is no event loop to join, and `%matplotlib` must not fail for it."""


class Replay:
    def __init__(self, module: str, results: str) -> None:
        """The files that `finish` writes have names that start with `results`."""
        self._results = os.path.abspath(results)
        self._pid = os.getpid()
        self._shell = _Shell.instance(
            user_module=sys.modules[module], config=Config({"HistoryManager": {"enabled": False}})
        )
        self._service = Service()
        Magics(self._service).register(self._shell)
        # The results are kept if a cell fails or exits.
        atexit.register(self.finish)

    def get_ipython(self) -> InteractiveShell:
        return self._shell

    def begin_cell(self, source: str) -> None:
        self._service.begin_cell(source)

    def end_cell(self) -> None:
        self._service.end_cell()

    def finish(self) -> None:
        atexit.unregister(self.finish)
        if os.getpid() != self._pid:
            return
        self._service.end_cell()
        with failure_as_one_line():
            if self._service.recorder.profiler is not None:
                self._service.stop_monitoring()
            self._service.export_cell_history(f"{self._results}_cell_history.csv")
            if self._service.session.runs:
                self._service.export_perfdata(f"{self._results}_perfdata.csv")
