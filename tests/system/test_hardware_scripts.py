"""scripts/bundle, and scripts/check-hardware on the stand-in NVML with mocks of libcuda and nvidia-smi."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, HAS_HOSTS_PIDS, PROGRAM, ROOT

MIB = 1 << 20
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|nss_\w+))\.so")

# The mock of libcuda adds the workloads to the end of this.
SCENARIO = """\
drivers: {nvml_version: 570.86.15}
devices:
  - {uuid: GPU-mig, model: NVIDIA A30, units: 4, memory: 24GiB, bus: 1, slices: [{uuid: MIG-a, profile: 2g.12gb}],
     serial: "1650", vbios: 92.00.66.00.04, inforom: 1001.0205.00.02, power_limit: 165}
  - {uuid: GPU-free, model: NVIDIA L40S, memory: 46068MiB, reserved: 600MiB, memory_used: 4MiB, bus: 202,
     idle_watts: 40, busy_watts: 340, gpm: true, numa: 1, cpus: "16-31,48", serial: "1320", vbios: 95.02.66.00.02,
     inforom: G133.0242.00.03, counters: {ecc_single_lifetime: 7, remapped_rows_correctable: 2, pcie_width: 8}}
processes:
  - {device: MIG-a, invisible: true, memory: 1GiB}
