"""The core's JSON as dataclasses."""

from __future__ import annotations

from typing import Any

from ._native import record
from .description import Capacity, Description, DeviceDescription, Plot, PlotChoice, PlotLine
from .summary import ColumnSummary, DeviceSummary, NodeSummary, Spread, Summary, Verdict

_SPREADS = ("cpus", "memory_bytes", "pss_bytes", "gpu_utilization_ratio", "gpu_memory_bytes")


def description(data: dict[str, Any]) -> Description:
    return record(
        Description,
        data,
        interval_seconds=float(data["interval_seconds"]),
        affinity=tuple(data["affinity"]),
        levels={level: record(Capacity, capacity) for level, capacity in data["levels"].items()},
        devices=tuple(record(DeviceDescription, device) for device in data["devices"]),
        own_collectors=tuple(data["own_collectors"]),
    )


def plot_choice(data: dict[str, Any]) -> PlotChoice:
    def plot(members: dict[str, Any]) -> Plot:
        lines = tuple(record(PlotLine, line) for line in members["lines"])
        return record(Plot, members, limits=tuple(members["limits"]) or None, lines=lines)

    return PlotChoice(tuple(map(plot, data["plots"])), tuple(data["default_subsets"]))


def summary(data: dict[str, Any]) -> Summary:
    return record(
        Summary,
        data,
        **{name: record(Spread, data[name]) for name in _SPREADS},
        devices=tuple(record(DeviceSummary, device) for device in data["devices"]),
        nodes=tuple(record(NodeSummary, node) for node in data["nodes"]),
        columns=tuple(record(ColumnSummary, own, spread=record(Spread, own["spread"])) for own in data["columns"]),
        verdicts=tuple(record(Verdict, verdict) for verdict in data["verdicts"]),
        notes=tuple(data["notes"]),
    )
