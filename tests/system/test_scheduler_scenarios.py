"""What any gang scheduler must do, on a real API server beside kube-scheduler. Pods take one GPU unless told."""

import time

import pytest
from control_plane import path_of
from gang_rig import GATE
from harness import wait_for
from scheduler_scene import bare_scene, name_of, scene, way  # noqa: F401
from scheduler_stage import stage  # noqa: F401

# ruff: noqa: F811


def held(status):
    return [one["name"] for one in status.get("members", []) if one["state"] == "held"]


def test_scenario_06_pods_wait_for_their_pod_group(scene):
    scene.node(4)
    pods = scene.gang("job", 3, dialect="old-sig")
    scene.until(lambda: scene.status("job"), lambda one: len(one.get("members", [])) == 3, "a placeholder")
    scene.await_reason("job", "PodGroup")
    scene.assert_waiting(pods)
    scene.pod_group("old-sig", "job", 3)
    scene.await_bound(pods)


def test_scenario_07_a_lowered_minimum_binds_with_no_pod_event(scene):
    scene.node(4)
    group = scene.pod_group("sig", "job", 4)
    pods = scene.gang("job", 3, dialect="sig")
    scene.await_reason("job", "3 of the 4 pods")
    scene.assert_waiting(pods)
    scene.plane.patch(group, {"spec": {"minMember": 3}})
    scene.await_bound(pods)


def test_scenario_09_nothing_binds_once_the_pod_group_is_deleted(scene):
    blocker = scene.blocker(scene.node(2))
    group = scene.pod_group("sig", "job", 2)
    pods = scene.gang("job", 2, dialect="sig")
    scene.await_reason("job", "needs 1 GPU")
    scene.plane.delete(group)
    scene.await_reason("job", "PodGroup")
    scene.delete(blocker)
    scene.assert_waiting(pods)

    scene.pod_group("sig", "job", 2)
    scene.await_bound(pods)


def test_scenario_10_one_name_in_two_namespaces_is_two_gangs(scene):
    scene.node(4)
    here = scene.gang("job", 2, size=1)
    there = scene.gang("job", 2, size=1, namespace=scene.namespace(f"{scene.name}-other"))
    scene.assert_waiting(here + there)
    scene.await_bound(here + scene.gang("job", 2, size=1))
    scene.assert_waiting(there)


def test_scenario_11_a_strict_gang_that_does_not_fit_holds_nothing(scene):
    blocker = scene.blocker(scene.node(4))
    pods = scene.gang("job", 4)
    assert not held(scene.await_reason("job", "needs 1 GPU for each of 4 pods; 1 node fits 3 of them"))
    lone = scene.pod("lone", 3)
    scene.await_bound([lone])
    scene.delete(blocker)
    scene.assert_waiting(pods)
    scene.delete(lone)
    scene.await_bound(pods)


def test_scenario_12_a_nonstrict_gang_holds_room_and_then_binds_whole(scene):
    blocker = scene.blocker(scene.node(4))
    pods = scene.gang("job", 4, settings={"mode": "NonStrict"})
    scene.until(lambda: held(scene.status("job")), lambda names: len(names) == 3, "three holds")
    lone = scene.pod("lone")
    scene.assert_waiting([*pods, lone])
    scene.delete(blocker)
    scene.await_bound(pods)
    scene.assert_waiting([lone])


def test_scenario_13_holds_end_with_the_wait_time_and_the_gang_is_tried_again(scene):
    blocker = scene.blocker(scene.node(4))
    scene.catch_up()
    before = time.monotonic()
    pods = scene.gang("job", 4, settings={"mode": "NonStrict", "waiting_time": "2s"})
    lone = scene.pod("lone", 3)
    scene.await_bound([lone])
    assert time.monotonic() - before >= 2, "the lone pod took room that was held"
    scene.assert_waiting(pods)
    scene.delete(blocker, lone)
    scene.await_bound(pods)


def test_scenario_14_pods_above_the_minimum_bind_singly(scene):
    node = scene.node(5)
    blockers = [scene.blocker(node), scene.blocker(node)]
    pods = scene.gang("job", 3, size=5)
    for bound, blocker in enumerate(blockers, 3):
        scene.await_bound(pods, bound)
        scene.catch_up()
        assert len(scene.untouched(pods)) == 5 - bound
        scene.delete(blocker)
    scene.await_bound(pods)


