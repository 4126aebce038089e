"""`gauger policy`: what it prints, and that it loses nothing."""

import json
import re
import signal

import pytest
from harness import wait_for
from sample_node import FAST, running, values
from scenarios import job, scenario

HOT = {"load": 1, "busy_watts": 300.5, "busy_celsius": 90}


def listening(policy):
    return wait_for(lambda: "listening for violations" in policy.errors, "policy to listen")


def test_each_condition_prints_the_originals_name_and_data(gauger):
    def write(first, second, **more):
        devices = [
            {"name": "a", "architecture": "volta", "nvlinks": {"b": 1}, **first},
            {"name": "b", "architecture": "volta", "counters": second},
        ]
        return scenario(gauger, devices=devices, jobs=[job(7, "u1", ["a"])], **more)

    with running(gauger, "policy", "policy", "--simulate", write({}, {}), "--count", 7) as policy:
        listening(policy)
        write(
            {**HOT, "busy_celsius": 101, "counters": {"ecc_double_volatile": 2, "pcie_replays": 5}},
            {"retired_pages_single": 9, "retired_pages_double": 3, "nvlink_replay_errors": 6},
            faults=[{"kind": "xid", "code": 31, "device": "a"}],
        )
        assert policy.wait() == 0
    text = policy.output
    assert set(zip(*(values(text, label) for label in ("GPU", "Error", "Data")), strict=True)) == {
        ("0", "Double-bit ECC error", "{Device 2}"),
        ("0", "PCI error", "{5}"),
        ("1", "Max Retired Pages Limit", "{9 3}"),
        ("0", "Thermal Limit", "{101}"),
        ("0", "Power Limit", "{300}"),
        ("1", "Nvlink Error", "{429 6}"),
        ("0", "XID Error", "{31}"),
    }
    assert re.search(
        r"GPU        : 0\nError      : XID Error\nTimestamp  : \d{4}-\d\d-\d\d \d\d:\d\d:\d\d \+0000 UTC\n"
        r"Data       : \{31\}\nDetail     : .+\nHeld By    : user u1, job 7 \(100%\)\n",
        text,
    )


@pytest.mark.parametrize("mode", ["--embedded", "--child"])
def test_an_engine_of_its_own_loses_nothing_of_its_first_moments(gauger, mode):
    gauger.environment |= {"GAUGER_INTERVAL": "50ms", "GAUGER_XID_CLASSES": "13=ignored"}
    file = scenario(
        gauger, devices=[{"gpm": True}, HOT], faults=[{"kind": "xid", "code": 13, "device": "0", "period": "20ms"}]
    )
    lines = gauger.run("policy", mode, "--simulate", file, "--json", "--count", 30).stdout.splitlines()
    events = [json.loads(line) for line in lines]
    assert [event["gpu"] for event in events if event["violation"]["condition"] == "power"] == [1]
    assert [int(event["id"]) - int(events[0]["id"]) for event in events] == list(range(30))


def test_an_agents_violations_are_narrowed_and_resumed(gauger):
    devices = [{}, HOT, {"vendor": "ascend", "model": "910B3", **HOT}]
    gauger.agent("--simulate", scenario(gauger, devices=devices), "--listen", f"unix:{gauger.home}/agent.sock", *FAST)
    with (
        running(gauger, "xids", "policy", "--condition", "xid", "--device", 1, "--json") as xids,
        running(gauger, "heat", "policy", "--condition", "thermal", "--max-temperature", 85) as heat,
    ):
        assert listening(xids)
        faults = [{"kind": "xid", "code": code, "device": str(gpu), "count": 200} for gpu, code in ((0, 13), (1, 31))]
        scenario(gauger, devices=devices, faults=faults)
        wait_for(lambda: xids.output.count("\n") == 200, "the burst")
        wait_for(lambda: values(heat.output, "GPU") == ["1", "1000"], "the listener's own limit")
        xids.process.send_signal(signal.SIGINT)
        heat.process.send_signal(signal.SIGTERM)
        assert (xids.wait(), heat.wait()) == (0, 0)
    events = [json.loads(line) for line in xids.output.splitlines()]
    assert {(event["gpu"], event["violation"]["value"], event["simulated"]) for event in events} == {(1, 31, True)}

    resumed = gauger.run("policy", "--after", events[197]["id"], "--condition", "xid", "--device", 1, "--count", 2)
    assert values(resumed.stdout, "Event") == [str(event["id"]) for event in events[198:]]
    assert "missed" not in resumed.stderr
    assert "missed" in gauger.run("policy", "--after", 1, "--count", 1).stderr
