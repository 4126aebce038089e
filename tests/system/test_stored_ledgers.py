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


@pytest.fixture
def old(gauger):
    with contextlib.closing(sqlite3.connect(gauger.ledger)) as database:
        database.executescript((STORED / "format-1.sql").read_text())
    return gauger


def assert_whole(gauger):
    assert gauger.report("--by", "run,device") == json.loads((STORED / "format-1-report.json").read_text())
    card = json.loads((STORED / "format-1-job.json").read_text())
    assert gauger.json("job", "7", "--ledger", gauger.ledger) == card
    [stored] = card["processes"]
    node = scenario(gauger, devices=[{"uuid": "GPU-a"}])
    told = gauger.run("process", stored["pid"], "--simulate", node, "--ledger", gauger.ledger).stdout
    assert stored["name"] in told
    assert str(stored["peak_memory_bytes"]) in told


def test_format_1_is_read_as_it_is(old):
    assert_whole(old)
    assert rows(old, "SELECT format FROM ledger") == [(1,)]


def test_format_1_is_migrated_whole(old):
    events = "SELECT milliseconds, node, kind, device_uuid, message FROM events ORDER BY 1"
    before = rows(old, events)
    assert len(before) == 2
    old.agent("--simulate", scenario(old, devices=[])).stop()
    assert rows(old, "SELECT format FROM ledger") != [(1,)]
    assert rows(old, events) == before
    assert_whole(old)


def test_it_is_not_migrated_under_an_older_agent(old):
    with Path(f"{old.ledger}.agent-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        table = old.write("jobs.csv", "job,user,start,end,gpus\n2,speech,1767225600,1767229200,1\n")
        assert "stop it first" in old.import_("csv", table, status=1).stderr
    assert rows(old, "SELECT format FROM ledger") == [(1,)]
