"""`gauger findings`, its route and the job's card, on days that are written into a ledger and on a live agent."""

import contextlib
import csv
import io
import json
import sqlite3
import time

import pytest
from harness import wait_for
from scenarios import A100, job, scenario

HOUR, DAY, QUARTER, WHOLE = 3600, 86400, 900, 1_000_000
# 2026-01-05, a Monday.
START = 1767571200
HELD, UNWATCHED, CAPACITY, DOWN = range(4)
L40S, H100 = "NVIDIA L40S", "NVIDIA H100 80GB HBM3"
RUN_NAMES = ("cluster", "user", "account", "namespace", "job", "gang", "pod", "pod_uid", "container", "container_id")
RUN_NAMES += ("job_alias", "job_name", "partition", "qos", "state")
HOSTILE = '=cmd|"<b>"\x1b[2J\nnext'


class Books:
    """Writes hours of history as an agent would have. Times are in hours from `start`."""

    def __init__(self, gauger, postgres=None, start=START):
        self.gauger, self.postgres, self.start = gauger, postgres, start
        self.rows = {table: [] for table in ("runs", "devices", "spans", "buckets", "events")}

    def at(self, hour):
        return self.start + round(hour * HOUR)

    def add(self, table, **row):
        if table not in ("buckets", "events"):
            row["id"] = 1000 + len(self.rows[table])
        self.rows[table].append(row)
        return row.get("id")

    def run(self, number, user="u1", finished=1, **names):
        names = dict.fromkeys(RUN_NAMES, "") | {"job": str(number), "user": user} | names
        return self.add("runs", **names, run=f"slurm/c/{number}/1", submitted=1, finished=finished)

    def device(self, uuid=None, node="n1", model=L40S, vendor="nvidia"):
        uuid = uuid or f"GPU-{len(self.rows['devices'])}"
        return self.add("devices", node=node, uuid=uuid, parent_uuid="", vendor=vendor, model=model, profile="")

    def hold(self, run, device, *phases, since=0, share=WHOLE, kind=HELD, memory=4 << 30, estimated=False):
        """Each phase is hours and a use; None has no reading, and "gone" no process."""
        days, time = {}, self.at(since)
        for hours, use in phases:
            for _ in range(round(hours * 4)):
                held = share * QUARTER
                busy = round(use * (share or WHOLE)) * QUARTER if isinstance(use, int | float) else 0
                used = min(busy, held)
                days.setdefault(time // DAY, {})[time] = {
                    "allocated": held,
                    "used": used,
                    "no_process": held if use == "gone" else 0,
                    "underused": 0 if use in ("gone", None) else held - used,
                    "burst": busy - used,
                    "estimated": used if estimated else 0,
                } | dict.fromkeys(("metered", "throttled", "energy_millijoules"), 0)
                time += QUARTER
        for buckets in days.values():
            sums = {name: sum(bucket[name] for bucket in buckets.values()) for name in buckets[min(buckets)]}
            place = {"run_id": run, "device_id": device, "grouping_id": 0, "kind": kind, "source": "slurm"}
            place |= {"started": min(buckets), "ended": max(buckets) + QUARTER, "share": share, "granted": share}
            span = self.add("spans", **place, **sums, bucket_seconds=QUARTER, peak_memory_bytes=memory)
            for started, amounts in buckets.items():
                self.add("buckets", seconds=QUARTER, span_id=span, started=started, **amounts)

    def event(self, hour, kind, uuid, message, **incident):
        whole = {"id": "1", "time": time.strftime("%FT%T.000Z", time.gmtime(self.at(hour))), "kind": kind}
        whole |= {"device_uuid": uuid, "message": message, **incident}
        row = {"milliseconds": self.at(hour) * 1000, "id": 1, "node": "n1", "kind": kind, "device_uuid": uuid}
        self.add("events", **row, message=message, json=json.dumps(whole))

    def save(self):
        """The import makes the ledger, and its job, which held eight devices unmeasured, is never a finding."""
        table = f"job,user,start,end,gpus\n99,imported,{self.start},{self.at(2)},8\n"
        self.gauger.import_("csv", self.gauger.write("jobs.csv", table))
        for table, rows in self.rows.items():
            for first in range(0, len(rows), 500):
                values = ",".join(f"({','.join(map(literal, row.values()))})" for row in rows[first : first + 500])
                columns = ",".join(f'"{name}"' for name in rows[0])
                self.execute(f"INSERT INTO {table} ({columns}) VALUES {values}")

    def execute(self, statement):
        if self.postgres:
            self.postgres.sql(self.gauger.ledger, statement)
            return
        with contextlib.closing(sqlite3.connect(self.gauger.ledger)) as database, database:
            database.execute(statement)


