#!/usr/bin/env python3
"""Times `gauger replay` of the whole Philly trace, pod by pod and as gangs, on fleets that make jobs queue.

The trace is the Pollux authors' digest of Microsoft's job log of 2017: `pollux/pollux_simulator/traces/philly.csv` in
pkusys/ElasticFlow. The hours that are replayed are checked against the file's.
"""

import argparse
import csv
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

READING = ("--map", "start=timestamp,gpus=num_gpus", "--timezone", "UTC", "--config", os.devnull)
CASES = (
    "--fleet 100x8",
    "--fleet 72x8",
    "--fleet 64x8",
    "--fleet 64x8 --reserve-after never",
    "--fleet 64x8 --gpus-per-pod 1",
)


def hours_in(trace: Path) -> float:
    with trace.open(newline="") as table:
        return sum(float(row["duration"]) * int(row["num_gpus"]) for row in csv.DictReader(table)) / 3600


def replay(program: str, trace: Path, case: str) -> dict[str, Any]:
    """Prints what it took."""
    began = time.monotonic()
    command = [program, "replay", str(trace), *READING, *case.split(), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{case} failed")
    wall, cpu = time.monotonic() - began, usage.ru_utime + usage.ru_stime
    print(f"\n{case}: {wall:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MiB")
    result: dict[str, Any] = json.loads(output)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/bin/gauger")
    parser.add_argument("trace", type=Path, help="philly.csv")
    options = parser.parse_args()
    if not options.trace.is_file():
        print(f"Skipped: there is no {options.trace}")
        return

    hours = hours_in(options.trace)
    for case in CASES:
        result = replay(options.program, options.trace, case)
        headings = ("mean wait", "95th", "longest", "9-32 GPUs", "over 32", "lost GPU-h", "deadlocks")
        print(f"{'hours':12}" + "".join(f"{heading:>12}" for heading in headings))
        for scenario in result["scenarios"]:
            if not math.isclose(scenario["work_hours"], hours, rel_tol=1e-12):
                sys.exit(f"the file has {hours} hours, and the replay ran {scenario['work_hours']}")
            means = {
                row["size"]: row["mean_seconds"] for row in result["waits_by_size"] if row["way"] == scenario["way"]
            }
            waits = [scenario["waits"][f"{name}_seconds"] for name in ("mean", "p95", "longest")]
            cells = "".join(f"{wait / 3600:12.2f}" for wait in (*waits, means["9-32"], means["over 32"]))
            print(f"{scenario['way']:12}{cells}{scenario['lost_hours']:12,.0f}{scenario['deadlocks']:12,}", flush=True)


if __name__ == "__main__":
    main()
