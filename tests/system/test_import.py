"""`gauger import`, from the file to the report."""

import csv
import io
import json
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from harness import PROGRAM, wait_for

JOBS = """\
JobID|JobIDRaw|User|State|Submit|Start|End|Elapsed|AllocTRES|JobName
7|7|user1|COMPLETED|31T07:00:00|31T08:00:00|31T10:30:00|02:30:00|cpu=8,gres/gpu:a100=2,gres/gpu=2|train
7.batch|7.batch||COMPLETED|31T08:00:00|31T08:00:00|31T10:30:00|02:30:00|cpu=8,gres/gpu=2|batch
7.0|7.0||COMPLETED|31T08:00:00|31T08:00:00|31T10:30:01|02:30:01|cpu=8,gres/gpu=2|python
8_1|9|user2|CANCELLED by 0|31T07:00:00|31T23:00:00|2026-02-02T01:00:00|1-02:00:00|gres/gpu=1|sweep
8_[2-4]|8|user2|PENDING|31T07:00:00|Unknown|Unknown|00:00:00||sweep
10|10|user3|COMPLETED|31T07:00:00|31T08:00:00|31T09:00:00|01:00:00|cpu=1|sort
""".replace("31T", "2026-01-31T")
RECORDS = list(csv.DictReader(io.StringIO(JOBS), delimiter="|"))
NAMES = list(RECORDS[0])
DUMP_HOURS = {"user1": 5, "user2": 26}
TABLE = "job,user,start,end,gpus\n1,user1,2026-01-31 08:00,2026-01-31 10:30,2\n2,user2,2026-01-13,2026-01-14,0.5\n"
TABLE_HOURS = {"user1": 5, "user2": 12}


def dump(names=NAMES, records=RECORDS, separator="|", line_end="\n"):
    lines = [names, *([record[name] for name in names] for record in records)]
    return "".join(separator.join(cells) + line_end for cells in lines)


def without(*unwanted):
    return [name for name in NAMES if name not in unwanted]


def load(gauger, kind, text, *arguments, **options):
    return gauger.import_(kind, gauger.write("in.txt", text), *arguments, **options)


def hours_by(gauger, field="user", *arguments):
    return {row[field]: row["allocated_hours"] for row in gauger.report("--by", field, *arguments)["rows"]}


DUMPS = {
    "-P": dump(),
    "-p": dump(line_end="|\n"),
    "-X": dump(records=[record for record in RECORDS if record["User"]]),
    "--delimiter": dump(separator="^;^"),
    "reversed": dump(NAMES[::-1]),
    "End": dump(without("Elapsed")),
    "Elapsed": dump(without("End", "Submit")),
    "JobID": dump(without("JobIDRaw")),
    "lower case": dump().lower(),
    "saved on Windows": "\ufeffGPU jobs\r\n\r\n" + dump(separator="\t", line_end="\r\n\r\n"),
    "joined": dump() + dump(NAMES[::-1]),
}


@pytest.mark.parametrize("form", DUMPS)
def test_each_form_of_a_dump_bills_the_same_jobs_once(gauger, form):
    load(gauger, "sacct", DUMPS[form])
    assert hours_by(gauger) == DUMP_HOURS
    load(gauger, "sacct", dump())
    assert hours_by(gauger) == DUMP_HOURS
    assert hours_by(gauger, "month") == {"2026-01": 6, "2026-02": 25}


@pytest.mark.parametrize(
    "table",
    [
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t").replace("job\tuser", "JOB\tUser"),
        "\ufeffJanuary, all users\r\n\r\n" + TABLE.replace("\n", "\r\n,,,,\r\n"),
        re.sub(r"2026-01-(\d+)", r"\1.01.2026", TABLE),
        re.sub(r"2026-01-(\d+)", r"1/\1/26", TABLE),
        re.sub(r"2026-01-(\d+)", r"\1 Jan 2026", TABLE),
    ],
)
def test_a_table_saved_another_way_is_the_same_table(gauger, table):
    load(gauger, "csv", table)
    assert hours_by(gauger) == TABLE_HOURS
    assert json.loads(load(gauger, "csv", TABLE, "--json").stdout)["unchanged"] == 2


@pytest.mark.parametrize(("kind", "text", "hours"), [("sacct", dump(), DUMP_HOURS), ("csv", TABLE, TABLE_HOURS)])
def test_standard_input_with_no_header(gauger, kind, text, hours):
    header, rows = text.split("\n", 1)
    assert "--columns" in gauger.import_(kind, "-", input=rows, status=1).stderr
    gauger.import_(kind, "-", "--columns", header.replace("|", ","), input=rows)
    assert hours_by(gauger) == hours


