"""The agent's books through kills, outages and a hung device."""

import contextlib
import http.client
import random
import signal
import sqlite3
import threading
import time
from datetime import datetime

from harness import wait_for
from scenarios import A100, booked, job, scenario, seconds, series


def epoch(stamp):
    return datetime.fromisoformat(stamp).timestamp()


def test_books_follow_what_each_job_held_and_used(gauger):
    jobs = [job(1, "busy", [0, 1], load=0.75), job(2, "idle", [2])]
    agent = gauger.agent("--simulate", scenario(gauger, devices=[A100] * 4, jobs=jobs), "--interval", "200ms")
    wait_for(lambda: booked(agent) >= 3, "three seconds of books")
    page = agent.get("/metrics")
    assert agent.stop() == 0

    report = gauger.report()
    watched = seconds(report["fleet"], "capacity") / 4
    busy, idle = report["rows"]
    assert (busy["user"], seconds(busy, "used"), seconds(busy, "underused")) == ("busy", 1.5 * watched, 0.5 * watched)
    assert (idle["user"], seconds(idle, "used"), seconds(idle, "no_process")) == ("idle", 0, watched)
    assert seconds(report["fleet"], "free") == watched
    assert report["simulated"] is True

    [held] = series(page, "gauger_owner_allocated_seconds_total", user="busy")
    assert series(page, "gauger_owner_used_seconds_total", user="busy") == [0.75 * held]
    assert series(page, "gauger_owner_memory_bytes", user="busy") == [2**30, 2**30]


def test_a_stopped_agents_ledger_is_whole_in_its_one_file(gauger):
    agent = gauger.agent("--simulate", scenario(gauger, devices=[A100], jobs=[job(1, "u1", [0])]))
    wait_for(lambda: booked(agent) >= 1, "a second of books")
    assert agent.stop() == 0
    copy = gauger.write("copy.db", gauger.ledger.read_bytes())
    assert gauger.json("report", "--ledger", copy) == gauger.report()


def force_writes(agent):
    """Each report makes the agent write, so that a kill is likely to fall in a transaction."""
    with contextlib.suppress(OSError, http.client.HTTPException):
        while True:
            agent.request("/api/v1/report")


