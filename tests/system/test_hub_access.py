"""Who may read a hub and ship to it, what it refuses, and the HTTP that it shares with the agent."""

import gzip
import http.client
import json
import os
import socket
import ssl
import subprocess
import sys

import pytest
from hub_rig import SHIP_TOKEN, SHIPMENTS, SHIPPER, SNAPSHOTS, device, holding, post, ship, snapshot, start_hub

READ_TOKEN = "r34d-0nly"
READER = {"Authorization": f"Bearer {READ_TOKEN}"}
OPEN = ("/metrics", "/healthz")
BROWSER = {"User-Agent": "Mozilla/5.0"}
NOBODY = 65534


def routes_of(server, headers=None):
    status, body = server.request("/absent", headers)
    assert status == 404
    return json.loads(body)["error"].split("there are ")[1].split(", ")


def names(hub, headers=None):
    return [node["name"] for node in json.loads(hub.request("/api/v1/fleet", headers)[1])["nodes"]]


def answer_to(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
    connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    return response, b"" if path.endswith("events") else response.read()


def announce(hub, path, length, token, expect=""):
    """Sends a POST's header alone."""
    connection = socket.create_connection(("127.0.0.1", hub.port), timeout=20)
    head = f"POST {path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n{expect}\r\n"
    connection.sendall(head.encode())
    return connection


def status_on(connection):
    return int(connection.recv(4096).split()[1])


def test_each_token_opens_only_its_own_routes(gauger):
    hub = start_hub(gauger, "--token-file", gauger.write("token", READ_TOKEN))
    reading = set(routes_of(hub, READER)) - {*OPEN, SNAPSHOTS, SHIPMENTS}
    assert {"/", "/api/v1/ps", "/api/v1/report", "/api/v1/events"} < reading
    for headers in (None, SHIPPER, {"Authorization": "Bearer "}):
        assert {hub.request(path, headers)[0] for path in reading} == {401}
        assert {hub.request(path, headers)[0] for path in OPEN} == {200}
    for headers in (None, READER, {"Authorization": f"Bearer {SHIP_TOKEN}x"}):
        assert {post(hub, snapshot("n1"), path, headers)[0] for path in (SNAPSHOTS, SHIPMENTS)} == {401}
    assert names(hub, READER) == []

    ship(hub, snapshot("n1", device(0, holding("u1", "7"))))
    assert names(hub, READER) == ["n1"]
    assert hub.request(SNAPSHOTS, SHIPPER)[0] == hub.request("/api/v1/ps", READER, "POST")[0] == 405
    page, asking = hub.request("/", READER), hub.request("/")
    assert (page[0], asking[0], asking[1]) == (200, 401, page[1])
    assert hub.stop() == 0
    assert hub.log.endswith("stopped\n")
    assert SHIP_TOKEN not in hub.log
    assert READ_TOKEN not in hub.log


def test_equal_tokens_are_refused_at_the_start(gauger):
    tokens = ("--token-file", gauger.write("a", "same\n"), "--ship-token-file", gauger.write("b", "same"))
    assert "same token" in gauger.run("hub", "--ledger", gauger.hub_ledger, *tokens, status=2).stderr
    assert not gauger.hub_ledger.exists()


def test_without_a_ship_token_only_the_owners_socket_takes_anything(gauger):
    path = gauger.home / "hub.sock"
    hub = gauger.hub("--listen", f"unix:{path}")
    for headers in (None, {"Authorization": "Bearer "}, SHIPPER):
        status, body = post(hub, snapshot("n1"), headers=headers)
        assert (status, "--ship-token-file" in body) == (401, True)

    def status_by_socket(node, **user):
        body = json.dumps(snapshot(node))
        request = f"POST {SNAPSHOTS} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        code = f"from socket import *; s = socket(AF_UNIX); s.connect('{path}'); s.send({request}); print(s.recv(12))"
        return subprocess.check_output([sys.executable, "-I", "-c", code], cwd="/", text=True, **user)

    assert "200" in status_by_socket("mine")
    if os.geteuid() == 0:
        gauger.home.chmod(0o711)
        assert "401" in status_by_socket("theirs", user=NOBODY)
    assert names(hub) == ["mine"]


def test_tls_carries_both_ways(gauger):
    chain, key = gauger.home / "hub.crt", gauger.home / "hub.key"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=hub"
    files = ("-addext", "subjectAltName=IP:127.0.0.1", "-out", chain, "-keyout", key)
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    token = gauger.write("token", READ_TOKEN)
    hub = start_hub(gauger, "--token-file", token, "--tls-certificate-file", chain, "--tls-key-file", key)

    with pytest.raises((ConnectionError, http.client.HTTPException)):
        post(hub, snapshot("plain"))
    connection = http.client.HTTPSConnection("127.0.0.1", hub.port, context=ssl.create_default_context(cafile=chain))
    connection.request("POST", SNAPSHOTS, json.dumps(snapshot("n1", *map(device, range(500)))), SHIPPER)
    assert connection.getresponse().status == 200
    ps = gauger.json(
        "ps", "--connect", f"https://127.0.0.1:{hub.port}", "--token-file", token, "--tls-authority-file", chain
    )
    assert ([node["name"] for node in ps["nodes"]], len(ps["devices"])) == (["n1"], 500)


def test_a_long_body_is_read_only_on_a_ship_route_and_with_its_token(gauger):
    hub = start_hub(gauger)
    for path, length, token, status in (
        (SNAPSHOTS, 20_000, "wrong", 401),
        (SHIPMENTS, 1 << 40, "wrong", 401),
        (SNAPSHOTS, (4 << 20) + 1, SHIP_TOKEN, 413),
        (SHIPMENTS, (8 << 20) + 1, SHIP_TOKEN, 413),
        ("/api/v1/report", 16_385, SHIP_TOKEN, 413),
    ):
        with announce(hub, path, length, token) as connection:
            assert status_on(connection) == status

    longest = json.dumps(snapshot("n1")).encode().ljust(4 << 20)
    with announce(hub, SNAPSHOTS, len(longest), SHIP_TOKEN, "Expect: 100-continue\r\n") as connection:
        assert status_on(connection) == 100
        connection.sendall(longest)
        assert status_on(connection) == 200
    chunks = iter([json.dumps(snapshot("n2")).encode(), b" " * 100_000])
    assert hub.request(SNAPSHOTS, SHIPPER, "POST", chunks)[0] == 200
    assert names(hub) == ["n1", "n2"]


def test_long_bodies_have_a_limit_together(gauger):
    hub = start_hub(gauger)

    def invited():
        connection = announce(hub, SHIPMENTS, 8 << 20, SHIP_TOKEN, "Expect: 100-continue\r\n")
        return connection, status_on(connection)

    waiting = [invited() for _ in range(33)]
    assert [status for _, status in waiting] == [100] * 32 + [503]
    ship(hub, snapshot("n1"))
    for connection, _ in waiting:
        connection.close()


def test_a_bad_snapshot_is_refused_whole_with_its_reason(gauger, store):
    hub = start_hub(gauger, ledger=store)
    ship(hub, snapshot("n1", device(0), at=1000))
    before = hub.json("/api/v1/fleet")["nodes"]
    good = json.dumps(snapshot("n1", device(1)))
    for body, reason in (
        ("", "parse error"),
        (good[:-20], "parse error"),
        (good + "\0 and more", "NUL"),
        (good.encode().replace(b"H100", b"\xff"), "parse error"),
        ("[]", "no devices"),
        ("[" * 100_000, "16 levels"),
        (snapshot("n1", **{f"m{i}": 0 for i in range(300)}), "256 members"),
        (snapshot("n1", device(0, processes=[{}] * 40_000)), "32,768 objects"),
        (snapshot("n1", *map(device, range(1025))), "1,024 devices"),
        (snapshot("n1", device(1), 7), "type"),
        (snapshot("n1", device(1, holdings="u1")), "type"),
        (snapshot("n1", device(1, power_watts="much")), "must be number"),
        (snapshot("n1", device(1), device(1)), "UUID of its own"),
        (snapshot("n1", device(1, utilization_ratio=50)), "from 0 to 1"),
        (snapshot("n1", device(1, holding("u1", share=-1))), "from 0 to 1"),
        (snapshot(None), "needs a name"),
        (snapshot("n" * 254), "253 bytes"),
        (snapshot("n1", time="soon"), "RFC 3339"),
        (snapshot("n1", time=None), "needs a time"),
        (snapshot("n1", interval=0), "interval"),
        (snapshot("n1", simulated=True), "real books"),
    ):
        status, answer = post(hub, body)
        assert (status, reason in json.loads(answer)["error"]) == (400, True), answer
    assert hub.json("/api/v1/fleet")["nodes"] == before
    assert 'gauger_hub_received_total{kind="snapshot",outcome="refused"} 21\n' in hub.get("/metrics")


def test_without_a_token_loopback_answers_a_browser_only_by_its_own_names(gauger):
    for server in (gauger.hub(), gauger.agent("--simulate", "demo")):
        for host in ("localhost", "LOCALHOST.:80", "gpus.localhost", "127.0.0.2:9455", "[::1]", "[::1]:9455"):
            assert server.request("/api/v1/fleet", BROWSER | {"Host": host})[0] == 200, host
        for host in ("example.test", "localhost.example.test:80", "127.0.0.1.example.test", "0.0.0.0", "[::2]:1"):
            assert {server.request(path, BROWSER | {"Host": host})[0] for path in ("/", "/api/v1/fleet")} == {403}, host
            assert {server.request(path, BROWSER | {"Host": host})[0] for path in OPEN} == {200}
            assert server.request("/api/v1/ps", {"Host": host})[0] == 200
    guarded = gauger.hub("--token-file", gauger.write("token", READ_TOKEN))
    assert guarded.request("/api/v1/fleet", READER | BROWSER | {"Host": "example.test"})[0] == 200


def test_long_answers_are_compressed_for_those_who_ask_and_none_is_stored(gauger):
    hub = start_hub(gauger)
    ship(hub, snapshot("n1", *map(device, range(100))))
    response, body = answer_to(hub, "/api/v1/fleet", Accept_Encoding="br, GZIP;q=0.5")
    assert (response.getheader("Content-Encoding"), response.getheader("Vary")) == ("gzip", "Accept-Encoding")
    assert json.loads(gzip.decompress(body))["nodes"] == hub.json("/api/v1/fleet")["nodes"]
    for path, accepted in (("fleet", "gzip;q=0"), ("fleet", "br"), ("events", "gzip"), ("absent", "gzip")):
        response, _ = answer_to(hub, f"/api/v1/{path}", Accept_Encoding=accepted)
        headers = [response.getheader(name) for name in ("Content-Encoding", "X-Content-Type-Options", "Cache-Control")]
        assert headers == [None, "nosniff", "no-store"]


def test_each_says_what_only_the_other_does(gauger):
    hub, agent = start_hub(gauger), gauger.agent("--simulate", "demo")
    gangs = {"/api/v1/gangs", "/apis/v1/plugins/Coscheduling/gangs", "/apis/v1/plugins/Coscheduling/gang/..."}
    assert set(routes_of(hub)) - set(routes_of(agent)) == {SNAPSHOTS, SHIPMENTS} | gangs
    assert set(routes_of(agent)) - set(routes_of(hub)) == {"/dcgm/..."}
    for (status, body), expected, words in (
        (post(agent, snapshot("n1")), 404, "ship to a `gauger hub`"),
        (agent.request("/api/v1/ps?node=other"), 404, "ask a hub"),
        (hub.request("/dcgm/status"), 404, "ask a node's agent"),
        (hub.request("/api/v1/snapshot"), 400, "name one"),
        (hub.request("/api/v1/process?pid=1"), 400, "name one"),
    ):
        assert (status, words in body) == (expected, True), body
    assert "is a hub" in gauger.run("info", "--connect", f"127.0.0.1:{hub.port}", status=1).stderr
    assert "--connect to a hub" in gauger.run("ps", "--node", "other", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("hub", "--listen", "127.0.0.1:0", "--ledger", "postgresql:/u:hush@127.0.0.1:1/db"),
        ("report", "--ledger", "postgresql//u:hush@127.0.0.1:1/db"),
        ("report", "--ledger", "host=127.0.0.1 port=1 password=hush"),
        ("report", "postgresql://u:hush@127.0.0.1:1/db"),
        ("report", "host=127.0.0.1 port=1 password=hush dbname=db"),
        ("report", "--connect", "u:hush@127.0.0.1:1"),
        ("import", "prometheus", "u:hush@127.0.0.1:1", "--last", "1d", "--dry-run"),
    ],
)
def test_a_mistyped_url_is_refused_without_its_password(gauger, arguments):
    assert "hush" not in gauger.run(*arguments, status=2).stderr
