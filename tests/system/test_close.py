"""A closed month's bill never changes; what comes later is an adjustment in the next one."""

import csv
import io
import os

import pytest
from harness import PROGRAM
from test_sample_process import as_a_user

HEADER = "job,user,start,end,gpus\n"
JANUARY = "1,u1,2026-01-10T00:00:00Z,2026-01-10T10:00:00Z,2\n2,u2,2026-01-31T20:00:00Z,2026-02-01T06:00:00Z,1\n"
LATE = "3,u3,2026-01-20T00:00:00Z,2026-01-20T05:00:00Z,1\n"


def set_price(gauger, per_hour, currency="EUR"):
    gauger.write("gauger.yaml", f"currency: {currency}\nprices: [{{per_hour: {per_hour}}}]\n")


def add(gauger, rows):
    gauger.import_("csv", gauger.write("rows.csv", HEADER + rows))


def close(gauger, month, *more, status=0):
    return gauger.run("ledger", "close", month, "--ledger", gauger.ledger, *more, status=status)


def adjustments(gauger, *window):
    rows = gauger.report(*window)["adjustments"]
    return sorted((row["for_month"], row["user"], row["allocated_hours"], row["cost"]) for row in rows)


@pytest.fixture
def books(gauger, store):
    set_price(gauger, 2)
    add(gauger, JANUARY)
    return gauger


@pytest.mark.usefixtures("store")
def test_late_rows_and_a_corrected_price_are_billed_in_the_next_month(gauger):
    set_price(gauger, 2)
    add(gauger, JANUARY)
    assert "2026-01 is closed" in close(gauger, "2026-01").stderr
    january = gauger.report("--month", "2026-01", "--by", "run")
    assert (january["total"]["cost"], january["closed_months"], january["adjustments"]) == (48, ["2026-01"], [])

    add(gauger, LATE)
    set_price(gauger, 1.5)
    assert gauger.report("--month", "2026-01", "--by", "run") == january
    expected = [("2026-01", "u1", 0, -10), ("2026-01", "u2", 0, -2), ("2026-01", "u3", 5, 7.5)]
    assert adjustments(gauger, "--month", "2026-02") == expected
    assert adjustments(gauger, "--month", "2026-02", "--where", "user=u3") == expected[2:]
    assert adjustments(gauger, "--month", "2026-03") == []
    february = gauger.report("--month", "2026-02")
    assert (february["total"]["cost"], february["amount_due"]) == (9, 4.5)
    assert gauger.report()["amount_due"] == (20 + 10 + 5) * 1.5

    close(gauger, "2026-02")
    set_price(gauger, 2.5)
    assert gauger.report("--month", "2026-02") == february | {"closed_months": ["2026-02"]}
    assert gauger.report("--month", "2026-03")["amount_due"] == 35


def test_adjustments_are_in_the_text_and_the_csv(books):
    close(books, "2026-01")
    set_price(books, 1.5)
    question = ("report", "--ledger", books.ledger, "--month", "2026-02")
    text = books.run(*question).stdout
    assert ["2026-01", "u1", "0.00", "-10.00"] in [line.split() for line in text.splitlines()]
    assert "Amount due, with the adjustments: -3.00 EUR." in text
    rows = list(csv.DictReader(io.StringIO(books.run(*question, "--format", "csv").stdout)))
    assert sorted((row["for_month"], float(row["cost"])) for row in rows) == [
        ("", 9),
        ("2026-01", -10),
        ("2026-01", -2),
    ]


def test_a_reader_without_prices_sees_the_bill_and_no_refund(books):
    close(books, "2026-01")
    add(books, LATE)
    books.write("gauger.yaml", "")
    january = books.report("--month", "2026-01")
    assert (january["currency"], january["total"]["cost"]) == ("EUR", 48)
    assert adjustments(books, "--month", "2026-02") == [("2026-01", "u3", 5, None)]
    assert "none are set now" in close(books, "2026-02", status=1).stderr


def test_two_currencies_are_never_added(books):
    close(books, "2026-01")
    set_price(books, 3, "USD")
    assert books.report("--month", "2026-01")["currency"] == "EUR"
    assert adjustments(books, "--month", "2026-02") == []
    assert "ask for each month by itself" in books.run("report", "--ledger", books.ledger, status=2).stderr


