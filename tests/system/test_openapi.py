"""web/openapi.json is held against a real agent and hub, in both directions."""

import contextlib
import copy
import http.client
import http.server
import itertools
import json
import re
import sqlite3
import threading
from pathlib import Path
from urllib.parse import urlencode

import jsonschema
import pytest
from control_plane import ControlPlane
from gang_scene import stage_gangs, wait_until_watching, watcher_flags
from harness import ROOT, Gauger, wait_for
from hub_rig import SHIP_TOKEN, SHIPMENTS, SNAPSHOTS, start_hub
from openapi import DOCUMENT, METHODS, OPERATIONS, Judge, objects_in, parameters_of, resolved
from scenarios import job

TOKENS = {"readToken": "r3ad-0nly", "shipToken": SHIP_TOKEN}
SERVED = [(role, path) for path, operation in OPERATIONS.items() for role in operation["tags"]]
API = "/api/v1/"
HOUR, WHOLE = 3600, 1_000_000
# 2026-01-05
MONDAY = 1767571200
JANUARY = {"month": "2026-01"}
H100 = "NVIDIA H100 80GB HBM3"

SCENARIO = {
    "node": "gpu01",
    "devices": [
        {"name": "a", "nvlinks": {"b": 4}},
        {"name": "b"},
        {"name": "cut", "gpm": True, "slices": [{"name": "half", "profile": "3g.40gb"}]},
        {"name": "npu", "vendor": "ascend", "model": "910B3"},
        {"name": "gone"},
    ],
    "jobs": [job(7, "vision", ["a"], 0.9), job(8, "speech", ["b"])],
    "processes": [
        {"device": "a", "user": "guest", "memory": "1GiB", "load": 0.1, "job": 7, "until": "2s", "period": "3s"},
        {"device": "b", "user": "guest", "memory": "1GiB", "load": 0.1},
        {"device": "half", "user": "speech", "memory": "1GiB", "load": 0.5},
    ],
    "faults": [
        {"kind": "xid", "code": 48, "device": "b", "from": "1s", "period": "2s"},
        {"kind": "lost", "device": "gone", "from": "1s"},
    ],
}


def past_shipment():
    """A day on another node with every kind of finding, and a day before it to compare with."""
    names = dict.fromkeys(("cluster", "account", "namespace", "gang", "pod", "pod_uid", "container"), "x")
    names |= dict.fromkeys(("container_id", "job_alias", "job_name", "partition", "qos"), "x")
    runs, spans = [], []

    def hold(device, uses, *, new_run=True, since=MONDAY, share=WHOLE, memory=70 << 30, kind="held"):
        if new_run:
            number = str(100 + len(runs))
            run = {"run": f"slurm/{number}/1", "job": number, "user": "vision", "state": "FAILED", "submitted": 1}
            runs.append(names | run | {"finished": True, "changed": True})
        buckets = []
        for hour, use in enumerate(uses):
            held, busy = share * HOUR, round(use * WHOLE) * HOUR
            used = min(held, busy)
            buckets.append([since + hour * HOUR, held, used, 0, held - used, busy - used, 0, held, 0, 10**9, memory])
        span = {"id": len(spans) + 1, "kind": kind, "device": device, "from": since, "to": since + len(uses) * HOUR}
        span |= {"run": len(runs) - 1 if kind == "held" else None, "share": share, "granted": share, "source": "slurm"}
        if kind != "held":
            buckets = []
        spans.append(span | {"bucket_seconds": HOUR if buckets else 0, "grown": False, "buckets": buckets})

    hold(0, [0.9] * 8, since=MONDAY - 24 * HOUR)
    hold(0, [0] * 8)
    hold(1, [0.9] * 2 + [0] * 6)
    hold(2, [0.1] * 8)
    hold(3, [0.9] * 8)
    hold(4, [0] * 8, new_run=False)
    hold(5, [0.3] * 8, memory=4 << 30)
    hold(3, [0.1] * 8, share=0)
    hold(7, [0] * 8)
    for kind in ("capacity", "down"):
        hold(6, [0] * 8, new_run=False, kind=kind)
    device = {"node": "old", "parent_uuid": "", "vendor": "nvidia", "model": H100, "profile": "", "minor": None}
    return {
        **{"version": 1, "origin": "old", "simulated": True, "after": 0, "until": 1, "last": True},
        "booked_until": {"old": MONDAY + 8 * HOUR},
        "devices": [device | {"uuid": f"GPU-{index}", "index": index} for index in range(8)],
        **{"runs": runs, "spans": spans, "dropped_spans": [], "events": [], "processes": []},
    }


