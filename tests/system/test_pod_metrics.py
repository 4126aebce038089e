"""Pods in HAMi's series, in gauger's and dcgm-exporter's, and in the Events of a failed device."""

import contextlib
import http.client
import re
import socket
import subprocess

import pytest
from control_plane import rule
from hami_scheduler import hard, soft, whole
from prometheus import peer
from scenarios import scenario, series
from test_pod_books import GIB, NPUS, RULES, node, process, region, uid_of, until  # noqa: F401

USED, LIMIT = "hami_vgpu_memory_used_bytes", "hami_vgpu_memory_limit_bytes"
BUSY = "hami_container_device_utilization_ratio"


def ask_hami(agent, path="/metrics", method="GET"):
    port = re.search(r"HAMi's metrics are on \S+:(\d+)", agent.log)[1]
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def by_container(page, name, chip="device_uuid"):
    found = {}
    for text, value in re.findall(rf"^{name}{{(.*)}} (\S+)$", page, re.MULTILINE):
        labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
        key = (labels["pod"], labels["container"], NPUS.index(labels[chip]))
        assert key not in found
        found[key] = float(value)
    return found


def eventually(check):
    """Tries until the assertions hold, and else lets the last try fail."""

    def attempt():
        with contextlib.suppress(AssertionError):
            return check()

    with contextlib.suppress(AssertionError):
        return until(attempt, "the series")
    return check()


def assert_promtool_is_content(page):
    result = subprocess.run([peer("promtool"), "check", "metrics"], input=page.encode(), capture_output=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, b"")


def test_hamis_address_has_its_page_alone_and_needs_no_token(gauger):
    chips = [{"vendor": "ascend", "model": "910B3", "uuid": uuid, "load": 0.29, "memory_used": "3GiB"} for uuid in NPUS]
    file = scenario(gauger, devices=[{}, *chips], faults=[{"kind": "lost", "device": NPUS[0]}])
    token = gauger.write("token", "open-sesame-0123456789")
    agent = gauger.agent("--simulate", file, "--token-file", token, "--hami-metrics", "127.0.0.1:0")
    page = until(lambda: "hami_host_gpu_util" in (text := ask_hami(agent)[1]) and text, "the readings")
    labels = f'{{device_index="1",device_type="Ascend-910B3",device_uuid="{NPUS[1]}"}}'
    assert [line for line in page.splitlines() if not line.startswith("#")] == [
        f"hami_host_gpu_memory_used_bytes{labels} {3 * GIB}",
        f"hami_host_gpu_utilization_ratio{labels} 29",
    ]
    assert "# SIMULATED" in page
    assert {ask_hami(agent, path)[0] for path in ("/", "/healthz", "/api/v1/ps", "/dcgm/status")} == {404}
    assert (ask_hami(agent, method="POST")[0], ask_hami(agent, method="HEAD")) == (405, (200, ""))
    assert agent.stop() == 0


