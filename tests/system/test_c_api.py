"""libgauger, from C and through ctypes."""

import ctypes
import json
import re
import signal
import subprocess
import sys

import binding
import pytest
from binding import CONSTANTS, HEADER, LIBRARY, TYPES, Failure, Session
from harness import ROOT, wait_for
from scenarios import A100, job, scenario

MODES = ["embedded", "standalone", "child"]
DEVICES = [
    {**A100, "name": "a", "uuid": "GPU-a", "busy_watts": 200, "nvlinks": {"b": 4}, "counters": {"sm_clock_mhz": 1200}},
    {**A100, "name": "b", "uuid": "GPU-b", "counters": {"ecc_double_volatile": 2}},
    {"vendor": "ascend", "model": "910B3"},
]
JOBS = [job(7, "vision", ["a"], load=0.5)]


def run(gauger, *command, status=0):
    words = [str(word) for word in command]
    result = subprocess.run(words, env=gauger.environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result


def start_agent(gauger, file, *arguments):
    agent = gauger.agent("--simulate", file, "--interval", "100ms", *arguments)
    return agent, f"127.0.0.1:{agent.port}"


def session_with(gauger, address, **options):
    return Session(address=address, settings_file=gauger.environment["GAUGER_CONFIG"], **options)


def test_it_exports_what_the_header_declares_and_no_more(gauger):
    exported = run(gauger, "nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).stdout.split()
    assert sorted(exported) == sorted(re.findall(r"\b(gauger_\w+)\(", HEADER))
    assert re.search(r"SONAME\s+libgauger\.so\.1\n", run(gauger, "objdump", "-p", LIBRARY).stdout)
    # A member added later could otherwise land in padding, within an older size.
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wpadded", "-Werror"]
    run(gauger, "cc", *strict, "-fsyntax-only", "-xc", ROOT / "include/gauger/gauger.h")


def test_the_example_runs_in_every_mode(gauger):
    program = gauger.home / "watch"
    linking = [f"-L{LIBRARY.parent}", "-lgauger", f"-Wl,-rpath,{LIBRARY.parent}", "-o", program]
    run(gauger, "cc", "-std=c99", "-Wall", "-Werror", f"-I{ROOT}/include", ROOT / "examples/watch.c", *linking)
    file = scenario(gauger, devices=[{**A100, "name": "a", "busy_watts": 700}], jobs=JOBS)
    _, address = start_agent(gauger, file)
    for mode, source in zip(MODES, (file, address, file), strict=True):
        result = run(gauger, program, mode, source, 1)
        device, holder, violation, held = result.stdout.splitlines()
        assert (device, holder) == (f"nvidia 0, {A100['model']}: 50% busy", "  vision holds 1.00")
        assert "380 W" in violation and held == "  held by vision"
        assert result.stderr == ""
    for mode in ("embedded", "child"):
        refusal = run(gauger, program, mode, gauger.write("bad.yaml", "devicez: []"), status=1).stderr
        assert re.fullmatch(r"watch: .*devicez.*\n", refusal)


def test_every_mode_shows_the_same_and_leaves_signals_alone(gauger):
    file = scenario(gauger, devices=DEVICES, jobs=JOBS)
    agent, address = start_agent(gauger, file, "--listen", f"unix:{gauger.environment['GAUGER_SOCKET']}")
    own = {"scenario": str(file), "interval_seconds": 0.2}
    choices = {"EMBEDDED": own, "CHILD": own, "STANDALONE": {}, "AUTO": {}}
    with session_with(gauger, address) as session:
        wait_for(lambda: len(session.look()["topology"]) == 2, "the slow readings")
    seen = {}
    for mode, options in choices.items():
        result = run(
            gauger, sys.executable, binding.__file__, json.dumps({"mode": CONSTANTS[f"MODE_{mode}"], **options})
        )
        assert result.stderr == ""
        seen[mode] = json.loads(result.stdout)

    left_open = sum(1 << signal.Signals[f"SIG{name}"] - 1 for name in ("KILL", "STOP", "SEGV", "BUS", "FPE", "ILL"))
    for mode, one in seen.items():
        assert [one[part] for part in ("devices", "topology")] == [
            seen["AUTO"][part] for part in ("devices", "topology")
        ]
        assert [device["vendor"] for device in one["devices"]] == ["nvidia", "nvidia", "ascend"], mode
        assert [(link["device_uuid"], link["direct_links"]) for link in one["topology"]] == [("GPU-a", 4), ("GPU-b", 4)]
        assert [status["health"] for status in one["status"]] == [0, CONSTANTS["HEALTH_FAILURE"], 0]
        assert (one["status"][0]["utilization_ratio"], one["status"][2]["energy_joules"]) == (0.5, None)
        assert (one["telemetry"][0]["sm_clock_mhz"], one["telemetry"][2]["pcie_replays"]) == (1200, None)
        assert [(each["device_uuid"], each["system"]) for each in one["incidents"]] == [("GPU-b", "memory")]
        (holder,), (process,), (stay,) = one["holders"], one["processes"], one["stays"]
        assert (holder["owner"]["job"], holder["share"], process["owner"]["user"]) == ("7", 1, "vision")
        assert (stay["device_uuid"], stay["running"], stay["peak_memory_bytes"]) == ("GPU-a", 1, 1 << 30)
        assert {"name": "nvml", "state": CONSTANTS["COLLECTOR_WORKING"]}.items() <= one["collectors"][0].items()
        assert one["engine"]["simulated"] == 1 and one["engine"]["memory_bytes"] > 0
        main, *others = one["signals"]["during"]
        assert [main] == one["signals"]["before"]
        # The C library blocks the faults too while a thread starts or ends.
        assert others and all(thread["Blk"] | left_open == 2**31 - 1 for thread in others)

    assert seen["AUTO"]["engine"]["pid"] == seen["STANDALONE"]["engine"]["pid"] == agent.process.pid
    assert seen["EMBEDDED"]["engine"]["pid"] == seen["EMBEDDED"]["own_pid"]
    assert not seen["CHILD"]["engine_is_left"]
    assert seen["CHILD"]["engine"]["interval_seconds"] == seen["EMBEDDED"]["engine"]["interval_seconds"] == 0.2


def test_embedded_scenarios_take_turns_and_never_pass_for_real_devices(gauger):
    one, two = (gauger.write(f"{count}.yaml", json.dumps({"devices": [A100] * count})) for count in (1, 2))
    program = f"""
import sys
sys.path.append({str(ROOT / "tests/system")!r})
from binding import Failure, Session

def devices(**options):
    try:
        with Session(**options) as session:
            return len(session.look()["devices"])
    except Failure as failure:
        return failure.args[1].split("; ")[-1]

with Session(scenario=sys.argv[1]) as first:
    print(devices(scenario=sys.argv[2]), len(first.look()["devices"]), sep="|")
print(devices(scenario=sys.argv[2]), devices(), sep="|")
"""
    lines = run(gauger, sys.executable, "-c", program, one, two).stdout.splitlines()
    assert lines == ["use the child mode for another|1", "2|use the child mode"]


def test_older_and_newer_callers_get_what_they_have_room_for(gauger):
    _, address = start_agent(gauger, scenario(gauger, devices=DEVICES))
    device = TYPES["gauger_device"]
    known = ctypes.sizeof(device)
    with session_with(gauger, address) as session:
        snapshot, count = session.make("snapshot_take", session.handle), ctypes.c_size_t()
        for size in (device.parent_uuid.offset, known, known + 24):
            memory = bytearray(b"\xaa" * (2 * size + known))
            first, second = (device.from_buffer(memory, i * size) for i in range(2))
            first.size = size
            session.call("get_devices", snapshot, None, ctypes.byref(first), ctypes.c_size_t(2), ctypes.byref(count))
            assert (count.value, first.uuid, second.uuid) == (3, b"GPU-a", b"GPU-b")
            assert (second.size, second.filled) == (size, min(size, known))
            assert set(memory[first.filled : size] + memory[size + second.filled :]) == {0xAA}
        session.library.gauger_snapshot_free(snapshot)


def test_callbacks_hear_of_faults_and_of_the_agents_end(gauger):
    file = scenario(gauger, devices=DEVICES, jobs=JOBS)
    token = gauger.write("token", "secret")
    agent, address = start_agent(gauger, file, "--token-file", token)
    with pytest.raises(Failure, match="token"):
        session_with(gauger, address)
    with session_with(gauger, address, token_file=token) as session:
        power = 1 << CONSTANTS["CONDITION_POWER"]
        own = session.subscribe(conditions=power, own_limits=power, max_power_watts=100)
        errors = session.subscribe(conditions=1 << CONSTANTS["CONDITION_DOUBLE_BIT_ECC"])
        faulty = json.loads(file.read_text())
        faulty["devices"][0]["counters"]["ecc_double_volatile"] = 3
        gauger.write(file.name, json.dumps(faulty))
        wait_for(lambda: own and errors, "both violations")
        assert (errors[0]["device_uuid"], errors[0]["value"], errors[0]["limit"]) == ("GPU-a", 3, -1)
        assert [(one["owner"]["user"], one["share"]) for one in errors[0]["holders"]] == [("vision", 1)]
        assert own[0]["value"] > own[0]["limit"] == 100

        agent.stop(signal.SIGKILL)
        wait_for(lambda: own[-1]["kind"] == errors[-1]["kind"] == CONSTANTS["NOTICE_ERROR"], "the last notices")
        assert address in errors[-1]["message"] and len(errors) == 2
        with pytest.raises(Failure, match="cannot connect"):
            session.look()
