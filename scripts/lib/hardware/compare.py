"""Sets gauger's figures beside nvidia-smi's. Both come with gauger's names and units."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean

from programs import MEBIBYTE, Json, Workload

# The two never read at the same instant, and nvidia-smi rounds memory to MiB.
TOLERANCES = {"memory_used_bytes": 4 * MEBIBYTE, "utilization_ratio": 0.1, "temperature_celsius": 3}
POWER_TOLERANCE = 0.1
# The books count whole seconds, and the agent starts before the first look and stops after the last.
SECONDS_TOLERANCE = 3
LEAST_UTILIZATION = 0.2


@dataclass
class Comparison:
    subject: str
    ours: object
    expected: object
    tolerance: float = 0

    @property
    def agrees(self) -> bool:
        if isinstance(self.ours, (int, float)) and isinstance(self.expected, (int, float)):
            return abs(self.ours - self.expected) <= self.tolerance
        return self.ours == self.expected

    def __str__(self) -> str:
        within = f" within {show(self.tolerance)}" if self.tolerance else ""
        verdict = "ok  " if self.agrees else "FAIL"
        return f"{verdict} {self.subject}: {show(self.ours)}, expected {show(self.expected)}{within}"


def show(value: object) -> str:
    return f"{round(value, 3):.15g}" if isinstance(value, float) else ascii(value)


def mean_of(looks: list[Json], field: str) -> float | None:
    known: list[float] = [look[field] for look in looks if look[field] is not None]
    return mean(known) if known else None


def ratio(part: float | None, whole: float) -> float | None:
    return None if part is None or whole == 0 else part / whole


def compare_power(subject: str, watts: float | None, smi_looks: list[Json], rounding: float = 0) -> Comparison:
    expected = mean_of(smi_looks, "power_watts")
    return Comparison(subject, watts, expected, (POWER_TOLERANCE + rounding) * (expected or 0))


def compare_inventory(ps: Json, gpus: list[Json]) -> Iterator[Comparison]:
    ours = {each["uuid"]: each for each in ps["devices"] if each["vendor"] == "nvidia" and not each["parent_uuid"]}
    yield Comparison("GPUs", sorted(ours), sorted(gpu["uuid"] for gpu in gpus))
    for gpu in gpus:
        if device := ours.get(gpu["uuid"]):
            name = f"GPU {device['index']}"
            for field in ("index", "model", "pci_bus_id"):
                yield Comparison(f"{name} {field}", device[field], gpu[field])
            if not device["unified_memory"]:
                field = "memory_total_bytes"
                yield Comparison(f"{name} {field}", device[field], gpu[field], MEBIBYTE)


def compare_readings(looks: list[Json], smi_looks: list[Json]) -> Iterator[Comparison]:
    busy = mean_of(smi_looks, "utilization_ratio") or 0
    yield Comparison("nvidia-smi sees the workload at work", busy >= LEAST_UTILIZATION, True)
    for field, tolerance in TOLERANCES.items():
        if field != "memory_used_bytes" or not looks[-1]["unified_memory"]:
            yield Comparison(f"mean {field}", mean_of(looks, field), mean_of(smi_looks, field), tolerance)
    yield compare_power("mean power_watts", mean_of(looks, "power_watts"), smi_looks)


def compare_processes(device: Json, gpu: Json, workloads: list[Workload]) -> Iterator[Comparison]:
    ours = {process["pid"]: process for process in device["processes"]}
    theirs = {int(process["pid"]): process for process in gpu["processes"]}
    # Where they differ, the driver gives the PIDs of another namespace, or somebody else has come.
    yield Comparison("nvidia-smi's PIDs are the workloads'", sorted(theirs), sorted(each.pid for each in workloads))
    for pid, process in theirs.items():
        memory = ours.get(pid, {}).get("memory_bytes", "not listed")
        yield Comparison(f"memory_bytes of PID {pid}", memory, process["memory_bytes"], MEBIBYTE)
    for each in workloads:
        yield Comparison(f"user of PID {each.pid}", ours.get(each.pid, {}).get("unix_user"), each.user)


def measured_hours(amounts: Json) -> float:
    return float(amounts["allocated_hours"] - amounts["unmeasured_hours"])


def worked_hours(amounts: Json) -> float:
    return float(amounts["used_hours"] + amounts["burst_hours"])


def compare_books(report: Json, seconds: float, smi_looks: list[Json]) -> Iterator[Comparison]:
    total = report["total"]
    hours = measured_hours(total)
    yield Comparison("books: seconds held and measured", hours * 3600, seconds, SECONDS_TOLERANCE)
    expected = mean_of(smi_looks, "utilization_ratio")
    yield Comparison("books: utilisation", ratio(worked_hours(total), hours), expected, TOLERANCES["utilization_ratio"])
    metered_hours = total["allocated_hours"] - total["unmetered_hours"]
    # The energy is the counter's between two readings, and their distance is booked up to a second off.
    yield compare_power("books: watts", ratio(total["energy_kwh"], metered_hours / 1000), smi_looks, 1 / seconds)


def compare_users(report: Json, workloads: list[Workload]) -> Iterator[Comparison]:
    """Each holds half of the GPU, and one does all of the work."""
    rows = {row["user"]: row for row in report["rows"]}
    yield Comparison("books: users", sorted(rows, key=str), sorted(each.user for each in workloads))
    for each in workloads:
        if row := rows.get(each.user):
            for what, hours, expected in (("time", measured_hours, 0.5), ("work", worked_hours, float(each.busy))):
                part = ratio(hours(row), hours(report["total"]))
                yield Comparison(f"books: {each.user}'s part of the {what}", part, expected, 0.1)
