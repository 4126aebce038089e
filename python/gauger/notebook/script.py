"""Cells that are recorded instead of run, and the script that is made of them."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import GaugerError
from .files import replacing
from .output import naming_the_file
from .service import Service

MAX_SCRIPT_CHARACTERS = 16 << 20


def _can_be_inlined(code: str) -> bool:
    """A top-level `await` or a `__future__` import can start a cell, but cannot stand in the middle of a file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile("pass\n" + code, "cell", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def _restoring(service: Service) -> list[str]:
    profiler, reports = service.recorder.profiler, service.auto_reports
    if profiler is None:
        return []
    magics = [("perfmonitor_start", f"{profiler.nodes[0].interval_seconds:g} --monitor {service.recorder.monitor}")]
    if reports:
        magics.append(("perfmonitor_enable_perfreports", f"--level {reports.level} --text"))
    return [f"get_ipython().run_line_magic({name!r}, {line!r})" for name, line in magics]


@dataclass
class Script:
    path: Path
    setup: list[str]
    cells: list[str] = field(default_factory=list)
    characters: int = 0

    @classmethod
    def like(cls, service: Service, path: Path) -> Script:
        """One that runs under the monitor and the reports that the service has now."""
        return cls(path, _restoring(service))

    def add(self, source: str, code: str) -> None:
        """`code` is the source with IPython's syntax turned into calls."""
        if self.characters + len(source) > MAX_SCRIPT_CHARACTERS:
            raise GaugerError("the script is full, so this cell was neither run nor recorded: run %end_write_script")
        self.characters += len(source)
        body = code.strip("\n") if _can_be_inlined(code) else f"get_ipython().run_cell({source!r}).raise_error()"
        self.cells.append(f"# Cell {len(self.cells)}\n_gauger.begin_cell({source!r})\n{body}\n_gauger.end_cell()")

    def write(self, path: Path) -> None:
        head = [
            "#!/usr/bin/env python3",
            '"""Cells of a notebook, recorded by gauger\'s %start_write_script."""',
            "",
            "from gauger.notebook.replay import Replay",
            "",
            f"_gauger = Replay(__name__, results={path.stem!r})",
            "get_ipython = _gauger.get_ipython",
            *self.setup,
        ]
        with naming_the_file("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text("\n\n".join(["\n".join(head), *self.cells, "_gauger.finish()\n"]), encoding="utf-8")
