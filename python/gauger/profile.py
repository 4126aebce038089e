"""Recorded samples, and the questions that they answer. Times are seconds on the clock of `time.perf_counter`."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping, Sequence
from ctypes import byref, c_double, c_size_t, c_void_p
from os import PathLike
from typing import TYPE_CHECKING

from . import _decode, _native
from ._extras import require
from ._handle import Handle
from ._native import text, tree
from ._settings import read_settings
from .description import Description, PlotChoice
from .errors import GaugerError
from .summary import Summary

if TYPE_CHECKING:
    import pandas as pd


def make_handle(call: str, config: str | PathLike[str] | None, *arguments: object, thread_owner: str = "") -> Handle:
    return Handle(
        call, byref(read_settings(config)), *arguments, release="internal_profile_free", thread_owner=thread_owner
    )


def _samples_file(path: str | PathLike[str]) -> bytes | None:
    path = os.path.expanduser(path)
    return text(os.path.join(path, "samples.tsv") if os.path.isdir(path) else path)


def _window(start: float | None, end: float | None) -> tuple[float, float]:
    try:
        bounds = (-math.inf if start is None else float(start), math.inf if end is None else float(end))
        if bounds[0] <= bounds[1]:
            return bounds
    except (TypeError, ValueError):
        pass
    raise GaugerError(f"{start!r} to {end!r} is not a stretch of time; give two of perf_counter's times, in order")


class Profile:
    """Of a running or stopped Profiler, or read from a file. Any thread may ask it."""

    def __init__(self, handle: Handle, frames: Mapping[str, pd.DataFrame] | None = None) -> None:
        """Private: use `load`, `from_frames` or a Profiler."""
        self._handle = handle
        self._frames = frames or {}

    @classmethod
    def load(cls, path: str | PathLike[str], *, config: str | PathLike[str] | None = None) -> Profile:
        """From a samples.tsv, or a folder that has one. The settings give the thresholds and the plots."""
        return Profile(make_handle("internal_load", config, _samples_file(path)))

    @classmethod
    def from_frames(
        cls,
        description: Description,
        frames: Mapping[str, pd.DataFrame],
        *,
        config: str | PathLike[str] | None = None,
    ) -> Profile:
        """From tables in JUmPER's columns, by level. `frame` gives them back as they are."""
        numbers = {level: frame.select_dtypes("number") for level, frame in frames.items()}
        tables = {level: {"columns": list(frame.columns), "rows": len(frame)} for level, frame in numbers.items()}
        arrays = [frame.to_numpy(dtype="float64", na_value=math.nan).ravel() for frame in numbers.values()]
        cells = (c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
        handle = make_handle("internal_from_rates", config, tree(dataclasses.asdict(description)), tree(tables), cells)
        return Profile(handle, {level: frame.copy() for level, frame in frames.items()})

    @property
    def _core(self) -> Handle:
        return self._handle.checked()

    @property
    def nodes(self) -> tuple[Description, ...]:
        return tuple(map(_decode.description, _native.ask("internal_outline", self._core)["nodes"]))

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(level for node in self.nodes for level in node.levels))

    @property
    def extent(self) -> tuple[float, float]:
        """The times of the first and the last sample."""
        outline = _native.ask("internal_outline", self._core)
        if outline["first"] is None:
            raise GaugerError("this profile has no samples")
        return float(outline["first"]), float(outline["last"])

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: float(value) for name, value in _native.ask("internal_thresholds", self._core).items()}

    def summary(self, level: str = "process", windows: Sequence[tuple[float, float]] | None = None) -> Summary:
        """Over `windows`, which are in order and apart, or else over all of it."""
        pairs = [(-math.inf, math.inf)] if windows is None else windows
        try:
            bounds = [time for start, end in pairs for time in _window(start, end)]
        except (TypeError, ValueError):
            raise GaugerError("windows is a list of pairs, such as [(start, end)]") from None
        if bounds != sorted(bounds):
            raise GaugerError("the windows overlap or are out of order")
        arguments = (text(str(level)), (c_double * len(bounds))(*bounds), c_size_t(len(bounds) // 2))
        return _decode.summary(_native.ask("internal_summary", self._core, *arguments))

    def frame(
        self, level: str = "process", start: float | None = None, end: float | None = None, node: str | None = None
    ) -> pd.DataFrame:
        """A row for each sample, in JUmPER's columns and units. Nodes are merged by time unless one is named."""
        first, last = _window(start, end)
        if level in self._frames and node in (None, self.nodes[0].node):
            given = self._frames[level]
            return given[given["time"].between(first, last)].reset_index(drop=True)
        return self._table("internal_rates", text(str(level)), c_double(first), c_double(last), text(node))

    def counters(self, start: float | None = None, end: float | None = None, node: str | None = None) -> pd.DataFrame:
        """What the sampler read, at every level: counters are cumulative. Of the first node unless one is named."""
        return self._table("internal_counters", *map(c_double, _window(start, end)), text(node))

    def _table(self, call: str, *arguments: object) -> pd.DataFrame:
        require("pandas", "a DataFrame")
        import numpy as np
        import pandas as pd

        answer, cells = _native.ask_table(call, self._core, *arguments)
        return pd.DataFrame(np.frombuffer(cells).reshape(-1, len(answer["columns"])), columns=answer["columns"])

    def plots(self, level: str = "process") -> PlotChoice:
        """The panels that `frame` can fill."""
        columns = list(self._frames[level].columns) if level in self._frames else None
        return _decode.plot_choice(_native.ask("internal_plots", self._core, text(str(level)), tree(columns)))

    def save(self, file: str | PathLike[str]) -> None:
        """Writes the samples for `load`. In a folder, the file is samples.tsv."""
        _native.call("internal_save", self._core, _samples_file(file))
