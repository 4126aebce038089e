"""Each health rule and each policy condition, with its fault injected through the stand-in drivers."""

import re
import time
from dataclasses import dataclass, field

import test_amd
from harness import ROOT, wait_for
from health_watch import Node, title, users
from scenarios import job, seconds

VOLTA = {"architecture": "volta"}
LINKED = {"architecture": "ampere", "nvswitch_links": 4}
HOPPER = {"architecture": "hopper", "nvswitch_links": 4}
BLACKWELL = {"architecture": "blackwell", "nvswitch_links": 4}
ASCEND = {"vendor": "ascend", "model": "910B3"}


@dataclass
class Case:
    incidents: list
    device: dict = field(default_factory=dict)
    counters: dict = field(default_factory=dict)
    fault: dict = field(default_factory=dict)


# These begin while the agent runs, and end again.
PASSING = [
    Case([]),
    Case([], fault={"kind": "xid", "code": 31}),
    Case(["xid 94 warning"], fault={"kind": "xid", "code": 94}),
    Case(["xid 119 failure"], fault={"kind": "xid", "code": 119}),
    Case(["lost failure"], fault={"kind": "lost"}),
    Case(["silent failure"], fault={"kind": "hang"}),
    Case(["reset_required failure"], fault={"kind": "reset_required"}),
    Case(["recovery_action failure"], counters={"recovery_action": 2}),
    Case(["double_bit_ecc failure"], counters={"ecc_double_volatile": 1}),
    Case(["retirement_pending warning"], VOLTA, {"retirement_pending": 1}),
    Case(["retired_pages failure"], VOLTA, {"retired_pages_single": 63}),
    Case(["retiring_fast failure"], VOLTA, {"retired_pages_double": 16, "retired_pages_double_past_week": 2}),
    Case(["remap_pending warning"], counters={"remap_pending": 1}),
    Case(["remap_failed failure"], counters={"remap_failed": 1}),
    Case(["remapped_rows warning"], counters={"remapped_rows_uncorrectable": 512}),
    Case(["memory_unrepairable failure"], HOPPER, {"memory_unrepairable": 1}),
    Case(["pcie_replays warning"], counters={"pcie_replays": 100}),
    Case(["nvlink_down failure"], LINKED, fault={"kind": "nvlink_down"}),
    Case(["nvlink_crc warning"], LINKED, {"nvlink_flit_crc_errors": 1}),
    Case(["nvlink_errors failure"], LINKED, {"nvlink_replay_errors": 1}),
    Case(["nvlink5_errors failure"], BLACKWELL, {"nvlink5_errors": 1}),
    Case(["nvlink_bit_errors failure"], BLACKWELL, {"nvlink_effective_bit_error_rate": 1e-9}),
    Case(["nvlink_recoveries failure"], BLACKWELL, {"nvlink_recoveries_failed": 1}),
    Case(["fabric_manager failure"], HOPPER, fault={"kind": "fabric", "state": "failed"}),
    Case(["fabric_health failure"], HOPPER, fault={"kind": "fabric", "problems": ["route_unhealthy"]}),
    Case(["thermal_slowdown warning"], fault={"kind": "throttled"}),
    Case(["power_cap warning"], fault={"kind": "power_capped"}),
    Case(["power_unreadable warning"], fault={"kind": "error", "code": 999, "call": "nvmlDeviceGetPowerUsage"}),
    Case(["alarm warning"], ASCEND, fault={"kind": "health", "level": 1}),
    Case(["alarm failure", "error_code 7 warning"], ASCEND, fault={"kind": "health", "level": 2, "codes": [7]}),
    Case(["double_bit_ecc failure"], ASCEND, {"ecc_double_volatile": 1}),
    Case(["lost failure"], ASCEND, fault={"kind": "lost"}),
]

# These are there when the agent starts.
STANDING = [
    Case(["inforom warning"], fault={"kind": "inforom_corrupt"}),
    Case(["nvlink_past_errors warning"], LINKED, {"nvlink_recovery_errors": 3}),
]


def named(cases):
    return {f"d{place}": case for place, case in enumerate(cases)}


