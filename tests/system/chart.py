"""The Helm chart, rendered, or installed on a real node with an image of the program under test."""

import base64
import http.client
import itertools
import json
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

from control_plane import program
from harness import BUILD, PROGRAM, ROOT
from kubelet_node import is_ready
from sandbox import PATH

CHART = ROOT / "deploy/helm/gauger"
CONTAINERFILE = (ROOT / "Containerfile").read_text()
IMAGE = {"repository": "localhost/gauger", "tag": "test", "pullPolicy": "Never"}
STAND_INS = BUILD / "lib/gauger/sim"
NAMESPACE = "gauger"


def helm(*arguments, values=None, status=0):
    with tempfile.TemporaryDirectory(prefix="gauger-helm-") as home:
        given = () if values is None else ("--values=-",)
        command = [program("helm"), *arguments, *given]
        text = json.dumps({"image": IMAGE} | (values or {}))
        result = subprocess.run(command, input=text, env={"HOME": home}, capture_output=True, text=True, timeout=300)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def libraries_of(*files):
    listing = subprocess.run(["ldd", *files], env={"PATH": PATH}, capture_output=True, text=True, check=True).stdout
    assert "not found" not in listing, listing
    return {Path(path) for path in re.findall(r"(/\S+) \(0x", listing)}


def programs_of_image():
    return [PROGRAM, PROGRAM.with_name("gauger-sampler"), *STAND_INS.iterdir()]


