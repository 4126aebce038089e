"""The Kubernetes client against a real API server. Pods hold chips by HAMi's annotations, so no kubelet is needed."""

import base64
import contextlib
import json
import os
import secrets
import select
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from datetime import datetime
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from control_plane import RBAC, ControlPlane, container, pod, rule
from hami_scheduler import scheduled_pod, soft
from harness import wait_for

CHIP = "00000001-00000000-00000000-00000000-00000000"
RULES = (rule("pods namespaces", "list watch"), rule("replicasets", "get", "apps"))
FLOW_CONTROL = "/apis/flowcontrol.apiserver.k8s.io/v1"
ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "rules": [{"level": "None", "userGroups": ["system:masters"]}, {"level": "Metadata"}],
}


def until(condition, what):
    return wait_for(condition, what, timeout=240)


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        head = list(iter(lambda: self.rfile.readline().strip(), b""))
        if not head or head[0].split()[:2] != [b"CONNECT", b"127.0.0.1:%d" % self.server.target_port]:
            return
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target_port)) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while self.server.is_open:
                for end in select.select([self.connection, far], [], [], 0.05)[0]:
                    if not (data := end.recv(1 << 16)) or not self.server.is_open:
                        return
                    (self.connection if end is far else far).sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    """An HTTP proxy to the API server alone. While it is not open, it cuts every connection."""

    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), Tunnel)
        self.target_port, self.is_open = target_port, True
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class Node:
    """A node and a service account of one name, and the agent there."""

    def __init__(self, gauger, plane):
        self.gauger, self.plane = gauger, plane
        self.name = f"client-{secrets.token_hex(4)}"
        self.user = f"system:serviceaccount:default:{self.name}"
        self.token = plane.account(self.name, *RULES)
        gauger.environment["GAUGER_KUBELET_ROOT"] = str(gauger.home)

    def start(self, *arguments, **options):
        devices = [{"vendor": "ascend", "model": "910B3", "uuid": CHIP}]
        scenario = self.gauger.write("node.yaml", json.dumps({"devices": devices}))
        flags = ("--kubernetes", "--node-name", self.name, "--simulate", scenario, "--interval", "100ms")
        self.agent = self.gauger.agent(*flags, *arguments, **options)

    def watch(self, user=None, cluster=None):
        """Takes the kubeconfig's user, and changes to its cluster."""
        config = json.loads(self.plane.kubeconfig(self.token).read_text())
        if user:
            config["users"][0]["user"] = user
        config["clusters"][0]["cluster"] |= cluster or {}
        self.start("--kubeconfig", self.gauger.write("kubeconfig", json.dumps(config)))

    def bind(self, name, **metadata):
        return self.plane.create_pod(scheduled_pod(f"{self.name}-{name}", self.name, {"m": [soft(CHIP)]}, **metadata))

    def ps(self):
        return self.agent.json("/api/v1/ps")

    def owners(self):
        return [holding["owner"] for device in self.ps()["devices"] for holding in device["holdings"]]

    def collector(self):
        return next(one for one in self.ps()["collectors"] if one["name"] == "kubernetes")

    def await_holders(self, *names):
        wanted = {f"{self.name}-{name}" for name in names}
        until(lambda: {owner["pod"] for owner in self.owners()} == wanted, f"the holders {wanted}")
        until(lambda: self.collector()["state"] == "working", "the collector to work")

    def await_failure(self, text=""):
        until(lambda: (one := self.collector())["state"] == "failing" and text in one["detail"], f"a failure: {text}")

    def audit(self, stage, resource=None, verb=None):
        lines = (self.plane.home / "audit.log").read_text().split("\n")[:-1]
        return [
            entry
            for entry in (json.loads(line) for line in lines if self.user in line)
            if entry.get("userAgent", "").startswith("gauger/")
            and entry["stage"] == stage
            and resource in (None, entry.get("objectRef", {}).get("resource"))
            and verb in (None, entry["verb"])
        ]

    def requests(self, resource=None, verb=None):
        return [entry["requestURI"] for entry in self.audit("RequestReceived", resource, verb)]

    def await_watches(self):
        for resource in ("pods", "namespaces"):
            until(lambda: self.audit("ResponseStarted", resource, "watch"), f"a watch of {resource}")  # noqa: B023

    def make_certificate(self):
        """For the service account's user, in the home as user.crt and user.key."""
        for command in (
            f"req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={self.user} -keyout user.key -out csr",
            f"x509 -req -in csr -CA {self.plane.certificate} -CAkey {self.plane.key} -set_serial 2 -out user.crt",
        ):
            subprocess.run(["openssl", *command.split()], cwd=self.gauger.home, capture_output=True, check=True)
        return [(self.gauger.home / name).read_text() for name in ("user.crt", "user.key")]

    def exec_user(self, status):
        version = "client.authentication.k8s.io/v1"
        self.gauger.write("login", '#!/bin/sh\nprintf %s "$CREDENTIAL"\n').chmod(0o755)
        credential = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
        return {
            "exec": {"apiVersion": version, "command": "./login", "env": [{"name": "CREDENTIAL", "value": credential}]}
        }


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


