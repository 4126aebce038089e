"""JUmPER's magics and its Python API, on gauger's profiler. docs/notebooks.md is the manual."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .api import MagicAdapter, build_perfmonitor_magic_adapter, build_perfmonitor_service
from .service import Service

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = [
    "MagicAdapter",
    "Service",
    "build_perfmonitor_magic_adapter",
    "build_perfmonitor_service",
    "load_ipython_extension",
    "unload_ipython_extension",
]


def load_ipython_extension(shell: InteractiveShell) -> None:
    from .extension import load

    load(shell)


def unload_ipython_extension(shell: InteractiveShell) -> None:
    from .extension import unload

    unload(shell)
