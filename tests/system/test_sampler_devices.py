"""gauger-sampler on the stand-in drivers."""

import os
import subprocess

import pytest
from harness import BUILD, HAS_HOSTS_PIDS, wait_for
from pytest import approx
from sampling import running, sampler, sleeper
from scenarios import A100, scenario

GIB = 1 << 30
STEADY = {**A100, "idle_watts": 200, "busy_watts": 200}


def simulate(gauger, **sections):
    file = scenario(gauger, **sections)
    gauger.environment.update(LD_LIBRARY_PATH=str(BUILD / "lib/gauger/sim"), GAUGER_SCENARIO=str(file))


def process(device, pid, gibibytes, load):
    return {"device": device, "pid": pid, "memory": f"{gibibytes}GiB", "load": load}


def figures(use):
    return use["count"], use["utilization_ratio"], use["memory_bytes"], use["estimated"]


def is_whole(row):
    return all(row[name]["power_watts"] is not None for name in row if name.startswith("gpu"))


@pytest.mark.skipif(not HAS_HOSTS_PIDS, reason="needs the host's PID namespace")
def test_a_level_has_its_own_part_of_each_device(gauger):
    with sleeper() as ours, sleeper() as theirs:
        slices = [{"name": "big", "profile": "4g.40gb"}, {"name": "small", "profile": "3g.40gb"}]
        devices = [
            {**STEADY, "name": "shared"},
            {**A100, "name": "hot"},
            {"name": "cut", "model": "NVIDIA H100 80GB HBM3", "memory": "80GiB", "gpm": True, "slices": slices},
            {"name": "npu", "vendor": "ascend", "model": "910B3", "idle_watts": 100, "busy_watts": 100},
        ]
        processes = [
            *(process("shared", ours.pid, 1, 0.6), process("shared", theirs.pid, 9, 0.2)),
            process("hot", theirs.pid, 2, 0.9),
            *(process("small", ours.pid, 5, 0.7), process("big", theirs.pid, 1, 0.35)),
            *(process("npu", ours.pid, 1, 0.7), process("npu", theirs.pid, 3, 0.1)),
        ]
        simulate(gauger, devices=devices, processes=processes, faults=[{"kind": "throttled", "device": "hot"}])
        with sampler(gauger, ours.pid, "--levels", "process,system", interval="200ms") as lines:
            assert lines.description["simulated"]
            assert [device["vendor"] for device in lines.description["devices"]] == [*["nvidia"] * 3, "ascend"]
            first = lines.row()
            row = lines.row(lambda row: is_whole(row) and row["gpu2"]["utilization_ratio"] and row["ticks"] >= 5)

    own, system = row["process"], row["system"]
    assert figures(own["gpu0"]) == approx((1, 0.6, GIB, 0))
    assert figures(system["gpu0"]) == approx((2, 0.8, 10 * GIB, 0))
    assert figures(own["gpu1"]) == (0, 0, 0, 0) and own["gpu1"]["energy_joules"] == 0
    assert (row["gpu0"]["throttled"], row["gpu1"]["throttled"], row["gpu3"]["throttled"]) == (0, 1, None)
    assert figures(own["gpu2"]) == approx((1, 0.3, 5 * GIB, 0), abs=0.01)
    assert row["gpu2"]["utilization_ratio"] == approx(0.5, abs=0.01)
    assert figures(own["gpu3"]) == approx((1, 0.2, GIB, 1))

    seconds = row["monotonic"] - first["monotonic"]
    assert row["gpu0"]["energy_joules"] == approx(200 * seconds, rel=0.25)
    assert own["gpu0"]["energy_joules"] == approx(0.75 * system["gpu0"]["energy_joules"])
    assert own["gpu3"]["energy_joules"] == approx(0.25 * row["gpu3"]["energy_joules"]) != 0


