"""`gauger replay`, on cases that are small enough to work out by hand."""

import random
import re

import pytest
from harness import wait_for

START = 1_767_225_600
HOUR = 3600
# Two jobs that each need both nodes arrive at once, and a small one five minutes later.
DEADLOCK = f"job,user,start,duration,gpus\n1,ann,{START},1h,16\n2,bob,{START},1h,16\n3,bob,{START + 300},30m,1\n"


def replay(gauger, table, *arguments):
    return gauger.json("replay", gauger.write("jobs.csv", table), *arguments)


def column(result, name):
    return [scenario[name] for scenario in result["scenarios"]]


def waits(result, name):
    return [one[name] for one in column(result, "waits")]


def test_a_deadlock_costs_hours_and_money_and_gangs_have_none(gauger):
    gauger.write("gauger.yaml", "currency: EUR\nprices: [{per_hour: 3}]\n")
    result = replay(gauger, DEADLOCK, "--fleet", "2x8", "--deadlock-timeout", "15m")
    assert column(result, "way") == ["pod_by_pod", "gangs"]
    assert column(result, "deadlocks") == column(result, "restarted_jobs") == [1, 0]
    assert column(result, "lost_hours") == [16 * 0.25 + 8 * 0.5, 0]
    assert (result["currency"], column(result, "lost_cost")) == ("EUR", [24, 0])
    # Pod by pod they start at 15m, 1h45m and 1h15m, as the second has gone behind the third. Gangs at 0, 1h and 2h.
    assert waits(result, "longest_seconds") == [6300, 6900]
    assert waits(result, "median_seconds") == [4200, 3600]
    assert waits(result, "mean_seconds") == [3800, 3500]
    assert column(result, "makespan_seconds") == [2.75 * HOUR, 2.5 * HOUR]
    assert column(result, "use_ratio") == pytest.approx([32.5 / 44, 32.5 / 40])
    by_size = {(row["way"], row["size"]): (row["jobs"], row["mean_seconds"]) for row in result["waits_by_size"]}
    assert by_size == {
        ("pod_by_pod", "1"): (1, 4200),
        ("pod_by_pod", "9-32"): (2, 3600),
        ("gangs", "1"): (1, 6900),
        ("gangs", "9-32"): (2, 1800),
    }


def test_more_gpus_are_further_columns(gauger):
    result = replay(gauger, DEADLOCK, "--fleet", "1x8", "--fleet", "1x8", "--add-gpus", "17", "--add-gpus", "8")
    assert column(result, "fleet") == ["2x8", "2x8", "3x8", "3x8", "4x8,1x1", "4x8,1x1"]
    assert column(result, "added_gpus") == [0, 0, 8, 8, 17, 17]
    assert waits(result, "longest_seconds")[2:] == [HOUR, HOUR, 0, 0]
    assert column(result, "lost_cost") == [None] * 6


def test_the_terminal_and_the_page_have_the_figures_a_chart_and_the_assumptions(gauger):
    arguments = ("replay", gauger.write("jobs.csv", DEADLOCK), "--fleet", "2x8", "--deadlock-timeout", "15m")
    text = gauger.run(*arguments).stdout
    assert text.startswith("Replay of 3 jobs on 16 GPUs (2x8)\n32.50 GPU-hours of work")
    assert re.search(r"^GPU-hours lost half started +8\.00 +0\.00$", text, re.MULTILINE)
    assert re.search(r"^Deadlocks +1 +0$", text, re.MULTILINE)
    assert re.search(r"Held by half-started jobs.*\nPod by pod  █{5}.·{21}.▄{10}.·{21}\nGangs +·{60}\n", text)
    assert "After 15m the youngest" in " ".join(text.split())
    assert "cost" not in text

    page = gauger.run(*arguments, "--format", "html").stdout
    assert page.count('<svg role="img"') == 3
    assert re.search(r"GPU-hours lost half started</td><td[^>]*>8\.00<", page)
    assert "After 15m the youngest" in page
    assert "<script" not in page


