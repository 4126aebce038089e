"""Inputs that overlap bill each run once, and say so where they cannot tell."""

import itertools
import random
import re
import time

import pytest
from harness import wait_for
from scenarios import A100, booked, job, scenario, seconds

TASKS = "job,user,start,end,gpus"
RECORDS = "JobID|State|Submit|Start|End|AllocTRES"
SHORT, LONG = "1,ann,T10,T11,1", "1,ann,T10,T15,4"


def load(gauger, header, *rows, options=()):
    """`T10` stands for 10 o'clock on one day."""
    text = re.sub(r"\bT(\d\d)\b(?!:)", r"T\1:00:00", "\n".join((header, *rows, "")))
    text = re.sub(r"\bT(?=\d)", "2026-01-15T", text)
    kind = "sacct" if "|" in header else "csv"
    return gauger.json("import", kind, gauger.write("in.txt", text), "--ledger", gauger.ledger, *options)


def total(gauger):
    return gauger.report()["total"]["allocated_hours"]


def hours_by(gauger, field):
    return {row[field]: row["allocated_hours"] for row in gauger.report("--by", field)["rows"]}


@pytest.mark.parametrize("name", ["job", "job_name", "pod", "run", "account"])
@pytest.mark.parametrize("second", [[LONG], [SHORT], [LONG, SHORT]], ids=["long", "short", "reversed"])
def test_a_tasks_place_in_its_file_makes_no_difference(gauger, name, second):
    header = TASKS.replace("job", name)
    load(gauger, header, SHORT, LONG)
    assert load(gauger, header, *second)["unchanged"] == len(second)
    assert total(gauger) == 21
    assert sorted(hours_by(gauger, "run").values()) == [1, 20]


@pytest.mark.parametrize("name", ["job", "account"])
@pytest.mark.parametrize("order", [1, -1], ids=["in order", "newest first"])
def test_running_tasks_give_way_to_their_ended_rows(gauger, name, order):
    exports = [
        ["1,ann,T10,,1", "1,ann,T10,,4", "1,ann,T10,,1"],
        ["1,ann,T10,,4", SHORT, "1,ann,T10,,1"],
        ["1,ann,T10,T13,1", LONG],
    ]
    for rows in exports[::order]:
        load(gauger, TASKS.replace("job", name), *rows)
    assert sorted(hours_by(gauger, "run").values()) == [1, 3, 20]


@pytest.mark.parametrize("name", ["pod", "container_id", "run"])
def test_a_row_that_names_one_run_may_be_corrected(gauger, name):
    for row in (SHORT, LONG):
        load(gauger, TASKS.replace("job", name), row)
    assert total(gauger) == 20


@pytest.mark.parametrize("seed", range(4))
def test_any_files_that_cover_a_table_give_its_total(gauger, seed):
    chance = random.Random(seed)
    table = chance.sample(list(itertools.product(("1", "2", ""), ("ann", "bo"), (10, 11), (12, 15), (1, 4))), 30)
    files = [[], [], []]
    for name, user, start, end, gpus in table:
        for rows in chance.sample(files, chance.randint(1, len(files))):
            rows.append(f"{name},{user},T{start},T{end},{gpus}")
    for rows in files:
        chance.shuffle(rows)
        load(gauger, TASKS, *rows)
    assert total(gauger) == sum((end - start) * gpus for *_, start, end, gpus in table)


@pytest.mark.parametrize("column", ["account", "node", "model", "cluster", "state", "qos"])
@pytest.mark.parametrize("name", ["1", ""], ids=["job", "no job"])
def test_a_later_table_may_have_more_columns(gauger, column, name):
    rows = [f"{name},ann,T10,T22,8", f"{name},bo,T10,T22,8"]
    load(gauger, TASKS, *rows)
    outcome = load(gauger, f"{TASKS},{column}", rows[1] + ",b", rows[0] + ",a")
    assert (outcome["updated"], outcome["doubtful"]) == (2, 0)
    assert load(gauger, TASKS, rows[0])["unchanged"] == 1
    assert hours_by(gauger, column) == {"a": 96, "b": 96}