def test_a_hung_driver_costs_only_its_devices_and_not_the_exit(gauger):
    devices = [{**A100, "name": "stuck"}, {**A100, "name": "well"}]
    simulate(gauger, devices=devices)
    with sleeper() as watched, sampler(gauger, watched.pid) as lines:
        lines.row(is_whole)
        simulate(gauger, devices=devices, faults=[{"kind": "hang", "device": "stuck"}])
        lines.row(lambda row: any("stopped answering for gpu0" in note for note in lines.notes))
        row = lines.row(lambda row: row["gpu1"]["power_watts"] and not row["gpu0"]["power_watts"])
        assert {*row["gpu0"].values(), *row["process"]["gpu0"].values()} == {None}
        assert row["process"]["count"] == 1
        assert lines.stop()


def test_without_a_device_no_thread_is_kept_for_one(gauger):
    simulate(gauger, devices=[])
    with (
        sleeper() as watched,
        sampler(gauger, watched.pid, "--collectors", "cpu") as without,
        sampler(gauger, watched.pid, "--sys-root", gauger.home) as lines,
    ):
        threads = [f"/proc/{each.process.pid}/task" for each in (without, lines)]
        wait_for(lambda: len(os.listdir(threads[0])) == len(os.listdir(threads[1])), "the drivers' threads to end")
        assert "gpu0" not in lines.row() and lines.notes == []


def test_a_driver_that_will_not_start_gives_a_note(gauger):
    simulate(gauger, devices=[A100], faults=[{"kind": "mismatch"}])
    with sleeper() as watched, sampler(gauger, watched.pid) as lines:
        assert lines.description["devices"] == [] and lines.row()["process"]["count"] == 1
        assert "differ in version" in lines.notes[0]


def test_devices_are_read_at_their_own_rate(gauger):
    simulate(gauger, devices=[A100])
    calls = gauger.home / "calls"
    gauger.environment["GAUGER_CALL_LOG"] = str(calls)
    with sleeper() as watched, sampler(gauger, watched.pid, interval="10ms") as lines:
        first = lines.row()
        lines.row(lambda row: row["ticks"] >= 50)
        last = lines.stop()[-1]
    assert 2 <= calls.read_text().count("nvmlDeviceGetPowerUsage") <= (last["monotonic"] - first["monotonic"]) * 10 + 3


def test_a_job_sees_only_its_devices(gauger):
    devices = [{**A100, "name": name, "uuid": f"GPU-{name}"} for name in "abc"]

    def seen(**variables):
        gauger.environment.update(variables)
        with running("sleep", 300, env=gauger.environment) as watched, sampler(gauger, watched.pid) as lines:
            return [device["uuid"] for device in lines.description["devices"]]

    simulate(gauger, devices=devices, faults=[{"kind": "refused", "device": "a"}])
    assert seen() == ["GPU-b", "GPU-c"]
    simulate(gauger, devices=devices)
    assert seen(SLURM_JOB_ID="7", SLURM_JOB_GPUS="0,2") == ["GPU-a", "GPU-c"]
    assert seen(SLURM_STEP_ID="0") == ["GPU-a", "GPU-b", "GPU-c"]
    assert seen(SLURM_STEP_GPUS="1") == ["GPU-b"]


def test_in_a_container_a_level_has_the_whole_device_as_an_estimate(gauger):
    contained = ("unshare", "--pid", "--kill-child", "--mount-proc")
    if subprocess.run([*contained, "true"], capture_output=True).returncode != 0:
        pytest.skip("making a PID namespace needs root")
    # The host's process 1 is not the container's.
    simulate(gauger, devices=[STEADY], processes=[process("0", 1, 1, 0.1), process("0", 99_999, 3, 0.4)])
    with sampler(gauger, 1, prefix=contained) as lines:
        assert figures(lines.row(is_whole)["process"]["gpu0"]) == (None, 0.5, 4 * GIB, 1)
        assert "whole device's" in lines.notes[0]
