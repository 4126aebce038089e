"""Turns the output of `gauger ps --json` into a scenario in which the NVIDIA GPUs keep those readings."""

from __future__ import annotations

import json

from programs import Json

SLOTS_OF_A_MIG_GPU = 7


def known(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if value is not None}


def slice_entry(part: Json) -> Json:
    return known({key: part[key] for key in ("uuid", "profile", "instance")} | {"memory": part["memory_total_bytes"]})


def units_of(slices: list[Json]) -> int:
    """A profile such as 3g.40gb begins with the slice's part of them."""
    return round(int(slices[0]["profile"][0]) / slices[0]["fraction"]) if slices else SLOTS_OF_A_MIG_GPU


def rest_of(field: str, total: float | None, processes: list[Json]) -> float | None:
    """A scenario gives what a device has beside its processes'."""
    return None if total is None else max(total - sum(process[field] or 0 for process in processes), 0)


def device_entry(gpu: Json, slices: list[Json]) -> Json:
    processes = [process for each in (gpu, *slices) for process in each["processes"]]
    entry = {key: gpu[key] for key in ("uuid", "model", "minor")} | {
        "bus": int(gpu["pci_bus_id"].split(":")[1], 16) if gpu["pci_bus_id"] else None,
        "memory": gpu["memory_total_bytes"],
        "unified": gpu["unified_memory"],
        "memory_used": rest_of("memory_bytes", gpu["memory_used_bytes"], processes),
        "load": rest_of("utilization_ratio", gpu["utilization_ratio"], processes),
    }
    for state in ("idle", "busy"):
        entry |= {f"{state}_watts": gpu["power_watts"], f"{state}_celsius": gpu["temperature_celsius"]}
    if slices:
        measured = any(part["utilization_ratio"] is not None for part in slices)
        entry |= {"units": units_of(slices), "gpm": measured, "slices": [slice_entry(part) for part in slices]}
    return known(entry)


def process_entry(process: Json, device: Json) -> Json:
    entry = {"device": device["uuid"], "memory": process["memory_bytes"], "load": process["utilization_ratio"]}
    if process["role"] == "unattributed":
        return known(entry | {"invisible": True})
    return known(entry | {"user": process["unix_user"], "name": process["name"], "helper": process["role"] == "helper"})


def scenario_of(ps: Json) -> str:
    devices = [each for each in ps["devices"] if each["vendor"] == "nvidia"]
    gpus = [each for each in devices if not each["parent_uuid"]]
    scenario = {
        "node": ps["node"],
        "devices": [
            device_entry(gpu, [each for each in devices if each["parent_uuid"] == gpu["uuid"]]) for gpu in gpus
        ],
        "processes": [process_entry(process, device) for device in devices for process in device["processes"]],
    }
    # JSON is YAML too.
    return json.dumps(scenario, indent=2, ensure_ascii=False) + "\n"
