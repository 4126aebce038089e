"""`gauger scheduler` when requests fail and leaders die, and as a dry run."""

import signal

import pytest
from gang_relay import LOSE_ANSWER, PASS, REFUSE, SWALLOW, Relay
from gang_rig import scheduler_account, wait_until_leading
from scheduler_scene import NAMED_WAY_ONLY, bare_scene, name_of, way  # noqa: F401
from scheduler_stage import stage  # noqa: F401

# ruff: noqa: F811

LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases"


@pytest.fixture
def scene(bare_scene):
    return bare_scene


@pytest.fixture
def relay(scene):
    with Relay(scene.plane, scene.stage.token, lambda pod, rank: PASS) as own:
        yield own


def await_attempts(scene, relay, rank, count):
    """Returns the name of the pod of that rank."""
    pod = scene.until(relay.ranked, lambda pods: len(pods) >= rank, f"requests for {rank} pods")[rank - 1]
    scene.until(lambda: relay.attempts.count(pod), lambda made: made >= count, f"{count} requests for {pod}")
    return pod


def test_scenario_22_a_call_that_times_out_keeps_its_room_and_is_retried(scene, relay):
    relay.decide = lambda pod, rank: SWALLOW if rank == 3 else PASS
    scene.node(4)
    pods = scene.gang("job", 4)
    scene.stage.start("--request-timeout", "2s", kubeconfig=relay.kubeconfig)
    await_attempts(scene, relay, 3, 1)
    rival = scene.pod("rival", 1, scene.stage.urgent())
    third = await_attempts(scene, relay, 3, 2)
    scene.await_bound(pods, 3)
    scene.assert_waiting([rival])
    assert any(entry["verb"] == "get" and entry["objectRef"].get("name") == third for entry in scene.requests())

    relay.decide = lambda pod, rank: PASS
    scene.await_bound(pods)
    scene.await_state("job", "whole")
    scene.assert_waiting([rival])


def test_scenario_22_a_call_whose_answer_is_lost_has_still_counted(scene, relay):
    relay.decide = lambda pod, rank: LOSE_ANSWER if rank == 3 else PASS
    scene.node(5)
    pods = scene.gang("job", 4)
    scene.stage.start("--request-timeout", "2s", kubeconfig=relay.kubeconfig)
    scene.await_bound(pods)
    scene.await_event("released 4 pods")
    scene.await_bound([scene.pod("fifth")])
    scene.assert_waiting([scene.pod("sixth")])


def test_scenario_22_a_gang_that_cannot_be_completed_is_reported_and_left_running(scene, relay):
    relay.decide = lambda pod, rank: REFUSE if rank == 3 else PASS
    scene.node(4)
    pods = scene.gang("job", 4)
    scene.stage.start(kubeconfig=relay.kubeconfig)
    scene.await_bound(pods, 3)
    scene.await_state("job", "partial")
    scene.await_event("denied by a policy")
    assert [name_of(one) for one in scene.untouched(pods)] == [relay.ranked()[2]]

    relay.decide = lambda pod, rank: PASS
    scene.await_bound(pods)
    scene.await_state("job", "whole")


@pytest.mark.parametrize("way", ["gated"])
def test_a_pinned_pod_whose_room_kube_scheduler_gave_away_is_reported_and_binds_later(scene, relay):
    relay.decide = lambda pod, rank: SWALLOW if rank == 2 else PASS
    scene.node(1), scene.node(1)
    pods = scene.gang("job", 2)
    scene.stage.start("--request-timeout", "2s", kubeconfig=relay.kubeconfig)
    scene.await_bound(pods, 1)
    intruder = scene.pod("intruder", way=None)
    (taken,) = scene.await_bound([intruder])
    relay.decide = lambda pod, rank: PASS
    assert scene.await_reason("job", f"is pinned to {taken} and not bound")["state"] == "partial"
    assert scene.await_event(f"{scene.name}/job is partial")["reason"] == "PartialGang"
    scene.delete(intruder)
    scene.await_bound(pods)


@pytest.mark.parametrize("policy", ["once-satisfied", "waiting-and-running", "only-waiting"])
def test_killing_the_leader_in_the_middle_of_binding_ends_with_the_gang_whole(scene, relay, policy):
    relay.decide = lambda pod, rank: PASS if rank <= 2 else SWALLOW
    scene.node(3), scene.node(3)
    pods = scene.gang("job", 6, settings={"match_policy": policy})
    leader = scene.stage.start(kubeconfig=relay.kubeconfig, lease=scene.name, term="10m")
    scene.await_bound(pods, 2)
    # The room that the leader had planned for the rest would just do for this one.
    rival = scene.gang("rival", 4, spec=scene.stage.urgent())
    heir = scene.stage.start(lease=scene.name, term="15s", leads=False)

    leader.stop(signal.SIGKILL)
    # A lease that was this short from the start would be lost on a busy machine by a leader that lives.
    scene.plane.patch(f"{LEASES}/{scene.name}", {"spec": {"leaseDurationSeconds": 1}})
    wait_until_leading(heir)
    scene.await_bound(pods)
    scene.await_state("job", "whole")
    scene.assert_waiting(rival)


@NAMED_WAY_ONLY
def test_a_standby_writes_nothing_and_takes_over_from_a_leader_that_is_stopped(scene, relay):
    scene.node(4)
    # So long that only a leader's giving it up can explain the change.
    leader = scene.stage.start(lease=scene.name, term="10m")
    standby = scene.stage.start(kubeconfig=relay.kubeconfig, lease=scene.name, term="15s", leads=False)
    scene.await_bound(scene.gang("first", 2))
    assert not relay.attempts and "leading" not in standby.log
    assert standby.request("/healthz")[0] == 200
    assert standby.request("/apis/v1/plugins/Coscheduling/gangs")[0] == 503

    assert leader.stop() == 0
    second = scene.gang("second", 2)
    scene.await_bound(second)
    assert sorted(relay.ranked()) == [name_of(one) for one in second]


def test_a_dry_run_says_what_it_would_do_and_writes_nothing(scene):
    node = scene.node(4)
    scene.pod_group("sig", "fits", 2)
    pods = scene.gang("fits", 2, dialect="sig") + scene.gang("large", 8) + scene.gang("bad", "x", size=1)
    account = f"rehearsal-{scene.way}"
    kubeconfig = scene.plane.kubeconfig(scheduler_account(scene.plane, account))
    scheduler = scene.stage.start("--dry-run", kubeconfig=kubeconfig, leads=False)
    scene.until(lambda: scheduler.log, lambda log: f"{scene.name}/fits" in log and node in log, "its plan")
    scene.until(lambda: scheduler.log, lambda log: "needs 1 GPU for each of 8 pods" in log, "its Events")
    assert scheduler.stop() == 0
    verbs = {entry["verb"] for entry in scene.requests() if entry["user"]["username"].endswith(account)}
    assert "list" in verbs and verbs <= {"get", "list", "watch"}
    assert scene.are_unchanged(pods)
