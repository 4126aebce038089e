"""`gauger dcgm-exporter -k`, with a kubelet played by the real gRPC library, and a real API server."""

import re
import socket
import subprocess

import pytest
from control_plane import pod, rule
from fake_kubelet import PodResources, claim, container
from harness import wait_for
from prometheus import peer
from scenarios import scenario

GPU = "nvidia.com/gpu"
SLICES = [
    {"profile": "3g.40gb", "instance": 1, "uuid": "MIG-a"},
    {"profile": "3g.40gb", "instance": 2, "uuid": "MIG-b"},
]
DEVICES = [{"uuid": "GPU-0", "minor": 5}, {"uuid": "GPU-1"}, {"uuid": "GPU-2", "slices": SLICES}]
OF_DEVICES = {"gpu", "UUID", "uuid", "pci_bus_id", "device", "modelName", "GPU_I_PROFILE", "GPU_I_ID", "Hostname"}
NOBODY = {"0": [{}], "1": [{}], "2.1": [{}], "2.2": [{}]}


@pytest.fixture
def kubelet(gauger):
    with PodResources(gauger.home / "kubelet") as running:
        yield running


def start(gauger, kubelet, *flags):
    counters = gauger.write("counters.csv", "DCGM_FI_DEV_FB_USED, gauge, Help.\n")
    own = ("--simulate", scenario(gauger, devices=DEVICES), "-f", counters, "-c", 200)
    return gauger.exporter(*own, "-k", "--pod-resources-kubelet-socket", kubelet.socket, *flags)


def workloads(exporter):
    """For each GPU or instance, the labels of each of its series that do not describe the device."""
    found = {}
    for text in re.findall(r"^DCGM_FI_DEV_FB_USED{(.*)} ", exporter.request("/metrics")[1], re.MULTILINE):
        labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
        row = ".".join(labels[key] for key in ("gpu", "GPU_I_ID") if key in labels)
        found.setdefault(row, []).append({key: value for key, value in labels.items() if key not in OF_DEVICES})
    return found


def expect(exporter, rows):
    try:
        wait_for(lambda: workloads(exporter) == NOBODY | rows, "the pod labels", timeout=60)
    except AssertionError:
        assert workloads(exporter) == NOBODY | rows, exporter.log


def named(name, **more):
    return {"container": "main", "namespace": "default", "pod": name} | more


def give(kubelet, name, *ids, resource=GPU):
    kubelet.put("default", name, container("main", {resource: ids}))


def test_each_device_names_its_pod_with_no_api_server(gauger, kubelet):
    kubelet.put("default", "two", container("main", {GPU: ["GPU-0"]}), container("side", {GPU: ["GPU-1"]}))
    give(kubelet, "cut", "MIG-b", resource="nvidia.com/mig-3g.40gb")
    give(kubelet, "other", "MIG-a", resource="example.com/thing")
    exporter = start(gauger, kubelet)
    expect(exporter, {"0": [named("two")], "1": [named("two", container="side")], "2.2": [named("cut")]})
    wait_for(lambda: exporter.get("/health") == "OK", "good health")
    assert "warning" not in exporter.log
    kubelet.remove("default", "two")
    give(kubelet, "on-gke", "nvidia5")
    expect(exporter, {"0": [named("on-gke")], "2.2": [named("cut")]})


def test_old_names_other_resources_and_jobs(gauger, kubelet):
    give(kubelet, "a", "GPU-0", resource="nvidia.com/gpu.shared")
    give(kubelet, "b", "1", resource="example.com/gpu")
    (gauger.home / "jobs").mkdir()
    gauger.write("jobs/0", "7\n8\n")
    gauger.write("jobs/2.1", "9\n")
    names = ("--nvidia-resource-names", "x/y,nvidia.com/gpu.shared", "--nvidia-resource-names=example.com/gpu")
    exporter = start(gauger, kubelet, "-o", *names, "--hpc-job-mapping-dir", gauger.home / "jobs")
    a, b = ({"container_name": "main", "pod_namespace": "default", "pod_name": name} for name in "ab")
    expect(exporter, {"0": [a | {"hpc_job": "7"}, a | {"hpc_job": "8"}], "1": [b], "2.1": [{"hpc_job": "9"}]})


def test_a_shared_gpu_is_repeated_only_if_that_is_asked_for(gauger, kubelet):
    give(kubelet, "z", "GPU-0::0")
    give(kubelet, "a", "GPU-0::3", "GPU-0::1")
    expect(start(gauger, kubelet), {"0": [named("a")]})
    each = [named("a", vgpu="1"), named("a", vgpu="3"), named("z", vgpu="0")]
    expect(start(gauger, kubelet, "--kubernetes-virtual-gpus"), {"0": each})


def test_hamis_slots_name_no_pod(gauger, kubelet):
    give(kubelet, "elsewhere", "GPU-0-3", "GPU-1-0")
    exporter = start(gauger, kubelet)
    wait_for(lambda: workloads(exporter) and "under HAMi" in exporter.log, "the warning")
    expect(exporter, {})
    assert exporter.log.count("under HAMi") == 1


