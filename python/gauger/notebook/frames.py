"""Samples and cells as DataFrames, in JUmPER's columns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from .._extras import require
from .cells import Cell, line_magics, storable

require("pandas", "a table of samples or cells")

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402

__all__ = ["pd"]

# What a file must have.
SAMPLE_COLUMNS = (
    "time",
    "cpu_util_avg",
    "cpu_util_min",
    "cpu_util_max",
    "memory",
    "io_read_count",
    "io_write_count",
    "io_read",
    "io_write",
)
CELL_COLUMNS = (
    "cell_index",
    "raw_cell",
    "start_time",
    "end_time",
    "duration",
    "wallclock_start_time",
    "wallclock_end_time",
)


def joined(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)


def joined_with_gaps(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """With a row of unknowns between two of them, so that no line is drawn across a stop."""
    parts: list[pd.DataFrame] = []
    for frame in (frame for frame in frames if len(frame)):
        if parts:
            parts.append(pd.DataFrame({"time": [math.nextafter(frame["time"].iloc[0], -math.inf)]}))
        parts.append(frame)
    return joined(parts or frames)


def with_cell_index(samples: pd.DataFrame, history: Iterable[Cell]) -> pd.DataFrame:
    """A sample stands for the time before it, so the one at a cell's start is not that cell's."""
    cells = list(history)
    times = samples["time"].to_numpy()
    # One more, for the samples after the last cell.
    starts = np.array([cell.start for cell in cells] + [math.inf])
    indexes = np.array([cell.index for cell in cells] + [0], dtype="int64")
    places = np.searchsorted([cell.end for cell in cells], times)
    column = pd.arrays.IntegerArray(indexes[places], times <= starts[places])
    return samples.drop(columns="cell_index", errors="ignore").assign(cell_index=pd.Series(column, samples.index))


def frame_of(history: Iterable[Cell]) -> pd.DataFrame:
    rows = [
        (c.index, c.source, c.start, c.end, c.end - c.start, c.wall_start, c.wall_end, line_magics(c.source))
        for c in history
    ]
    return pd.DataFrame(rows, columns=[*CELL_COLUMNS, "cell_magics"])


def cells_of(frame: pd.DataFrame) -> list[Cell]:
    """In the order in which they ran. Raises ValueError if they cannot have run in one kernel."""
    ordered = frame.sort_values("start_time", kind="stable")
    cells: list[Cell] = []
    for index, source, start, end, _, wall_start, wall_end in zip(*(ordered[name] for name in CELL_COLUMNS)):
        if end < start:
            raise ValueError(f"cell {index} ends before it starts")
        if cells and (start < cells[-1].end or index <= cells[-1].index):
            raise ValueError(f"cell {index} overlaps cell {cells[-1].index} or is numbered out of turn")
        cells.append(Cell(int(index), storable(source), start, end, wall_start, wall_end))
    return cells
