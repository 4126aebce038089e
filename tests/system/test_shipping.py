"""An agent's books on their way to a hub, and `ledger merge`."""

import copy
import json
import random
import signal
import socket
import subprocess
import time

import pytest
from harness import wait_for
from postgres import Postgres
from scenarios import A100, job, series

TOKEN = "a-token-for-shipping"
DAY = 1767225600
COLUMNS = [f"{name}_hours" for name in ("allocated", "used", "no_process", "underused", "unmeasured", "burst")]
FLEET = [f"{name}_hours" for name in ("capacity", "allocated", "down", "unwatched")]


@pytest.fixture
def token(gauger):
    gauger.environment |= {"GAUGER_SHIP_INTERVAL": "200ms", "GAUGER_SNAPSHOT_INTERVAL": "1s"}
    del gauger.environment["GAUGER_SOCKET"]
    return ("--ship-token-file", gauger.write("ship-token", TOKEN))


def reserve_port():
    """A port that refuses connections while no hub listens there, and that nobody else is given meanwhile."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


def address_of(holder):
    return f"127.0.0.1:{holder.getsockname()[1]}"


def node(gauger, name, start):
    """Job 100 spans all nodes, and the short ones come and go."""
    sections = {
        "node": name,
        "start": start,
        "devices": [{"name": letter, "uuid": f"GPU-{name}-{letter}", **A100} for letter in "abc"],
        "jobs": [
            job(100, "vision", ["a"], 0.7, account="lab"),
            job(1000 * int(name[1:]), "speech", ["b"], 0.4, until="2s", period="3s"),
        ],
        "faults": [{"kind": "lost", "device": "c", "from": "1s", "until": "3s", "period": "4s"}],
    }
    return gauger.write(f"{name}.yaml", json.dumps(sections))


def start_agent(gauger, name, start, *arguments):
    gauger.ledger = gauger.home / f"{name}.db"
    return gauger.agent("--simulate", node(gauger, name, start), "--interval", "100ms", *arguments)


def books(gauger, *ledgers, by="run,node,device"):
    """The sum of their reports, in the ledger's own integers: microseconds of a device, and millijoules."""
    sums = {}
    for ledger in ledgers:
        report = gauger.json("report", "--ledger", ledger, "--by", by)
        rows = [(tuple(row[field] for field in by.split(",")), row, COLUMNS) for row in report["rows"]]
        for labels, row, columns in [*rows, ("fleet", report["fleet"], FLEET)]:
            for column in [*columns, "energy_kwh"]:
                sums[labels, column] = sums.get((labels, column), 0) + round((row[column] or 0) * 3.6e9)
    return sums


def await_more_books(agent, seconds=2):
    def booked():
        return agent.json("/api/v1/report")["fleet"]["capacity_hours"] * 3600 / 3

    wanted = booked() + seconds
    wait_for(lambda: booked() >= wanted, "more books")


def hub_collector(agent):
    return next(one for one in agent.json("/api/v1/ps")["collectors"] if one["name"] == "hub")


