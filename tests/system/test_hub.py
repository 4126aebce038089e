"""What a hub shows of its nodes, on both stores, beside another hub, and while its database is away."""

import itertools
import json
import re
import sqlite3
import time
from contextlib import closing

from harness import wait_for
from hub_rig import SHIPMENTS, device, holding, post, ship, snapshot, start_hub
from postgres import Postgres
from scenarios import job

INCIDENT = {"rule": "xid", "code": 79, "severity": "failure", "evidence": "fell off the bus"}
FAILING = {"name": "slurm", "state": "failing", "detail": "no answer", "errors": 3}


def ps(gauger, hub, *arguments, **options):
    return gauger.run("ps", "--connect", f"127.0.0.1:{hub.port}", *arguments, **options)


def timeless(hub, path):
    return re.sub(r'"(time|sample_age_seconds)": ?[^,]+,', "", hub.get(path))


def use_of(hub):
    return [one["utilization_ratio"] for one in hub.json("/api/v1/ps")["devices"]]


def shipping_agent(gauger, hub, scenario):
    gauger.environment |= {"GAUGER_SHIP_INTERVAL": "200ms", "GAUGER_SNAPSHOT_INTERVAL": "200ms"}
    gauger.ledger = gauger.home / "own.db"
    to_hub = ("--hub", f"http://127.0.0.1:{hub.port}", "--ship-token-file", gauger.home / "ship-token")
    return gauger.agent("--simulate", gauger.write("node.yaml", json.dumps(scenario)), "--interval", "100ms", *to_hub)


def test_fleet_health_and_ps_show_every_node(gauger, store):
    hub = start_hub(gauger, ledger=store)
    assert hub.json("/api/v1/fleet")["totals"]["power_watts"] is None
    assert "No node has shipped" in ps(gauger, hub).stdout
    half = {"uuid": "MIG-a", "parent_uuid": "GPU-1", "fraction": 0.5, "power_watts": None, "utilization_ratio": 0.8}
    ship(
        hub,
        snapshot(
            "b\x1b[2J", device(0, health="failure", incidents=[INCIDENT]), device(1, model="A100"), collectors=[FAILING]
        ),
        snapshot(
            "a",
            device(0, holding("u1", "7"), guests=[holding("guest", share=0)]),
            device(1, utilization_ratio=None),
            device(1, holding("u2"), holding("u1", "7"), **half),
        ),
    )

    fleet = hub.json("/api/v1/fleet")
    assert (fleet["role"], fleet["simulated"], fleet["models"]) == ("hub", False, ["H100", "A100"])
    assert [(one["user"], one["job"], one["job_name"]) for one in fleet["holders"]] == [
        ("u1", "7", "train"),
        ("u2", None, None),
    ]
    shown = ("model", "state", "utilization_ratio", "memory_ratio", "holders")
    assert [[tuple(one[name] for name in shown) for one in node["devices"]] for node in fleet["nodes"]] == [
        [(0, "held", 0.5, 0.25, [0]), (0, "held", 0.4, 0.25, [1, 0])],
        [(0, "down", 0.5, 0.25, []), (1, "free", 0.5, 0.25, [])],
    ]
    states = {"held_devices": 2, "free_devices": 1, "down_devices": 1, "unknown_devices": 0}
    assert fleet["totals"] == {
        "nodes": 2,
        "silent_nodes": 0,
        "devices": 4,
        **states,
        "utilization_ratio": 0.475,
        "power_watts": 1200,
    }

    health = hub.json("/api/v1/health")
    assert [(node["name"], node["failing_collectors"]) for node in health["nodes"]] == [("b\x1b[2J", [FAILING])]
    [failed] = health["devices"]
    assert (failed["uuid"], failed["health"]) == ("GPU-0", "failure")
    assert failed["incidents"][0].items() >= INCIDENT.items()

    whole = json.loads(ps(gauger, hub, "--json").stdout)
    assert (whole["node"], [one["node"] for one in whole["devices"]]) == (None, ["a"] * 3 + ["b\x1b[2J"] * 2)
    assert len(hub.json("/api/v1/ps?node=a")["devices"]) == len(hub.json("/api/v1/snapshot?node=a")["devices"]) == 3
    text = ps(gauger, hub).stdout
    assert re.search(r"^a +nvidia 0 +u1 +job 7 train +100", text, re.MULTILINE), text
    assert "On b\\x1b[2J: slurm is failing: no answer" in text
    assert "\x1b" not in text
    assert "A100" not in ps(gauger, hub, "--node", "a").stdout
    assert "no snapshot of the node 'c'" in ps(gauger, hub, "--node", "c", status=1).stderr


