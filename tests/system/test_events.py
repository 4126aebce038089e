"""The stream at /api/v1/events: order, resuming, bursts and slow listeners."""

import contextlib
import itertools
import json
import signal
import socket
import time

import pytest
from harness import wait_for
from scenarios import job

KEPT = 10_000


class Node:
    """An agent whose one GPU, which job 7 holds, has XIDs on demand."""

    def __init__(self, gauger):
        self.gauger, self.started, self.faults = gauger, int(time.time()), []
        self.start()

    def write(self):
        sections = {"devices": [{"name": "a"}], "jobs": [job(7, "vision", ["a"], 0.1)], "faults": self.faults}
        return self.gauger.write("scenario.yaml", json.dumps({"node": "n1", "start": self.started, **sections}))

    def start(self):
        self.faults = []
        self.agent = self.gauger.agent("--simulate", self.write(), "--interval", "100ms")

    def tally(self):
        return sum(one["count"] for one in self.agent.json("/api/v1/snapshot")["devices"][0]["xid_tallies"])

    def xids(self, code, count=1):
        expected = self.tally() + count
        self.faults.append({"kind": "xid", "code": code, "count": count})
        self.write()
        wait_for(lambda: self.tally() == expected, "the XIDs")


@pytest.fixture
def node(gauger):
    return Node(gauger)


def xids_in(stream, count):
    return list(itertools.islice((event for event in stream if event["kind"] == "violation"), count))


def codes(events):
    return [event["violation"]["value"] for event in events]


def test_a_stream_begins_now_and_names_the_holder(node):
    node.xids(13)
    with node.agent.events() as stream:
        assert stream.response.getheader("Content-Type") == "text/event-stream"
        node.xids(31)
        [event] = xids_in(stream, 1)
    assert event["violation"]["condition"] == "xid"
    assert codes([event]) == [31]
    assert [(one["owner"]["job"], one["share"]) for one in event["holders"]] == [("7", 1)]


def test_a_stream_resumes_by_header_or_parameter(node):
    for code in (13, 31, 43):
        node.xids(code)
    with node.agent.events("?after=0") as stream:
        first, *rest = xids_in(stream, 3)
    assert codes([first, *rest]) == [13, 31, 43]
    for query, headers in ((f"?after={first['id']}", {}), ("?after=0", {"Last-Event-ID": first["id"]})):
        with node.agent.events(query, headers) as stream:
            assert xids_in(stream, 2) == rest


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_stream_resumes_across_a_restart(node, how):
    node.xids(13)
    node.xids(31)
    with node.agent.events("?after=0") as stream:
        first, second = xids_in(stream, 2)
    # A report makes the agent write what waits.
    node.agent.get("/api/v1/report")
    node.agent.stop(how)
    node.start()
    node.xids(43)
    with node.agent.events(f"?after={first['id']}") as stream:
        again, third = xids_in(stream, 2)
    assert again == second
    assert codes([third]) == [43]
    assert int(third["id"]) > int(second["id"])


def test_a_burst_loses_none(node):
    with node.agent.events() as stream:
        node.xids(13, 5000)
        ids = [int(event["id"]) for event in xids_in(stream, 5000)]
    assert ids == sorted(set(ids))
    assert len(ids) == 5000


def test_a_slow_listener_delays_nobody_and_is_told_what_it_missed(node):
    bursts = 6
    with node.agent.events() as slow, node.agent.events() as quick:
        heard = iter(quick)
        for _ in range(bursts):
            node.xids(13, KEPT // 2)
            last = xids_in(heard, KEPT // 2)[-1]
        told = list(itertools.takewhile(lambda event: event["id"] != last["id"], slow))
    [notice] = [event for event in told if event["kind"] == "missed"]
    assert notice["missed"] > 0
    assert len(told) + notice["missed"] == int(last["id"]) - int(told[0]["id"]) + 1


def test_an_id_from_elsewhere_is_answered_with_a_notice(node):
    node.xids(13)
    for unknown in (1, 2**62):
        with node.agent.events(f"?after={unknown}") as stream:
            events = iter(stream)
            notice = next(events)
            assert (notice["kind"], notice["missed"]) == ("missed", None)
            assert codes(xids_in(events, 1)) == [13]


def test_bad_requests_and_head(node):
    for query in ("?after=x", "?after=-1", "?from=1"):
        assert node.agent.request("/api/v1/events" + query)[0] == 400
    assert node.agent.request("/api/v1/events", {"Last-Event-ID": "seven"})[0] == 400
    assert node.agent.request("/api/v1/events", method="HEAD") == (200, "")


def test_streams_are_limited_and_a_closed_one_makes_room(node):
    def opens():
        with node.agent.events() as stream:
            return stream.response.status == 200

    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(node.agent.events()) for _ in range(65)]
        assert [stream.response.status for stream in streams] == [200] * 64 + [503]
        assert node.agent.get("/metrics")
        streams[0].response.close()
        wait_for(opens, "room for a stream")


def test_bad_clients_disturb_neither_scrapes_nor_streams(node):
    def connect(sent):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", node.agent.port), timeout=20))
        connection.sendall(sent)
        return connection

    with contextlib.ExitStack() as stack, node.agent.events() as stream:
        slow = connect(b"GET /metr")
        for count in range(1000):
            connect(b"")
            if count % 100 == 0:
                assert "gauger_device_info" in node.agent.get("/metrics")
        assert slow.recv(1) == b""
        for request, status in ((b"\x16\x03\x01 nonsense\r\n\r\n", b"400"), (b"GET /dcgm/" + b"9" * 16384, b"431")):
            assert connect(request).recv(12).endswith(status)
        node.xids(31)
        assert codes(xids_in(stream, 1)) == [31]


def test_the_command_goes_on_where_it_was_when_the_agent_starts_again(gauger, node):
    with gauger.start("policy", "--json", "--condition", "xid", "--count", 2) as policy:
        assert any("listening" in line for line in policy.stderr)
        node.xids(13)
        first = policy.stdout.readline()
        node.agent.stop()
        node.start()
        node.xids(31)
        rest = policy.stdout.read()
        assert policy.wait() == 0
    assert ("XID 13" in first, "XID 31" in rest) == (True, True)