def test_three_agents_and_two_hubs_that_are_killed_at_random_end_with_the_exact_sum(gauger, token):
    chance = random.Random(5)
    certificate, key = gauger.home / "hub.crt", gauger.home / "hub.key"
    request = "openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    began = int(time.time())
    with Postgres() as server, reserve_port() as one, reserve_port() as other:
        url, addresses = server.database(), {"h1": address_of(one), "h2": address_of(other)}

        def start(name):
            if name in addresses:
                tls = ("--tls-certificate-file", certificate, "--tls-key-file", key)
                return gauger.hub(*token, *tls, ledger=url, listen=addresses[name])
            hub = f"https://{addresses[chance.choice(['h1', 'h2'])]}"
            return start_agent(gauger, name, began, *token, "--hub", hub, "--tls-authority-file", certificate)

        agents = ["n1", "n2", "n3"]
        running = {name: start(name) for name in [*addresses, *agents]}
        victims = 2 * [*running, "database"]
        chance.shuffle(victims)
        for victim in victims:
            # Asking for a report makes an agent write its books, so that shipments are always under way.
            for _ in range(chance.randint(1, 4)):
                running[chance.choice(agents)].json("/api/v1/report")
                time.sleep(chance.uniform(0, 0.25))
            if victim == "database":
                server.kill()
                time.sleep(chance.uniform(0, 0.5))
                server.start()
            else:
                running[victim].stop(signal.SIGKILL)
                time.sleep(chance.uniform(0, 0.5))
                running[victim] = start(victim)

        for name in agents:
            await_more_books(running[name], 1)
        for name in agents:
            wait_for(lambda name=name: hub_collector(running[name])["state"] == "working", "shipping to go on")
            assert running[name].stop() == 0
            assert "waits in the ledger" not in running[name].log
        ledgers = [gauger.home / f"{name}.db" for name in agents]
        for by in ("run,node,device", "user,account,model"):
            assert books(gauger, url, by=by) == books(gauger, *ledgers, by=by)
        shipped = books(gauger, url, by="node")
        assert all(shipped[(name,), "used_hours"] > 0 for name in agents)
        assert server.sql(url, "SELECT COUNT(*) FROM origins") == [("3",)]


def test_an_agent_works_while_the_hub_is_away_and_says_so_once(gauger, token):
    with reserve_port() as port:
        agent = start_agent(gauger, "n1", int(time.time()), *token, "--hub", f"http://{address_of(port)}")
        await_more_books(agent)
        assert "cannot connect" in hub_collector(agent)["detail"]
        assert series(agent.get("/metrics"), "gauger_collector_up", collector="hub") == [0]
        hub = gauger.hub(*token, listen=address_of(port))
        wait_for(lambda: f"hub: http://{address_of(port)}" in agent.log, "the recovery")
        assert agent.log.count("hub is failing") == 1
        assert [one["name"] for one in hub.json("/api/v1/fleet")["nodes"]] == ["n1"]
        assert hub.json("/api/v1/report")["total"]["used_hours"] > 0

        hub.stop()
        assert agent.stop() == 0
        assert "the last of the books waits in the ledger" in agent.log
        assert TOKEN not in agent.log


def test_an_agent_ships_when_it_stops_and_a_hub_from_a_backup_gets_the_rest_again(gauger, token):
    gauger.environment["GAUGER_SHIP_INTERVAL"] = "1h"
    began, backup = int(time.time()), gauger.home / "backup.db"
    for ledger in (gauger.hub_ledger, gauger.hub_ledger, backup):
        hub = gauger.hub(*token, ledger=ledger)
        agent = start_agent(gauger, "n1", began, *token, "--hub", f"http://127.0.0.1:{hub.port}")
        await_more_books(agent, 1)
        assert agent.stop() == 0
        assert books(gauger, ledger) == books(gauger, gauger.ledger)
        if not backup.exists():
            gauger.run("ledger", "backup", backup, "--ledger", ledger)
        hub.stop()


def test_an_agent_with_the_wrong_token_says_so(gauger, token):
    hub = gauger.hub(*token)
    wrong = ("--ship-token-file", gauger.write("wrong", "another-token-altogether"))
    agent = start_agent(gauger, "n1", int(time.time()), *wrong, "--hub", f"http://127.0.0.1:{hub.port}")
    wait_for(lambda: "refuses the ship token" in agent.log, "the refusal")
    assert hub.json("/api/v1/report")["from"] is None


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--hub hub.invalid:9456", "must be a URL"),
        ("--hub https://", "must be a URL"),
        ("--hub https://hub.invalid:99999", "must be a URL"),
        ("--hub https://me:secret@hub.invalid", "must be a URL"),
        ("--hub http://hub.invalid:9456", "in clear"),
        ("--hub http://127.0.0.1.invalid:9456", "in clear"),
        ("--hub https://hub.invalid", "needs --ship-token-file"),
        ("--hub https://hub.invalid --ship-token-file /nowhere", "/nowhere"),
        ("--hub https://hub.invalid --ship-token-file /nowhere --tls-authority-file /nothing", "/nothing"),
    ],
)
def test_an_agent_that_could_not_ship_does_not_start(gauger, arguments, reason):
    with gauger.start("agent", "--simulate", "demo", "--ledger", gauger.ledger, *arguments.split()) as agent:
        _, complaint = agent.communicate(timeout=60)
    assert agent.returncode in (1, 2)
    assert reason in complaint
    assert complaint.count("\n") == 1
    assert "secret" not in complaint
    assert not gauger.ledger.exists()


