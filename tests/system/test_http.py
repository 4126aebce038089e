"""The agent's HTTP: who may ask, TLS, limits, and answers that equal the commands'."""

import contextlib
import http.client
import json
import os
import re
import resource
import socket
import ssl
import subprocess
import time
import urllib.parse
from pathlib import Path

import pytest
from harness import wait_for

TOKEN = "k3y-0f-th3-b00ks"
OPEN = ("/metrics", "/healthz")
GUARDED = ("/api/v1/ps", "/api/v1/report", "/api/v1/job?id=7")
NODE = {
    "devices": [{"name": "gpu"}],
    "jobs": [{"id": 7, "user": "r&d =+%é", "devices": ["gpu"], "processes": [{"memory": "1GiB", "load": 0.5}]}],
}
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture
def start(gauger):
    scenario = gauger.write("scenario.yaml", json.dumps(NODE))
    return lambda *arguments, **options: gauger.agent("--simulate", scenario, *arguments, **options)


@pytest.fixture
def token_file(gauger):
    return gauger.write("token", TOKEN + "\n")


@pytest.fixture
def certificate(gauger):
    path, key = gauger.home / "agent.crt", gauger.home / "agent.key"
    request = "openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=agent -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", path, "-keyout", key], check=True, capture_output=True)
    return path, key


def statuses(agent, paths, authorization=None):
    headers = {"Authorization": authorization} if authorization else {}
    return {agent.request(path, headers)[0] for path in paths}


def await_books(gauger):
    """Asks by the Unix socket, which is open whatever the token."""
    wait_for(lambda: gauger.json("report")["total"]["allocated_hours"], "the first booked second")


def connect(agent):
    return socket.create_connection(("127.0.0.1", agent.port), timeout=20)


def answer_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


def test_loopback_without_a_token_is_open(gauger, start):
    agent = start()
    await_books(gauger)
    assert statuses(agent, OPEN + GUARDED) == {200}


def test_another_address_without_a_token_serves_only_metrics_and_health(gauger, start):
    agent = start(listen="0.0.0.0:0")
    assert statuses(agent, OPEN) == {200}
    for authorization in (None, "Bearer", "Bearer anything"):
        assert statuses(agent, (*GUARDED, "/", "/metrics/../api/v1/ps", "/api/v1/ps?/metrics"), authorization) == {401}
    assert "--token-file" in gauger.run("ps", "--connect", f"127.0.0.1:{agent.port}", status=1).stderr


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_token_guards_every_tcp_address_and_not_the_socket(gauger, start, token_file, host):
    agent = start("--token-file", token_file, listen=f"{host}:0")
    await_books(gauger)
    for wrong in (None, TOKEN, "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}"):
        assert statuses(agent, OPEN, wrong) == {200}
        assert statuses(agent, GUARDED, wrong) == {401}
    assert statuses(agent, GUARDED, f"Bearer {TOKEN}") == {200}

    ps = ("ps", "--connect", f"127.0.0.1:{agent.port}")
    assert "token is missing or wrong" in gauger.run(*ps, status=1).stderr
    assert gauger.json(*ps, "--token-file", token_file)["devices"]
    assert gauger.json("ps", "--connect", f"unix:{gauger.home}/agent.sock")["devices"]


def test_no_token_is_logged_or_shown(gauger, start, token_file):
    agent = start("--token-file", token_file)
    shown = [agent.request(path, {"Authorization": f"Bearer {TOKEN}"})[1] for path in (*OPEN, *GUARDED, "/absent")]
    for wrong in (f"{TOKEN}x", f"{TOKEN}\n{TOKEN}"):
        file = gauger.write("wrong", wrong)
        shown.append(gauger.run("ps", "--connect", f"127.0.0.1:{agent.port}", "--token-file", file, status=1).stderr)
    assert agent.stop() == 0
    assert TOKEN not in "".join([agent.log, *shown])


def test_an_empty_token_file_opens_nothing(gauger):
    arguments = ("--ledger", gauger.ledger, "--listen", "127.0.0.1:0", "--token-file", gauger.write("token", "\n"))
    assert "is empty" in gauger.run("agent", *arguments, status=1).stderr


def test_tls_covers_tcp_and_the_command_checks_the_certificate(gauger, start, token_file, certificate):
    chain, key = certificate
    agent = start("--token-file", token_file, "--tls-certificate-file", chain, "--tls-key-file", key)
    ps = ("ps", "--token-file", token_file, "--connect")
    url = f"https://127.0.0.1:{agent.port}"
    assert gauger.json(*ps, url, "--tls-authority-file", chain)["devices"]
    assert "cannot trust the certificate" in gauger.run(*ps, url, status=1).stderr
    assert "https://" in gauger.run(*ps, f"127.0.0.1:{agent.port}", status=1).stderr
    assert gauger.json("ps")["simulated"]

    context = ssl.create_default_context(cafile=chain)
    with context.wrap_socket(connect(agent), server_hostname="127.0.0.1", suppress_ragged_eofs=False) as connection:
        connection.sendall(b"GET /api/v1/ps HTTP/1.0\r\n\r\n")
        assert answer_on(connection)[0] == 401
        assert connection.recv(1) == b""