class Site:
    """A server whose every answer must be a described one."""

    def __init__(self, server, judge):
        self.server, self.judge = server, judge

    def ask(self, path, query=(), *, status=200, token=..., headers=(), body=None, events=0):
        """Returns the body, parsed if it is JSON. Of a stream, it returns the first `events`."""
        operation, query, headers = OPERATIONS[path], dict(query), dict(headers)
        if token is ...:
            token = next(iter(tokens_of(path)), None)
        if token:
            headers["Authorization"] = f"Bearer {token}"
        target = re.sub(r"{(\w+)}", lambda name: str(query.pop(name[1])), path) + "?" + urlencode(query, doseq=True)
        if body is not None:
            body = json.dumps(body)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=30)) as connection:
            connection.request(METHODS[path], target, body, headers)
            with connection.getresponse() as response:
                kind = response.headers.get_content_type()
                data = (line[5:] for line in response if line.startswith(b"data:"))
                answer = list(itertools.islice(data, events)) if kind == "text/event-stream" else response.read()
        assert response.status == status, (target, answer)

        described = resolved(operation["responses"].get(str(status)) or operation["responses"]["default"])
        assert all(name in response.headers for name in described.get("headers", ())), target
        assert kind in described["content"], target
        if kind == "text/event-stream":
            answer = [json.loads(event) for event in answer]
            self.judge.check(answer, {"type": "array", "items": described["content"][kind]["x-data"]})
        elif kind == "application/json":
            answer = json.loads(answer)
            self.judge.check(answer, described["content"][kind]["schema"])
        return answer

    def ship(self, path, body):
        self.judge.check(body, OPERATIONS[path]["requestBody"]["content"]["application/json"]["schema"])
        return self.ask(path, body=body)


def tenants_in(snapshot):
    return [node for node in objects_in(snapshot) if "containers" in node]


def tokens_of(path):
    return [TOKENS[name] for choice in OPERATIONS[path].get("security", DOCUMENT["security"]) for name in choice]


