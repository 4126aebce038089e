"""The chart's own pods under a real kubelet, on a node with NVIDIA's stand-in. test_kubelet_node.py has Ascend."""

import contextlib
import json
from pathlib import Path

import pytest
from chart import NAMESPACE, Release, variables
from control_plane import container
from gang_rig import WAYS, member
from kubelet_node import KubeletNode, conditions_of
from node_sandbox import NODE_IP
from postgres import Postgres
from receivers import Webhook
from scenarios import A100, series

SCENARIO = "/var/lib/gauger/scenario.yaml"
CLAIM = f"/api/v1/namespaces/{NAMESPACE}/persistentvolumeclaims/gauger-hub"
DEVICES = [A100 | {"name": name} for name in ("a", "b")]


@pytest.fixture(scope="module")
def node():
    with KubeletNode() as node:
        yield node


@pytest.fixture(scope="module")
def webhook(node, release):
    with contextlib.closing(Webhook(host=NODE_IP)) as webhook:
        add_secret(node, "report", url=webhook.url)
        yield webhook


def add_secret(node, name, **data):
    node.plane.post(f"/api/v1/namespaces/{NAMESPACE}/secrets", {"metadata": {"name": name}, "stringData": data})


@pytest.fixture(scope="module")
def release(node):
    release = Release(node, SCENARIO, DEVICES)
    release.label_node({"nvidia.com/gpu.present": "true"})
    release.add_disk()
    # In place of NVIDIA's runtime, which would also bring the driver.
    node.plane.post("/apis/node.k8s.io/v1/runtimeclasses", {"metadata": {"name": "nvidia"}, "handler": "runc"})
    driver = variables(LD_LIBRARY_PATH="/usr/local/lib/gauger/sim", GAUGER_SCENARIO=SCENARIO)
    settings = {
        "cluster": "north",
        "ship_interval": "1s",
        "snapshot_interval": "1s",
        "prices": [{"per_hour": 3600}],
        "webhook_url_file": "/secrets/report/url",
    }
    release.install(
        {
            "settings": settings,
            "agent": {"env": driver, "nodeCondition": True, "nodeTaint": True},
            "scheduler": {"enabled": True},
            # It never comes due by itself during a run.
            "report": {"enabled": True, "secret": "report", "args": ["--last", "1d"], "schedule": "0 0 30 2 *"},
        }
    )
    return release


@pytest.fixture(scope="module")
def worker(node, release):
    """A Deployment's pod, with a process on the first GPU."""
    node.namespace("vision", labels={"gauger/user": "vision-lab", "gauger/account": "research"})
    labels = {"app": "train"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container()]}}
    deployment = {"metadata": {"name": "train"}, "spec": {"selector": {"matchLabels": labels}, "template": template}}
    node.plane.post("/apis/apps/v1/namespaces/vision/deployments", deployment)
    (made,) = node.wait_for(lambda: node.plane.get("/api/v1/namespaces/vision/pods")["items"], "the Deployment's pod")
    running = node.await_running(made)
    running["processes"] = [{"device": "a", "pid": node.pid_of(running), "memory": "3GiB", "load": 0.5}]
    release.play(processes=running["processes"])
    return running


def billed_at_hub(release):
    def row():
        status, report = release.ask_hub("/api/v1/report?by=cluster,user,account,job&where=job=train")
        return status == 200 and next((row for row in report["rows"] if row["allocated_hours"]), None)

    return release.node.wait_for(row, "the hub to bill the Deployment")


def test_an_agent_without_any_capability_names_a_pods_process(node, release, worker):
    status = Path(f"/proc/{release.pid('agent')}/status").read_text()
    assert "CapEff:\t0000000000000000" in status and "NoNewPrivs:\t1" in status

    def named():
        return [one for one in release.json("ps")["devices"][0]["processes"] if one["owner"]["job"] == "train"]

    (process,) = node.wait_for(named, "the process to be named")
    expected = {"user": "vision-lab", "namespace": "vision", "pod": worker["metadata"]["name"]}
    assert expected.items() <= process["owner"].items()
    assert process["pid"] == node.pid_of(worker)

    def all_work():
        page = release.metrics()
        return set(series(page, "gauger_collector_up")) == {1} and series(page, "gauger_collector_up", collector="hub")

    node.wait_for(all_work, "every collector to work")
    assert "forbidden" not in release.log("agent").lower()


def test_the_hub_gets_the_books_over_tls_and_shows_them_only_for_the_read_token(release, worker):
    row = billed_at_hub(release)
    assert (row["cluster"], row["user"], row["account"]) == ("north", "vision-lab", "research")
    assert row["cost"] == pytest.approx(row["allocated_hours"] * 3600, abs=0.01)
    assert release.ask_hub("/api/v1/report", "ship-token")[0] in (401, 403)
    assert "Uid:\t65532" in Path(f"/proc/{release.pid('hub')}/status").read_text()


def send_report(node, name):
    """As `kubectl create job --from` does."""
    batch = f"/apis/batch/v1/namespaces/{NAMESPACE}"
    spec = node.plane.get(f"{batch}/cronjobs/gauger-report")["spec"]["jobTemplate"]["spec"]
    node.plane.post(f"{batch}/jobs", {"metadata": {"name": name}, "spec": spec})
    node.wait_for(lambda: node.plane.get(f"{batch}/jobs/{name}")["status"].get("succeeded"), "the report to be sent")


def test_the_report_is_sent_from_the_hubs_file(node, release, worker, webhook):
    billed_at_hub(release)
    webhook.posts.clear()
    send_report(node, "from-file")
    assert "vision-lab" in json.dumps(webhook.posts[0].body["report"])


