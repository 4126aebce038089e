"""The alert rules and the dashboard in deploy/, against a real Prometheus that scrapes a simulated agent."""

import json
import re
import subprocess

import pytest
from harness import ROOT, Gauger, wait_for
from prometheus import Prometheus, peer
from scenarios import job, scenario

RULES = ROOT / "deploy/prometheus/alerts.yml"
CASES = ROOT / "deploy/prometheus/alerts_test.yml"
DASHBOARD = json.loads((ROOT / "deploy/grafana/gauger.json").read_text())
H100 = {"model": "NVIDIA H100 80GB HBM3", "gpm": True}
NODE = {
    "devices": [
        {"name": "capped", **H100, "nvlinks": {"hot": 4}},
        {"name": "hot", **H100},
        {"name": "broken"},
        {"name": "cut", **H100, "slices": [{"name": "half", "profile": "3g.40gb"}, {"profile": "2g.20gb"}]},
        {"name": "npu", "vendor": "ascend"},
    ],
    "jobs": [job(1, "trainer", ["capped", "hot"], 0.8), job(2, "squatter", ["npu"]), job(3, "slicer", ["half"], 0.5)],
    "faults": [
        {"kind": "power_capped", "device": "capped"},
        {"kind": "throttled", "device": "hot"},
        {"kind": "xid", "device": "capped", "code": 13, "period": "1s"},
        {"kind": "xid", "device": "broken", "code": 48, "period": "1s"},
    ],
}


@pytest.fixture(scope="module")
def prometheus():
    """It scrapes that node, a second whose driver is broken, and a third whose agent has gone."""
    with Gauger() as first, Gauger() as second, Gauger() as third:
        agents = [
            gauger.agent("--simulate", scenario(gauger, **node), "--interval", "250ms")
            for gauger, node in (
                (first, NODE),
                (second, {"node": "n2", "devices": [{}], "faults": [{"kind": "mismatch"}]}),
                (third, {"node": "n3", "devices": []}),
            )
        ]
        with Prometheus(first, *agents, rule_files=[str(RULES)]) as server:
            server.await_scrapes(1)
            wait_for(lambda: server.query("gauger_build_info{node='n3'}"), "a scrape of the third agent")
            agents[2].stop()
            yield server


def expanded(query, node=".*", user=".*"):
    return query.replace("$node", node).replace("$user", user).replace("$__rate_interval", "5s")


def test_the_rules_pass_their_own_cases():
    result = subprocess.run([peer("promtool"), "test", "rules", CASES], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    cases, manual = CASES.read_text(), (ROOT / "docs/monitoring.md").read_text()
    for alert in re.findall(r"alert: (\w+)", RULES.read_text()):
        assert f"- alertname: {alert}\n" in cases
        assert re.search(rf"alertname: {alert}, .*exp_alerts: \[\]", cases)
        assert f"`{alert}`" in manual


def test_each_alert_finds_its_fault_and_no_other(prometheus):
    expected = {
        "GaugerDeviceFailed": {("n1", "nvidia", "2")},
        "GaugerHardwareXid": {("n1", "nvidia", "2")},
        "GaugerDeviceWarning": {("n1", "nvidia", "1")},
        "GaugerIdleHolder": {("n1", "ascend", "0")},
        "GaugerCollectorDown": {("n2", None, None)},
        "GaugerAgentDown": {("n3", None, None)},
    }
    rules = {rule["name"]: rule["query"] for rule in prometheus.ask("rules")["groups"][0]["rules"]}
    assert rules.keys() == expected.keys()
    for harmless in ("gauger_device_incident{rule='power_cap',index='0'}", "gauger_device_xids_total{xid='13'} > 0"):
        wait_for(lambda harmless=harmless: prometheus.query(harmless), harmless)

    def found(name):
        return {tuple(map(row["metric"].get, ("node", "vendor", "index"))) for row in prometheus.query(rules[name])}

    for name, devices in expected.items():
        wait_for(lambda name=name, devices=devices: found(name) == devices, f"{name} to find {devices}")


def test_every_query_of_the_dashboard_returns_data(prometheus):
    targets = [target for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
    assert len(targets) > 20
    for target in targets:
        for query in (expanded(target["expr"]), expanded(target["expr"], "n1", "(trainer|squatter)")):
            rows = wait_for(lambda query=query: prometheus.query(query), query)
            assert all(row["value"][1] != "NaN" for row in rows), query
            for label in re.findall(r"{{(\w+)}}", target.get("legendFormat", "")):
                assert all(label in row["metric"] for row in rows), query
        assert not prometheus.query(expanded(target["expr"], node="elsewhere"))


def test_the_dashboards_variables_list_the_nodes_and_users(prometheus):
    wait_for(lambda: len(prometheus.query("gauger_owner_allocated_seconds_total")) == 3, "the owners' counters")
    source, *variables = DASHBOARD["templating"]["list"]
    choices = {}
    for variable in variables:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", expanded(variable["query"])).groups()
        choices[variable["name"]] = prometheus.ask(f"label/{label}/values", **{"match[]": selector})
    assert choices == {"node": ["n1", "n2", "n3"], "user": ["slicer", "squatter", "trainer"]}
    users = [item for item in DASHBOARD["panels"] + variables if item["type"] != "row"]
    assert {item["datasource"]["uid"] for item in users} == {f"${{{source['name']}}}"}


def test_the_dashboard_counts_no_slice_twice(prometheus):
    def value(title):
        query = next(panel for panel in DASHBOARD["panels"] if panel["title"] == title and panel["type"] == "stat")
        rows = prometheus.query(expanded(query["targets"][0]["expr"].replace("$__rate_interval", "10s"), "n1"))
        return float(rows[0]["value"][1]) if rows else None

    assert len(prometheus.query("gauger_device_info{node='n1'}")) == 7
    assert value("Devices") == 5
    wait_for(lambda: value("Held") == pytest.approx(3 + 3 / 7, abs=0.1), "three devices and three sevenths")