def test_half_of_tls_is_refused(gauger, certificate):
    arguments = ("--ledger", gauger.ledger, "--listen", "127.0.0.1:0", "--tls-certificate-file", certificate[0])
    assert "key" in gauger.run("agent", *arguments, status=2).stderr


def test_ps_equals_the_commands_json(gauger, start):
    def steady(snapshot):
        assert snapshot.pop("time")
        for device in snapshot["devices"]:
            assert device.pop("sample_age_seconds") >= 0
        return snapshot

    agent = start("--interval", "1m")
    served = steady(agent.json("/api/v1/ps"))
    assert served["devices"][0]["holdings"][0]["owner"]["user"] == NODE["jobs"][0]["user"]
    assert served == steady(gauger.json("ps"))


def test_report_equals_the_commands_json_from_the_agent_and_from_the_file(gauger, start):
    agent = start()
    await_books(gauger)
    # The agent is started anew, so that the window's last quarter-hour is not still being written.
    assert agent.stop() == 0
    end = int(time.time()) + 1
    agent = gauger.agent("--simulate", gauger.write("idle.yaml", "devices: []"))
    user = NODE["jobs"][0]["user"]
    question = {"from": end - 600, "to": end, "by": "user,job", "where": f"user={user}", "timezone": "Asia/Tokyo"}
    flags = [f"--{name}={value}" for name, value in question.items()]

    served = agent.json("/api/v1/report?" + urllib.parse.urlencode(question))
    assert [(row["user"], row["job"]) for row in served["rows"]] == [(user, "7")]
    assert served == gauger.json("report", *flags) == gauger.report(*flags)


def test_bad_requests_get_their_status_and_the_cause(start):
    agent = start()
    causes = {
        "report?by=colour": "unknown field 'colour'",
        "report?from=soon": "'soon'",
        "report?last=7d&last=1d": "given twice",
        "report?from=2026-02-01&to=2026-01-01": "before it begins",
        "report?where=user": "not a condition",
        "report?timezone=Mars/Olympus": "Mars/Olympus",
        "report?timezone=UTC%00x": "NUL",
        "report?ledger=other.db": "unknown parameter 'ledger'",
        "report?by=%FF": "unknown field",
        "report?by=100%": "percent sign",
        "ps?by=user": "takes no parameter",
    }
    for path, cause in causes.items():
        status, body = agent.request("/api/v1/" + path)
        assert (status, cause in body) == (400, True), (path, body)
    assert agent.request("/absent")[0] == 404
    assert agent.request("/metrics", method="POST")[0] == 405
    assert agent.request("/metrics", method="HEAD") == (200, "")


def test_refused_zone_names_are_not_kept(start):
    def heap_kib():
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{agent.process.pid}/status").read_text())[1])

    agent = start()
    before = heap_kib()
    for count in range(500):
        for name in (f"{count}{'x' * 15000}", f"Europe{'/' * (3000 + count)}Oslo"):
            assert agent.request(f"/api/v1/report?timezone={name}")[0] == 400
    assert heap_kib() - before < 3000


def test_requests_past_a_limit_are_refused_before_they_end(start):
    agent = start()
    for request, status in ((b"GET /" + b"a" * 16384, 431), (b"POST / HTTP/1.1\r\nContent-Length: 16385\r\n\r\n", 413)):
        with connect(agent) as connection:
            connection.sendall(request)
            got, body = answer_on(connection)
            assert (got, "limit of 16384 bytes" in body) == (status, True)
    assert agent.get("/healthz")


@pytest.mark.parametrize("spare_descriptors", [500, 10])
def test_idle_connections_keep_nobody_out(start, spare_descriptors):
    agent = start()
    limit = len(os.listdir(f"/proc/{agent.process.pid}/fd")) + spare_descriptors
    resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE, (limit, limit))
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(agent)) for _ in range(200)]
        assert agent.get("/healthz")
        assert idle[0].recv(1) == b""
        idle[-1].sendall(HEALTH)
        assert answer_on(idle[-1])[0] == 200


def test_with_no_descriptor_to_spare_the_agent_waits_and_says_so(start):
    agent = start()
    usual = resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE, (0, usual[1]))
    with connect(agent) as connection:
        connection.sendall(HEALTH)
        wait_for(lambda: "cannot accept connections for now: Too many open files" in agent.log, "the complaint")
        resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE, usual)
        assert answer_on(connection)[0] == 200
    assert agent.log.count("cannot accept") == 1


def test_a_large_limit_does_not_lift_the_cap_on_rows(gauger):
    rows = "".join(f"{number},u{number},2025-01-01,2026-01-01,1\n" for number in range(137))
    gauger.import_("csv", gauger.write("year.csv", "job,user,start,end,gpus\n" + rows))
    hub = gauger.hub(ledger=gauger.ledger)
    for limit in ("", "&limit=50001"):
        status, body = hub.request(f"/api/v1/report?by=user,day{limit}")
        assert (status, "50,000 rows" in body) == (400, True), body[:200]
    assert hub.json("/api/v1/report?by=user,day&limit=5")["rows_left_out"] == 137 * 365 - 5
