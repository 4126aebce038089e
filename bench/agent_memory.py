#!/usr/bin/env python3
"""The memory and processor time of an agent that watches 8 devices and 256 real processes, all replaced each tick."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEVICES = 8
PROCESSES = 256
REPORTS = 10


def write_scenario(file: Path, pids: list[int]) -> None:
    devices = [{"model": "NVIDIA H100 80GB HBM3", "memory": "80GiB"}] * DEVICES
    processes = [{"pid": pid, "device": n % DEVICES, "memory": "1GiB", "load": 0.02} for n, pid in enumerate(pids)]
    draft = file.with_suffix(".new")
    draft.write_text(json.dumps({"devices": devices, "processes": processes}))
    draft.replace(file)


@contextmanager
def running_agent(program: Path, folder: Path, scenario: Path) -> Iterator[tuple[int, str]]:
    """Gives its PID and its URL."""
    log = folder / "agent.log"
    command = [str(program), "agent", "--simulate", str(scenario), "--listen", "127.0.0.1:0", "--interval", "1s"]
    environment = {"GAUGER_LEDGER": str(folder / "ledger.db"), "GAUGER_CONFIG": os.devnull, "GAUGER_SLURM": "off"}
    with log.open("w") as output, subprocess.Popen(command, env=environment, stderr=output) as agent:
        try:
            while not (address := re.search(r"listening on (\S+)\n", log.read_text())):
                if agent.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.05)
            yield agent.pid, f"http://{address[1]}"
        finally:
            agent.terminate()


def get(url: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return str(answer.read().decode())


def identified(url: str) -> set[int]:
    devices = json.loads(get(f"{url}/api/v1/ps"))["devices"]
    return {process["pid"] for device in devices for process in device["processes"] if process["role"] == "tenant"}


def live_one_generation(scenario: Path, url: str) -> None:
    """A birth counts only once the agent has named its owner."""
    children = [subprocess.Popen(["sleep", "600"]) for _ in range(PROCESSES)]
    try:
        pids = [child.pid for child in children]
        write_scenario(scenario, pids)
        while True:
            time.sleep(1.2 - time.time() % 1)
            if identified(url) == set(pids):
                break
        get(f"{url}/metrics")
    finally:
        for child in children:
            child.kill()
            child.wait()


def describe(pid: int, births: int, started: float) -> str:
    status = dict(re.findall(r"^(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE))
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    load = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") / (time.monotonic() - started)
    sizes = "".join(f"{int(status[name]) / 1024:>11.1f}" for name in ("VmRSS", "RssAnon", "VmHWM"))
    return f"{births:>8,}{sizes}{len(os.listdir(f'/proc/{pid}/fd')):>7}{load:>11.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--births", type=int, default=100_000)
    arguments = parser.parse_args()
    generations = -(-arguments.births // (PROCESSES * REPORTS))

    with tempfile.TemporaryDirectory() as name:
        scenario = Path(name) / "scenario.yaml"
        write_scenario(scenario, [])
        with running_agent(arguments.program, Path(name), scenario) as (pid, url):
            print("  births    RSS MiB   anon MiB   peak MiB  files  of a core")
            started = time.monotonic()
            for report in range(1, REPORTS + 1):
                for _ in range(generations):
                    live_one_generation(scenario, url)
                print(describe(pid, report * generations * PROCESSES, started), flush=True)


if __name__ == "__main__":
    main()
