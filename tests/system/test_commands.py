"""What the commands print, and the names that users script against."""

import csv
import io
import re
import shlex
import subprocess

import pytest
from harness import BUILD, PROGRAM, wait_for
from scenarios import A100, booked, job, scenario

OWNER = {"cluster", "user", "account", "namespace", "job", "gang", "pod", "pod_uid", "container", "container_id"}
DEVICE = {
    *("node", "uuid", "parent_uuid", "index", "vendor", "model", "health", "sample_age_seconds", "memory_total_bytes"),
    *("memory_used_bytes", "utilization_ratio", "power_watts", "temperature_celsius", "holdings", "processes"),
}
HOURS = ("allocated", "used", "idle", "unmeasured", "gang_wait", "no_process", "underused", "burst", "estimated")
AMOUNTS = {*(f"{name}_hours" for name in HOURS), "energy_kwh", "unmetered_hours", "cost", "unpriced_hours"}
FLEET = {"capacity_hours", "allocated_hours", "free_hours", "down_hours", "unwatched_hours", "energy_kwh"}

HISTORY = """job,user,qos,model,start,end,gpus
1,u1,normal,a100,2026-01-31T22:00:00Z,2026-02-01T02:00:00Z,2
2,u2,high,a100,2026-02-10T00:00:00Z,2026-02-10T01:00:00Z,1
3,u2,normal,v100,2026-02-11T00:00:00Z,2026-02-11T05:00:00Z,1
"""
PRICES = """currency: EUR
prices:
  - {model: a100, per_hour: 2}
  - {model: a100, from: 2026-02-01, per_hour: 3}
  - {qos: high, per_hour: 10}
"""


@pytest.fixture
def history(gauger):
    gauger.import_("csv", gauger.write("history.csv", HISTORY))
    gauger.write("gauger.yaml", PRICES)


def test_ps_has_the_same_fields_alone_and_through_an_agent(gauger):
    file = scenario(gauger, devices=[A100], jobs=[job(7, "u1", [0], load=0.5, name="\x1b[2J")])
    alone = gauger.json("ps", "--simulate", file)
    agent = gauger.agent("--simulate", file)
    for answer in (alone, gauger.json("ps"), gauger.json("ps", "--connect", f"127.0.0.1:{agent.port}")):
        [device] = answer["devices"]
        [holding], [process] = device["holdings"], device["processes"]
        assert answer["simulated"] is True
        assert device.keys() == alone["devices"][0].keys() >= DEVICE
        assert process.keys() >= {"pid", "name", "memory_bytes", "utilization_ratio", "estimated", "owner"}
        assert holding["owner"].keys() == process["owner"].keys() == OWNER
        assert (holding["share"], holding["owner"]["job"], holding["owner"]["pod"]) == (1, "7", None)
    text = gauger.run("ps").stdout
    assert text.startswith("SIMULATED")
    assert re.search(r"nvidia 0 +u1 +job 7 \\x1b\[2J +100% +50% +1.0 GiB", text)


def test_stand_ins_on_the_library_path_are_marked_too(gauger):
    gauger.environment["LD_LIBRARY_PATH"] = str(BUILD / "lib/gauger/sim")
    gauger.environment["GAUGER_SCENARIO"] = str(scenario(gauger, devices=[A100]))
    answer = gauger.json("ps")
    assert (answer["simulated"], answer["devices"][0]["model"]) == (True, A100["model"])


@pytest.mark.usefixtures("history")
def test_a_report_prices_each_hour_at_its_own_price(gauger):
    report = gauger.report()
    assert report["total"].keys() >= AMOUNTS
    assert report["fleet"].keys() >= FLEET
    assert (report["from"], report["to"], report["currency"]) == ("2026-01-31T22:00:00Z", "2026-02-11T05:00:00Z", "EUR")
    assert [(row["user"], row["cost"], row["unpriced_hours"]) for row in report["rows"]] == [
        ("u1", 4 * 2 + 4 * 3, 0),
        ("u2", 10, 5),
    ]
    assert gauger.report("--where", "model=v100")["total"]["cost"] is None
    assert gauger.report("--month", "2026-01")["total"]["allocated_hours"] == 4
    assert gauger.report("--month", "2026-01", "--timezone", "Europe/Oslo")["total"]["allocated_hours"] == 2