def literal(value):
    return "NULL" if value is None else "'{}'".format(str(value).replace("'", "''"))


@pytest.fixture
def books(gauger, store, request):
    return Books(gauger, request.getfixturevalue("postgres") if isinstance(store, str) else None)


def findings(gauger, *arguments):
    return gauger.json("findings", "--ledger", gauger.ledger, *arguments)


def hours_of(answer):
    return [(one["kind"], one["owner"]["job"], round(one["hours"], 2)) for one in answer["findings"]]


def one_of_each(books):
    books.hold(books.run(1, partition="debug"), books.device(), (30, "gone"), memory=0)
    books.hold(books.run(2, "u2", job_name="jupyter-2"), books.device(), (3, 0.9), (47, 0))
    books.hold(
        books.run(3), books.device(model="Ascend 910B3", vendor="ascend"), (20, 0.2), memory=60 << 30, estimated=True
    )
    spread = books.run(4, "u2")
    for node, use in (("n1", 0.8), ("n2", "gone"), ("n3", "gone")):
        books.hold(spread, books.device(node=node), (8, use))
    books.hold(books.run(5), books.device(model=H100), (14, 0.1))
    shared = books.device()
    books.hold(books.run(6), shared, (60, 0.5))
    books.hold(books.run(7), shared, (10, 0.4), share=0)
    books.hold(books.run(8), books.device("GPU-lost"), (2, 1), (3, None), (1, 1))
    books.event(2, "device_down", "GPU-lost", "nvidia device 0 is lost or has failed")
    incident = {"rule": "xid", "code": 79, "severity": "failure"}
    books.event(2, "incident_opened", "GPU-lost", "nvidia device 0: failure: XID 79; held by u1, u9", **incident)
    books.event(5, "device_up", "GPU-lost", "nvidia device 0 is back")
    books.hold(0, books.device("GPU-down"), (2, None), kind=DOWN)
    books.save()


ONE_OF_EACH = [
    ("gone_idle", "2", 47),
    ("never_used", "1", 30),
    ("low_use", "3", 16),
    ("unused_devices", "4", 16),
    ("oversized", "5", 12),
    ("no_share", "7", 4),
    ("device_fault", "8", 3),
    ("device_fault", None, 2),
]


def test_each_kind_has_its_hours_owner_and_evidence(gauger, books):
    one_of_each(books)
    answer = findings(gauger)
    assert hours_of(answer) == ONE_OF_EACH
    assert (answer["count"], round(answer["hours"], 2), answer["cost"]) == (8, 130, None)
    assert [one["evidence"] for one in answer["findings"]] == [
        "After earlier use, left one NVIDIA L40S idle for 1d 23h from 2026-01-05 03:00.",
        "Held one NVIDIA L40S for 1d 6h and never used it; no process ran there.",
        "Held one Ascend 910B3 for 20h at 20% use (estimated from memory), with at most 60.0 GiB of memory.",
        "Never used 2 of its 3 devices in 8h, with no process on them, while the other ran at 80%.",
        "Held one NVIDIA H100 80GB HBM3 for 14h, and needed at most 4.0 GiB, and 10% of a whole device in its busiest "
        "quarter-hour.",
        "Computed on one NVIDIA L40S for 10h while others held it, and was not billed for 4.00 hours of use.",
        "NVIDIA L40S GPU-lost was down for 3h while the run held it; the event of 2026-01-05 02:00 says: XID 79.",
        "NVIDIA L40S GPU-down was down for 2h while nobody held it; no event tells why.",
    ]
    assert not any("`" in one["advice"] for one in answer["findings"])
    unused, oversized = answer["findings"][3:5]
    assert (unused["nodes"], unused["owner"]["user"], unused["ongoing"]) == (["n2", "n3"], "u2", False)
    assert (unused["from"], unused["to"]) == ("2026-01-05T00:00:00Z", "2026-01-05T08:00:00Z")
    assert oversized["figures"]["slice"] == "1g.10gb"

    card = gauger.json("job", 4, "--ledger", gauger.ledger)
    assert card["findings"] == [unused]
    assert gauger.json("job", 6, "--ledger", gauger.ledger)["findings"] == []
    assert "Findings\n1. Some devices unused: 16.00 hours\n" in gauger.run("job", 4, "--ledger", gauger.ledger).stdout


