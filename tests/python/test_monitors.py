"""Python's child, and the monitor of every node on a real Slurm."""

import json
import os
import shlex
import sys

import gauger
import pytest
from slurm_pair import LACK, burn_script, new_folder, two_nodes

needs_slurm = pytest.mark.skipif(LACK is not None, reason=str(LACK))

COLLECTOR = """
import gauger

class Answer(gauger.Collector):
    columns = [gauger.Column("value")]

    def read(self):
        print("Read")
        return {"value": 42}
"""

SPAN = """
import dataclasses, json, subprocess, sys
import gauger

with gauger.Profiler(0.1, monitor="slurm_multinode") as profiler:
    with profiler.span("solve") as span:
        subprocess.run(["srun", sys.executable, *sys.argv[1:]], check=True)
frame = profiler.frame("process", span.start, span.end)
summary = span.summary
print(json.dumps({"rows": len(frame), "known": int(frame["cpu_util_avg"].count()), **dataclasses.asdict(summary)}))
"""

NOTEBOOK = """
%load_ext gauger
%perfmonitor_start 0.1 --monitor slurm_multinode --check-sanity
%perfmonitor_resources
%perfmonitor_stop
"""


def test_the_current_folder_cannot_shadow_the_childs_modules(home, monkeypatch):
    for name in ("gauger", "runpy", "json", "ctypes"):
        (home / f"{name}.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    with gauger.Profiler(monitor="subprocess_python") as profiler:
        assert profiler.running


@pytest.fixture(scope="module")
def slurm():
    with two_nodes() as cluster:
        yield cluster


def in_batch_job(slurm, folder, *command):
    """Returns its output."""
    kept = [f"{name}={os.environ[name]}" for name in ("HOME", "GAUGER_CONFIG", "PYTHONPATH") if name in os.environ]
    output = folder / "output"
    job = slurm.submit(
        "-N2", f"--output={output}", user=0, script=("--wrap", shlex.join(["env", *kept, *map(str, command)]))
    )
    [record] = slurm.records(job)
    assert record.state == "COMPLETED", output.read_text()
    return output.read_text()


@needs_slurm
def test_a_span_covers_both_nodes_and_their_python_collectors(slurm, home):
    (home / "lab.py").write_text(COLLECTOR)
    (home / "gauger.yaml").write_text("profile: {collectors: {answer: {python: 'lab.py:Answer'}}}")
    folder = new_folder(slurm)
    output = in_batch_job(slurm, folder, sys.executable, "-c", SPAN, burn_script(slurm), folder, 0.2, 1)
    summary = json.loads(output.splitlines()[-1])

    seen = {node["node"]: node["cpu_seconds"] for node in summary["nodes"]}
    assert seen["n2"] == pytest.approx(float((folder / "n2").read_text()), abs=0.03)
    assert seen["n1"] >= float((folder / "n1").read_text()) - 0.03
    assert [note for note in summary["notes"] if "sampler" in note] == []
    assert summary["known"] > 0.8 * summary["rows"] > 5
    assert summary["columns"][0]["name"] == "answer.value"


@needs_slurm
def test_the_sanity_check_passes(slurm, home):
    (home / "cells.ipy").write_text(NOTEBOOK)
    output = in_batch_job(slurm, new_folder(slurm), sys.executable, "-m", "IPython", home / "cells.ipy")
    assert "slurm_multinode monitor PASSED" in output
    assert "n1" in output and "n2" in output
