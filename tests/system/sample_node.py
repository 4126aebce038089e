"""One node for the tests of go-dcgm's samples and routes, and ways to read what they print."""

import contextlib
import re
import subprocess

from harness import PROGRAM, wait_for

GPU_A = "GPU-aaaaaaaa-0000-0000-0000-000000000000"
SLICE = "MIG-cccccccc-0000-0000-0000-000000000000"
FAST = ("--interval", "100ms")

BUSY = {
    "name": "a",
    "uuid": GPU_A,
    "model": "NVIDIA H100 80GB HBM3",
    "memory": "80GiB",
    "reserved": 0,
    "bus": 0x1B,
    "serial": "1650000000001",
    "vbios": "96.00.74.00.01",
    "inforom": "G520.0200.00.05",
    "power_limit": 700,
    "pcie_generation": 5,
    "cpus": "0-11,24-35",
    "upstream": ["bridge", "switch"],
    "nvlinks": {"b": 4},
    # At half load it draws 200.9 W and is 55 °C warm.
    **{"idle_watts": 100, "busy_watts": 301.8, "idle_celsius": 30, "busy_celsius": 80},
    "counters": {
        **{"memory_busy_ratio": 0.29, "encoder_ratio": 0.07, "decoder_ratio": 0.03, "fan_ratio": 0.57},
        **{"sm_clock_mhz": 1755, "memory_clock_mhz": 2619, "performance_state": 2, "bar1_used_bytes": 9 << 20},
        **{"ecc_single_lifetime": 12, "ecc_double_lifetime": 1, "pcie_replays": 4},
        **{"pcie_rx_bytes_per_second": 128e6, "pcie_tx_bytes_per_second": 64e6},
    },
}
NODE = {
    "drivers": {"nvml_version": "580.65.06"},
    "devices": [
        BUSY,
        {"name": "b", "bus": 0x1C, "upstream": ["bridge", "switch"], "serial": "\x1b[2J\nGPU : 9"},
        {
            "name": "cut",
            "gpm": True,
            "upstream": ["bridge"],
            "slices": [{"name": "half", "profile": "3g.40gb", "instance": 1, "uuid": SLICE, "memory": "40GiB"}],
        },
        {"name": "far", "numa": 1, "counters": {"remap_failed": 1}},
        {"name": "npu", "vendor": "ascend", "model": "910B3"},
    ],
    "jobs": [
        {"id": 7, "user": "u1", "devices": ["a"], "processes": [{"name": "train", "memory": "2GiB", "load": 0.5}]},
        {"id": 8, "user": "u2", "devices": ["far"]},
    ],
    "processes": [
        {"device": "half", "user": "u3", "name": "\x1b[2J", "memory": "1GiB", "load": 0.25},
        {"device": "npu", "user": "u4", "name": "infer", "memory": "4GiB", "load": 0.75},
    ],
}


def pairs(text):
    """The `label : value` lines, in order."""
    return [(label.strip(), value) for label, value in re.findall(r"^([^:\n]+): (.*)$", text, re.MULTILINE)]


def values(text, label):
    return [value for name, value in pairs(text) if name == label]


def pid_of(listing, name):
    """From the JSON of `ps`."""
    return next((one["pid"] for device in listing["devices"] for one in device["processes"] if one["name"] == name), 0)


def settled_agent(gauger, file):
    """An agent on NODE that has taken its slow readings and booked a few seconds."""
    agent = gauger.agent("--simulate", file, "--listen", f"unix:{gauger.environment['GAUGER_SOCKET']}", *FAST)
    pid = wait_for(lambda: pid_of(agent.json("/api/v1/ps"), "train"), "the process")
    wait_for(lambda: gauger.json("process", pid)["devices"][0]["measured_seconds"] >= 2, "two seconds in the books")
    wait_for(lambda: agent.json("/dcgm/device/status/id/0/json")["PCI"]["Throughput"]["Rx"], "the slow readings")
    return agent


class Running:
    """A command that has not ended yet."""

    def __init__(self, process, output, errors):
        self.process, self._output, self._errors = process, output, errors

    @property
    def output(self):
        """Its whole lines so far."""
        return "".join(self._output.read_text().rpartition("\n")[:2])

    @property
    def errors(self):
        return self._errors.read_text()

    def wait(self):
        return self.process.wait(timeout=60)


@contextlib.contextmanager
def running(gauger, name, *arguments):
    output, errors = gauger.home / f"{name}.out", gauger.home / f"{name}.err"
    with output.open("w") as out, errors.open("w") as err:
        process = subprocess.Popen([PROGRAM, *map(str, arguments)], env=gauger.environment, stdout=out, stderr=err)
    try:
        yield Running(process, output, errors)
    finally:
        process.kill()
        process.wait()
