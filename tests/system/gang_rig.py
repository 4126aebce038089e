"""Gangs on a real API server: every dialect's objects, nodes with GPUs, kube-scheduler and `gauger scheduler`."""

import contextlib
import json
import secrets
import subprocess

from control_plane import container, path_of, pod, program, rule
from harness import PROGRAM, wait_for

GPU = "nvidia.com/gpu"
HOSTNAME = "kubernetes.io/hostname"
GATE = "gauger/gang"
KOORDINATOR = "gang.scheduling.koordinator.sh/"
# Who binds: gauger, or kube-scheduler once gauger has lifted its gate.
WAYS = ("named", "gated")
POD_GROUP_APIS = {
    "old-sig": "scheduling.sigs.k8s.io/v1alpha1",
    "sig": "scheduling.x-k8s.io/v1alpha1",
    "volcano": "scheduling.volcano.sh/v1beta1",
    "kai": "scheduling.run.ai/v2alpha2",
}
# All that Kubernetes 1.34 can hold.
DIALECTS = ("koordinator", "lightweight", *POD_GROUP_APIS)
POD_GROUP_GROUPS = [api.partition("/")[0] for api in POD_GROUP_APIS.values()]
WATCHER_RULES = (
    rule("pods nodes persistentvolumeclaims persistentvolumes", "list watch"),
    *(rule("podgroups workloads", "list watch", group) for group in ("scheduling.k8s.io", *POD_GROUP_GROUPS)),
)
SCHEDULER_RULES = (
    *WATCHER_RULES,
    rule("pods", "get patch"),
    rule("pods/binding", "create"),
    rule("pods/status", "patch"),
    rule("podgroups", "patch", "scheduling.sigs.k8s.io"),
    *(rule("podgroups", "get", group) for group in POD_GROUP_GROUPS),
    *(rule("podgroups/status", "patch", group) for group in POD_GROUP_GROUPS),
    rule("events", "create", "events.k8s.io"),
    rule("leases", "get create update", "coordination.k8s.io"),
)
PATIENCE = 120


