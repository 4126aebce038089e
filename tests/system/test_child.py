"""The child mode: a private agent that lives exactly as long as the command."""

import os
import signal
import stat
from pathlib import Path

import pytest
from harness import wait_for
from scenarios import job, scenario


@pytest.fixture
def node(gauger):
    (gauger.home / "tmp").mkdir()
    gauger.environment["TMPDIR"] = str(gauger.home / "tmp")
    return scenario(gauger, devices=[{"name": "a"}], jobs=[job(7, "vision", ["a"], 0.5)])


def leftovers(gauger):
    return list((gauger.home / "tmp").iterdir())


def child_of(command):
    children = Path(f"/proc/{command.pid}/task/{command.pid}/children")
    return int(wait_for(children.read_text, "the private agent"))


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_it_ends_with_its_parent(gauger, node, how):
    with gauger.start("dmon", "--child", "--simulate", node) as dmon:
        assert dmon.stdout.readline()
        child = child_of(dmon)
        [folder] = leftovers(gauger)
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        dmon.send_signal(how)
        dmon.wait(timeout=30)
    wait_for(lambda: has_ended(child), "the private agent to end")
    assert leftovers(gauger) == []


def test_it_ends_with_its_parent_while_a_driver_hangs_its_start(gauger, node):
    scenario(gauger, devices=[{"name": "a"}], faults=[{"kind": "hang"}])
    with gauger.start("ps", "--child", "--simulate", node) as ps:
        child = child_of(ps)
        ps.kill()
    wait_for(lambda: has_ended(child), "the private agent to end")
    assert leftovers(gauger) == []


def test_its_death_is_a_failure_that_leaves_nothing(gauger, node):
    with gauger.start("dmon", "--child", "--simulate", node, "--interval", "100ms") as dmon:
        assert dmon.stdout.readline()
        os.kill(child_of(dmon), signal.SIGKILL)
        assert dmon.wait(timeout=60) == 1
    assert leftovers(gauger) == []


def test_it_runs_beside_an_agent_and_only_reads_the_books(gauger, node):
    agent = gauger.agent("--simulate", node)
    wait_for(lambda: agent.json("/api/v1/report")["total"]["allocated_hours"], "the first booked second")
    assert gauger.json("ps", "--child", "--simulate", node, "--ledger", gauger.ledger)["devices"]
    agent.stop()
    books = gauger.ledger.read_bytes()
    assert gauger.report("--child") == gauger.report()
    card = ("job", "7", "--ledger", gauger.ledger)
    assert gauger.json(*card, "--child") == gauger.json(*card)
    assert gauger.ledger.read_bytes() == books
    assert leftovers(gauger) == []


def test_it_has_the_commands_settings(gauger, node):
    scenario(gauger, devices=[{"name": "a"}], processes=[{"device": "a", "user": "speech"}])
    settings = gauger.write("own.yaml", "cluster: north")
    shown = gauger.json("ps", "--child", "--simulate", node, "--config", settings, "--node-name", "a, b=c")
    assert shown["node"] == "a, b=c"
    assert shown["devices"][0]["holdings"][0]["owner"]["cluster"] == "north"


def test_why_it_cannot_start_is_told(gauger, node):
    broken = gauger.write("broken.yaml", "devices: [{colour: red}]")
    said = [gauger.run("ps", mode, "--simulate", broken, status=1).stderr for mode in ("--child", "--embedded")]
    assert said[0] == said[1]
    assert "colour" in said[0]
    assert leftovers(gauger) == []


@pytest.mark.parametrize("other", [["--embedded"], ["--connect", "unix:/absent"]])
def test_two_modes_are_refused(gauger, other):
    assert "give one" in gauger.run("ps", "--child", *other, status=2).stderr


def test_only_gauger_starts_one(gauger):
    assert "--child" in gauger.run("agent", "--private", status=2).stderr
    assert "--private" not in gauger.run("agent", "--help").stdout