def test_what_cannot_be_replayed_is_counted(gauger):
    table = f"start,duration,gpus\n{START},1h,9\n{START},2h,0.5\n{START},0,1\n,1h,1\n{START},1h,0\n"
    result = replay(gauger, table, "--fleet", "1x8", "--add-gpus", "1")
    assert (result["jobs"], result["fractional_jobs"], result["work_hours"]) == (2, 1, 10)
    assert column(result, "never_fit_jobs") == [1, 1, 0, 0]
    assert column(result, "never_fit_hours") == [9, 9, 0, 0]
    assert result["passed_over"] == ["1 row that never started", "1 row with no GPUs", "1 row that took no time"]
    text = gauger.run("replay", gauger.home / "jobs.csv", "--fleet", "1x8", "--add-gpus", "1").stdout
    assert "Left out: 1 job with 9.00 GPU-hours that would not fit even the empty fleet.\nA larger fleet runs" in text
    assert "Not replayed: 1 row that never started" in text


def test_where_nothing_fits_the_waits_are_unknown(gauger):
    table = f"start,duration,gpus\n{START},1h,9\n"
    result = replay(gauger, table, "--fleet", "1x8")
    assert waits(result, "mean_seconds") == column(result, "use_ratio") == [None, None]
    text = gauger.run("replay", "-", "--fleet", "1x8", input=table).stdout
    assert re.search(r"^Mean wait +N/A +N/A$", text, re.MULTILINE)


def test_a_job_arrives_when_it_was_submitted(gauger):
    dump = (
        "JobID|Submit|Start|End|AllocTRES\n"
        f"1|{START}|{START}|{START + HOUR}|gres/gpu=8\n"
        f"2|{START + 600}|{START + 5 * HOUR}|{START + 6 * HOUR}|gres/gpu=8\n"
    )
    result = replay(gauger, dump, "--sacct", "--fleet", "1x8")
    assert result["jobs_with_submit_time"] == 2
    assert waits(result, "longest_seconds") == [3000, 3000]
    later = replay(gauger, dump, "--sacct", "--fleet", "1x8", "--from", START + 1800)
    assert (later["work_hours"], waits(later, "longest_seconds")) == (12, [1800, 1800])


def test_pods_of_a_gang_that_ran_together_are_one_job_and_are_not_cut(gauger):
    rows = [("a", "g", 0, 4), ("b", "g", 60, 4), ("c", "g", 2 * HOUR, 4), ("d", "", 3 * HOUR, 8)]
    table = "pod,gang,start,duration,gpus\n" + "".join(f"{p},{g},{START + t},1h,{n}\n" for p, g, t, n in rows)
    result = replay(gauger, table, "--fleet", "2x4")
    assert (result["jobs"], result["jobs_of_several_pods"]) == (3, 1)
    assert column(result, "never_fit_hours") == [8, 8]


def busy_table(order):
    chance = random.Random(1)
    rows = [
        f"u{chance.randrange(3)},{START + chance.randrange(40) * 900},{chance.randrange(1, 3 * HOUR)},{gpus}\n"
        for gpus in chance.choices((0.25, 1, 2, 8, 16, 24), k=300)
    ]
    random.Random(order).shuffle(rows)
    return "user,start,duration,gpus\n" + "".join(rows)


@pytest.mark.parametrize(
    "choice", [(), ("--where", "user=u1"), ("--from", START + HOUR, "--to", START + 5 * HOUR)], ids=str
)
def test_a_ledger_and_its_trace_replay_alike_and_their_work_is_the_reports(gauger, choice):
    gauger.import_("csv", gauger.write("first.csv", busy_table(order=1)))
    result = gauger.json("replay", "--ledger", gauger.ledger, "--fleet", "4x8", *choice)
    assert column(result, "work_hours") == [gauger.report(*choice)["total"]["allocated_hours"]] * 2
    assert column(result, "lost_hours")[0] > 0
    assert replay(gauger, busy_table(order=2), "--fleet", "4x8", *choice) == result