def test_an_agent_shows_its_own_node_alike(gauger):
    scenario = {"node": "n1", "devices": [{"name": "a"}, {"name": "b"}], "jobs": [job(7, "vision", ["a"], 0.5)]}
    scenario["faults"] = [{"kind": "xid", "code": 48, "device": "b", "from": "1s"}]
    agent = gauger.agent("--simulate", gauger.write("node.yaml", json.dumps(scenario)), "--interval", "100ms")
    wait_for(lambda: agent.json("/api/v1/health")["events"], "the XID")
    health, fleet = agent.json("/api/v1/health"), agent.json("/api/v1/fleet")
    assert ([one["index"] for one in health["devices"]], health["nodes"]) == ([1], [])
    assert {event["node"] for event in health["events"]} == {"n1"}
    assert (fleet["role"], fleet["simulated"], fleet["holders"][0]["user"]) == ("agent", True, "vision")
    assert [(node["name"], node["silent"]) for node in agent.json("/api/v1/ps?node=n1")["nodes"]] == [("n1", False)]


def test_a_silent_node_has_no_readings_anywhere(gauger, store):
    hub = start_hub(gauger, ledger=store)
    busy = device(0, holding("u1", "7"), incidents=[INCIDENT], telemetry={"sm_clock_mhz": 1410})
    # Neither clock is right, and it is the intervals that decide.
    last = snapshot("quick", busy, at=time.time() + 86_400, interval=0.1, collectors=[FAILING])
    ship(hub, snapshot("slow", device(0), at=1000), last)
    wait_for(lambda: post(hub, last) and 'gauger_node_silent{node="quick"} 1\n' in hub.get("/metrics"), "silence")

    metrics = hub.get("/metrics")
    assert 'gauger_node_silent{node="slow"} 0\n' in metrics
    assert "u1" not in metrics
    fleet = hub.json("/api/v1/fleet")
    unknown = {"state": "unknown", "health": "unknown", "utilization_ratio": None, "memory_ratio": None, "holders": []}
    assert (fleet["nodes"][0]["devices"], fleet["holders"]) == ([{"index": 0, "model": 0, **unknown}], [])
    assert fleet["totals"].items() >= {"silent_nodes": 1, "unknown_devices": 1, "power_watts": 300}.items()
    health = hub.json("/api/v1/health")
    assert [(node["name"], node["silent"], node["failing_collectors"]) for node in health["nodes"]] == [
        ("quick", True, [])
    ]
    assert health["devices"] == []
    for path in ("/api/v1/ps?node=quick", "/api/v1/snapshot?node=quick"):
        answer = hub.json(path)
        [gone] = answer["devices"]
        assert answer["nodes"][0]["silent"]
        assert (gone["silent"], gone["power_watts"], gone["holdings"], gone["incidents"]) == (True, None, [], [])
        assert gone["sample_age_seconds"] > 5
    assert gone["telemetry"]["sm_clock_mhz"] is None
    text = ps(gauger, hub).stdout
    assert re.search(r"^quick +nvidia 0 +H100 +silent for \S+.* N/A +N/A", text, re.MULTILINE), text
    assert "quick is silent" in text
    assert "Nobody holds" not in text

    # Its clock has been put right.
    ship(hub, snapshot("quick", busy))
    assert hub.json("/api/v1/fleet")["totals"]["silent_nodes"] == 0


def test_an_older_snapshot_does_not_replace_a_newer(gauger, store):
    hub = start_hub(gauger, ledger=store)
    for at, use, shown in ((2000, 0.2, 0.2), (1999, 0.1, 0.2), (2001, 0.3, 0.3)):
        ship(hub, snapshot("n1", device(0, utilization_ratio=use), at=at))
        assert use_of(hub) == [shown]


def test_a_second_machine_of_one_name_is_refused_until_the_first_is_silent(gauger, store):
    hub = start_hub(gauger, ledger=store)
    ship(hub, snapshot("n1", device(0)))
    status, answer = post(hub, snapshot("n1", device(1)))
    assert (status, "--node-name" in answer) == (400, True)
    ship(hub, snapshot("n1", device(0), interval=0.01))
    wait_for(lambda: post(hub, snapshot("n1", device(1)))[0] == 200, "the first one's silence")
    assert [one["uuid"] for one in hub.json("/api/v1/ps")["devices"]] == ["GPU-1"]


def test_a_retired_node_leaves_the_list(gauger):
    hub = start_hub(gauger)
    ship(hub, *(snapshot(name) for name in ("gone", "29 days", "31 days")))
    gauger.run("hub", "--ledger", gauger.hub_ledger, "--forget", "gone")
    assert "no snapshot" in gauger.run("hub", "--ledger", gauger.hub_ledger, "--forget", "gone", status=1).stderr
    assert hub.stop() == 0
    with closing(sqlite3.connect(gauger.hub_ledger)) as database, database:
        database.execute("UPDATE snapshots SET received = received - CAST(node AS INTEGER) * 86400000")
    hub = start_hub(gauger)
    wait_for(lambda: [node["name"] for node in hub.json("/api/v1/ps")["nodes"]] == ["29 days"], "the upkeep")


