"""Pods as holders, with a real API server. The kubelet is played, and the processes are made up."""

import json
import os
import secrets
import struct
import time
from pathlib import Path

import fake_kubelet
import pytest
from control_plane import ControlPlane, container, path_of, pod, rule, timestamp
from hami_scheduler import WORD, hard, scheduled_pod, soft, whole
from harness import wait_for
from scenarios import A100, seconds

GIB = 1 << 30
GPUS = [f"GPU-0000000{number}-0000-0000-0000-000000000000" for number in range(2)]
MIG = "MIG-00000009-0000-0000-0000-000000000000"
NPUS = [f"0000000{number}-00000000-00000000-00000000-00000000" for number in (1, 2)]
DEVICES = [
    A100 | {"uuid": GPUS[0]},
    A100 | {"uuid": GPUS[1], "slices": [{"profile": "3g.40gb", "uuid": MIG}]},
    # HAMi lists them in any order, and a container numbers them by their files.
    {"vendor": "ascend", "model": "910B3", "uuid": NPUS[0], "minor": 5},
    {"vendor": "ascend", "model": "910B3", "uuid": NPUS[1], "minor": 2},
]
ONE_GPU = {"nvidia.com/gpu": "1"}
RULES = (
    rule("pods namespaces", "list watch"),
    rule("replicasets", "get", "apps"),
    rule("resourceslices", "list watch", "resource.k8s.io"),
)


def until(condition, what):
    return wait_for(condition, what, timeout=120)


def await_equal(look, expected):
    """A reading of a busy machine may be late at any moment, so one look is not enough."""
    seen = []
    try:
        until(lambda: seen.append(look()) or seen[-1] == expected, "what was expected")
    finally:
        assert seen[-1:] == [expected]


class Node:
    """A node and a namespace of one name, and the agent there."""

    def __init__(self, gauger, plane, kubelet):
        self.gauger, self.plane, self.kubelet = gauger, plane, kubelet
        self.name = f"books-{secrets.token_hex(4)}"
        self.start = int(time.time())
        self.hami_root = gauger.home / "hami"
        plane.namespace(self.name, labels={"gauger/user": "vision", "gauger/account": "research"})
        gauger.environment |= {
            "KUBECONFIG": str(plane.kubeconfig(plane.account(self.name, *RULES))),
            "GAUGER_HAMI_ROOT": str(self.hami_root),
            "GAUGER_KUBELET_ROOT": str(gauger.home),
            "NODE_NAME": self.name,
        }
        self.play()

    def play(self, **sections):
        self.scenario = self.gauger.write("node.yaml", json.dumps({"start": self.start, "devices": DEVICES} | sections))

    def watch(self):
        self.agent = self.gauger.agent("--kubernetes", "--simulate", self.scenario, "--interval", "200ms")
        return self.agent

    def bind(self, name, limits=ONE_GPU, ago=None, **more):
        return self.create(pod(name, self.name, [container(limits=limits)], self.name, **more), ago)

    def bind_by_hami(self, name, containers, ago=None, **more):
        return self.create(scheduled_pod(name, self.name, containers, namespace=self.name, **more), ago)

    def create(self, a_pod, ago=None):
        made = self.plane.create_pod(a_pod)
        if ago is not None:
            bound = {"type": "PodScheduled", "status": "True", "lastTransitionTime": timestamp(self.start - ago)}
            self.plane.set_status(made, conditions=[bound])
        return made

    def give(self, name, *ids, resource="nvidia.com/gpu"):
        self.kubelet.put(self.name, name, fake_kubelet.container("main", {resource: ids}))

    def set_containers(self, a_pod, phase, state):
        statuses = [
            {"name": one["name"], "containerID": f"containerd://{id_of(a_pod, one['name'])}", "state": state}
            for one in a_pod["spec"]["containers"]
        ]
        self.plane.set_status(a_pod, phase=phase, startTime=timestamp(), containerStatuses=statuses)

    def run(self, a_pod):
        self.set_containers(a_pod, "Running", {"running": {}})

    def finish(self, a_pod, at):
        self.set_containers(a_pod, "Succeeded", {"terminated": {"exitCode": 0, "finishedAt": timestamp(at)}})

    def ps(self):
        return self.agent.json("/api/v1/ps")

    def holdings(self):
        return [h | {"device": d["uuid"]} for d in self.ps()["devices"] for h in d["holdings"]]

    def shares(self):
        return {(h["owner"]["pod"], h["device"]): h["share"] for h in self.holdings()}

    def collector(self, name):
        return next(one for one in self.ps()["collectors"] if one["name"] == name)

    def containers(self, *fields):
        found = ((c, h["device"]) for h in self.holdings() for c in h["containers"])
        return {(c["name"], device): tuple(c[field] for field in fields) for c, device in found}

    def rows(self, by, window=""):
        return self.agent.json(f"/api/v1/report?by={by}{window}")["rows"]

    def region_of(self, a_pod, name):
        folder = self.hami_root / "containers" / f"{uid_of(a_pod)}_{name}"
        folder.mkdir(parents=True)
        return folder / "vnpu_local_shmem"


