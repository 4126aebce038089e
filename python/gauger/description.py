"""What a sampler says of its node, and what there is to plot."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class DeviceDescription:
    uuid: str
    index: int
    vendor: str
    model: str
    memory_total_bytes: int | None


@dataclass(frozen=True)
class Capacity:
    cpus: float
    memory_bytes: int | None


@dataclass(frozen=True)
class Description:
    node: str
    pid: int
    uid: int
    slurm_job: str
    sampler_pid: int
    interval_seconds: float
    affinity: tuple[int, ...]
    system_cpus: int
    levels: dict[str, Capacity]
    devices: tuple[DeviceDescription, ...]
    simulated: bool
    own_collectors: tuple[str, ...]


@dataclass(frozen=True)
class PlotLine:
    column: str
    label: str
    color: str
    width: float | None


@dataclass(frozen=True)
class Plot:
    """One panel. A `type` of "summary" is a band between the first and the last of three lines."""

    key: str
    subset: str
    type: str
    title: str
    label: str
    scale: float
    limits: tuple[float, float] | None
    lines: tuple[PlotLine, ...]


@dataclass(frozen=True)
class PlotChoice:
    plots: tuple[Plot, ...]
    default_subsets: tuple[str, ...]