def test_an_agents_ledger_replays_on_its_own_nodes_and_so_does_a_copy_that_was_merged(gauger):
    agent = gauger.agent("--simulate", "demo")
    wait_for(lambda: gauger.report("--embedded")["total"]["allocated_hours"] > 0, "the first hours")
    agent.stop()
    gauger.run("ledger", "merge", gauger.ledger, "--ledger", gauger.hub_ledger)
    devices = gauger.json("ps", "--simulate", "demo")["devices"]
    whole = [device for device in devices if not device.get("parent_uuid")]
    hours = gauger.report()["total"]["allocated_hours"]
    for ledger in (gauger.ledger, gauger.hub_ledger):
        result = gauger.json("replay", "--ledger", ledger)
        assert result["simulated"]
        assert column(result, "fleet") == [f"1x{len(whole)}"] * 2
        assert column(result, "work_hours") == pytest.approx([hours] * 2, rel=1e-5)


def test_a_fleet_file_as_a_spreadsheet_saves_it(gauger):
    nodes = gauger.write("nodes.csv", '\ufeffNode;GPU;Model\r\n"a";8;x\r\nlogin;0;\r\nb;4;y\r\n\r\n')
    assert column(replay(gauger, DEADLOCK, "--fleet-file", nodes, "--fleet", "1X8"), "fleet")[0] == "2x8,1x4"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("node,cards\na,8\n", "needs one column named gpus or gpu"),
        ("node,gpus\na,8\nb,\n", "nodes.csv:3: column gpus: write a whole number"),
        ("node,gpus\na,1.5\n", "write a whole number"),
        ("node,gpus\na,1025\n", "nodes.csv:2"),
        ("node,gpus\na,8\nb,8\nTotal,16\n", "nodes.csv:4: column node: this sum is no node"),
        ("node,gpus\na,0\n", "lists no node that has a GPU"),
    ],
)
def test_a_bad_fleet_file_is_refused(gauger, content, message):
    nodes = gauger.write("nodes.csv", content)
    assert message in gauger.run("replay", "-", "--fleet-file", nodes, input=DEADLOCK, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "a trace names no fleet; give --fleet"),
        ("--fleet 800", "'800' is not a fleet; write 100x8"),
        ("--fleet 0x8", "is not a fleet"),
        ("--fleet 20001x8", "20,000 nodes at most"),
        ("--fleet 1x1025", "1,024 GPUs at most"),
        ("--fleet 2x8 --add-gpus 1000000", "20,000 nodes at most"),
        ("--fleet 2x8 --add-gpus many", "--add-gpus takes from 1 to"),
        ("--fleet 2x8 --add-gpus 1 --add-gpus 2 --add-gpus 3 --add-gpus 4", "3 times at most"),
        ("--fleet 2x8 --gpus-per-pod 0", "--gpus-per-pod takes from 1 to 1,024 GPUs"),
        ("--fleet 2x8 --deadlock-timeout 0", "whole seconds from 1m to 30d"),
        ("--fleet 2x8 --pod-gap 500ms", "whole seconds from 0s to 30d"),
        ("--fleet 2x8 --ledger other.db", "a trace or --ledger, not both"),
        ("--fleet 2x8 --format csv", "text, json, html"),
    ],
)
def test_wrong_usage_names_the_cure(gauger, arguments, message):
    assert message in gauger.run("replay", gauger.write("jobs.csv", DEADLOCK), *arguments.split(), status=2).stderr


def test_a_ledger_of_imports_needs_a_fleet_and_some_jobs(gauger):
    gauger.import_("csv", gauger.write("jobs.csv", DEADLOCK))
    command = ("replay", "--ledger", gauger.ledger)
    assert "the ledger knows no nodes" in gauger.run(*command, status=2).stderr
    assert "says how to read a trace" in gauger.run(*command, "--sacct", status=2).stderr
    assert "nothing to replay" in gauger.run(*command, "--fleet", "2x8", "--where", "user=eve", status=1).stderr