def test_a_window_and_filters_choose_hours_but_do_not_change_the_verdict(gauger, books):
    one_of_each(books)
    late = findings(gauger, "--from", books.at(48.5), "--to", books.at(49.6))
    assert hours_of(late) == [("gone_idle", "2", 1.1)]
    assert "idle for at least 1d 2h from 2026-01-06 00:00 or before" in late["findings"][0]["evidence"]
    assert late["findings"][0]["id"] == findings(gauger)["findings"][0]["id"]
    assert hours_of(findings(gauger, "--where", "node=n3")) == [("unused_devices", "4", 8)]
    assert hours_of(findings(gauger, "--where", "user=u2")) == [ONE_OF_EACH[0], ONE_OF_EACH[3]]
    assert hours_of(findings(gauger, "--where", "day=2026-01-06")) == [("gone_idle", "2", 24), ("never_used", "1", 6)]
    assert hours_of(findings(gauger, "--kind", "low_use,no_share")) == [ONE_OF_EACH[2], ONE_OF_EACH[5]]
    first = findings(gauger, "--limit", 2)
    assert (hours_of(first), first["count"], round(first["hours"], 2)) == (ONE_OF_EACH[:2], 8, 130)


def evidence_between(gauger, books, since, until):
    answer = findings(gauger, "--from", books.at(since), "--to", books.at(until))
    return {one["owner"]["job"]: one["evidence"] for one in answer["findings"]}


def test_evidence_says_when_it_tells_of_a_part(gauger, books):
    one_of_each(books)
    said = evidence_between(gauger, books, 1, 4)
    assert "idle for at least 21h from 2026-01-05 03:00." in said["2"]
    assert "for 3h in this window at 20% use" in said["3"]
    assert "for 3h in this window, and needed" in said["5"]
    assert "for 3h in this window while others" in said["7"]
    assert "down for 2h in this window while the run" in said["8"]
    assert "down for 1h in this window while nobody" in said[None]
    assert "down for 3h while the run" in evidence_between(gauger, books, 1, 5)["8"]


def test_a_run_is_judged_by_its_other_days_too(gauger, books):
    books.hold(books.run(1), books.device(), (22, 0.9), (12, 0.05))
    books.hold(books.run(2), books.device(model=H100), (34, 0.1))
    gap = books.run(3), books.device()
    books.hold(*gap, (1, "gone"), kind=UNWATCHED, memory=0)
    books.hold(*gap, (29, "gone"), since=5, kind=UNWATCHED, memory=0)
    books.hold(books.run(4), books.device(), (34, "gone"), kind=UNWATCHED, memory=0)
    books.hold(books.run(5), books.device(), (0.25, 0), (33.75, "gone"))
    books.save()
    assert evidence_between(gauger, books, 32, 34) == {
        "2": "Held one NVIDIA H100 80GB HBM3 for 2h in this window, and needed at most 4.0 GiB, and 10% of a whole "
        "device in its busiest quarter-hour in or near the window.",
        "3": "Held one NVIDIA L40S for 2h in this window at 0% use.",
        "4": "Held one NVIDIA L40S for 1d 10h and never used it; no reading shows a process there.",
        "5": "Held one NVIDIA L40S for 1d 10h and never used it, with at most 4.0 GiB of memory.",
    }


