"""Plots of a profile, with plotly or matplotlib."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..profile import Profile
from .request import Cell, Request

__all__ = ["Cell", "Live", "Request", "show"]


class Live:
    """A view that redraws itself until `stop`, or until the profiler stops."""

    def stop(self) -> None:
        raise NotImplementedError


def show(profile: Profile, cells: Callable[[], Sequence[Cell]], request: Request) -> Live | None:
    """Shows a plot in IPython and writes the files that `request` names. A live view calls `cells` from its thread."""
    raise NotImplementedError
