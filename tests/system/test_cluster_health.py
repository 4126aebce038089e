"""The node condition, Events and the taint, on a real API server and with the manual's verbs alone."""

import contextlib
import secrets
import select
import socket
import threading

import pytest
from control_plane import reserve_port, rule
from failing_node import FailingNode, await_detail, collector
from harness import wait_for
from scenarios import scenario, series

FOR_CONDITION = (rule("nodes", "get"), rule("nodes/status", "patch"), rule("events", "create", "events.k8s.io"))
FOR_TAINT = (rule("nodes", "get patch"),)
OURS = {"key": "gauger/device-failure", "value": "set-by-gauger", "effect": "NoSchedule"}
THEIRS = {"key": "dedicated", "value": "vision", "effect": "NoSchedule"}


class ClusterNode:
    def __init__(self, gauger, plane):
        self.gauger, self.plane = gauger, plane
        self.name = f"health-{secrets.token_hex(4)}"
        self.path = f"/api/v1/nodes/{self.name}"
        self.uid = plane.node(self.name)["metadata"]["uid"]

    def allow(self, *rules):
        kubeconfig = self.plane.kubeconfig(self.plane.account(self.name, *rules))
        self.gauger.environment["KUBECONFIG"] = str(kubeconfig)
        return kubeconfig

    def agent(self, *flags):
        return self.gauger.agent("--node-name", self.name, "--interval", "200ms", *flags)

    def conditions(self):
        return {one["type"]: one for one in self.plane.get(self.path)["status"]["conditions"]}

    def await_condition(self, status, kind="GaugerDeviceFailure"):
        def reached():
            condition = self.conditions().get(kind, {})
            return condition.get("status") == status and condition

        return wait_for(reached, f"{kind} to be {status}", timeout=90)

    def taints(self):
        return self.plane.get(self.path)["spec"].get("taints", [])

    def set_taints(self, *taints):
        self.plane.patch(self.path, {"spec": {"taints": taints}})

    def await_taints(self, *taints):
        wait_for(lambda: self.taints() == list(taints), f"the taints {taints}", timeout=90)

    def events(self):
        events = self.plane.get("/apis/events.k8s.io/v1/events")["items"]
        ours = (event for event in events if event.get("reportingInstance") == self.name)
        return sorted(ours, key=lambda event: event["eventTime"])

    def await_events(self, count):
        return wait_for(lambda: len(events := self.events()) >= count and events, f"{count} events", timeout=90)


@pytest.fixture
def node(gauger, control_plane):
    return ClusterNode(gauger, control_plane)


def test_each_failure_is_told_once_and_the_condition_recovers(gauger, node):
    node.allow(*FOR_CONDITION)
    card = FailingNode(gauger)
    agent = node.agent("--node-condition")
    assert node.await_condition("False")["reason"] == "DevicesWork"

    card.fail()
    failed = node.await_condition("True")
    assert failed["message"] == "amd 0 (GPU-3d2c1b0a99887766) has failed: double_bit_ecc; no pod is on it"
    [event] = node.await_events(1)
    assert (event["type"], event["reason"], event["metadata"]["namespace"]) == ("Warning", "DeviceFailed", "default")
    assert event["regarding"] == {"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": node.uid}
    assert event["note"].startswith(f"{failed['message']}. 1 uncorrectable error")

    assert agent.stop() == 0
    node.agent("--node-condition")
    await_detail(gauger, "node_condition", "is True")
    assert node.events() == [event]
    assert node.await_condition("True")["lastTransitionTime"] == failed["lastTransitionTime"]

    card.recover()
    node.await_condition("False")
    card.fail()
    assert [event["reason"] for event in node.await_events(3)] == ["DeviceFailed", "DeviceRecovered", "DeviceFailed"]
    assert (node.conditions()["Ready"]["status"], node.taints()) == ("True", [])


def test_the_taint_comes_and_goes_among_others_even_after_a_restart(gauger, node):
    node.allow(*FOR_TAINT)
    node.set_taints(THEIRS)
    card = FailingNode(gauger)
    card.fail()
    gauger.environment["GAUGER_NODE_TAINT"] = "true"
    agent = node.agent()
    node.await_taints(THEIRS, OURS)
    assert agent.stop() == 0

    later = OURS | {"effect": "NoExecute"}
    node.set_taints(THEIRS, OURS, later)
    card.recover()
    node.agent()
    node.await_taints(THEIRS, later)
    assert (set(node.conditions()), node.events()) == ({"Ready"}, [])