def install_sacct(gauger, records, failure=""):
    """Answers as the manual of sacct says, and notes how it was called."""
    script = f"""#!{sys.executable}
import calendar, json, os, sys, time
words = sys.argv[1:]
json.dump(words, open({str(gauger.home / "called.json")!r}, "w"))
given = dict(word.split("=", 1) for word in words if "=" in word)
def cell(record, name):
    value = record.get(name, "")
    if name in ("Submit", "Start", "End") and value != "Unknown" and os.environ.get("SLURM_TIME_FORMAT") == "%s":
        return calendar.timegm(time.strptime(value, "%Y-%m-%dT%H:%M:%S"))
    return value
names = given["--format"].split(",")
print(*names, sep=given.get("--delimiter", "|"))
for record in {records!r}:
    if "-X" not in words or "." not in record["JobID"]:
        print(*(cell(record, name) for name in names), sep=given.get("--delimiter", "|"))
sys.exit({failure!r} or 0)
"""
    gauger.write("sacct", script).chmod(0o755)
    gauger.environment["PATH"] = str(gauger.home)


def run_sacct(gauger, *arguments, **options):
    return gauger.run("import", "sacct", "--ledger", gauger.ledger, *arguments, **options)


def test_sacct_is_asked_for_every_attempt_of_every_user(gauger):
    install_sacct(gauger, RECORDS)
    run_sacct(gauger, "--month", "2026-01", "--timezone", "Europe/Oslo")
    words = json.loads((gauger.home / "called.json").read_text())
    assert {"-a", "-X", "-D", "-P"} <= set(words)
    assert [words[words.index(flag) + 1] for flag in ("-S", "-E")] == ["2025-12-31T23:00:00", "2026-01-31T23:00:00"]
    assert hours_by(gauger, "day", "--where", "user=user2") == {"2026-01-31": 1, "2026-02-01": 24, "2026-02-02": 1}
    load(gauger, "sacct", dump())
    assert hours_by(gauger) == DUMP_HOURS


def test_a_jobs_name_cannot_write_a_row_of_sacct(gauger):
    forged = "x\n99|99||user3|||||COMPLETED|1769817600|1769817600|1769821200|3600||n1|gres/gpu=8|y"
    install_sacct(gauger, [{**RECORDS[0], "JobName": forged}])
    run_sacct(gauger)
    assert hours_by(gauger) == {"user1": 5}


def test_a_sacct_that_fails_or_is_missing_imports_nothing(gauger):
    install_sacct(gauger, RECORDS, failure="sacct: error: Problem talking to the database: Connection refused")
    assert "Problem talking to the database" in run_sacct(gauger, status=1).stderr
    careless_parent = ["/usr/bin/env", "--ignore-signal=CHLD"]
    assert "Problem talking to the database" in run_sacct(gauger, status=1, prefix=careless_parent).stderr
    (gauger.home / "sacct").unlink()
    assert "sacct is not on PATH" in run_sacct(gauger, status=1).stderr
    assert not gauger.ledger.exists()


def test_a_later_dump_ends_a_running_job_and_an_older_one_does_not_undo_that(gauger):
    running = dump(records=[{**RECORDS[0], "State": "RUNNING", "End": "Unknown", "Elapsed": "01:00:00"}])
    load(gauger, "sacct", running)
    assert hours_by(gauger, "state") == {"RUNNING": 2}
    assert "1 new, 1 updated" in load(gauger, "sacct", dump()).stdout
    assert "1 known from a newer dump" in load(gauger, "sacct", running).stdout
    assert hours_by(gauger, "state") == {"COMPLETED": 5, "CANCELLED": 26}


def test_each_attempt_of_a_requeued_job_is_billed(gauger):
    times = {"Submit": "2026-01-31T10:30:00", "Start": "2026-01-31T11:00:00", "End": "2026-01-31T12:00:00"}
    attempts = [{**RECORDS[0], "State": "REQUEUED"}, {**RECORDS[0], **times, "Elapsed": "01:00:00"}]
    load(gauger, "sacct", dump(records=attempts))
    assert hours_by(gauger, "job") == {"7": 7}
    assert sorted(hours_by(gauger, "run").values()) == [2, 5]


def test_three_tasks_running_and_three_waiting_are_billed_three_gpus(gauger):
    running = "train,{},Running,2026-01-31T07:00:00,2026-01-31T08:00:00,2026-01-31T09:00:00,1\n"
    waiting = "train,{},Pending,2026-01-31T07:00:00,,2026-01-31T09:00:00,1\n"
    rows = "".join(row.format(f"task-{number}") for number, row in enumerate([running, waiting] * 3))
    result = load(gauger, "csv", "job,pod,state,submit,start,end,gpus\n" + rows)
    assert "3 rows that never started" in result.stdout
    assert hours_by(gauger, "job") == {"train": 3}


