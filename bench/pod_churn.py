#!/usr/bin/env python3
"""The memory of an agent with 250 pods on its node through 10,000 pod births, and its requests to the API server.

The API server is real, and its audit log counts the requests. This program plays the scheduler and the kubelet.
"""

import argparse
import importlib
import json
import sys
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rig import Node, Server, paced, require, running_node, wait_until

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "system"))
k8s, fake_kubelet = map(importlib.import_module, ("control_plane", "fake_kubelet"))

TARGET_MIB = 40
PODS, PODS_IN_JOB, REPLACED = 250, 10, 50
LEAST_POD_BYTES = 10_000
NODE, USER = "churn", "system:serviceaccount:default:agent"
REPORTS = 10

Pod = dict[str, Any]


def training_pod(number: int, job: Pod, uuids: list[str]) -> Pod:
    """Every other one holds a twentieth of a GPU, by HAMi."""
    settings = [{"name": f"TRAINING_SETTING_{i}", "value": f"/data/sets/{number}/shard-{i:04}"} for i in range(40)]
    mounts = [{"name": f"volume-{i}", "mountPath": f"/mnt/volume-{i}"} for i in range(6)]
    limits = {"cpu": "2", "memory": "8Gi"}
    annotations = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(settings)}
    if number % 2 == 0:
        limits |= {"nvidia.com/gpu": "1", "nvidia.com/gpumem": "4096"}
        given = f"{uuids[number // 2 % len(uuids)]},NVIDIA,4096,0:;;"
        annotations |= {"hami.io/vgpu-devices-allocated": given, "hami.io/vgpu-node": NODE}
    containers = [k8s.container("main", limits, env=settings, volumeMounts=mounts), k8s.container("logs")]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "controller": True}
    owner |= {key: job["metadata"][key] for key in ("name", "uid")}
    return dict(
        k8s.pod(
            f"{owner['name']}-{number}",
            NODE,
            containers,
            spec={"restartPolicy": "Never", "volumes": [{"name": mount["name"], "emptyDir": {}} for mount in mounts]},
            labels={f"example.com/label-{i}": f"value-{number}" for i in range(8)},
            annotations=annotations,
            ownerReferences=[owner],
        )
    )