def test_only_the_newest_events_and_processes_are_kept(gauger):
    assert start_hub(gauger).stop() == 0
    times = "WITH RECURSIVE times (t) AS (SELECT 1 UNION ALL SELECT t + 1 FROM times WHERE t < 100005) "
    with closing(sqlite3.connect(gauger.hub_ledger)) as database:
        with database:
            database.execute(
                "INSERT INTO events (milliseconds, id, node, kind, device_uuid, message, json, arrival) "
                f"{times} SELECT t, t, 'n1', 'clock_step', '', '', '', -t FROM times"
            )
            database.execute(
                "INSERT INTO processes (ended, device_id, pid, started, run_id, name) "
                f"{times} SELECT t, 1, 1, 0, 1, 'train' FROM times"
            )
        start_hub(gauger)
        kept = "SELECT COUNT(*), MIN(milliseconds) FROM events UNION ALL SELECT COUNT(*), MIN(ended) FROM processes"
        wait_for(lambda: database.execute(kept).fetchall() == [(100_000, 6)] * 2, "the upkeep")


def test_two_hubs_tell_the_same_of_a_real_agent(gauger, store):
    first, second = start_hub(gauger, ledger=store), start_hub(gauger, ledger=store)
    scenario = {"node": "n1", "devices": [{"name": "a"}], "jobs": [job(7, "vision", ["a"], 0.5)]}
    scenario["processes"] = [{"device": "a", "user": "brief", "memory": "1GiB", "until": "2s"}]
    scenario["faults"] = [{"kind": "xid", "code": 31, "count": 3, "from": "1s"}]
    with second.events() as stream:
        agent = shipping_agent(gauger, first, scenario)
        heard = list(itertools.islice((event for event in stream if event["kind"] == "violation"), 3))
    assert {(event["node"], event["violation"]["value"]) for event in heard} == {("n1", 31)}
    with first.events("?node=n1", {"Last-Event-ID": heard[0]["id"]}) as stream:
        assert list(itertools.islice((event for event in stream if event["kind"] == "violation"), 2)) == heard[1:]
    with first.events("?after=999999") as stream:
        assert next(iter(stream))["kind"] == "missed"

    wait_for(lambda: second.json("/api/v1/report")["total"]["allocated_hours"], "the first booked second")
    assert agent.stop() == 0
    window = f"from=0&to={int(time.time()) + 60}"
    for path in ("report?by=node,user&", "job?id=7&", "findings?", "timeline?step=auto&"):
        assert first.get(f"/api/v1/{path}{window}") == second.get(f"/api/v1/{path}{window}")
    assert first.json("/api/v1/report")["total"] == gauger.report()["total"]
    assert first.json("/api/v1/health")["events"] == second.json("/api/v1/health")["events"] != []
    wait_for(lambda: timeless(first, "/api/v1/ps") == timeless(second, "/api/v1/ps"), "the same ps")
    assert second.json("/api/v1/fleet")["simulated"]
    assert second.json("/api/v1/process?node=n1&pid=1") == {"stays": []}
    assert "simulation" in post(second, snapshot("real"))[1]
    assert post(second, "{}", SHIPMENTS)[0] == 400


def test_the_hub_outlives_its_database(gauger):
    with Postgres() as server:
        url = server.database()
        hub = start_hub(gauger, ledger=url)
        ship(hub, snapshot("n1", device(0, utilization_ratio=0.1)))
        server.kill()

        late = start_hub(gauger, ledger=url)
        for one in (hub, late):
            for status, body in (
                post(one, snapshot("n1")),
                one.request("/api/v1/fleet"),
                one.request("/api/v1/report"),
            ):
                assert (status, "postgresql://" in json.loads(body)["error"]) == (503, True), body
        wait_for(lambda: hub.request("/healthz")[0] == 503, "the hub to notice")
        metrics = hub.get("/metrics")
        assert ("gauger_hub_ledger_up 0\n" in metrics, "gauger_node_silent" in metrics) == (True, False)

        server.start()
        assert use_of(hub) == use_of(late) == [0.1]
        wait_for(lambda: hub.request("/healthz")[0] == 200, "the hub to recover")
        # Now its kept connections die unnoticed.
        server.kill()
        server.start()
        ship(hub, snapshot("n1", device(0, utilization_ratio=0.2)))
        assert use_of(late) == [0.2]
