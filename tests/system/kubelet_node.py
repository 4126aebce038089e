"""A real Kubernetes of one node: the control plane with its controllers and scheduler, a kubelet and containerd."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from control_plane import IMAGE, ControlPlane, path_of, program
from harness import wait_for
from node_sandbox import API_IP, DNS_IP, HOST_NAME, NODE_IP, NodeSandbox
from pod_network import CNI_PLUGIN, ServiceNames
from sandbox import PATH

# It only ends a test that has already failed.
PATIENCE = 240
CONTROLLERS = (
    "daemonset deployment replicaset job cronjob garbagecollector serviceaccount root-ca-cert-publisher endpointslice"
    " persistentvolume-binder pvc-protection"
)
CONTAINERD = """
version = 2
root = "{folder}/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{image}"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
  cni = {{bin_dir = "{folder}/cni", conf_dir = "{folder}/cni"}}
"""
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "enableServer": False,
    "healthzPort": 0,
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "cgroupDriver": "cgroupfs",
    "clusterDNS": [DNS_IP],
    "clusterDomain": "cluster.local",
    "resolvConf": "",
    # These leave the host as it is, and take it as it is.
    "protectKernelDefaults": True,
    "makeIPTablesUtilChains": False,
    "volumePluginDir": "/var/lib/kubelet/volume-plugins",
    "oomScoreAdj": 0,
    "failSwapOn": False,
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "10Mi"},
    "nodeStatusUpdateFrequency": "1s",
}


class KubeletNode(NodeSandbox):
    """`plane` is its control plane. Pods can run IMAGE, which sleeps until it is told to end."""

    name = HOST_NAME
    plane = None

    def __init__(self):
        program("kubelet")
        busybox = shutil.which("busybox", path=PATH)
        if not busybox or b"/ld-linux" in Path(busybox).read_bytes():
            pytest.skip("needs busybox-static")
        super().__init__("containerd", "ctr", "runc")

    def __enter__(self):
        super().__enter__()
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self._launch("containerd", "--config", self._configure_containerd())
            with_accounts = "--disable-admission-plugins=TaintNodesByCondition"
            plane = ControlPlane(with_accounts, host=API_IP, port=443, sandbox=self)
            self.plane = self._undo.enter_context(plane)
            self._undo.enter_context(ServiceNames(plane))
            self._kubeconfig = f"--kubeconfig={plane.kubeconfig()}"
            self._start_controllers()
            self._import_busybox()
            self.start_kubelet()
            self.wait_for(self._takes_pods, "the node to be ready")
            on_failure.pop_all()
        return self

    def _launch(self, path, *flags):
        with (self.folder / f"{Path(path).name}.log").open("a") as log:
            return self.start(path, *flags, stdout=log, stderr=log)

    def _configure_containerd(self):
        for plugin in ("loopback", "routed"):
            self.write(f"cni/{plugin}", CNI_PLUGIN, 0o755)
        self.write("cni/pods.conf", json.dumps({"cniVersion": "0.3.1", "name": "pods", "type": "routed"}))
        return self.write("containerd.toml", CONTAINERD.format(folder=self.folder, image=IMAGE))

    def _start_controllers(self):
        alone = (self._kubeconfig, "--leader-elect=false", "--secure-port=0")
        self._launch(program("kube-scheduler"), *alone)
        self._launch(
            program("kube-controller-manager"),
            *alone,
            f"--controllers={','.join(CONTROLLERS.split())}",
            f"--root-ca-file={self.plane.certificate}",
            f"--flex-volume-plugin-dir={KUBELET['volumePluginDir']}",
        )

    def _import_busybox(self):
        root = self.folder / "busybox"
        (root / "bin").mkdir(parents=True)
        shutil.copy(shutil.which("busybox", path=PATH), root / "bin")
        for applet in ("sh", "sleep", "cp"):
            (root / "bin" / applet).symlink_to("busybox")
        self.wait_for(self.path("/run/containerd/containerd.sock").exists, "containerd to start")
        # Process 1 ignores a signal that it does not handle.
        self.import_image(IMAGE, root, Entrypoint=["/bin/sh", "-c", "trap exit TERM; sleep 100000 & wait"])

    def import_image(self, name, root, **config):
        """Makes an image of a folder. Keywords are its configuration's, such as Entrypoint."""
        parts = root.with_name(f"{root.name}-image")
        parts.mkdir()
        with tarfile.open(parts / "layer.tar", "w") as layer:
            layer.add(root, ".")
        digest = hashlib.sha256((parts / "layer.tar").read_bytes()).hexdigest()
        described = {
            "os": "linux",
            "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine],
            "config": {"Env": [f"PATH=/usr/local/bin:{PATH}"]} | config,
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]},
        }
        (parts / "config.json").write_text(json.dumps(described))
        manifest = {"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}
        (parts / "manifest.json").write_text(json.dumps([manifest]))
        archive = parts.with_suffix(".tar")
        subprocess.run(["tar", "-C", parts, "-cf", archive, *os.listdir(parts)], check=True)
        self.run("ctr", "--namespace=k8s.io", "--connect-timeout=2m", "images", "import", archive)

    def start_kubelet(self):
        config = self.write("kubelet.json", json.dumps(KUBELET))
        self._kubelet = self._launch(program("kubelet"), self._kubeconfig, f"--config={config}", f"--node-ip={NODE_IP}")

    def kill_kubelet(self):
        self._kubelet.kill()
        self._kubelet.wait()

    def _takes_pods(self):
        assert self._kubelet.poll() is None, self.account_of_trouble()
        status, node = self.plane.request("GET", f"/api/v1/nodes/{self.name}")
        return status == 200 and is_ready(node) and self.has_account("default")

    def has_account(self, namespace):
        """A namespace takes no pod before a controller has made its default account."""
        return self.plane.request("GET", f"/api/v1/namespaces/{namespace}/serviceaccounts/default")[0] == 200

    def namespace(self, name, **metadata):
        self.plane.namespace(name, **metadata)
        self.wait_for(lambda: self.has_account(name), f"the namespace {name}")

    def object(self):
        return self.plane.get(f"/api/v1/nodes/{self.name}")

    def wait_for(self, condition, what):
        try:
            return wait_for(condition, what, PATIENCE)
        except AssertionError as failure:
            raise AssertionError(f"{failure}\n{self.account_of_trouble()}") from None

    def await_value(self, read, expected):
        last = None

        def is_expected():
            nonlocal last
            return (last := read()) == expected

        try:
            self.wait_for(is_expected, read.__name__)
        except AssertionError as failure:
            raise AssertionError(f"expected {expected}\nlast had {last}\n{failure}") from None

    def account_of_trouble(self):
        logs = [*self.folder.glob("*.log"), *self.path("/var/log/pods").glob("*/*/*.log")]
        parts = [f"== {'/'.join(log.parts[-3:])}\n{log.read_text(errors='replace')[-2500:]}" for log in logs]
        if self.plane:
            warnings = self.plane.get("/api/v1/events?fieldSelector=type=Warning")["items"]
            parts += ["== warnings", *(f"{one['involvedObject']['name']}: {one['message']}" for one in warnings)]
        return "\n".join(parts)

    def await_running(self, a_pod):
        """Returns the pod once all its containers run."""

        def running():
            now = self.plane.get(path_of(a_pod))
            assert now["status"]["phase"] != "Failed", now["status"]
            states = [status["state"] for status in now["status"].get("containerStatuses", ())]
            return now if states and all("running" in state for state in states) else None

        return self.wait_for(running, f"the pod {a_pod['metadata']['name']} to run")

    def pid_of(self, running_pod, container="main"):
        """The host's number for a container's first process."""
        task = Path("/run/containerd/io.containerd.runtime.v2.task/k8s.io") / container_id(running_pod, container)
        return int(self.path(task / "init.pid").read_text())

    def log_of(self, a_pod):
        logs = self.path("/var/log/pods").glob(f"*_{a_pod['metadata']['uid']}/*/*.log")
        return "".join(log.read_text(errors="replace") for log in sorted(logs))


def conditions_of(an_object):
    return an_object["status"].get("conditions", ())


def is_ready(an_object):
    return any(one["type"] == "Ready" and one["status"] == "True" for one in conditions_of(an_object))


def container_id(running_pod, container="main"):
    (status,) = [status for status in running_pod["status"]["containerStatuses"] if status["name"] == container]
    return status["containerID"].removeprefix("containerd://")