def test_an_operators_taint_with_our_key_stays(gauger, node):
    node.allow(*FOR_TAINT)
    node.set_taints(by_hand := OURS | {"value": "by-hand"})
    FailingNode(gauger)
    node.agent("--node-taint")
    await_detail(gauger, "node_taint", "is tainted")
    assert node.taints() == [by_hand]


def test_an_agent_that_sees_no_device_lifts_nothing(gauger, node):
    node.allow(*FOR_CONDITION, *FOR_TAINT)
    FailingNode(gauger).fail()
    agent = node.agent("--node-condition", "--node-taint")
    node.await_taints(OURS)
    failed = node.await_condition("True")
    assert agent.stop() == 0

    gauger.environment["GAUGER_SYS_ROOT"] = str(gauger.home)
    gauger.ledger = gauger.home / "another.db"
    node.agent("--node-condition", "--node-taint")
    await_detail(gauger, "node_taint", "is tainted")
    await_detail(gauger, "node_condition", "is True")
    assert (node.taints(), node.await_condition("True")["message"]) == ([OURS], failed["message"])


def test_made_up_devices_need_the_flag_and_leave_marks_of_their_own(gauger, node):
    node.allow(*FOR_CONDITION, *FOR_TAINT)
    gauger.write("gauger.yaml", "node_condition: true\nnode_taint: true\n")
    node.set_taints(OURS)
    simulate = ("--simulate", scenario(gauger, devices=[{}], faults=[{"kind": "lost"}]))
    agent = node.agent(*simulate)
    assert agent.log.count("to rehearse, give the flag") == 2
    assert (collector(gauger, "node_condition"), collector(gauger, "node_taint"), agent.stop()) == (None, None, 0)

    node.agent(*simulate, "--node-condition", "--node-taint")
    node.await_taints(OURS, OURS | {"key": "gauger/simulated-device-failure"})
    assert node.await_condition("True", "GaugerSimulatedDeviceFailure")["message"].startswith("SIMULATED: nvidia 0")
    assert node.await_events(1)[0]["note"].startswith("SIMULATED: ")
    scenario(gauger, devices=[{}])
    node.await_taints(OURS)


@contextlib.contextmanager
def forwarding(door, plane):
    """While it lasts, `door` leads to the API server."""

    def carry(near):
        with near, socket.create_connection((plane.host, plane.port)) as far, contextlib.suppress(OSError):
            while data := (source := select.select([near, far], [], [])[0][0]).recv(1 << 16):
                (far if source is near else near).sendall(data)

    def admit():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=carry, args=(door.accept()[0],), daemon=True).start()

    door.listen()
    threading.Thread(target=admit, daemon=True).start()
    try:
        yield
    finally:
        door.shutdown(socket.SHUT_RDWR)


def test_an_absent_server_is_a_failing_collector_and_hears_later(gauger, node):
    kubeconfig = node.allow(*FOR_CONDITION)
    with reserve_port() as door:
        kubeconfig.write_text(kubeconfig.read_text().replace(f':{node.plane.port}"', f':{door.getsockname()[1]}"'))
        FailingNode(gauger).fail()
        agent = node.agent("--node-condition")

        def value(metric):
            return series(agent.get("/metrics"), f"gauger_collector_{metric}", collector="node_condition")

        wait_for(lambda: value("up") == [0] and value("errors_total") >= [2], "two tries", timeout=90)
        wait_for(lambda: "node_condition is failing: " in agent.log, "the cause")
        assert agent.get("/healthz")
        with forwarding(door, node.plane):
            wait_for(lambda: value("up") == [1], "the server to be reached", timeout=90)
            assert (node.await_condition("True")["reason"], len(node.await_events(1))) == ("DeviceFailed", 1)


def test_a_missing_verb_costs_only_its_own_setting(gauger, node):
    node.allow(*FOR_CONDITION)
    FailingNode(gauger).fail()
    node.agent("--node-condition", "--node-taint")
    assert await_detail(gauger, "node_taint", "patch")["state"] == "failing"
    node.await_condition("True")


def test_a_wrong_name_and_a_missing_cluster_are_explained(gauger, node):
    assert "kubeconfig" in gauger.run("agent", "--node-taint", "--listen=127.0.0.1:0", status=1).stderr.lower()
    node.allow(*FOR_TAINT)
    gauger.agent("--node-name", "no-such-node", "--node-taint")
    assert await_detail(gauger, "node_taint", "no node 'no-such-node'; give this one's name")["state"] == "failing"