def test_three_array_tasks_running_and_three_waiting_are_billed_three_gpus(gauger):
    rows = [f"5_{task}|RUNNING|2026-01-31T08:00:00|01:00:00|gres/gpu=1|gres/gpu=1\n" for task in range(3)]
    rows.append("5_[3-5]|PENDING|Unknown|00:00:00|gres/gpu=1|\n")
    load(gauger, "sacct", "JobID|State|Start|Elapsed|ReqTRES|AllocTRES\n" + "".join(rows))
    assert hours_by(gauger, "state") == {"RUNNING": 3}


def test_map_names_the_columns(gauger):
    table = "Owner,began,Wall time (min),cards,part,type\nuser1,1769846400,90,4,250,t4\n"
    assert "add --map start=COLUMN" in load(gauger, "csv", table, status=1).stderr
    assert "'cards' is no field" in load(gauger, "csv", table, "--map", "cards=gpus", status=2).stderr
    fields = ("user=owner,start=began,duration=Wall time (min)", "gpus=cards,milli=part,model=type")
    load(gauger, "csv", table, "--map", fields[0], "--map", fields[1])
    assert hours_by(gauger, "model", "--where", "user=user1") == {"t4": 1.5}


@pytest.mark.parametrize(("kind", "text", "hours"), [("sacct", dump(), 31), ("csv", TABLE, 17)])
def test_cluster_keeps_equal_ids_apart(gauger, kind, text, hours):
    for cluster in ("north", "south", "north"):
        load(gauger, kind, text, "--cluster", cluster)
    assert hours_by(gauger, "cluster") == {"north": hours, "south": hours}


@pytest.mark.parametrize(
    ("kind", "text", "hours", "slip"),
    [
        ("sacct", dump(), DUMP_HOURS, ("--timezone", "America/Denver")),
        ("csv", TABLE, TABLE_HOURS, ("--timezone", "Asia/Tokyo")),
        ("csv", TABLE, TABLE_HOURS, ("--map", "user=")),
        ("csv", TABLE, TABLE_HOURS, ("--map", "gpus=job")),
        ("csv", TABLE, TABLE_HOURS, ()),
    ],
    ids=["sacct's zone", "zone", "no user", "wrong column", "no cluster"],
)
def test_the_same_file_with_other_options_replaces_its_earlier_reading(gauger, kind, text, hours, slip):
    load(gauger, "csv", "user,start,duration,gpus\nother,2026-01-31,3600,1\n")
    load(gauger, kind, text, *slip)
    assert "Taken out: 2 runs" in gauger.import_(kind, "-", "--cluster", "north", input=text).stdout
    assert "2 known already" in load(gauger, kind, text, "--cluster", "north").stdout
    assert hours_by(gauger) == {**hours, "other": 1}
    assert hours_by(gauger, "cluster", "--to", "2026-01-31T09:00:00Z", "--where", "user=user1") == {"north": 2}


def test_each_of_a_jobs_many_attempts_is_known_again(gauger):
    starts = range(1769817600, 1769817600 + 20_000 * 60, 60)
    attempts = "".join(f"7|{start}|{start}|{start + 36}|gres/gpu=1\n" for start in starts)
    load(gauger, "sacct", "JobID|Submit|Start|End|AllocTRES\n" + attempts)
    assert "20000 known already" in load(gauger, "sacct", "JobID|Eligible|Start|End|AllocTRES\n" + attempts).stdout
    assert hours_by(gauger, "job") == {"7": 200}


def test_timezone_is_for_times_without_an_offset(gauger):
    rows = "local,2026-03-29 01:00,2026-03-29 04:00,1\nutc,2026-03-29T01:00Z,2026-03-29T04:00Z,1\n"
    load(gauger, "csv", "user,start,end,gpus\n" + rows, "--timezone", "Europe/Oslo")
    assert hours_by(gauger) == {"local": 2, "utc": 3}
    assert hours_by(gauger, "user", "--to", "2026-03-29T01:00:00Z") == {"local": 1}


def test_a_date_that_reads_two_ways_needs_its_order(gauger):
    table = "start,duration,gpus\n01/02/2026,3600,1\n"
    assert "--date-order" in load(gauger, "csv", table, status=1).stderr
    load(gauger, "csv", table, "--date-order", "dmy")
    assert hours_by(gauger, "day") == {"2026-02-01": 1}