def uid_of(a_pod):
    return a_pod["metadata"]["uid"]


def id_of(a_pod, name):
    return (name.encode().hex() + uid_of(a_pod).replace("-", "") * 2)[:64]


def process(a_pod, name, device, gib, load=0.2):
    where = {"pod_uid": uid_of(a_pod), "container_id": id_of(a_pod, name)}
    return {"device": device, "user": "root", "memory": f"{gib}GiB", "load": load} | where


def region(limit, *columns):
    slot = struct.pack("<ii8QI4x", 7, 7, *columns, *[0] * (8 - len(columns)), 1)
    return struct.pack("<Q1072x", limit) + slot + bytes(63 * 80)


@pytest.fixture
def node(gauger, control_plane):
    with fake_kubelet.PodResources(gauger.home) as kubelet:
        yield Node(gauger, control_plane, kubelet)


def test_a_pod_is_named_and_billed_from_its_binding_to_its_end(node):
    def owned_by(kind, name, uid):
        return [{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": uid, "controller": True}]

    chosen = {"matchLabels": {"app": "web"}}
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container()]}}
    metadata = {"name": "web-6d4", "ownerReferences": owned_by("Deployment", "web", "d-1")}
    replica_set = node.plane.post(
        f"/apis/apps/v1/namespaces/{node.name}/replicasets",
        {"metadata": metadata, "spec": {"selector": chosen, "template": template}},
    )
    owners = owned_by("ReplicaSet", "web-6d4", uid_of(replica_set))
    web = node.bind("web-6d4-x", ago=600, ownerReferences=owners, labels={"gauger/account": "somebody-else"})
    node.give("web-6d4-x", GPUS[0])
    node.watch()

    def is_described(holding):
        return holding["owner"]["job"] and holding["owner"]["user"] and holding["has_process"] is not None

    (holding,) = until(lambda: list(filter(is_described, node.holdings())), "its names")
    assert {field: name for field, name in holding["owner"].items() if name} == {
        **{"user": "vision", "account": "research", "namespace": node.name, "job": "web"},
        **{"pod": "web-6d4-x", "pod_uid": uid_of(web), "container": "main"},
    }
    # It is still pulling its image.
    assert (holding["share"], holding["state"], holding["has_process"]) == (1, "Pending", False)
    assert (holding["source"], holding["job_name"]) == ("kubernetes", "Deployment/web")
    assert f"pod {node.name}/web-6d4-x" in node.gauger.run("ps").stdout

    end = int(time.time())
    node.finish(web, end)
    (row,) = until(lambda: [row for row in node.rows("job,state") if row["state"] == "Succeeded"], "its end")
    await_equal(lambda: seconds(node.rows("job")[0], "allocated"), end - node.start + 600)
    assert row["job"] == "web" and node.holdings() == []

    # Neither its deletion nor a new agent bills it again.
    node.agent.stop()
    node.watch()
    node.plane.delete_pod(web)
    node.bind("next")
    node.give("next", GPUS[0])
    until(lambda: len(node.rows("pod")) == 2, "the next pod's hours")
    assert seconds(node.rows("pod", "&where=job%3Dweb")[0], "allocated") == end - node.start + 600


