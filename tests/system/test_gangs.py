"""`gauger gangs` and `hub --kubernetes` on a real API server, where no scheduler runs."""

import json
import re
from urllib.parse import quote

import pytest
from control_plane import ControlPlane, rule
from gang_rig import (
    DIALECTS,
    POD_GROUP_APIS,
    WATCHER_RULES,
    create_pod_group,
    install_pod_groups,
    member,
    pod_group_path,
)
from gang_scene import BIG_WAITS, GANGS, HOSTILE_GANG, STATES, by_id, stage_gangs, wait_until_watching, watcher_flags
from harness import Gauger, wait_for

KOORDINATOR = "/apis/v1/plugins/Coscheduling/"
ROUTES = (GANGS, KOORDINATOR + "gangs", KOORDINATOR + "gang/ml/train")
PATIENCE = 120


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as own:
        stage_gangs(own)
        yield own


@pytest.fixture(scope="module")
def flags(plane):
    return watcher_flags(plane)


@pytest.fixture(scope="module")
def hub(flags):
    with Gauger() as gauger:
        yield wait_until_watching(gauger.hub(*flags))


@pytest.fixture
def direct(flags):
    return flags[1:]


def staged(answer):
    return {name: gang for name, gang in by_id(answer).items() if gang["namespace"] in ("ml", "other")}


def series_of(hub):
    return {name: float(value) for name, value in re.findall(r"^(gauger_gang\S+) (\S+)$", hub.get("/metrics"), re.M)}


def test_each_gang_has_its_state_its_devices_and_its_reason(gauger, direct):
    gangs = staged(gauger.json("gangs", *direct))
    assert {name: gang["state"] for name, gang in gangs.items()} == STATES
    devices = {name: (gang["held_devices"], gang["awaited_devices"]) for name, gang in gangs.items()}
    assert devices.items() >= {"ml/train": (3, 3), "ml/big": (0, 32), "ml/Job/half": (2, 2), "ml/serve": (1, 0)}.items()
    assert (gangs["ml/big"]["reason"], gangs["ml/serve"]["reason"]) == (BIG_WAITS, None)
    members = [(one["state"], one["node"]) for one in gangs["ml/train"]["members"]]
    assert members == [("running", "n0"), ("running", "n0"), ("bound", "n0"), *[("pending", None)] * 3]
    assert "mode is 'loose'" in gangs["ml/serve"]["problem"]
    assert "min-available is 'many'" in gangs[f"other/{HOSTILE_GANG}"]["reason"]
    assert gangs["ml/big"]["problem"] is None


def test_a_hub_says_what_the_cluster_does(gauger, hub, direct):
    asked = gauger.json("gangs", "--connect", f"127.0.0.1:{hub.port}")
    assert staged(asked) == staged(gauger.json("gangs", *direct)) == staged(hub.json(GANGS))
    assert (asked["problem"], asked["notice"]) == (None, None)


def test_the_text_lists_the_partial_first_and_shows_one_in_detail(gauger, direct):
    lines = gauger.run("gangs", "--namespace", "ml", *direct).stdout.splitlines()
    assert lines[0] == "4 gangs: 2 partial, 1 waiting, 1 whole. Partial gangs hold 5 devices."
    assert [line.split()[:7] for line in lines[3:7]] == [
        ["ml/Job/half", "partial", "2", "1", "2", "2", "2"],
        ["ml/train", "partial", "6", "3", "6", "3", "3"],
        ["ml/big", "waiting", "4", "0", "4", "0", "32"],
        ["ml/serve", "whole", "1", "1", "1", "1", "0"],
    ]
    assert lines[5].endswith(BIG_WAITS) and "mode is 'loose'" in lines[-1]
    for chosen in (["ml/train"], ["train", "--namespace", "ml"]):
        text = gauger.run("gangs", *chosen, *direct).stdout
        assert text.startswith("ml/train is partial\n") and re.search(r"^train-2 +bound +n0 +1$", text, re.M)
    assert list(by_id(gauger.json("gangs", "ml/Job/half", *direct))) == ["ml/Job/half"]
    assert gauger.run("gangs", "--namespace", "default", *direct).stdout == "There are no gangs.\n"


def test_a_hostile_name_stays_text(gauger, hub, direct):
    name = f"other/{HOSTILE_GANG}"
    for arguments in ([], [name], ["--json"]):
        text = gauger.run("gangs", *arguments, *direct).stdout
        assert "<img" in text and not re.search("[\x1b\u202e]", text)
    assert hub.json(f"{KOORDINATOR}gang/{quote(name)}")["name"] == name


def test_a_wrong_question_gets_the_cure(gauger, direct):
    assert "there is no gang 'ml/none'" in gauger.run("gangs", "ml/none", *direct, status=1).stderr
    assert "NAMESPACE/NAME" in gauger.run("gangs", "train", *direct, status=2).stderr
    assert "give one" in gauger.run("gangs", "--connect", f"unix:{gauger.home}/none", *direct, status=2).stderr
    assert "needs --kubernetes" in gauger.run("hub", *direct, status=2).stderr
    for command in (["gangs"], ["hub", "--kubernetes"]):
        assert "missing" in gauger.run(*command, "--kubeconfig", gauger.home / "missing", status=1).stderr