def inject(node, cases):
    faults = [case.fault | {"device": name} for name, case in cases.items() if case.fault]
    node.play({name: case.counters for name, case in cases.items()}, faults)


def test_every_rule_has_an_injected_case_and_a_row_in_the_manual():
    rules = {"xid", *re.findall(r"checks::(\w+)", (ROOT / "src/health/rules.cpp").read_text())}
    assert {incident.split()[0] for case in PASSING + STANDING for incident in case.incidents} == rules
    table = (ROOT / "docs/health.md").read_text().split("## Rules")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE))
    # Each of our drivers explains its verdicts, so no fault can reach `driver`.
    assert set(re.findall(r"`(\w+)`", first_cells)) == rules | {"driver"}


def test_each_fault_opens_its_incident_is_down_if_it_fails_and_clears(gauger):
    cases = named(PASSING)
    node = Node(gauger, {name: case.device for name, case in cases.items()})
    node.start_agent()
    node.wait_for_incidents({name: [] for name in cases})
    inject(node, cases)
    devices = node.wait_for_incidents({name: case.incidents for name, case in cases.items()})
    for name, case in cases.items():
        worst = case.incidents[0].split()[-1] if case.incidents else "healthy"
        assert devices[name]["health"] == ("unknown" if case.incidents == ["silent failure"] else worst), case
        assert all(one["evidence"] and one["advice"] and one["clears"] for one in devices[name]["incidents"])

    # No device is held, so each second of a failed one is down, and none of the others'.
    failed = sum(any(one.endswith("failure") for one in case.incidents) for case in PASSING)
    first = int(time.time()) + 1

    def books_are_right():
        nonlocal first
        fleet = node.agent.json(f"/api/v1/report?from={first}&to={first + 1}")["fleet"]
        booked = seconds(fleet, "capacity"), seconds(fleet, "down")
        first += time.time() > first + 3
        return booked == (len(cases), failed)

    wait_for(books_are_right, "a second in the books")

    node.play(faults=[{"kind": "energy_reset", "vendor": "nvidia"}])
    node.wait_for_incidents({name: [] for name in cases})
    expected = {(name, incident) for name, case in cases.items() for incident in case.incidents}
    for kind in ("incident_opened", "incident_cleared"):
        told = {(event["name"], title(event)) for event in node.told(kind)}
        # On a loaded machine any device may be silent for a moment.
        assert {one for one in told if one in expected or one[1] != "silent failure"} == expected


def test_faults_that_are_older_than_the_agent_are_found(gauger):
    cases = named(STANDING)
    node = Node(gauger, {name: case.device for name, case in cases.items()})
    inject(node, cases)
    node.start_agent()
    node.wait_for_incidents({name: case.incidents for name, case in cases.items()})


def test_an_amd_card_with_uncorrectable_errors_has_failed(gauger):
    cards = test_amd.Node(gauger).sys / "bus/pci/devices"
    test_amd.write(cards / "0000:c0:00.0", {"ras/umc_err_count": "ue: 0\nce: 9"})
    test_amd.write(cards / "0000:c1:00.0", {"ras/umc_err_count": "ue: 2\nce: 0"})
    agent = gauger.agent("--interval", "200ms")

    def incidents():
        devices = agent.json("/api/v1/snapshot")["devices"]
        return [list(map(title, device["incidents"])) for device in devices if device["vendor"] == "amd"]

    wait_for(lambda: incidents() == [[], ["double_bit_ecc failure"]], "the incident")


