"""Samples this process and its descendants."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike

from .profile import Profile


class Profiler(Profile):
    """It samples from when it is made until `stop`, or the end of its `with` block."""

    def __init__(
        self,
        interval: float | None = None,
        *,
        monitor: str = "default",
        levels: Sequence[str] | None = None,
        config: str | PathLike[str] | None = None,
    ) -> None:
        """What is None comes from the settings file. Without that: 1 s, and every level that there is."""
        raise NotImplementedError

    @property
    def monitor(self) -> str:
        """Which one runs, by JUmPER's name."""
        raise NotImplementedError

    @property
    def running(self) -> bool:
        raise NotImplementedError

    def mark(self) -> float:
        """Takes a sample now, and returns its time."""
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError
