"""The commands that stand for go-dcgm's samples. Their labels and columns are those of its README."""

import json
import re
import signal
import subprocess

import pytest
from harness import BUILD, PROGRAM, Gauger, wait_for
from sample_node import FAST, GPU_A, NODE, SLICE, pairs, pid_of, running, settled_agent, values
from scenarios import scenario
from test_amd import Node as AmdNode

INFO = f"""Driver Version         : 580.65.06
GPU                    : 0
DCGMSupported          : Yes
UUID                   : {GPU_A}
Brand                  : NVIDIA
Model                  : NVIDIA H100 80GB HBM3
Serial Number          : 1650000000001
Vbios                  : 96.00.74.00.01
InforomImage Version   : G520.0200.00.05
Bus ID                 : 00000000:1B:00.0
BAR1 (MB)              : 131072
FrameBuffer Memory (MB): 81920
Bandwidth (MB/s)       : 63008
Cores (MHz)            : 1980
Memory (MHz)           : 2619
Power (W)              : 700
CPUAffinity            : 0-11,24-35
P2P Available          :{" "}
    GPU1 - (BusID)00000000:1C:00.0 - NV4
"""
HEADER = [
    "# gpu   pwr  temp    sm   mem   enc   dec  mclk  pclk",
    "# Idx     W     C     %     %     %     %   MHz   MHz",
]
COMMANDS = ("info", "dmon", "health", "status", "policy", "process", "topology")


@pytest.fixture(scope="module")
def node():
    """The program, with a local agent on NODE."""
    with Gauger() as gauger:
        gauger.scenario = scenario(gauger, **NODE)
        gauger.port = settled_agent(gauger, gauger.scenario).port
        yield gauger


def test_info_has_the_originals_lines_and_then_ours(node):
    result = node.run("info")
    records = result.stdout.split("-" * 69 + "\n")
    assert records[0].startswith(INFO)
    assert pairs(records[0])[-2:] == [("Vendor", "nvidia"), ("Simulated", "Yes")]
    assert "SIMULATED" in result.stderr
    assert values(result.stdout, "GPU") == ["0", "1", "2", "3", "1000"]
    assert values(records[1], "Serial Number") == [r"\x1b[2J\x0aGPU : 9"]
    assert values(records[2], "Slice") == [f"2/1 - 3g.40gb - 40960 MB - {SLICE}"]
    assert (values(records[4], "Vendor"), values(records[4], "InforomImage Version")) == (["ascend"], ["N/A"])
    # The README of the original finds a UUID so.
    assert len([line for line in records[2].splitlines() if "uuid" in line.lower()]) == 1


def test_info_in_json_has_every_field_for_every_device(node):
    answer = node.json("info")
    busy, _, cut, half, _, npu = answer["devices"]
    assert (answer["node"], answer["simulated"]) == ("n1", True)
    assert busy.keys() == half.keys() == npu.keys()
    assert (busy["memory_total_bytes"], busy["pcie_bytes_per_second"]) == (80 << 30, 63008e6)
    assert (half["gpu"], half["parent_uuid"], half["memory_total_bytes"]) == (2, cut["uuid"], 40 << 30)
    assert (npu["gpu"], npu["index"], npu["inforom_version"]) == (1000, 0, None)


def test_a_device_is_chosen_by_id_slice_or_uuid(node):
    assert values(node.run("info", "--device", "1000,1", "--device", GPU_A).stdout, "GPU") == ["0", "1", "1000"]
    assert values(node.run("info", "--device", "2/1").stdout, "UUID") == [SLICE]
    assert [device["gpu"] for device in node.json("topology", "--device", f"{SLICE},2,0")["devices"]] == [0, 2]
    assert "one of 0, 1, 2, 2/1, 3, 1000" in node.run("dmon", "--device", "4", status=1).stderr


def test_dmon_prints_its_header_once_and_a_row_for_each_device(node):
    lines = node.run("dmon", "--count", 2, *FAST).stdout.splitlines()
    assert lines[:3] == [*HEADER, "    0   200    55    50    29     7     3  2619  1755"]
    assert [line.split()[0] for line in lines[2:]] == ["0", "1", "2", "3", "1000"] * 2
    assert {len(line) for line in lines} == {len(HEADER[0])}
    idle, cut, npu = (lines[row].split() for row in (3, 4, 6))
    assert (idle[3:7], cut[4:7], npu[3], npu[5:7]) == (["0"] * 4, ["N/A"] * 3, "75", ["N/A"] * 2)
    rows = node.run("dmon", "--count", 1, "--slices", "--device", 2).stdout.splitlines()[2:]
    assert (len(rows), rows[1].split()[:4]) == (2, ["2/1", "N/A", "N/A", "25"])


def test_dmon_in_json_prints_an_object_a_line(node):
    rounds = [json.loads(line) for line in node.run("dmon", "--count", 3, "--json", *FAST).stdout.splitlines()]
    busy, *_, npu = rounds[2]["devices"]
    assert (len(rounds), busy["power_watts"], busy["memory_busy_ratio"]) == (3, 200.9, 0.29)
    assert (npu["utilization_ratio"], npu["encoder_ratio"]) == (0.75, None)


