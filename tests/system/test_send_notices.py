"""`gauger findings --send`."""

import shutil
import time
from contextlib import closing

import pytest
from harness import Gauger, wait_for
from receivers import MailServer, Webhook, configure
from scenarios import A100, job, scenario

RULES = "findings: {shortest_job: 1s, least_hours: 0, never_used_after: 1s}\n"
UNSAFE = ["u3@example.net", "u4\r\nBcc: u9", "-oQ"]
SEND = ("findings", "--send")


def watch_idle_jobs(gauger):
    """u5 works, and u6's device is lost. The others hold theirs and do nothing."""
    jobs = [job(1, "u1", ["0"], name="x\r\n.\r\nBcc: u9@example.org"), job(2, "u1", ["1"]), job(3, "u2", ["2"])]
    jobs += [job(4 + i, user, [str(3 + i)]) for i, user in enumerate(UNSAFE)]
    jobs += [job(7, "u5", ["6"], load=0.9), job(8, "u6", ["7"], load=0.9)]
    gauger.write("gauger.yaml", RULES)
    play = scenario(gauger, devices=[A100] * 8, jobs=jobs, faults=[{"kind": "lost", "device": "7", "from": "2s"}])
    agent = gauger.agent("--simulate", play, "--interval", "200ms")

    def owners(kind):
        return {finding["owner"]["user"] for finding in agent.json(f"/api/v1/findings?kind={kind}")["findings"]}

    # On a slow machine the device is lost before its first reading, and its fault is then nobody's.
    wait_for(lambda: owners("never_used") >= {"u1", "u2", *UNSAFE} and owners("device_fault"), "the findings")
    agent.stop()


@pytest.fixture(scope="module")
def watched():
    with Gauger() as gauger:
        watch_idle_jobs(gauger)
        yield gauger.ledger


@pytest.fixture
def relay(gauger, watched):
    gauger.write("gauger.yaml", RULES)
    with closing(MailServer()) as server:
        configure(gauger, ledger=shutil.copy(watched, gauger.ledger), smtp_url=server.url, mail_from="ops@example.org")
        configure(gauger, notice_domain="example.org")
        yield server


def test_each_owner_gets_their_own_findings(gauger, relay):
    log = gauger.run(*SEND).stderr
    assert relay.recipients == ["u1@example.org", "u2@example.org"]
    assert log.count("that name cannot be part of an address") == len(UNSAFE)
    first, second = relay.letters
    assert first.message["Subject"] == "SIMULATED: Your GPU use: 2 things worth a look"
    assert first.message["To"] == "u1@example.org" and "Bcc" not in first.message
    assert first.message.get_content_type() == "text/plain"
    text = first.part("text/plain")
    assert text.startswith("SIMULATED") and r"Job 1 'x\x0d\x0a.\x0d\x0aBcc" in text and "Job 2" in text
    assert "Job 3" not in text and "Job 3" in second.part("text/plain")
    for finding in gauger.json("findings", "--where", "user=u1")["findings"]:
        assert finding["evidence"] in text and finding["advice"] in text


def test_addresses_by_name_come_before_the_domain(gauger, relay):
    gauger.write("gauger.yaml", RULES + "notice_addresses: {u1: off, u3@example.net: three@example.org}")
    assert "'u1': it is off" in gauger.run(*SEND).stderr
    assert relay.recipients == ["u2@example.org", "three@example.org"]
    configure(gauger, notice_domain=None)
    assert "'u2': notice_addresses has no address" in gauger.run(*SEND, "--again").stderr
    assert relay.recipients[2:] == ["three@example.org"]


def test_the_gap_is_each_owners_own(gauger, relay, store):
    configure(gauger, ledger=store)
    if isinstance(store, str):
        watch_idle_jobs(gauger)
    relay.refusals["u2@example.org"] = ["550 5.1.1 No such user"]
    assert "cannot send the notice to 'u2'" in gauger.run(*SEND, status=1).stderr
    assert "notice_gap is 6d" in gauger.run(*SEND).stderr
    gauger.run(*SEND)
    assert relay.recipients == ["u1@example.org", "u2@example.org"]

    sent = time.time()
    wait_for(lambda: time.time() > sent + 1, "the gap to pass")
    configure(gauger, notice_gap="1s")
    gauger.run(*SEND)
    assert relay.recipients[2:] == ["u1@example.org", "u2@example.org"]


def test_a_dry_run_prints_them_and_records_nothing(gauger, relay):
    shown = gauger.run(*SEND, "--dry-run").stdout
    assert "To: u1@example.org\n" in shown and "To: u2@example.org\n" in shown and not relay.asked
    gauger.run(*SEND)
    assert len(relay.letters) == 2
    assert all(letter.part("text/plain").replace("\r\n", "\n") in shown for letter in relay.letters)


def test_notices_are_off_without_addresses(gauger, relay):
    configure(gauger, notice_domain=None, mail_to="a@example.org")
    assert "set notice_domain or notice_addresses" in gauger.run(*SEND, status=1).stderr and not relay.asked


def test_a_simulated_report_says_so_everywhere(gauger, relay):
    with closing(Webhook()) as hook:
        configure(gauger, mail_to="a@example.org", alertmanager_url=hook.url, webhook_url=hook.url)
        gauger.run("report", "--send")
    (letter,) = relay.letters
    alerts, event = (post.body for post in hook.posts)
    for text in (letter.message["Subject"], letter.part("text/plain"), letter.part("text/html"), event["text"]):
        assert "SIMULATED" in text.upper()
    assert next(letter.message.iter_attachments()).get_filename().startswith("simulated")
    assert {alert["labels"]["simulated"] for alert in alerts} == {"true"}
    assert {alert["labels"]["usage"] for alert in alerts if alert["labels"].get("username") == "u5"} == {"90.00%"}
