"""Pods on Ascend chips from end to end: a real kubelet runs them, and the chart's plugin and agent serve them."""

import json
import os
import signal
import time
from datetime import datetime
from pathlib import Path

import pytest
from ascend_node import ASSETS, CHIPS, RESOURCE, SLOTS, AscendRelease
from chart import environment_of
from control_plane import path_of, pod
from hami_scheduler import WORD, hard, lock_of, phase_of, soft, whole
from kubelet_node import KubeletNode, container_id
from scenarios import seconds, series

A, B, C, D = CHIPS.values()
GIB = 1 << 30


@pytest.fixture(scope="module")
def node():
    with KubeletNode() as node:
        for name in ("vision", "speech"):
            node.namespace(name, labels={"gauger/user": f"{name}-lab"})
        yield node


@pytest.fixture(scope="module")
def installed(node):
    return AscendRelease(node)


@pytest.fixture
def release(installed):
    yield installed
    installed.clear()


def uid(a_pod):
    return a_pod["metadata"]["uid"]


def granted(pid):
    return {name: value for name, value in environment_of(pid).items() if name.startswith(("ASCEND_", "NPU_"))}


def mounts(pid):
    """`ro` or `rw`, by path."""
    lines = [line.split() for line in Path(f"/proc/{pid}/mountinfo").read_text().splitlines()]
    return {fields[4]: fields[5][:2] for fields in lines}


def bill(release, by, a_pod=None):
    where = ("--where", f"pod_uid={uid(a_pod)}") if a_pod else ()
    return release.json("report", "--by", by, *where)["rows"]


def billed_seconds(release, a_pod):
    return sum(seconds(row, "allocated") for row in bill(release, "pod", a_pod))


def unix(text):
    return int(datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp())


def test_the_plugin_registers_with_the_kubelet_and_with_hamis_scheduler(node, release):
    key = f"hami.io/node-register-{WORD}"
    node.wait_for(lambda: key in node.object()["metadata"]["annotations"], "the node's annotations")
    now = node.object()
    assert now["status"]["capacity"][RESOURCE] == str(len(CHIPS) * SLOTS)
    chips = json.loads(now["metadata"]["annotations"][key])
    assert [(chip["id"], chip["count"], chip["health"]) for chip in chips] == [
        (one, SLOTS, True) for one in (A, B, C, D)
    ]
    assert now["metadata"]["annotations"]["hami-vnpu-core"] == "true"


def test_each_container_starts_with_its_own_variables_and_mounts(node, release):
    wide = release.start_pod("wide", {"main": [soft(D, 32768, 50), soft(B, 32768, 50)]})
    pair = release.start_pod("pair", {"one": [soft(A, 8192, 10)], "plain": [], "two": [soft(A, 16384, 30)]})
    others = release.start_pod("others", {"whole": [whole(C)], "hard": [hard(A)]})
    assert [phase_of(node.plane, one) for one in (wide, pair, others)] == ["success"] * 3
    assert lock_of(node.plane, node.name) is None

    assert granted(node.pid_of(pair, "plain")) == {}
    assert granted(node.pid_of(others, "whole")) == {"ASCEND_VISIBLE_DEVICES": "5"}
    assert granted(node.pid_of(others, "hard")) == {"ASCEND_VISIBLE_DEVICES": "2", "ASCEND_VNPU_SPECS": "vir05_1c_16g"}
    assert not [path for name in ("whole", "hard") for path in mounts(node.pid_of(others, name)) if "hami" in path]
    sliced = [(wide, "main", "7,3", "32768", "50"), (pair, "one", "2", "8192", "10"), (pair, "two", "2", "16384", "30")]
    for a_pod, name, ids, quota, priority in sliced:
        pid = node.pid_of(a_pod, name)
        assert granted(pid) == {
            "ASCEND_VISIBLE_DEVICES": ids,
            "NPU_MEM_QUOTA": quota,
            "NPU_PRIORITY": priority,
            "NPU_GLOBAL_SHM_PATH": f"/hami-shared-region/{ids[0]}_global_registry",
            "NPU_LOCAL_SHM_PATH": "/hami-vnpu-shmem/vnpu_local_shmem",
        }
        read_only = ("/etc/ld.so.preload", "/hami-vnpu-core/libvnpu.so", "/usr/local/Ascend/driver/lib64/driver")
        expected = dict.fromkeys(read_only, "ro") | {"/hami-vnpu-shmem": "rw", "/hami-shared-region": "rw"}
        assert expected.items() <= mounts(pid).items()
        inside = Path(f"/proc/{pid}/root")
        assert (inside / "hami-vnpu-shmem").samefile(release.folder(a_pod, name))
        assert {file.name: file.read_text() for file in (inside / "hami-vnpu-core").iterdir()} == ASSETS