def test_a_dry_run_tells_the_hours_and_writes_nothing(gauger):
    outcome = json.loads(load(gauger, "sacct", dump(), "--dry-run", "--json").stdout)
    assert (outcome["dry_run"], outcome["rows"], outcome["claimed_hours"], outcome["added"]) == (True, 6, 31, None)
    assert outcome["passed_over"] == ["2 steps", "1 job that never started", "1 job with no GPUs"]
    assert not gauger.ledger.exists()


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("csv", TABLE + "3,user3,soon,2026-01-14,1\n", "4: column start: 'soon' is not a time"),
        ("csv", TABLE + "\n3,user3,2026-01-15,2026-01-14,1\n", "5: column end: '2026-01-14' is before the start"),
        ("csv", TABLE + "3,user3,2026-01-13,2026-01-14,-1\n", "4: column gpus: '-1' is negative"),
        ("csv", TABLE + "3,user3,2026-01", "4: column end: missing"),
        ("sacct", dump().replace("gres/gpu=1", "gres/gpu=x"), "5: column AllocTRES: the count in 'gres/gpu=x'"),
        ("sacct", dump().replace("1-02:00:00", "1-02:99:00"), "5: column Elapsed: '1-02:99:00' is not a duration"),
    ],
    ids=["time", "order", "count", "cut off", "resources", "elapsed"],
)
def test_a_bad_row_is_named_and_nothing_changes(gauger, kind, text, message):
    load(gauger, "csv", "start,duration,gpus\n2026-01-01,60,1\n")
    before = gauger.ledger.read_bytes()
    result = load(gauger, kind, text, status=1)
    assert result.stderr.startswith(f"gauger: {gauger.home}/in.txt:{message}")
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert gauger.ledger.read_bytes() == before


def long_table(jobs, seconds):
    rows = (f"{job},{job},{1769817600 + job},{seconds},1\n" for job in range(jobs))
    return "run,job,start,duration,gpus\n" + "".join(rows)


def start_import(gauger, source, **popen):
    command = [PROGRAM, "import", "csv", source, "--ledger", gauger.ledger]
    return subprocess.Popen(command, env=gauger.environment, stdout=subprocess.DEVNULL, **popen)


def stored_rows(gauger):
    with closing(sqlite3.connect(gauger.ledger)) as ledger:
        return ledger.execute("SELECT COALESCE(MAX(id), 0) FROM claims").fetchone()[0]


def test_an_import_killed_while_it_stores_changes_nothing(gauger):
    load(gauger, "csv", long_table(1_000, 1800))
    before = gauger.report("--by", "job")
    later = gauger.write("later.csv", long_table(400_000, 3600))
    with start_import(gauger, later) as process:
        wait_for(lambda: stored_rows(gauger) > 1_000, "the first rows to be staged")
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert gauger.report("--by", "job") == before
    load(gauger, "csv", long_table(2_000, 3600))
    assert gauger.report()["total"]["allocated_hours"] == 2_000


def test_an_import_that_fills_the_disk_changes_nothing(gauger):
    load(gauger, "csv", TABLE)
    result = load(gauger, "csv", long_table(50_000, 3600), status=1, prefix=("prlimit", f"--fsize={1 << 20}"))
    assert "disk" in result.stderr and "what it holds is safe" in result.stderr
    assert hours_by(gauger) == TABLE_HOURS


def test_a_long_import_shows_its_progress_and_a_short_one_does_not(gauger):
    log = gauger.home / "progress.log"
    with log.open("w") as messages, start_import(gauger, "-", stdin=subprocess.PIPE, stderr=messages) as process:
        process.stdin.write(b"start,duration,gpus\n")
        wait_for(lambda: process.stdin.write(b"1769817600,60,1\n" * 1_000) and log.read_text(), "progress")
    assert process.returncode == 0
    assert re.match(r"gauger: read [\d,]+ rows\n", log.read_text())
    assert load(gauger, "sacct", dump()).stderr == ""


HOSTILE = ["'); DROP TABLE claims; --", "=1+1", "@SUM(A1)", "\x1b[2J\x07", 'a,"b"\nc', "{} %s %n", "\u202eabc", "<b>é"]


def test_hostile_names_stay_text(gauger):
    table = io.StringIO()
    csv.writer(table).writerows([("user", "start", "duration", "gpus"), *((n, "2026-01-31", 3600, 1) for n in HOSTILE)])
    load(gauger, "csv", table.getvalue())
    assert hours_by(gauger) == dict.fromkeys(HOSTILE, 1)
    for name in HOSTILE:
        assert hours_by(gauger, "user", "--where", f"user={name}") == {name: 1}

    text = gauger.run("report", "--ledger", gauger.ledger).stdout
    assert all(line.isprintable() for line in text.split("\n"))
    for shown in (r"\x1b[2J\x07", r'a,"b"\x0ac', r"\u202eabc", "{} %s %n"):
        assert shown in text

    sheet = gauger.run("report", "--ledger", gauger.ledger, "--format", "csv").stdout
    users = [row["user"] for row in csv.DictReader(io.StringIO(sheet))]
    assert len(users) == len(HOSTILE)
    assert {"'=1+1", "'@SUM(A1)", r"\x1b[2J\x07", 'a,"b"\nc'} <= set(users)
