"""The programs that the check runs: nvidia-smi, gauger and the workloads."""

from __future__ import annotations

import http.client
import json
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

Json = dict[str, Any]
# For each of gauger's fields: nvidia-smi's, and for a number what to multiply it by.
Fields = dict[str, tuple[str, Optional[float]]]  # noqa: UP045 (Python 3.9 evaluates it)

MEBIBYTE = 1 << 20
PATIENCE_SECONDS = 60
GPU_FIELDS: Fields = {
    "uuid": ("uuid", None),
    "index": ("index", 1),
    "pci_bus_id": ("pci.bus_id", None),
    "memory_total_bytes": ("memory.total", MEBIBYTE),
    "memory_used_bytes": ("memory.used", MEBIBYTE),
    "utilization_ratio": ("utilization.gpu", 0.01),
    "power_watts": ("power.draw", 1),
    "temperature_celsius": ("temperature.gpu", 1),
    "model": ("name", None),
}
PROCESS_FIELDS: Fields = {
    "uuid": ("gpu_uuid", None),
    "pid": ("pid", 1),
    "memory_bytes": ("used_memory", MEBIBYTE),
}


class CannotCheck(Exception):
    """Names the cause and the cure."""


def output_of(command: list[str], environment: dict[str, str] | None = None, statuses: tuple[int, ...] = (0,)) -> str:
    try:
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotCheck(f"cannot run {command[0]}: {error}") from None
    if result.returncode not in statuses:
        raise CannotCheck(f"{command[0]} failed: {(result.stderr or result.stdout).strip()}")
    return result.stdout


def read_cell(text: str, scale: float | None) -> str | float | None:
    # As in "[N/A]", "[Not Supported]" and "[Insufficient Permissions]".
    if text.startswith("[") or text == "N/A":
        return None
    if scale is None:
        return text
    # A flag, or a number, which for a performance state is as in "P0".
    return {"No": 0, "Yes": 1}[text] if text in ("No", "Yes") else float(text.removeprefix("P")) * scale


def ask_smi(subject: str, fields: Fields) -> list[Json]:
    """Gives nvidia-smi's rows with gauger's names and units."""
    names = ",".join(name for name, _ in fields.values())
    rows = []
    for line in output_of(["nvidia-smi", f"--query-{subject}={names}", "--format=csv,noheader,nounits"]).splitlines():
        cells = line.split(",", len(fields) - 1)
        try:
            rows.append({key: read_cell(cells[i].strip(), scale) for i, (key, (_, scale)) in enumerate(fields.items())})
        except (IndexError, ValueError):
            raise CannotCheck(f"cannot read this line of nvidia-smi's: {line!r}") from None
    return rows


def smi_gpus() -> list[Json]:
    """Each with its compute processes."""
    processes = ask_smi("compute-apps", PROCESS_FIELDS)
    gpus = ask_smi("gpu", GPU_FIELDS)
    return [gpu | {"processes": [each for each in processes if each["uuid"] == gpu["uuid"]]} for gpu in gpus]


def end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()


class Gauger:
    """gauger in a private folder: it reaches no installed agent, ledger or settings."""

    def __init__(self, program: str, folder: Path) -> None:
        self._program, self._folder = program, folder
        self._ledger, self._socket = str(folder / "ledger.db"), f"unix:{folder / 'agent.sock'}"
        settings = folder / "gauger.yaml"
        settings.write_text("slurm: 'off'\n")
        # Only the stand-in drivers read GAUGER_SCENARIO.
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("GAUGER_")}
        scenario = {key: value for key, value in os.environ.items() if key == "GAUGER_SCENARIO"}
        self._environment = inherited | scenario | {"GAUGER_CONFIG": str(settings)}

    def _json(self, *arguments: str) -> Json:
        # `health` exits with 3 for a failed device.
        answer: Json = json.loads(output_of([self._program, *arguments, "--json"], self._environment, (0, 3)))
        return answer

    def ask(self, *arguments: str) -> Json:
        """A command's answer, from the agent."""
        return self._json(*arguments, "--connect", self._socket)

    def process(self, pid: int) -> Json:
        try:
            return self.ask("process", str(pid))
        except CannotCheck as error:
            print(error)
            return {}

    def snapshot(self) -> Json:
        with socket.socket(socket.AF_UNIX) as line:
            line.settimeout(PATIENCE_SECONDS)
            line.connect(self._socket.removeprefix("unix:"))
            connection = http.client.HTTPConnection("localhost")
            connection.sock = line
            connection.request("GET", "/api/v1/snapshot")
            answer: Json = json.load(connection.getresponse())
        return answer

    def report(self, uuid: str) -> Json:
        return self._json("report", "--ledger", self._ledger, "--by", "user", "--where", f"device={uuid}")

    @contextmanager
    def agent(self) -> Iterator[None]:
        log = self._folder / "agent.log"
        command = [self._program, "agent", "--ledger", self._ledger, "--listen", self._socket]
        with log.open("w") as output:
            process = subprocess.Popen(command, env=self._environment, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not any(line.endswith("ready") for line in log.read_text().splitlines()):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise CannotCheck(f"the agent did not start: {log.read_text().strip()}")
                time.sleep(0.05)
            yield
        finally:
            end(process)


@dataclass
class Workload:
    user: str
    busy: bool
    pid: int


@contextmanager
def workload(uuid: str, user: str, mebibytes: int, busy: bool) -> Iterator[Workload]:
    command = [sys.executable, str(Path(__file__).with_name("workload.py")), user, str(mebibytes)]
    # The user can read this, so it has nothing of root's but the way to the driver.
    environment = {key: value for key, value in os.environ.items() if key == "LD_LIBRARY_PATH"}
    environment |= {"CUDA_VISIBLE_DEVICES": uuid, "CUDA_CACHE_DISABLE": "1"}
    pipe = subprocess.PIPE
    process = subprocess.Popen([*command, "busy" if busy else "idle"], env=environment, stdin=pipe, stdout=pipe)
    try:
        assert process.stdout
        if not select.select([process.stdout], [], [], PATIENCE_SECONDS)[0] or not process.stdout.readline():
            raise CannotCheck(f"the workload of {user} did not start")
        yield Workload(user, busy, process.pid)
    finally:
        end(process)
