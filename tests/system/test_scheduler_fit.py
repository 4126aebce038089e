"""Whether a pod fits: gauger's verdict against the real kube-scheduler's, on seeded random clusters."""

import collections
import json
import random

import pytest
from control_plane import container
from gang_rig import GPU, HOSTNAME, scheduled_condition, waiting_pod
from scheduler_scene import NAMED_WAY_ONLY, name_of, scene, way  # noqa: F401
from scheduler_stage import stage  # noqa: F401

# ruff: noqa: F811

CLUSTERS, ROUNDS = 30, 8
CPUS = ("250m", "0.5", "1", "1500m", "2", "3")
MEMORIES = ("512Mi", "1Gi", "1.5Gi", "2G", "2Gi", "3e9")
CORDON = "node.kubernetes.io/unschedulable"
EFFECTS = ("NoSchedule", "NoExecute", "PreferNoSchedule")
APPS = ("web", "db")
# kube-scheduler's words. Each must occur, or the clusters would not try that rule.
REFUSALS = (
    *("Insufficient cpu", "Insufficient memory", f"Insufficient {GPU}", "Too many pods", "free ports"),
    *("match pod anti-affinity", "existing pods anti-affinity", "PersistentVolume's node affinity"),
)


class Dice(random.Random):
    def chance(self, percent):
        return self.randrange(100) < percent

    def some(self, percent, make):
        return [make() for _ in range(self.randint(1, 2))] if self.chance(percent) else []

    def amounts(self):
        every = {"cpu": self.choice(CPUS), "memory": self.choice(MEMORIES), GPU: str(self.randint(0, 2))}
        return {resource: amount for resource, amount in every.items() if self.chance(50)}

    def taint(self):
        return {"key": self.choice("ab"), "value": self.choice(("", "x")), "effect": self.choice(EFFECTS)}

    def toleration(self):
        key, effect = self.choice(("a", "b", "", CORDON)), self.choice(("", "", *EFFECTS[:2]))
        if not key or self.chance(50):
            return {"key": key, "operator": "Exists", "effect": effect}
        return {"key": key, "operator": self.choice(("", "Equal")), "value": self.choice(("", "x")), "effect": effect}

    def expression(self):
        operator = self.choice(("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"))
        values = self.sample("123", {"In": 2, "NotIn": 1, "Gt": 1, "Lt": 1}.get(operator, 0))
        return {"key": self.choice(("tier", "rank")), "operator": operator, "values": values}

    def node_term(self, nodes):
        field = {"key": "metadata.name", "operator": self.choice(("In", "NotIn")), "values": [self.choice(nodes)]}
        return {"matchExpressions": self.some(80, self.expression), "matchFields": [field] * self.chance(25)}

    def aversion(self, namespaces):
        expression = {"key": "app", "operator": self.choice(("In", "NotIn")), "values": [self.choice(APPS)]}
        selectors = ({"matchLabels": {"app": self.choice(APPS)}}, {"matchExpressions": [expression]}, {}, None)
        reach = self.choice(({}, {}, {"namespaces": [self.choice(namespaces)]}, {"namespaceSelector": {}}))
        return {"labelSelector": self.choice(selectors), "topologyKey": self.choice((HOSTNAME, "zone"))} | reach

    def port(self):
        address, protocol = self.choice(("", "0.0.0.0", "127.0.0.1", "127.0.0.2")), self.choice(("TCP", "TCP", "UDP"))
        return {"containerPort": 80, "hostPort": self.choice((80, 80, 81)), "hostIP": address, "protocol": protocol}

    def workload(self, namespaces):
        """The part of a pod's spec that matters both before and after it has a node."""
        spec = {"containers": [container(f"main-{number}", self.amounts()) for number in range(self.choice((1, 1, 2)))]}
        spec["initContainers"] = [
            container(f"init-{number}", self.amounts(), restartPolicy=self.choice(("Always", None)))
            for number in range(self.choice((0, 0, 1, 2, 3)))
        ]
        if self.chance(35):
            spec["containers"][0]["ports"] = [self.port()]
        if self.chance(20):
            spec["runtimeClassName"] = "heavy"
        terms = self.some(20, lambda: self.aversion(namespaces))
        return spec | {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}