def test_dmon_never_shows_an_old_value_of_a_silent_device(gauger):
    devices = [{"load": 0.5}, {"load": 0.25}]
    with running(gauger, "dmon", "dmon", "--simulate", scenario(gauger, devices=devices), *FAST) as dmon:
        wait_for(lambda: re.search(r"^ +0 +\d+ +\d+ +50 ", dmon.output, re.MULTILINE), "a reading")
        scenario(gauger, devices=devices, faults=[{"kind": "hang", "device": "0"}])
        silent_and_well = r"^ +0( +N/A){8}\n +1 +\d+ +\d+ +25 "
        wait_for(lambda: re.search(silent_and_well, dmon.output, re.MULTILINE), "the silence to show")
        dmon.process.send_signal(signal.SIGINT)
        assert dmon.wait() == 0


def test_health_exits_3_only_for_a_failed_device(node):
    assert node.run("health", "--device", 0).stdout.startswith("GPU                : 0\nStatus             : Healthy\n")
    text = node.run("health", "--device", 3, status=3).stdout
    labels = [label for label, _ in pairs(text)]
    assert labels == ["GPU", "Status", "Type", "Status", "Error", "Since", "Advice", "Clears", "Held By", "Simulated"]
    assert "Failure\n\nType               : Memory watches\nStatus             : Failure\n" in text
    assert values(text, "Held By") == ["user u2, job 8 (100%)"]

    devices = node.json("health", status=3)["devices"]
    assert [device["health"] for device in devices] == ["healthy", "healthy", "healthy", "failure", "healthy"]
    [incident], [holder] = devices[3]["incidents"], devices[3]["holders"]
    assert (incident["system"], incident["evidence"]) == ("memory", *values(text, "Error"))
    assert (holder["owner"]["job"], holder["share"]) == ("8", 1)
    assert [(one["owner"]["user"], round(one["share"] * 7)) for one in devices[2]["holders"]] == [("u3", 3)]


def test_health_repeats_until_it_is_stopped(node):
    assert len(node.run("health", "--count", 2, "--json", *FAST, status=3).stdout.splitlines()) == 2
    with running(node, "health", "health", "--watch", "--device", 1000, *FAST) as health:
        wait_for(lambda: values(health.output, "GPU")[:3] == ["1000"] * 3, "three rounds")
        health.process.terminate()
        assert health.wait() == 0


def test_a_broken_driver_does_not_pass_for_a_healthy_node(gauger):
    file = scenario(gauger, devices=[{}], faults=[{"kind": "mismatch"}])
    assert "nvml is failing" in gauger.run("health", "--simulate", file, status=1).stderr


def test_status_is_the_agents_own_memory_and_cpu(node):
    status = node.json("status")
    with open(f"/proc/{status['pid']}/status") as kernel:
        kibibytes = int(re.search(r"VmRSS:\s+(\d+)", kernel.read())[1])
    text = re.match(r"Memory  : (\d+) KB\nCPU     : \d+\.\d\d %\n", node.run("status").stdout)
    assert int(text[1]) == pytest.approx(kibibytes, rel=0.2) == status["memory_bytes"] / 1024
    assert status["cpu_seconds"] > 0


def test_topology_is_a_matrix_with_a_legend(node):
    matrix, legend = node.run("topology").stdout.split("\nLegend:\n")
    assert matrix.splitlines()[:5] == [
        "                GPU0      GPU1      GPU2      GPU3   GPU1000  CPUAffinity",
        "      GPU0         X       NV4       PHB       SYS       N/A  0-11,24-35",
        "      GPU1       NV4         X       PHB       SYS       N/A  0-15",
        "      GPU2       PHB       PHB         X       SYS       N/A  0-15",
        "      GPU3       SYS       SYS       SYS         X       N/A  16-31",
    ]
    assert [line.split()[0] for line in legend.splitlines()] == ["X", "SYS", "NODE", "PHB", "PXB", "PIX", "PSB", "NV#"]
    links = node.json("topology", "--device", "0,1,3")["devices"][0]["links"]
    assert [(link["gpu"], link["link"], link["path"], link["direct_links"]) for link in links] == [
        (1, "NV4", "switch", 4),
        (3, "SYS", "system", 0),
    ]


def timeless(value):
    """Without what depends on when, and for how long, an engine has looked."""
    varying = {"time", "since", "last_seen", "sample_age_seconds", "started", "from", "to", "measured_seconds"}
    varying |= {"energy_joules", "pid", "memory_bytes", "cpu_seconds", "cpu_ratio", "last_event"}
    if isinstance(value, dict):
        # An event has an id only if it came from the engine's stream.
        return {name: type(one) if name in varying else timeless(one) for name, one in value.items() if name != "id"}
    if isinstance(value, list):
        return [timeless(one) for one in value]
    return round(value, 6) if isinstance(value, float) else value


