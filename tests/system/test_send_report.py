"""`gauger report --send`: what arrives, and by which ways."""

import csv
import html.parser
import io
import shutil
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from harness import PROGRAM, ROOT, wait_for
from receivers import LOGIN, Alertmanager, MailServer, Webhook, configure, make_certificate

WEEK = ("--from", "2026-01-05", "--to", "2026-01-12")
HOSTILE = ["<script>alert(1)</script>", "=1+cmd|' /C calc'!A0", "x\r\n.\r\nBcc: u9@example.org\r\n--=_mixed--"]


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(autouse=True)
def books(gauger):
    table = io.StringIO()
    rows = [("1", "u1", "train", "FAILED", "2026-01-05 08:00", "2026-01-06 10:30", 2)]
    rows += [
        (10 + i, "u2", name, "COMPLETED", "2026-01-07 00:00", "2026-01-07 01:00", 1) for i, name in enumerate(HOSTILE)
    ]
    csv.writer(table).writerows([("job", "user", "job_name", "state", "start", "end", "gpus"), *rows])
    gauger.import_("csv", gauger.write("jobs.csv", table.getvalue()))
    configure(gauger, ledger=gauger.ledger, mail_from="gauger@example.org", send_backoff="1ms")


def send(gauger, *arguments, **options):
    return gauger.run("report", *WEEK, "--send", *arguments, **options)


def log_in(gauger, password=LOGIN[1]):
    configure(gauger, smtp_user=LOGIN[0], smtp_password_file=gauger.write("password", password + "\n"))


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_mail_is_the_report_and_names_stay_text(gauger, tls):
    with closing(MailServer(starttls=tls[1], require_starttls=True, auth_required=True)) as relay:
        configure(gauger, smtp_url=relay.url, mail_to="a@example.org, b@example.org", send_authority_file=tls[0])
        log_in(gauger)
        result = send(gauger)
    assert result.stdout == "" and "sent the report to b@example.org" in result.stderr
    assert relay.recipients == ["a@example.org", "b@example.org"]
    letter = relay.letters[0]
    assert letter.in_tls and letter.logged_in
    assert letter.raw.isascii() and max(map(len, letter.raw.split(b"\r\n"))) <= 78
    assert letter.raw.count(b"\n") == letter.raw.count(b"\r") == letter.raw.count(b"\r\n")

    message = letter.message
    assert message["Subject"] == "GPU utilisation, 2026-01-05 to 2026-01-11"
    assert message["To"] == "a@example.org, b@example.org" and "Bcc" not in message
    assert abs(message["Date"].datetime - datetime.now(UTC)) < timedelta(minutes=10)
    assert message["Message-ID"].endswith("@example.org>")
    kinds = ["multipart/mixed", "multipart/alternative", "text/plain", "text/html", "text/csv"]
    assert [part.get_content_type() for part in message.walk()] == kinds
    assert [part.get_filename() for part in message.iter_attachments()] == ["utilisation-2026-01-05.csv"]
    for kind, form in {"plain": "text", "html": "html", "csv": "csv"}.items():
        printed = gauger.run("report", *WEEK, "--summary", "--format", form).stdout
        assert letter.part(f"text/{kind}").splitlines() == printed.splitlines()

    page = Page(letter.part("text/html"))
    assert "script" not in page.tags
    for text in (letter.part("text/plain"), page.text):
        assert "53.00" in text and HOSTILE[0] in text and HOSTILE[1] in text and r"x\x0a.\x0aBcc" in text
    cells = [cell for row in csv.reader(io.StringIO(letter.part("text/csv"), newline="")) for cell in row]
    assert HOSTILE[0] in cells and "'" + HOSTILE[1] in cells and any("Bcc" in cell[1:] for cell in cells)
    assert not any(cell.startswith(("=", "Bcc")) for cell in cells)


@pytest.mark.parametrize("name", ["nørth " * 30 + "東京" * 9, "x\r\nBcc: u9@example.org", "=?utf-8?Q?=0ABcc:?="])
def test_a_name_in_the_subject_adds_no_header(gauger, name):
    with closing(MailServer()) as relay:
        configure(gauger, smtp_url=relay.url, mail_to="a@example.org")
        send(gauger, "--where", f"job_name={name}")
    (letter,) = relay.letters
    spelt = name.replace("\r\n", r"\x0d\x0a")
    assert letter.message["Subject"] == f"GPU utilisation, 2026-01-05 to 2026-01-11 (job_name={spelt})"
    assert "Bcc" not in letter.message and max(map(len, letter.raw.split(b"\r\n"))) <= 78


