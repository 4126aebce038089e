"""Recorded samples, and the questions that they answer. Times are seconds on the clock of `time.perf_counter`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from .description import Description, PlotChoice
from .summary import Summary

if TYPE_CHECKING:
    import pandas as pd


class Profile:
    """Of a running or stopped Profiler, or read from a file. Any thread may ask it."""

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Profile:
        """From a samples.tsv, or a folder that has one."""
        raise NotImplementedError

    @classmethod
    def from_frames(cls, description: Description, frames: Mapping[str, pd.DataFrame]) -> Profile:
        """From tables in JUmPER's columns, by level. `frame` gives them back as they are."""
        raise NotImplementedError

    @property
    def nodes(self) -> tuple[Description, ...]:
        raise NotImplementedError

    @property
    def levels(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def extent(self) -> tuple[float, float]:
        """The times of the first and the last sample."""
        raise NotImplementedError

    @property
    def thresholds(self) -> dict[str, float]:
        raise NotImplementedError

    def summary(self, level: str = "process", windows: Sequence[tuple[float, float]] | None = None) -> Summary:
        """Over `windows`, which are in order and apart, or else over all of it."""
        raise NotImplementedError

    def frame(
        self, level: str = "process", start: float | None = None, end: float | None = None, node: str | None = None
    ) -> pd.DataFrame:
        """A row for each sample, in JUmPER's columns and units. Nodes are merged by time unless one is named."""
        raise NotImplementedError

    def plots(self, level: str = "process") -> PlotChoice:
        """The panels that `frame` can fill."""
        raise NotImplementedError

    def save(self, file: str | PathLike[str]) -> None:
        raise NotImplementedError
