"""A real etcd and kube-apiserver on loopback. Nothing schedules or runs pods, so a test binds them and sets status."""

import http.client
import json
import secrets
import socket
import ssl
import subprocess
import tempfile
from datetime import datetime, timezone
from pathlib import Path

import pytest
from harness import PEERS, wait_for

PROGRAMS = PEERS / "kubernetes" / "bin"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
IMAGE = "localhost/busybox:1"


def program(name):
    if not (PROGRAMS / name).exists():
        pytest.skip(f"needs {name}, which scripts/test unpacks from conda-forge if micromamba is installed")
    return PROGRAMS / name


def timestamp(seconds=None):
    """As Kubernetes writes a time; by default, now."""
    moment = datetime.now(timezone.utc) if seconds is None else datetime.fromtimestamp(seconds, timezone.utc)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def rule(resources, verbs, group=""):
    """One rule of a role, such as rule("pods nodes/status", "get patch")."""
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split()}


def container(name="main", limits=None, **fields):
    return {"name": name, "image": IMAGE, "imagePullPolicy": "Never", "resources": {"limits": limits or {}}} | fields


def pod(name, node, containers=None, namespace="default", spec=None, **metadata):
    """A pod bound to `node`, not yet created. Other keywords are metadata: labels, annotations, ownerReferences."""
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace} | metadata,
        "spec": {"nodeName": node, "containers": containers or [container()]} | (spec or {}),
    }


def path_of(a_pod):
    return "/api/v1/namespaces/{namespace}/pods/{name}".format(**a_pod["metadata"])


