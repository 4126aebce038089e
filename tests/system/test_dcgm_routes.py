"""The 16 routes of go-dcgm's REST sample."""

import http.client
import json
import re

import pytest
from harness import Gauger, wait_for
from sample_node import FAST, GPU_A, NODE, SLICE, pid_of, settled_agent, values
from scenarios import scenario

STATUS = """Power (W)               : 200.9
Temperature (°C)        : 55
Sm Utilization (%)      : 50
Memory Utilization (%)  : 29
Encoder Utilization (%) : 7
Decoder Utilization (%) : 3
Memory Clock (MHz)      : 2619
SM Clock (MHz)          : 1755
Simulated               : Yes
"""
DEVICE_ROUTES = ("device/info", "device/status", "health")


@pytest.fixture(scope="module")
def node():
    with Gauger() as gauger:
        yield gauger, settled_agent(gauger, scenario(gauger, **NODE))


def same(answer, expected):
    """Also in the order of names, and in which numbers are integers."""
    return json.dumps(answer, indent=1) == json.dumps(expected, indent=1)


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in leaves(part)]
    return [value]


@pytest.mark.parametrize("key", ["id/0", f"uuid/{GPU_A}"])
def test_info(node, key):
    gauger, agent = node
    assert agent.get(f"/dcgm/device/info/{key}") == gauger.run("info", "--device", 0).stdout
    buses = [device["pci_bus_id"] for device in agent.json("/api/v1/ps")["devices"] if not device["parent_uuid"]]
    assert same(
        agent.json(f"/dcgm/device/info/{key}/json"),
        {
            **{"GPU": 0, "DCGMSupported": "Yes", "UUID": GPU_A, "Power": 700},
            "PCI": {"BusID": "00000000:1B:00.0", "BAR1": 131072, "FBTotal": 81920, "Bandwidth": 63008},
            "Clocks": {"Cores": 1980, "Memory": 2619},
            "Identifiers": {
                **{"Brand": "NVIDIA", "Model": "NVIDIA H100 80GB HBM3", "Serial": "1650000000001"},
                **{"Vbios": "96.00.74.00.01", "InforomImageVersion": "G520.0200.00.05", "DriverVersion": "580.65.06"},
            },
            "Topology": [{"GPU": gpu, "BusID": buses[gpu], "Link": link} for gpu, link in ((1, 10), (2, 3), (3, 1))],
            "CPUAffinity": "0-11,24-35",
        },
    )


@pytest.mark.parametrize("key", ["id/0", f"uuid/{GPU_A}"])
def test_status(node, key):
    _, agent = node
    assert agent.get(f"/dcgm/device/status/{key}") == STATUS
    assert same(
        agent.json(f"/dcgm/device/status/{key}/json"),
        {
            **{"Power": 200.9, "Temperature": 55},
            "Utilization": {"GPU": 50, "Memory": 29, "Encoder": 7, "Decoder": 3},
            "Memory": {"GlobalUsed": None, "ECCErrors": {"SingleBit": 12, "DoubleBit": 1}},
            "Clocks": {"Cores": 1755, "Memory": 2619},
            "PCI": {"BAR1Used": 9, "Throughput": {"Rx": 128, "Tx": 64, "Replays": 4}, "FBUsed": 2048},
            **{"Performance": 2, "FanSpeed": 57},
        },
    )


def test_health(node):
    gauger, agent = node
    assert same(agent.json("/dcgm/health/id/0/json"), {"GPU": 0, "Status": "Healthy", "Watches": []})
    text = gauger.run("health", "--device", 3, status=3).stdout
    watch = {"Type": "Memory watches", "Status": "Failure", "Error": values(text, "Error")[0]}
    for key in ("id/3", "uuid/" + agent.json("/dcgm/device/info/id/3/json")["UUID"]):
        assert agent.get(f"/dcgm/health/{key}") + "\n" == text
        assert same(agent.json(f"/dcgm/health/{key}/json"), {"GPU": 3, "Status": "Failure", "Watches": [watch]})


def test_process(node):
    _, agent = node
    pid = pid_of(agent.json("/api/v1/ps"), "train")
    text = agent.get(f"/dcgm/process/info/pid/{pid}")
    assert (values(text, "PID"), values(text, "Avg Memory Utilization (%)")[0]) == ([str(pid)], "29")
    [answer] = agent.json(f"/dcgm/process/info/pid/{pid}/json")
    own = answer["ProcessUtilization"]
    assert own["EnergyConsumed"] >= 200
    assert own["StartTime"] > 1e9
    assert same(
        answer,
        {
            **{"GPU": 0, "PID": pid, "Name": "train"},
            "ProcessUtilization": {
                **{"StartTime": int(own["StartTime"]), "EndTime": 0, "EnergyConsumed": int(own["EnergyConsumed"])},
                **{"SmUtil": 50.0, "MemUtil": float(own["MemUtil"])},
            },
            "PCI": {"BAR1Used": None, "Throughput": {"Rx": 128, "Tx": 64, "Replays": 0}, "FBUsed": None},
            "Memory": {"GlobalUsed": 2 << 30, "ECCErrors": {"SingleBit": 0, "DoubleBit": 0}},
            "GpuUtilization": {"GPU": 50, "Memory": 29, "Encoder": 7, "Decoder": 3},
            "Clocks": {"Cores": 1755, "Memory": 2619},
            "Violations": dict.fromkeys(
                ("Power", "Thermal", "Reliability", "BoardLimit", "LowUtilization", "SyncBoost"), 0
            ),
            "XIDErrors": {"NumErrors": 0, "Timestamp": []},
        },
    )


