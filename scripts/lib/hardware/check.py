"""Runs two small workloads on a free NVIDIA GPU as two users, and compares what gauger says with nvidia-smi."""

from __future__ import annotations

import argparse
import os
import pwd
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import compare
import compare_details
import smi_details
from programs import CannotCheck, Gauger, Json, Workload, smi_gpus, workload
from scenario import scenario_of

# The driver's utilisation and power are means over up to a second.
SETTLING_SECONDS = 1.5
PAUSE_SECONDS = 0.5


@dataclass
class Watch:
    """What both programs said, look by look, while the agent ran."""

    seconds: float = 0
    snapshots: list[Json] = field(default_factory=list)
    smi_lists: list[list[Json]] = field(default_factory=list)
    # Of the GPU at work.
    details: list[Json] = field(default_factory=list)
    smi_gauges: list[Json] = field(default_factory=list)
    # Those of gauger's other commands, which need the agent too.
    comparisons: list[compare.Comparison] = field(default_factory=list)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="check-hardware", description=__doc__)
    parser.add_argument("--gpu", help="an index or UUID; by default the first free GPU that is not in MIG mode")
    parser.add_argument("--users", nargs=2, default=["daemon", "nobody"], metavar=("BUSY", "IDLE"))
    parser.add_argument("--seconds", type=int, default=30, help="how long to watch; by default 30")
    parser.add_argument("--save-scenario", type=Path, metavar="FILE", help="keep the readings, for --simulate")
    parser.add_argument("--gauger", required=True, metavar="PROGRAM", help="by default the one built or bundled here")
    arguments = parser.parse_args()
    if not 4 <= arguments.seconds <= 3600:
        parser.error("--seconds must be from 4 to 3600")
    try:
        if len({pwd.getpwnam(user).pw_uid for user in arguments.users}) == 1:
            parser.error("--users must be two different users")
    except KeyError as error:
        parser.error(f"--users must be this machine's: {error.args[0]}")
    return arguments


def choose_gpu(wanted: str | None) -> str:
    gpus = [gpu for gpu in smi_gpus() if wanted in (None, gpu["uuid"], f"{gpu['index']:.0f}")]
    if not gpus:
        raise CannotCheck(f"nvidia-smi lists no GPU {wanted or 'at all'}")
    for gpu in gpus:
        # A GPU in MIG mode has no utilisation.
        if not gpu["processes"] and gpu["utilization_ratio"] is not None:
            return str(gpu["uuid"])
    raise CannotCheck("the check needs a GPU that has no compute process and is not in MIG mode")


def devices_by_uuid(snapshot: Json) -> dict[str, Json]:
    return {device["uuid"]: device for device in snapshot["devices"]}


def compare_commands(gauger: Gauger, seen: Watch, uuid: str, workloads: list[Workload]) -> Iterator[compare.Comparison]:
    info = compare_details.gpus_in(gauger.ask("info"))
    names = {key: f"GPU {gpu['index']}" for key, gpu in info.items()}
    yield from compare_details.compare_exactly(info, smi_details.ask_gpus(smi_details.FACTS), names)
    counts = smi_details.error_counts()
    telemetry = {key: each["telemetry"] for key, each in devices_by_uuid(gauger.snapshot()).items() if key in info}
    yield from compare_details.compare_exactly(telemetry, counts, names)
    yield from compare_details.compare_health(compare_details.gpus_in(gauger.ask("health")), counts)
    yield from compare_details.compare_topology(compare_details.gpus_in(gauger.ask("topology")), smi_details.topology())

    smi_looks = [gpu for gpus in seen.smi_lists for gpu in gpus if gpu["uuid"] == uuid]
    dmon = compare_details.gpus_in(gauger.ask("dmon", "--count", "1")).get(uuid)
    if not (dmon and seen.details and seen.smi_gauges and smi_looks):
        return
    yield from compare_details.compare_gauges(seen.details, seen.smi_gauges, dmon | info[uuid])
    yield from compare_details.compare_gpm(seen.details, smi_looks, smi_details.gpm_looks(uuid))
    answers = [gauger.process(each.pid) for each in workloads]
    yield from compare_details.compare_summaries(answers, workloads, smi_looks, seen.seconds)