def test_a_new_agent_bills_an_ended_pod_to_its_end_and_to_the_account_that_it_had(node):
    early, late = node.bind("early", ago=60), node.bind("late", ago=60)
    node.give("early", GPUS[0])
    node.give("late", NPUS[0])
    node.watch()
    until(lambda: len(node.holdings()) == 2, "both pods")
    node.finish(early, node.start)
    booked = {("early", "Succeeded", "research"), ("late", "Pending", "research")}
    await_equal(lambda: {(r["pod"], r["state"], r["account"]) for r in node.rows("pod,state,account")}, booked)
    node.agent.stop()

    end = int(time.time()) + 2
    until(lambda: time.time() > end + 1, "the pod's last seconds")
    node.finish(late, end)
    node.kubelet.pods.clear()
    node.plane.patch(f"/api/v1/namespaces/{node.name}", {"metadata": {"labels": {"gauger/account": "other"}}})
    node.watch()
    bills = {("early", "research", 60), ("late", "other", end - node.start + 60)}
    await_equal(lambda: {(r["pod"], r["account"], seconds(r, "allocated")) for r in node.rows("pod,account")}, bills)
    assert f"{node.name}/late" in node.gauger.run("report", "--by", "run").stdout


def test_replicas_slices_and_claims_are_held(node):
    devices = [{"name": "gpu-0", "attributes": {"uuid": {"string": NPUS[0]}}}]
    pool = {"name": node.name, "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": "npu.example.com", "nodeName": node.name, "pool": pool, "devices": devices}
    node.plane.post("/apis/resource.k8s.io/v1/resourceslices", {"metadata": {"name": node.name}, "spec": spec})
    node.kubelet.offered = {"nvidia.com/gpu.shared": [f"{GPUS[0]}::{number}" for number in range(4)]}
    node.watch()

    node.bind("shared", {"nvidia.com/gpu.shared": "2"})
    node.give("shared", f"{GPUS[0]}::0", f"{GPUS[0]}::3", resource="nvidia.com/gpu.shared")
    node.bind("mig", {"nvidia.com/mig-3g.40gb": "1"})
    node.give("mig", MIG, resource="nvidia.com/mig-3g.40gb")
    node.bind("network", {"rdma/hca": "1"})
    node.give("network", "0", resource="rdma/hca")
    node.bind("claimed", {}, spec={"resourceClaims": [{"name": "one", "resourceClaimName": "one"}]})
    claim = fake_kubelet.claim(node.name, "one", "npu.example.com", node.name, "gpu-0")
    node.kubelet.put(node.name, "claimed", fake_kubelet.container("main", claims=[claim]))
    await_equal(node.shares, {("shared", GPUS[0]): 0.5, ("mig", MIG): 1, ("claimed", NPUS[0]): 1})


def test_annotations_win_over_the_kubelet_and_cannot_be_changed_later(node):
    node.watch()
    sliced = node.bind_by_hami("sliced", {"main": [hard(NPUS[0])]})
    node.give("sliced", f"{NPUS[1]}-0", resource=f"huawei.com/{WORD}")
    given = json.dumps({"gpu": [{"minor": 0, "resources": {"koordinator.sh/gpu-core": "30"}}]})
    node.bind("koord", {"koordinator.sh/gpu": "30"}, annotations={"scheduling.koordinator.sh/device-allocated": given})
    expected = {("sliced", NPUS[0]): 0.25, ("koord", GPUS[0]): 0.3}
    await_equal(node.shares, expected)

    elsewhere = {f"hami.io/{WORD}-devices-allocated": f"{NPUS[1]},{WORD},1,0:;"}
    node.plane.patch(path_of(sliced), {"metadata": {"annotations": elsewhere}})
    node.bind("forged", {}, annotations=elsewhere)
    node.bind("unreadable", annotations={"hami.io/vgpu-devices-allocated": "\x1b[2J"})
    detail = until(lambda: "unreadable" in (said := node.collector("kubernetes")["detail"]) and said, "the doubt")
    assert "hami.io/vgpu-devices-allocated is not believed" in detail and "\x1b" not in detail
    await_equal(node.shares, expected)


