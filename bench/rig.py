"""What the monitoring benchmarks share: a node of stand-in GPUs with real processes, and servers that watch it."""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

DEVICES = 8
PROCESSES = 256
PATIENCE_SECONDS = 60
NVML = "libnvidia-ml.so.1"

Entry = dict[str, object]

H100: Entry = {"model": "NVIDIA H100 80GB HBM3", "memory": "80GiB", "gpm": True, "nvswitch_links": 18}
A100: Entry = {"model": "NVIDIA A100-SXM4-80GB", "memory": "80GiB", "nvswitch_links": 12}

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise SystemExit(otherwise)


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(time.monotonic() < deadline, f"waited {PATIENCE_SECONDS} s in vain until {what}")
        time.sleep(0.2)


def paced(rounds: int, seconds: float) -> Iterator[int]:
    """Counts from 1, a round every so many seconds."""
    started = time.monotonic()
    for number in range(1, rounds + 1):
        time.sleep(max(0, started + number * seconds - time.monotonic()))
        yield number


def cpu_seconds(pid: int) -> float:
    """Of all its threads, living and ended, to the nanosecond. This id is what clock_getcpuclockid gives."""
    return time.clock_gettime(~pid << 3 | 2)


def label_values(page: str, metric: str, label: str) -> set[str]:
    return set(re.findall(rf'^{metric}{{(?:.*,)?{label}="([^"]*)"', page, re.MULTILINE))


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@dataclass
class Server:
    name: str
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    def get(self, path: str) -> str:
        with OPENER.open(f"http://127.0.0.1:{self.port}{path}", timeout=PATIENCE_SECONDS) as answer:
            return str(answer.read().decode())

    def scrape(self) -> str:
        return self.get("/metrics")

    def listens(self) -> bool:
        require(self.process.poll() is None, f"{self.name} has ended:\n{self.log.read_text()}")
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)

    def mebibytes(self, name: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"^{name}:\s+(\d+) kB", status, re.MULTILINE)[0]) / 1024

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def tenants(self) -> set[int]:
        """The processes whose owners an agent has named."""
        devices = json.loads(self.get("/api/v1/ps"))["devices"]
        return {each["pid"] for device in devices for each in device["processes"] if each["role"] == "tenant"}

    def sample_ages(self) -> list[float]:
        """Of an agent's devices, in seconds."""
        return [device["sample_age_seconds"] for device in json.loads(self.get("/api/v1/ps"))["devices"]]


class Node:
    """Every server that it starts loads the same stand-in, through LD_LIBRARY_PATH, and plays the same scenario."""

    def __init__(self, program: Path, gpu: Entry, stack: ExitStack) -> None:
        self.program = program.resolve()
        self.gpu = gpu
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.scenario = self.folder / "scenario.yaml"
        # NVIDIA's alone, as on a real node.
        (self.folder / NVML).symlink_to(self.program.parents[1] / "lib" / "gauger" / "sim" / NVML)
        self.faults: list[Entry] = []
        self.children: dict[int, subprocess.Popen[bytes]] = {}
        stack.callback(lambda: self.end(list(self.children.values())))
        self.replace(range(PROCESSES))

    @staticmethod
    def end(children: list[subprocess.Popen[bytes]]) -> None:
        for child in children:
            child.kill()
        for child in children:
            child.wait()

    def pids(self) -> set[int]:
        return {child.pid for child in self.children.values()}

    def publish(self) -> None:
        processes = [
            {"pid": child.pid, "device": seat % DEVICES, "memory": "1GiB", "load": 0.02}
            for seat, child in self.children.items()
        ]
        draft = self.scenario.with_suffix(".new")
        draft.write_text(json.dumps({"devices": [self.gpu] * DEVICES, "processes": processes, "faults": self.faults}))
        draft.replace(self.scenario)

    def replace(self, seats: range) -> None:
        """Ends these of the processes, and puts new ones in their place."""
        old = [self.children[seat] for seat in seats if seat in self.children]
        self.children |= {seat: subprocess.Popen(["sleep", "1d"]) for seat in seats}
        self.publish()
        self.end(old)

    def inject(self, *faults: Entry) -> None:
        self.faults += faults
        self.publish()

    def start(self, name: str, command: list[str], port: int, **variables: str) -> Server:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        environment = {
            "LD_LIBRARY_PATH": str(self.folder),
            "GAUGER_SCENARIO": str(self.scenario),
            "GAUGER_LEDGER": str(folder / "ledger.db"),
            "GAUGER_SOCKET": str(folder / "agent.sock"),
            "GAUGER_CONFIG": os.devnull,
            "GAUGER_SLURM": "off",
        }
        log = folder / "log"
        with log.open("w") as output:
            process = subprocess.Popen(command, env=environment | variables, stdout=output, stderr=output)
        self.stack.callback(self.end, [process])
        server = Server(name, process, port, log)
        wait_until(server.listens, f"{name} listens")
        return server

    def agent(self, interval_ms: int = 1000, **variables: str) -> Server:
        port = free_port()
        options = ["--listen", f"127.0.0.1:{port}", "--interval", f"{interval_ms}ms"]
        agent = self.start("gauger agent", [str(self.program), "agent", *options], port, **variables)
        wait_until(lambda: self.is_seen_by_agent(agent), "the agent reports every device and process")
        return agent

    def exporter(self, interval_ms: int = 1000) -> Server:
        port = free_port()
        options = ["--address", f"127.0.0.1:{port}", "--collect-interval", str(interval_ms)]
        exporter = self.start("gauger dcgm-exporter", [str(self.program), "dcgm-exporter", *options], port)
        wait_until(lambda: self.is_seen_by_exporter(exporter), "the exporter reports every device")
        return exporter

    def is_seen_by_agent(self, agent: Server) -> bool:
        devices = label_values(agent.scrape(), "gauger_device_power_watts", "uuid")
        return len(devices) == DEVICES and agent.tenants() == self.pids()

    @staticmethod
    def is_seen_by_exporter(exporter: Server) -> bool:
        return len(label_values(exporter.scrape(), "DCGM_FI_DEV_POWER_USAGE", "UUID")) == DEVICES


@contextmanager
def running_node(program: Path, gpu: Entry = H100) -> Iterator[Node]:
    with ExitStack() as stack:
        yield Node(program, gpu, stack)
