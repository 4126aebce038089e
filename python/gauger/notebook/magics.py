"""The line magics. Each is a method that takes its parsed arguments."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..errors import GaugerError
from .arguments import help_of, help_text, parse
from .cells import MAGICS
from .files import path_of, require_writable
from .output import counted, failure_as_one_line, say
from .script import Script
from .service import Service

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

# What a magic gives to the notebook, by name.
Variables = dict[str, Any]

# The seconds between a live plot's updates, and those that it shows.
_LIVE = [2.0, 120.0]


def _file(arguments: Namespace) -> str | None:
    file: str | None = arguments.bare_file if arguments.file is None else arguments.file
    return file


class Magics:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._shell: InteractiveShell | None = None
        self.recording: Script | None = None
        # One that could not be written, kept for another try.
        self._unwritten: Script | None = None

    def register(self, shell: InteractiveShell) -> None:
        self._shell = shell
        for name in MAGICS:
            shell.register_magic_function(self._magic(shell, name), "line", name)

    def unregister(self, shell: InteractiveShell) -> None:
        for name in MAGICS:
            shell.magics_manager.magics["line"].pop(name, None)

    def call(self, name: str, line: str = "") -> Variables | None:
        with self.service.recorder.own_time():
            if line.strip() in ("-h", "--help"):
                print(help_of(name))
                return None
            variables: Variables | None = getattr(self, name)(parse(name, line))
            return variables

    def _magic(self, shell: InteractiveShell, name: str) -> Callable[[str], None]:
        def run(line: str) -> None:
            with failure_as_one_line():
                shell.user_ns.update(self.call(name, line) or {})

        run.__name__ = run.__qualname__ = name
        run.__doc__ = help_of(name)
        return run

    def perfmonitor_fast_setup(self, _: Namespace) -> None:
        # Its widgets need a browser, and only matplotlib's plots use them.
        if self._shell and hasattr(self._shell, "kernel") and find_spec("ipympl"):
            with failure_as_one_line():
                self._shell.run_line_magic("matplotlib", "ipympl")
        self.service.fast_setup()

    def perfmonitor_start(self, arguments: Namespace) -> None:
        self.service.start_monitoring(arguments.interval, arguments.monitor, arguments.check_sanity)

    def perfmonitor_stop(self, _: Namespace) -> None:
        self.service.stop_monitoring()

    def perfmonitor_resources(self, _: Namespace) -> None:
        self.service.show_resources()

    def perfmonitor_help(self, _: Namespace) -> None:
        print(help_text())

    def perfmonitor_perfreport(self, arguments: Namespace) -> None:
        self.service.show_perfreport(arguments.cell, arguments.level, arguments.text)

    def perfmonitor_enable_perfreports(self, arguments: Namespace) -> None:
        self.service.enable_perfreports(arguments.level, arguments.interval, arguments.text)

    def perfmonitor_disable_perfreports(self, _: Namespace) -> None:
        self.service.disable_perfreports()

    def perfmonitor_plot(self, arguments: Namespace) -> None:
        live = None
        if arguments.live is not None:
            if len(arguments.live) > len(_LIVE):
                raise GaugerError("%perfmonitor_plot: --live takes at most two numbers, EVERY and WINDOW")
            every, window = arguments.live + _LIVE[len(arguments.live) :]
            live = (every, window)
        metrics = [name.strip() for name in (arguments.metrics or "").split(",") if name.strip()]
        self.service.plot_performance(
            metrics, arguments.cell, arguments.level, arguments.save_jpeg, arguments.pickle, arguments.backend, live
        )

    def show_cell_history(self, arguments: Namespace) -> None:
        self.service.show_cell_history(" ".join(arguments.words))

    cell_history = show_cell_history

    def perfmonitor_export_perfdata(self, arguments: Namespace) -> Variables:
        return self.service.export_perfdata(_file(arguments), arguments.level, arguments.name)

    def perfmonitor_export_cell_history(self, arguments: Namespace) -> Variables:
        return self.service.export_cell_history(_file(arguments), arguments.name)

    def perfmonitor_load_perfdata(self, arguments: Namespace) -> Variables:
        return self.service.load_perfdata(_file(arguments) or "")

    def perfmonitor_load_cell_history(self, arguments: Namespace) -> Variables:
        return self.service.load_cell_history(_file(arguments) or "")

    def export_session(self, arguments: Namespace) -> None:
        self.service.export_session(arguments.path)

    def import_session(self, arguments: Namespace) -> None:
        self.service.import_session(arguments.path)

    def start_write_script(self, arguments: Namespace) -> None:
        if self.recording is not None:
            raise GaugerError(f"cells are already being recorded for {self.recording.path}: run %end_write_script")
        path = path_of(" ".join(arguments.words) or time.strftime("notebook_script_%Y%m%d_%H%M%S.py"))
        try:
            require_writable(path)
        except GaugerError as error:
            raise GaugerError(f"{error}; cells are not being recorded, and will run") from error
        self.recording, self._unwritten = Script.like(self.service, path), None
        say(f"the cells that follow are recorded for {path}, and not run, until %end_write_script")

    def end_write_script(self, arguments: Namespace) -> None:
        script = self.recording or self._unwritten
        self.recording = None
        if script is None:
            raise GaugerError("no cells are being recorded: run %start_write_script first")
        if not script.cells:
            raise GaugerError("no cell was recorded, so no script was written")
        self._unwritten = script
        try:
            path = path_of(" ".join(arguments.words) or script.path)
            script.write(path)
        except GaugerError as error:
            raise GaugerError(f"{error}; %end_write_script FILE writes the cells elsewhere") from error
        self._unwritten = None
        say(f"wrote {counted(len(script.cells), 'cell')} to {path}")
