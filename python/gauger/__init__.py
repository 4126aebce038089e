"""What a program does with its CPUs, memory, disks and GPUs. In a notebook, begin with `%load_ext gauger`."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from . import _native, readings
from .collector import Collector, Column
from .current import current_profiler, set_current_profiler, span
from .description import Description
from .errors import GaugerError, NotFoundError
from .profile import Profile
from .profiler import Profiler
from .session import Session, Subscription
from .snapshot import Snapshot
from .spans import Span
from .summary import Summary, Verdict

__all__ = [
    "Collector",
    "Column",
    "Description",
    "GaugerError",
    "NotFoundError",
    "Profile",
    "Profiler",
    "Session",
    "Snapshot",
    "Span",
    "Subscription",
    "Summary",
    "Verdict",
    "current_profiler",
    "load",
    "load_ipython_extension",
    "readings",
    "set_current_profiler",
    "span",
    "unload_ipython_extension",
]

load = Profile.load

if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name):
        if name != "__version__":
            raise AttributeError(f"module 'gauger' has no attribute {name!r}")
        return _native.library().gauger_version().decode()


def load_ipython_extension(shell: Any) -> None:
    importlib.import_module("gauger.notebook").load_ipython_extension(shell)


def unload_ipython_extension(shell: Any) -> None:
    importlib.import_module("gauger.notebook").unload_ipython_extension(shell)
