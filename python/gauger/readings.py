"""The structs of gauger.h, which explains each member. What is unknown is None, and times are since the epoch.

_structs.py derives the C layouts from these classes, so the order and the names of the types matter.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# A plain `int` has 64 bits in C.
Int32 = int
Health = Literal["healthy", "warning", "failure"]
Role = Literal["tenant", "helper", "unattributed"]
PciePath = Literal["system", "numa_node", "host_bridge", "switches", "switch", "board"]
CollectorState = Literal["absent", "working", "failing"]
Condition = Literal["double_bit_ecc", "pcie", "retired_pages", "thermal", "power", "nvlink", "xid"]
NoticeKind = Literal["violation", "missed", "error"]


@dataclass(frozen=True)
class Device:
    """A GPU or NPU chip, or a slice of one (MIG, vNPU)."""

    uuid: str
    parent_uuid: str | None
    vendor: str
    model: str | None
    pci_bus_id: str | None
    profile: str | None
    fraction: float
    index: Int32
    minor: Int32 | None
    instance: Int32 | None
    unified_memory: bool | None
    driver_version: str | None
    brand: str | None
    architecture: str | None
    serial: str | None
    vbios_version: str | None
    inforom_version: str | None
    cpu_affinity: str | None
    bar1_total_bytes: int | None
    max_sm_clock_mhz: float | None
    max_memory_clock_mhz: float | None
    default_power_limit_watts: float | None
    pcie_bytes_per_second: float | None
    pcie_max_generation: Int32 | None
    pcie_max_width: Int32 | None
    numa_node: Int32 | None
    reports_xids: bool | None


@dataclass(frozen=True)
class Status:
    """How a device is doing."""

    device_uuid: str
    health: Health | None
    throttled: bool | None
    sample_age_seconds: float | None
    memory_total_bytes: int | None
    memory_used_bytes: int | None
    utilization_ratio: float | None
    unmeasured_because: str | None
    power_watts: float | None
    energy_joules: float | None
    temperature_celsius: float | None


@dataclass(frozen=True)
class Owner:
    """Who answers for the use."""

    run_key: str | None
    cluster: str | None
    user: str | None
    account: str | None
    namespace_name: str | None
    job: str | None
    gang: str | None
    pod: str | None
    pod_uid: str | None
    container: str | None
    container_id: str | None


@dataclass(frozen=True)
class Holder:
    """One who holds a share of a device, or uses it without one."""

    device_uuid: str
    owner: Owner
    share: float
    source: str | None
    since: float | None
    memory_bytes: int | None
    utilization_ratio: float | None
    estimated: bool | None
    has_process: bool | None


@dataclass(frozen=True)
class Process:
    """A process on one device."""

    device_uuid: str
    owner: Owner
    pid: Int32
    role: Role
    name: str | None
    unix_user: str | None
    started: float | None
    memory_bytes: int | None
    utilization_ratio: float | None
    memory_busy_ratio: float | None
    estimated: bool | None
    device_index: Int32


@dataclass(frozen=True)
class Incident:
    """An open health problem of a physical device."""

    device_uuid: str
    rule: str
    system: str
    code: int | None
    since: float
    last_seen: float
    evidence: str
    advice: str
    clears: str | None
    severity: Health
    device_index: Int32


@dataclass(frozen=True)
class Link:
    """What lies between two devices."""

    device_uuid: str
    peer_uuid: str
    path: PciePath | None
    direct_links: Int32 | None


@dataclass(frozen=True)
class Engine:
    """The process that took a snapshot."""

    time: float
    node: str
    version: str | None
    pid: Int32
    simulated: bool
    started: float | None
    interval_seconds: float
    memory_bytes: int | None
    cpu_seconds: float | None
    cpu_ratio: float | None
    last_event: int
    blindness: str | None


@dataclass(frozen=True)
class CollectorStatus:
    """One source of the engine's facts: a driver or a scheduler."""

    name: str
    detail: str | None
    state: CollectorState
    errors: int


@dataclass(frozen=True)
class Stay:
    """A process's stay on one device."""

    device_uuid: str
    owner: Owner
    pid: Int32
    device_index: Int32
    name: str | None
    first_seen: float
    last_seen: float
    running: bool
    estimated: bool
    peak_memory_bytes: int | None
    used_seconds: float | None
    xid_times: tuple[float, ...]
    energy_joules: float | None
    utilization_ratio: float | None
    memory_busy_ratio: float | None
    device_utilization_ratio: float | None
    device_memory_busy_ratio: float | None
    device_encoder_ratio: float | None
    device_decoder_ratio: float | None
    sm_clock_mhz: float | None
    memory_clock_mhz: float | None
    pcie_rx_bytes_per_second: float | None
    pcie_tx_bytes_per_second: float | None
    ecc_single_errors: float | None
    ecc_double_errors: float | None
    pcie_replays: float | None
    xid_errors: float | None
    power_slowdown_ratio: float | None
    thermal_slowdown_ratio: float | None
    reliability_slowdown_ratio: float | None
    board_limit_slowdown_ratio: float | None
    low_utilization_slowdown_ratio: float | None
    sync_boost_slowdown_ratio: float | None
    measured_seconds: float | None


@dataclass(frozen=True)
class Notice:
    """What a subscription hears."""

    kind: NoticeKind
    condition: Condition | None
    subscription: int
    id: int | None
    time: float
    message: str
    device_uuid: str | None
    device_index: int | None
    value: int | None
    limit: int | None
    double_bit_pages: int | None
    counter: str | None
    missed: int | None
    holders: tuple[Holder, ...]