def test_each_container_has_its_own_memory_on_each_device(node):
    pair = node.bind_by_hami("pair", {"ranks": [soft(NPUS[0]), soft(NPUS[1])], "plain": [], "side": [soft(NPUS[0])]})
    node.bind_by_hami("idle", {"waiting": [hard(NPUS[1])]})
    node.run(pair)
    placed = [("ranks", NPUS[0], 3), ("ranks", NPUS[1], 2), ("side", NPUS[0], 1)]
    node.play(processes=[process(pair, *place) for place in placed])
    # The driver's word goes before the region's.
    node.region_of(pair, "ranks").write_bytes(region(16 * GIB, 9 * GIB, 9 * GIB))
    node.watch()

    await_equal(node.shares, {("pair", NPUS[0]): 0.5, ("pair", NPUS[1]): 0.25, ("idle", NPUS[1]): 0.25})
    figures = {
        ("ranks", NPUS[0]): (1, 3 * GIB, 16 * GIB),
        ("ranks", NPUS[1]): (0, 2 * GIB, 16 * GIB),
        ("side", NPUS[0]): (0, GIB, 16 * GIB),
        ("waiting", NPUS[1]): (0, 0, 16 * GIB),
    }
    await_equal(lambda: node.containers("position", "memory_bytes", "memory_limit_bytes"), figures)
    named = {place[:2] for place in placed}
    await_equal(
        lambda: {(p["owner"]["container"], d["uuid"]) for d in node.ps()["devices"] for p in d["processes"]}, named
    )


def test_a_bad_region_costs_only_its_own_fallback(node):
    good = region(GIB, 5 << 20, 6 << 20)
    spoilers = {
        "truncated": lambda file: file.write_bytes(good[:1200]),
        "longer": lambda file: file.write_bytes(good + b"\0"),
        "fifo": os.mkfifo,
        "link": lambda file: file.symlink_to(node.gauger.write("elsewhere", good)),
        "folder": Path.mkdir,
        "absurd": lambda file: file.write_bytes(region(GIB, 2**64 - 1)),
    }
    shares = {name: [soft(NPUS[0], 1024, 0)] for name in spoilers} | {"good": [soft(uuid, 1024, 0) for uuid in NPUS]}
    a_pod = node.bind_by_hami("regions", shares)
    node.hami_root = node.gauger.home / "hooked"
    node.gauger.environment["HOOK_PATH"] = str(node.hami_root)
    node.region_of(a_pod, "good").write_bytes(good)
    for name, spoil in spoilers.items():
        spoil(node.region_of(a_pod, name))
    node.play(faults=[{"kind": "error", "vendor": "ascend", "call": "dcmi_get_device_resource_info", "code": -8010}])
    node.watch()

    figures = {(name, NPUS[0]): (None, False, GIB) for name in spoilers}
    figures |= {("good", NPUS[1]): (5 << 20, True, GIB), ("good", NPUS[0]): (6 << 20, True, GIB)}
    await_equal(lambda: node.containers("memory_bytes", "self_reported", "memory_limit_bytes"), figures)
    assert all(holding["memory_bytes"] is None for holding in node.holdings())
    until(lambda: "container fifo: its region is not a plain file" in node.collector("kubernetes")["detail"], "why")


def test_four_quarters_are_one_device_and_namesakes_are_two_pods(node):
    pods = [node.bind_by_hami(f"quarter-{number}", {"main": [soft(NPUS[0])]}, ago=900) for number in range(4)]
    first = node.bind_by_hami("twin", {"main": [whole(NPUS[1])]}, ago=900)
    node.watch()
    hour = f"&from={node.start - 900}&to={node.start - 300}"
    until(lambda: [seconds(row, "allocated") for row in node.rows("device", hour)] == [600, 600], "the hours")
    assert sorted(seconds(row, "allocated") for row in node.rows("pod_uid", hour)) == [150] * len(pods) + [600]

    node.plane.delete_pod(first)
    second = node.bind_by_hami("twin", {"main": [soft(NPUS[1])]})
    states = {uid_of(first): "Deleted", uid_of(second): "Pending"}
    twins = "&where=pod%3Dtwin"
    until(lambda: {row["pod_uid"]: row["state"] for row in node.rows("pod_uid,state", twins)} == states, "both")


