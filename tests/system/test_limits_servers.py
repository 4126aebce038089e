"""The limits on what gauger's servers are sent, and on what its clients are answered."""

import contextlib
import itertools
import json
import resource
import select
import socket
import sqlite3
import struct
import subprocess

import pytest
from harness import PROGRAM, wait_for
from hub_rig import SHIP_TOKEN, SHIPMENTS, SNAPSHOTS, device, post, snapshot, start_hub
from limits_rig import Capped, answering, capped_fixture, nested, passes, passes_each  # noqa: F401
from test_limits_files import DEVICES, kubeconfig, model

ONE_GPU = "devices: [{name: a}]"
SPACES = b" " * (1 << 20)


@pytest.fixture(scope="module")
def hub():
    """Its ledger has 137 users for each day of 2025."""
    with Capped() as capped:
        capped.cpu_seconds, capped.mebibytes = 30, 1024
        rows = "".join(f"u{number},2025-01-01,2026-01-01,1\n" for number in range(137))
        capped.import_("csv", capped.write("year.csv", "user,start,end,gpus\n" + rows))
        yield start_hub(capped, ledger=capped.ledger)


@pytest.fixture
def agent(capped):
    return capped.agent("--simulate", capped.write("scenario.yaml", ONE_GPU))


@pytest.fixture
def stack():
    """For thousands of connections."""
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (before[1], before[1]))
    with contextlib.ExitStack() as opened:
        yield opened
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


def send(server, request):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(request.encode())
    return connection


def head(path, length, more=""):
    return f"POST {path} HTTP/1.1\r\nAuthorization: Bearer {SHIP_TOKEN}\r\nContent-Length: {length}\r\n{more}\r\n"


def status_on(connection):
    return int(connection.recv(1 << 16).split()[1])


def refusal(answer, status, accepted=200):
    """The body of an answer with `status`, or "" for one with `accepted`."""
    assert answer[0] in (status, accepted), answer[1][:400]
    return answer[1] if answer[0] == status else ""


def exchange(server, request):
    with send(server, request) as connection:
        answer = connection.makefile().read()
    return int(answer.split()[1]), answer.partition("\n\n")[2]


@passes("HTTP", "A request's line")
def test_a_header(agent, limit):
    start = "GET /healthz HTTP/1.1\r\nConnection: close\r\nX: "
    limit.check(lambda size: refusal(exchange(agent, start.ljust(size - 4, "x") + "\r\n\r\n"), 431))


@passes("HTTP", "A body")
def test_a_body(agent, limit):
    def ask(size):
        return exchange(agent, head("/healthz", size, "Connection: close\r\n") + "x" * size)

    limit.check(lambda size: refusal(ask(size), 413, accepted=405))


def check_connections(limit, server, stack):
    held = []
    for _ in range(limit.most + 1):
        # The oldest is still open, with the last that fits.
        assert len(held) < limit.most or not select.select(held[:1], [], [], 0)[0]
        held.append(stack.enter_context(send(server, "GET /healthz HTTP/1.1\r\n\r\n")))
        assert status_on(held[-1]) == 200
    assert held[0].recv(1) == b""
    held[1].sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
    assert status_on(held[1]) == 200


@passes("HTTP", "Connections")
def test_an_agents_connections(agent, limit, stack):
    check_connections(limit, agent, stack)


@passes("Hub", "Connections")
def test_a_hubs_connections(capped, limit, stack):
    check_connections(limit, start_hub(capped), stack)


@passes("HTTP", "Event streams")
def test_event_streams(agent, limit, stack):
    *taken, last = [stack.enter_context(agent.events()).response for _ in range(limit.most + 1)]
    assert {response.status for response in taken} == {200}
    limit.assert_named_in(refusal((last.status, last.read().decode()), 503))


@passes("Reports", "Rows or findings in an answer")
def test_the_rows_of_an_answer(hub, limit):
    limit.assert_named_in(refusal(hub.request("/api/v1/report?by=user,day"), 400))
    assert hub.json("/api/v1/report?by=user,day&limit=1")["rows_left_out"] >= limit.most


@passes("Reports", "Points")
def test_a_timeline(hub, limit):
    limit.check(lambda hours: refusal(hub.request(f"/api/v1/timeline?step=1h&from=0&to={hours * 3600}"), 400))


ORIGINS = itertools.count()


