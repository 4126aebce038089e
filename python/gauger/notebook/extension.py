"""Ties the magics to an IPython shell, whose events tell where cells begin and end."""

from __future__ import annotations

import ast

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from .cells import line_magics
from .magics import Magics
from .output import failure_as_one_line, say
from .service import Service


def _controls_the_script(source: str) -> bool:
    names = {magic.split()[0] for magic in line_magics(source)} | {source.strip()}
    return bool(names & {"start_write_script", "end_write_script"})


class Extension(ast.NodeTransformer):
    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        self.magics = Magics(Service())
        # Magics such as %%capture run a cell inside a cell. Only the outer one counts.
        self._depth = 0
        # The source of the current cell, if it is for the script.
        self._held: str | None = None

    def before_cell(self, info: ExecutionInfo) -> None:
        if info.store_history and self._depth:
            # Only a user's own cell is stored, so the end of the last one was never told.
            self._depth = 0
            self.magics.service.end_cell(report=False)
        self._depth += 1
        if self._depth == 1:
            source = info.raw_cell or ""
            self._held = source if self.magics.recording and not _controls_the_script(source) else None
            self.magics.service.begin_cell(source)

    def after_cell(self, result: ExecutionResult | None) -> None:
        # An empty cell has this event, and not the one before.
        if not self._depth or (result and result.info and not (result.info.raw_cell or "").strip()):
            return
        self._depth -= 1
        if not self._depth:
            self.magics.service.end_cell(report=self._held is None and not (result and result.error_before_exec))
            self._held = None

    def visit(self, node: ast.AST) -> ast.AST:
        """Sees each cell that parses, just before it runs."""
        script = self.magics.recording
        if self._held is None or script is None:
            return node
        with failure_as_one_line():
            script.add(self._held, self.shell.input_transformer_manager.transform_cell(self._held))
            say(f"recorded for {script.path}, and not run")
        return ast.Module(body=[], type_ignores=[])


_loaded: dict[InteractiveShell, Extension] = {}


def load(shell: InteractiveShell) -> None:
    if shell in _loaded:
        return
    extension = _loaded[shell] = Extension(shell)
    extension.magics.register(shell)
    shell.ast_transformers.append(extension)
    shell.events.register("pre_run_cell", extension.before_cell)
    shell.events.register("post_run_cell", extension.after_cell)
    say("loaded; %perfmonitor_help lists the magics")


def unload(shell: InteractiveShell) -> None:
    extension = _loaded.pop(shell, None)
    if extension is None:
        return
    shell.events.unregister("pre_run_cell", extension.before_cell)
    shell.events.unregister("post_run_cell", extension.after_cell)
    shell.ast_transformers.remove(extension)
    extension.magics.unregister(shell)
    with failure_as_one_line():
        extension.magics.service.close()