def bound_claim(scene, name, terms):
    """Returns the `volumes` of a pod that uses it."""
    size = {"storage": "1Gi"}
    common = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    place = {"local": {"path": "/data"}, "nodeAffinity": {"required": {"nodeSelectorTerms": terms}}}
    volume = {"metadata": {"name": f"{scene.name}-{name}"}, "spec": common | place | {"capacity": size}}
    scene.plane.post("/api/v1/persistentvolumes", volume)
    claim = {
        "metadata": {"name": name, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
        "spec": common | {"resources": {"requests": size}, "volumeName": name_of(volume)},
    }
    claims = f"/api/v1/namespaces/{scene.name}/persistentvolumeclaims"
    scene.plane.post(claims, claim)
    scene.plane.patch(f"{claims}/{name}/status", {"status": {"phase": "Bound"}})
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


class SmallCluster:
    """One to three nodes with their pods, which a label keeps apart from the other clusters."""

    def __init__(self, scene, dice, name):
        self.scene, self.dice, self.name = scene, dice, name
        self.nodes = [self._node() for _ in range(dice.choice((1, 1, 2, 3)))]
        self.volumes = bound_claim(scene, name, [{"matchExpressions": [dice.expression()]}])

    def _node(self):
        scene, dice = self.scene, self.dice
        labels = {key: dice.choice("123") for key in ("tier", "rank") if dice.chance(75)}
        labels |= {"zone": f"{self.name}-{dice.choice('ab')}"} if dice.chance(80) else {}
        room = {"cpu": dice.choice(("4", "6", "8")), "memory": dice.choice(("6Gi", "8Gi")), "pods": dice.choice("2399")}
        spec = {"taints": [dice.taint()] * dice.chance(25), "unschedulable": dice.chance(10)}
        node = scene.node(dice.choice((4, 6)), spec if any(spec.values()) else None, room, cluster=self.name, **labels)
        for number in range(dice.randint(0, 2)):
            spec = dice.workload(scene.namespaces) | {"nodeName": node}
            namespace, labels = dice.choice(scene.namespaces), {"app": dice.choice(APPS)}
            resident = scene.create(waiting_pod(f"{node}-{number}", namespace, None, 0, spec, labels=labels))
            if dice.chance(20):
                scene.plane.set_status(resident, phase=dice.choice(("Succeeded", "Failed")))
        return node

    def probe(self):
        """A pod's spec and labels."""
        dice = self.dice
        spec = dice.workload(self.scene.namespaces) | {"tolerations": dice.some(50, dice.toleration)}
        spec["nodeSelector"] = {"cluster": self.name} | ({"tier": dice.choice("123")} if dice.chance(8) else {})
        if terms := dice.some(25, lambda: dice.node_term(self.nodes)):
            required = {"nodeSelectorTerms": terms}
            spec["affinity"]["nodeAffinity"] = {"requiredDuringSchedulingIgnoredDuringExecution": required}
        if dice.chance(20):
            spec["volumes"] = self.volumes
        return spec, {"app": dice.choice(APPS), "probe": "yes"}


def await_both_schedulers(scene):
    """Binds a pod with each that needs the newest node, pod, claim and volume, so that they know all the others."""
    node = scene.node(0)
    volumes = bound_claim(scene, "last", [{"matchExpressions": [{"key": HOSTNAME, "operator": "Exists"}]}])
    scene.blocker(node, 0, labels={"last": "yes"})
    beside = [{"labelSelector": {"matchLabels": {"last": "yes"}}, "topologyKey": HOSTNAME}]
    spec = {"nodeSelector": {HOSTNAME: node}, "volumes": volumes}
    affinity = {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": beside}}}
    scene.await_bound([scene.pod("ours", 0, spec), scene.pod("theirs", 0, spec | affinity, way=None)])


def judge(scene, way, probes, must_bind=()):
    """Each pod as it stands once it has a node or a refusal. All are then deleted."""
    for name, (spec, labels) in probes.items():
        scene.pod(name, 0, spec, way=way, labels=labels)
    path = f"/api/v1/namespaces/{scene.name}/pods?labelSelector=probe"
    pods = {}

    def open_cases():
        pods.update({name_of(one): one for one in scene.plane.get(path)["items"]})
        unbound = {name: one for name, one in pods.items() if "nodeName" not in one["spec"]}
        return [one for name, one in unbound.items() if name in must_bind or not scheduled_condition(one)]

    scene.until(open_cases, lambda left: not left, f"the verdicts of {'gauger' if way else 'kube-scheduler'}")
    scene.plane.delete(path)
    return pods


@NAMED_WAY_ONLY
@pytest.mark.parametrize("seed", [1])
def test_a_pod_fits_where_and_only_where_kube_scheduler_says_so(scene, seed):
    overhead = {"podFixed": {"cpu": "750m", "memory": "1Gi"}}
    heavy = {"metadata": {"name": "heavy"}, "handler": "heavy", "overhead": overhead}
    scene.plane.request("POST", "/apis/node.k8s.io/v1/runtimeclasses", heavy)
    scene.namespace(f"{scene.name}-other")
    dice = Dice(seed)
    clusters = [SmallCluster(scene, dice, f"c{number}") for number in range(CLUSTERS)]
    await_both_schedulers(scene)

    tally = collections.Counter()
    for turn in range(ROUNDS):
        probes = {f"{cluster.name}-{turn}": cluster.probe() for cluster in clusters}
        ours = judge(scene, "named", probes)
        chosen = {name: one["spec"]["nodeName"] for name, one in ours.items() if "nodeName" in one["spec"]}
        # kube-scheduler must accept the very node that gauger chose.
        for name, node in chosen.items():
            probes[name][0]["nodeSelector"][HOSTNAME] = node
        for name, theirs in judge(scene, None, probes, must_bind=chosen).items():
            our_word = scheduled_condition(ours[name]).get("message")
            assert theirs["spec"].get("nodeName") == chosen.get(name), f"{our_word}: {json.dumps(theirs['spec'])}"
            their_word = scheduled_condition(theirs).get("message", "")
            tally.update([name in chosen, *(words for words in REFUSALS if words in their_word)])
    print(tally)
    assert min(tally[True], tally[False]) > CLUSTERS * ROUNDS / 4 and all(tally[words] for words in REFUSALS), tally