@contextlib.contextmanager
def recording_relay(hub, bodies):
    """Passes an agent's shipments on to the hub, and yields its port."""

    class Relay(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            status, answer = hub.request(self.path, {"Authorization": self.headers["Authorization"]}, "POST", body)
            bodies[self.path].append(json.loads(body))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(answer.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay.server_port
        finally:
            relay.shutdown()


class Cluster:
    """An agent that ships to a hub, which also has a silent node and a closed month whose price has changed."""

    def __init__(self, gauger, stack):
        self.judge, self.bodies = Judge(), {SHIPMENTS: [], SNAPSHOTS: []}
        gauger.write("gauger.yaml", "currency: EUR\nprices: [{per_hour: 3}]\nmax_power: 100\n")
        guard = ("--token-file", gauger.write("token", TOKENS["readToken"]))
        plane = stack.enter_context(ControlPlane())
        stage_gangs(plane)
        self.hub = Site(wait_until_watching(start_hub(gauger, *guard, *watcher_flags(plane))), self.judge)
        port = stack.enter_context(recording_relay(self.hub.server, self.bodies))
        gauger.environment |= {"GAUGER_SHIP_INTERVAL": "1s", "GAUGER_SNAPSHOT_INTERVAL": "1s"}
        to_hub = ("--hub", f"http://127.0.0.1:{port}", "--ship-token-file", gauger.home / "ship-token")
        scenario = gauger.write("node.yaml", json.dumps(SCENARIO))
        self.agent = Site(gauger.agent("--simulate", scenario, "--interval", "200ms", *guard, *to_hub), self.judge)
        stack.callback(self.agent.server.stop)

        def with_tenants():
            return [one for one in self.bodies[SNAPSHOTS] if tenants_in(one)]

        snapshot = copy.deepcopy(wait_for(with_tenants, "a snapshot with a tenant")[0])
        use = dict.fromkeys(("position", "memory_limit_bytes", "memory_bytes", "utilization_ratio"), 1)
        tenants_in(snapshot)[0]["containers"] = [use | {"name": "main", "self_reported": False, "estimated": False}]
        failing = {"name": "slurm", "state": "failing", "detail": "no answer", "errors": 3}
        for node, interval in (("quiet", 0.1), ("ailing", 3600)):
            changes = {"node": node, "snapshot_interval_seconds": interval, "collectors": [failing]}
            self.hub.ship(SNAPSHOTS, snapshot | changes)
        assert self.hub.ship(SHIPMENTS, past_shipment())["taken"]
        # No hub can watch the past, so the last run's gang is made short by hand.
        with contextlib.closing(sqlite3.connect(gauger.hub_ledger, timeout=120)) as books, books:
            day = (MONDAY, MONDAY + 8 * HOUR)
            books.execute("INSERT INTO gangs_tracked VALUES (?, ?)", day)
            books.execute("INSERT INTO shortfalls VALUES ('slurm/107/1', ?, ?, 'x/x')", day)
        old_price = gauger.write("old.yaml", "currency: EUR\nprices: [{per_hour: 2}]\n")
        gauger.run("ledger", "close", "2026-01", "--ledger", gauger.hub_ledger, "--config", old_price)

        ended = wait_for(lambda: [one for body in self.bodies[SHIPMENTS] for one in body["processes"]], "a process")
        self.pid = ended[0]["pid"]
        wait_for(lambda: self.hub.ask(API + "health")["devices"], "an incident")
        wait_for(lambda: self.hub.ask(API + "fleet")["totals"]["silent_nodes"], "a silent node")

    def site(self, role):
        return self.hub if role == "hub" else self.agent

    def least_query(self, path):
        """What a request to this route cannot do without."""
        query = {one["name"]: values_of(one)[0] for one in parameters_of(path) if one.get("required")}
        if "pid" in query:
            query["pid"] = self.pid
        return query | ({"node": "gpu01"} if path in (API + "snapshot", API + "process") else {})

    def least_body(self, path):
        return self.bodies[path][0] if path in self.bodies else None


@pytest.fixture(scope="module")
def cluster():
    with Gauger() as gauger, contextlib.ExitStack() as stack:
        yield Cluster(gauger, stack)


def values_of(parameter):
    """Its example and every value that its schema names, as they are written in a URL."""
    schema = parameter["schema"]
    values = [parameter["example"]] if "example" in parameter else []
    values += resolved(schema.get("items", schema)).get("enum", [])
    values += [schema[key] for key in ("default", "minimum", "maximum") if key in schema]
    joins = parameter.get("explode") is False
    return [
        ",".join(one) if isinstance(one, list) and joins else json.dumps(one) if isinstance(one, bool) else one
        for one in values
    ]


def test_the_document_is_sound():
    nodes = list(objects_in(DOCUMENT))
    components = DOCUMENT["components"]
    named = {
        f"#/components/{kind}/{name}" for kind in ("schemas", "parameters", "responses") for name in components[kind]
    }
    assert {node["$ref"] for node in nodes if "$ref" in node} == named
    assert len({operation["operationId"] for operation in OPERATIONS.values()}) == len(OPERATIONS)
    for schema in [*components["schemas"].values(), *(node["schema"] for node in nodes if "schema" in node)]:
        jsonschema.Draft202012Validator.check_schema(schema)
    for parameter in (node for node in nodes if "example" in node):
        Judge().check(parameter["example"], parameter["schema"])

    # Debian has the official schema of 3.0 alone. The document uses nothing newer outside its own schemas.
    frame = json.loads(
        json.dumps(DOCUMENT), object_hook=lambda node: node | {"schema": {}} if "schema" in node else node
    )
    frame["openapi"], frame["components"]["schemas"] = "3.0.3", {}
    official = json.loads(Path("/usr/share/openapi-specification/schemas/v3.0/schema.json").read_text())
    jsonschema.validate(frame, official)


def as_listed(path):
    return re.sub("^(/dcgm/|/apis/.*/gang/).*", r"\1...", path)


def test_the_described_routes_are_those_of_the_source():
    entries = re.findall(r'{"(/[^"]*)", Route::\w+(?:, Role::k(\w+))?}', (ROOT / "src/api/route_list.h").read_text())
    listed = {(role, path) for path, only in entries for role in ("agent", "hub") if only.lower() in ("", role)}
    assert {(role, as_listed(path)) for role, path in SERVED} == listed


@pytest.mark.parametrize("role", ["agent", "hub"])
def test_a_server_has_the_described_routes_and_methods_alone(cluster, role):
    site = cluster.site(role)
    assert site.ask(API + "openapi.json") == DOCUMENT
    status, body = site.server.request("/nothing", {"Authorization": f"Bearer {TOKENS['readToken']}"})
    own = {as_listed(path) for one, path in SERVED if one == role}
    assert (status, set(json.loads(body)["error"].split("there are ")[1].split(", "))) == (404, own)
    for path, operation in OPERATIONS.items():
        if role not in operation["tags"]:
            site.ask(path, cluster.least_query(path), status=404, token=TOKENS["readToken"])
            continue
        headers = {"Authorization": f"Bearer {tokens_of(path)[0]}"} if tokens_of(path) else {}
        for method in {"GET", "POST", "PUT", "DELETE"} - {METHODS[path]}:
            assert site.server.request(re.sub("[{}]", "", path), headers, method)[0] == 405, (method, path)


@pytest.mark.parametrize(("role", "path"), SERVED)
def test_a_route_takes_the_described_token(cluster, role, path):
    for token in (None, "wrong", *TOKENS.values()):
        status = 200 if token in tokens_of(path) or not tokens_of(path) else 401
        body = cluster.least_body(path) if status == 200 else None
        cluster.site(role).ask(path, cluster.least_query(path), token=token, status=status, body=body)


@pytest.mark.parametrize(("role", "path"), [one for one in SERVED if one[1].startswith(API) and parameters_of(one[1])])
def test_a_route_takes_the_described_parameters_alone(cluster, role, path):
    site, least = cluster.site(role), cluster.least_query(path)
    # All the books would have too many quarter-hours.
    company = {"top": {"summary": "true"}, "step": {"last": "1d"}}
    for parameter in parameters_of(path):
        name, schema = parameter["name"], parameter["schema"]
        good = values_of(parameter)
        bad = [schema[key] + step for key, step in (("minimum", -1), ("maximum", 1)) if key in schema]
        if schema["type"] != "string" or "enum" in schema:
            bad.append("nonsense")
        assert good, name
        # Those windows are understood, and end before the job began.
        success = 404 if path == API + "job" and name in ("to", "month") else 200
        for value, status in [*((one, success) for one in good), *((one, 400) for one in bad)]:
            if parameter["in"] == "header":
                site.ask(path, least, headers={name: value}, status=status)
            else:
                site.ask(path, least | company.get(name, {}) | {name: value}, status=status)
        if parameter.get("required"):
            site.ask(path, {key: value for key, value in least.items() if key != name}, status=400)

    own = {one["name"] for one in parameters_of(path)}
    others = {one["name"]: values_of(one)[0] for other in OPERATIONS for one in parameters_of(other)}
    for name in others.keys() - own:
        site.ask(path, least | {name: others[name]}, status=400)
    # The books' routes name what they take, and so show what the description lacks.
    for name, described in [("nonsense", own), *((one["name"], choices_of(one)) for one in parameters_of(path))]:
        if described:
            error = site.ask(path, least | {name: "nonsense"}, status=400)["error"]
            if "; there are " in error:
                assert set(error.split("; there are ")[1].split(", ")) == described


def choices_of(parameter):
    return set(resolved(parameter["schema"].get("items", parameter["schema"])).get("enum", ()))


def test_every_described_field_is_in_some_answer(cluster):
    hub, fields = cluster.hub, next(choices_of(one) for one in parameters_of(API + "report") if one["name"] == "by")
    for path, bodies in cluster.bodies.items():
        for body in list(bodies):
            hub.ship(path, body)
    for site in (cluster.agent, hub):
        for route in ("ps", "snapshot", "process", "fleet", "health", "report", "job", "findings", "timeline"):
            site.ask(API + route, cluster.least_query(API + route))
        site.ask(API + "report", {"summary": "true", "by": ",".join(fields)})
        site.ask(API + "events", {"after": 0}, events=8)
        assert site.ask(API + "events", {"after": 2**62}, events=1)[0]["kind"] == "missed"
        site.ask(API + "ps", {"node": "nowhere"}, status=404)
        for route in ("job", "timeline"):
            site.ask(API + route, {"id": "nothing"}, status=404)

    assert hub.ask(API + "snapshot", {"node": "quiet"})["nodes"][0]["silent"]
    assert hub.ask(API + "report", JANUARY)["closed_months"] == ["2026-01"]
    assert hub.ask(API + "report", {"month": "2026-02", "by": "run"})["adjustments"]
    assert hub.ask(API + "report", {"from": "2026-01-05", "to": "2026-01-06", "summary": "true"})["change"]
    assert hub.ask(API + "job", {"id": "101"})["findings"]
    kinds = {finding["kind"] for finding in hub.ask(API + "findings", JANUARY)["findings"]}
    assert kinds == set(DOCUMENT["components"]["schemas"]["FindingKind"]["enum"])
    for path in ("/api/v1/gangs", "/apis/v1/plugins/Coscheduling/gang/{namespace}/{name}"):
        hub.ask(path, cluster.least_query(path))
    assert cluster.judge.never_met() == []


def test_an_empty_hub_answers_as_described(gauger):
    hub = Site(start_hub(gauger), Judge())
    for route in ("ps", "fleet", "health", "report", "findings", "timeline"):
        hub.ask(API + route, token=None)
        hub.ask(API + route, token=None, headers={"Host": "example.org", "User-Agent": "Mozilla/5.0"}, status=403)
    hub.ask(API + "report", {"summary": "true"}, token=None)
    hub.ask(API + "snapshot", token=None, status=400)
    for path in (SHIPMENTS, SNAPSHOTS):
        hub.ask(path, body={}, status=400)
        hub.ask(path, headers={"Content-Length": str(9 << 20)}, status=413)


def test_a_field_too_many_or_too_few_is_noticed():
    schema = {"$ref": "#/components/schemas/Findings"}
    whole = {"from": None, "to": None, "currency": None, "simulated": False, "cost": None, "findings": []}
    whole |= {"count": 0, "hours": 0, "unpriced_hours": 0}
    Judge().check(whole, schema)
    lacking = [{key: value for key, value in whole.items() if key != name} for name in whole]
    for wrong in (*lacking, whole | {"more": 1}, whole | {"from": "Monday"}):
        with pytest.raises(jsonschema.ValidationError):
            Judge().check(wrong, schema)