def install_pod_groups(plane, dialects=tuple(POD_GROUP_APIS)):
    """CRDs that take any fields, so that malformed ones can be stored too. Those already there are left."""
    for dialect in dialects:
        group, version = POD_GROUP_APIS[dialect].split("/")
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        served = {"name": version, "served": True, "storage": True, "schema": schema}
        if dialect != "old-sig":
            served["subresources"] = {"status": {}}
        names = {"kind": "PodGroup", "plural": "podgroups"}
        definition = {
            "metadata": {"name": f"podgroups.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
            "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [served]},
        }
        status, answer = plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        assert status in (201, 409), answer
    paths = [f"/apis/{POD_GROUP_APIS[dialect]}/podgroups" for dialect in dialects]
    wait_for(lambda: all(plane.request("GET", path)[0] == 200 for path in paths), "the CRDs", PATIENCE)


def pod_group_path(dialect, namespace, name):
    return f"/apis/{POD_GROUP_APIS[dialect]}/namespaces/{namespace}/podgroups/{name}"


def koordinator_settings(**settings):
    """Annotations from keywords such as mode="NonStrict", waiting_time="90s" or groups=["ns/a", "ns/b"]."""
    return {
        KOORDINATOR + key.replace("_", "-"): json.dumps(value) if isinstance(value, list) else str(value)
        for key, value in settings.items()
    }


def create_pod_group(plane, dialect, namespace, name, minimum, annotations=None, **spec):
    body = {
        "apiVersion": POD_GROUP_APIS[dialect],
        "kind": "PodGroup",
        "metadata": {"name": name, "annotations": annotations or {}},
        "spec": {"minMember": minimum} | spec,
    }
    return plane.post(pod_group_path(dialect, namespace, name).rpartition("/")[0], body)


def membership(dialect, gang, minimum):
    """A member's labels and annotations. Only the dialects without a PodGroup carry the minimum."""
    lightweight = "pod-group.scheduling.sigs.k8s.io"
    return {
        "koordinator": ({}, koordinator_settings(name=gang, min_available=minimum)),
        "lightweight": ({f"{lightweight}/name": gang, f"{lightweight}/min-available": str(minimum)}, {}),
        "old-sig": ({lightweight: gang}, {}),
        "sig": ({"scheduling.x-k8s.io/pod-group": gang}, {}),
        "volcano": ({}, {"scheduling.k8s.io/group-name": gang}),
        "kai": ({}, {"pod-group-name": gang}),
    }[dialect]


def waiting_pod(name, namespace, way, gpus=1, spec=None, **metadata):
    """Not yet created. `way` is one of WAYS, or None for a pod that is kube-scheduler's alone."""
    ours = {"named": {"schedulerName": "gauger"}, "gated": {"schedulingGates": [{"name": GATE}]}, None: {}}[way]
    containers = [container(limits={GPU: str(gpus)} if gpus else {})]
    return pod(name, "", containers, namespace, ours | (spec or {}), **metadata)


def member(name, namespace, way, gang, minimum, dialect="koordinator", labels=None, annotations=None, **options):
    """A waiting_pod() in a gang."""
    own_labels, own_annotations = membership(dialect, gang, minimum)
    metadata = {"labels": own_labels | (labels or {}), "annotations": own_annotations | (annotations or {})}
    return waiting_pod(name, namespace, way, **metadata, **options)


def gpu_node(plane, name, gpus=8, labels=None, resources=None):
    return plane.node(name, {GPU: str(gpus)} | (resources or {}), labels={HOSTNAME: name} | (labels or {}))


def scheduled_condition(a_pod):
    """Its condition PodScheduled; empty if it has none."""
    return next((one for one in a_pod["status"].get("conditions", []) if one["type"] == "PodScheduled"), {})


def node_of(plane, a_pod):
    return plane.get(path_of(a_pod))["spec"].get("nodeName")


@contextlib.contextmanager
def kube_scheduler(plane):
    """The real one, listening on no port and unthrottled. Yields its process once it has judged a pod."""
    config = plane.home / "kube-scheduler.json"
    settings = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "leaderElection": {"leaderElect": False},
        "podMaxBackoffSeconds": 1,
        "clientConnection": {"kubeconfig": str(plane.kubeconfig()), "qps": 5000, "burst": 5000},
    }
    config.write_text(json.dumps(settings))
    command = [program("kube-scheduler"), f"--config={config}", "--bind-address=127.0.0.1", "--secure-port=0"]
    with (plane.home / "kube-scheduler.log").open("a") as log:
        process = subprocess.Popen(command, env={}, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        nowhere = {"nodeSelector": {HOSTNAME: "nowhere"}}
        probe = plane.create_pod(waiting_pod(f"probe-{secrets.token_hex(4)}", "default", None, 0, nowhere))

        def has_judged():
            assert process.poll() is None, plane.log("kube-scheduler")[-4000:]
            return scheduled_condition(plane.get(path_of(probe)))

        wait_for(has_judged, "kube-scheduler to start", timeout=240)
        plane.delete_pod(probe)
        yield process
    finally:
        process.kill()
        process.wait()


def scheduler_account(plane, name="gauger-scheduler"):
    """The token of a new service account that may do what the scheduler needs, and no more."""
    return plane.account(name, *SCHEDULER_RULES)


def start_scheduler(gauger, kubeconfig, *flags, leads=True):
    """Returns a harness.Agent, once it leads unless `leads` is false. Its Lease is in the namespace `default`."""
    command = (PROGRAM, "scheduler", "--kubeconfig", kubeconfig, "--listen", "127.0.0.1:0")
    scheduler = gauger.serve((*command, "--lease-namespace", "default", *flags))
    if leads:
        wait_until_leading(scheduler)
    return scheduler


def wait_until_leading(scheduler):
    def leads():
        assert scheduler.process.poll() is None, scheduler.log
        return "leading" in scheduler.log

    wait_for(leads, "the scheduler to lead", PATIENCE)