def test_koordinators_routes_have_its_fields(hub, plane):
    summary = hub.json(KOORDINATOR + "gang/ml/train")
    group = plane.get(pod_group_path("sig", "ml", "train"))

    def children(*indices):
        return {f"ml/train-{index}": {} for index in indices}

    assert summary == {
        **{"name": "ml/train", "waitTime": 60 * 10**9, "mode": "Strict", "gangMatchPolicy": "once-satisfied"},
        "createTime": group["metadata"]["creationTimestamp"].replace("Z", ".000Z"),
        **{"minRequiredNumber": 6, "totalChildrenNum": 6, "gangGroup": ["ml/train"], "hasGangInit": True},
        **{"children": children(*range(6)), "boundChildren": children(0, 1, 2), "pendingChildren": children(3, 4, 5)},
        **{"waitingForBindChildren": {}, "onceResourceSatisfied": True, "gangFrom": "GangFromPodGroupCrd"},
        "gangGroupInfo": {"Initialized": True, "OnceResourceSatisfied": True}
        | {"GangGroupId": "ml/train", "GangGroup": ["ml/train"]},
    }
    every = hub.json(KOORDINATOR + "gangs")
    assert every["ml/train"] == summary and every["ml/big"]["gangFrom"] == "GangFromPodAnnotation"
    assert not every[f"other/{HOSTILE_GANG}"]["hasGangInit"] and "ml/Job/half" not in every
    for unknown in ("ml/none", "ml/Job/half", "ml", ""):
        assert hub.request(f"{KOORDINATOR}gang/{unknown}")[0] == 404


def test_the_metrics_count_gangs_and_name_none(hub):
    partial = {"gauger_gangs": 2, "gauger_gang_held_devices": 5, "gauger_gang_awaited_devices": 5}
    assert series_of(hub).items() >= {f'{name}{{state="partial"}}': value for name, value in partial.items()}.items()
    assert "train" not in hub.get("/metrics")


def test_a_hub_without_the_flag_says_so(gauger):
    hub = gauger.hub()
    for route in ROUTES:
        status, body = hub.request(route)
        assert (status, "--kubernetes" in body) == (404, True)
    assert "--kubernetes" in gauger.run("gangs", "--connect", f"127.0.0.1:{hub.port}", status=1).stderr
    assert series_of(hub) == {}


def test_a_hub_that_may_not_list_pods_says_so_and_counts_nothing(gauger, plane):
    flags = watcher_flags(plane, "no-pods", [rule("nodes persistentvolumeclaims persistentvolumes", "list watch")])
    hub = gauger.hub(*flags)
    cure = "the verb 'list' on 'pods'"
    wait_for(lambda: cure in hub.request(GANGS)[1] and cure in hub.log, "the refusal", PATIENCE)
    assert [hub.request(route)[0] for route in ROUTES] == [503] * 3
    assert series_of(hub).keys() == {"gauger_gang_watch_up", "gauger_gang_watch_errors_total"}
    assert series_of(hub)["gauger_gang_watch_up"] == 0
    assert cure in gauger.run("gangs", *flags[1:], status=1).stderr


def test_a_forbidden_kind_of_pod_group_is_empty_and_is_named_if_it_exists(gauger, plane):
    flags = watcher_flags(plane, "no-groups", WATCHER_RULES[:1])
    hub = wait_until_watching(gauger.hub(*flags))
    result = gauger.run("gangs", "--json", *flags[1:])
    for answer in (hub.json(GANGS), json.loads(result.stdout)):
        assert "scheduling.x-k8s.io" in answer["notice"] and "workloads" not in answer["notice"]
        assert (by_id(answer)["ml/train"]["rules"], by_id(answer)["ml/big"]["reason"]) == (None, BIG_WAITS)
    assert "scheduling.x-k8s.io" in result.stderr and "scheduling.x-k8s.io" in hub.log


def test_every_dialect_is_followed_also_if_its_crd_comes_later(hub, plane):
    def minimums():
        gangs = (gang for gang in hub.json(GANGS)["gangs"] if gang["namespace"] == "late")
        return {gang["dialect"]: (len(gang["members"]), (gang["rules"] or {}).get("min")) for gang in gangs}

    plane.namespace("late")
    pods = [plane.create_pod(member(name, "late", None, name, 2, name)) for name in DIALECTS]
    before = {name: (1, None if name in POD_GROUP_APIS else 2) for name in DIALECTS}
    wait_for(lambda: minimums() == before, "the pods", PATIENCE)
    install_pod_groups(plane)
    for name in POD_GROUP_APIS:
        create_pod_group(plane, name, "late", name, 2)
    wait_for(lambda: minimums() == dict.fromkeys(DIALECTS, (1, 2)), "the PodGroups", PATIENCE)

    plane.patch(pod_group_path("volcano", "late", "volcano"), {"spec": {"minMember": 3}})
    plane.delete(pod_group_path("sig", "late", "sig"))
    plane.delete("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/podgroups.scheduling.run.ai")
    for pod in pods:
        plane.delete_pod(pod)
    wait_for(lambda: minimums() == {"old-sig": (0, 2), "volcano": (0, 3)}, "the deletions", PATIENCE)
    wait_until_watching(hub)


def test_while_the_server_is_away_the_last_survey_is_served_as_such(gauger, hub, plane):
    plane.stop()
    try:
        wait_for(lambda: hub.json(GANGS)["problem"], "the problem", PATIENCE)
        result = gauger.run("gangs", "--connect", f"127.0.0.1:{hub.port}")
        assert "may be out of date" in result.stderr and "ml/train" in result.stdout
        assert 'gauger_gangs{state="partial"}' not in series_of(hub)
    finally:
        plane.start()
    plane.create_pod(member("after", "default", None, "after", 1))
    wait_for(lambda: "default/after" in by_id(hub.json(GANGS)), "the new gang", PATIENCE)
    plane.delete("/api/v1/namespaces/default/pods/after")