def test_a_bad_address_names_its_flag(gauger):
    command = ("agent", "--simulate", "demo", "--ledger", gauger.ledger, "--listen", "127.0.0.1:0", "--hami-metrics")
    assert "--hami-metrics: " in gauger.run(*command, "9395", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert f"--hami-metrics: cannot listen on {address}" in gauger.run(*command, address, status=1).stderr


def test_each_container_has_its_series_in_all_three_dialects(gauger, node):  # noqa: F811
    containers = {"ranks": [soft(NPUS[0]), soft(NPUS[1])], "plain": [], "side": [soft(NPUS[0], 8192)]}
    pair = node.bind_by_hami("pair", containers)
    node.bind_by_hami("idle", {"waiting": [hard(NPUS[1])]}, init={"first": [hard(NPUS[1])]})
    node.run(pair)
    placed = [("ranks", NPUS[0], 3), ("ranks", NPUS[1], 2), ("side", NPUS[0], 1)]
    node.play(processes=[process(pair, *place) for place in placed])
    gauger.environment |= {"GAUGER_HAMI_METRICS": "127.0.0.1:0", "GAUGER_DCGM_COUNTERS": "default"}
    agent = node.watch()

    busy = {("pair", "ranks", 0): 30, ("pair", "ranks", 1): 20, ("pair", "side", 0): 10}
    idle = {("idle", "waiting", 1): 0, ("idle", "first", 1): 0}
    used = {("pair", name, NPUS.index(chip)): gib * GIB for name, chip, gib in placed} | idle
    limits = dict.fromkeys(used, 16 * GIB) | {("pair", "side", 0): 8 * GIB}
    ratios = {key: percent / 100 for key, percent in (busy | idle).items()}

    def check_hami():
        page = ask_hami(agent)[1]
        assert [by_container(page, name) for name in (USED, LIMIT, BUSY)] == [used, limits, busy | idle]
        assert series(page, USED, container="ranks", vdevice_index=0, namespace=node.name) == [2 * GIB]
        assert series(page, "hami_host_gpu_utilization_ratio") == [40, 20]
        return page

    def check_own():
        page = agent.get("/metrics")
        assert by_container(page, "gauger_container_memory_bytes", "uuid") == used
        assert by_container(page, "gauger_container_memory_limit_bytes", "uuid") == limits
        assert by_container(page, "gauger_container_utilization_ratio", "uuid") == pytest.approx(ratios)
        assert series(page, "gauger_owner_share_ratio", uuid=NPUS[1], pod="pair", pod_uid=uid_of(pair)) == [0.25]
        assert series(page, "DCGM_FI_DEV_GPU_UTIL", UUID=NPUS[1], namespace=node.name) == [20, 20]
        assert series(page, "DCGM_FI_DEV_GPU_UTIL", UUID=NPUS[1], pod="pair", container="ranks") == [20]
        return page.partition("# HELP DCGM_")[0]

    for check in (check_hami, check_own):
        assert_promtool_is_content(eventually(check))

    # What a killed process leaves in its container's shared file counts for nothing.
    node.region_of(pair, "side").write_bytes(region(8 * GIB, GIB))
    node.play()
    until(lambda: by_container(ask_hami(agent)[1], USED) == dict.fromkeys(used, 0), "the use to fall")
    node.plane.delete_pod(pair)
    until(lambda: by_container(ask_hami(agent)[1], USED) == idle, "the pod's series to go")


def test_the_pods_on_a_failed_device_are_named_and_each_hears_once(gauger, node):  # noqa: F811
    plane = node.plane
    plane.node(node.name)
    to_tell = (rule("nodes", "get"), rule("nodes/status", "patch"), rule("events", "create", "events.k8s.io"))
    gauger.environment["KUBECONFIG"] = str(plane.kubeconfig(plane.account(f"{node.name}-teller", *to_tell, *RULES)))
    pods = {name: node.bind_by_hami(name, {"main": [soft(NPUS[0])]}) for name in ("b", "a")}
    node.bind_by_hami("safe", {"main": [whole(NPUS[1])]})
    node.agent = gauger.agent("--kubernetes", "--node-condition", "--simulate", node.scenario, "--interval", "200ms")
    until(lambda: len(node.shares()) == 3, "the pods")

    def events():
        every = plane.get("/apis/events.k8s.io/v1/events")["items"]
        ours = [event for event in every if event.get("reportingInstance") == node.name]
        return sorted(ours, key=lambda event: (event["regarding"]["kind"], event["regarding"]["name"]))

    node.play(faults=[{"kind": "lost", "device": NPUS[0]}])
    until(lambda: len(events()) >= 3, "the events")
    pods["late"] = node.bind_by_hami("late", {"main": [soft(NPUS[0])]})
    until(lambda: len(events()) >= 4, "the latecomer's event")
    of_node, *of_pods = events()
    assert f"has failed: lost; pods on it: {node.name}/a, {node.name}/b. " in of_node["note"]
    regarding = [(event["metadata"]["namespace"], event["regarding"]["uid"]) for event in of_pods]
    assert regarding == [(node.name, uid_of(pods[name])) for name in ("a", "b", "late")]
    assert f"{node.name}/late" in str(plane.get(f"/api/v1/nodes/{node.name}")["status"]["conditions"])
