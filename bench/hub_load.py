#!/usr/bin/env python3
"""Whether a hub on one core keeps up with a cluster's agents, what that costs, and the size of the page's first view.

Each request has a TLS connection of its own, as an agent's does. PostgreSQL, with its commits on disk, shares a second
core with this program. One browser has the page open.
"""

import argparse
import gzip
import heapq
import http.client
import importlib
import json
import os
import random
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import made_up_agents
from made_up_agents import Agent, Pattern
from rig import DEVICES, Node, Server, free_port, paced, require, wait_until

SHIP_SECONDS, SNAPSHOT_SECONDS = 60, 15
FIRST_VIEW = ("/", "/api/v1/fleet")
# Up to this many nodes, the first view also has a chart.
MOST_NODES_CHARTED, CHART = 160, "/api/v1/timeline?last=24h"
TARGET_KILOBYTES = 300
# A hub that falls behind by even 1% is later than this after ten minutes.
LONGEST_DELAY_SECONDS = 5
ROWS = 10


def start(stack: ExitStack, folder: Path, command: list[str]) -> Server:
    port, log = free_port(), folder / "log"
    environment = {"GAUGER_CONFIG": os.devnull, "GAUGER_SLURM": "off", "GAUGER_SOCKET": str(folder / "socket")}
    with log.open("w") as output:
        listening = [*command, "--listen", f"127.0.0.1:{port}"]
        process = subprocess.Popen(listening, env=environment, cwd=folder, stdout=output, stderr=output)
    stack.callback(Node.end, [process])
    server = Server(command[1], process, port, log)
    wait_until(server.listens, f"the {server.name} listens")
    return server


def real_snapshot(program: Path, folder: Path) -> dict[str, Any]:
    (folder / "node.yaml").write_text(json.dumps(made_up_agents.scenario()))
    with ExitStack() as stack:
        agent = start(stack, folder, [str(program), "agent", "--simulate", "node.yaml", "--ledger", "agent.db"])
        return dict(json.loads(agent.get("/api/v1/snapshot")))


def start_hub(stack: ExitStack, program: Path, folder: Path, ledger: str) -> Server:
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=hub"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", "crt", "-keyout", "key"], cwd=folder, check=True, capture_output=True)
    for token in ("read", "ship"):
        (folder / token).write_text(token)
    options = "--token-file read --ship-token-file ship --tls-certificate-file crt --tls-key-file key"
    return start(stack, folder, [str(program), "hub", "--ledger", ledger, *options.split()])