def test_each_condition_fires_and_names_who_held_the_device(gauger):
    halves = [{"name": f"half{n}", "profile": "3g.40gb", "instance": n} for n in (1, 2)]
    devices = {"a": VOLTA | {"nvswitch_links": 2, "busy_watts": 300, "busy_celsius": 85}, "b": {"slices": halves}}
    others = [job(2, "bob", ["half1"]), job(3, "carol", ["half2"])]
    node = Node(gauger, devices, jobs=[job(1, "alice", ["a"]), *others])
    node.start_agent(max_power=290, max_temperature=80, max_retired_pages=3)
    wait_for(lambda: node.seen()["a"]["holdings"], "the job")

    counters = {"ecc_double_volatile": 2, "pcie_replays": 3, "nvlink_data_crc_errors": 4, "retired_pages_single": 5}
    burst = {"kind": "xid", "device": "b", "code": 31, "instance": 2, "count": 300}
    node.play({"a": counters}, [burst], jobs=[job(1, "alice", ["a"], load=1), *others])
    expected = [
        ("a", "double_bit_ecc", 2, None, ["alice"]),
        ("a", "nvlink", 4, None, ["alice"]),
        ("a", "pcie", 3, None, ["alice"]),
        ("a", "power", 300, 290, ["alice"]),
        ("a", "retired_pages", 5, 3, ["alice"]),
        ("a", "thermal", 85, 80, ["alice"]),
        *[("b", "xid", 31, None, ["carol"])] * 300,
    ]
    wait_for(lambda: node.seen()["b"]["xid_tallies"], "the first XID")
    wait_for(lambda: len(node.told("violation")) >= len(expected), "the violations")
    events = node.told("violation")
    told = [
        (one["name"], *(one["violation"][key] for key in ("condition", "value", "limit")), users(one)) for one in events
    ]
    assert sorted(told) == expected
    assert all(users(event)[0] in event["message"] for event in events)
    names = re.search(r"kConditionNames{(.*?)}", (ROOT / "src/model/policy.h").read_text(), re.DOTALL)[1]
    assert {one[1] for one in expected} == set(re.findall(r"\w+", names))
    assert len(node.seen()["a"]["breaches"]) == 3


def test_xids_in_the_kernels_log_follow_their_classes_and_outlast_a_restart(gauger):
    buses = {"a": 0x17, "b": 0x3B, "c": 0x5E}
    node = Node(gauger, {name: {"bus": bus} for name, bus in buses.items()})
    log = gauger.write("kmsg", "")

    def log_xid(name, code, text="details"):
        with log.open("a") as file:
            file.write(
                f"4,1,{time.monotonic_ns() // 1000},-;NVRM: Xid (PCI:0000:{buses[name]:02x}:00): {code}, {text}\n"
            )

    def restart():
        assert node.agent.stop() == 0
        node.start_agent(**settings)

    def xids():
        return [(event["name"], event["violation"]["value"]) for event in node.told("violation")]

    settings = {"kernel_log": str(log), "xid_classes": ["109=application", "13=warning"]}
    log_xid("a", 62)
    node.start_agent(**settings)
    log_xid("b", 109)
    log_xid("b", 13)
    log_xid("b", 149, "NETIR_LINK_EVT Fatal XC0 i0 Link 00")
    log_xid("b", 45)
    node.wait_for_incidents({"a": ["xid 62 failure"], "b": ["xid 13 warning", "xid 149 failure"], "c": []})
    live = [("b", 109), ("b", 13), ("b", 149), ("b", 45)]
    wait_for(lambda: xids() == live, "each new XID, and not the old one")

    # Only the ledger will know of c's XID, and of a's reset.
    node.play(faults=[{"kind": "energy_reset", "device": "a"}, {"kind": "xid", "device": "c", "code": 95}])
    incidents = {"a": [], "b": ["xid 13 warning", "xid 149 failure"], "c": ["xid 95 failure"]}
    before = node.wait_for_incidents(incidents)
    last_id = int(node.events()[-1]["id"])
    node.play()
    restart()
    after = node.wait_for_incidents(incidents)
    assert after["c"]["incidents"][0]["since"] == before["c"]["incidents"][0]["since"]
    log_xid("a", 31)
    wait_for(lambda: node.seen()["a"]["xid_tallies"], "a new XID")
    new = [event for event in node.events() if int(event["id"] or 0) > last_id]
    (only,) = (event for event in new if event["violation"] or event["rule"] == "xid")
    assert only["violation"]["value"] == 31

    settings["xid_failure_quiet"] = "1s"
    restart()
    node.wait_for_incidents({"a": [], "b": ["xid 13 warning"], "c": []})