def test_readings_go_on_while_the_cluster_is_away_and_names_come_later(gauger):
    with ControlPlane() as plane, fake_kubelet.PodResources(gauger.home) as kubelet:
        node = Node(gauger, plane, kubelet)
        lasting, brief = node.bind("lasting"), node.bind("brief")
        node.run(lasting)
        node.give("lasting", GPUS[0])
        # The kubelet does not list one that has ended.
        node.finish(brief, node.start)
        node.play(processes=[process(lasting, "main", GPUS[0], 1), process(brief, "main", NPUS[0], 1)])
        plane.stop()
        kubelet.stop()

        node.watch()
        await_equal(
            lambda: [(row["pod"], row["used_hours"] > 0) for row in node.rows("pod,pod_uid")], [(None, True)] * 2
        )
        assert {node.collector(name)["state"] for name in ("kubernetes", "kubelet")} == {"failing"}
        node.play(processes=[process(lasting, "main", GPUS[0], 1)])
        until(lambda: len(node.holdings()) == 1, "the brief one's process to end")

        plane.start()
        named = {("lasting", "research"), ("brief", "research")}
        until(lambda: {(row["pod"], row["account"]) for row in node.rows("pod,account")} == named, "the names")
        assert [row["account"] for row in node.rows("account")] == ["research"]
        kubelet.start()
        until(lambda: [holding["source"] for holding in node.holdings()] == ["kubernetes"], "the kubelet's word")
        until(lambda: {node.collector(name)["state"] for name in ("kubernetes", "kubelet")} == {"working"}, "both")


def test_other_labels_say_who_pays_only_by_a_setting(node):
    node.gauger.environment |= {"GAUGER_OWNER_LABELS": "pod", "GAUGER_ACCOUNT_LABEL": "team"}
    node.bind_by_hami("own", {"main": [whole(NPUS[0])]}, labels={"team": "speech"})

    def payers():
        devices = node.gauger.json("ps", "--kubernetes", "--simulate", node.scenario)["devices"]
        return [(h["owner"]["user"], h["owner"]["account"]) for device in devices for h in device["holdings"]]

    until(lambda: payers() == [("vision", "speech")], "ps to name the pod without an agent")


def test_a_pod_deleted_between_two_starts_of_its_container_holds_until_then(node):
    crashing = node.bind_by_hami("crashing", {"main": [whole(NPUS[0])]}, ago=600)
    node.set_containers(crashing, "Running", {"waiting": {"reason": "CrashLoopBackOff"}})
    node.watch()
    until(node.holdings, "its holding")

    asked = int(time.time())
    assert node.plane.request("DELETE", path_of(crashing))[0] == 200
    # The kubelet gives the last crash as its container's end.
    crash = {"exitCode": 1, "finishedAt": timestamp(node.start - 300)}
    node.set_containers(crashing, "Failed", {"terminated": crash})
    (row,) = until(lambda: [row for row in node.rows("state") if row["state"] == "Deleted"], "its end")
    assert seconds(row, "allocated") >= asked - node.start + 600


def test_an_annotation_does_not_hide_another_containers_device(node):
    mixed = scheduled_pod("mixed", node.name, {"sliced": [soft(NPUS[0])]}, namespace=node.name)
    mixed["spec"]["containers"].append(container(limits=ONE_GPU))
    node.create(mixed)
    node.give("mixed", GPUS[0])
    node.watch()
    await_equal(node.shares, {("mixed", NPUS[0]): 0.25, ("mixed", GPUS[0]): 1})


def test_a_wrong_node_name_is_told(node):
    node.bind("elsewhere")
    node.give("elsewhere", GPUS[0])
    node.gauger.environment["NODE_NAME"] = "misspelt"
    node.watch()
    until(lambda: "no pod on 'misspelt'; give --node-name" in node.collector("kubernetes")["detail"], "the cure")
    assert "--node-name" in node.gauger.run("doctor", status=1).stderr


def test_without_a_cluster_the_agent_says_what_it_lacks(gauger):
    said = gauger.run("agent", "--kubernetes", "--ledger", gauger.ledger, "--listen", "127.0.0.1:0", status=1).stderr
    assert "kubeconfig" in said.lower() and said.count("\n") == 1