@pytest.mark.parametrize("command", COMMANDS)
def test_every_mode_gives_the_same_json(node, command):
    own = {
        "dmon": ("--count", 1),
        "policy": ("--count", 1, "--max-power", 199, "--device", 0),
        "process": (pid_of(node.json("ps"), "train"), "--duration", "1s"),
    }.get(command, ())
    node.environment["GAUGER_INTERVAL"] = "100ms"
    modes = [
        ("--embedded", "--simulate", node.scenario),
        ("--child", "--simulate", node.scenario),
        ("--connect", f"127.0.0.1:{node.port}"),
        ("--connect", f"unix:{node.environment['GAUGER_SOCKET']}"),
    ]
    first, *others = (timeless(node.json(command, *own, *mode, status=3 * (command == "health"))) for mode in modes)
    assert (first["node"], first["simulated"]) == ("n1", True)
    assert others == [first] * 3


@pytest.mark.parametrize("disposition", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_a_command_quietly(node, disposition):
    with subprocess.Popen(
        [PROGRAM, "dmon", *FAST],
        env=node.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, disposition),
    ) as dmon:
        assert dmon.stdout.readline().startswith("# gpu")
        dmon.stdout.close()
        assert [line for line in dmon.stderr if "SIMULATED" not in line] == []
    assert dmon.returncode in (0, -signal.SIGPIPE)


def test_a_node_without_devices_says_so(gauger):
    file = scenario(gauger, devices=[])
    for command in (["info"], ["topology"], ["health"], ["dmon", "--count", 1]):
        result = gauger.run(*command, "--simulate", file, "--json")
        assert json.loads(result.stdout)["devices"] == []
        assert "no GPU or NPU was found; `gauger doctor` says why" in result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("dmon", "--count", "0"), "not 1 or more"),
        (("health", "--interval", "soon"), "soon"),
        (("info", "--device", "0,"), "--device needs an id"),
        (("policy", "--condition", "fire"), "there are double_bit_ecc"),
        (("policy", "--after", "last"), "not an event's id"),
        (("policy", "--max-power", "lots"), "lots"),
        (("process",), "give one PID"),
        (("process", "1", "--pid", "2"), "give one PID"),
        (("process", "99999999999"), "not a PID"),
        (("process", "1", "--duration", "400d"), "at most"),
        (("process", "1", "--duration", "soon"), "--duration: "),
        (("import", "prometheus", "http://127.0.0.1:1", "--max-gap", "soon"), "--max-gap: "),
        (("demo", "--listen", "127.0.0.1:0"), "--listen and --token-file go with --serve"),
    ],
)
def test_wrong_usage_is_named(gauger, words, cause):
    assert cause in gauger.run(*words, status=2).stderr


def test_each_command_has_examples(gauger):
    for command in COMMANDS:
        assert f"Examples:\n  gauger {command}" in gauger.run(command, "--help").stdout


def test_amd_cards_keep_their_indexes_unless_another_vendor_is_there(gauger):
    AmdNode(gauger)
    gauger.environment |= {"LD_LIBRARY_PATH": str(BUILD / "lib/gauger/sim")}
    gauger.environment["GAUGER_SCENARIO"] = str(scenario(gauger, devices=[]))
    assert values(gauger.run("info").stdout, "GPU") == ["0", "1"]

    scenario(gauger, devices=[{}])
    agent = gauger.agent("--listen", f"unix:{gauger.home}/agent.sock", *FAST)
    info = dict(pairs(gauger.run("info", "--device", 2000).stdout))
    assert (info["Model"], info["FrameBuffer Memory (MB)"], info["Vendor"]) == ("AMD Instinct MI300X", "16384", "amd")
    assert gauger.run("dmon", "--count", 1).stdout.splitlines()[3] == " 2000   360    61    80" + "   N/A" * 5
    assert values(gauger.run("health").stdout, "Status") == ["Healthy"] * 3
    assert gauger.run("topology").stdout.split()[:4] == ["GPU0", "GPU2000", "GPU2001", "CPUAffinity"]
    assert values(gauger.run("policy", "--count", 1, "--device", 2001).stdout, "Data") == ["{360}"]
    [stay] = gauger.json("process", 100)["devices"]
    assert (stay["gpu"], stay["index"], stay["peak_memory_bytes"], stay["estimated"]) == (2000, 0, 3 << 30, True)
    assert agent.json("/dcgm/device/status/id/2001/json")["Utilization"]["GPU"] == 50


def test_go_dcgms_spellings_of_flags_and_addresses(gauger):
    agent = gauger.agent("--simulate", scenario(gauger, devices=[{}], processes=[{"device": "0", "user": "vision"}]))
    pid = agent.json("/api/v1/ps")["devices"][0]["processes"][0]["pid"]
    for address in (f"tcp://127.0.0.1:{agent.port}", gauger.home / "agent.sock"):
        assert gauger.json("process", "-connect", address, f"-pid={pid}")["pid"] == pid
    assert gauger.json("ps", "--simulate", "demo", "--node-name", "-pid")["node"] == "-pid"
