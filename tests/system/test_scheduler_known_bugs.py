"""Bugs that other gang schedulers have had, each under the number of its issue there."""

import collections
import random

from control_plane import path_of, timestamp
from gang_rig import WAYS
from scheduler_scene import NAMED_WAY_ONLY, bare_scene, name_of, scene, way  # noqa: F401
from scheduler_stage import stage  # noqa: F401

# ruff: noqa: F811


def test_koordinator_872_two_groups_do_not_each_take_half_the_cluster(scene):
    blocker = scene.blocker(scene.node(4), 4)
    groups = {"ab": [], "cd": []}
    for gang, group in (("a", "ab"), ("c", "cd"), ("b", "ab"), ("d", "cd")):
        groups[group] += scene.gang(gang, 2, settings={"groups": [f"{scene.name}/{one}" for one in group]})
    scene.delete(blocker)
    scene.await_bound(groups["ab"])
    scene.assert_waiting(groups["cd"])
    scene.delete(*groups["ab"])
    scene.await_bound(groups["cd"])


@NAMED_WAY_ONLY
def test_scheduler_plugins_117_a_backlog_of_jobs_in_both_ways_drains(scene):
    dice = random.Random(117)
    blockers = [scene.blocker(scene.node(8), 8) for _ in range(2)]
    sizes = {f"job{number}": dice.randint(1, 8) for number in range(20)}
    ways = {job: dice.choice(WAYS) for job in sizes}
    arrivals = [job for job, size in sizes.items() for _ in range(size)]
    dice.shuffle(arrivals)
    for job in arrivals:
        scene.gang(job, sizes[job], size=1, way=ways[job], labels={"job": job})
    scene.delete(*blockers)
    pods = f"/api/v1/namespaces/{scene.name}/pods"

    def running():
        bound = scene.plane.get(f"{pods}?fieldSelector=spec.nodeName!=")["items"]
        assert len(bound) <= 16
        return collections.Counter(one["metadata"]["labels"]["job"] for one in bound)

    def is_full_of_whole_jobs(jobs):
        free = 16 - jobs.total()
        return all(jobs[job] == size if job in jobs else size > free for job, size in sizes.items())

    while sizes:
        jobs = scene.until(running, is_full_of_whole_jobs, "whole jobs to fill the cluster")
        scene.plane.delete(f"{pods}?labelSelector=job+in+({','.join(jobs)})")
        sizes = {job: size for job, size in sizes.items() if job not in jobs}


def test_scheduler_plugins_930_only_distinct_members_with_room_make_a_quorum(scene):
    scene.node(1)
    blocker = scene.blocker(scene.node(1))
    steady, restless = scene.gang("job", 2)
    for turn in range(5):
        scene.plane.patch(path_of(steady), {"metadata": {"labels": {"turn": str(turn)}}})
        scene.delete(restless)
        again = {key: restless["metadata"][key] for key in ("name", "namespace", "annotations")}
        restless = scene.create({"metadata": again, "spec": restless["spec"]})
    scene.assert_waiting([steady, restless])
    scene.delete(blocker)
    assert len(set(scene.await_bound([steady, restless]))) == 2


def test_volcano_3976_every_member_of_a_gang_short_of_room_is_unschedulable(scene):
    scene.node(3)
    for condition in scene.await_conditions(scene.gang("job", 4), "needs 1 GPU for each of 4 pods"):
        assert (condition["status"], condition["reason"]) == ("False", "Unschedulable")


def test_scheduler_plugins_682_an_impossible_gang_is_quiet_and_blocks_nobody(bare_scene):
    scene = bare_scene
    scene.node(8)
    impossible = scene.gang("impossible", 3, gpus=16, settings={"mode": "NonStrict"})
    scheduler = scene.stage.start("--reserve-after", "1ms")
    scene.await_event("would not fit even if all other work ended")
    for number in range(8):
        scene.await_bound([scene.pod(f"small-{number}")])

    assert len(scene.untouched(impossible)) == 3
    written = collections.Counter(entry["objectRef"].get("name") for entry in scene.writes())
    assert all(written[name_of(one)] <= 1 for one in impossible), written
    told = collections.Counter(event["regarding"]["name"] for event in scene.events())
    assert all(told[name_of(one)] <= 1 for one in impossible), told
    assert scheduler.log.count("impossible") <= 1, scheduler.log


def test_kai_1969_room_is_reserved_for_a_large_gang_and_lent_only_to_work_that_ends_in_time(bare_scene):
    scene = bare_scene
    scene.stage.start("--reserve-after", "1s")
    first, second = scene.node(8), scene.node(8)
    soon_gone, hour_long = scene.blocker(first, 8), scene.blocker(second, 8, {"activeDeadlineSeconds": 3600})
    scene.plane.set_status(hour_long, phase="Running", startTime=timestamp())
    large = scene.gang("large", 2, gpus=8)
    scene.await_reason("large", "room is reserved for it")

    scene.delete(soon_gone)
    endless, too_long = scene.pod("endless"), scene.pod("too-long", 1, {"activeDeadlineSeconds": 7200})
    brief = scene.pod("brief", 1, {"activeDeadlineSeconds": 60})
    assert scene.await_bound([brief]) == [first]
    scene.await_event(f"room is kept for {scene.name}/large")
    scene.assert_waiting([*large, endless, too_long])

    scene.delete(brief, hour_long)
    scene.await_bound(large)