def shipment(user="u", granted=1_000_000, millijoules=0, **more):
    number, start = next(ORIGINS), 1767225600
    gpu = {"node": f"n{number}", "uuid": f"GPU-{number}", "vendor": "nvidia", "model": "A100", "index": 0, "minor": 0}
    span = {"id": 1, "kind": "held", "device": 0, "run": 0, "from": start, "to": start + 900, "share": 1_000_000}
    bucket = [start, 900_000_000, 0, 0, 0, 0, 0, 900_000_000, 0, millijoules, None]
    span |= {"granted": granted, "source": "slurm", "bucket_seconds": 900, "grown": False, "buckets": [bucket]}
    return json.dumps(
        {"version": 1, "origin": f"{number:032}", "simulated": False, "after": 0, "until": 2, "last": False}
        | {"booked_until": {}, "devices": [gpu | {"parent_uuid": "", "profile": ""}], "spans": [span]}
        | {"runs": [{"run": f"r{number}", "user": user, "finished": False, "changed": True}]}
        | {"dropped_spans": [], "events": [], "processes": []}
        | more
    )


@passes_each(
    "Shipment",
    {
        "Nesting": lambda depth: shipment(other=json.loads(nested(depth - 1))),
        "Bytes": lambda size: shipment(user="u" * size),
        "An amount": lambda amount: shipment(millijoules=amount),
        "A granted": lambda share: shipment(granted=share),
    },
)
def test_a_shipment(hub, limit, make):
    limit.check(lambda amount: refusal(post(hub, make(amount), SHIPMENTS), 400))


@passes_each(
    "Snapshot",
    {
        "Nesting": lambda depth: snapshot("n", other=json.loads(nested(depth - 1))),
        "Objects": lambda count: snapshot("n", other=[{}] * (count - 1)),
        "Members": lambda count: snapshot("n", other=dict.fromkeys(range(count))),
        "Devices": lambda count: snapshot("n", *map(device, range(count))),
        "Bytes": lambda size: snapshot("n" * size),
    },
)
def test_a_snapshot(hub, limit, make):
    limit.check(lambda amount: refusal(post(hub, make(amount)), 400))


