"""Who owns real processes, in real cgroups and namespaces. Only the driver that lists them is a stand-in."""

import json
import shutil
from pathlib import Path

import pytest
from harness import wait_for
from sandbox import Sandbox, as_user, in_cgroup, lacks

GIB = 1 << 30
POD = "3f2a9c10-5b7e-4d21-9a66-0c1d2e3f4a5b"
POD_SLICE = f"kubepods-burstable-pod{POD.replace('-', '_')}.slice"
CONTAINER = "c0ffee01" * 8
OTHER = "ab12cd34" * 8


@pytest.fixture
def sandbox():
    if reason := lacks():
        pytest.skip(reason)
    with Sandbox() as box:
        yield box


def start(sandbox, user, cgroup="", program="sleep", before=()):
    """Returns the PID of a process that has reached its cgroup, its user and its program."""
    pid = sandbox.start(*in_cgroup(cgroup), *as_user(user), *before, program, "infinity").pid
    wait_for(lambda: Path(f"/proc/{pid}/comm").read_text() == Path(program).name + "\n", f"{program} to start")
    return pid


def scenario(gauger, *pids):
    """One GPU, on which each process has 1 GiB and a load of 0.2."""
    processes = [{"device": "gpu", "pid": pid, "memory": GIB, "load": 0.2} for pid in pids]
    return gauger.write("scenario.yaml", json.dumps({"devices": [{"name": "gpu"}], "processes": processes}))


def look(gauger, prefix, *pids):
    [device] = gauger.json("ps", "--simulate", scenario(gauger, *pids), prefix=prefix)["devices"]
    return device


def known(owner):
    return {field: name for field, name in owner.items() if name is not None}


def owners(device):
    return {process["pid"]: known(process["owner"]) for process in device["processes"]}


def shares(device):
    return sorted(((known(holding["owner"]), holding["share"]) for holding in device["holdings"]), key=str)


def test_users_with_a_process_hold_equal_shares(gauger, sandbox):
    first, second, other = (start(sandbox, user) for user in ("user1", "user1", 61999))
    device = look(gauger, sandbox.prefix, first, second, other)
    assert owners(device) == {first: {"user": "user1"}, second: {"user": "user1"}, other: {"user": "61999"}}
    assert shares(device) == [({"user": "61999"}, 0.5), ({"user": "user1"}, 0.5)]


def test_the_cgroup_names_the_container_the_pod_and_the_job(gauger, sandbox):
    in_container = {"user": "user1", "container_id": CONTAINER}
    in_pod = {"pod_uid": POD, "container_id": CONTAINER}
    in_job = {"user": "user1", "job": "12"}
    places = {
        "system.slice/sshd.service": {"user": "user1"},
        f"docker/{CONTAINER}": in_container,
        f"system.slice/docker-{CONTAINER}.scope": in_container,
        f"machine.slice/libpod-{CONTAINER}.scope/container": in_container,
        f"machine.slice/libpod-conmon-{CONTAINER}.scope": {"user": "user1"},
        f"kubepods/burstable/pod{POD}/{CONTAINER}": in_pod,
        f"kubepods.slice/kubepods-burstable.slice/{POD_SLICE}/cri-containerd-{CONTAINER}.scope": in_pod,
        f"system.slice/containerd.service/{POD_SLICE}:cri-containerd:{CONTAINER}": in_pod,
        f"docker/{OTHER}/kubepods/besteffort/pod{POD}/{CONTAINER}": in_pod,
        "slurm/uid_61001/job_12/step_batch": in_job,
        "system.slice/slurmstepd.scope/job_12/step_0/user/task_0": in_job,
    }
    expected = {start(sandbox, "user1", cgroup): owner for cgroup, owner in places.items()}
    assert owners(look(gauger, sandbox.prefix, *expected)) == expected


def test_a_rootless_container_is_its_users_whatever_it_runs_as(gauger, sandbox):
    pid = start(sandbox, 165536, f"user.slice/user-61002.slice/user@61002.service/user.slice/libpod-{CONTAINER}.scope")
    assert owners(look(gauger, sandbox.prefix, pid)) == {pid: {"user": "user2", "container_id": CONTAINER}}


