"""`gauger demo --serve` runs real agents and a hub on a made-up cluster."""

import signal
from pathlib import Path

import pytest
from harness import PROGRAM, wait_for


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_the_cluster_has_books_findings_and_faults_and_leaves_nothing_running(gauger):
    gauger.environment["GAUGER_LEDGER"] = str(gauger.ledger)
    demo = gauger.serve((PROGRAM, "demo", "--serve", "--listen", "127.0.0.1:0"))
    assert not gauger.ledger.exists()
    assert "<title>" in demo.get("/")

    fleet = demo.json("/api/v1/fleet")
    assert fleet["simulated"]
    assert (fleet["totals"]["nodes"], fleet["totals"]["devices"]) == (12, 96)
    assert "a100-04" in [node["name"] for node in fleet["nodes"] if node["silent"]]
    report = demo.json("/api/v1/report")
    assert report["fleet"]["capacity_hours"] == pytest.approx(96 * 14 * 24 - 8 * 3, abs=5)
    kinds = {finding["kind"] for finding in demo.json("/api/v1/findings?limit=1000")["findings"]}
    assert kinds >= {"never_used", "gone_idle", "low_use", "unused_devices", "device_fault"}

    pid = demo.process.pid
    agents = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    assert len(agents) == 11
    demo.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, agents)), "the agents' end")