def test_a_kubelet_that_hangs_or_is_away_costs_no_series(gauger):
    kubelet = PodResources(gauger.home / "kubelet")
    give(kubelet, "a", "GPU-1")
    kubelet.socket.parent.mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(str(kubelet.socket))
        mute.listen()
        mute.settimeout(60)
        exporter = start(gauger, kubelet)
        with mute.accept()[0]:
            expect(exporter, {})
    kubelet.socket.unlink()
    wait_for(lambda: str(kubelet.socket) in exporter.get("/health"), "the cause")
    with kubelet:
        expect(exporter, {"1": [named("a")]})
        wait_for(lambda: exporter.get("/health") == "OK", "good health")
    wait_for(lambda: "DEGRADED\nkubelet: " in exporter.get("/health"), "the loss to be seen")
    expect(exporter, {"1": [named("a")]})
    assert exporter.stop() == 0


def test_without_a_cluster_only_the_uid_is_missing(gauger, kubelet):
    give(kubelet, "a", "GPU-0")
    exporter = start(gauger, kubelet, "--kubernetes-enable-pod-uid", "--kubernetes-enable-dra")
    expect(exporter, {"0": [named("a")]})
    assert "pods get no UID, labels or claims" in exporter.log


@pytest.mark.parametrize("flag", ["--kubernetes-gpu-id-type", "--kubernetes-pod-label-allowlist-regex"])
def test_a_bad_value_is_refused(gauger, flag):
    assert f"{flag}: '(' is n" in gauger.run("dcgm-exporter", "-k", flag, "(", status=2).stderr


def test_a_pods_own_labels_cannot_spoil_the_page(gauger, kubelet, control_plane):
    token = control_plane.account("dcgm-pods", rule("pods", "list watch"))
    gauger.environment |= {"KUBECONFIG": str(control_plane.kubeconfig(token)), "NODE_NAME": "dcgm-labels"}
    labels = {"app.kubernetes.io/name": "x", "a-b": "first", "a.b": "second", "3d": "y", "gpu": "7", "namespace": "n"}
    uid = control_plane.create_pod(pod("dcgm-a", "dcgm-labels", labels=labels))["metadata"]["uid"]
    give(kubelet, "dcgm-a", "GPU-0")

    exporter = start(gauger, kubelet, "--kubernetes-enable-pod-labels", "--kubernetes-enable-pod-uid")
    safe = {"a_b": "first", "pod_label_3d": "y", "pod_label_gpu": "7", "pod_label_namespace": "n"}
    expect(exporter, {"0": [named("dcgm-a", pod_uid=uid, app_kubernetes_io_name="x", **safe)]})
    page = wait_for(lambda: "pod_label_gpu" in (text := exporter.request("/metrics")[1]) and text, "a whole page")
    check = subprocess.run([peer("promtool"), "check", "metrics"], input=page.encode(), capture_output=True)
    # It finds fault with dcgm-exporter's style, which it does only once it has parsed the page.
    assert b"error while linting" not in check.stderr
    assert b"label names should be written in 'snake_case'" in check.stderr

    allowed = ("--kubernetes-pod-label-allowlist-regex", r"^app\.,^tier$")
    exporter = start(gauger, kubelet, "--kubernetes-enable-pod-labels", *allowed)
    expect(exporter, {"0": [named("dcgm-a", app_kubernetes_io_name="x")]})
    control_plane.patch("/api/v1/namespaces/default/pods/dcgm-a", {"metadata": {"labels": {"tier": "gold"}}})
    expect(exporter, {"0": [named("dcgm-a", app_kubernetes_io_name="x", tier="gold")]})


def test_a_claims_device_is_found_by_its_resource_slice(gauger, kubelet, control_plane):
    token = control_plane.account("dcgm-claims", rule("resourceslices", "list watch", "resource.k8s.io"))
    gauger.environment |= {"KUBECONFIG": str(control_plane.kubeconfig(token)), "NODE_NAME": "dcgm-claims"}
    spec = {
        "driver": "gpu.nvidia.com",
        "nodeName": "dcgm-claims",
        "pool": {"name": "pool", "generation": 1, "resourceSliceCount": 1},
        "devices": [{"name": "gpu-0", "attributes": {"uuid": {"string": "GPU-1"}}}],
    }
    control_plane.post("/apis/resource.k8s.io/v1/resourceslices", {"metadata": {"name": "dcgm-claims"}, "spec": spec})
    kubelet.put("default", "a", container("main", claims=[claim("default", "c", "gpu.nvidia.com", "pool", "gpu-0")]))
    labels = {"claim_name": "c", "claim_namespace": "default", "driver_name": "gpu.nvidia.com", "pool_name": "pool"}
    labels = {f"dra_{key}": value for key, value in labels.items()}
    expect(start(gauger, kubelet, "--kubernetes-enable-dra"), {"1": [named("a", dra_device_name="gpu-0", **labels)]})
