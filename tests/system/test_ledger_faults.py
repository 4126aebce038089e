"""A ledger that is full, locked, damaged, newer or taken gets a clear error, and nothing is lost."""

import contextlib
import resource
import sqlite3

import pytest
from harness import wait_for
from scenarios import A100, booked, job, scenario, seconds, series

ROW = "job,user,start,end,gpus\n1,u1,2026-01-01T00:00:00Z,2026-01-01T02:00:00Z,2\n"


@pytest.fixture
def file(gauger):
    return scenario(gauger, devices=[A100], jobs=[job(1, "u1", [0], load=1)])


def refusal(gauger, *arguments, **options):
    return gauger.run(*arguments, "--ledger", gauger.ledger, status=1, **options).stderr.splitlines()[-1]


def every_command(gauger, file):
    agent = ("agent", "--simulate", file, "--listen", "127.0.0.1:0")
    return [("report",), ("job", "1"), ("import", "csv", gauger.write("row.csv", ROW)), agent, ("doctor",)]


@contextlib.contextmanager
def full_disk(agent, _):
    before = resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (1, before[1]))
    yield "is full"
    with contextlib.suppress(ProcessLookupError):
        resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def lock(_, ledger):
    with contextlib.closing(sqlite3.connect(ledger, timeout=30)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield "is locked by another program"


@contextlib.contextmanager
def move(_, ledger):
    aside = ledger.rename(ledger.with_name("aside"))
    yield "was moved or deleted"
    aside.rename(ledger)


@pytest.mark.parametrize("trouble", [full_disk, lock, move])
def test_the_agent_keeps_its_books_until_the_ledger_takes_them(gauger, file, trouble):
    agent = gauger.agent("--simulate", file, "--interval", "500ms")
    wait_for(lambda: booked(agent) >= 1, "a second of books")
    with trouble(agent, gauger.ledger) as cause:
        wait_for(lambda: series(agent.get("/metrics"), "gauger_collector_up", collector="ledger") == [0], "a failure")
        assert cause in gauger.run("ps").stdout
        assert cause in gauger.run("doctor", status=1).stderr
        assert trouble is move or booked(agent) >= 1
    [counted] = series(agent.get("/metrics"), "gauger_owner_used_seconds_total")
    assert agent.stop() == 0
    assert seconds(gauger.report()["total"], "used") >= counted > 1


def test_an_agent_that_cannot_write_its_last_books_says_so(gauger, file):
    agent = gauger.agent("--simulate", file)
    with lock(agent, gauger.ledger) as cause:
        assert agent.stop() == 1
    assert "could not be written" in agent.log
    assert cause in agent.log


def test_an_import_onto_a_full_disk_changes_nothing(gauger):
    gauger.import_("csv", gauger.write("row.csv", ROW))
    before = gauger.report()
    more = gauger.write("more.csv", ROW + "".join(f"{n},u2,1767225600,1767229200,1\n" for n in range(2, 20_000)))
    room = 2 * gauger.ledger.stat().st_size
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}
    assert "is full" in refusal(gauger, "import", "csv", more, **limit)
    assert gauger.report() == before
    gauger.import_("csv", more)
    assert gauger.report()["total"]["allocated_hours"] == 4 + 19_998


def test_a_second_agent_is_refused_and_the_first_goes_on(gauger, file):
    first = gauger.agent("--simulate", file)
    assert "another agent is already writing" in refusal(gauger, "agent", "--simulate", file, "--listen", "127.0.0.1:0")
    wait_for(lambda: booked(first) >= 1, "a second of books")
    assert gauger.json("ps")["simulated"] is True


def not_a_database(ledger):
    ledger.write_text("the minutes of a meeting\n" * 500)
    return "is damaged"


def cut_short(ledger):
    ledger.write_bytes(ledger.read_bytes()[: ledger.stat().st_size // 2])
    return "is damaged"


def from_a_newer_gauger(ledger):
    with contextlib.closing(sqlite3.connect(ledger)) as database, database:
        database.execute("UPDATE ledger SET format = 999")
    return "newer gauger"


@pytest.mark.parametrize("spoil", [not_a_database, cut_short, from_a_newer_gauger])
def test_a_ledger_that_cannot_be_understood_is_left_as_it_is(gauger, file, spoil):
    gauger.import_("csv", gauger.write("row.csv", ROW))
    cause = spoil(gauger.ledger)
    before = gauger.ledger.read_bytes()
    for command in every_command(gauger, file):
        assert cause in refusal(gauger, *command), command
    assert gauger.ledger.read_bytes() == before


def test_simulated_devices_never_enter_real_books(gauger, file):
    gauger.import_("csv", gauger.write("row.csv", ROW))
    assert "holds real books" in refusal(gauger, "agent", "--simulate", file, "--listen", "127.0.0.1:0")
    assert gauger.report()["simulated"] is False


def test_a_report_makes_no_ledger(gauger):
    assert "there is no ledger" in refusal(gauger, "report")
    assert not gauger.ledger.exists()