def take_the_only_seat(plane, token):
    """A level without seats still serves one request at a time. Returns the socket of one whose body never comes."""
    tls = ssl.create_default_context(cafile=plane.certificate)
    holder = tls.wrap_socket(socket.create_connection((plane.host, plane.port), 120), server_hostname=plane.host)
    holder.sendall(
        "POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {token}\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n".encode()
    )
    if b" 100 " in holder.recv(20) and plane.request("GET", "/api/v1/namespaces", token=token)[0] == 429:
        return holder
    holder.close()
    return None


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    policy = tmp_path_factory.mktemp("audit") / "policy.json"
    policy.write_text(json.dumps(AUDIT_POLICY))
    with ControlPlane(f"--audit-policy-file={policy}", "--audit-log-path=audit.log", "--request-timeout=10m") as own:
        yield own


@pytest.fixture
def node(gauger, plane):
    return Node(gauger, plane)


@pytest.fixture
def proxy(plane):
    with Proxy(plane.port) as server:
        yield server
        server.is_open = False
        server.shutdown()


def test_an_agent_asks_for_its_own_nodes_pods_in_pages_and_never_in_a_tick_or_scrape(node, plane):
    for number in range(150):
        plane.create_pod(pod(f"{node.name}-{number}", node.name))
    labels = {f"label-{number}": "x" for number in range(2000)}
    node.bind("on-the-second-page", labels=labels, annotations={"note": "<\x00\u2028" * 40_000})
    plane.create_pod(scheduled_pod(f"{node.name}-foreign", "another", {"m": [soft(CHIP)]}))
    started = time.monotonic()
    node.watch()
    node.await_holders("on-the-second-page")
    node.await_watches()
    before = node.requests()

    ticks = set()
    until(lambda: node.agent.get("/metrics") and (ticks.add(node.ps()["time"]) or len(ticks) > 20), "20 ticks")
    node.bind("late")
    node.await_holders("on-the-second-page", "late")

    later = node.requests()[len(before) :]
    # Each of the two watches is renewed after two minutes of silence.
    assert len(later) <= 2 * ((time.monotonic() - started) // 120), later
    queries = [parse_qs(urlsplit(uri).query) for uri in node.requests("pods")]
    assert {query["fieldSelector"][0] for query in queries} == {f"spec.nodeName={node.name}"}
    assert any("continue" in query for query in queries)
    assert {urlsplit(uri).path for uri in before} == {"/api/v1/pods", "/api/v1/namespaces"}


def test_a_watch_that_is_cut_resumes_without_a_list(node, plane, proxy):
    first = node.bind("first")
    node.watch(cluster={"proxy-url": proxy.url})
    node.await_holders("first")
    node.await_watches()
    lists = node.requests("pods", "list")

    proxy.is_open = False
    node.await_failure("through its proxy")
    plane.delete_pod(first)
    node.bind("second")
    proxy.is_open = True
    node.await_holders("second")
    assert node.requests("pods", "list") == lists


def test_readings_go_on_while_the_server_is_away_and_pods_are_seen_after(node, plane):
    node.bind("before")
    node.watch()
    node.await_holders("before")

    plane.stop()
    try:
        node.await_failure(f"cannot connect to the API server at 127.0.0.1:{plane.port}")
        seen = node.ps()["time"]
        until(lambda: node.ps()["time"] != seen, "a tick")
        assert len(node.owners()) == 1
    finally:
        plane.start()
    node.bind("after")
    node.await_holders("before", "after")


def test_after_a_410_a_new_list_shows_what_was_deleted(node, plane, proxy):
    gone = node.bind("gone")
    node.bind("kept")
    node.watch(cluster={"proxy-url": proxy.url})
    node.await_holders("gone", "kept")
    node.await_watches()

    proxy.is_open = False
    node.await_failure()
    plane.delete_pod(gone)
    node.bind("new")
    # A server that starts has no history.
    plane.stop()
    plane.start()
    watches = len(node.requests("pods", "watch"))
    proxy.is_open = True
    node.await_holders("kept", "new")

    answer = plane.get(node.requests("pods", "watch")[watches])
    assert (answer["type"], answer["object"]["code"]) == ("ERROR", 410)


def test_a_429_is_waited_out(node, plane):
    named = {"metadata": {"name": node.name}}
    limited = {"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}
    plane.post(f"{FLOW_CONTROL}/prioritylevelconfigurations", named | {"spec": {"type": "Limited", "limited": limited}})
    everything = {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "clusterScope": True}
    rules = [{"subjects": [{"kind": "User", "user": {"name": node.user}}], "resourceRules": [everything]}]
    schema = {"priorityLevelConfiguration": {"name": node.name}, "matchingPrecedence": 100, "rules": rules}
    plane.post(f"{FLOW_CONTROL}/flowschemas", named | {"spec": schema})
    node.bind("patient")

    def refusals():
        return [entry for entry in node.audit("ResponseComplete", "pods") if entry["responseStatus"]["code"] == 429]

    with until(lambda: take_the_only_seat(plane, node.token), "the server to throttle"):
        node.watch()
        until(lambda: len(refusals()) >= 2, "a second try")
        assert node.collector()["state"] == "failing"
    node.await_holders("patient")
    times = [datetime.fromisoformat(entry["requestReceivedTimestamp"].rstrip("Z")) for entry in refusals()]
    assert min(later - earlier for earlier, later in pairwise(times)).total_seconds() > 0.9


def test_a_pods_token_is_read_again_when_it_has_rotated(node, plane, gauger):
    if os.geteuid() != 0:
        pytest.skip("needs root, to mount the service account's folder")
    secret = plane.post("/api/v1/namespaces/default/secrets", {"metadata": {"name": node.name}})
    bound = {"apiVersion": "v1", "kind": "Secret", "name": node.name, "uid": secret["metadata"]["uid"]}
    old_token = plane.token(node.name, boundObjectRef=bound)
    gauger.write("token", old_token)
    gauger.write("ca.crt", plane.certificate.read_text())
    gauger.environment |= {"KUBERNETES_SERVICE_HOST": plane.host, "KUBERNETES_SERVICE_PORT": str(plane.port)}
    mount = f"mount -t tmpfs none /var/run && mkdir -p {ACCOUNT_FOLDER} && mount --bind ~ {ACCOUNT_FOLDER}"
    node.bind("before")
    node.start(prefix=("unshare", "--mount", "sh", "-c", f'{mount} && exec "$0" "$@"'))
    node.await_holders("before")

    gauger.write("token", node.token)
    plane.delete(f"/api/v1/namespaces/default/secrets/{node.name}")
    until(lambda: plane.request("GET", "/api/v1/namespaces", token=old_token)[0] == 401, "the old token to end")

    def owned_by(kind, name, uid):
        return [{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": uid, "controller": True}]

    # A watch that is open outlives its token, so this pod's job takes a new request.
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container()]}}
    metadata = {"name": node.name, "ownerReferences": owned_by("Deployment", "web", "1")}
    replica_set = {"metadata": metadata, "spec": {"selector": {"matchLabels": labels}, "template": template}}
    uid = plane.post("/apis/apps/v1/namespaces/default/replicasets", replica_set)["metadata"]["uid"]
    node.bind("after", ownerReferences=owned_by("ReplicaSet", node.name, uid))
    until(lambda: "web" in [owner["job"] for owner in node.owners()], "the pod's job")
    shown = node.agent.log + node.agent.get("/api/v1/ps") + node.agent.get("/metrics")
    assert old_token not in shown
    assert node.token not in shown


@pytest.mark.parametrize("form", ["certificate files", "certificate data", "exec token", "exec certificate", "as"])
def test_each_kind_of_user_gets_in(node, plane, form):
    certificate, key = node.make_certificate()
    users = {
        "certificate files": lambda: {"client-certificate": "user.crt", "client-key": "user.key"},
        "certificate data": lambda: {
            "client-certificate-data": in_base64(certificate),
            "client-key-data": in_base64(key),
        },
        "exec token": lambda: node.exec_user({"token": node.token}),
        "exec certificate": lambda: node.exec_user({"clientCertificateData": certificate, "clientKeyData": key}),
        "as": lambda: {
            "token": plane.account(f"{node.name}-as", rule("serviceaccounts", "impersonate")),
            "as": node.user,
        },
    }
    node.bind("seen")
    node.watch(users[form]())
    node.await_holders("seen")


def test_the_servers_certificate_is_checked_against_the_name_and_the_authority(node, plane):
    node.bind("seen")
    stranger = in_base64(node.make_certificate()[0])
    own = in_base64(plane.certificate.read_text())
    for cluster, is_trusted in (
        ({"tls-server-name": "localhost", "certificate-authority": None, "certificate-authority-data": own}, True),
        ({"certificate-authority": None, "insecure-skip-tls-verify": True}, True),
        ({"tls-server-name": "another.invalid"}, False),
        ({"certificate-authority": None, "certificate-authority-data": stranger}, False),
        ({"certificate-authority": None}, False),
    ):
        node.watch(cluster=cluster)
        if is_trusted:
            node.await_holders("seen")
        else:
            node.await_failure("cannot trust the API server")
        assert node.agent.stop() == 0


def test_a_right_that_is_lacking_is_named_and_may_be_granted_later(node, plane):
    role = f"{RBAC}/clusterroles/default-{node.name}"
    plane.patch(role, {"rules": [rule("pods", "list"), rule("namespaces", "list watch")]})
    until(lambda: not plane.may(node.token, "watch", "pods"), "the role to change")
    node.watch()
    node.await_failure("give gauger's RBAC role the verb 'watch' on 'pods'")
    node.bind("seen")
    plane.patch(role, {"rules": RULES})
    node.await_holders("seen")


def test_a_bad_kubeconfig_stops_the_agent_with_its_line(gauger, plane):
    config = plane.kubeconfig(**{"auth-provider": {"name": "gcp"}})
    result = gauger.run("agent", "--kubernetes", "--kubeconfig", config, "--ledger", gauger.ledger, status=1)
    line = next(number for number, text in enumerate(config.read_text().split("\n"), 1) if "auth-provider" in text)
    assert f"{config}:{line}: auth-provider: it is not supported" in result.stderr
