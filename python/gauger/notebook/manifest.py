"""A bundle's manifest.json: JUmPER's keys, and ours under `gauger`."""

from __future__ import annotations

import json
import math
import os
import platform
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import __version__
from ..description import Capacity, Description, DeviceDescription
from ..errors import GaugerError
from .files import require_readable
from .output import naming_the_file
from .session import MAX_RUNS, Session, Window

GIB = 1 << 30
MAX_MANIFEST_BYTES = 4 << 20
_MAX_CPUS = 1 << 16
_MAX_GPUS = 1 << 10


def _monitor(session: Session) -> dict[str, Any]:
    nodes = session.runs[-1].nodes
    first = nodes[0]
    devices = [device for node in nodes for device in node.devices]
    start, stop = session.runs[0].extent[0], session.runs[-1].extent[1]
    memory = {
        level: sum(node.levels[level].memory_bytes or 0 for node in nodes if level in node.levels)
        for level in first.levels
    }
    return {
        "interval": first.interval_seconds,
        "start_time": start,
        "stop_time": stop,
        "wallclock_start_time": None if session.epoch is None else start + session.epoch,
        "wallclock_stop_time": None if session.epoch is None else stop + session.epoch,
        "num_cpus": sum(len(node.affinity) for node in nodes),
        "num_system_cpus": sum(node.system_cpus for node in nodes),
        "num_gpus": len(devices),
        "gpu_memory": round((devices[0].memory_total_bytes or 0) / GIB, 2) if devices else 0.0,
        "gpu_name": devices[0].model if devices else "",
        "memory_limits": {level: round(size / GIB, 2) for level, size in memory.items() if size},
        "cpu_handles": list(first.affinity),
        "pid": first.pid,
        "uid": first.uid,
        "slurm_job": first.slurm_job or 0,
        "os": os.name,
        "python": platform.python_version(),
    }


def manifest_of(session: Session, columns: Mapping[str, Sequence[str]], cell_columns: Sequence[str]) -> dict[str, Any]:
    """`columns` has those of each level."""
    latest = session.runs[-1]
    level = latest.levels[0]
    return {
        "version": "1.0",
        "app": {"name": "gauger", "version": __version__},
        "monitor": _monitor(session),
        "levels": list(columns),
        "schemas": {"perf": columns, "cell_history": cell_columns},
        "visualizer": {
            "default_metric_subsets": latest.plots(level).default_subsets,
            "figsize": [5, 3],
            "io_window": None,
            "last_state": {},
        },
        "reporter": {"level": session.level(None), "format": "text", "thresholds": latest.thresholds},
        "time_origin": "perf_counter",
        "timezone": time.tzname[0],
        "gauger": {"runs": len(session.runs) if session.has_counters else 0, "own_times": list(session.own_times)},
    }


def _is_number(value: object, highest: float) -> bool:
    return type(value) in (int, float) and 0 <= value <= highest  # type: ignore[operator]


class Manifest:
    """One that was read. A key that is absent or null is unknown; one of the wrong kind is refused."""

    def __init__(self, path: Path, shown: object) -> None:
        self._shown = shown
        require_readable(path, shown, MAX_MANIFEST_BYTES)
        try:
            with naming_the_file("read", shown):
                self._root = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise GaugerError(f"{shown} is not JSON: {error}") from error
        if not isinstance(self._root, dict) or not isinstance(self._root.get("monitor"), dict):
            raise GaugerError(f"{shown} is not a session's manifest: it has no `monitor`")
        version = str(self._root.get("version", "1"))
        if version.split(".")[0] != "1":
            raise GaugerError(f"{shown} has version {version[:20]}, and gauger reads version 1")

    def _wrong(self, key: str, kind: str) -> GaugerError:
        return GaugerError(f"{self._shown}: {key} must be {kind}")

    def _get(self, key: str) -> Any:
        value = self._root
        for part in key.split("."):
            if value is not None and not isinstance(value, dict):
                raise self._wrong(key.rpartition(".")[0], "an object")
            value = None if value is None else value.get(part)
        return value

    def _number(self, key: str, highest: int = 1 << 32) -> float:
        """0 if it is unknown, as JUmPER has it."""
        value = self._get(key)
        if value is not None and not _is_number(value, highest):
            raise self._wrong(key, f"a number from 0 to {highest:,}")
        return float(value or 0)

    @property
    def is_ours(self) -> bool:
        return self._get("gauger") is not None

    @property
    def runs(self) -> int:
        return int(self._number("gauger.runs", MAX_RUNS))

    @property
    def epoch(self) -> float | None:
        wall = self._number("monitor.wallclock_start_time", 1 << 36)
        return wall - self._number("monitor.start_time") if wall else None

    @property
    def own_times(self) -> list[Window]:
        pairs = self._get("gauger.own_times") or []
        if isinstance(pairs, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            times = [moment for pair in pairs for moment in pair]
            if all(_is_number(moment, math.inf) for moment in times) and times == sorted(times):
                return [(start, end) for start, end in pairs]
        raise self._wrong("gauger.own_times", "pairs of times, in order")

    def description(self, cpu_columns: Mapping[str, int]) -> Description:
        """`cpu_columns` has each level's count of `cpu_util_N`, which stands in for a count that is unknown."""
        system_cpus = int(self._number("monitor.num_system_cpus", _MAX_CPUS)) or max(cpu_columns.values())
        cpus = int(self._number("monitor.num_cpus", _MAX_CPUS)) or cpu_columns.get("process") or system_cpus
        if not cpus:
            raise self._wrong("monitor.num_cpus", "at least 1")
        affinity = self._get("monitor.cpu_handles") or list(range(cpus))
        if not isinstance(affinity, list) or not all(_is_number(cpu, _MAX_CPUS) for cpu in affinity):
            raise self._wrong("monitor.cpu_handles", "a list of CPUs")
        gpu_bytes = round(self._number("monitor.gpu_memory") * GIB) or None
        return Description(
            node="imported",
            pid=int(self._number("monitor.pid", 1 << 30)),
            uid=int(self._number("monitor.uid", (1 << 32) - 1)),
            slurm_job=str(self._get("monitor.slurm_job") or ""),
            sampler_pid=0,
            interval_seconds=self._number("monitor.interval", 86400) or 1.0,
            affinity=tuple(map(int, affinity)),
            system_cpus=system_cpus or cpus,
            levels={
                level: Capacity(
                    (system_cpus or cpus) if level == "system" else cpus,
                    round(self._number(f"monitor.memory_limits.{level}") * GIB) or None,
                )
                for level in cpu_columns
            },
            devices=tuple(
                DeviceDescription("", index, "", str(self._get("monitor.gpu_name") or ""), gpu_bytes)
                for index in range(int(self._number("monitor.num_gpus", _MAX_GPUS)))
            ),
            simulated=False,
            own_collectors=(),
        )