@pytest.mark.parametrize(
    ("second", "doubtful"),
    [
        ((TASKS, "1,anne,T10,T22,8"), 1),
        ((TASKS, "1,ann,T10:00:07,T22,8"), 1),
        ((TASKS, "1,ann,T10,T21,8", "1,ann,T10,T22,4"), 2),
        ((RECORDS, "1|COMPLETED|T09|T10|T22|gres/gpu=8"), 1),
        ((TASKS, "1,ann,T22,T23,8", "1,ann,T09,T10,8", "2,ann,T10,T22,8"), 0),
        ((TASKS, "1,ann,T10,T22,8", "1,ann,T11,T22,8"), 0),
        ((TASKS + ",cluster", "1,ann,T10,T22,8,south"), 0),
    ],
    ids=["user", "seconds", "end and count", "sacct", "other times and jobs", "one more task", "other cluster"],
)
def test_a_row_that_may_be_an_earlier_one_counts_with_a_warning(gauger, second, doubtful):
    load(gauger, TASKS + ",cluster", "1,ann,T10,T22,8,north")
    outcome = load(gauger, *second)
    assert outcome["added"] > 0
    assert outcome["doubtful"] == doubtful
    assert [warning.split()[0] for warning in outcome["warnings"]] == ([str(doubtful)] if doubtful else [])


def test_a_table_that_repeats_a_task_of_an_array_is_warned_of_in_text(gauger):
    load(gauger, "JobIDRaw|" + RECORDS, "9|7_2|COMPLETED|T09|T10|T22|gres/gpu=8")
    table = gauger.write("table.csv", "job,start,duration,gpus\n7_2,2026-01-15T10:00:00,60,8\n")
    assert "1 new row had a job id and overlapping time" in gauger.import_("csv", table).stderr


@pytest.mark.parametrize("rows", [(TASKS, LONG), (RECORDS, "1|COMPLETED|T09|T10|T15|gres/gpu=4")], ids=["csv", "sacct"])
def test_a_file_that_is_read_in_another_zone_raises_no_doubt(gauger, rows):
    load(gauger, *rows, options=("--timezone", "UTC"))
    outcome = load(gauger, *rows, options=("--timezone", "Europe/Oslo"))
    assert (outcome["withdrawn"], outcome["doubtful"], total(gauger)) == (1, 0, 20)


@pytest.mark.parametrize(
    ("records", "hours"),
    [
        (["1|NODE_FAIL|T09|T10|T11|gres/gpu=1", "1|COMPLETED|T09|T20|T21|gres/gpu=1"], [1, 1]),
        (["1|NODE_FAIL|T09|T10|T11|gres/gpu=1", "1|COMPLETED|T09|T11|T13|gres/gpu=1"], [1, 2]),
        (["1|RESIZING|T09|T10|T11|gres/gpu=4", "1|COMPLETED|T09|T11|T13|gres/gpu=1"], [2, 4]),
    ],
    ids=["apart", "at once", "resized"],
)
@pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])
def test_records_of_one_submission_that_do_not_overlap_stay_apart(gauger, records, hours, order):
    assert load(gauger, RECORDS, *records[::order])["claimed_hours"] == sum(hours)
    assert load(gauger, RECORDS, *records)["unchanged"] == 2
    assert sorted(hours_by(gauger, "state").values()) == hours


@pytest.mark.parametrize("windows", itertools.permutations([(10, 12), (12, 15), (14, 18)]), ids=str)
@pytest.mark.parametrize("cut", ["RUNNING", "COMPLETED"])
def test_dumps_that_are_cut_to_their_windows_add_up_to_the_job(gauger, windows, cut):
    for start, end in windows:
        load(gauger, RECORDS, f"1|{'COMPLETED' if end == 18 else cut}|T09|T{start}|T{end}|gres/gpu=2")
    assert hours_by(gauger, "state") == {"COMPLETED": 16}


def test_a_window_may_end_a_second_before_the_next(gauger):
    load(gauger, RECORDS, "1|RUNNING|T09|T10|T11:59:59|gres/gpu=2")
    load(gauger, RECORDS, "1|COMPLETED|T09|T12|T18|gres/gpu=2")
    assert hours_by(gauger, "state") == {"COMPLETED": 16}


def test_what_an_agent_recorded_stands_for_only_one_task(gauger):
    agent = gauger.agent("--simulate", scenario(gauger, devices=[A100], jobs=[job(2, "ann", [0])]))
    wait_for(lambda: booked(agent) >= 2, "two seconds of books")
    assert agent.stop() == 0
    now = int(time.time())
    load(gauger, TASKS, *[f"2,ann,{now - 300},{now + 1},1"] * 3)
    assert seconds(gauger.report()["total"], "allocated") == 3 * 301


def test_each_of_a_jobs_many_tasks_is_known_again(gauger):
    rows = [f"1,user{task % 7000},T10,T11,1" for task in range(20_000)]
    load(gauger, TASKS, *(row.replace("T11", "") for row in rows))
    assert load(gauger, TASKS + ",account", *(row + ",lab" for row in reversed(rows)))["updated"] == len(rows)
    assert hours_by(gauger, "account") == {"lab": len(rows)}