def test_real_processes_appear_under_their_pod_container_and_device(node, release):
    wide = release.start_pod("wide", {"main": [soft(D, 32768, 50), soft(B, 32768, 50)]})
    pair = release.start_pod("pair", {"one": [soft(A, 8192, 10)], "two": [soft(A, 16384, 20)]}, "speech")
    # The chip, the container, its place among that container's chips, and the GiB used and allowed.
    uses = [
        (B, wide, "main", 0, 5, 32),
        (D, wide, "main", 1, 7, 32),
        (A, pair, "one", 0, 1, 8),
        (A, pair, "two", 0, 2, 16),
    ]
    release.play(
        processes=[
            {"device": chip, "pid": node.pid_of(a_pod, name), "memory": used * GIB, "load": 0.1}
            for chip, a_pod, name, _, used, _ in uses
        ]
    )
    expected = {
        (chip, node.pid_of(a_pod, name), used * GIB, uid(a_pod), name, container_id(a_pod, name))
        for chip, a_pod, name, _, used, _ in uses
    }

    def listed():
        names = ("pod_uid", "container", "container_id")
        return {
            (chip["uuid"], one["pid"], one["memory_bytes"], *(one["owner"][name] for name in names))
            for chip in release.json("ps")["devices"]
            for one in chip["processes"]
        }

    node.await_value(listed, expected)

    def exported(chip, a_pod, name, place):
        ours, hamis = release.metrics(), release.metrics(9395)
        labels = {"namespace": a_pod["metadata"]["namespace"], "pod": a_pod["metadata"]["name"], "container": name}
        assert len(series(hamis, "hami_vgpu_memory_limit_bytes")) == len(uses)
        return [
            *series(ours, "gauger_container_memory_bytes", uuid=chip, **labels),
            *series(hamis, "hami_vgpu_memory_used_bytes", device_uuid=chip, vdevice_index=place, **labels),
            *series(hamis, "hami_vgpu_memory_limit_bytes", device_uuid=chip, vdevice_index=place, **labels),
        ]

    for *which, used, limit in uses:
        node.await_value(lambda which=which: exported(*which), [used * GIB, used * GIB, limit * GIB])
    ours = release.metrics()
    assert series(ours, "gauger_owner_share_ratio", pod="wide", user="vision-lab") == [0.5, 0.5]
    assert series(ours, "gauger_owner_share_ratio", pod="pair", user="speech-lab", uuid=A) == [0.375]

    def reported():
        rows = [row for a_pod in (wide, pair) for row in bill(release, "user,pod,container,device", a_pod)]
        names = ("user", "pod", "container", "device", "peak_memory_bytes")
        return {tuple(row[name] for name in names) for row in rows if row["used_hours"]}

    in_books = {("vision-lab", "wide", "main", B, 5 * GIB), ("vision-lab", "wide", "main", D, 7 * GIB)}
    in_books.add(("speech-lab", "pair", "one,two", A, 3 * GIB))
    node.await_value(reported, in_books)


def test_the_plugin_comes_back_after_the_kubelet_is_killed(node, release):
    before = release.start_pod("before", {"main": [soft(A)]})
    pids = [release.pid("plugin"), release.pid("agent"), node.pid_of(before)]
    node.kill_kubelet()
    # Only the new kubelet can put this right, and only once the plugin has told it of the chips.
    node.plane.patch(f"/api/v1/nodes/{node.name}/status", {"status": {"allocatable": {RESOURCE: "0"}}})
    node.start_kubelet()
    release.await_slots(len(CHIPS) * SLOTS)

    after = release.start_pod("after", {"main": [whole(B)]})
    assert granted(node.pid_of(after)) == {"ASCEND_VISIBLE_DEVICES": "3"}
    assert [release.pid("plugin"), release.pid("agent"), node.pid_of(node.await_running(before))] == pids
    node.wait_for(lambda: billed_seconds(release, after), "the new pod to be billed")
    node.wait_for(lambda: set(series(release.metrics(), "gauger_collector_up")) == {1}, "every collector to work")
    node.await_value(lambda: [row["share"] for row in bill(release, "run", before)], [0.25])