def test_clear_text_can_be_allowed(gauger):
    gauger.environment["GAUGER_SHIP_TLS"] = "optional"
    assert "needs --ship-token-file" in gauger.run("agent", "--hub", "http://hub.invalid", status=2).stderr


SHIPMENT = {
    "version": 1,
    "origin": "by-hand",
    "simulated": False,
    "after": 0,
    "until": 2,
    "last": True,
    "booked_until": {"n1": DAY + 900},
    "devices": [
        {
            "node": "n1",
            "uuid": "GPU-a",
            "parent_uuid": "",
            "vendor": "nvidia",
            "model": "A100",
            "profile": "",
            "index": 0,
            "minor": 0,
        }
    ],
    "runs": [{"run": "slurm/7/1", "user": "vision", "job": "7", "submitted": 1, "finished": False, "changed": True}],
    "dropped_spans": [],
    "spans": [
        {
            "id": 1,
            "kind": "held",
            "device": 0,
            "run": 0,
            "from": DAY,
            "to": DAY + 900,
            "share": 1000000,
            "granted": 1000000,
            "source": "slurm",
            "bucket_seconds": 900,
            "grown": False,
            "buckets": [[DAY, 900000000, 450000000, 0, 450000000, 0, 0, 0, 0, 0, None]],
        }
    ],
    "events": [],
    "processes": [],
}
EVENT = {"node": "n1", "milliseconds": 1, "id": 1, "kind": "xid", "device_uuid": "", "message": ""}
FLAWS = [
    ("version", 2, "newer gauger"),
    ("origin", "", "origin must not be empty"),
    ("until", 0, "no new revision"),
    ("until", 2**63, "until must be an integer"),
    ("last", 1, "last must be true or false"),
    ("booked_until", {"n1": -1}, "booked_until.n1 must be an integer"),
    ("devices", {}, "devices must be a list"),
    ("runs.0.user", 7, "runs[0].user must be text"),
    ("runs.0.user", "u" * 1025, "at most 1024 bytes"),
    ("spans", 2 * SHIPMENT["spans"], "span 1 twice"),
    ("spans.0.kind", "scraped", "spans[0].kind must be"),
    ("spans.0.device", 1, "none of the shipment's devices"),
    ("spans.0.run", 1, "none of the shipment's runs"),
    ("spans.0.share", 1000001, "spans[0].share must be an integer"),
    ("spans.0.from", DAY - 900, "within that UTC day"),
    ("spans.0.to", DAY + 1800, "must cover the span"),
    ("spans.0.bucket_seconds", 60, "0, 900 or 3600"),
    ("spans.0.buckets.0.1", 900000001, "do not balance"),
    ("spans.0.buckets.0.2", 450000001, "do not balance"),
    ("spans.0.buckets.0.2", -1, "buckets[0][2] must be an integer"),
    ("spans.0.buckets.0.9", 0.5, "buckets[0][9] must be an integer"),
    ("events", [EVENT | {"json": "[" * 100000}], "an event's JSON"),
    ("processes", [{}], "processes[0].pid"),
]


def with_flaw(path, value):
    shipment = place = copy.deepcopy(SHIPMENT)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in steps:
        place = place[step]
    place[last] = value
    return json.dumps(shipment)


