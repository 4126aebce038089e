"""The entry points of JUmPER's Python API, for a program without IPython."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from .cells import MAGICS
from .magics import Magics, Variables
from .service import Service

# They work by keeping a shell's cells from running.
_NEED_A_SHELL = ("start_write_script", "end_write_script")


class MagicAdapter:
    """Each magic is a method that takes the rest of its line."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._magics = Magics(service)
        self._skips_report = False

    def __getattr__(self, name: str) -> Callable[..., Variables | None]:
        if name not in MAGICS or name in _NEED_A_SHELL:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return partial(self._magics.call, name)

    def on_pre_run_cell(self, raw_cell: str, cell_magics: Sequence[str], should_skip_report: bool) -> None:
        """The cell's magics are read from `raw_cell`."""
        self._skips_report = should_skip_report
        self.service.begin_cell(raw_cell)

    def on_post_run_cell(self, result: object) -> None:
        self.service.end_cell(report=not self._skips_report)

    @contextmanager
    def monitored(self) -> Iterator[MagicAdapter]:
        with self.service.monitored():
            yield self

    def close(self) -> None:
        self.service.close()


def build_perfmonitor_service(
    plots_disabled: bool = False,
    plots_disabled_reason: str = "Plotting not available.",
    display_disabled: bool = False,
    display_disabled_reason: str = "Display not available.",
    visualizer_backend: str = "matplotlib",
) -> Service:
    """Each `monitored()` block is a cell. Without a display reports are text, so that reason is never given."""
    return Service(
        (visualizer_backend or "matplotlib").strip().lower(),
        without_plots=plots_disabled_reason if plots_disabled else None,
        only_text=display_disabled,
    )


def build_perfmonitor_magic_adapter(*arguments: Any, **named: Any) -> MagicAdapter:
    """It takes the arguments of `build_perfmonitor_service`."""
    return MagicAdapter(build_perfmonitor_service(*arguments, **named))
