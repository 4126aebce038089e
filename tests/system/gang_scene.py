"""A small cluster with a gang in each state, and a hub that watches it."""

from gang_rig import (
    WATCHER_RULES,
    create_pod_group,
    gpu_node,
    install_pod_groups,
    koordinator_settings,
    member,
    waiting_pod,
)
from harness import wait_for

GANGS = "/api/v1/gangs"
BIG_WAITS = (
    "needs 8 GPUs on each of 4 nodes; 1 node fits, 2 lack GPUs, 1 is tainted"
    "; it would not fit even if all other work ended"
)
HOSTILE_GANG = "<img src=x onerror=alert(1)>\x1b[2J\u202e/?#"
STATES = {
    "ml/Job/half": "partial",
    "ml/big": "waiting",
    "ml/serve": "whole",
    "ml/train": "partial",
    f"other/{HOSTILE_GANG}": "incomplete",
}


def stage_gangs(plane):
    """Needs a control plane of its own. No scheduler runs there, so everything stays where it is put."""
    install_pod_groups(plane, ["sig"])
    for name in ("ml", "other"):
        plane.namespace(name)
    for index in range(4):
        gpu_node(plane, f"n{index}")
    plane.patch("/api/v1/nodes/n3", {"spec": {"taints": [{"key": "repair", "effect": "NoSchedule"}]}})

    def on(node):
        return {"spec": {"nodeName": node}}

    create_pod_group(plane, "sig", "ml", "train", 6)
    for index in range(6):
        made = plane.create_pod(
            member(f"train-{index}", "ml", None, "train", 6, "sig", **on("n0" if index < 3 else ""))
        )
        if index < 2:
            plane.set_status(made, phase="Running")
    for index in range(4):
        plane.create_pod(member(f"big-{index}", "ml", None, "big", 4, gpus=8))
    job = {"apiVersion": "batch/v1", "kind": "Job", "name": "half", "uid": "1", "controller": True}
    for index, node in enumerate(("n1", "")):
        plane.create_pod(waiting_pod(f"half-{index}", "ml", None, 2, ownerReferences=[job], **on(node)))
    loose = koordinator_settings(mode="loose")
    plane.create_pod(member("serve-0", "ml", None, "serve", 1, annotations=loose, **on("n1")))
    plane.create_pod(member("odd", "other", None, HOSTILE_GANG, "many"))


def watcher_flags(plane, name="watcher", rules=WATCHER_RULES):
    """For a hub with a new account that has these rights alone."""
    return "--kubernetes", "--kubeconfig", plane.kubeconfig(plane.account(name, *rules))


def by_id(answer):
    return {f"{gang['namespace']}/{gang['name']}": gang for gang in answer["gangs"]}


def wait_until_watching(hub):
    wait_for(lambda: "\ngauger_gang_watch_up 1\n" in hub.get("/metrics"), "the hub to list the cluster", 120)
    return hub
