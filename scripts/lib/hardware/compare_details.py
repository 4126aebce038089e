"""Sets the agent's telemetry, and the commands info, dmon, topology, health and process, beside nvidia-smi's."""

from __future__ import annotations

from collections.abc import Iterator

import smi_details
from compare import TOLERANCES, Comparison, compare_power, mean_of, ratio
from programs import MEBIBYTE, Json, Workload

# By the end of a reading's name. The others must be equal, but for nvidia-smi's two decimals.
GAUGE_TOLERANCES = {"_ratio": 0.1, "_celsius": 3, "_bytes": 4 * MEBIBYTE, "_state": 1, "_generation": 0.5}
ROUNDING = 0.01
CLOCK_TOLERANCE = 0.1


def gpus_in(answer: Json) -> dict[str, Json]:
    return {each["uuid"]: each for each in answer["devices"] if each["vendor"] == "nvidia" and not each["parent_uuid"]}


def compare_gauge(subject: str, field: str, ours: float | None, smi_looks: list[Json]) -> Comparison:
    expected = mean_of(smi_looks, field)
    if field.endswith("_mhz"):
        return Comparison(subject, ours, expected, CLOCK_TOLERANCE * (expected or 0))
    tolerance = next((size for ending, size in GAUGE_TOLERANCES.items() if field.endswith(ending)), ROUNDING)
    return Comparison(subject, ours, expected, tolerance)


def compare_gauges(devices: list[Json], smi_looks: list[Json], dmon: Json) -> Iterator[Comparison]:
    """Of the GPU at work, look by look."""
    looks = [device["telemetry"] for device in devices]
    for field in smi_details.GAUGES:
        if field not in smi_looks[-1]:
            print(f"not checked: {field}, which this nvidia-smi lacks")
        elif not (field.endswith("_bytes") and dmon["unified_memory"]):
            yield compare_gauge(f"mean {field}", field, mean_of(looks, field), smi_looks)
            if field in dmon:
                yield compare_gauge(f"dmon {field}", field, dmon[field], smi_looks[-1:])
    yield Comparison("XIDs would be heard", devices[-1]["facts"]["reports_xids"], True)


def compare_gpm(devices: list[Json], smi_looks: list[Json], gpm_looks: list[Json]) -> Iterator[Comparison]:
    looks = [device["telemetry"] for device in devices]
    if (active := mean_of(looks, "graphics_active_ratio")) is not None:
        expected = mean_of(smi_looks, "utilization_ratio")
        yield Comparison("GPM's activity is the utilisation", active, expected, TOLERANCES["utilization_ratio"])
    fields = [field for field in smi_details.GPM.values() if mean_of(gpm_looks, field) is not None]
    if not fields:
        print("not checked: GPM against nvidia-smi dmon, which gives no such figures here")
    for field in fields:
        yield compare_gauge(f"mean {field}", field, mean_of(looks, field), gpm_looks)


def compare_exactly(ours: dict[str, Json], theirs: dict[str, Json], names: dict[str, str]) -> Iterator[Comparison]:
    """All three are by UUID."""
    for uuid, row in theirs.items():
        for field, expected in row.items() if uuid in ours else ():
            tolerance = ROUNDING if field.endswith("_watts") else 0
            yield Comparison(f"{names[uuid]} {field}", ours[uuid][field], expected, tolerance)


def compare_topology(gpus: dict[str, Json], matrix: dict[int, Json]) -> Iterator[Comparison]:
    for gpu in gpus.values():
        if row := matrix.get(gpu["index"]):
            name = f"GPU {gpu['index']}"
            links = {gpus[link["uuid"]]["index"]: link["link"] for link in gpu["links"] if link["uuid"] in gpus}
            # nvidia-smi has no word of its own for one board.
            links = {peer: "PIX" if cell == "PSB" else cell for peer, cell in links.items()}
            yield Comparison(f"{name} links", sorted(links.items()), sorted(row["links"].items()))
            if row["cpu_affinity"] != "N/A":
                yield Comparison(f"{name} cpu_affinity", gpu["cpu_affinity"], row["cpu_affinity"])
            if row["numa_node"].isdecimal():
                yield Comparison(f"{name} numa_node", gpu["numa_node"], int(row["numa_node"]))


def compare_health(gpus: dict[str, Json], counts: dict[str, Json]) -> Iterator[Comparison]:
    """A failure that the memory's counts do not explain is worth a look: it is a true one, or a misread figure."""
    for uuid, gpu in gpus.items():
        for incident in gpu["incidents"]:
            print(f"GPU {gpu['index']} has the incident {incident['rule']}: {incident['evidence']!a}")
        count = counts.get(uuid, {})
        pages = (count.get("retired_pages_single") or 0) + (count.get("retired_pages_double") or 0)
        broken = bool(count.get("ecc_double_volatile") or count.get("remap_failed") or pages >= 63)
        yield Comparison(f"GPU {gpu['index']} has failed", gpu["health"] == "failure", broken)


def compare_summaries(
    answers: list[Json], workloads: list[Workload], smi_looks: list[Json], seconds: float
) -> Iterator[Comparison]:
    """`answers` has what `gauger process` said of each workload."""
    memory = {int(process["pid"]): process["memory_bytes"] for process in smi_looks[-1]["processes"]}
    watts = []
    for answer, each in zip(answers, workloads):  # noqa: B905 (Python 3.9 has no `strict`)
        stays = answer.get("devices", [])
        yield Comparison(f"process: stays of {each.user}'s", len(stays), 1)
        for stay in stays[:1]:
            yield Comparison(f"process: {each.user}'s peak", stay["peak_memory_bytes"], memory.get(each.pid), MEBIBYTE)
            used = mean_of(smi_looks, "utilization_ratio") if each.busy else 0
            yield Comparison(f"process: {each.user}'s utilisation", stay["utilization_ratio"], used, 0.1)
            watts.append(ratio(stay["energy_joules"], stay["measured_seconds"]))
    known = [part for part in watts if part is not None]
    yield compare_power("process: watts of both", sum(known) if known else None, smi_looks, 1 / seconds)
