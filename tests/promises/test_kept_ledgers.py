"""Every stored ledger opens whole, with the answers that its release gave, and takes more books afterwards."""

import fcntl
import itertools
import json
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest
from asking import fetch, run
from ledgers import (
    FILES,
    LEDGERS,
    assert_answers,
    assert_reads_whole,
    assert_serves_whole,
    format_of,
    import_words,
    newest_format,
    succeed,
)
from pins import RELEASES, differences, read
from scene import SHIPMENTS, SNAPSHOTS, move_in, ship, start_hub
from support import serve, wait_for

COLUMNS = ("allocated", "used", "gang_wait", "no_process", "underused", "unmeasured", "burst")
NEW_NODE = {"node": "later", "devices": [{"name": "a"}], "jobs": [{"id": 98, "user": "latecomer", "devices": ["a"]}]}


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request):
    return "empty.db" if request.param == "sqlite" else request.getfixturevalue("postgres").database()


def start_agent(gauger, ledger, scenario, *more):
    file = gauger.write("later.yaml", json.dumps(scenario))
    return serve(gauger, "agent", "--ledger", ledger, "--listen", "127.0.0.1:0", "--simulate", file, *more)


def hours_of(gauger, ledger):
    """With the adjustments, so that it makes no difference which months are closed."""
    report = succeed(gauger, "report", "--ledger", ledger, "--json", "--by", "run,device").json()
    hours = Counter()
    for row, column in itertools.product(report["rows"] + report["adjustments"], COLUMNS):
        hours[row["run"], row["device"], column] += row[f"{column}_hours"] or 0
    return dict(hours)


def shipped_part(stored):
    """The card of the job that an agent recorded."""
    ((question, card),) = (one for one in stored.answers.items() if one[0].startswith("gauger job 7 "))
    return {question: {part: card[part] for part in ("runs", "devices", "processes")}}


@pytest.mark.parametrize("stored", LEDGERS, ids=str)
def test_it_is_read_as_it_is_then_migrated_and_written_to(gauger, request, stored):
    ledger = stored.restore(gauger, request)
    before = format_of(ledger)
    assert_reads_whole(gauger, stored, ledger)
    assert format_of(ledger) == before

    hours = hours_of(gauger, ledger)
    succeed(gauger, *import_words(gauger, ledger))
    assert format_of(ledger) == newest_format(gauger)
    assert_serves_whole(gauger, stored, ledger)

    # On a machine whose clock is behind the ledger's end, an agent waits for that before it books.
    end = succeed(gauger, "report", "--ledger", ledger, "--json").json()["to"]
    books_at_once = datetime.fromisoformat(end).timestamp() < time.time()
    agent = start_agent(gauger, ledger, NEW_NODE, "--interval", "100ms")
    if books_at_once:
        wait_for(lambda: fetch(agent.port, "GET", "/api/v1/job?id=98").status == 200, "its books", timeout=120)
    assert agent.stop() == 0
    now = hours_of(gauger, ledger)
    *watched, imported = sorted(one for key, one in now.items() if key not in hours and key[2] == "allocated")
    assert (imported, [0 < one < 1 for one in watched]) == (1, [True] * books_at_once)
    assert {key: now.get(key) for key in hours} == pytest.approx(hours)


@pytest.mark.parametrize("stored", LEDGERS, ids=str)
def test_it_moves_whole_to_the_other_store(gauger, request, postgres, stored):
    ledger = stored.restore(gauger, request)
    copy = postgres.database() if stored.is_file else str(gauger.home / "copy.db")
    succeed(gauger, "ledger", "backup", copy, "--ledger", ledger)
    assert format_of(copy) == format_of(ledger)
    assert_reads_whole(gauger, stored, copy)


@pytest.mark.parametrize("stored", FILES, ids=str)
def test_it_is_merged_whole_and_once(gauger, request, stored, empty):
    ledger = stored.restore(gauger, request)
    before = Path(ledger).read_bytes()
    hours = hours_of(gauger, ledger)
    for _ in range(2):
        succeed(gauger, "ledger", "merge", ledger, "--ledger", empty)
        assert hours_of(gauger, empty) == pytest.approx(hours)
    assert_answers(gauger, shipped_part(stored), ledger=empty)
    assert Path(ledger).read_bytes() == before


@pytest.mark.parametrize("stored", [one for one in FILES if one.dump.name.startswith("agent")], ids=str)
def test_an_upgraded_agent_ships_it_whole_and_a_merge_doubles_nothing(gauger, request, stored):
    ledger = stored.restore(gauger, request)
    hub = start_hub(gauger, "hub.db")
    to_hub = ("--hub", f"http://127.0.0.1:{hub.port}", "--ship-token-file", "ship-token")
    assert start_agent(gauger, ledger, {"node": "later", "devices": []}, *to_hub).stop() == 0
    ((question, card),) = shipped_part(stored).items()
    shipped = succeed(gauger, "job", "7", "--ledger", "hub.db", "--json").json()
    assert differences(card["processes"], shipped["processes"]) == []
    succeed(gauger, "ledger", "merge", stored.restore(gauger, request, "old.db"), "--ledger", "hub.db")
    assert_answers(gauger, {question: card}, ledger="hub.db")


def test_a_file_is_not_migrated_under_an_older_agent(gauger, request):
    ledger = min((stored.restore(gauger, request, f"{place}.db") for place, stored in enumerate(FILES)), key=format_of)
    before = format_of(ledger)
    # Every release's agent holds this lock.
    with Path(f"{ledger}.agent-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert run(gauger, ["gauger", *import_words(gauger, ledger)]).status == 1
    assert format_of(ledger) == before < newest_format(gauger)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_hub_takes_what_an_older_agent_ships(gauger, release, empty):
    move_in(gauger, release)
    hub, shipped = start_hub(gauger, empty), read(release / "recorded/shipped.json")
    for one in shipped["shipments"]:
        assert differences(one["receipt"], ship(hub.port, SHIPMENTS, one["shipment"])) == []
    # It would otherwise fall silent on a slow machine.
    ship(hub.port, SNAPSHOTS, shipped["snapshot"] | {"snapshot_interval_seconds": 3600})
    assert_answers(gauger, shipped["answers"], ledger=empty, hub=hub.port)