def test_an_ended_pod_stops_being_billed_and_loses_its_folder_while_a_live_one_keeps_both(node, release):
    live, ending, deleted = (release.start_pod(name, {"main": [soft(A)]}) for name in ("live", "ending", "deleted"))
    (release.folder(live) / "vnpu_local_shmem").write_text("")
    # As old as the others', so that only its pod's life can save it.
    os.utime(release.folder(live), (0, 0))
    node.wait_for(lambda: billed_seconds(release, ending), "the pod to be billed")
    assert release.folder(ending).is_dir() and release.folder(deleted).is_dir()

    os.kill(node.pid_of(ending), signal.SIGTERM)
    release.delete_pod(deleted)
    node.wait_for(lambda: node.plane.get(path_of(ending))["status"]["phase"] in ("Succeeded", "Failed"), "its end")
    (status,) = node.plane.get(path_of(ending))["status"]["containerStatuses"]
    start, end = unix(ending["metadata"]["creationTimestamp"]), unix(status["state"]["terminated"]["finishedAt"])
    node.wait_for(lambda: not release.folder(ending).exists() and not release.folder(deleted).exists(), "the clean-up")
    node.wait_for(lambda: bill(release, "state", ending)[0]["state"] in ("Succeeded", "Failed"), "its end in the books")

    so_far = billed_seconds(release, live)
    node.wait_for(lambda: billed_seconds(release, live) >= so_far + 0.5, "the live pod's bill to grow")
    node.await_value(lambda: billed_seconds(release, ending), (end - start) / 4)
    assert [one["owner"]["pod"] for one in release.json("ps")["devices"][0]["holdings"]] == ["live"]
    assert (release.folder(live) / "vnpu_local_shmem").exists()


def test_four_quarters_are_billed_as_one_device(node, release):
    for number in range(4):
        release.start_pod(f"quarter-{number}", {"main": [soft(C)]})
    node.wait_for(lambda: len(release.json("ps")["devices"][2]["holdings"]) == 4, "four holders")
    start = int(time.time()) + 1

    def settled():
        """The newest four seconds in the books, if the agent watched all of them."""
        for end in range(int(time.time()), start + 3, -1):
            report = release.json("report", "--by", "pod,device", "--from", end - 4, "--to", end)
            if seconds(report["fleet"], "capacity") == 4 * len(CHIPS):
                return report

    report = node.wait_for(settled, "four seconds in the books")
    assert {(row["pod"], row["device"]): seconds(row, "allocated") for row in report["rows"]} == {
        (f"quarter-{number}", C): 1 for number in range(4)
    }
    assert seconds(report["total"], "allocated") == seconds(report["fleet"], "allocated") == 4


def test_two_pods_of_one_name_are_kept_apart(node, release):
    first = release.start_pod("twin", {"main": [whole(A)]})
    neighbour = release.start_pod("twin", {"main": [soft(C)]}, "speech")
    node.wait_for(lambda: billed_seconds(release, first), "the first to be billed")
    release.delete_pod(first)
    second = release.start_pod("twin", {"main": [soft(B, 32768, 50)]})
    assert granted(node.pid_of(second))["ASCEND_VISIBLE_DEVICES"] == "3"
    node.wait_for(lambda: billed_seconds(release, second), "the second to be billed")

    def runs():
        rows = release.json("report", "--by", "run,pod_uid,user,device", "--where", "pod=twin")["rows"]
        return sorted((row["pod_uid"], row["user"], row["device"], row["share"]) for row in rows)

    expected = [(first, "vision-lab", A, 1), (second, "vision-lab", B, 0.5), (neighbour, "speech-lab", C, 0.25)]
    node.await_value(runs, sorted((uid(a_pod), *rest) for a_pod, *rest in expected))
    node.await_value(
        lambda: [bill(release, "state", one)[0]["state"] for one in (first, second)], ["Deleted", "Running"]
    )


def test_the_plugins_account_reaches_only_annotations_on_its_own_node(node, release):
    assert release.rights("plugin") == {"pods": {"list", "patch"}, "nodes": {"get", "patch"}}
    node.plane.node("other")
    here, elsewhere = path_of(release.pod("agent")), path_of(node.plane.create_pod(pod("far", "other")))
    note = {"metadata": {"annotations": {"a": "b"}}}
    assert release.refusal("plugin", here, note) is None
    assert "beyond its own node" in release.refusal("plugin", elsewhere, note)
    assert "beyond its own node" in release.refusal("plugin", "/api/v1/nodes/other", note)
    assert "no label" in release.refusal("plugin", here, {"metadata": {"labels": {"a": "b"}}})
    assert "no spec" in release.refusal("plugin", here, {"spec": {"activeDeadlineSeconds": 1}})
    assert "no spec" in release.refusal("plugin", f"/api/v1/nodes/{node.name}", {"spec": {"unschedulable": True}})
    assert "forbidden" not in (release.log("plugin") + release.log("agent")).lower()