def check_shipped_body(hub, limit, path, body):
    limit.assert_named_in(refusal(exchange(hub, head(path, limit.most + 1)), 413))
    assert post(hub, body.ljust(limit.most), path)[0] == 200
    for hostile in ("[" * limit.most, "[" + "[]," * (limit.most // 3 - 1) + "0]", "9" * limit.most):
        status, answer = post(hub, hostile, path)
        assert (status, len(answer) < 1000) == (400, True), answer[:400]


@passes("Shipment", "The body")
def test_a_shipments_body(hub, limit):
    check_shipped_body(hub, limit, SHIPMENTS, shipment())


@passes("Snapshot", "The body")
def test_a_snapshots_body(hub, limit):
    check_shipped_body(hub, limit, SNAPSHOTS, json.dumps(snapshot("n")))


@passes("Hub", "Long bodies")
def test_long_bodies_together(capped, limit, stack):
    hub, size = start_hub(capped), 4 << 20

    def invite():
        return status_on(stack.enter_context(send(hub, head(SHIPMENTS, size, "Expect: 100-continue\r\n"))))

    assert {invite() for _ in range(limit.most // size)} == {100}
    limit.assert_named_in(refusal(exchange(hub, head(SHIPMENTS, size)), 503))


@passes("Hub", "Shipments that wait")
def test_shipments_that_wait(capped, limit, stack):
    hub, at_work = start_hub(capped), 4
    # While the ledger is locked, those at work wait for it, and the others for them.
    stack.enter_context(contextlib.closing(sqlite3.connect(capped.hub_ledger, timeout=60))).execute("BEGIN IMMEDIATE")
    answers, sent = select.poll(), {}
    for count in range(2 * limit.most):
        body = shipment()
        connection = stack.enter_context(send(hub, head(SHIPMENTS, len(body)) + body))
        sent[connection.fileno()] = connection
        answers.register(connection, select.POLLIN)
        for number, _ in answers.poll(1000 if count >= limit.most + at_work else 0):
            answers.unregister(number)
            if "too many shipments" in (answer := sent[number].recv(1 << 16).decode()):
                assert answer.startswith("HTTP/1.1 503") and count >= limit.most
                return limit.assert_named_in(answer)
    pytest.fail("none was refused")


@passes("HTTP", "An answer that")
def test_an_endless_answer(capped, limit):
    capped.mebibytes = 2048
    with answering(lambda _: itertools.repeat(SPACES)) as url:
        limit.assert_named_in(capped.complaint("ps", "--connect", url))


@passes("HTTP", "An event that")
def test_an_endless_event(capped, agent, limit):
    now = [agent.get("/api/v1/snapshot").encode()]
    with answering(lambda path: itertools.repeat(SPACES) if "/events" in path else now) as url:
        limit.assert_named_in(capped.complaint("policy", "--connect", url))


def list_gangs(capped, pods_for):
    nothing = [b'{"metadata": {"resourceVersion": "1"}, "items": []}']
    with answering(lambda path: pods_for(path) if "/pods" in path else nothing) as url:
        return capped.complaint("gangs", "--kubeconfig", capped.write("kubeconfig", kubeconfig(url)))


@passes("Kubernetes", "Nesting, in")
def test_a_deep_pod(capped, limit):
    page = '{"metadata": {"resourceVersion": "1"}, "items": [{"metadata": {"labels": %s}}]}'
    limit.check(lambda depth: list_gangs(capped, lambda _: [(page % nested(depth - 4)).encode()]))


@passes_each(
    "Exporter",
    {
        "A GPU's file": lambda size: "1".rjust(size, "\n"),
        "Jobs in": lambda count: "".join(f"{job}\n" for job in range(count)),
        "Bytes in a job": lambda size: "j" * size,
    },
)
def test_a_file_of_jobs(capped, limit, make):
    (capped.home / "jobs").mkdir()
    scenario = capped.write("scenario.yaml", ONE_GPU)

    def warning(amount):
        capped.write("jobs/0", make(amount))
        exporter = capped.exporter("--simulate", scenario, "--hpc-job-mapping-dir", capped.home / "jobs")
        wait_for(lambda: "DCGM_FI_DEV_GPU_TEMP{" in (page := exporter.get("/metrics")) and page, "a reading")
        said = "".join(line for line in exporter.log.splitlines() if "jobs/0" in line)
        assert said or "hpc_job=" in exporter.get("/metrics")
        return said

    limit.check(warning)


def plugin_flags(capped, url, devices):
    (capped.home / "kubelet/device-plugins").mkdir(parents=True)
    return (
        *("device-plugin", "--node-name", "n0", "--config-file", capped.write("devices.yaml", devices)),
        *("--kubeconfig", capped.write("kubeconfig", kubeconfig(url)), "--kubelet-root", capped.home / "kubelet"),
        *("--hami-root", capped.home / "hami", "--simulate", capped.write("npu.yaml", "devices: [{vendor: ascend}]")),
    )


@passes("Device plugin", "A file of the slicing")
def test_the_slicing_library(capped, limit):
    capped.mebibytes = 1024
    (capped.home / "assets").mkdir()
    capped.environment["HAMI_VNPU_ASSETS_PATH"] = str(capped.home / "assets")
    for name in ("limiter", "libvnpu.so", "ld.so.preload"):
        capped.sparse(f"assets/{name}", limit.most + 1)
    with answering(lambda _: [], status=404) as url:
        flags = plugin_flags(capped, url, f"vnpus: {{hamiVnpuCore: true, configs: [{model()}]}}")
        limit.assert_named_in(capped.complaint(*flags))


@pytest.fixture
def greet_plugin(capped, stack):
    """Opens a connection to the plugin, and gives what the plugin says first."""
    url = stack.enter_context(answering(lambda _: [], status=404))
    command = [*capped.caps, PROGRAM, *plugin_flags(capped, url, DEVICES)]
    plugin = stack.enter_context(subprocess.Popen(command, env=capped.environment, stderr=subprocess.DEVNULL))
    stack.callback(plugin.kill)

    def greet():
        connection = stack.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(60)
        path = str(capped.home / "kubelet/device-plugins/a.sock")
        wait_for(lambda: connection.connect_ex(path) == 0, "the plugin's socket")
        return connection.recv(100)

    return greet


@passes("Device plugin", "gRPC connections")
def test_the_plugins_connections(greet_plugin, limit):
    assert [bool(greet_plugin()) for _ in range(limit.most + 1)] == [True] * limit.most + [False]


@passes("Device plugin", "gRPC calls")
def test_the_plugins_calls(greet_plugin, limit):
    frame_header, max_concurrent_streams = 9, 3
    assert (max_concurrent_streams, limit.most) in struct.iter_unpack(">HI", greet_plugin()[frame_header:])
