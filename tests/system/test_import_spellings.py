"""An import reads a table as it was meant, or says what is in doubt."""

import json

import pytest
from harness import wait_for
from scenarios import A100, booked, job, scenario


def times(*rows):
    return "start,end,gpus\n" + "".join(f"{row},1\n" for row in rows)


def load(gauger, text, *arguments, **options):
    return gauger.import_("csv", gauger.write("in.csv", text), *arguments, **options)


def outcome_of(gauger, text, *arguments):
    return json.loads(load(gauger, text, "--json", *arguments).stdout)


def hours_by(gauger, field):
    return {row[field]: row["allocated_hours"] for row in gauger.report("--by", field)["rows"]}


@pytest.mark.parametrize(
    ("unclear", "clear", "order", "months"),
    [
        ("01.02.2026 10:00,01.03.2026 12:00", "01.13.2026 10:00,01.14.2026 12:00", "mdy", {"2026-01": 52}),
        ("01/02/2026 10:00,02/02/2026 12:00", "13/02/2026 10:00,14/02/2026 12:00", "dmy", {"2026-02": 52}),
        ("01/02/26 10:00,01/03/26 12:00", "01/13/26 10:00,01/14/26 12:00", "mdy", {"2026-01": 52}),
    ],
)
def test_one_date_settles_the_order_of_all(gauger, unclear, clear, order, months):
    late = times(unclear, clear)
    refusal = gauger.import_("csv", "-", input=late, status=1).stderr
    assert "standard input:2: column start" in refusal and f"add --date-order {order}," in refusal
    assert outcome_of(gauger, late)["passed_over"] == []
    assert hours_by(gauger, "month") == months
    assert "2 known already" in gauger.import_("csv", "-", input=times(clear, unclear)).stdout


def test_dates_that_disagree_are_refused(gauger):
    refusal = load(gauger, times("13/01/2026 10:00,02/14/2026 12:00"), status=1).stderr
    assert "2: column end: '02/14/2026 12:00' has its day and month in another order than '13/01/2026 10:00'" in refusal


def test_a_short_year_that_may_stand_first_needs_the_order(gauger):
    table = times("26/01/15 10:00,26/01/16 12:00")
    assert "--date-order dmy, mdy or ymd" in load(gauger, table, status=1).stderr
    load(gauger, table, "--date-order", "ymd")
    assert hours_by(gauger, "day") == {"2026-01-15": 14, "2026-01-16": 12}


def test_twelve_digits_are_a_date_and_time(gauger):
    load(gauger, times("202601151000,202601151200"))
    assert hours_by(gauger, "day") == {"2026-01-15": 2}


def test_a_job_submitted_in_the_repeated_hour_is_billed_once(gauger):
    header = "JobID|Submit|Start|End|AllocTRES\n"
    for submit in ("2025-10-26T02:30:00", "2025-10-26T02:30:00+01:00", "2025-10-26T02:30:00"):
        row = f"7|{submit}|2025-10-26T04:00:00|2025-10-26T05:00:00|gres/gpu=1\n"
        gauger.import_("sacct", "-", "--timezone", "Europe/Oslo", input=header + row)
        assert hours_by(gauger, "job") == {"7": 1}


def test_the_summary_says_which_columns_were_read(gauger):
    table = "Job ID,Username,GPU Model,Cost\x1b centre,Start,End,GPUs\n7,user1,t4,x,2026-01-15,2026-01-16,1\n"
    assert load(gauger, table).stdout.splitlines()[1:3] == [
        "Columns read: user=Username, job=Job ID, model=GPU Model, start=Start, end=End, gpus=GPUs.",
        r"Columns left out: Cost\x1b centre.",
    ]
    assert [hours_by(gauger, field) for field in ("job", "user", "model")] == [{"7": 24}, {"user1": 24}, {"t4": 24}]
    outcome = outcome_of(gauger, table, "--map", "user=,model=")
    assert outcome["columns"] == {"job": "Job ID", "start": "Start", "end": "End", "gpus": "GPUs"}
    assert outcome["columns_left_out"] == ["Cost\x1b centre", "GPU Model", "Username"]


def test_thousandths_of_a_gpu_need_no_map(gauger):
    load(gauger, "start,end,num_gpu,gpu_milli\n2026-01-15,2026-01-16,1,250\n")
    assert hours_by(gauger, "day") == {"2026-01-15": 6}


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ("start,duration,gpus\n2026-01-15,0.0833,1\n", "1 row lasted under a minute"),
        (times("2150-01-15,2150-01-16"), "1 row reached into the future"),
        (times("#N/A,2026-01-16"), "1 row may have run but had no start"),
        ("state,start,end,gpus\nCOMPLETED,,2026-01-16,1\nCANCELLED,,2026-01-16,1\n", "1 row may have run"),
    ],
)
def test_a_doubtful_row_gets_a_warning(gauger, table, warning):
    [given] = outcome_of(gauger, table)["warnings"]
    assert given.startswith(warning)


@pytest.mark.parametrize(("column", "cell"), [("duration", "5s"), ("duration", "00:00:05"), ("elapsed_s", "5")])
def test_a_short_duration_in_a_stated_unit_gets_no_warning(gauger, column, cell):
    table = f"start,{column},gpus\n2026-01-15,{cell},1\n"
    assert outcome_of(gauger, table, "--map", f"duration={column}")["warnings"] == []


def test_an_import_beside_an_agents_books_says_that_nothing_counts_twice(gauger):
    table, line = times("2026-01-15,2026-01-16"), "What an agent recorded of these runs is not counted again."
    assert line not in load(gauger, table).stdout
    gauger.ledger = gauger.home / "simulated.db"
    agent = gauger.agent("--simulate", scenario(gauger, devices=[A100], jobs=[job(1, "user1", [0])]))
    wait_for(lambda: booked(agent) >= 1, "a second of books")
    assert agent.stop() == 0
    assert line in load(gauger, table).stdout
