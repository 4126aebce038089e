"""The C API's device calls, on the stand-in drivers."""

import ctypes
import dataclasses
import json
import os
from typing import get_args

import binding
import gauger
import pytest
from gauger import _structs, readings
from harness import HAS_HOSTS_PIDS
from programs import EXAMPLES, run_code, run_python

NODE = {
    "devices": [
        {"name": "a", "uuid": "GPU-a", "model": "H100", "memory": "80GiB", "nvlinks": {"b": 4}, "busy_celsius": 70},
        {"name": "b", "uuid": "GPU-b", "counters": {"remap_failed": 1}},
    ],
    "processes": [{"device": "a", "pid": os.getpid(), "memory": "2GiB", "load": 1}],
}
PRELUDE = """
        import dataclasses, json, os, queue, sys, time
        def show(value):
            print(json.dumps(value, default=dataclasses.asdict))
"""


def layout(struct, start=0):
    for name, kind in struct._fields_:
        offset = start + getattr(struct, name).offset
        yield from layout(kind, offset) if issubclass(kind, ctypes.Structure) else [(offset, ctypes.sizeof(kind))]


def test_every_struct_and_name_is_as_the_header_has_it():
    ours = {name.lower(): kind for name, kind in vars(readings).items() if dataclasses.is_dataclass(kind)}
    ours["collector"] = ours.pop("collectorstatus")
    structs = {name: _structs.struct_of(kind) for name, kind in ours.items()}
    structs |= {"options": _structs.Options, "policy": _structs.Policy}
    theirs = {name.removeprefix("gauger_"): kind for name, kind in binding.TYPES.items() if name.startswith("gauger_")}
    assert structs.keys() == theirs.keys()
    for name, struct in structs.items():
        assert list(layout(struct)) == list(layout(theirs[name])), name
        members = dict(theirs[name]._fields_)
        assert [member for member, _ in struct._fields_] == [m for m in members if not m.endswith("_count")]
        for member, kind in struct._fields_:
            assert kind is members[member] or issubclass(members[member], ctypes._Pointer), member
    enums = {"HEALTH": "Health", "ROLE": "Role", "PATH": "PciePath", "COLLECTOR": "CollectorState"}
    for prefix, alias in (enums | {"CONDITION": "Condition", "NOTICE": "NoticeKind"}).items():
        numbers = {name: value for name, value in binding.CONSTANTS.items() if name.startswith(prefix) and value >= 0}
        read = _structs._MEMBERS[alias][1]
        assert {f"{prefix}_{read(value).upper()}": value for value in numbers.values()} == numbers
        assert len(get_args(getattr(readings, alias))) == len(numbers)


@pytest.mark.skipif(not HAS_HOSTS_PIDS, reason="needs the host's PID namespace")
def test_a_snapshot_and_a_history_show_the_node(simulate):
    simulate(json.dumps(NODE))
    result = run_code(f"""{PRELUDE}
        with gauger.Session(0.1) as session:
            snapshot, stays = session.snapshot(), session.history(os.getppid())
        calls = "devices status holders processes incidents topology engine collectors".split()
        shown = {{call: getattr(snapshot, call)() for call in calls}}
        show(shown | {{"stays": stays, "telemetry": snapshot.telemetry("GPU-a"), "one": snapshot.status("GPU-b")}})
    """)
    shown = json.loads(result.stdout)

    def column(call, *names):
        return [tuple(row[name] for name in names) for row in shown[call]]

    assert column("devices", "uuid", "parent_uuid", "instance", "unified_memory")[0] == ("GPU-a", None, None, False)
    assert column("status", "health", "utilization_ratio") == [("healthy", 1), ("failure", 0)]
    assert column("one", "device_uuid") == [("GPU-b",)]
    assert column("processes", "pid", "role", "memory_bytes") == [(os.getpid(), "tenant", 2 << 30)]
    assert column("holders", "source", "owner") == [("process", shown["processes"][0]["owner"])]
    assert column("incidents", "device_uuid", "severity", "code") == [("GPU-b", "failure", None)]
    assert column("topology", "peer_uuid", "direct_links") == [("GPU-b", 4), ("GPU-a", 4)]
    assert column("stays", "pid", "running", "xid_times") == [(os.getpid(), True, [])]
    assert ("nvml", "working") in column("collectors", "name", "state")
    assert (shown["engine"]["simulated"], shown["engine"]["interval_seconds"]) == (True, 0.1)
    assert (shown["telemetry"]["remap_failed"], shown["telemetry"]["fan_ratio"]) == (0, None)


