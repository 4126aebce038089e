"""`gauger scheduler` as its users see it: dialects, placement, refusals, Events, conditions and status."""

import pytest
from control_plane import container, path_of
from gang_rig import DIALECTS, GPU, HOSTNAME, POD_GROUP_APIS, scheduled_condition
from scheduler_scene import NAMED_WAY_ONLY, bare_scene, name_of, scene, way  # noqa: F401
from scheduler_stage import stage  # noqa: F401

# ruff: noqa: F811

EVERY_POD = {"labelSelector": {}, "topologyKey": HOSTNAME}
UNIMPLEMENTED = {
    "podAffinity": {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [EVERY_POD]}}},
    "topologySpreadConstraints": {
        "topologySpreadConstraints": [EVERY_POD | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
    },
    "resourceClaims": {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]},
    "volumes": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}]},
}


def test_each_dialect_starts_a_gang_with_its_last_pod(scene):
    scene.node(2 * len(DIALECTS))
    for dialect in POD_GROUP_APIS:
        scene.pod_group(dialect, dialect, 2)
    first = [scene.gang(dialect, 2, size=1, dialect=dialect)[0] for dialect in DIALECTS]
    for dialect in DIALECTS:
        scene.await_reason(dialect, "1 of the 2 pods")
    scene.assert_waiting(first)
    scene.await_bound(first + [scene.gang(dialect, 2, size=1, dialect=dialect)[0] for dialect in DIALECTS])


def test_only_the_named_way_is_bound_by_gauger_and_others_pods_are_left_alone(scene):
    node = scene.node(4)
    theirs = scene.gang("theirs", 1, way="named", spec={"schedulerName": "another"})
    pods = scene.gang("job", 2)
    scene.await_bound(pods)
    scene.assert_waiting(theirs)
    assert scene.are_unchanged(theirs)

    bound = {entry["objectRef"]["name"] for entry in scene.writes() if "/binding" in entry["requestURI"]}
    for one in scene.now(pods):
        assert name_of(one) not in bound or scene.way == "named"
        assert one["spec"]["nodeSelector"] == {"scene": scene.name} | ({HOSTNAME: node} if scene.way == "gated" else {})


def test_a_pod_is_pinned_by_the_hostname_label_even_if_that_is_not_the_name_of_the_node(scene):
    node = scene.node(2, **{HOSTNAME: "short-name"})
    assert scene.await_bound(scene.gang("job", 2)) == [node, node]


def test_room_is_taken_by_kube_schedulers_pods_and_by_terminating_ones_until_they_end(scene):
    scene.node(3)
    finishing, leaving = scene.pod("finishing", way=None), scene.pod("leaving", way=None)
    scene.await_bound([finishing, leaving])
    pods = scene.gang("job", 3)
    scene.plane.set_status(finishing, phase="Succeeded")
    assert scene.plane.request("DELETE", path_of(leaving))[1]["metadata"]["deletionTimestamp"]
    scene.await_reason("job", "1 node fits 2 of them")
    scene.assert_waiting(pods)
    scene.delete(leaving)
    scene.await_bound(pods)


def test_a_gang_fills_the_fullest_node_that_it_fits(scene):
    _, busy, _ = scene.node(8), scene.node(8), scene.node(8)
    scene.blocker(busy, 4)
    scene.catch_up()
    assert scene.await_bound(scene.gang("job", 4)) == [busy] * 4


def test_a_gang_stays_within_one_value_of_its_topology_key(scene):
    scene.node(2, rack="a"), scene.node(8)
    racked = [scene.node(2, rack="b"), scene.node(2, rack="b")]
    blocker = scene.blocker(racked[0])
    pods = scene.gang("job", 4, annotations={"gauger/topology-key": "rack"})
    scene.await_reason("job", "the best rack has room for 3")
    scene.assert_waiting(pods)
    scene.delete(blocker)
    assert set(scene.await_bound(pods)) == set(racked)


def test_a_node_with_a_failed_device_is_avoided_until_it_recovers(scene):
    def set_failure(status):
        condition = {"type": "GaugerDeviceFailure", "status": status}
        scene.plane.patch(f"/api/v1/nodes/{failed}/status", {"status": {"conditions": [condition]}})

    failed, sound = scene.node(2), scene.node(3)
    set_failure("True")
    scene.catch_up()
    assert scene.await_bound(scene.gang("first", 2)) == [sound] * 2
    second = scene.gang("second", 2)
    scene.await_reason("second", "1 has a failed device")
    set_failure("False")
    assert failed in scene.await_bound(second)


def test_why_a_gang_waits_is_in_its_event_its_conditions_and_the_list(scene):
    tainted = {"taints": [{"key": "upkeep", "effect": "NoSchedule"}]}
    nodes = [scene.node(8) for _ in range(12)] + [scene.node(8, tainted) for _ in range(2)]
    blockers = [scene.blocker(node) for node in nodes[:9]]
    scene.catch_up()
    pods = scene.gang("job", 4, gpus=8)
    sentence = "needs 8 GPUs on each of 4 nodes; 3 nodes fit, 9 lack GPUs, 2 are tainted"
    assert scene.await_reason("job", sentence)["reason"] == sentence
    assert all(condition["lastTransitionTime"] for condition in scene.await_conditions(pods, sentence))
    event = scene.await_event(sentence)
    assert (event["type"], event["reason"]) == ("Warning", "FailedScheduling")
    assert event["regarding"]["uid"] in [one["metadata"]["uid"] for one in pods]

    scene.delete(blockers[0])
    scene.await_bound(pods)
    assert {scheduled_condition(one)["status"] for one in scene.now(pods)} == {"True"}
    scene.until(scene.events, lambda events: any(one["type"] == "Normal" for one in events), "an Event of its start")