def test_smtps_and_its_certificate(gauger, tls):
    with closing(MailServer(smtps=tls[1], auth_require_tls=False)) as relay:
        configure(gauger, smtp_url=relay.url, mail_to="a@example.org")
        log_in(gauger)
        complaint = send(gauger, status=1).stderr
        assert "send_authority_file" in complaint and "trying again" not in complaint and not relay.logins
        configure(gauger, send_authority_file=tls[0])
        send(gauger)
    assert [(letter.in_tls, letter.logged_in) for letter in relay.letters] == [(True, True)]


def test_mail_goes_in_clear_only_by_leave_and_a_login_never(gauger):
    with closing(MailServer(auth_require_tls=False)) as relay:
        # libcurl takes this name to loopback by itself, while gauger counts it as another machine's.
        remote = f"smtp://relay.localhost:{relay.port}"
        configure(gauger, smtp_url=remote, mail_to="a@example.org")
        assert "offers no STARTTLS" in send(gauger, status=1).stderr and not relay.asked
        configure(gauger, smtp_tls="optional")
        send(gauger)
        log_in(gauger)
        for url in (remote, relay.url):
            configure(gauger, smtp_url=url)
            assert "offers no STARTTLS" in send(gauger, "--again", status=1).stderr
    assert len(relay.letters) == 1 and not relay.logins


def test_a_wrong_password_is_tried_once_and_not_shown(gauger, tls):
    with closing(MailServer(starttls=tls[1], auth_required=True)) as relay:
        configure(gauger, smtp_url=relay.url, mail_to="a@example.org,b@example.org", send_authority_file=tls[0])
        log_in(gauger, "tr0ub4dor")
        complaint = send(gauger, status=1).stderr
    assert complaint.count("check smtp_user and smtp_password_file") == 2 and "tr0ub4dor" not in complaint
    assert relay.logins == [(LOGIN[0], "tr0ub4dor")]


def test_alertmanager_groups_openpais_labels_into_one_notification(gauger):
    twins = "job,user,job_name,start,end,gpus\n" + "".join(f"{n},u3,same,2026-01-08,2026-01-09,1\n" for n in (20, 21))
    gauger.import_("csv", gauger.write("twins.csv", twins))
    with closing(Webhook()) as receiver, closing(Alertmanager(gauger, receiver)) as alertmanager:
        configure(gauger, alertmanager_url=alertmanager.url + "/", cluster="north")
        send(gauger)
        alerts = alertmanager.alerts()
        told = wait_for(lambda: receiver.posts, "Alertmanager's notification")[0].body
    assert len(alerts) == len(told["alerts"]) == 1 + 6 + 3
    shared = told["commonLabels"]
    assert abs(datetime.fromisoformat(shared["trigger_time"] + "T00:00Z") - datetime.now(UTC)) < timedelta(days=2)
    assert shared.items() >= {"alertname": "usage", "report_type": "cluster-usage", "severity": "info"}.items()
    own = [{name: value for name, value in alert["labels"].items() if name not in shared} for alert in alerts]
    assert {"cluster_usage": "N/A"} in own
    assert {"username": "u1", "resources_occupied": "53.00", "usage": "N/A"} in own
    assert {
        "job_name": "train",
        "job_id": "1",
        "resources_occupied": "53.00",
        "gpu_number": "2",
        "usage": "N/A",
        "duration": "1 day, 2:30:00",
        "start_time": "26-01-05 08:00:00",
        "status": "FAILED",
    } in own
    for alert in alerts:
        assert datetime.fromisoformat(alert["endsAt"]) - datetime.fromisoformat(alert["startsAt"]) == timedelta(
            minutes=30
        )
        assert alert["annotations"]["used_hours"] == "N/A"


