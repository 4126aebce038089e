"""`gauger report --send`: failures, retries and repeated runs."""

import json
import time
from contextlib import closing

import pytest
from harness import wait_for
from receivers import MailServer, Nobody, Webhook, configure

A, B, C = "a@example.org", "b@example.org", "c@example.org"
SEND = ("report", "--last", "7d", "--send")


@pytest.fixture
def relay(gauger):
    with closing(MailServer()) as server:
        configure(gauger, smtp_url=server.url, mail_from="gauger@example.org", mail_to=A, send_backoff="1ms")
        yield server


@pytest.fixture
def hook(gauger):
    with closing(Webhook()) as server:
        configure(gauger, webhook_url=server.url)
        yield server


@pytest.fixture
def books(gauger):
    now = int(time.time())
    gauger.import_("csv", gauger.write("jobs.csv", f"job,user,start,end,gpus\n1,u1,{now - 7200},{now - 3600},2\n"))
    configure(gauger, ledger=gauger.ledger)


def await_next_second():
    now = int(time.time())
    wait_for(lambda: int(time.time()) > now, "the window to move")


def failures(result):
    return [line for line in result.stderr.splitlines() if "cannot send" in line]


def test_a_later_run_serves_only_those_that_failed(gauger, store, books, relay, hook):
    configure(gauger, mail_to=f"{A},{B},{C}")
    relay.refusals[B] = ["550 5.1.1 No such user"]
    hook.statuses += [503] * 4
    first = failures(gauger.run(*SEND, status=1))
    assert len(first) == 2 and B in first[0] and "550 5.1.1 No such user" in first[0]
    assert "webhook" in first[1] and "4 attempts" in first[1] and "503" in first[1]
    assert relay.asked == [A, B, C] and relay.recipients == [A, C]

    await_next_second()
    assert f"skipped the report to {A}: sent at" in gauger.run(*SEND).stderr
    assert relay.recipients == [A, C, B] and len(hook.posts) == 5
    assert relay.letters[2].message["Subject"] == relay.letters[0].message["Subject"]
    assert hook.posts[4] == hook.posts[0]

    assert gauger.run(*SEND).stderr.count("skipped") == 4
    assert len(relay.letters) == 3 and len(hook.posts) == 5

    gauger.run(*SEND, "--again")
    assert relay.recipients[3:] == [A, B, C]
    assert relay.letters[3].message["Message-ID"] != relay.letters[0].message["Message-ID"]
    assert hook.posts[5].headers["Idempotency-Key"] != hook.posts[0].headers["Idempotency-Key"]


def test_which_reports_are_the_same(gauger, books, relay):
    def is_sent(*arguments):
        before = len(relay.letters)
        gauger.run("report", "--send", *arguments)
        return len(relay.letters) > before

    now = int(time.time())
    assert is_sent("--last", "7d", "--to", now - 13 * 3600) and is_sent("--last", "7d")
    assert is_sent("--last", "2d", "--to", now - 11 * 3600) and not is_sent("--last", "2d")
    assert is_sent("--last", "1h", "--to", now - 31 * 60) and is_sent("--last", "1h")
    assert is_sent("--last", "167h") and is_sent("--last", "7d", "--to", now - 60)
    assert is_sent("--last", "7d", "--where", "user=u1") and not is_sent("--last", "7d", "--where", "user=u1")
    assert is_sent("--month", "2026-01") and not is_sent("--from", "2026-01-01", "--to", "2026-02-01")
    assert is_sent() and not is_sent()


def test_passing_failures_are_retried_after_the_pause_asked_for(gauger, books, relay, hook):
    relay.refusals = {A: ["450 4.2.0 Greylisted"], "DATA": ["451 4.3.0 Try later"]}
    hook.statuses += [500, 429]
    log = gauger.run(*SEND).stderr
    assert relay.asked == [A] * 3 and relay.recipients == [A] and len(hook.posts) == 3
    assert "trying again in 1ms" in log and "trying again in 1s" in log


def test_a_refused_message_is_not_retried_until_the_next_run(gauger, books, relay):
    relay.refusals["DATA"] = ["552 5.3.4 Too large"]
    assert "552 5.3.4 Too large" in gauger.run(*SEND, status=1).stderr and relay.asked == [A]
    gauger.run(*SEND)
    assert relay.recipients == [A]


def test_servers_that_are_down_do_not_keep_it_from_the_others(gauger, books, relay, hook):
    with closing(Nobody()) as nobody:
        configure(gauger, smtp_url=f"smtp://{nobody.place}", alertmanager_url=f"http://u1:hush@{nobody.place}")
        result = gauger.run(*SEND, status=1)
    assert [f"cannot connect to {nobody.place}" in line for line in failures(result)] == [True, True]
    assert [line.split()[-1] for line in result.stderr.splitlines() if "trying again" in line] == ["1ms", "2ms", "4ms"]
    assert len(hook.posts) == 1 and "hush" not in result.stderr


def test_a_dry_run_shows_it_and_changes_nothing(gauger, store, books, relay, hook):
    result = gauger.run(*SEND, "--dry-run")
    mail, _, event = result.stdout.partition("\n{")
    assert mail.startswith(f"To: {A}\nSubject: GPU utilisation") and "2.00" in mail
    assert "2.00 GPU-hours" in json.loads("{" + event)["text"]
    assert result.stderr.count("would send") == 2 and not relay.asked and not hook.posts
    gauger.run(*SEND)
    assert relay.recipients == [A]
    assert gauger.run(*SEND, "--dry-run").stdout == ""


def test_two_runs_at_once_take_turns(gauger, store, books, relay):
    relay.pause_at = A
    with gauger.start(*SEND) as first:
        assert relay.paused.wait(60)
        with gauger.start(*SEND) as second:
            assert "another run is sending" in second.stderr.readline()
            relay.resume.set()
            assert (first.wait(60), second.wait(60)) == (0, 0)
            assert "skipped" in second.stderr.read()
    assert relay.recipients == [A]


def test_a_kill_before_the_mail_is_handed_over_loses_nothing(gauger, store, books, relay):
    configure(gauger, mail_to=f"{A},{B}")
    relay.pause_at = B
    with gauger.start(*SEND):
        assert relay.paused.wait(60)
    relay.resume.set()
    gauger.run(*SEND)
    assert relay.recipients == [A, B]


def test_a_kill_after_it_is_handed_over_doubles_nothing(gauger, store, books, relay):
    configure(gauger, mail_to=f"{A},{B}")
    relay.pause_at = "DATA"
    with gauger.start(*SEND):
        assert relay.paused.wait(60)
    relay.resume.set()
    assert f"no confirmation of the report to {A}" in gauger.run(*SEND, status=1).stderr
    assert relay.recipients == [A, B]


def test_a_mail_without_an_answer_is_not_sent_twice(gauger, books, relay):
    configure(gauger, send_timeout="2s", send_attempts=10)
    relay.pause_at = "DATA"
    for _ in range(2):
        assert "it may have arrived" in gauger.run(*SEND, status=1).stderr
    assert relay.recipients == [A]