def test_each_hour_costs_its_own_price_and_the_unpriced_rank_last(gauger):
    books = Books(gauger)
    books.hold(books.run(1), books.device(), (10, 0.2), (10, 0))
    books.hold(books.run(2), books.device(model=H100), (2, 0))
    books.hold(books.run(3), books.device(model="NVIDIA T4"), (50, 0))
    books.save()
    prices = [{"model": "l40s", "per_hour": 1}, {"model": "l40s", "per_hour": 3, "from": books.at(12.1)}]
    gauger.write("gauger.yaml", json.dumps({"currency": "EUR", "prices": [*prices, {"model": "h100", "per_hour": 5}]}))
    answer = findings(gauger, "--rank", "cost")
    assert [(one["kind"], one["cost"]) for one in answer["findings"]] == [
        ("gone_idle", pytest.approx(2.1 + 7.9 * 3)),
        ("never_used", 10),
        ("low_use", 8),
        ("never_used", None),
    ]
    assert (answer["currency"], answer["unpriced_hours"]) == ("EUR", 50)
    text = gauger.run("findings", "--ledger", gauger.ledger, "--limit", 2).stdout
    assert "2. Gone idle: 10.00 hours, 25.80 EUR\n   u1, job 1 on n1\n" in text
    assert ["not", "shown", "2", "10.00", "18.00"] in [line.split() for line in text.splitlines()]


def test_history_with_readings_is_judged_and_an_outage_is_not(gauger):
    books = Books(gauger)
    books.hold(books.run(1), books.device(model=H100), (10, 0.1), kind=UNWATCHED, memory=None)
    books.hold(books.run(2), books.device(), (10, None), kind=UNWATCHED, memory=None)
    books.save()
    (found,) = findings(gauger)["findings"]
    assert (found["hours"], found["evidence"]) == (9, "Held one NVIDIA H100 80GB HBM3 for 10h at 10% use.")


def test_a_job_with_a_node_that_no_agent_saw_is_not_said_to_be_never_used(gauger):
    books = Books(gauger)
    books.hold(books.run(1), books.device(), (5, 0))
    books.save()
    assert hours_of(findings(gauger)) == [("never_used", "1", 5)]
    dump = "JobID|JobIDRaw|User|Submit|Start|End|State|AllocTRES|NodeList\n"
    dump += f"1|1|u1|{START}|{START}|{books.at(5)}|COMPLETED|gres/gpu=2|n[1-2]\n"
    gauger.import_("sacct", gauger.write("dump.txt", dump))
    assert hours_of(findings(gauger)) == [("low_use", "1", 5)]


def test_a_fault_ends_with_its_agent_unless_an_incident_stays_open(gauger, books):
    for number in (1, 2):
        uuid = f"GPU-{number}"
        device, run = books.device(uuid), books.run(number)
        books.event(23, "device_down", uuid, "nvidia device 0 has stopped answering")
        for since, phases in ((20, [(3, 1), (2, None)]), (26, [(1, None), (4, 1)])):
            books.hold(run, device, *phases, since=since)
            books.hold(0, device, (5, None), since=since, kind=CAPACITY)
    incident = {"rule": "lost", "severity": "failure"}
    books.event(23, "incident_opened", "GPU-2", "nvidia device 0: failure: lost", **incident)
    books.event(27, "incident_cleared", "GPU-2", "nvidia device 0: lost failure cleared", **incident)
    books.save()
    assert hours_of(findings(gauger)) == [("device_fault", "2", 3), ("device_fault", "1", 2)]