def test_scenario_15_a_group_waits_for_a_gang_that_is_missing_short_or_does_not_fit(scene):
    blocker = scene.blocker(scene.node(3))
    together = {"groups": [f"{scene.name}/a", f"{scene.name}/b"]}
    pods = scene.gang("a", 1, settings=together)
    scene.await_reason("a", f"{scene.name}/b does not exist")
    scene.assert_waiting(pods)
    pods += scene.gang("b", 2, size=1, settings=together)
    scene.await_reason("a", f"{scene.name}/b has 1 of the 2 pods")
    scene.assert_waiting(pods)
    pods += scene.gang("b", 2, size=1, settings=together)
    scene.await_reason("a", "3 pods")
    scene.assert_waiting(pods)
    scene.delete(blocker)
    scene.await_bound(pods)


@pytest.mark.parametrize(("policy", "needed"), [("once-satisfied", 1), ("waiting-and-running", 2), ("only-waiting", 3)])
def test_scenario_16_new_pods_of_a_started_gang_follow_its_match_policy(scene, policy, needed):
    scene.node(8)
    settings = {"match_policy": policy}
    first = scene.gang("job", 3, settings=settings)
    scene.await_bound(first)
    scene.delete(*first[:2])
    later = scene.gang("job", 3, size=1, settings=settings)
    while len(later) < needed:
        scene.assert_waiting(later)
        later += scene.gang("job", 3, size=1, settings=settings)
    scene.await_bound(later)


def test_scenario_18_a_strict_gang_that_loses_a_waiting_member_needs_another(scene):
    blocker = scene.blocker(scene.node(3))
    gone, *pods = scene.gang("job", 3)
    scene.await_reason("job", "needs 1 GPU for each of 3 pods")
    scene.delete(gone, blocker)
    lone = scene.pod("lone", 3)
    scene.await_bound([lone])
    scene.delete(lone)
    scene.assert_waiting(pods)
    scene.await_bound(pods + scene.gang("job", 3, size=1))


@pytest.mark.parametrize("winner", ["older", "urgent"])
def test_scenario_19_of_two_interleaved_gangs_one_binds_whole(scene, winner):
    specs = {"older": {}, "newer": {}} if winner == "older" else {"older": {}, "urgent": scene.stage.urgent()}
    blocker = scene.blocker(scene.node(6), 6)
    gangs = {name: [] for name in specs}
    gangs["older"] += scene.gang("older", 4, size=1)
    # Kubernetes dates a pod to the second.
    second = int(time.time())
    wait_for(lambda: int(time.time()) > second, "the next second")
    for name in [*reversed(specs)] * 3 + [*specs][1:]:
        gangs[name] += scene.gang(name, 4, size=1, spec=specs[name])
    scene.delete(blocker)

    scene.await_bound(gangs.pop(winner))
    scene.await_bound([scene.pod("lone", 2)])
    scene.assert_waiting(*gangs.values())


def test_scenario_20_a_gate_that_is_not_ours_keeps_the_whole_gang_waiting(scene):
    scene.node(4)
    ours = [{"name": GATE}] if scene.way == "gated" else []
    (late,) = scene.gang("job", 4, size=1, spec={"schedulingGates": [*ours, {"name": "example.com/quota"}]})
    pods = [late, *scene.gang("job", 4, size=3)]
    assert name_of(late) in scene.await_reason("job", "example.com/quota")["reason"]
    scene.assert_waiting(pods)
    scene.plane.patch(path_of(late), {"spec": {"schedulingGates": ours}})
    scene.await_bound(pods)


def test_scenario_21_room_in_sum_is_not_room_on_nodes(scene):
    whole, *_ = scene.node(4), scene.node(3), scene.node(3)
    pods = scene.gang("job", 2, gpus=4)
    scene.await_reason("job", "needs 4 GPUs on each of 2 nodes; 1 node fits, 2 lack GPUs")
    scene.assert_waiting(pods)
    another = scene.node(4)
    assert set(scene.await_bound(pods)) == {whole, another}


def test_scenario_17_after_a_restart_a_half_bound_gang_needs_no_new_quorum(bare_scene):
    scene = bare_scene
    node = scene.node(4)
    blocker = scene.blocker(node)
    scene.gang("job", 4, size=2, way="named", spec={"nodeName": node})
    rest = scene.gang("job", 4, size=2)
    scene.stage.start()
    scene.await_bound(rest, 1)
    scene.delete(blocker)
    scene.await_bound(rest)
