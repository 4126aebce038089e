"""The nodes of the test cluster as Slurm and the stand-in driver each see them."""

from slurm_rig import Node


def mig_files(minor):
    return f"MultipleFiles={{dev}}/nvidia3,{{dev}}/nvidia-cap{minor},{{dev}}/nvidia-cap{minor + 1}"


# On `whole`, Slurm's devices 0 to 3 have the minors 5, 4, 2, 3, and NVML's have 4, 3, 5, 2.
NODES = {
    "whole": Node(
        "gpu:v100:2,gpu:a100:2",
        ["Name=gpu Type=a100 File={dev}/nvidia[2-3]", *(f"Name=gpu Type=v100 File={{dev}}/nvidia{n}" for n in (5, 4))],
    ),
    "shards": Node(
        "gpu:a100:2,shard:12",
        [
            *(f"Name=gpu Type=a100 File={{dev}}/nvidia{n}" for n in (3, 2)),
            "Name=shard Count=4 File={dev}/nvidia2",
            "Name=shard Count=8 File={dev}/nvidia3",
        ],
    ),
    "mps": Node("gpu:2,mps:200", ["Name=gpu File={dev}/nvidia[4-5]", "Name=mps Count=200"]),
    # Of a node's several types of MIG instance, Slurm 22.05 can give out only the first.
    "mig": Node("gpu:3", [f"Name=gpu {mig_files(minor)}" for minor in (426, 489, 471)]),
    "typed": Node("gpu:a100_1g.10gb:2", [f"Name=gpu Type=a100_1g.10gb {mig_files(minor)}" for minor in (489, 471)]),
}

# The lines of /proc/driver/nvidia-caps/mig-minors for three instances of the GPU with minor 3.
MIG_MINORS = {426: 2, 471: 7, 489: 9}
MIG_MINORS_TEXT = "config 1\nmonitor 2\n" + "".join(
    f"gpu3/gi{instance}/access {minor}\ngpu3/gi{instance}/ci0/access {minor + 1}\n"
    for minor, instance in MIG_MINORS.items()
)
DEVICE_FILES = [f"nvidia{minor}" for minor in range(2, 6)]
DEVICE_FILES += [f"nvidia-cap{minor + step}" for minor in MIG_MINORS for step in (0, 1)]


def gpus(*minors):
    return [{"uuid": f"GPU-nvidia{minor}", "minor": minor} for minor in minors]


def instance(minor, profile):
    return {"uuid": f"MIG-nvidia-cap{minor}", "instance": MIG_MINORS[minor], "profile": profile}


THREE_INSTANCES = [instance(471, "1g.10gb"), instance(426, "3g.40gb"), instance(489, "1g.10gb")]

# In NVML's order. Each UUID ends in the name of the file that opens the device.
DEVICES = {
    "whole": gpus(4, 3, 5, 2),
    "shards": gpus(2, 3),
    "mps": gpus(5, 4),
    "mig": [gpus(3)[0] | {"slices": THREE_INSTANCES}],
    "detected": [*gpus(5), gpus(3)[0] | {"slices": THREE_INSTANCES}, *gpus(4, 2)],
    "typed": [gpus(3)[0] | {"slices": [instance(471, "1g.10gb"), instance(489, "1g.10gb")]}],
}


def file_of(uuid):
    return uuid.split("-", 1)[1]


def devices_of(task, node):
    """The UUIDs of the devices that the kernel lets a task open."""
    uuids = [unit["uuid"] for device in DEVICES[node] for unit in device.get("slices", [device])]
    return [uuid for uuid in uuids if file_of(uuid) in task.files]


def detected_gpus(node, dev):
    """Slurm's own stand-in for AutoDetect, fake_gpus.conf, with what its NVML plug-in would find."""

    def line(place, among, device):
        links = ",".join("-1" if other == place else "0" for other in range(len(among)))
        # An instance has only its own file here, as 22.05 would count each file as a GPU.
        return f"a100|16|0-15|{links}|{dev}/{file_of(device['uuid'])}\n"

    text = ""
    for index, gpu in enumerate(DEVICES[node]):
        parts = [line(place, gpu["slices"], part) for place, part in enumerate(gpu.get("slices", []))]
        text += "".join(parts) or line(index, DEVICES[node], gpu)
    return text


def publish_mig_minors(sandbox):
    sandbox.write("mig-minors", MIG_MINORS_TEXT)
    sandbox.run("mount", "-t", "tmpfs", "none", "/proc/driver")
    sandbox.run("install", "-D", "mig-minors", "/proc/driver/nvidia-caps/mig-minors")