def test_a_subscriber_hears_of_its_own_limit_and_may_close_the_session(simulate):
    simulate(json.dumps(NODE))
    result = run_code(f"""{PRELUDE}
        session, heard = gauger.Session(0.1), queue.Queue()
        def hear(notice):
            session.close()
            heard.put(notice)
        session.subscribe(hear, "thermal", max_temperature_celsius=65)
        show(heard.get(timeout=30))
    """)
    notice = json.loads(result.stdout)
    assert [notice[name] for name in ("kind", "condition", "value", "limit")] == ["violation", "thermal", 70, 65]
    assert [holder["device_uuid"] for holder in notice["holders"]] == ["GPU-a"]
    assert result.stderr == ""


def test_a_program_and_its_fork_may_end_during_a_callback(simulate):
    simulate(json.dumps(NODE))
    result = run_code(f"""{PRELUDE}
        session, heard = gauger.Session(0.1), queue.Queue()
        session.subscribe(lambda notice: heard.put(0) or time.sleep(1) or print("done"), max_temperature_celsius=65)
        heard.get(timeout=30)
        if os.fork() == 0:
            try:
                session.snapshot()
            except gauger.GaugerError:
                sys.exit(7)
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
    """)
    assert result.stdout == "done\n"


def test_the_example_lists_devices_incidents_and_processes(simulate):
    simulate(json.dumps(NODE))
    lines = run_python(EXAMPLES / "devices.py").stdout.splitlines()
    assert lines[0] == "0 H100: healthy"
    assert lines[1].startswith(f"  process {os.getpid()} of ")
    assert (lines[2].endswith(": failure"), len(lines)) == (True, 4)


@pytest.mark.parametrize(
    ("wrong", "kind", "words"),
    [
        (lambda _: gauger.Session(mode="child"), gauger.GaugerError, "only an embedded engine"),
        (lambda _: gauger.Session(mode="standalone"), gauger.GaugerError, "only an embedded engine"),
        (lambda _: gauger.Session(mode="remote"), gauger.GaugerError, "not a mode"),
        (lambda _: gauger.Session(0), gauger.GaugerError, "from 0.01"),
        (lambda session: session.history(2**32 + 1), gauger.GaugerError, "whole number"),
        (lambda session: session.history(1), gauger.NotFoundError, "not been seen"),
        (lambda session: session.snapshot().status("GPU-z"), gauger.NotFoundError, "GPU-z"),
        (lambda session: session.subscribe(print, ["heat"]), gauger.GaugerError, "thermal"),
        (lambda session: session.subscribe(None), gauger.GaugerError, "give a function"),
        (lambda session: session.close() or session.snapshot(), gauger.GaugerError, "the session is closed"),
    ],
)
def test_a_mistake_is_named(wrong, kind, words):
    with gauger.Session() as session, pytest.raises(kind, match=words):
        wrong(session)


def test_a_sampler_fills_every_built_in_plot(simulate, home):
    simulate(json.dumps(NODE))
    (home / "gauger.yaml").write_text("profile: {collectors: {pss: on}}")
    result = run_code(f"""{PRELUDE}
        with gauger.Profiler(0.1) as profiler:
            time.sleep(0.3)
        show([plot.key for plot in profiler.plots().plots])
    """)
    # The manual's table of the built-in plots.
    table = (EXAMPLES.parent / "docs/profile-settings.md").read_text().partition("| Shown by default |")[2]
    rows = table.partition("| Your collector")[0].splitlines()[2:]
    keys = {key for row in rows for key in row.split("|")[2].split("`")[1::2]}
    assert "net_packets_recv" in keys and set(json.loads(result.stdout)) == keys
