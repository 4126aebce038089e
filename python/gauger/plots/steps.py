"""Samples as outlines to draw. A sample holds from the one before it, so lines are steps."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]


class Path(NamedTuple):
    """Each point is reached by going up or down first, and then across."""

    x: Floats
    y: Floats


def _thinned(edges: Floats, low: Floats, high: Floats, bucket: float) -> Indexes:
    """The rows to keep: each bucket's lowest, highest and first unknown, and wide rows with the row before them."""
    if len(low) <= 2 * (edges[-1] - edges[0]) / bucket:
        return np.arange(len(low))
    opens = np.diff(np.floor(edges[1:] / bucket), prepend=-np.inf) > 0
    starts, group = np.flatnonzero(opens), np.cumsum(opens) - 1
    keep = np.diff(edges) >= bucket
    keep[:-1] |= keep[1:]
    keep[-1] = True
    lowest, highest = np.fmin.reduceat(low, starts), np.fmax.reduceat(high, starts)
    for wanted in (low == lowest[group], high == highest[group], np.isnan(low + high)):
        rows = np.flatnonzero(wanted)
        keep[rows[np.diff(group[rows], prepend=-1) > 0]] = True
    return np.flatnonzero(keep)


def _runs(edges: Floats, low: Floats, high: Floats, bucket: float) -> list[tuple[Floats, Floats, Floats]]:
    """The edges, lows and highs of each stretch without a gap."""
    if len(low) == 0:
        return []
    rows = _thinned(edges, low, high, bucket)
    edges, low, high = np.append(edges[0], edges[rows + 1]), low[rows], high[rows]
    changes = np.flatnonzero(np.diff(~np.isnan(low + high), prepend=False, append=False))
    return [(edges[a : b + 1], low[a:b], high[a:b]) for a, b in changes.reshape(-1, 2).tolist()]


def line(edges: Floats, values: Floats, bucket: float) -> list[Path]:
    """Row i lies between edges i and i + 1. Detail finer than `bucket` is thinned, and NaN is a gap."""
    return [Path(x, np.append(y[0], y)) for x, y, _ in _runs(edges, values, values, bucket)]


def band(edges: Floats, low: Floats, high: Floats, bucket: float) -> list[Path]:
    return [
        Path(np.concatenate([x, x[-2::-1]]), np.concatenate([top[:1], top, bottom[::-1]]))
        for x, bottom, top in _runs(edges, low, high, bucket)
    ]


def area_under(paths: list[Path]) -> list[Path]:
    return [Path(np.append(x, x[0]), np.append(y, 0)) for x, y in paths]
