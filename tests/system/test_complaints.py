"""What users of dcgm-exporter, nvtop and nvitop complain of most, each from the driver through to every output."""

import json
import re
import uuid
from pathlib import Path

import pytest
from harness import wait_for
from scenarios import A100, job, scenario, series

MIB, GIB = 1 << 20, 1 << 30
HOLDING_POD = r'gauger_owner_share_ratio{.*pod_uid="([^"]+)"'
FIELDS = """\
DCGM_FI_DEV_GPU_UTIL, gauge, Use.
DCGM_FI_DEV_FB_USED, gauge, Memory used.
DCGM_FI_DEV_FB_FREE, gauge, Memory free.
DCGM_FI_DEV_POWER_USAGE, gauge, Power.
DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION, counter, Energy.
DCGM_FI_PROF_GR_ENGINE_ACTIVE, gauge, Activity.
DCGM_FI_DEV_XID_ERRORS, gauge, The XID.
DCGM_EXP_XID_ERRORS_TOTAL, counter, XIDs.
"""


class Node:
    """An agent and an exporter, each with drivers of its own. Commands ask the agent."""

    def __init__(self, gauger, **sections):
        self.gauger = gauger
        self.sections = sections
        file = scenario(gauger, **sections)
        self.agent = gauger.agent("--simulate", file, "--interval", "100ms")
        counters = gauger.write("counters.csv", FIELDS)
        self.exporter = gauger.exporter("--simulate", file, "-f", counters, "-c", "100")
        count = len(sections["devices"])
        self.metrics(lambda page: len(series(page, "gauger_device_power_watts")) == count)
        self.exported(lambda page: len(series(page, "DCGM_FI_DEV_POWER_USAGE")) >= count)

    def change(self, **sections):
        scenario(self.gauger, **{**self.sections, **sections})

    def devices(self, when=lambda *_: True):
        """Those of `ps`, once they are as expected."""
        return wait_for(lambda: when(*(found := self.gauger.json("ps")["devices"])) and found, "the devices of ps")

    def metrics(self, when=lambda _: True):
        return wait_for(lambda: when(page := self.agent.get("/metrics")) and page, "the agent's series")

    def exported(self, when=lambda _: True):
        return wait_for(lambda: when(page := self.exporter.request("/metrics")[1]) and page, "the exporter's series")

    def dmon(self):
        return self.gauger.json("dmon", "--count", 1)["devices"]


def pod(number, **process):
    return {"device": 0, "user": "root", "pod_uid": str(uuid.UUID(int=number)), "memory": GIB, **process}


def size_in(file, name):
    return int(re.search(rf"{name}:\s+(\d+) kB", Path(file).read_text())[1]) * 1024


def resident(server):
    return size_in(f"/proc/{server.process.pid}/status", "VmRSS")


def test_memory_is_small_and_stays_flat_while_pods_and_processes_come_and_go(gauger):
    node = Node(gauger, devices=[A100])
    sizes = []
    for generation in range(1, 31):
        pods = [pod(generation * 8 + n, copies=32, lifetime="200ms", memory=generation * MIB) for n in range(8)]
        node.change(processes=pods)
        newest = {one["pod_uid"] for one in pods}
        node.metrics(lambda page, uids=newest: set(re.findall(HOLDING_POD, page)) == uids)
        node.exported(lambda page, used=256 * generation: series(page, "DCGM_FI_DEV_FB_USED") == [used])
        sizes.append((resident(node.agent), resident(node.exporter)))

    # At least 5,120 processes are born after the tenth generation. The margin is for lists that fill up to a limit.
    for warm, last in zip(sizes[9], sizes[-1], strict=True):
        assert last < 32 * MIB, sizes
        assert last - warm < 4 * MIB, sizes


