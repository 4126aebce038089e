"""`gauger process`: a process's own part of a device, while it runs and after."""

import os
import shutil

import pytest
from harness import BUILD, wait_for
from sample_node import FAST, GPU_A, NODE, SLICE, pairs, pid_of, values
from sandbox import as_user
from scenarios import scenario

ORIGINAL = """----------------------------------------------------------------------
GPU ID                       : 0
----------Execution Stats---------------------------------------------
PID                          : {pid}
Name                         : train
Start Time                   : {start}
End Time                     : Running
----------Performance Stats-------------------------------------------
Energy Consumed (Joules)     : {energy}
Max GPU Memory Used (bytes)  : 2147483648
Avg SM Clock (MHz)           : 1755
Avg Memory Clock (MHz)       : 2619
Avg SM Utilization (%)       : 50
Avg Memory Utilization (%)   : 29
Avg PCIe Rx Bandwidth (MB)   : 128
Avg PCIe Tx Bandwidth (MB)   : 64
----------Event Stats-------------------------------------------------
Single Bit ECC Errors        : 0
Double Bit ECC Errors        : 0
Critical XID Errors          : 0
----------Slowdown Stats----------------------------------------------
Due to - Power (%)           : 0
       - Thermal (%)         : 0
       - Reliability (%)     : 0
       - Board Limit (%)     : 0
       - Low Utilization (%) : 0
       - Sync Boost (%)      : 0
----------Process Utilization-----------------------------------------
Avg SM Utilization (%)       : 50
"""
WATTS = 300


def test_alone_it_watches_first_and_says_for_how_long(gauger):
    gauger.environment["GAUGER_INTERVAL"] = "100ms"
    alone = ("--simulate", scenario(gauger, **NODE))
    listing = gauger.json("ps", *alone)
    pid = pid_of(listing, "train")
    result = gauger.run("process", "--pid", pid, *alone)
    found = dict(pairs(result.stdout))
    energy = found["Energy Consumed (Joules)"]
    assert result.stdout.startswith(ORIGINAL.format(pid=pid, start=found["Start Time"], energy=energy))
    assert (found["Owner"], found["Device"]) == ("user u1, job 7", GPU_A)
    seconds = int(found["Measured Over"].split("s,")[0])
    assert seconds >= 3
    assert int(energy) / seconds == pytest.approx(200.9, rel=0.2)
    assert f"watching process {pid} for 3s; the figures cover only that time" in result.stderr

    at_once = (*alone, "--duration", 0)
    on_slice = gauger.run("process", pid_of(listing, "\x1b[2J"), *at_once, "--device", 2).stdout
    assert [values(on_slice, label) for label in ("GPU ID", "Name", "Device")] == [["2"], [r"\x1b[2J"], [SLICE]]
    [stay] = gauger.json("process", pid_of(listing, "infer"), *at_once)["devices"]
    assert (stay["gpu"], stay["utilization_ratio"], stay["owner"]["user"]) == (1000, 0.75, "u4")
    assert (stay["xid_errors"], stay["power_slowdown_ratio"]) == (None, None)
    assert "leave out --device" in gauger.run("process", pid, *at_once, "--device", 1, status=1).stderr
    assert "only if `gauger agent` was running" in gauger.run("process", 2**31 - 1, *alone, status=1).stderr


def as_a_user(gauger):
    """The start of a command that is not root's. The checkout may lie where only root can look."""
    if os.geteuid() != 0:
        return ()
    shutil.copytree(BUILD / "lib/gauger", gauger.home / "lib/gauger")
    (gauger.home / "bin").mkdir()
    program = shutil.copy(BUILD / "bin/gauger", gauger.home / "bin")
    gauger.home.chmod(0o777)
    return (*as_user(61001), "sh", "-c", f'shift; exec {program} "$@"', "sh")


def test_two_processes_pay_for_a_device_between_them_also_when_they_have_ended(gauger):
    prefix = as_a_user(gauger)

    def write(*names):
        processes = [
            {"device": "0", "user": "u1", "name": name, "memory": "1GiB", "load": loads[name]} for name in names
        ]
        return scenario(gauger, devices=[{"idle_watts": WATTS, "busy_watts": WATTS}], processes=processes)

    def stay_of(name, *more):
        [stay] = gauger.json("process", pids[name], *more, prefix=prefix)["devices"]
        return stay

    loads = {"large": 0.6, "small": 0.2}
    file = write("large", "small")
    agent = gauger.agent("--simulate", file, "--listen", f"unix:{gauger.home}/agent.sock", *FAST, prefix=prefix)
    pids = {name: pid_of(agent.json("/api/v1/ps"), name) for name in loads}
    wait_for(lambda: stay_of("small")["measured_seconds"] >= 2, "two seconds of sharing")
    write("large")
    wait_for(lambda: not stay_of("small")["running"], "the end of one")
    assert stay_of("large")["running"]
    write()
    wait_for(lambda: not stay_of("large")["running"], "the end of the other")

    large, small = stay_of("large"), stay_of("small")
    [held] = agent.json("/api/v1/report")["rows"]
    assert large["energy_joules"] + small["energy_joules"] == pytest.approx(held["energy_kwh"] * 3.6e6, abs=0.01)
    # A quarter of the use, over whole seconds, of which the first may have been metered in part.
    assert small["energy_joules"] == pytest.approx(WATTS / 4 * small["measured_seconds"], abs=WATTS / 4)
    ended = dict(pairs(gauger.run("process", pids["small"], prefix=prefix).stdout))
    assert (ended["Name"], ended["End Time"]) == ("small", small["to"][:19].replace("T", " ") + " +0000 UTC")

    assert agent.stop() == 0
    assert stay_of("small", "--simulate", file, "--ledger", gauger.ledger) == small