def test_the_webhook_gets_json_and_its_url_is_never_shown(gauger, tls):
    path = "/services/hush1?key=hush2&x=%20"
    with closing(Webhook(tls[1])) as hook:
        configure(gauger, webhook_url_file=gauger.write("url", f"{hook.url}{path}\n"), send_authority_file=tls[0])
        configure(gauger, webhook_token_file=gauger.write("token", "hush3"))
        hook.statuses += [404, 302]
        results = [
            send(gauger, "--dry-run"),
            send(gauger, status=1),
            send(gauger, status=1),
            send(gauger),
            send(gauger),
        ]
    assert not any("hush" in result.stdout + result.stderr for result in results)
    assert b"hush" not in gauger.ledger.read_bytes()
    assert "404" in results[1].stderr and "redirects" in results[2].stderr
    assert [post.path for post in hook.posts] == [path] * 3
    assert len({post.headers["Idempotency-Key"] for post in hook.posts}) == 1
    post = hook.posts[-1]
    assert (post.headers["Authorization"], post.headers["Content-Type"]) == ("Bearer hush3", "application/json")
    assert post.body == {
        "text": "GPU utilisation, 2026-01-05 to 2026-01-11\n56.00 GPU-hours held, none of them measured.",
        "report": gauger.json("report", *WEEK, "--summary"),
    }


MAIL = {"smtp_url": "smtp://127.0.0.1:1", "mail_to": "a@example.org"}


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({}, "set mail_to with smtp_url and mail_from, or alertmanager_url, or webhook_url"),
        ({"mail_to": "a@example.org"}, "set smtp_url"),
        (MAIL | {"mail_from": None}, "set mail_from"),
        (MAIL | {"smtp_user": "u1"}, "both smtp_user and smtp_password_file"),
        (MAIL | {"smtp_url": "smtp://u1:hush@127.0.0.1:1"}, "may hold no login"),
        (MAIL | {"smtp_url": "127.0.0.1:1"}, "smtp_url is not a URL like smtp://"),
        (MAIL | {"mail_to": "a@example.org\nBcc: b@example.org"}, "is not a mail address"),
        (MAIL | {"mail_to": ",".join(f"u{i}@example.org" for i in range(101))}, "100 recipients at most"),
        ({"webhook_url": "file:///hush"}, "webhook_url is not a URL like http://"),
        ({"webhook_url": "http://127.0.0.1:1/hush\nX: y"}, "webhook_url is not a URL"),
        ({"send_attempts": 0}, "from 1 to 10"),
    ],
)
def test_wrong_settings_get_one_line(gauger, settings, complaint):
    configure(gauger, **settings)
    (line,) = send(gauger, "--dry-run", status=1).stderr.splitlines()
    assert complaint in line and "hush" not in line


def test_wrong_flags_and_a_missing_ledger(gauger):
    configure(gauger, **MAIL)
    assert "goes with --send" in gauger.run("report", "--dry-run", status=2).stderr
    assert "leave out --format" in send(gauger, "--json", status=2).stderr
    assert "run it where the ledger is" in send(gauger, "--connect", f"unix:{gauger.home}/none", status=2).stderr
    assert "there is no ledger" in send(gauger, "--ledger", gauger.home / "none.db", status=1).stderr
    assert not (gauger.home / "none.db").exists()


def test_the_timers_units_are_sound_and_their_command_sends_a_whole_week(gauger):
    units = [
        gauger.write(unit.name, unit.read_text().replace("=gauger ", f"={PROGRAM} "))
        for unit in ROOT.glob("deploy/systemd/gauger-report.*")
    ]
    (command,) = [line for unit in units for line in unit.read_text().splitlines() if line.startswith("ExecStart=")]
    with closing(Webhook()) as hook:
        configure(gauger, webhook_url=hook.url)
        gauger.run(*command.split()[1:])
    start, end = (datetime.fromisoformat(hook.posts[0].body["report"][side]) for side in ("from", "to"))
    assert (f"{start:%a %T}", end - start) == ("Mon 00:00:00", timedelta(days=7))

    # Not a skip, which would make CI install systemd.
    if shutil.which("systemd-analyze"):
        verified = subprocess.run(["systemd-analyze", "verify", "--man=no", *units], capture_output=True, text=True)
        assert verified.returncode == 0 and "gauger-report" not in verified.stderr, verified.stderr