def reserve_port():
    """A socket that never listens. A server may bind its port too, but the kernel gives that port to nobody else."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return holder


class ControlPlane:
    """Arguments are further flags of the API server, and win over the usual ones. Requests are the admin's."""

    def __init__(self, *flags, host="127.0.0.1", port=None, sandbox=None):
        self._etcd_program, self._server_program = program("etcd"), program("kube-apiserver")
        self._scratch = tempfile.TemporaryDirectory(prefix="gauger-k8s-", dir=sandbox and sandbox.folder)
        self._tether = sandbox.tether if sandbox else ()
        self._holders = [reserve_port() for _ in range(3)]
        self._etcd = self._server = None
        self.flags = list(flags)
        self.home = Path(self._scratch.name)
        free_port, self._etcd_port, self._peer_port = (holder.getsockname()[1] for holder in self._holders)
        self.host, self.port = host, port or free_port
        self.url = f"https://{self.host}:{self.port}"
        # The server's certificate is its own authority, and that of client certificates signed with `key`.
        self.certificate, self.key = self.home / "server.crt", self.home / "server.key"
        self.admin_token = secrets.token_hex(16)

    def __enter__(self):
        try:
            self._make_keys()
            self._start_etcd()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in filter(None, (self._server, self._etcd)):
            process.kill()
            process.wait()
        for holder in self._holders:
            holder.close()
        self._scratch.cleanup()

    def _make_keys(self):
        for command in (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=control-plane"
            f" -addext subjectAltName=IP:{self.host},DNS:localhost -keyout server.key -out server.crt",
            "ecparam -name prime256v1 -genkey -noout -out accounts.key",
        ):
            subprocess.run(["openssl", *command.split()], cwd=self.home, capture_output=True, check=True)
        (self.home / "tokens.csv").write_text(f"{self.admin_token},admin,admin,system:masters\n")
        self._tls = ssl.create_default_context(cafile=self.certificate)

    def _launch(self, path, *flags):
        with (self.home / f"{path.name}.log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen([*self._tether, path, *flags], cwd=self.home, env={}, **streams)

    def log(self, name="kube-apiserver"):
        return (self.home / f"{name}.log").read_text(errors="replace")

    def _start_etcd(self):
        clients, peers = (f"http://127.0.0.1:{port}" for port in (self._etcd_port, self._peer_port))
        self._etcd = self._launch(
            self._etcd_program,
            *("--name=only", "--data-dir=etcd", "--unsafe-no-fsync", f"--initial-cluster=only={peers}"),
            *(f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"),
            *(f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"),
        )

        def is_ready():
            assert self._etcd.poll() is None, self.log("etcd")
            return "serving insecure client requests" in self.log("etcd")

        wait_for(is_ready, "etcd to start", timeout=120)

    def start(self):
        """Starts the API server with `flags`, always on one port, and returns once it is ready."""
        self._server = self._launch(
            self._server_program,
            f"--etcd-servers=http://127.0.0.1:{self._etcd_port}",
            *(f"--bind-address={self.host}", f"--advertise-address={self.host}", f"--secure-port={self.port}"),
            *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24"),
            *("--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--client-ca-file=server.crt"),
            *("--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged"),
            f"--service-account-issuer={self.url}",
            *("--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"),
            # This etcd cannot serve a streaming list.
            "--feature-gates=WatchList=false",
            *self._admission(),
            *self.flags,
        )

        def is_ready():
            assert self._server.poll() is None, self.log()[-4000:]
            try:
                return all(self.request("GET", path)[0] == 200 for path in ("/readyz", "/api/v1/namespaces/default"))
            except OSError:
                return False

        wait_for(is_ready, "the API server to start", timeout=240)

    def _admission(self):
        """No controller makes a namespace's default account, or lifts a new node's taint."""
        if any(flag.startswith("--disable-admission-plugins") for flag in self.flags):
            return []
        return ["--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"]

    def stop(self):
        """Kills the API server. etcd keeps what it had."""
        self._server.kill()
        self._server.wait()

    def request(self, method, path, body=None, token=None):
        """Returns the status, and the body: parsed if it is JSON. A PATCH is a JSON merge patch."""
        headers = {
            "Authorization": f"Bearer {token or self.admin_token}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        }
        connection = http.client.HTTPSConnection(self.host, self.port, timeout=120, context=self._tls)
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
            return response.status, json.loads(text) if "json" in response.getheader("Content-Type", "") else text
        finally:
            connection.close()

    def _succeed(self, method, path, body=None):
        status, answer = self.request(method, path, body)
        assert status < 300, f"{method} {path}: {status} {answer}"
        return answer

    def get(self, path):
        return self._succeed("GET", path)

    def post(self, path, body):
        return self._succeed("POST", path, body)

    def patch(self, path, body):
        return self._succeed("PATCH", path, body)

    def delete(self, path):
        """With no grace, as no kubelet may be there to confirm a pod's end."""
        return self._succeed("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})

    def node(self, name, resources=None, **metadata):
        room = {"cpu": "64", "memory": "512Gi", "pods": "1000"} | (resources or {})
        status = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
        return self.post("/api/v1/nodes", {"metadata": {"name": name} | metadata, "status": status})

    def namespace(self, name, **metadata):
        return self.post("/api/v1/namespaces", {"metadata": {"name": name} | metadata})

    def create_pod(self, a_pod):
        """Takes what pod() returns. Returns the pod as stored, with its UID."""
        return self.post(path_of(a_pod).rpartition("/")[0], a_pod)

    def set_status(self, a_pod, **status):
        return self.patch(f"{path_of(a_pod)}/status", {"status": status})

    def delete_pod(self, a_pod):
        return self.delete(path_of(a_pod))

    def account(self, name, *rules, namespace="default"):
        """Makes a service account with these rules in the whole cluster. Returns a token, once the rules hold."""
        self.post(f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": {"name": name}})
        role = {"name": f"{namespace}-{name}"}
        self.post(f"{RBAC}/clusterroles", {"metadata": role, "rules": rules})
        subject = {"kind": "ServiceAccount", "name": name, "namespace": namespace}
        binding = {"metadata": role, "roleRef": {"kind": "ClusterRole"} | role, "subjects": [subject]}
        self.post(f"{RBAC}/clusterrolebindings", binding)
        token = self.token(name, namespace)
        for granted in rules[:1]:
            verb, resource, group = (granted[key][0] for key in ("verbs", "resources", "apiGroups"))
            which = granted.get("resourceNames", [""])[0]
            wait_for(lambda: self.may(token, verb, resource, group, name=which), "the role to hold")  # noqa: B023
        return token

    def token(self, name, namespace="default", **spec):
        """A new token of a service account. One with a `boundObjectRef` ends with that object."""
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token"
        return self.post(path, {"spec": spec})["status"]["token"]

    def may(self, token, verb, resource, group="", **attributes):
        """Whether RBAC allows it. Keywords narrow it to a `namespace` or a `name`."""
        resource, _, part = resource.partition("/")
        asked = {"verb": verb, "resource": resource, "subresource": part, "group": group} | attributes
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        status, answer = self.request("POST", path, {"spec": {"resourceAttributes": asked}}, token)
        return status == 201 and answer["status"]["allowed"]

    def kubeconfig(self, token=None, **user):
        """A new file for a token, or for a user's other fields, such as `tokenFile`. By default, the admin's."""
        cluster = {"server": self.url, "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user or {"token": token or self.admin_token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        path = self.home / f"kubeconfig-{secrets.token_hex(4)}"
        path.write_text(json.dumps(config, indent=2))
        return path


@pytest.fixture(scope="session")
def control_plane():
    """Shared by all tests, so each module uses names of its own. One that stops the server makes its own."""
    with ControlPlane() as plane:
        yield plane