def test_pods_that_share_a_gpu_each_show_their_own_use(gauger):
    loads = {1: 0.5, 2: 0.3, 3: 0}
    pods = [pod(number, load=load, memory=number * GIB) for number, load in loads.items()]
    greedy = [job(number, f"user{number}", [{"device": 1, "share": 0.75}], load=0.9) for number in (1, 2)]
    node = Node(gauger, devices=[A100] * 2, processes=pods, jobs=greedy)
    shared, oversold = node.devices(lambda *both: all(one["holdings"][0]["utilization_ratio"] for one in both))
    page = node.metrics()

    assert len(shared["holdings"]) == 3
    for process in pods:
        uid = process["pod_uid"]
        [holding] = [one for one in shared["holdings"] if one["owner"]["pod_uid"] == uid]
        use = pytest.approx(process["load"])
        assert (holding["utilization_ratio"], holding["memory_bytes"]) == (use, process["memory"])
        assert series(page, "gauger_owner_utilization_ratio", pod_uid=uid) == [use]
        assert series(page, "gauger_owner_memory_bytes", pod_uid=uid) == [process["memory"]]
    assert [holding["granted_share"] for holding in oversold["holdings"]] == [0.75, 0.75]
    for device, use in ((shared, 0.8), (oversold, 1)):
        assert sum(holding["share"] for holding in device["holdings"]) == pytest.approx(1)
        assert sum(series(page, "gauger_owner_share_ratio", uuid=device["uuid"])) == pytest.approx(1)
        assert sum(series(page, "gauger_owner_utilization_ratio", uuid=device["uuid"])) == pytest.approx(use)

    def stay(process):
        return gauger.json("process", process["pid"])["devices"][0]

    busy = max(shared["processes"], key=lambda process: process["utilization_ratio"])
    wait_for(lambda: stay(busy)["measured_seconds"], "a measured second")
    own = stay(busy)
    assert (own["utilization_ratio"], own["device_utilization_ratio"]) == pytest.approx((0.5, 0.8))
    assert own["energy_joules"] < shared["power_watts"] * own["measured_seconds"] * 0.75


def test_xids_are_logged_and_counted_and_health_clears_by_rule(gauger):
    # The first GPU's failure stays for the whole test, and the second's warning clears soon.
    gauger.environment["GAUGER_XID_WARNING_QUIET"] = "1s"
    node = Node(gauger, devices=[A100] * 2, jobs=[job(7, "victim", [0], load=1)])
    node.metrics(lambda page: len(series(page, "gauger_device_xids_total", xid=48)) == 2)
    node.exported(lambda page: len(series(page, "DCGM_FI_DEV_XID_ERRORS")) == 2)
    faults = [{"kind": "xid", "device": 0, "code": 48, "count": 3}, {"kind": "xid", "device": 1, "code": 94}]
    node.change(faults=faults)
    node.exported(lambda page: series(page, "DCGM_EXP_XID_ERRORS_TOTAL", xid=48, gpu=0) == [3])
    node.metrics(lambda page: series(page, "gauger_device_xids_total", xid=48, index=0) == [3])
    node.change(faults=[*faults, {"kind": "xid", "device": 0, "code": 45}])

    log = gauger.run("policy", "--condition", "xid", "--after", 0, "--count", 5, "--json").stdout
    events = [event for event in map(json.loads, log.splitlines()) if event["gpu"] == 0]
    assert [event["violation"]["value"] for event in events] == [48, 48, 48, 45]
    assert events[0]["time"] < events[-1]["time"]
    assert {holder["owner"]["user"] for event in events for holder in event["holders"]} == {"victim"}

    node.devices(lambda _, second: second["health"] == "healthy")
    verdicts = gauger.json("health", status=3)["devices"]
    assert [[incident["code"] for incident in device["incidents"]] for device in verdicts] == [[48], []]
    page = node.metrics()
    assert series(page, "gauger_device_incident") == series(page, "gauger_device_incident", code=48) == [1]
    counts = [series(page, "gauger_device_xids_total", xid=code) for code in (48, 45, 94)]
    assert counts == [[3, 0], [1], [0, 1]]

    page = node.exported(
        lambda page: (
            series(page, "DCGM_EXP_XID_ERRORS_TOTAL", xid=45, gpu=0) == [1]
            and series(page, "DCGM_FI_DEV_XID_ERRORS", gpu=1) == [0]
        )
    )
    assert series(page, "DCGM_FI_DEV_XID_ERRORS", gpu=0) == [48]
    assert series(page, "DCGM_EXP_XID_ERRORS_TOTAL", xid=94, gpu=1) == [1]


