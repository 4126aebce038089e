"""What a stretch of time did with its CPUs, memory, disks and devices. What is unknown is None."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._report import report


@dataclass(frozen=True)
class Spread:
    """A quantity over time. The mean is weighted by time."""

    mean: float | None
    lowest: float | None
    highest: float | None
    capacity: float | None


@dataclass(frozen=True)
class DeviceSummary:
    node: str
    uuid: str
    index: int
    vendor: str
    model: str
    memory_total_bytes: int | None
    used: bool
    estimated: bool
    utilization_ratio: float | None
    peak_memory_bytes: float | None
    energy_joules: float | None
    throttled_ratio: float | None


@dataclass(frozen=True)
class NodeSummary:
    node: str
    covered_ratio: float
    cpu_seconds: float | None
    peak_rss_bytes: float | None


@dataclass(frozen=True)
class ColumnSummary:
    """A column of one of your own collectors. A counter's spread is of its rate."""

    name: str
    kind: str
    unit: str
    spread: Spread
    total: float | None


@dataclass(frozen=True)
class Verdict:
    tag: str
    evidence: str
    advice: str


@dataclass(frozen=True)
class Summary:
    level: str
    simulated: bool
    wall_seconds: float
    cpu_seconds: float | None
    peak_rss_bytes: float | None
    read_bytes: float | None
    written_bytes: float | None
    received_bytes: float | None
    sent_bytes: float | None
    energy_joules: float | None
    energy_is_partial: bool
    power_watts: float | None
    peak_processes: float | None
    samples: int
    missed_samples: int
    cpus: Spread
    memory_bytes: Spread
    pss_bytes: Spread
    gpu_utilization_ratio: Spread
    gpu_memory_bytes: Spread
    devices: tuple[DeviceSummary, ...]
    nodes: tuple[NodeSummary, ...]
    columns: tuple[ColumnSummary, ...]
    verdicts: tuple[Verdict, ...]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return report(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """IPython shows the report too."""
        printer.text(str(self))