"""
# What nvidia-smi would print of that node, while the workloads run.
GPUS = [
    {"uuid": "GPU-mig", "index": "0", "name": "NVIDIA A30", "pci.bus_id": "00000000:01:00.0"}
    | {"memory.total": "24576", "memory.used": "1024", "utilization.gpu": "[N/A]"}
    | {"power.draw": "60.00", "temperature.gpu": "30"},
    {"uuid": "GPU-free", "index": "1", "name": "NVIDIA L40S", "pci.bus_id": "00000000:CA:00.0"}
    | {"memory.total": "46068", "memory.used": "772", "utilization.gpu": "50"}
    | {"power.draw": "190.00", "temperature.gpu": "50"},
]
DETAILS = {
    "driver_version": ("570.86.15", "570.86.15"),
    "serial": ("1650", "1320"),
    "vbios_version": ("92.00.66.00.04", "95.02.66.00.02"),
    "inforom.img": ("1001.0205.00.02", "G133.0242.00.03"),
    "clocks.max.sm": ("1410", "2520"),
    "clocks.max.memory": ("1593", "9001"),
    "power.default_limit": ("165.00", "340.00"),
    "pcie.link.gen.max": ("4", "4"),
    "pcie.link.width.max": ("16", "16"),
    "clocks.sm": ("210", "2520"),
    "clocks.mem": ("1593", "9001"),
    "clocks.video": ("645", "1965"),
    "pstate": ("P0", "P0"),
    "temperature.memory": ("34", "56"),
    "fan.speed": ("[N/A]", "[N/A]"),
    "enforced.power.limit": ("165.00", "340.00"),
    "utilization.memory": ("[N/A]", "25"),
    "utilization.decoder": ("[N/A]", "0"),
    "memory.free": ("23552", "44696"),
    "memory.reserved": ("0", "600"),
    "pcie.link.gen.current": ("4", "4"),
    "pcie.link.width.current": ("16", "8"),
    "ecc.errors.corrected.volatile.total": ("0", "0"),
    "ecc.errors.uncorrected.volatile.total": ("0", "0"),
    "ecc.errors.corrected.aggregate.total": ("0", "7"),
    "ecc.errors.uncorrected.aggregate.total": ("0", "0"),
    "retired_pages.sbe": ("[N/A]", "[N/A]"),
    "retired_pages.dbe": ("[N/A]", "[N/A]"),
    "retired_pages.pending": ("[N/A]", "[N/A]"),
    "remapped_rows.correctable": ("[N/A]", "2"),
    "remapped_rows.uncorrectable": ("[N/A]", "0"),
    "remapped_rows.pending": ("[N/A]", "No"),
    "remapped_rows.failure": ("[N/A]", "0"),
    "topo": ("GPU0\t X \tSYS\tPIX\t0-15\t0\t\tN/A", "GPU1\tSYS\t X \tSYS\t16-31,48\t1\t\tN/A"),
    "gpm": ("- - - - -", "50 45 20 30 22"),
}
NVIDIA_SMI = (Path(__file__).parent / "hardware" / "nvidia_smi.py").read_text()

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can run workloads as two users")
needs_hosts_pids = pytest.mark.skipif(not HAS_HOSTS_PIDS, reason="needs the host's PID namespace")


def run(*command, status=0, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    if not shutil.which("patchelf"):
        pytest.skip("patchelf is absent; scripts/test installs it")
    folder = tmp_path_factory.mktemp("made") / "gauger"
    assert run(ROOT / "scripts" / "bundle", "--from", BUILD, folder).stdout == f"{folder}\n"
    shutil.rmtree(folder)
    return folder.with_suffix(".tar.gz")


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    place = tmp_path_factory.mktemp("moved") / "with a space"
    place.mkdir()
    run("tar", "-C", place, "-xf", archive)
    return place / "gauger"


class Node:
    """A machine whose NVML, libcuda and nvidia-smi are all in one private folder."""

    def __init__(self, gauger, libcuda):
        self.gauger, self.home = gauger, gauger.home
        self.scenario = gauger.write("node.yaml", SCENARIO)
        gauger.write("nvidia-smi", f"#!{sys.executable}\n{NVIDIA_SMI}").chmod(0o755)
        (self.home / "python3").symlink_to(sys.executable)
        shutil.copy(libcuda, self.home)
        self.set_facts()

    def set_facts(self, changes=None, extra_mib=0):
        gpus = [gpu | {field: cells[i] for field, cells in DETAILS.items()} for i, gpu in enumerate(GPUS)]
        gpus[1] |= changes or {}
        self.gauger.write("facts.json", json.dumps({"gpus": gpus, "extra_mib": extra_mib}))

    def check(self, *arguments, status, root=ROOT):
        environment = self.gauger.environment | {
            "PATH": f"{self.home}:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": f"{self.home}:{BUILD / 'lib' / 'gauger' / 'sim'}",
            "GAUGER_SCENARIO": str(self.scenario),
        }
        program = ("--gauger", PROGRAM) if root == ROOT else ()
        script = root / "scripts" / "check-hardware"
        return run(script, "--seconds", 4, *program, *arguments, status=status, env=environment)

    def workload_pids(self):
        return set(re.findall(r"pid: (\d+)", self.scenario.read_text()))


@pytest.fixture(scope="module")
def libcuda(tmp_path_factory):
    library = tmp_path_factory.mktemp("cuda") / "libcuda.so.1"
    run("c++", "-std=c++20", "-shared", "-fPIC", Path(__file__).parent / "hardware" / "libcuda.cpp", "-o", library)
    return library


@pytest.fixture
def node(gauger, libcuda):
    return Node(gauger, libcuda)


def failures(result):
    return {re.sub(r"\d{2,}", "N", subject) for subject in re.findall(r"^FAIL (.*): ", result.stdout, re.M)}


def test_a_bundle_is_small_and_has_no_glibc(archive, bundle):
    assert archive.stat().st_size < 40 * MIB
    assert [path.name for path in (bundle / "lib").rglob("*") if GLIBC.match(path.name)] == []


def test_a_moved_bundle_takes_only_glibc_from_the_machine(bundle, gauger):
    environment = gauger.environment | {"LD_DEBUG": "libs"}
    result = run(bundle / "bin" / "gauger", "ps", "--simulate", "demo", "--json", env=environment, cwd="/")
    assert {device["vendor"] for device in json.loads(result.stdout)["devices"]} == {"nvidia", "ascend"}
    loaded = [Path(path) for path in re.findall(r"calling init: (.+)", result.stderr)]
    assert "libstdc++.so.6" in [path.name for path in loaded]
    assert [path for path in loaded if bundle not in path.parents and not GLIBC.match(path.name)] == []


def test_bundle_overwrites_nothing(tmp_path):
    (tmp_path / "mine").write_text("kept")
    assert "exists" in run(ROOT / "scripts" / "bundle", "--from", BUILD, tmp_path, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


@needs_root
@needs_hosts_pids
def test_a_bundles_check_passes_where_both_agree_and_saves_the_readings(bundle, node, gauger):
    saved = gauger.home / "saved.yaml"
    result = node.check("--save-scenario", saved, status=0, root=bundle)
    assert re.findall(r"^ok +user of PID \d+: '(\w+)'", result.stdout, re.M) == ["daemon", "nobody"]
    assert "SIMULATED" in result.stdout
    assert re.findall(r"^not checked: (\w+)", result.stdout, re.M) == ["encoder_ratio"]
    assert [Path("/proc", pid).exists() for pid in node.workload_pids()] == [False, False]

    mig, part, gpu = gauger.json("ps", "--simulate", saved)["devices"]
    assert (mig["model"], mig["memory_used_bytes"], part["uuid"], part["fraction"]) == (
        "NVIDIA A30",
        1024 * MIB,
        "MIG-a",
        0.5,
    )
    assert (gpu["pci_bus_id"], gpu["memory_used_bytes"]) == ("00000000:CA:00.0", 772 * MIB)
    assert (gpu["utilization_ratio"], gpu["power_watts"], gpu["temperature_celsius"]) == (0.5, 190, 50)
    processes = {(each["unix_user"], each["memory_bytes"], each["utilization_ratio"]) for each in gpu["processes"]}
    assert processes == {("daemon", 256 * MIB, 0.5), ("nobody", 512 * MIB, 0)}


@needs_root
@needs_hosts_pids
def test_the_check_fails_on_each_figure_that_differs(node):
    readings = {"memory.used": "1372", "utilization.gpu": "90", "power.draw": "600.00", "temperature.gpu": "[N/A]"}
    readings |= {"clocks.sm": "1200", "pcie.link.width.current": "16", "serial": "9", "gpm": "50 45 20 90 22"}
    readings |= {"remapped_rows.failure": "Yes", "ecc.errors.corrected.aggregate.total": "8"}
    readings |= {"topo": "GPU1\tNV4\t X \tSYS\t16-31\t2\t\tN/A"}
    node.set_facts(readings | {"name": "NVIDIA L4", "memory.total": "45468"}, extra_mib=2)
    assert failures(node.check(status=1)) == {
        "GPU 1 model",
        "GPU 1 memory_total_bytes",
        "mean memory_used_bytes",
        "mean utilization_ratio",
        "mean power_watts",
        "mean temperature_celsius",
        "memory_bytes of PID N",
        "books: utilisation",
        "books: watts",
        "mean sm_clock_mhz",
        "dmon sm_clock_mhz",
        "mean pcie_width",
        "mean tensor_active_ratio",
        "GPM's activity is the utilisation",
        "GPU 1 serial",
        "GPU 1 ecc_single_lifetime",
        "GPU 1 remap_failed",
        "GPU 1 has failed",
        "GPU 1 links",
        "GPU 1 cpu_affinity",
        "GPU 1 numa_node",
        "process: daemon's peak",
        "process: nobody's peak",
        "process: daemon's utilisation",
        "process: watts of both",
    }


@needs_root
def test_the_check_fails_where_gauger_cannot_list_the_processes(node, gauger):
    gauger.write("node.yaml", "faults: [{kind: error, code: 999, call: nvmlDeviceGetComputeRunning}]\n" + SCENARIO)
    assert failures(node.check(status=1)) >= {"memory_bytes of PID N", "user of PID N", "books: users"}


@needs_root
def test_the_check_leaves_a_gpu_in_use_alone(node, gauger):
    gauger.write("node.yaml", SCENARIO + "  - {device: GPU-free, pid: 1, memory: 1048576}\n")
    assert "has no compute process" in node.check(status=1).stderr
    assert "lists no GPU 5" in node.check("--gpu", 5, status=1).stderr
    assert node.workload_pids() == {"1"}


@needs_root
def test_the_check_explains_a_workload_that_fails_and_ends_the_other(node, gauger):
    gauger.write("full", "")
    assert "cuMemAlloc_v2 failed with CUDA_ERROR_OUT_OF_MEMORY" in node.check(status=1).stderr
    assert [Path("/proc", pid).exists() for pid in node.workload_pids()] == [False]