def test_a_gpu_that_hangs_or_falls_off_the_bus_shows_as_such_while_the_others_go_on(gauger):
    def working(load):
        return [{"device": device, "user": "user", "memory": GIB, "load": load} for device in range(3)]

    node = Node(gauger, devices=[A100] * 3, processes=working(0.5))
    node.exported(lambda page: series(page, "DCGM_FI_DEV_GPU_UTIL") == [50] * 3)
    assert node.exporter.get("/health").startswith("OK")
    # The hang never ends, so any answer that waited for it would never come.
    faults = [{"kind": "hang", "device": 0}, {"kind": "lost", "device": 1}]
    node.change(faults=faults, processes=working(0.7))

    hung, lost, well = node.devices(lambda hung, _, well: hung["incidents"] and well["utilization_ratio"] == 0.7)
    assert (hung["silent"], lost["health"], well["health"]) == (True, "failure", "healthy")
    assert re.search(r"nvidia 0 .* silent for .*\nnvidia 1 .* lost ", gauger.run("ps").stdout)
    assert [device["utilization_ratio"] for device in node.dmon()] == [None, None, 0.7]
    verdicts = gauger.json("health", status=3)["devices"]
    assert [[incident["rule"] for incident in device["incidents"]] for device in verdicts] == [["silent"], ["lost"], []]

    page = node.metrics()
    assert series(page, "gauger_device_health", state="failure") == [1, 1, 0]
    assert series(page, "gauger_device_utilization_ratio") == [0.7]
    assert series(page, "gauger_device_sample_age_seconds", index=0)[0] >= hung["sample_age_seconds"]

    page = node.exported(lambda page: series(page, "DCGM_FI_DEV_GPU_UTIL") == [70])
    assert series(page, "gauger_exporter_device_up") == [0, 0, 1]
    ages = series(page, "gauger_exporter_sample_age_seconds")
    assert ages[0] > ages[2]
    health = wait_for(lambda: len(lines := node.exporter.get("/health").splitlines()) >= 3 and lines, "two failures")
    assert health[0] == "DEGRADED"


def test_in_a_container_memory_stays_unattributed_and_the_fix_is_named(gauger):
    unseen = [{"device": 0, "invisible": True, "memory": size * GIB, "load": 0.25} for size in (2, 3)]
    node = Node(gauger, devices=[{**A100, "reserved": 0}], processes=unseen)
    [device] = node.devices()
    seen = [(one["role"], one["name"], one["memory_bytes"], *set(one["owner"].values())) for one in device["processes"]]
    assert sorted(seen) == [("unattributed", None, size * GIB, None) for size in (2, 3)]
    text = gauger.run("ps").stdout
    assert re.search(r"\(unattributed\) .* 5\.0 GiB", text)
    assert "--pid=host" in text

    page = node.metrics()
    assert series(page, "gauger_owner_memory_bytes") == [5 * GIB]
    assert not re.search(r'^gauger_owner_.*\buser="[^"]', page, re.MULTILINE)
    assert series(node.exported(), "DCGM_FI_DEV_FB_USED") == [5 * 1024]

    summary = gauger.json("process", device["processes"][0]["pid"])
    [stay] = summary["devices"]
    assert (summary["name"], stay["owner"]["user"]) == (None, None)
    assert stay["peak_memory_bytes"] == device["processes"][0]["memory_bytes"]