def assemble_image(node):
    """What the Containerfile copies from its build, on just the libraries that this needs."""
    root = node.folder / "gauger"
    ((options, prefix),) = re.findall(r"cmake --install build (.*) --prefix (\S+)", CONTAINERFILE)
    (target,) = re.findall(rf"^COPY --from=build {prefix} /(\S+)$", CONTAINERFILE, re.MULTILINE)
    subprocess.run(["cmake", "--install", BUILD, *options.split(), "--prefix", root / target], check=True)
    for source in (*libraries_of(*programs_of_image()), "/usr/share/zoneinfo/UTC"):
        target = root / os.path.relpath(source, "/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    for folder in ("run", "var"):
        (root / folder).mkdir()
    (root / "var/run").symlink_to("/run")
    subprocess.run(["chmod", "-R", "a+rX", root], check=True)
    (user,), (entrypoint,) = (
        re.findall(rf"^{word} (.*)", CONTAINERFILE, re.MULTILINE) for word in ("USER", "ENTRYPOINT")
    )
    node.import_image("{repository}:{tag}".format(**IMAGE), root, User=user, Entrypoint=json.loads(entrypoint))


def environment_of(pid):
    return dict(entry.split("=", 1) for entry in Path(f"/proc/{pid}/environ").read_text().split("\0") if entry)


def fetch(connection, path, **headers):
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


class Release:
    """The release `gauger`. Its stand-in drivers play the file `scenario`, which the agents' pods must mount."""

    def __init__(self, node, scenario, devices):
        self.node, self.plane, self.scenario = node, node.plane, scenario
        self._lasting = {"start": int(time.time()), "devices": devices}
        self.play()
        assemble_image(node)
        node.namespace(NAMESPACE)

    def play(self, **sections):
        self.node.write(self.scenario, json.dumps(self._lasting | sections))

    def helm(self, *arguments, **options):
        return helm(*arguments, f"--namespace={NAMESPACE}", f"--kubeconfig={self.plane.kubeconfig()}", **options)

    def install(self, values):
        """Installs or upgrades it, and returns once the pods of these values, and no others, are ready."""
        self.values = values
        self.helm("upgrade", "--install", "gauger", CHART, values=values)
        self.node.wait_for(self._is_rolled_out, "the chart's pods to be ready")

    def _is_rolled_out(self):
        apps = f"/apis/apps/v1/namespaces/{NAMESPACE}"
        counts = {
            "daemonsets": ("desiredNumberScheduled", "updatedNumberScheduled", "numberReady"),
            "deployments": ("replicas", "updatedReplicas", "readyReplicas"),
        }
        return all(
            item["status"].get("observedGeneration") == item["metadata"]["generation"]
            and {item["status"].get(name) for name in names} == {item["spec"].get("replicas", 1)}
            for kind, names in counts.items()
            for item in self.plane.get(f"{apps}/{kind}")["items"]
        )

    def pods(self, component):
        path = f"/api/v1/namespaces/{NAMESPACE}/pods?labelSelector=app.kubernetes.io/component={component}"
        return [pod for pod in self.plane.get(path)["items"] if "deletionTimestamp" not in pod["metadata"]]

    def pod(self, component):
        return self.node.wait_for(lambda: next(filter(is_ready, self.pods(component)), None), f"a ready {component}")

    def pid(self, component):
        return self.node.pid_of(self.pod(component), component)

    def log(self, component):
        return self.node.log_of(self.pod(component))

    def token(self, component):
        """The one that the kubelet gave its pod."""
        return Path(f"/proc/{self.pid(component)}/root/run/secrets/kubernetes.io/serviceaccount/token").read_text()

    def rights(self, component):
        """The verbs by resource that its token has, beyond those of an account with no role."""

        def of(token):
            path, review = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", {"spec": {"namespace": NAMESPACE}}
            found = {}
            for rule in self.plane.request("POST", path, review, token)[1]["status"]["resourceRules"]:
                for resource, group in itertools.product(rule["resources"], rule["apiGroups"]):
                    found.setdefault(f"{resource}.{group}".rstrip("."), set()).update(rule["verbs"])
            return found

        anybodys = of(self.plane.token("default", NAMESPACE))
        return {name: verbs for name, verbs in of(self.token(component)).items() if verbs != anybodys.get(name)}

    def refusal(self, component, path, patch):
        """Why its token may not make this change, or None if it may. Nothing is changed."""
        status, answer = self.plane.request("PATCH", f"{path}?dryRun=All", patch, self.token(component))
        return None if status == 200 else answer["message"]

    def secret(self, name, key):
        secret = self.plane.get(f"/api/v1/namespaces/{NAMESPACE}/secrets/gauger-{name}")
        return base64.b64decode(secret["data"][key]).decode()

    def json(self, *arguments):
        """Runs gauger with the files and variables of the agent's container, as `kubectl exec` does."""
        pid = self.pid("agent")
        variables = (f"{name}={value}" for name, value in environment_of(pid).items())
        command = ("nsenter", "--mount", "--net", f"--target={pid}", "gauger", *arguments, "--json")
        return json.loads(self.node.run("env", "-i", *variables, *command))

    def metrics(self, port=9455):
        address = self.pod("agent")["status"]["podIP"]
        status, page = fetch(http.client.HTTPConnection(address, port, timeout=60), "/metrics")
        assert status == 200, page
        return page

    def ask_hub(self, path, token="read-token"):
        """Returns the status and the JSON. The certificate is trusted as it is; the agents check its name."""
        tls = ssl.create_default_context(cadata=self.secret("tls", "ca.crt"))
        tls.check_hostname = False
        connection = http.client.HTTPSConnection(self.pod("hub")["status"]["podIP"], 9456, timeout=60, context=tls)
        status, body = fetch(connection, path, Authorization=f"Bearer {self.secret(token, 'token')}")
        return status, json.loads(body)

    def add_disk(self):
        """For the hub's claim, in place of a provisioner."""
        self.node.path("/var/lib/disk").mkdir()
        here = {"key": "kubernetes.io/hostname", "operator": "In", "values": [self.node.name]}
        spec = {
            "capacity": {"storage": "10Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": "/var/lib/disk"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
        }
        self.plane.post("/api/v1/persistentvolumes", {"metadata": {"name": "disk"}, "spec": spec})

    def label_node(self, labels):
        self.plane.patch(f"/api/v1/nodes/{self.node.name}", {"metadata": {"labels": labels}})


def variables(**values):
    return [{"name": name, "value": str(value)} for name, value in values.items()]