def test_a_hard_constraint_that_is_not_implemented_is_named_and_never_ignored(scene):
    scene.node(16)
    refused = {field: scene.gang(field.lower(), 1, spec=spec) for field, spec in UNIMPLEMENTED.items()}
    for field, pods in refused.items():
        scene.await_conditions(pods, field)
        scene.await_event(name_of(pods[0]), field)
    scene.assert_waiting([pods[0] for pods in refused.values()])

    soft = {"topologySpreadConstraints": [EVERY_POD | {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}]}
    scene.await_bound(scene.gang("soft", 2, spec=soft))


def test_a_malformed_annotation_or_quantity_affects_only_its_own_gang(scene):
    scene.node(8)
    scene.pod_group("sig", "wordy", "three")
    stuck = scene.gang("wordy", 3, dialect="sig") + scene.gang("garbled", "xxx", size=2)
    stuck += scene.gang("huge", 1, spec={"containers": [container(limits={GPU: "1", "memory": "1e30"})]})
    scene.await_bound(scene.gang("sound", 2))
    scene.await_event("minMember")
    scene.await_event("min-available", "xxx")
    scene.await_event("huge", "memory")
    scene.assert_waiting(stuck)


@pytest.mark.parametrize(("key", "value"), [("mode", "nonstrict"), ("waiting-time", "90"), ("groups", "a,b")])
@NAMED_WAY_ONLY
def test_a_malformed_setting_gets_its_default_and_an_event(scene, key, value):
    scene.node(2)
    scene.await_bound(scene.gang("job", 2, settings={key: value}))
    assert scene.await_event(key, value)["type"] == "Warning"


@pytest.mark.parametrize(
    ("dialect", "phases"),
    [("old-sig", "Pending PreScheduling Scheduled Running Finished"), ("sig", "Pending Scheduling - Running Finished")],
)
def test_a_pod_groups_status_follows_its_pods(scene, dialect, phases):
    def await_status(phase, **counts):
        wanted = ({} if phase == "-" else {"phase": phase}) | counts
        scene.until(lambda: scene.plane.get(group).get("status", {}), lambda has: has | wanted == has, str(wanted))

    too_few, waiting, bound, running, finished = phases.split()
    blocker = scene.blocker(scene.node(2))
    group = scene.pod_group(dialect, "job", 2)
    pods = scene.gang("job", 2, size=1, dialect=dialect)
    await_status(too_few)
    pods += scene.gang("job", 2, size=1, dialect=dialect)
    await_status(waiting)
    scene.delete(blocker)
    scene.await_bound(pods)
    await_status(bound)
    for one in pods:
        scene.plane.set_status(one, phase="Running")
    await_status(running, running=2)
    for one in pods:
        scene.plane.set_status(one, phase="Succeeded")
    await_status(finished, succeeded=2)


def test_nobody_is_evicted_for_an_urgent_gang_or_from_a_partial_one(scene):
    scene.node(3)
    lost, *running = scene.gang("job", 3)
    scene.await_bound([lost, *running])
    blocker = scene.blocker(scene.node(1))
    urgent = scene.gang("urgent", 2, spec=scene.stage.urgent())
    scene.delete(lost)
    scene.await_state("job", "partial")
    scene.await_reason("urgent", "needs 1 GPU for each of 2 pods")
    scene.assert_waiting(urgent)
    assert not any("deletionTimestamp" in one["metadata"] for one in scene.now([blocker, *running]))

    scene.await_bound(scene.gang("job", 3, size=1))
    scene.await_state("job", "whole")


@NAMED_WAY_ONLY
def test_koordinators_routes_show_a_gang(scene):
    scene.node(2)
    pods = scene.gang("job", 2, settings={"waiting_time": "90s"})
    scene.await_bound(pods)
    scene.await_state("job", "whole")
    routes = "/apis/v1/plugins/Coscheduling"
    gang = scene.scheduler.json(f"{routes}/gang/{scene.name}/job")
    assert (gang["minRequiredNumber"], gang["waitTime"], gang["onceResourceSatisfied"]) == (2, 90 * 10**9, True)
    assert sorted(gang["boundChildren"]) == [f"{scene.name}/{name_of(one)}" for one in pods]
    assert scene.scheduler.json(f"{routes}/gangs")[f"{scene.name}/job"] == gang
    assert scene.scheduler.request(f"{routes}/gang/{scene.name}/absent")[0] == 404


def test_the_metrics_count_what_is_placed_and_what_waits(bare_scene):
    def metrics():
        lines = (line.rpartition(" ") for line in scene.scheduler.get("/metrics").splitlines() if line[0] != "#")
        return {name.removeprefix("gauger_scheduler_"): float(value) for name, _, value in lines}

    scene = bare_scene
    scene.stage.start()
    scene.node(3)
    scene.await_bound(scene.gang("started", 3))
    scene.gang("waiting", 2)
    wanted = {
        "leader": 1,
        'gangs{state="whole"}': 1,
        'gangs{state="waiting"}': 1,
        'waiting_pods{cause="room"}': 2,
        'pods_placed_total{way="bound"}': 3 * (scene.way == "named"),
        'pods_placed_total{way="pinned"}': 3 * (scene.way == "gated"),
    }
    scene.until(metrics, lambda page: page | wanted == page, str(wanted))