def test_nothing_that_a_tenant_can_write_decides_who_pays(gauger, sandbox):
    own_tree = "user.slice/user-61001.slice/user@61001.service"
    look_alike = shutil.copy(shutil.which("sleep"), sandbox.folder / "Xorg")
    pids = (
        start(sandbox, "user1", before=("env", "USER=user2", "SLURM_JOB_ID=7", "SLURM_JOB_USER=user2")),
        start(sandbox, "user1", f"{own_tree}/slurm/uid_61002/job_7/step_0"),
        start(sandbox, "user1", f"{own_tree}/kubepods/pod{POD}"),
        start(sandbox, "user1", program=look_alike),
    )
    assert owners(look(gauger, sandbox.prefix, *pids)) == {pid: {"user": "user1"} for pid in pids}
    assert shares(look(gauger, sandbox.prefix, pids[-1])) == [({"user": "user1"}, 1)]


def test_the_systems_display_server_holds_nothing(gauger, sandbox):
    display = start(sandbox, 0, program=shutil.copy(shutil.which("sleep"), sandbox.folder / "Xorg"))
    device = look(gauger, sandbox.prefix, display, start(sandbox, "user2"))
    assert shares(device) == [({"user": "user2"}, 1)]
    assert display in owners(device)


def test_the_books_follow_real_processes(gauger, sandbox):
    pids = start(sandbox, "user1"), start(sandbox, "user1"), start(sandbox, "user2", f"docker/{CONTAINER}")
    socket = f"unix:{gauger.environment['GAUGER_SOCKET']}"
    agent = gauger.agent("--simulate", scenario(gauger, *pids), listen=socket, prefix=sandbox.prefix)
    wait_for(lambda: gauger.json("report")["total"]["used_hours"] * 3600 > 1, "the first books")
    assert agent.stop() == 0
    rows = {row["user"]: row for row in gauger.report("--by", "user")["rows"]}
    assert rows["user1"]["allocated_hours"] == rows["user2"]["allocated_hours"]
    assert rows["user1"]["used_hours"] == pytest.approx(2 * rows["user2"]["used_hours"], rel=1e-4)


def assert_unattributed(device, pid):
    [process] = (process for process in device["processes"] if process["pid"] == pid)
    assert (process["name"], known(process["owner"]), process["memory_bytes"]) == (None, {}, GIB)
    assert device["memory_used_bytes"] == len(device["processes"]) * GIB


def advice(gauger, prefix, pid):
    """What `doctor` says of the processes; None if it finds no fault."""
    checks = gauger.json("doctor", "--simulate", scenario(gauger, pid), prefix=prefix)["checks"]
    [check] = (check for check in checks if check["name"] == "processes")
    return None if check["status"] == "ok" else check["detail"]


def test_in_a_pid_namespace_of_its_own_gauger_names_nobody_until_given_the_hosts_proc(gauger, sandbox):
    pid = start(sandbox, "user1")
    contained = (*sandbox.prefix, "unshare", "--pid", "--fork", "--mount-proc")
    # PID 1 exists in there too, and is another process than the one that the driver means.
    device = look(gauger, contained, pid, 1)
    assert_unattributed(device, pid)
    assert_unattributed(device, 1)
    assert "--pid=host" in advice(gauger, contained, pid)
    assert advice(gauger, sandbox.prefix, pid) is None

    sandbox.run("mount", "--bind", "--mkdir", "/proc", "host-proc")
    gauger.environment["GAUGER_PROC_ROOT"] = str(sandbox.folder / "host-proc")
    assert owners(look(gauger, contained, pid)) == {pid: {"user": "user1"}}
    assert advice(gauger, contained, pid) is None


@pytest.mark.parametrize("level", [1, 2])
def test_hidepid_leaves_other_users_unattributed_until_gauger_joins_its_group(gauger, sandbox, level):
    own, hidden = start(sandbox, "user1"), start(sandbox, "user2")
    sandbox.run("mount", "-t", "proc", "-o", f"hidepid={level},gid=61500", "proc", "/proc")
    shutil.chown(gauger.home, 61001)
    # The build may be in a folder that only root may enter.
    reader = ("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search")
    outsider = (*sandbox.prefix, *as_user("user1"), *reader)
    device = look(gauger, outsider, own, hidden)
    assert owners(device)[own] == {"user": "user1"}
    assert_unattributed(device, hidden)
    assert "gid=" in advice(gauger, outsider, hidden)

    member = (*sandbox.prefix, "setpriv", "--reuid=61001", "--regid=61500", "--clear-groups", *reader)
    assert owners(look(gauger, member, hidden)) == {hidden: {"user": "user2"}}
    assert advice(gauger, member, hidden) is None
