"""What nvidia-smi says beyond the books' readings: telemetry, facts, topology and GPM, in gauger's names and units."""

from __future__ import annotations

import re
from functools import cache

from programs import MEBIBYTE, CannotCheck, Fields, Json, ask_smi, output_of

FACTS: Fields = {
    "driver_version": ("driver_version", None),
    "serial": ("serial", None),
    "vbios_version": ("vbios_version", None),
    "inforom_version": ("inforom.img", None),
    "max_sm_clock_mhz": ("clocks.max.sm", 1),
    "max_memory_clock_mhz": ("clocks.max.memory", 1),
    "default_power_limit_watts": ("power.default_limit", 1),
    "pcie_max_generation": ("pcie.link.gen.max", 1),
    "pcie_max_width": ("pcie.link.width.max", 1),
}
GAUGES: Fields = {
    "sm_clock_mhz": ("clocks.sm", 1),
    "memory_clock_mhz": ("clocks.mem", 1),
    "video_clock_mhz": ("clocks.video", 1),
    "performance_state": ("pstate", 1),
    "memory_temperature_celsius": ("temperature.memory", 1),
    "fan_ratio": ("fan.speed", 0.01),
    "power_limit_watts": ("enforced.power.limit", 1),
    "memory_busy_ratio": ("utilization.memory", 0.01),
    "encoder_ratio": ("utilization.encoder", 0.01),
    "decoder_ratio": ("utilization.decoder", 0.01),
    "memory_free_bytes": ("memory.free", MEBIBYTE),
    "memory_reserved_bytes": ("memory.reserved", MEBIBYTE),
    "pcie_generation": ("pcie.link.gen.current", 1),
    "pcie_width": ("pcie.link.width.current", 1),
}
COUNTS: Fields = {
    "ecc_single_volatile": ("ecc.errors.corrected.volatile.total", 1),
    "ecc_double_volatile": ("ecc.errors.uncorrected.volatile.total", 1),
    "ecc_single_lifetime": ("ecc.errors.corrected.aggregate.total", 1),
    "ecc_double_lifetime": ("ecc.errors.uncorrected.aggregate.total", 1),
    "retired_pages_single": ("retired_pages.sbe", 1),
    "retired_pages_double": ("retired_pages.dbe", 1),
    "retirement_pending": ("retired_pages.pending", 1),
}
ROWS: Fields = {
    "remapped_rows_correctable": ("remapped_rows.correctable", 1),
    "remapped_rows_uncorrectable": ("remapped_rows.uncorrectable", 1),
    "remap_pending": ("remapped_rows.pending", 1),
    "remap_failed": ("remapped_rows.failure", 1),
}
# By NVML's ids, in rising order.
GPM = {
    1: "graphics_active_ratio",
    2: "sm_active_ratio",
    3: "sm_occupancy_ratio",
    5: "tensor_active_ratio",
    10: "dram_active_ratio",
}


@cache
def offered_fields() -> set[str]:
    return set(re.findall(r'"([\w.]+)"', output_of(["nvidia-smi", "--help-query-gpu"])))


def ask_gpus(fields: Fields) -> dict[str, Json]:
    """By UUID. One field that an older nvidia-smi lacks would fail the whole query, so those are left out."""
    offered = {key: field for key, field in fields.items() if field[0] in offered_fields()}
    return {row.pop("uuid"): row for row in ask_smi("gpu", {"uuid": ("uuid", None), **offered})}


def error_counts() -> dict[str, Json]:
    counts = ask_gpus(COUNTS)
    try:
        for row in ask_smi("remapped-rows", {"uuid": ("gpu_uuid", None), **ROWS}):
            counts.get(row.pop("uuid"), {}).update(row)
    except CannotCheck as error:
        print(f"not checked: remapped rows, as {error}")
    return counts


def topology() -> dict[int, Json]:
    """By index: `links` has the cell for each other GPU's index."""
    try:
        lines = re.sub(r"\x1b\[\d*m", "", output_of(["nvidia-smi", "topo", "-m"])).splitlines()
    except CannotCheck as error:
        print(f"not checked: the topology, as {error}")
        return {}
    head, *rows = [[cell.strip() for cell in line.split("\t") if cell.strip()] for line in lines if "\t" in line] or [
        []
    ]
    gpus = {}
    for row in rows:
        if row and re.fullmatch(r"GPU\d+", row[0]):
            cells = dict(zip(head, row[1:]))  # noqa: B905 (Python 3.9 has no `strict`)
            peers = [name for name in cells if re.fullmatch(r"GPU\d+", name) and name != row[0]]
            gpus[int(row[0][3:])] = {
                "links": {int(name[3:]): cells[name] for name in peers},
                "cpu_affinity": cells.get("CPU Affinity", "N/A"),
                "numa_node": cells.get("NUMA Affinity", "N/A"),
            }
    return gpus


def gpm_looks(uuid: str) -> list[Json]:
    """Its first row comes too early to have any figure."""
    command = ["nvidia-smi", "dmon", "-i", uuid, "-c", "3", "--gpm-metrics", ",".join(map(str, GPM))]
    try:
        rows = [line.split() for line in output_of(command).splitlines() if not line.startswith("#")]
    except CannotCheck:
        return []
    return [
        {name: int(row[i]) / 100 if row[i].isdecimal() else None for i, name in enumerate(GPM.values(), -len(GPM))}
        for row in rows
        if len(row) > len(GPM)
    ]