def test_a_failed_device_marks_the_node_until_it_recovers(node, release, worker):
    def marks():
        now = node.object()
        failure = [c["status"] for c in conditions_of(now) if c["type"] == "GaugerSimulatedDeviceFailure"]
        return failure, [taint["key"] for taint in now["spec"].get("taints", ())]

    release.play(processes=worker["processes"], faults=[{"kind": "lost", "device": "b"}])
    node.await_value(marks, (["True"], ["gauger/simulated-device-failure"]))
    node.wait_for(lambda: node.plane.get("/api/v1/events?fieldSelector=reason=DeviceFailed")["items"], "the Event")
    release.play(processes=worker["processes"])
    node.await_value(marks, (["False"], []))


def test_the_agents_account_has_these_rights_and_no_others(release):
    assert release.rights("agent") == {
        "pods": {"list", "watch"},
        "namespaces": {"list", "watch"},
        "resourceslices.resource.k8s.io": {"list", "watch"},
        "replicasets.apps": {"get"},
        "jobs.batch": {"get"},
        "nodes": {"get", "patch"},
        "nodes/status": {"patch"},
        "events.events.k8s.io": {"create"},
    }


def test_one_of_two_schedulers_starts_a_gang_in_either_way_under_its_own_account(node, release):
    node.namespace("gangs")
    pods = [node.plane.create_pod(member(f"{way}-{i}", "gangs", way, way, 2, gpus=0)) for way in WAYS for i in (0, 1)]
    for one in pods:
        node.await_running(one)
    events = "/api/v1/namespaces/gangs/events?fieldSelector=reason=Released"
    node.await_value(lambda: len(node.plane.get(events)["items"]), len(WAYS))
    schedulers = {one["metadata"]["name"]: node.log_of(one) for one in release.pods("scheduler")}
    lease = node.plane.get(f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/gauger-scheduler")
    assert len(schedulers) == 2 and lease["spec"]["holderIdentity"].partition("_")[0] in schedulers
    assert "forbidden" not in str(schedulers).lower()
    for one in pods:
        node.plane.delete_pod(one)


def test_the_schedulers_account_has_these_rights_and_no_others(node, release):
    watch = {"list", "watch"}
    with_status = ("k8s.io", "sigs.k8s.io", "x-k8s.io", "volcano.sh")
    assert release.rights("scheduler") == {
        **dict.fromkeys(("nodes", "persistentvolumeclaims", "persistentvolumes"), watch),
        **dict.fromkeys(("workloads.scheduling.k8s.io", "podgroups.scheduling.run.ai"), watch),
        **{f"podgroups.scheduling.{group}": watch | {"get"} for group in ("k8s.io", "x-k8s.io")},
        **{f"podgroups.scheduling.{group}": watch | {"get", "patch"} for group in ("sigs.k8s.io", "volcano.sh")},
        **{f"podgroups/status.scheduling.{group}": {"patch"} for group in with_status},
        "pods": watch | {"get", "patch"},
        "pods/binding": {"create"},
        "pods/status": {"patch"},
        "events.events.k8s.io": {"create"},
        "leases.coordination.k8s.io": {"create", "get", "update"},
    }
    token = release.token("scheduler")
    assert not node.plane.may(token, "update", "leases", "coordination.k8s.io", namespace=NAMESPACE, name="another")


def test_the_agents_token_marks_only_its_own_node(node, release):
    node.plane.node("other", {"pods": "0"})
    ours, other = f"/api/v1/nodes/{node.name}", "/api/v1/nodes/other"
    own_taint, foreign_taint = (
        {"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]}} for key in ("gauger/a", "b")
    )
    condition = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}
    assert "beyond its own node" in release.refusal("agent", other, own_taint)
    assert "beyond its own node" in release.refusal("agent", f"{other}/status", condition)
    assert "only its own taints" in release.refusal("agent", ours, foreign_taint)
    assert "only its own taints" in release.refusal("agent", ours, {"spec": {"unschedulable": True}})
    assert "no label" in release.refusal("agent", f"{ours}/status", {"metadata": {"labels": {"a": "b"}}})
    assert release.refusal("agent", ours, own_taint) is None


def test_an_upgrade_keeps_the_secrets_and_moves_the_books_to_two_hubs_on_postgresql(node, release, worker, webhook):
    def secrets():
        return [release.secret(f"{use}-token", "token") for use in ("read", "ship")], release.secret("tls", "tls.key")

    before, agent, billed = secrets(), release.pod("agent"), billed_at_hub(release)
    with Postgres(listen_addresses=NODE_IP) as server:
        server.sql(server.url(), "CREATE ROLE hub LOGIN PASSWORD 'a/b c'")
        server.sql(server.url(), "CREATE DATABASE books OWNER hub")
        with (server.home / "data/pg_hba.conf").open("a") as rules:
            rules.write("host books hub 10.244.0.0/24 scram-sha-256\n")
        server.sql(server.url(), "SELECT pg_reload_conf()")
        add_secret(node, "database", password="a/b c")
        store = {"url": f"postgresql://hub@{NODE_IP}/books", "passwordSecret": "database"}
        settings = release.values["settings"] | {"currency": "EUR"}
        release.install(release.values | {"hub": {"replicas": 2, "postgresql": store}, "settings": settings})

        assert secrets() == before
        assert release.pod("agent")["metadata"]["uid"] != agent["metadata"]["uid"]
        node.wait_for(lambda: billed_at_hub(release)["allocated_hours"] > billed["allocated_hours"], "the old books")
        webhook.posts.clear()
        send_report(node, "from-postgresql")
        assert webhook.posts[0].body["report"]["currency"] == "EUR"
    assert "deletionTimestamp" not in node.plane.get(CLAIM)["metadata"]
