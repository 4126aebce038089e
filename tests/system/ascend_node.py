"""A real node with the stand-in DCMI where Huawei's driver would be, and the chart's agent and plugin on it."""

import json
from pathlib import Path

import hami_scheduler
from chart import NAMESPACE, STAND_INS, Release, variables
from control_plane import path_of
from hami_scheduler import WORD

DRIVER = Path("/usr/local/Ascend/driver")
HAMI_ROOT = Path("/usr/local/hami-vnpu-core")
RESOURCE = f"huawei.com/{WORD}"
# By physical id, which is not the index.
CHIPS = {number: f"0000000{number}-0000AAAA-0000BBBB-0000CCCC-0000DDDD" for number in (2, 3, 5, 7)}
SLOTS = 4
DEVICE_CONFIG = {
    "vnpus": {
        "configs": [
            {
                "chipName": "910B3",
                "commonWord": WORD,
                "resourceName": RESOURCE,
                "resourceMemoryName": f"{RESOURCE}-memory",
                "resourceCoreName": f"{RESOURCE}-core",
                "memoryAllocatable": 65536,
                "memoryCapacity": 65536,
                "aiCore": 20,
                "templates": [{"name": name, "memory": size} for name, size in hami_scheduler.TEMPLATES.items()],
            }
        ]
    }
}
# HAMi's image would hold its library. This one only has to be found again in a tenant's container.
ASSETS = {"libvnpu.so": "the slicing library", "ld.so.preload": "/hami-vnpu-core/libvnpu.so\n"}


class AscendRelease(Release):
    def __init__(self, node):
        chip = {"vendor": "ascend", "model": "910B3", "memory": "64GiB"}
        devices = [chip | {"uuid": uuid, "minor": number} for number, uuid in CHIPS.items()]
        super().__init__(node, DRIVER / "scenario.yaml", devices)
        self.tenants = []
        self._install_driver()
        self._import_assets()
        self.label_node({"ascend": "on"})
        hamis = {
            "metadata": {"name": "hami-scheduler-device"},
            "data": {"device-config.yaml": json.dumps(DEVICE_CONFIG)},
        }
        self.plane.post(f"/api/v1/namespaces/{NAMESPACE}/configmaps", hamis)
        scenario = variables(GAUGER_SCENARIO=self.scenario)
        self.install(
            {
                "nvidia": {"enabled": False},
                "ascend": {"enabled": True},
                "hub": {"enabled": False},
                "agent": {"env": scenario},
                "plugin": {
                    "enabled": True,
                    # Only this file turns soft slicing on.
                    "nodes": [{"name": node.name, "hami-vnpu-core": True}],
                    "assetsImage": "localhost/assets:1",
                    "env": scenario + variables(HAMI_RESYNC_INTERVAL="1s"),
                },
            }
        )
        self.await_slots(len(CHIPS) * SLOTS)

    def _install_driver(self):
        self.node.copy(STAND_INS / "libdcmi.so", DRIVER / "lib64/driver/libdcmi.so")
        for file in (DRIVER / "version.info", "/etc/ascend_install.info", "/usr/local/bin/npu-smi"):
            self.node.write(file, "")

    def _import_assets(self):
        for name, text in ASSETS.items():
            self.node.write(f"busybox/usr/local/hami-vnpu-core-assets/{name}", text)
        root = (self.node.folder / "busybox").rename(self.node.folder / "assets")
        self.node.import_image("localhost/assets:1", root)

    def await_slots(self, count):
        def offered():
            return self.node.object()["status"]["allocatable"].get(RESOURCE) == str(count)

        self.node.wait_for(offered, f"the kubelet to offer {count} slots")

    def start_pod(self, name, containers, namespace="vision"):
        """Binds it as HAMi's scheduler does, which first waits for the node's lock. Returns it once it runs."""
        self.node.wait_for(lambda: not hami_scheduler.lock_of(self.plane, self.node.name), "the node's lock")
        made = hami_scheduler.scheduled_pod(
            name, self.node.name, containers, namespace=namespace, spec={"restartPolicy": "Never"}
        )
        self.tenants.append(hami_scheduler.bind(self.plane, made))
        return self.node.await_running(self.tenants[-1])

    def delete_pod(self, pod):
        """As `kubectl delete` does, so the kubelet ends it first."""
        self.plane.request("DELETE", path_of(pod))
        self.node.wait_for(lambda: self.plane.request("GET", path_of(pod))[0] == 404, "the pod to go")

    def clear(self):
        self.play()
        for pod in self.tenants:
            self.plane.request("DELETE", path_of(pod))
        while self.tenants:
            self.delete_pod(self.tenants.pop())
        self.node.wait_for(lambda: not any(one["holdings"] for one in self.json("ps")["devices"]), "free chips")

    def folder(self, pod, container="main"):
        return self.node.path(HAMI_ROOT / "containers" / f"{pod['metadata']['uid']}_{container}")