def test_only_what_still_goes_on_is_ongoing(gauger):
    books = Books(gauger, start=(int(time.time()) // QUARTER + 1) * QUARTER - 10 * HOUR)
    books.hold(books.run(1, finished=0), books.device(), (1, 1), (9, 0))
    books.hold(books.run(2, finished=0), books.device(), (1, 1), (8, 0), (1, 1))
    books.hold(books.run(3), books.device(), (3, 1), (7, 0))
    books.save()
    assert [one["ongoing"] for one in findings(gauger)["findings"]] == [True, False, False]


def test_thresholds_and_exemptions_are_settings(gauger):
    one_of_each(Books(gauger))
    exempt = [{"partition": "debug"}, {"job_name": "jupyter*", "kind": "gone_idle"}, {"kind": ["device_fault"]}]
    rules = {"low_use_ratio": 0.5, "least_hours": 5, "slice_headroom_ratio": 0.5, "exempt": exempt}
    gauger.write("gauger.yaml", json.dumps({"findings": rules}))
    assert hours_of(findings(gauger)) == [("low_use", "6", 30), *ONE_OF_EACH[2:4], ("oversized", "5", 10)]
    rules = {"shortest_job": "9h", "gone_idle_after": "2d", "never_used_after": "31h", "idle_ratio": 0}
    gauger.write("gauger.yaml", json.dumps({"findings": rules}))
    assert hours_of(findings(gauger, "--kind", "low_use,gone_idle,never_used,unused_devices")) == [
        ("low_use", "2", 47.3),
        ("low_use", "1", 30),
        ONE_OF_EACH[2],
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("low_use_ratio: 25", "low_use_ratio: '25' is not a ratio from 0 to 1"),
        ("gone_idle_after: soon", "gone_idle_after: 'soon' is not a duration"),
        ("gone_idle_after: 31d", "30d at most"),
        ("low_use: 0.2", "unknown key 'low_use'"),
        ("exempt: {user: u1}", "write a list"),
        ("exempt: [{}]", "this exemption is empty"),
        ("exempt: [{user: []}]", "the list is empty"),
        ("exempt: [{kind: idle}]", "unknown kind 'idle'; there are never_used"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_line(gauger, line, cause):
    gauger.write("gauger.yaml", f"findings:\n  least_hours: 1\n  {line}\n")
    error = gauger.run("findings", "--ledger", gauger.ledger, status=1).stderr
    assert cause in error
    assert "gauger.yaml:3" in error


def test_wrong_questions_and_empty_answers(gauger):
    Books(gauger).save()
    for flag, value in (("--kind", "idle"), ("--rank", "size"), ("--limit", "0"), ("--format", "html")):
        assert f"'{value}'" in gauger.run("findings", "--ledger", gauger.ledger, flag, value, status=2).stderr
    assert "Nothing was found" in gauger.run("findings", "--ledger", gauger.ledger).stdout
    answer = findings(gauger, "--month", "2020-01")
    assert (answer["count"], answer["hours"], answer["findings"]) == (0, 0, [])


def test_names_stay_text(gauger):
    books = Books(gauger)
    books.hold(books.run(1, job_name=HOSTILE), books.device(node=HOSTILE, model=HOSTILE), (2, 0))
    books.save()
    assert findings(gauger)["findings"][0]["job_name"] == HOSTILE
    text = gauger.run("findings", "--ledger", gauger.ledger).stdout
    assert "\x1b" not in text
    assert "\nnext" not in text
    (row,) = csv.DictReader(io.StringIO(gauger.run("findings", "--ledger", gauger.ledger, "--format", "csv").stdout))
    assert row["job_name"] == row["nodes"] == "'" + HOSTILE.replace("\x1b", r"\x1b")
    assert (row["kind"], row["hours"], row["user"]) == ("never_used", "2", "u1")


def test_an_agent_finds_what_it_watches_by_its_own_settings(gauger):
    rules = {"shortest_job": "2s", "never_used_after": "2s", "least_hours": 0, "idle_ratio": 0}
    gauger.write("gauger.yaml", json.dumps({"findings": rules}))
    node = scenario(
        gauger,
        devices=[{"name": name, **A100} for name in "abcde"],
        jobs=[job(1, "u1", ["a"]), job(2, "u2", ["b"], 0.9), job(3, "u3", ["c"], 0.9)],
        processes=[{"device": "b", "user": "u4", "memory": "1GiB", "load": 0.1}],
        faults=[{"kind": "lost", "device": name, "from": "3s"} for name in "cd"],
    )
    agent = gauger.agent("--simulate", node, "--interval", "200ms")
    expected = {("never_used", "u1"), ("no_share", "u4"), ("device_fault", "u3"), ("device_fault", None)}

    def seen():
        return {(one["kind"], one["owner"]["user"]) for one in agent.json("/api/v1/findings")["findings"]}

    wait_for(lambda: seen() >= expected, "the findings")
    (fault,) = agent.json("/api/v1/findings?id=3&kind=device_fault")["findings"]
    assert fault["ongoing"]
    assert "can no longer reach the device" in fault["evidence"]
    gauger.write("gauger.yaml", "")
    answer = gauger.json("findings", "--where", "user=u1")
    assert (answer["simulated"], [one["kind"] for one in answer["findings"]]) == (True, ["never_used"])
    assert agent.request("/api/v1/findings?rank=size")[0] == 400
