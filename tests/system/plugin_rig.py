"""A node for `gauger device-plugin`: the real API server, the stand-in DCMI, and a test as kubelet and scheduler."""

import contextlib
import json
import secrets
import subprocess

import grpc
import pytest
from control_plane import container, path_of, pod, timestamp
from fake_kubelet import Plugin, Registration
from harness import PROGRAM, wait_for

WORD = "Ascend910B3"
RESOURCE = f"huawei.com/{WORD}"
LOCK = "hami.io/mutex.lock"
PHASE = "hami.io/bind-phase"
TO_ALLOCATE = f"hami.io/{WORD}-devices-to-allocate"
A, B, C = (f"0000000{letter}-00000001-00000002-00000003-00000004" for letter in "ABC")
# The physical ids are neither the logic ids nor the cards.
CHIPS = [
    {"name": "a", "vendor": "ascend", "uuid": A, "minor": 5, "card": 10},
    {"name": "b", "vendor": "ascend", "uuid": B, "minor": 3, "card": 11},
]
DEVICE_CONFIG = """\
nvidia:
  resourceCountName: nvidia.com/gpu
vnpus:
  hamiVnpuCore: false
  configs:
    - chipName: 310P3
      commonWord: Ascend310P
      resourceName: huawei.com/Ascend310P
      memoryAllocatable: 21527
    - chipName: 910B3
      commonWord: Ascend910B3
      resourceName: huawei.com/Ascend910B3
      resourceMemoryName: huawei.com/Ascend910B3-memory
      resourceCoreName: huawei.com/Ascend910B3-core
      memoryAllocatable: 65536
      memoryCapacity: 65536
      aiCore: 20
      templates:
        - {name: vir10_3c_32g, memory: 32768, aiCore: 10}
        - {name: vir05_1c_16g, memory: 16384, aiCore: 5}
"""


def share(*uuids, memory=65536, core=0):
    """One container's chips."""
    return [(uuid, memory, core) for uuid in uuids]


def asking_for(name, devices):
    limits = {RESOURCE: len(devices), f"{RESOURCE}-memory": devices[0][1]} if devices else {}
    return container(name, limits | ({f"{RESOURCE}-core": devices[0][2]} if devices and devices[0][2] else {}))


def device_lists(*containers):
    return "".join("".join(f"{u},{WORD},{memory},{core}:" for u, memory, core in one) + ";" for one in containers)


class Node:
    def __init__(self, gauger, plane, kubeconfig):
        self.gauger, self.plane = gauger, plane
        self.name = f"plugin-{secrets.token_hex(4)}"
        self.path = f"/api/v1/nodes/{self.name}"
        self.root = gauger.home / "hami-vnpu-core"
        self.folders = self.root / "containers"
        self.kubelet = Registration(gauger.home / "kubelet")
        self.socket = self.kubelet.socket.with_name(f"{WORD}.sock")
        self.call_log = gauger.home / "calls"
        self.plugin = self.log_file = None
        self.play()
        gauger.write("device-config.yaml", DEVICE_CONFIG)
        (gauger.home / "assets").mkdir()
        gauger.write("assets/libvnpu.so", "the library")
        gauger.write("assets/ld.so.preload", "/hami-vnpu-core/libvnpu.so\n")
        gauger.environment |= {
            "NODE_NAME": self.name,
            "KUBECONFIG": str(kubeconfig),
            "GAUGER_HAMI_ROOT": str(self.root),
            "GAUGER_KUBELET_ROOT": str(gauger.home / "kubelet"),
            "GAUGER_INTERVAL": "50ms",
            "GAUGER_CALL_LOG": str(self.call_log),
            "HAMI_VNPU_ASSETS_PATH": str(gauger.home / "assets"),
        }
        plane.node(self.name)

    def play(self, *faults, devices=CHIPS):
        self.scenario = self.gauger.write("scenario.yaml", json.dumps({"devices": devices, "faults": faults}))

    def arguments(self, soft=False, **entry):
        nodes = [{"name": "another", "vDeviceCount": 99}, {"name": self.name, "hami-vnpu-core": soft} | entry]
        return [
            *("device-plugin", "--simulate", self.scenario, "--config_file", self.gauger.home / "device-config.yaml"),
            *("--node_config_file", self.gauger.write("node-config.yaml", json.dumps({"nodes": nodes}))),
        ]

    def start(self, *flags, **entry):
        self.plugin = self.gauger.serve((PROGRAM, *self.arguments(**entry), *flags))
        self.log_file = self.plugin.log_file
        return self.plugin

    @contextlib.contextmanager
    def launched(self):
        """Without waiting for it to be ready."""
        self.log_file = self.gauger.home / "plugin.log"
        command = [PROGRAM, *self.arguments()]
        with self.log_file.open("w") as log, subprocess.Popen(command, env=self.gauger.environment, stderr=log) as run:
            try:
                yield
            finally:
                run.kill()

    def await_log(self, text):
        wait_for(lambda: text in self.log_file.read_text(), f"the log to say {text!r}", timeout=120)

    def calls(self):
        return [line.split()[-1] for line in self.call_log.read_text().splitlines()]

    def annotations(self, of=None):
        return self.plane.get(path_of(of) if of else self.path)["metadata"].get("annotations", {})

    def registered(self):
        """The chips that the scheduler sees."""
        return json.loads(self.annotations().get(f"hami.io/node-register-{WORD}", "null"))

    def lock(self, text):
        self.plane.patch(self.path, {"metadata": {"annotations": {LOCK: text}}})

    def schedule(self, *containers, init=(), soft=False, locks=True, **annotations):
        """Creates a pod with a container for each share, as HAMi's scheduler leaves it."""
        lists = device_lists(*init, *containers)
        written = {
            TO_ALLOCATE: lists,
            f"hami.io/{WORD}-devices-allocated": lists,
            "hami.io/vgpu-node": self.name,
            "hami.io/bind-time": "1700000000",
            PHASE: "allocating",
        } | ({"huawei.com/vnpu-mode": "hami-core"} if soft else {})
        name = f"{self.name}-{secrets.token_hex(3)}"
        if locks:
            self.lock(f"{timestamp()},default,{name}")
        regular = [asking_for(f"main{i}", devices) for i, devices in enumerate(containers)]
        spec = {"initContainers": [asking_for(f"init{i}", devices) for i, devices in enumerate(init)]}
        return self.plane.create_pod(pod(name, self.name, regular, spec=spec, annotations=written | annotations))

    def allocate(self, count=1):
        """For one container. The kubelet's choice of slots has nothing to do with the scheduler's chips."""
        with Plugin(self.socket) as plugin:
            (grant,) = plugin.allocate([f"{B}-{slot}" for slot in range(count)])
        assert not grant.devices
        mounts = {mount.container_path: (mount.host_path, mount.read_only) for mount in grant.mounts}
        return {entry.key: entry.value for entry in grant.envs}, mounts

    def refusal(self, count=1):
        with pytest.raises(grpc.RpcError) as caught:
            self.allocate(count)
        return caught.value.details()
