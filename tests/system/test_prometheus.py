"""/metrics, as a real Prometheus and its promtool read it."""

import json
import re
import subprocess

import pytest
from harness import wait_for
from prometheus import Prometheus, peer

GIB = 1 << 30
# A trainer holds a GPU with two processes, a second job holds one and runs nothing, and a user has the NPU.
NODE = {
    "node": "n1",
    "devices": [
        {"name": "busy", "memory": 80 * GIB, "reserved": GIB, "idle_watts": 100, "busy_watts": 500},
        {"name": "held", "memory": 40 * GIB, "reserved": 0, "idle_watts": 50},
        {"name": "npu", "vendor": "ascend", "memory": 64 * GIB, "reserved": 0},
    ],
    "jobs": [
        {
            "id": 71,
            "user": "trainer",
            "devices": ["busy"],
            "processes": [{"memory": 8 * GIB, "load": 0.5}, {"memory": 2 * GIB, "load": 0.25}],
        },
        {"id": 72, "user": "squatter", "devices": ["held"]},
    ],
    "processes": [{"device": "npu", "user": "porter", "memory": 4 * GIB, "load": 0.4}],
}
HOSTILE = ['a"} 1\ngauger_forged{b="', "back\\slash\\n\\", "# HELP x,y={z}", "名前 é 🙂", "\x1b[2J\r\t"]


def start_agent(gauger, scenario):
    path = gauger.write("scenario.yaml", json.dumps(scenario, ensure_ascii=False))
    agent = gauger.agent("--simulate", path, "--interval", "500ms")
    wait_for(lambda: "gauger_owner_energy_joules_total" in agent.get("/metrics"), "the first booked second")
    return agent


def hostile_node():
    return {
        "devices": [{"name": f"gpu{at}", "model": name} for at, name in enumerate(HOSTILE)],
        "jobs": [
            {"id": at + 1, "user": name, "account": name, "name": name, "devices": [f"gpu{at}"]}
            for at, name in enumerate(HOSTILE)
        ],
    }


def test_prometheus_answers_with_the_scenarios_figures(gauger):
    with Prometheus(gauger, start_agent(gauger, NODE)) as prometheus:
        prometheus.await_scrapes(3)
        by = prometheus.by

        assert by("vendor", "count by (vendor) (gauger_device_info)") == {"nvidia": 2, "ascend": 1}
        assert by("index", "gauger_device_memory_total_bytes{vendor='nvidia'}") == {"0": 80 * GIB, "1": 40 * GIB}
        assert by("index", "gauger_device_utilization_ratio{vendor='nvidia'}") == {"0": 0.75, "1": 0}
        assert by("index", "gauger_device_power_watts{vendor='nvidia'}") == {"0": 400, "1": 50}
        assert by("user", "gauger_owner_memory_bytes") == {"trainer": 10 * GIB, "squatter": 0, "porter": 4 * GIB}
        assert by("job_id", "gauger_owner_share_ratio{vendor='nvidia'}") == {"71": 1, "72": 1}

        loads = {"trainer": 0.75, "squatter": 0, "porter": 0.4}
        assert by("user", "gauger_owner_utilization_ratio") == pytest.approx(loads)
        used, measured = "gauger_owner_used_seconds_total", "gauger_owner_measured_seconds_total"
        assert by("user", f"{used} / {measured}") == pytest.approx(loads, abs=0.001)
        assert by("user", "delta(gauger_owner_allocated_seconds_total[5m]) > 0").keys() == loads.keys()
        assert by("user", "gauger_owner_energy_joules_total > 0").keys() == loads.keys()
        assert not prometheus.query("resets(gauger_owner_allocated_seconds_total[5m]) > 0")

        assert len(prometheus.query("gauger_device_sample_age_seconds")) == 3
        assert set(by("collector", "gauger_collector_errors_total").values()) == {0}
        # Prometheus renames a label that collides with one of its own.
        labels = {name for series in prometheus.query("{job='agents'}") for name in series["metric"]}
        assert not [name for name in labels if name.startswith("exported_")]


def test_hostile_names_reach_prometheus_as_they_are(gauger):
    with Prometheus(gauger, start_agent(gauger, hostile_node())) as prometheus:
        prometheus.await_scrapes(1)
        for label in ("user", "account", "job_name", "model"):
            assert prometheus.by(label, "gauger_owner_share_ratio") == dict.fromkeys(HOSTILE, 1)
        assert not prometheus.query("gauger_forged")


@pytest.mark.parametrize("scenario", [NODE, hostile_node()], ids=["plain", "hostile"])
def test_promtool_has_no_complaint(gauger, scenario):
    command = [peer("promtool"), "check", "metrics"]
    page = start_agent(gauger, scenario).get("/metrics")
    result = subprocess.run(command, input=page.encode(), capture_output=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, b"")


def test_no_label_holds_a_pid(gauger):
    agent = start_agent(gauger, NODE)
    pids = {process["pid"] for device in agent.json("/api/v1/ps")["devices"] for process in device["processes"]}
    assert len(pids) == 3
    labels = "\n".join(re.findall(r"\{.*\}", agent.get("/metrics")))
    assert 'user="porter"' in labels
    assert not [pid for pid in pids if re.search(rf"\b{pid}\b", labels)]
