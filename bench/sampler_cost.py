#!/usr/bin/env python3
"""gauger-sampler's processor time for a tick, beside a plain C loop's and psutil's."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig import cpu_seconds, require
from trees import new_cgroup, running_tree

INTERVAL = 0.1
WARM_UP_TICKS = 5
FAST_INTERVAL = 0.01
MOST_MISSED = 0.01


@dataclass
class Case:
    name: str
    count: int
    target: float
    waking: bool = False
    cgroup_version: int = 0


CASES = [
    Case("1,000 processes, one busy", 1000, 15),
    Case("the same in a cgroup, v1", 1000, 60, cgroup_version=1),
    Case("the same in a cgroup, v2", 1000, 60, cgroup_version=2),
    Case("100 processes, all waking", 100, 3, waking=True),
    # What a tick costs before any sleeper is added.
    Case("2 processes, one busy", 2, 0),
]


@dataclass
class Run:
    microseconds: float
    first: dict[str, Any]
    last: dict[str, Any]


def gauger(build: Path, pid: int, interval: float) -> list[str]:
    program = str(build / "bin" / "gauger-sampler")
    return [program, "--pid", str(pid), "--interval", str(interval), "--levels", "process"]


def measure(command: list[str], pids: list[int], seconds: float) -> Run:
    """Each sampler prints a line for a tick. Its figures are checked, so that none is cheap by being wrong."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as sampler:
        try:
            assert sampler.stdout
            rows = (line for line in sampler.stdout if b'"rss_bytes":' in line)
            for _ in range(WARM_UP_TICKS):
                first = last = next(rows)
            tree_before, before, ticks = sum(map(cpu_seconds, pids)), cpu_seconds(sampler.pid), 0
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                last = next(rows)
                ticks += 1
            run = Run((cpu_seconds(sampler.pid) - before) / ticks * 1e6, json.loads(first), json.loads(last))
            truth = sum(map(cpu_seconds, pids)) - tree_before
        finally:
            sampler.kill()
    seen = run.last["process"]["cpu_seconds"] - run.first["process"]["cpu_seconds"]
    require(run.last["process"]["count"] == len(pids), f"{command[0]} does not count {len(pids)} processes")
    # The others count in the kernel's steps of 10 ms.
    if command[0].endswith("gauger-sampler"):
        require(abs(seen - truth) < 0.02 * truth + 0.05, f"gauger-sampler gives {seen} CPU seconds of {truth}")
    return run


def compare(build: Path, case: Case, seconds: float, rounds: int) -> bool | None:
    """Whether the target is met, or None if the case cannot be set up here."""
    with new_cgroup(case.cgroup_version) if case.cgroup_version else nullcontext() as cgroup:
        if case.cgroup_version and not cgroup:
            print(f"{case.name:28}not measured: no such cgroup can be made")
            return None
        with running_tree(build, case.count, 0 if case.waking else 1, waking=case.waking, cgroup=cgroup) as pids:
            # Only ours has work that comes once in 10 s, so the others need less time.
            samplers = [
                (gauger(build, pids[0], INTERVAL), seconds),
                ([str(build / "bench" / "plain_sampler"), str(INTERVAL), *map(str, pids)], seconds / 5),
                ([sys.executable, str(Path(__file__).parent / "psutil_sampler.py"), str(INTERVAL), str(pids[0])], 1),
            ]
            costs = [[measure(each, pids, length).microseconds for each, length in samplers] for _ in range(rounds)]
    ours, plain, psutil = (statistics.median(column) for column in zip(*costs, strict=True))
    print(f"{case.name:28}{ours:>7,.0f}{plain:>9,.0f}{psutil:>9,.0f}", end="")
    print(f"{plain / ours:>12.1f}{case.target or '':>8}{psutil / ours:>11.0f}", flush=True)
    return bool(plain / ours >= case.target)


def holds_the_rate(build: Path, seconds: float) -> bool:
    with running_tree(build, 1000, 1) as pids:
        run = measure(gauger(build, pids[0], FAST_INTERVAL), pids, seconds)
    met, missed = (run.last[name] - run.first[name] for name in ("ticks", "missed"))
    rate = met / (run.last["monotonic"] - run.first["monotonic"])
    print(f"1,000 processes at 100 Hz: {rate:.1f} Hz, {missed} of {met + missed} missed", end="")
    print(f" (the target is under {MOST_MISSED:.0%}), {run.microseconds:,.0f} µs a tick")
    return bool(missed < MOST_MISSED * (met + missed) and rate * FAST_INTERVAL > 1 - MOST_MISSED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    print(f"{'µs a tick, at 10 Hz':28} gauger  plain C   psutil  C / gauger  target  psutil / gauger")
    results = {case.name: compare(arguments.build, case, arguments.seconds, arguments.rounds) for case in CASES}
    missed = [name for name, is_met in results.items() if is_met is False]
    if not holds_the_rate(arguments.build, arguments.seconds * arguments.rounds):
        missed.append("1,000 processes at 100 Hz")
    require(not missed, "missed: " + "; ".join(missed))
    has_cgroup = any(results[case.name] for case in CASES if case.cgroup_version)
    require(has_cgroup, "the figure with a cgroup was not measured; run this as root, or in a delegated cgroup")


if __name__ == "__main__":
    main()