def watch(gauger: Gauger, seconds: int, uuid: str, workloads: list[Workload]) -> Watch:
    seen = Watch()
    with gauger.agent():
        start = time.monotonic()
        while seen.seconds < seconds:
            time.sleep(PAUSE_SECONDS)
            seen.snapshots.append(gauger.ask("ps"))
            seen.smi_lists.append(smi_gpus())
            if device := devices_by_uuid(gauger.snapshot()).get(uuid):
                seen.details.append(device)
            if gauges := smi_details.ask_gpus(smi_details.GAUGES).get(uuid):
                seen.smi_gauges.append(gauges)
            seen.seconds = time.monotonic() - start
        seen.comparisons = list(compare_commands(gauger, seen, uuid, workloads))
        seen.seconds = time.monotonic() - start
    return seen


def compare_all(seen: Watch, report: Json, uuid: str, workloads: list[Workload]) -> Iterator[compare.Comparison]:
    yield from compare.compare_inventory(seen.snapshots[-1], seen.smi_lists[-1])
    looks = [device for ps in seen.snapshots for device in ps["devices"] if device["uuid"] == uuid]
    smi_looks = [gpu for gpus in seen.smi_lists for gpu in gpus if gpu["uuid"] == uuid]
    yield compare.Comparison("looks in which both list the GPU", min(len(looks), len(smi_looks)), len(seen.snapshots))
    if not looks or not smi_looks:
        return
    yield from compare.compare_readings(looks, smi_looks)
    yield from compare.compare_processes(looks[-1], smi_looks[-1], workloads)
    yield from compare.compare_books(report, seen.seconds, smi_looks)
    owners = [process["owner"] for process in looks[-1]["processes"] if process["pid"] == workloads[0].pid]
    if any(owner[key] for owner in owners for key in ("job", "pod_uid", "container_id")):
        print("not checked: the books by user, as both workloads are in one job or container, which holds the GPU")
    else:
        yield from compare.compare_users(report, workloads)


def check(arguments: argparse.Namespace, folder: Path) -> bool:
    if os.geteuid() != 0:
        raise CannotCheck("only root can run workloads as two users; try sudo")
    if not os.access(arguments.gauger, os.X_OK):
        raise CannotCheck(f"there is no {arguments.gauger}; run scripts/build")
    uuid = choose_gpu(arguments.gpu)
    gauger = Gauger(arguments.gauger, folder)
    print(f"watching {uuid} for {arguments.seconds} s", file=sys.stderr)
    busy_user, idle_user = arguments.users
    with workload(uuid, busy_user, 256, busy=True) as busy, workload(uuid, idle_user, 512, busy=False) as idle:
        time.sleep(SETTLING_SECONDS)
        seen = watch(gauger, arguments.seconds, uuid, [busy, idle])

    last = seen.snapshots[-1]
    comparisons = [*compare_all(seen, gauger.report(uuid), uuid, [busy, idle]), *seen.comparisons]
    print(*comparisons, sep="\n")
    for collector in last["collectors"]:
        if collector["name"] == "nvml":
            print(f"NVML: {collector['detail']}; {collector['errors']} failed calls")
    if last["blindness"]:
        print(f"gauger says: {last['blindness']}")
    if last["simulated"]:
        print("SIMULATED: a stand-in driver answered, so this says nothing of any hardware")
    agreed = sum(each.agrees for each in comparisons)
    print(f"{agreed} of {len(comparisons)} comparisons agree")
    if arguments.save_scenario:
        arguments.save_scenario.write_text(scenario_of(last), encoding="utf-8")
    return agreed == len(comparisons)


def main() -> None:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="gauger-check-") as folder:
            sys.exit(0 if check(arguments, Path(folder)) else 1)
    except (CannotCheck, OSError) as error:
        sys.exit(f"check-hardware: {error}")


if __name__ == "__main__":
    main()
