"""Verdicts on real commands. Thresholds of CPU use are lowered to what a crowded machine still gives."""

import json
import os
import subprocess
import sys

import pytest
from scenarios import A100, scenario

SPIN = "import time\nend = time.monotonic() + 2\nwhile time.monotonic() < end: pass"
SYNC = """import os, time
file, end = os.open("synced", os.O_WRONLY | os.O_CREAT), time.monotonic() + 2
while time.monotonic() < end:
    os.pwrite(file, b"x" * 100, 0)
    os.fsync(file)
"""
LOG = """import time
with open("log", "w") as file:
    for step in range(300):
        print(step, file=file, flush=True)
        time.sleep(0.004)
"""
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")


def python(code):
    return sys.executable, "-S", "-c", code


def profiled(gauger, *arguments, thresholds=None, **options):
    settings = gauger.write("thresholds.yaml", json.dumps({"profile": {"thresholds": thresholds or {}}}))
    file = gauger.home / "summary.json"
    gauger.run("profile", "--config", settings, "--summary", file, *arguments, cwd=gauger.home, **options)
    return json.loads(file.read_text())


def evidence(summary):
    return {verdict["tag"]: verdict["evidence"] for verdict in summary["verdicts"]}


def on_gpus(gauger, loads, command, **sections):
    """The arguments for a command that has these loads on the first of eight stand-in GPUs."""
    file = scenario(gauger, devices=[A100] * 8, **sections)
    processes = [{"device": str(n), "pid": "PID", "memory": "9GiB", "load": load} for n, load in enumerate(loads)]
    draft = gauger.write("draft", json.dumps({**json.loads(file.read_text()), "processes": processes}))
    return "--simulate", file, "sh", "-c", f'sed -i s/PID/$$/g {draft}; mv {draft} {file}; exec "$@"', "sh", *command


def test_sleep_a_log_and_a_tiny_command_get_none(gauger):
    assert profiled(gauger, *python(LOG))["verdicts"] == []
    assert profiled(gauger, "true", thresholds={"cpu_ratio": 0.001, "min_seconds": 5})["verdicts"] == []


@needs_two_cpus
def test_a_loop_is_one_thread_bound(gauger):
    assert list(evidence(profiled(gauger, *python(SPIN), thresholds={"one_thread_ratio": 0.03}))) == [
        "one-thread-bound"
    ]


@needs_two_cpus
def test_a_loop_that_gets_part_of_a_cpu_is_one_thread_bound_all_the_same(gauger):
    pinned = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    with subprocess.Popen([*pinned, *python("while True: pass")]) as rival:
        try:
            found = evidence(profiled(gauger, *pinned, *python(SPIN.replace("+ 2", "+ 3"))))
        finally:
            rival.kill()
    assert "wanted a whole CPU" in found["one-thread-bound"]


def test_a_loop_on_its_only_cpu_is_cpu_bound(gauger):
    prefix = ("taskset", "-c", min(os.sched_getaffinity(0)))
    found = evidence(profiled(gauger, *python(SPIN), thresholds={"cpu_ratio": 0.03}, prefix=prefix))
    assert list(found) == ["cpu-bound"]
    assert "of 1 CPU busy" in found["cpu-bound"]


def test_small_synced_writes_are_io_bound(gauger):
    summary = profiled(gauger, *python(SYNC), thresholds={"io_min_calls_per_second": 1, "one_thread_ratio": 1})
    if not summary["written_bytes"]:
        pytest.skip("the temporary folder is not on a disk")
    assert "It wrote" in evidence(summary)["io-bound"]


@needs_two_cpus
def test_ranks_of_which_one_sleeps_are_uneven(gauger):
    command = ("sh", "-c", 'RANK=0 sleep 2 & RANK=1 "$@"; wait', "sh", *python(SPIN))
    found = evidence(profiled(gauger, *command, thresholds={"one_thread_ratio": 0.03}))
    assert "The busiest rank used" in found["uneven-ranks"]


@needs_two_cpus
@pytest.mark.parametrize(
    ("load", "tags"), [(1.0, ["gpu-util-bound"]), (0.3, ["gpu-starved", "one-thread-bound"])], ids=["fed", "starved"]
)
def test_a_spinning_feeder_is_blamed_only_if_its_gpu_waits(gauger, load, tags):
    thresholds = {"one_thread_ratio": 0.03, "gpu_util_ratio": 0.5}
    found = evidence(profiled(gauger, *on_gpus(gauger, [load], python(SPIN)), thresholds=thresholds))
    assert list(found) == tags
    assert found[tags[0]].startswith("GPU 0 was")


def test_a_hot_gpu_and_a_lagging_one(gauger):
    arguments = on_gpus(gauger, [1.0, 0.3], ("sleep", "3"), faults=[{"kind": "throttled", "device": "0"}])
    found = evidence(profiled(gauger, *arguments))
    assert list(found) == ["throttled", "uneven-ranks"]
    assert "slowed GPU 0 for" in found["throttled"]
    assert "GPU 1 only" in found["uneven-ranks"]
