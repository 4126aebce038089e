"""A namespace and nodes for one test of the scheduler at a time, and ways to await what becomes of its pods."""

import collections
import json

import pytest
from gang_rig import (
    GATE,
    GPU,
    PATIENCE,
    WAYS,
    create_pod_group,
    gpu_node,
    koordinator_settings,
    member,
    pod_group_path,
    scheduled_condition,
    waiting_pod,
)
from harness import wait_for
from scheduler_stage import NUMBERS

NAMED_WAY_ONLY = pytest.mark.parametrize("way", ["named"])


def name_of(thing):
    return thing["metadata"]["name"]


class Scene:
    """Its pods select its nodes, and come in one of the two ways unless told otherwise."""

    def __init__(self, stage, way):
        self.stage, self.plane, self.way = stage, stage.plane, way
        self.name = f"scene-{next(NUMBERS)}"
        self.namespaces = []
        self.namespace(self.name)
        self._audit_offset = stage.audit_log.stat().st_size

    @property
    def scheduler(self):
        return self.stage.schedulers[-1]

    def namespace(self, name):
        self.namespaces.append(name_of(self.plane.namespace(name)))
        return name

    def node(self, gpus, spec=None, resources=None, **labels):
        name = f"{self.name}-n{next(NUMBERS)}"
        gpu_node(self.plane, name, gpus, {"scene": self.name} | labels, resources)
        if spec:
            self.plane.patch(f"/api/v1/nodes/{name}", {"spec": spec})
        return name

    def create(self, a_pod):
        a_pod["spec"]["nodeSelector"] = {"scene": self.name} | a_pod["spec"].get("nodeSelector", {})
        return self.plane.create_pod(a_pod)

    def pod(self, name, gpus=1, spec=None, **options):
        """One of no gang."""
        return self.create(waiting_pod(name, self.name, options.pop("way", self.way), gpus, spec, **options))

    def blocker(self, node, gpus=1, spec=None, **options):
        """Another scheduler's pod, already on its node."""
        return self.pod(f"blocker-{next(NUMBERS)}", gpus, {"nodeName": node} | (spec or {}), way=None, **options)

    def gang(self, name, minimum, size=None, settings=None, namespace=None, way=None, annotations=None, **options):
        """Creates `size` more members, by default the minimum. `settings` are Koordinator's."""
        options["annotations"] = koordinator_settings(**settings or {}) | (annotations or {})
        names = [f"{name}-{next(NUMBERS):05}" for _ in range(minimum if size is None else size)]
        given = (namespace or self.name, way or self.way, name, minimum)
        return [self.create(member(one, *given, **options)) for one in names]

    def pod_group(self, dialect, name, minimum, **options):
        """Returns its path."""
        create_pod_group(self.plane, dialect, self.name, name, minimum, **options)
        return pod_group_path(dialect, self.name, name)

    def delete(self, *pods):
        for one in pods:
            self.plane.delete_pod(one)

    def pods(self):
        lists = (self.plane.get(f"/api/v1/namespaces/{namespace}/pods") for namespace in self.namespaces)
        return [one for listed in lists for one in listed["items"]]

    def now(self, pods):
        current = {one["metadata"]["uid"]: one for one in self.pods()}
        return [current[one["metadata"]["uid"]] for one in pods]

    def are_unchanged(self, pods):
        return [one["metadata"] for one in self.now(pods)] == [one["metadata"] for one in pods]

    def nodes_of(self, pods):
        return [one["spec"]["nodeName"] for one in self.now(pods) if "nodeName" in one["spec"]]

    def until(self, look, is_right, what):
        """Returns what look() last gave. A failure shows that, and the end of the scheduler's log."""
        seen = []

        def has_come():
            seen[:] = [look()]
            return is_right(seen[0])

        try:
            wait_for(has_come, what, PATIENCE)
        except AssertionError as failure:
            logs = "\n".join(scheduler.log[-3000:] for scheduler in self.stage.schedulers)
            raise AssertionError(f"{failure}; last seen: {seen}\n{logs}") from None
        return seen[0]

    def await_bound(self, pods, count=None):
        """Returns the nodes of those that are bound, once all are, or `count` of them."""
        count = count or len(pods)
        return self.until(lambda: self.nodes_of(pods), lambda nodes: len(nodes) >= count, f"{count} pods to be bound")

    def catch_up(self):
        """Returns once the scheduler has planned with every earlier change to pods and nodes."""
        name = f"marker-{next(NUMBERS)}"
        node = self.node(0, scene=name)
        marker = self.pod(name, 0, {"nodeSelector": {"scene": name}}, way="named")
        self.await_bound([marker])
        self.delete(marker)
        self.plane.delete(f"/api/v1/nodes/{node}")

    def untouched(self, pods):
        """Those that have been neither bound nor let through our gate."""

        def is_gated(one):
            return {"name": GATE} in one["spec"].get("schedulingGates", [])

        pairs = zip(pods, self.now(pods), strict=True)
        return [made for made, now in pairs if "nodeName" not in now["spec"] and is_gated(now) == is_gated(made)]

    def assert_waiting(self, pods):
        self.catch_up()
        assert [name_of(one) for one in self.untouched(pods)] == [name_of(one) for one in pods]

    def status(self, gang):
        """From the scheduler's list of gangs; empty if it is not there, or before the first plan."""
        code, body = self.scheduler.request("/api/v1/gangs")
        assert code in (200, 503), body
        gangs = json.loads(body).get("gangs", [])
        return next((one for one in gangs if (one["namespace"], one["name"]) == (self.name, gang)), {})

    def await_reason(self, gang, words):
        return self.until(lambda: self.status(gang), lambda one: words in (one.get("reason") or ""), f"'{words}'")

    def await_state(self, gang, state):
        return self.until(lambda: self.status(gang), lambda one: one.get("state") == state, f"{gang} to be {state}")

    def await_conditions(self, pods, words):
        def look():
            return [scheduled_condition(one) for one in self.now(pods)]

        return self.until(look, lambda all_: all(words in one.get("message", "") for one in all_), f"'{words}'")

    def events(self):
        """Only gauger's."""
        events = self.plane.get(f"/apis/events.k8s.io/v1/namespaces/{self.name}/events")["items"]
        return [event for event in events if "gauger" in event["reportingController"]]

    def await_event(self, *words):
        def matching(events):
            return [event for event in events if all(word in event["note"] for word in words)]

        return matching(self.until(self.events, matching, f"an Event with {words}"))[0]

    def requests(self):
        return self.stage.requests(self._audit_offset)

    def writes(self):
        return [entry for entry in self.requests() if entry["verb"] not in ("get", "list", "watch")]

    def check_conduct(self):
        """After any test: nothing was deleted, evicted, malformed or beyond the role, and no node is overcommitted."""
        for entry in self.requests():
            assert not entry["verb"].startswith("delete") and "eviction" not in entry["requestURI"], entry
            assert entry.get("responseStatus", {}).get("code") not in (400, 403, 415), entry
        taken = collections.Counter()
        for one in self.pods():
            if one["status"]["phase"] not in ("Succeeded", "Failed") and "nodeName" in one["spec"]:
                limits = one["spec"]["containers"][0]["resources"].get("limits", {})
                taken[one["spec"]["nodeName"]] += int(limits.get(GPU, 0))
        for node in self.plane.get("/api/v1/nodes")["items"]:
            assert taken[name_of(node)] <= int(node["status"]["allocatable"][GPU]), f"{name_of(node)} is overcommitted"

    def clear(self):
        self.plane.delete("/api/v1/nodes")
        for namespace in self.namespaces:
            self.plane.delete(f"/api/v1/namespaces/{namespace}/pods")


@pytest.fixture(params=WAYS)
def way(request):
    return request.param


def play(stage, way):
    scene = Scene(stage, way)
    try:
        yield scene
        scene.check_conduct()
    finally:
        scene.clear()


@pytest.fixture
def scene(stage, way):
    stage.run_usual()
    yield from play(stage, way)


@pytest.fixture
def bare_scene(stage, way):
    """No `gauger scheduler` runs until the test starts one."""
    stage.stop()
    yield from play(stage, way)
    stage.stop()