def test_a_flawed_shipment_is_refused_whole_and_a_sound_one_counts_once(gauger, token, store):
    hub = gauger.hub(*token, ledger=store)

    def ship(body):
        return hub.request("/api/v1/ship/ledger", {"Authorization": f"Bearer {TOKEN}"}, "POST", body)

    bodies = [(with_flaw(path, value), reason) for path, value, reason in FLAWS]
    bodies += [(json.dumps(SHIPMENT)[:-1], "not JSON"), ("[]", "must be an object"), ("[" * 4000000, "nested")]
    for body, reason in bodies:
        status, answer = ship(body)
        assert (status, reason in json.loads(answer)["error"]) == (400, True), answer
    assert hub.json("/api/v1/report")["from"] is None

    cursor = {"revision": 2, "complete_revision": 2, "complete_until": DAY + 900}
    for taken in (True, False):
        assert json.loads(ship(json.dumps(SHIPMENT))[1]) == {"taken": taken, **cursor}
    status, answer = ship(json.dumps(SHIPMENT | {"origin": "another", "simulated": True}))
    assert (status, "simulated devices may not enter" in answer) == (400, True)
    total = hub.json("/api/v1/report")["total"]
    assert (total["allocated_hours"], total["used_hours"]) == (0.25, 0.125)


def test_a_ledger_is_merged_once_and_then_ships_all_but_its_imports_without_doubling(gauger, token, store):
    own = gauger.home / "n1.db"
    agent = start_agent(gauger, "n1", int(time.time()))
    await_more_books(agent, 1)
    assert agent.stop() == 0
    table = gauger.write("jobs.csv", f"job,user,start,end,gpus\n2,imported,{DAY},{DAY + 3600},1\n")
    gauger.run("import", "csv", table, "--ledger", own)
    first, second = (gauger.json("ledger", "merge", own, "--ledger", store) for _ in range(2))
    assert (first["spans"] > 0, first["added"], first["known"]) == (True, 1, 0)
    assert second == {"spans": 0, "added": 0, "updated": 0, "known": 1, "history_hours": 0}

    merged, new = gauger.hub(*token, ledger=store), gauger.hub(*token)
    for hub in (new, merged):
        assert start_agent(gauger, "n1", int(time.time()), *token, "--hub", f"http://127.0.0.1:{hub.port}").stop() == 0
    assert "imported" not in new.get("/api/v1/report?by=user")
    assert books(gauger, store) == books(gauger, own)
    assert "nothing new" in gauger.run("ledger", "merge", own, "--ledger", store).stdout


def test_an_old_copy_does_not_undo_a_corrected_import(gauger, store):
    table = gauger.write("jobs.csv", "user,start,end,gpus\nspeech,2026-01-01 10:00,2026-01-01 11:00,1\n")
    gauger.import_("csv", table, "--timezone", "UTC")
    gauger.run("ledger", "backup", gauger.home / "old.db", "--ledger", store)
    gauger.import_("csv", table, "--timezone", "Asia/Tokyo")
    corrected = gauger.report()
    assert gauger.json("ledger", "merge", gauger.home / "old.db", "--ledger", store)["known"] == 1
    assert gauger.report() == corrected


def test_what_cannot_be_merged_changes_nothing(gauger):
    def refusal(file, status=1):
        return gauger.run("ledger", "merge", file, "--ledger", gauger.ledger, status=status).stderr

    assert "there is no file" in refusal(gauger.home / "absent.db")
    assert "is no ledger" in refusal(gauger.write("text", "not a database at all, though long enough to be one" * 9))
    assert "only a file" in refusal(f"postgresql:///db?host={gauger.home}", status=2)
    assert not gauger.ledger.exists()
    gauger.import_("csv", gauger.write("jobs.csv", "job,user,start,end,gpus\n2,speech,1767225600,1767229200,1\n"))
    before = gauger.report()
    assert "the ledger itself" in refusal(gauger.ledger, status=2)
    real = gauger.ledger
    await_more_books(start_agent(gauger, "n1", int(time.time())), 1)
    simulated, gauger.ledger = gauger.ledger, real
    assert "simulated devices may not enter" in refusal(simulated)
    assert gauger.report() == before