def test_the_engines_status(node):
    gauger, agent = node
    assert re.fullmatch(r"Memory\(KB\)      : \d+\nCPU\(%\)          : \d+\.\d\d\n", agent.get("/dcgm/status"))
    answer = agent.json("/dcgm/status/json")
    assert [(name, type(value)) for name, value in answer.items()] == [("Memory", int), ("CPU", float)]
    assert answer["Memory"] == pytest.approx(gauger.json("status")["memory_bytes"] / 1024, rel=0.2)


def test_slices_and_other_vendors_answer_too(node):
    _, agent = node
    info, status = (agent.json(f"/dcgm/device/{route}/uuid/{SLICE}/json") for route in ("info", "status"))
    assert (info["GPU"], info["UUID"], info["PCI"]["FBTotal"], status["Utilization"]["GPU"]) == (2, SLICE, 40960, 25)
    info, status = (agent.json(f"/dcgm/device/{route}/id/1000/json") for route in ("info", "status"))
    assert (info["GPU"], info["Topology"], status["Utilization"]["GPU"], status["Performance"]) == (
        1000,
        None,
        75,
        None,
    )


@pytest.mark.parametrize(
    ("path", "status", "kind"),
    [
        ("status", 200, "text/plain"),
        ("status/json", 200, "application/json"),
        ("health/id/x/json", 400, "text/plain"),
        ("health/id/9/json", 404, "text/plain"),
    ],
)
def test_content_types(node, path, status, kind):
    connection = http.client.HTTPConnection("127.0.0.1", node[1].port, timeout=20)
    connection.request("GET", f"/dcgm/{path}")
    response = connection.getresponse()
    assert (response.status, response.headers.get_content_type()) == (status, kind)
    assert (response.headers["Gauger-Simulated"] == "true") == (status == 200)
    connection.close()


def test_refusals(node):
    _, agent = node
    numbers = {"x": 400, "-1": 400, "1.5": 400, "4294967296": 400, "4294967295": 404, "4": 404, "": 404}
    expected = {"process/info/id/0": 404, "device/id/0": 404, "status/id/0": 404, "health/id/0/xml": 404, "": 404}
    for route in (*(f"{route}/id" for route in DEVICE_ROUTES), "process/info/pid"):
        expected |= {f"{route}/{number}": status for number, status in numbers.items()}
    expected |= {f"{route}/uuid/{uuid}": 404 for route in DEVICE_ROUTES for uuid in ("GPU-none", "0", "%1b")}
    for suffix in ("", "/json"):
        answers = {path: agent.request(f"/dcgm/{path}{suffix}") for path in expected}
        assert {path: status for path, (status, _) in answers.items()} == expected
        assert all(body.strip().isprintable() and not body.startswith("{") for _, body in answers.values())
    assert agent.request("/dcgm/status", method="POST")[0] == 405


def test_no_code_for_no_value_leaks(gauger):
    """The first device answers nothing but who it is, the second is lost, and the third never says who it is."""
    devices, processes = [{}] * 4, [{"device": "3", "user": "u1", "name": "blank"}]
    calls = ("Power", "Temp", "Util", "Clock", "Field", "Enc", "Dec", "Perf", "BAR1", "Pcie", "Max", "Fan")
    faults = [{"kind": "unsupported", "device": "0", "call": f"nvmlDeviceGet{call}"} for call in calls]
    # A GPU that does not support this one has unified memory.
    faults += [{"kind": "error", "code": 999, "device": "0", "call": "nvmlDeviceGetMemory"}]
    faults += [{"kind": "lost", "device": "2"}, {"kind": "unknown_memory"}]
    agent = gauger.agent("--simulate", scenario(gauger, devices=devices, processes=processes, faults=faults), *FAST)
    wait_for(lambda: agent.json("/dcgm/device/status/id/1/json")["Power"], "a reading")
    scenario(gauger, devices=devices, processes=processes, faults=[*faults, {"kind": "lost", "device": "1"}])
    wait_for(lambda: agent.json("/dcgm/health/id/1/json")["Status"] == "Failure", "the loss")

    for gpu in (0, 1):
        assert set(leaves(agent.json(f"/dcgm/device/status/id/{gpu}/json"))) == {None}
        assert agent.get(f"/dcgm/device/status/id/{gpu}").count(": N/A\n") == 8
    assert agent.request("/dcgm/device/status/id/2")[0] == 500
    assert agent.json("/dcgm/device/info/id/2/json")["DCGMSupported"] == "No"
    [stay] = agent.json(f"/dcgm/process/info/pid/{pid_of(agent.json('/api/v1/ps'), 'blank')}/json")
    assert stay["Memory"]["GlobalUsed"] is None
    answers = [agent.json(f"/dcgm/{route}/id/{gpu}/json") for route in ("device/info", "health") for gpu in range(4)]
    assert all(0 <= leaf < 2147483632 for leaf in leaves(answers) if isinstance(leaf, int | float))
