"""Plays HAMi's scheduler: the limits, annotations and node lock with which it hands a pod to a node's device plugin."""

import json
import time
from dataclasses import dataclass

from control_plane import container, path_of, pod, timestamp

LOCK = "hami.io/mutex.lock"
PHASE = "hami.io/bind-phase"
WORD = "Ascend910B3"
TEMPLATES = {"vir05_1c_16g": 16384, "vir10_3c_32g": 32768}


@dataclass(frozen=True)
class Share:
    """What one container gets of one chip. Memory is in MiB, and `core` in percent."""

    uuid: str
    memory: int
    core: int = 0
    template: str = ""
    is_soft: bool = False


def whole(uuid, memory=65536):
    return Share(uuid, memory)


def hard(uuid, template="vir05_1c_16g", memory=None):
    return Share(uuid, memory or TEMPLATES[template], template=template)


def soft(uuid, memory=16384, core=25):
    return Share(uuid, memory, core, is_soft=True)


def limits(shares, word):
    if not shares:
        return {}
    asked = {"": len(shares), "-memory": shares[0].memory, "-core": shares[0].core}
    return {f"huawei.com/{word}{suffix}": str(amount) for suffix, amount in asked.items() if amount}


def annotations(node, containers, word=WORD):
    """`containers` has each one's list of shares, init containers first."""
    encoded = "".join("".join(f"{s.uuid},{word},{s.memory},{s.core}:" for s in shares) + ";" for shares in containers)
    flat = [share for shares in containers for share in shares]
    entries = ({"UUID": s.uuid, "temp": s.template, "memory": s.memory, "core": s.core} for s in flat)
    now = str(int(time.time()))
    return {
        f"hami.io/{word}-devices-allocated": encoded,
        f"hami.io/{word}-devices-to-allocate": encoded,
        f"huawei.com/{word}": json.dumps([{key: value for key, value in entry.items() if value} for entry in entries]),
        "hami.io/vgpu-node": node,
        "hami.io/vgpu-time": now,
        "hami.io/bind-time": now,
        "predicate-time": now,
        PHASE: "allocating",
    } | ({"huawei.com/vnpu-mode": "hami-core"} if any(share.is_soft for share in flat) else {})


def scheduled_pod(name, node, containers, init=None, word=WORD, spec=None, **metadata):
    """As control_plane.pod(), but `containers` and `init` map a name to its shares: {"main": [soft(uuid)]}."""
    init = init or {}
    made = {key: container(key, limits(shares, word)) for key, shares in (init | containers).items()}
    spec = ({"initContainers": [made[key] for key in init]} if init else {}) | (spec or {})
    written = annotations(node, [*init.values(), *containers.values()], word) | metadata.pop("annotations", {})
    return pod(name, node, [made[key] for key in containers], spec=spec, annotations=written, **metadata)


def lock_of(plane, node):
    return plane.get(f"/api/v1/nodes/{node}")["metadata"].get("annotations", {}).get(LOCK)


def set_lock(plane, node, value):
    """None releases it."""
    plane.patch(f"/api/v1/nodes/{node}", {"metadata": {"annotations": {LOCK: value}}})


def lock_for(plane, a_pod, seconds=None):
    """Locks the pod's node in its name, as of now or of a Unix time."""
    owner = "{namespace},{name}".format(**a_pod["metadata"])
    set_lock(plane, a_pod["spec"]["nodeName"], f"{timestamp(seconds)},{owner}")


def bind(plane, a_pod):
    """Locks the node and creates the pod, which it returns. The plugin releases the lock."""
    lock_for(plane, a_pod)
    return plane.create_pod(a_pod)


def phase_of(plane, a_pod):
    return plane.get(path_of(a_pod))["metadata"]["annotations"][PHASE]
