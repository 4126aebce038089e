#!/usr/bin/env python3
"""Binds 2,000 pods to 200 nodes on one real API server: by gauger, by kube-scheduler, by both, and by bare calls.

The pods are in gangs of 8, and exist before the contestant starts. A watch times the first binding and the last.
"""

import argparse
import http.client
import importlib
import json
import os
import re
import ssl
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig import cpu_seconds, require

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "system"))
k8s, gangs = map(importlib.import_module, ("control_plane", "gang_rig"))

NODES, GPUS, PODS, GANG = 200, 10, 2000, 8
CONNECTIONS = 32
LEAST_SPEED, MOST_CPU, MOST_MEMORY = 1.5, 1 / 5, 1 / 3
METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


@dataclass
class Lap:
    pods_per_second: float
    # From the contestant's start to the last binding.
    seconds: float
    events: int
    cpu_seconds: float | None = None
    peak_mib: float | None = None


class Track:
    def __init__(self, plane: Any, program: Path) -> None:
        self.plane, self.program = plane, program
        self.tls = ssl.create_default_context(cafile=plane.certificate)
        self.headers = {"Authorization": f"Bearer {plane.admin_token}", "Content-Type": "application/json"}
        self.laps = 0
        for number in range(NODES):
            gangs.gpu_node(plane, f"node-{number}", GPUS)

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self.plane.host, self.plane.port, timeout=300, context=self.tls)

    def call_all(self, method: str, calls: list[tuple[str, object]]) -> None:
        def call_some(first: int) -> None:
            connection = self.connect()
            for path, body in calls[first::CONNECTIONS]:
                connection.request(method, path, json.dumps(body), self.headers)
                response = connection.getresponse()
                answer = response.read()
                require(response.status < 300, f"{method} {path}: {answer!r}")
            connection.close()

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(call_some, range(CONNECTIONS)))

    def time_bindings(self, pods: str, version: str, times: list[float]) -> None:
        """The server drops a watch that lags, so it is resumed."""
        while len(times) < PODS:
            connection = self.connect()
            query = f"watch=1&fieldSelector=spec.nodeName!%3D&resourceVersion={version}"
            connection.request("GET", f"{pods}?{query}", headers=self.headers | {"Accept": METADATA})
            for line in connection.getresponse():
                if line.startswith(b'{"type":"ADDED"'):
                    times.append(time.monotonic())
                version = re.findall(rb'"resourceVersion":"(\d+)"', line)[0].decode()
                if len(times) == PODS:
                    break
            connection.close()

    def settled_events(self, namespace: str) -> int:
        """Their number, once a second has brought none."""
        before, count = -1, 0
        while count != before:
            time.sleep(1)
            page = self.plane.get(f"/api/v1/namespaces/{namespace}/events?limit=1")
            before, count = count, len(page["items"]) + page["metadata"].get("remainingItemCount", 0)
        return count

    def lap(self, way: str | None, start: Callable[[ExitStack, str], int | None], prepare: Any = None) -> Lap:
        """`start` sets the contestant off, and returns the process to measure."""
        self.laps += 1
        namespace = f"lap-{self.laps}"
        pods = f"/api/v1/namespaces/{namespace}/pods"
        self.plane.namespace(namespace)
        members = (gangs.member(f"pod-{i}", namespace, way, f"gang-{i // GANG}", GANG) for i in range(PODS))
        self.call_all("POST", [(pods, member) for member in members])
        times: list[float] = []
        version = self.plane.get(f"{pods}?limit=1")["metadata"]["resourceVersion"]
        watch = threading.Thread(target=self.time_bindings, args=(pods, version, times), daemon=True)
        watch.start()
        with ExitStack() as stack:
            if prepare:
                stack.enter_context(prepare(self.plane))
            began = time.monotonic()
            pid = start(stack, pods)
            watch.join(300)
            require(len(times) == PODS, f"only {len(times)} pods were bound")
            lap = Lap((PODS - 1) / (times[-1] - times[0]), times[-1] - began, self.settled_events(namespace))
            if pid:
                peak = re.findall(r"^VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)[0]
                lap.cpu_seconds, lap.peak_mib = cpu_seconds(pid), int(peak) / 1024
        loads = Counter(pod["spec"]["nodeName"] for pod in self.plane.get(pods)["items"])
        require(way is None or max(loads.values()) <= GPUS, "a node has more pods than GPUs")
        self.call_all("DELETE", [(f"{pods}/pod-{i}", {"gracePeriodSeconds": 0}) for i in range(PODS)])
        return lap

    @contextmanager
    def running_gauger(self) -> Iterator[int]:
        command = [str(self.program), "scheduler", f"--kubeconfig={self.plane.kubeconfig()}", "--listen=127.0.0.1:0"]
        with subprocess.Popen(command, env={"GAUGER_CONFIG": os.devnull}, stderr=subprocess.DEVNULL) as process:
            try:
                yield process.pid
            finally:
                process.terminate()

    def gauger(self, stack: ExitStack, _: str) -> int:
        return stack.enter_context(self.running_gauger())

    def kube_scheduler(self, stack: ExitStack, _: str) -> int:
        return int(stack.enter_context(gangs.kube_scheduler(self.plane)).pid)

    def bare_calls(self, _: ExitStack, pods: str) -> None:
        def binding(i: int) -> tuple[str, object]:
            target = {"kind": "Node", "name": f"node-{i // GPUS}"}
            return f"{pods}/pod-{i}/binding", {"metadata": {"name": f"pod-{i}"}, "target": target}

        self.call_all("POST", [binding(i) for i in range(PODS)])


def median(laps: list[Lap], figure: str) -> float:
    return float(statistics.median(getattr(lap, figure) for lap in laps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    laps: dict[str, list[Lap]] = {}
    print(f"{'':<16}{'pods/s':>8}{'start to last s':>17}{'Events':>8}{'CPU s':>8}{'peak MiB':>10}")
    with k8s.ControlPlane() as plane:
        track = Track(plane, arguments.program.resolve())
        contestants: dict[str, Callable[[], Lap]] = {
            "gauger": lambda: track.lap("named", track.gauger),
            "kube-scheduler": lambda: track.lap(None, track.kube_scheduler),
            "gated": lambda: track.lap("gated", track.gauger, gangs.kube_scheduler),
            "bare calls": lambda: track.lap("named", track.bare_calls),
        }
        for name, run in [*contestants.items()] * arguments.rounds:
            lap = run()
            laps.setdefault(name, []).append(lap)
            costs = "" if lap.cpu_seconds is None else f"{lap.cpu_seconds:>8.2f}{lap.peak_mib:>10.1f}"
            print(f"{name:<16}{lap.pods_per_second:>8.0f}{lap.seconds:>17.1f}{lap.events:>8}{costs}", flush=True)

    require(all(lap.events == PODS // GANG for lap in laps["gauger"]), "gauger did not write one Event a gang")
    speed, cpu, memory = (
        median(laps["gauger"], figure) / median(laps["kube-scheduler"], figure)
        for figure in ("pods_per_second", "cpu_seconds", "peak_mib")
    )
    print(f"gauger against kube-scheduler, by medians: speed {speed:.2f}, CPU {cpu:.2f}, memory {memory:.2f}")
    require(speed >= LEAST_SPEED, f"missed: the target is {LEAST_SPEED} times the speed")
    require(cpu <= MOST_CPU, "missed: the target is a fifth of the CPU")
    require(memory <= MOST_MEMORY, "missed: the target is a third of the memory")


if __name__ == "__main__":
    main()
