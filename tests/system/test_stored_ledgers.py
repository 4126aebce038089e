"""Ledgers that released versions wrote, with what those versions said of them. The files in stored/ never change."""

import contextlib
import fcntl
import json
import sqlite3
from pathlib import Path

import pytest
from scenarios import scenario

STORED = Path(__file__).parent / "stored"


def rows(gauger, query):
    with contextlib.closing(sqlite3.connect(gauger.ledger)) as database:
        return database.execute(query).fetchall()


def restore(file, number):
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.executescript((STORED / f"format-{number}.sql").read_text())
    return file


@pytest.fixture(params=[1, 2, 3])
def old(gauger, request):
    restore(gauger.ledger, request.param)
    gauger.format = request.param
    return gauger


def said_of(number, subject):
    return json.loads((STORED / f"format-{number}-{subject}.json").read_text())


def without_later_fields(answer, said):
    """A later release may add fields to an answer, and changes none."""
    if isinstance(said, list):
        return [without_later_fields(*pair) for pair in zip(answer, said, strict=True)]
    return {name: without_later_fields(answer[name], said[name]) for name in said} if isinstance(said, dict) else answer


def assert_whole(gauger):
    report, card = said_of(gauger.format, "report"), said_of(gauger.format, "job")
    assert without_later_fields(gauger.report("--by", "run,device"), report) == report
    assert without_later_fields(gauger.json("job", "7", "--ledger", gauger.ledger), card) == card
    [stored] = card["processes"]
    node = scenario(gauger, devices=[{"uuid": "GPU-a"}])
    told = gauger.run("process", stored["pid"], "--simulate", node, "--ledger", gauger.ledger).stdout
    assert stored["name"] in told
    assert str(stored["peak_memory_bytes"]) in told


def test_an_old_format_is_read_as_it_is(old):
    assert_whole(old)
    assert rows(old, "SELECT format FROM ledger") == [(old.format,)]


def test_an_old_format_is_migrated_whole(old):
    events = "SELECT milliseconds, node, kind, device_uuid, message FROM events ORDER BY 1, 3"
    before = rows(old, events)
    assert len(before) == {1: 2, 2: 4, 3: 4}[old.format]
    old.agent("--simulate", scenario(old, devices=[])).stop()
    assert rows(old, "SELECT format FROM ledger") != [(old.format,)]
    assert rows(old, events) == before
    assert_whole(old)


def test_it_is_not_migrated_under_an_older_agent(old):
    with Path(f"{old.ledger}.agent-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        table = old.write("jobs.csv", "job,user,start,end,gpus\n2,speech,1767225600,1767229200,1\n")
        assert "stop it first" in old.import_("csv", table, status=1).stderr
    assert rows(old, "SELECT format FROM ledger") == [(old.format,)]