class Cluster:
    def __init__(self, node: Node, uuids: list[str]) -> None:
        policy = node.folder / "audit.json"
        rules = [{"level": "Metadata", "users": [USER], "omitStages": ["ResponseStarted", "ResponseComplete"]}]
        policy.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}))
        self.audit_log = node.folder / "audit.log"
        flags = (f"--audit-policy-file={policy}", f"--audit-log-path={self.audit_log}")
        self.plane = node.stack.enter_context(k8s.ControlPlane(*flags))
        self.kubelet = node.stack.enter_context(fake_kubelet.PodResources(node.folder))
        self.pool = node.stack.enter_context(ThreadPoolExecutor(4))
        rights = (k8s.rule("pods namespaces", "list watch"), k8s.rule("jobs", "get", "batch"))
        self.kubeconfig = self.plane.kubeconfig(self.plane.account("agent", *rights))
        self.uuids = uuids
        self.pods: deque[Pod] = deque()
        self.created = 0

    def set_state(self, pod: Pod, phase: str, state: Pod) -> Pod:
        now, digits = k8s.timestamp(), pod["metadata"]["uid"].replace("-", "")
        statuses = [
            {"name": one["name"], "containerID": f"containerd://{digits}{i:032}", "image": one["image"], "state": state}
            for i, one in enumerate(pod["spec"]["containers"])
        ]
        born = {"status": "True", "lastTransitionTime": pod["metadata"]["creationTimestamp"]}
        conditions = [{"type": kind} | born for kind in ("PodScheduled", "Initialized", "ContainersReady", "Ready")]
        return dict(
            self.plane.set_status(pod, phase=phase, startTime=now, conditions=conditions, containerStatuses=statuses)
        )

    def run(self, wanted: Pod) -> Pod:
        pod = self.set_state(self.plane.create_pod(wanted), "Running", {"running": {"startedAt": k8s.timestamp()}})
        require(len(json.dumps(pod, separators=(",", ":"))) >= LEAST_POD_BYTES, "a pod is smaller than is realistic")
        self.kubelet.put("default", pod["metadata"]["name"], *map(fake_kubelet.container, ("main", "logs")))
        return pod

    def end(self, pod: Pod) -> None:
        self.set_state(pod, "Succeeded", {"terminated": {"exitCode": 0, "finishedAt": k8s.timestamp()}})
        self.kubelet.remove("default", pod["metadata"]["name"])
        self.plane.delete_pod(pod)

    def add(self, count: int) -> None:
        wanted = []
        for first in range(self.created, self.created + count, PODS_IN_JOB):
            template = {"spec": {"restartPolicy": "Never", "containers": [k8s.container()]}}
            job = {"metadata": {"name": f"train-{first}"}, "spec": {"template": template}}
            job = self.plane.post("/apis/batch/v1/namespaces/default/jobs", job)
            wanted += [training_pod(number, job, self.uuids) for number in range(first, first + PODS_IN_JOB)]
        self.pods += self.pool.map(self.run, wanted)
        self.created += count

    def replace_oldest(self) -> None:
        list(self.pool.map(self.end, [self.pods.popleft() for _ in range(REPLACED)]))
        self.add(REPLACED)

    def is_seen_by(self, agent: Server) -> bool:
        """Exactly the pods that hold a device are holders, each under its job."""
        devices = json.loads(agent.get("/api/v1/ps"))["devices"]
        owners = [holding["owner"] for device in devices for holding in device["holdings"]]
        holders = [pod["metadata"] for pod in self.pods if "hami.io/vgpu-node" in pod["metadata"]["annotations"]]
        expected = {(holder["uid"], holder["ownerReferences"][0]["name"]) for holder in holders}
        return {(owner["pod_uid"], owner["job"]) for owner in owners if owner["pod_uid"]} == expected

    def requests(self) -> Counter[str]:
        entries = map(json.loads, self.audit_log.read_text().split("\n")[:-1])
        own = (entry for entry in entries if entry.get("userAgent", "").startswith("gauger/"))
        return Counter(f"{entry['verb']} {entry.get('objectRef', {}).get('resource')}" for entry in own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--births", type=int, default=10_000)
    parser.add_argument("--quiet-seconds", type=int, default=60, help="of ticks and scrapes, while no pod changes")
    arguments = parser.parse_args()
    generations = -(-arguments.births // (REPLACED * REPORTS))

    with running_node(arguments.program) as node:
        plain = node.agent()
        cluster = Cluster(node, [device["uuid"] for device in json.loads(plain.get("/api/v1/ps"))["devices"]])
        print(f"without Kubernetes: {plain.mebibytes('VmHWM'):.1f} MiB at its start")
        node.end([plain.process])
        cluster.add(PODS)
        places = {"KUBECONFIG": str(cluster.kubeconfig), "GAUGER_KUBELET_ROOT": str(node.folder), "NODE_NAME": NODE}
        started = time.monotonic()
        agent = node.agent(1000, GAUGER_KUBERNETES="on", **places)
        wait_until(lambda: cluster.is_seen_by(agent), "the agent has named the first holders")

        print("  births    RSS MiB   anon MiB   peak MiB  files  of a core")
        for report in range(REPORTS + 1):
            for _ in range(generations if report > 0 else 0):
                cluster.replace_oldest()
                wait_until(lambda: cluster.is_seen_by(agent), "the agent has named the new holders")
                agent.scrape()
            sizes = "".join(f"{agent.mebibytes(name):>11.1f}" for name in ("VmRSS", "RssAnon", "VmHWM"))
            load = agent.cpu_seconds() / (time.monotonic() - started)
            print(f"{cluster.created - PODS:>8,}{sizes}{agent.open_files():>7}{load:>11.1%}", flush=True)

        busy = cluster.requests()
        print(
            f"requests in {time.monotonic() - started:.0f} s, for {cluster.created // PODS_IN_JOB} jobs: {dict(busy)}"
        )
        for _ in paced(arguments.quiet_seconds, 1):
            agent.scrape()
            require(cluster.is_seen_by(agent), "the agent has lost a holder")
        quiet = cluster.requests() - busy
        print(f"requests in {arguments.quiet_seconds} further ticks and scrapes: {dict(quiet) or 'none'}")
        peak = agent.mebibytes("VmHWM")
        print(f"peak: {peak:.1f} MiB")
    # A watch is renewed by the clock, two minutes after the last at the soonest.
    renewals = 1 + arguments.quiet_seconds // 120
    require(all(kind.startswith("watch") and n <= renewals for kind, n in quiet.items()), "missed: it made requests")
    require(peak < TARGET_MIB, f"missed: the target is under {TARGET_MIB} MiB")


if __name__ == "__main__":
    main()
