"""`gauger ledger backup`: one moment of a ledger that is in use, from either store to either."""

import contextlib
import resource
import sqlite3
import stat

from harness import wait_for
from scenarios import A100, booked, job, scenario, seconds
from test_close import JANUARY, LATE, add, close, set_price


def back_up(gauger, target, *more, **options):
    return gauger.run("ledger", "backup", target, "--ledger", gauger.ledger, *more, **options)


def refusal(gauger, target, *more, **options):
    said = back_up(gauger, target, *more, status=1, **options).stderr
    assert said.count("\n") == 1, said
    assert not list(gauger.home.glob("*.draft-*"))
    return said


def report_of(gauger, ledger, by="run,device"):
    return gauger.json("report", "--ledger", ledger, "--by", by)


def ask(file, query):
    with contextlib.closing(sqlite3.connect(file)) as database:
        return database.execute(query).fetchall()


def test_copies_made_while_an_agent_writes_are_whole_and_it_can_go_on_from_one(gauger, store):
    node = scenario(gauger, devices=[A100, A100], jobs=[job(1, "u1", [0], 0.5), job(2, "u2", [1], 1)])
    agent = gauger.agent("--simulate", node, "--interval", "100ms")
    copies = []

    def copy_beside_a_write():
        copies.append(gauger.home / f"copy-{len(copies)}.db")
        with gauger.start("ledger", "backup", copies[-1], "--ledger", store) as backup:
            # Asking for a report makes the agent write.
            while backup.poll() is None:
                booked(agent)
            assert backup.returncode == 0, backup.stderr.read()
        return seconds(report_of(gauger, copies[-1])["fleet"], "capacity") >= 4

    wait_for(lambda: booked(agent) >= 1, "a second of books")
    wait_for(copy_beside_a_write, "a copy with two seconds of books")
    assert agent.stop() == 0
    for copy in copies:
        assert ask(copy, "PRAGMA integrity_check") == [("ok",)]
        # Three tables, which only one moment of the ledger makes agree.
        used = [ask(copy, f"SELECT SUM(used) FROM {table}") for table in ("buckets", "spans", "days")]
        assert used[0] == used[1] == used[2] != [(None,)]
        saved = report_of(gauger, copy)
        then = gauger.report("--by", "run,device", "--to", saved["to"])
        assert saved["simulated"] is True
        assert saved["total"]["allocated_hours"] == then["total"]["allocated_hours"]

    gauger.ledger = copies[-1]
    before = gauger.report()["total"]["used_hours"]
    agent = gauger.agent("--simulate", node, "--interval", "100ms")
    wait_for(lambda: agent.json("/api/v1/report")["total"]["used_hours"] > before, "the books to go on")


def test_the_books_and_a_closed_month_go_to_a_file_and_on_to_a_server(gauger, store, postgres):
    set_price(gauger, 2)
    add(gauger, JANUARY + '4,"<b>\n=é",2026-01-02T00:00:00Z,2026-01-02T01:00:00Z,1\n')
    close(gauger, "2026-01")
    add(gauger, LATE)
    books = report_of(gauger, store, "run,user")
    assert (books["total"]["cost"], books["amount_due"]) == (62, 72)

    file, url = gauger.home / "copy.db", postgres.database()
    told = gauger.json("ledger", "backup", file, "--ledger", store)
    tables = [name for (name,) in ask(file, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    assert told["rows"] == sum(ask(file, f"SELECT COUNT(*) FROM {name}")[0][0] for name in tables)
    assert [path.name for path in gauger.home.glob("copy*")] == ["copy.db"]
    gauger.ledger = file
    said = back_up(gauger, url.replace("gauger@", "gauger:secret@")).stdout
    assert said == f"Copied {told['rows']} rows from {file} to {url}.\n"
    assert report_of(gauger, file, "run,user") == report_of(gauger, url, "run,user") == books
    assert "has tables already" in refusal(gauger, url, "--replace")

    gauger.ledger = url
    add(gauger, LATE + "5,u5,2026-02-02T00:00:00Z,2026-02-02T01:00:00Z,1\n")
    assert gauger.report()["amount_due"] == 74


def test_a_file_that_is_there_stays_unless_it_may_be_replaced(gauger, store):
    add(gauger, JANUARY)
    file = gauger.write("copy.db", "mine")
    assert "add --replace" in refusal(gauger, file)
    assert file.read_text() == "mine"
    back_up(gauger, file, "--replace")
    assert report_of(gauger, file) == report_of(gauger, store)

    add(gauger, LATE)
    before = file.read_bytes()
    small_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536))}
    assert f"{file} is full" in refusal(gauger, file, "--replace", **small_disk)
    assert file.read_bytes() == before
    back_up(gauger, file, "--replace")
    assert report_of(gauger, file)["total"]["allocated_hours"] == 35


def test_what_cannot_be_copied_or_written_says_why(gauger):
    assert "there is no ledger" in refusal(gauger, gauger.home / "copy.db")
    assert not list(gauger.home.glob("*.db"))
    add(gauger, JANUARY)
    (gauger.home / "link.db").symlink_to(gauger.write("other", "mine"))
    for target, cause in [
        (gauger.ledger, "is a working ledger"),
        (gauger.home, "is a folder"),
        (gauger.home / "link.db", "is not a plain file"),
        (gauger.home / "nowhere" / "copy.db", "No such file or directory"),
    ]:
        assert cause in refusal(gauger, target, "--replace")
    assert "is empty" in back_up(gauger, "", status=2).stderr
    assert gauger.report()["total"]["allocated_hours"] == 30


def test_nobody_may_read_the_copy_who_may_not_read_the_ledger(gauger):
    add(gauger, JANUARY)
    gauger.ledger.chmod(0o640)
    back_up(gauger, gauger.home / "copy.db", umask=0)
    assert stat.S_IMODE((gauger.home / "copy.db").stat().st_mode) == 0o640
