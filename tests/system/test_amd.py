"""AMD cards, from a /sys and a /proc laid out as the kernel does. /dev/null and /dev/zero play the render nodes."""

import os
import pwd
import shutil

import pytest
from harness import wait_for
from scenarios import seconds

GIB = 1 << 30
RENDER_NODES = ["/dev/null", "/dev/zero"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


def link(name, target):
    name.parent.mkdir(parents=True, exist_ok=True)
    name.symlink_to(target)


class Node:
    def __init__(self, gauger):
        self.sys, self.proc = gauger.home / "sys", gauger.home / "proc"
        gauger.environment |= {"GAUGER_SYS_ROOT": str(self.sys), "GAUGER_PROC_ROOT": str(self.proc)}
        self.add_process(1, "systemd", 0)
        self.add_process(2, "kthreadd", 0, flags=0x200000)
        self.add_card(0, {"device": "0x74a1", "unique_id": "3d2c1b0a99887766", "gpu_busy_percent": 80})
        self.add_card(1, {"device": "0x744c", "gpu_busy_percent": 50})
        kfd = {"topology/nodes/1/gpu_id": 500, "topology/nodes/1/properties": f"location_id {0xC000}\ndomain 0"}
        write(self.sys / "class/kfd/kfd", kfd | {"proc/100/vram_500": 3 * GIB, "proc/101/vram_500": GIB})
        self.add_process(100, "train", 1)
        self.add_process(101, "serve", 2)
        self.add_process(102, "render", 3)
        link(self.proc / "102/fd/5", RENDER_NODES[1])
        lines = "drm-driver:\tamdgpu\ndrm-client-id:\t7\ndrm-pdev:\t0000:c1:00.0\ndrm-memory-vram:\t2048 KiB"
        write(self.proc / "102", {"fdinfo/5": lines + "\ndrm-engine-gfx:\t5000 ns"})

    def add_card(self, number, files):
        bus = f"0000:c{number}:00.0"
        folder = self.sys / f"devices/pci0000:c0/0000:c0:01.{number}" / bus
        render = os.stat(RENDER_NODES[number]).st_rdev
        common = {
            "uevent": f"DRIVER=amdgpu\nPCI_SLOT_NAME={bus}",
            f"drm/renderD{128 + number}/dev": f"{os.major(render)}:{os.minor(render)}",
            "mem_info_vram_total": 16 * GIB,
            "mem_info_vram_used": 4 * GIB,
            "hwmon/hwmon0/temp1_input": 61000,
            "hwmon/hwmon0/power1_average": 360_000_000,
        }
        write(folder, common | files)
        link(folder / f"drm/card{number}/device", folder)
        link(self.sys / f"class/drm/card{number}", folder / f"drm/card{number}")
        link(self.sys / "bus/pci/devices" / bus, folder)

    def add_process(self, pid, name, uid, flags=0):
        stat = f"{pid} ({name}) S 0 {pid} {pid} 0 -1 {flags}" + " 0" * 12 + " 100" + " 0" * 30
        status = f"Name:\t{name}\nUid:" + f"\t{uid}" * 4
        write(self.proc / str(pid), {"stat": stat, "status": status, "cgroup": "0::/"})


def user(uid):
    return pwd.getpwuid(uid).pw_name


def amdgpu_check(gauger, **options):
    return next(line for line in gauger.run("doctor", **options).stdout.splitlines() if "amdgpu" in line)


def test_ps_shows_the_cards_and_who_holds_them(gauger):
    Node(gauger)
    instinct, radeon = (device for device in gauger.json("ps")["devices"] if device["vendor"] == "amd")
    assert (instinct["uuid"], instinct["model"]) == ("GPU-3d2c1b0a99887766", "AMD Instinct MI300X")
    assert (radeon["uuid"], radeon["index"], radeon["health"]) == ("AMD-744c-0000:c1:00.0", 1, "healthy")
    assert (radeon["memory_used_bytes"], radeon["power_watts"], radeon["temperature_celsius"]) == (4 * GIB, 360, 61)

    def processes(device):
        return [
            (
                one["name"],
                one["owner"]["user"],
                one["memory_bytes"],
                round(one["utilization_ratio"], 6),
                one["estimated"],
            )
            for one in device["processes"]
        ]

    assert processes(instinct) == [("train", user(1), 3 * GIB, 0.6, True), ("serve", user(2), GIB, 0.2, True)]
    assert processes(radeon) == [("render", user(3), 2 << 20, 0.5, False)]
    assert "run as root" not in amdgpu_check(gauger)


def test_an_agent_books_and_prices_them_and_a_lost_card_is_down(gauger):
    node = Node(gauger)
    gauger.write("gauger.yaml", "prices: [{model: mi300x, per_hour: 3600}]")
    agent = gauger.agent("--interval", "200ms")

    def rows():
        return {row["user"]: row for row in agent.json("/api/v1/report?by=user")["rows"]}

    first = wait_for(lambda: (row := rows().get(user(1))) and row["used_hours"] > 0 and row, "booked use")
    assert seconds(first, "estimated") > 0
    assert first["cost"] == pytest.approx(seconds(first, "allocated"))
    other = wait_for(lambda: (row := rows().get(user(3))) and row["used_hours"] > 0 and row, "the other card's use")
    assert other["used_hours"] == pytest.approx(other["idle_hours"], rel=0.01)
    assert other["cost"] is None and other["energy_kwh"] > 0

    shutil.rmtree(node.proc / "102")
    shutil.rmtree(node.sys / "bus/pci/devices/0000:c1:00.0/drm")
    wait_for(lambda: agent.json("/api/v1/report")["fleet"]["down_hours"] > 0, "down time")


def test_without_privilege_it_says_what_it_cannot_see(gauger):
    node = Node(gauger)
    # Root gives up its right to read everything.
    prefix = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.geteuid() == 0 else ()
    (node.proc / "102/fd").chmod(0)
    try:
        assert "run as root" in amdgpu_check(gauger, prefix=prefix)
        devices = gauger.json("ps", prefix=prefix)["devices"]
    finally:
        (node.proc / "102/fd").chmod(0o700)
    assert [len(device["processes"]) for device in devices if device["vendor"] == "amd"] == [2, 0]


def test_no_card_is_no_fault(gauger):
    gauger.environment["GAUGER_SYS_ROOT"] = str(gauger.home)
    assert "absent" in amdgpu_check(gauger)