def test_a_dry_run_and_a_second_closing_change_nothing(books):
    assert "48.00" in close(books, "2026-01", "--dry-run").stdout
    assert books.report()["closed_months"] == []
    close(books, "2026-01")
    add(books, LATE)
    assert "closed already" in close(books, "2026-01").stderr
    assert books.report("--month", "2026-01")["total"]["cost"] == 48


def test_the_closing_is_in_the_file_itself_when_the_command_ends(gauger):
    add(gauger, JANUARY)
    close(gauger, "2026-01")
    gauger.ledger = gauger.write("copy.db", gauger.ledger.read_bytes())
    assert gauger.report()["closed_months"] == ["2026-01"]


def test_what_cannot_be_closed_says_why(books):
    assert "does not end until" in close(books, "2199-01", status=1).stderr
    assert "write it like 2026-01" in close(books, "January", status=2).stderr
    close(books, "2026-01")
    assert "close the month that begins then first" in close(books, "2026-03", status=1).stderr
    assert "another time zone" in close(books, "2026-02", "--timezone", "Europe/Oslo", status=2).stderr
    assert "no ledger" in books.run("ledger", "close", "2026-01", "--ledger", books.home / "x.db", status=1).stderr
    assert books.report()["closed_months"] == ["2026-01"]


def test_a_month_before_the_books_begin_is_refused(books):
    assert "the books begin at 2026-01-10" in close(books, "2016-01", status=1).stderr
    close(books, "2026-01")
    assert "closed already" in close(books, "2026-01", "--dry-run").stderr


def test_months_are_closed_and_billed_in_one_zone(books):
    close(books, "2026-03")
    assert "another time zone" in close(books, "2026-01", "--timezone", "Europe/Oslo", status=2).stderr
    for month in ("2026-02", "2026-03", "2026-04"):
        question = ("report", "--ledger", books.ledger, "--month", month, "--timezone", "Europe/Oslo")
        assert "2026-03 was closed from 2026-03-01T01:00:00+01:00" in books.run(*question, status=2).stderr
    assert books.report("--month", "2026-01", "--timezone", "Europe/Oslo")["total"]["allocated_hours"] == 23


def test_a_currency_that_is_named_later_is_the_same_one(books):
    books.write("gauger.yaml", "prices: [{per_hour: 2}]\n")
    close(books, "2026-01")
    set_price(books, 2)
    add(books, LATE)
    assert adjustments(books, "--month", "2026-02") == [("2026-01", "u3", 5, 10)]
    whole = books.report()
    assert (whole["currency"], whole["amount_due"]) == ("EUR", 70)


def test_beside_a_hubs_books_nothing_is_closed_or_sent_by_default(gauger):
    options = {"prefix": as_a_user(gauger)}
    hub = gauger.serve((*options["prefix"], PROGRAM, "hub", "--listen", "127.0.0.1:0"))
    assert "the books are in " + str(gauger.home / ".local/share/gauger/hub.db") in hub.log
    assert "hub.db" in gauger.run("import", "csv", gauger.write("rows.csv", HEADER + JANUARY), **options).stderr
    gauger.environment["GAUGER_WEBHOOK_URL"] = f"http://127.0.0.1:{hub.port}/"
    for command in ("ledger close 2026-01", "report --last week --send"):
        assert "say which are meant" in gauger.run(*command.split(), status=2, **options).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="two users need root")
def test_a_user_is_told_when_another_users_agent_answers_in_place_of_their_books(gauger):
    options = {"prefix": as_a_user(gauger)}
    gauger.agent("--simulate", "demo", "--listen", f"unix:{gauger.environment['GAUGER_SOCKET']}")
    assert gauger.run("report", **options).stderr == ""
    gauger.run("import", "csv", gauger.write("rows.csv", HEADER + JANUARY), **options)
    assert "add --embedded" in gauger.run("report", "--month", "2026-01", **options).stderr
    own = gauger.run("report", "--month", "2026-01", "--embedded", **options)
    assert "u1" in own.stdout and own.stderr == ""