def family_cpu_seconds(parent: int) -> float:
    """With its children's, living and ended."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15])) if parent in (int(stat.parent.name), int(fields[1])) else 0
    return ticks / os.sysconf("SC_CLK_TCK")


class Load:
    """Makes each request when it is due, whether or not the earlier ones have been answered."""

    def __init__(self, hub: Server, certificate: Path, agents: list[Agent]) -> None:
        self.hub, self.agents = hub, agents
        self.tls = ssl.create_default_context(cafile=certificate)
        self.in_order = {agent: threading.Lock() for agent in agents}
        self.requests: list[tuple[float, Future[float]]] = []

    def ask(self, path: str, body: str | None = None) -> bytes:
        """As it came, so compressed if it is long."""
        connection = http.client.HTTPSConnection("127.0.0.1", self.hub.port, context=self.tls, timeout=120)
        try:
            headers = {"Authorization": "Bearer " + ("ship" if body else "read"), "Accept-Encoding": "gzip"}
            connection.request("POST" if body else "GET", path, body and body.encode(), headers)
            answer = connection.getresponse()
            content = answer.read()
            require(answer.status == 200, f"{path} answers {answer.status}: {content!r}")
            return content
        finally:
            connection.close()

    def read(self, path: str) -> Any:
        content = self.ask(path)
        return json.loads(content if content.startswith(b"{") else gzip.decompress(content))

    def ship_ledger(self, agent: Agent) -> None:
        with self.in_order[agent]:
            require(json.loads(self.ask("/api/v1/ship/ledger", agent.shipment()))["taken"], "a shipment was not taken")

    def ship_snapshot(self, agent: Agent) -> None:
        self.ask("/api/v1/ship/snapshot", agent.snapshot())

    def run(self, seconds: float) -> None:
        def timed(request: Callable[[], object]) -> float:
            request()
            return time.monotonic()

        beats: list[tuple[int, Callable[[], object]]] = [(SNAPSHOT_SECONDS, partial(self.ask, "/api/v1/fleet"))]
        beats += [(SHIP_SECONDS, partial(self.ship_ledger, agent)) for agent in self.agents]
        beats += [(SNAPSHOT_SECONDS, partial(self.ship_snapshot, agent)) for agent in self.agents]
        began = time.monotonic()
        due = sorted((began + random.random() * period, place) for place, (period, _) in enumerate(beats))
        with ThreadPoolExecutor(128) as pool:
            while (moment := due[0][0]) < began + seconds:
                period, request = beats[due[0][1]]
                heapq.heapreplace(due, (moment + period, due[0][1]))
                time.sleep(max(0, moment - time.monotonic()))
                self.requests.append((moment, pool.submit(timed, request)))

    def delays(self, since: float) -> tuple[int, list[float]]:
        """How many requests wait now, and the time from due to answered, or to now, of those not done by `since`."""
        now = time.monotonic()
        ends = [(due, answer.result() if answer.done() else now) for due, answer in self.requests[:]]
        return sum(end == now for _, end in ends), sorted(end - due for due, end in ends if end > since) or [0]


def watch(load: Load, seconds: float, database_cpu: Callable[[], float], megabytes: Callable[[], float]) -> float:
    """Prints a row for each tenth of the run. Returns the longest delay of the last."""

    def clocks() -> list[float]:
        return [time.monotonic(), load.hub.cpu_seconds(), database_cpu(), time.process_time()]

    print("seconds  backlog  median ms  longest ms   hub CPU  PostgreSQL  this program   hub MiB  database MB")
    first = before = clocks()
    for _ in paced(ROWS, seconds / ROWS):
        now, (backlog, delays) = clocks(), load.delays(before[0])
        shares = [(late - early) / (now[0] - before[0]) for early, late in zip(before, now, strict=True)]
        waits = (
            f"{now[0] - first[0]:>7.0f}{backlog:>9}{delays[len(delays) // 2] * 1000:>11.1f}{delays[-1] * 1000:>12.0f}"
        )
        sizes = f"{load.hub.mebibytes('VmRSS'):>10.1f}{megabytes():>13.1f}"
        print(f"{waits}{shares[1]:>10.1%}{shares[2]:>12.1%}{shares[3]:>14.1%}{sizes}", flush=True)
        before = now
    elapsed, hub, database, _ = (late - early for early, late in zip(first, before, strict=True))
    share = f"PostgreSQL {database / elapsed:.1%}, which is {database / (hub + database):.0%} of the two"
    print(f"Of one core, the hub took {hub / elapsed:.1%} and {share}.")
    return delays[-1]


def check_books(load: Load) -> None:
    for _, answer in load.requests:
        answer.result()
    booked = round(load.read("/api/v1/report")["total"]["allocated_hours"] * 3600)
    shipped = sum(agent.held_seconds for agent in load.agents)
    require(booked == shipped, f"the hub has {booked} device-seconds of {shipped}")
    totals = load.read("/api/v1/fleet")["totals"]
    require((totals["devices"], totals["silent_nodes"]) == (DEVICES * len(load.agents), 0), f"the fleet is {totals}")
    print(f"{len(load.requests):,} requests were answered, and the hub has exactly the {shipped:,} device-seconds.")


def measure(program: Path, agents: int, seconds: float, cores: list[int]) -> bool:
    print(f"\n{agents:,} agents, {agents * DEVICES:,} devices")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pattern = Pattern(real_snapshot(program, folder), SNAPSHOT_SECONDS)
        os.sched_setaffinity(0, cores[-1:])
        server = stack.enter_context(importlib.import_module("postgres").Postgres(fsync="on", shared_buffers="128MB"))
        url = server.database()
        os.sched_setaffinity(0, cores[:1])
        hub = start_hub(stack, program, folder, url)
        os.sched_setaffinity(0, cores[-1:])

        def megabytes() -> float:
            return int(server.sql(url, "SELECT pg_database_size(current_database())")[0][0]) / 1e6

        load = Load(hub, folder / "crt", [Agent(number, pattern) for number in range(agents)])
        with ThreadPoolExecutor(1) as beside:
            running = beside.submit(load.run, seconds)
            delay = watch(load, seconds, partial(family_cpu_seconds, server.process.pid), megabytes)
            running.result()
        check_books(load)
        paths = (*FIRST_VIEW, CHART) if agents <= MOST_NODES_CHARTED else FIRST_VIEW
        kilobytes = [len(load.ask(path)) / 1000 for path in paths]
        parts = ", ".join(f"{path} {size:.0f}" for path, size in zip(paths, kilobytes, strict=True))
        print(f"The page's first view is {sum(kilobytes):.0f} kB ({parts}); the target is under {TARGET_KILOBYTES}.")
        print(f"The hub's memory peaked at {hub.mebibytes('VmHWM'):.0f} MiB.")
        print("It kept up." if delay < LONGEST_DELAY_SECONDS else "It did NOT keep up.")
        return delay < LONGEST_DELAY_SECONDS and sum(kilobytes) < TARGET_KILOBYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--agents", type=int, nargs="+", default=[125, 1250])
    parser.add_argument("--seconds", type=float, default=600)
    arguments = parser.parse_args()
    require(arguments.seconds >= SNAPSHOT_SECONDS, f"every node needs {SNAPSHOT_SECONDS} s to be heard")
    # For the tests' private PostgreSQL.
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "system"))
    cores = sorted(os.sched_getaffinity(0))
    met = [measure(arguments.program.resolve(), agents, arguments.seconds, cores) for agents in arguments.agents]
    require(all(met), "a target was missed")


if __name__ == "__main__":
    main()