def test_a_kill_loses_at_most_ten_seconds_and_the_outage_is_unmeasured(gauger):
    file = scenario(gauger, devices=[A100], jobs=[job(1, "u1", [0], load=0.5)])
    moments = random.Random(9455)
    lived = 0
    # The first life is long and undisturbed, so only the agent's own writing can keep the promise.
    for life in [13, *(moments.uniform(0, 2) for _ in range(6))]:
        born = time.time()
        agent = gauger.agent("--simulate", file, "--interval", "50ms")
        if life < 10:
            threading.Thread(target=force_writes, args=[agent]).start()
        time.sleep(life)
        killed = time.time()
        agent.stop(signal.SIGKILL)
        lived += time.time() - born + 1

        if life > 10:
            assert killed - epoch(gauger.report()["to"]) <= 10
        with contextlib.closing(sqlite3.connect(gauger.ledger)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    time.sleep(3)
    born = time.time()
    agent = gauger.agent("--simulate", file, "--interval", "50ms")
    wait_for(lambda: epoch(agent.json("/api/v1/report")["to"]) > born + 1, "the books to go on")
    assert agent.stop() == 0
    lived += time.time() - born + 1

    report = gauger.report()
    total, watched = report["total"], seconds(report["fleet"], "capacity")
    assert seconds(total, "allocated") == epoch(report["to"]) - epoch(report["from"])
    assert 0 < watched <= lived
    assert seconds(total, "used") == seconds(total, "idle") <= watched / 2
    assert seconds(total, "unmeasured") >= seconds(report["fleet"], "unwatched") >= 3
    outage = gauger.report("--from", int(killed) + 1, "--to", int(born))["total"]
    assert outage["unmeasured_hours"] == outage["allocated_hours"] > 0


def test_a_device_that_hangs_for_good_costs_only_its_own_readings(gauger):
    work = {"devices": [A100] * 2, "jobs": [job(1, "stuck", [0], load=1), job(2, "well", [1], load=1)]}
    agent = gauger.agent("--simulate", scenario(gauger, **work), "--interval", "200ms")
    wait_for(lambda: booked(agent) >= 1, "a second of books")
    scenario(gauger, **work, faults=[{"kind": "hang", "device": 0}])

    def devices():
        return gauger.json("ps")["devices"]

    wait_for(lambda: devices()[0]["sample_age_seconds"] > 4, "the hung device to age")
    stuck, well = devices()
    assert (stuck["utilization_ratio"], stuck["memory_used_bytes"], stuck["health"]) == (None, None, "unknown")
    assert stuck["holdings"][0]["owner"]["user"] == "stuck"
    assert well["utilization_ratio"] == 1
    assert well["sample_age_seconds"] < stuck["sample_age_seconds"]
    assert "silent for" in gauger.run("ps").stdout
    assert "nvidia 0 does not answer" in gauger.run("doctor", status=1).stdout

    page = agent.get("/metrics")
    assert series(page, "gauger_device_sample_age_seconds", uuid=stuck["uuid"])[0] > 4
    assert series(page, "gauger_device_utilization_ratio") == [1]
    assert agent.get("/healthz") == "ok\n"

    assert agent.stop() == 0
    rows = {row["user"]: row for row in gauger.report()["rows"]}
    assert seconds(rows["stuck"], "unmeasured") >= seconds(rows["well"], "unmeasured") + 2
    assert rows["stuck"]["idle_hours"] == 0
    assert not (gauger.home / "agent.sock").exists()


def test_ps_answers_by_itself_while_a_device_hangs(gauger):
    file = scenario(gauger, devices=[A100] * 2, faults=[{"kind": "hang", "device": 0, "call": "nvmlDeviceGetPower"}])
    stuck, well = gauger.json("ps", "--simulate", file)["devices"]
    assert (stuck["power_watts"], stuck["sample_age_seconds"]) == (None, None)
    assert well["health"] == "healthy"


def test_ps_tells_of_a_device_that_hangs_before_it_is_known(gauger):
    file = scenario(gauger, devices=[A100] * 2, faults=[{"kind": "hang", "device": 0}])
    assert "device 0 has not answered yet" in gauger.run("ps", "--simulate", file).stdout


def test_a_job_goes_on_holding_a_device_that_is_lost_when_the_agent_starts_again(gauger):
    work = {"start": int(time.time()), "devices": [A100] * 2, "jobs": [job(1, "lost", [0]), job(2, "well", [1])]}
    watched = 0
    for faults in ([], [{"kind": "lost", "device": 0}]):
        agent = gauger.agent("--simulate", scenario(gauger, **work, faults=faults), "--interval", "200ms")
        wait_for(lambda agent=agent, least=watched + 2: booked(agent) >= least, "two more seconds of books")
        assert agent.stop() == 0
        watched = seconds(gauger.report()["fleet"], "capacity") / 2

    report = gauger.report("--by", "user,model")
    lost, well = sorted(report["rows"], key=lambda row: row["user"])
    assert (lost["allocated_hours"], lost["model"]) == (well["allocated_hours"], A100["model"])
    assert seconds(lost, "unmeasured") >= seconds(well, "unmeasured") + 2
    assert report["fleet"]["down_hours"] == 0


def test_the_agent_logs_chips_that_fall_silent(gauger):
    devices = [{"vendor": "ascend", "model": "910B3", "memory": "64GiB"}] * 2
    agent = gauger.agent("--simulate", scenario(gauger, devices=devices), "--interval", "200ms")
    scenario(gauger, devices=devices, faults=[{"kind": "hang", "device": 0}])
    wait_for(lambda: agent.log.count("has stopped answering") >= 2, "both chips in the log")
    assert agent.stop() == 0


def test_an_agent_without_devices_runs_and_says_so(gauger):
    agent = gauger.agent("--simulate", scenario(gauger, devices=[]))
    assert "no GPU or NPU was found" in agent.log
    assert agent.json("/api/v1/ps")["devices"] == []
    assert agent.stop(signal.SIGINT) == 0