def test_mig_instances_have_their_own_use_or_say_why_not_and_are_never_idle(gauger):
    halves = [{"profile": "3g.40gb", "instance": instance} for instance in (1, 2)]
    devices = [{"model": "NVIDIA H100 80GB HBM3", "gpm": True, "slices": halves}, {**A100, "slices": halves[:1]}]
    jobs = [job(1, "heavy", ["0/0"], load=0.8), job(2, "light", ["0/1"], load=0.2), job(3, "older", ["1/0"], load=0.9)]
    node = Node(gauger, devices=devices, jobs=jobs)
    uses = pytest.approx([0.8, 0.2, None], abs=0.01)

    _, heavy, light, _, older = node.devices(
        lambda _, one, two, *__: one["utilization_ratio"] and two["utilization_ratio"]
    )
    assert [device["holdings"][0]["utilization_ratio"] for device in (heavy, light, older)] == uses
    assert [device["utilization_ratio"] for device in node.dmon() if device["parent_uuid"]] == uses
    assert "needs GPM" in older["unmeasured_because"]
    assert re.search(r"nvidia 1/1.* not available: .*needs GPM", gauger.run("ps").stdout)

    page = node.metrics(lambda page: series(page, "gauger_owner_measured_seconds_total", user="heavy"))
    assert series(page, "gauger_owner_utilization_ratio") == pytest.approx([0.8, 0.2], abs=0.01)
    assert series(page, "gauger_owner_measured_seconds_total", user="older") == []
    page = node.exported(lambda page: len(series(page, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", gpu=0)) == 2)
    assert series(page, "DCGM_FI_PROF_GR_ENGINE_ACTIVE") == pytest.approx([0.8, 0.2], abs=0.01)
    assert series(page, "DCGM_FI_DEV_GPU_UTIL") == [80, 20]
    assert series(page, "DCGM_FI_DEV_FB_USED", gpu=1, GPU_I_ID=1)

    [row] = wait_for(lambda: gauger.json("report", "--where", "user=older")["rows"], "the books")
    assert row["unmeasured_hours"] == row["allocated_hours"] > 0
    assert row["idle_hours"] == 0


def test_unified_memory_is_marked_and_is_the_sum_over_the_gpus_processes(gauger):
    # The second one's driver answers with the host's own use, where the first's refuses.
    processes = [{"device": device, "user": "user", "memory": size * GIB} for device in (0, 1) for size in (2, 3)]
    spark = {"model": "NVIDIA GB10", "unified": True}
    node = Node(gauger, devices=[spark] * 2, processes=processes, faults=[{"kind": "host_memory", "device": 1}])

    def is_headroom(size):
        return abs(size - size_in("/proc/meminfo", "MemAvailable")) < 128 * MIB

    def headroom_in_ps():
        number, unit = re.search(r"nvidia 0.*: .*unified.* ([\d.]+) (.)iB available", gauger.run("ps").stdout).groups()
        return float(number) * (GIB if unit == "G" else MIB)

    wait_for(lambda: is_headroom(headroom_in_ps()), "the host's available memory")
    for device in node.devices():
        assert (device["unified_memory"], device["memory_used_bytes"]) == (True, 5 * GIB)
    assert [device["unified_memory"] for device in gauger.json("info")["devices"]] == [True] * 2
    assert series(node.metrics(), "gauger_device_memory_used_bytes") == [5 * GIB] * 2
    page = node.exported(lambda page: is_headroom(series(page, "DCGM_FI_DEV_FB_FREE")[0] * MIB))
    assert series(page, "DCGM_FI_DEV_FB_USED") == [5 * 1024] * 2


@pytest.mark.parametrize("layout", ["v1", "v2", "r535", "current"])
def test_after_a_driver_update_processes_are_right_and_a_missing_symbol_costs_one_metric(gauger, layout):
    sizes = {"first": GIB, "second": 2 * GIB, "third": 3 * GIB}
    processes = [{"device": 0, "user": user, "memory": size, "load": 0.2} for user, size in sizes.items()]
    drivers = {"process_layout": layout, "missing_symbols": ["nvmlDeviceGetTotalEnergyConsumption"]}
    node = Node(gauger, devices=[A100], processes=processes, drivers=drivers)

    [device] = node.devices()
    assert {one["owner"]["user"]: one["memory_bytes"] for one in device["processes"]} == sizes
    readings = ("memory_used_bytes", "utilization_ratio", "power_watts", "temperature_celsius", "energy_millijoules")
    assert [name for name in readings if device[name] is None] == ["energy_millijoules"]
    assert device["health"] == "healthy"
    page = node.metrics()
    assert {user: series(page, "gauger_owner_memory_bytes", user=user)[0] for user in sizes} == sizes
    assert series(page, "gauger_collector_up", collector="nvml") == [1]
    page = node.exported()
    assert series(page, "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION") == []
    assert series(page, "DCGM_FI_DEV_POWER_USAGE") == [pytest.approx(device["power_watts"])]