@pytest.mark.usefixtures("history")
def test_a_bill_by_run_is_the_same_in_csv_and_json(gauger):
    rows = gauger.report("--by", "run")["rows"]
    text = gauger.run("--ledger", gauger.ledger, "report", "--by", "run", "--format", "csv").stdout
    cells = list(csv.DictReader(io.StringIO(text)))
    assert [rows[0][name] for name in ("job", "start", "share", "price", "source")] == [
        *("1", "2026-01-31T22:00:00Z", 2, 2.5, "csv")
    ]
    for row, line in zip(rows, cells, strict=True):
        for name, value in row.items():
            assert (float(line[name]) if isinstance(value, float) else line[name] or None) == value, name


@pytest.mark.usefixtures("history")
def test_a_jobs_card(gauger):
    card = gauger.json("job", "1", "--ledger", gauger.ledger)
    assert (card["job"], card["total"]["cost"], len(card["runs"]), card["devices"][0]["model"]) == ("1", 20, 1, "a100")
    assert re.search(r"user +u1", gauger.run("job", "1", "--ledger", gauger.ledger).stdout)
    assert "has no job '9'" in gauger.run("job", "9", "--ledger", gauger.ledger, status=1).stderr


def test_the_local_agent_is_asked_unless_a_ledger_is_named(gauger):
    agent = gauger.agent("--simulate", scenario(gauger, devices=[A100], jobs=[job(7, "u1", [0])]))
    wait_for(lambda: booked(agent) >= 1, "a second of books")
    assert gauger.json("job", "7")["simulated"] is True
    assert "has no job '8'" in gauger.run("job", "8", status=1).stderr
    gauger.environment["TZ"] = "Asia/Tokyo"
    assert gauger.json("report")["from"].endswith("+09:00")
    assert "there is no ledger" in gauger.run("report", "--ledger", gauger.home / "other.db", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("repotr", "unknown command 'repotr'"),
        ("report --bogus", "--bogus"),
        ("report --by colour", "unknown field 'colour'"),
        ("report --last soon", "is not a duration"),
        ("report --json --format csv", "disagree"),
        ("ps --format csv", "unknown format"),
        ("ps --connect unix:none --embedded", "give one"),
        ("agent --listen 9455", "9455"),
        ("agent --interval 0", "--interval"),
        ("job", "ID"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(gauger, arguments, cause):
    result = gauger.run(*arguments.split(), status=2)
    [line] = result.stderr.splitlines()
    assert cause in line
    assert result.stdout == ""


def test_output_that_cannot_be_written_is_a_failure(gauger):
    with open("/dev/full", "w") as full:
        command = [PROGRAM, "ps", "--simulate", "demo"]
        result = subprocess.run(command, env=gauger.environment, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert "cannot write the output" in result.stderr


def test_the_demo_shows_a_week_and_its_next_steps_work(gauger):
    gauger.environment["GAUGER_LEDGER"] = str(gauger.ledger)
    gauger.run("demo")
    text = gauger.run("demo").stdout
    assert not gauger.ledger.exists()
    del gauger.environment["GAUGER_LEDGER"]
    assert text.count("SIMULATED") == 2
    assert re.search(r"nvidia 0 .*\n(.*\n)*ascend 0 ", text)

    steps = [shlex.split(line)[1:] for line in text.splitlines() if "--config" in line]
    report, card = (gauger.json(*step) for step in steps)
    assert report["fleet"]["capacity_hours"] == 9 * 7 * 24
    assert report["total"]["unmeasured_hours"] == report["total"]["unpriced_hours"] == 0
    assert card["total"]["idle_hours"] > 10 * card["total"]["used_hours"] > 0


def test_the_demo_shows_the_machines_own_devices_first(gauger):
    gauger.environment["LD_LIBRARY_PATH"] = str(BUILD / "lib/gauger/sim")
    gauger.environment["GAUGER_SCENARIO"] = str(scenario(gauger, devices=[{**A100, "model": "NVIDIA Own"}]))
    own, week = gauger.run("demo").stdout.split("$ gauger ps")
    assert "NVIDIA Own" in own
    assert "NVIDIA Own" not in week
