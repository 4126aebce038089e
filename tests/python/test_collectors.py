"""Collectors written in Python."""

import json
import os
import subprocess
import sys

import gauger
import psutil
import pytest
from harness import PROGRAM, wait_for
from programs import EXAMPLES, is_gone, run_python

LAB = """
import ctypes, os, subprocess, sys, time
import gauger

class Good(gauger.Collector):
    columns = [gauger.Column("x"), gauger.Column("reads", "calls", "counter"), gauger.Column("never")]
    reads = 0

    def __init__(self, opening="None", reading="None", closing="None"):
        self.reading, self.closing = reading, closing
        exec(opening)

    def read(self):
        self.reads += 1
        return eval(self.reading) or {"x": self.pid, "reads": self.reads, "never": None}

    def close(self):
        exec(self.closing)

class Stranger:
    pass
"""


@pytest.fixture
def configure(home):
    (home / "lab.py").write_text(LAB)

    def write(**collectors):
        named = {
            name: {"python": how} if isinstance(how, str) else {"python": "lab.py:Good", "options": how}
            for name, how in collectors.items()
        }
        (home / "gauger.yaml").write_text(json.dumps({"profile": {"levels": ["process"], "collectors": named}}))

    return write


def highest(profiler):
    return {column.name: column.spread.highest for column in profiler.summary().columns}


def test_the_examples_columns_reach_summaries_frames_and_plots(home):
    (home / "queue").mkdir()
    (home / "queue/first").write_text("12345")
    with gauger.Profiler(0.05, config=EXAMPLES / "folder_collector.yaml") as profiler:
        wait_for(lambda: highest(profiler)["queue.size"], "a reading")
    assert profiler.monitor == "subprocess_python"
    assert highest(profiler) == {"queue.files": 1, "queue.size": 5}
    assert profiler.frame()["queue_size"].max() == 5
    assert "queue" in profiler.plots().default_subsets
    assert "5 bytes on average" in str(profiler.summary())


def test_the_examples_columns_reach_the_command(home, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    (home / "queue").mkdir()
    (home / "queue/first").write_text("12345")
    flags = ["--config", EXAMPLES / "folder_collector.yaml", "--interval", "0.05", "--summary", "summary.json"]
    result = subprocess.run([PROGRAM, "profile", *flags, "--", "sleep", "1"], capture_output=True, text=True)
    assert "queue.size" in result.stderr
    columns = json.loads((home / "summary.json").read_text())["columns"]
    assert {column["name"]: column["spread"]["highest"] for column in columns} == {"queue.files": 1, "queue.size": 5}


def test_a_module_is_found_where_the_program_would_find_it_and_is_closed(configure, home, monkeypatch):
    (home / "lib/ourlab").mkdir(parents=True)
    (home / "lib/ourlab/meters.py").write_text(LAB)
    monkeypatch.syspath_prepend(home / "lib")
    configure(own="ourlab.meters:Good", closer={"closing": "open('closed', 'w')"})
    with gauger.Profiler(0.02) as profiler:
        wait_for(lambda: profiler.counters()["own.reads"].max() > 3, "readings")
    _, reads, never = (column for column in profiler.summary().columns if column.name.startswith("own."))
    assert highest(profiler)["own.x"] == os.getpid()
    assert (reads.kind, reads.unit, reads.total >= 3, never.spread.mean) == ("counter", "calls", True, None)
    assert (home / "closed").exists()
    assert profiler.counters()["process.count"].max() == 1 + len(psutil.Process().children(recursive=True))


FAULTS = {
    "no_file": ("absent.py:Good", "No such file"),
    "no_module": ("absent:Good", "No module named 'absent'"),
    "no_class": ("lab.py:Stranger", "derives from gauger.Collector"),
    "wrong_option": ({"colour": "red"}, "unexpected keyword argument 'colour'"),
    "bad_columns": ({"opening": "self.columns = ['x']"}, "not a list of gauger.Column"),
    "bad_kind": ({"opening": "self.columns = [gauger.Column('x', kind='rate')]"}, "'gauge' or 'counter'"),
    "bad_name": ({"opening": "self.columns = [gauger.Column('a b')]"}, "a b"),
    "quits_at_once": ({"opening": "os._exit(4)"}, "exited with status 4"),
    "raises": ({"reading": "1 / 0"}, "ZeroDivisionError: division by zero (lab.py, line 15)"),
    "exits": ({"reading": "sys.exit(3)"}, "SystemExit: 3"),
    "killed": ({"reading": "os.kill(os.getpid(), 9)"}, "signal 9"),
    "gives_a_list": ({"reading": "[1]"}, "return a dict"),
    "gives_text": ({"reading": "{'x': 'many'}"}, "'many' for x"),
    "misspells": ({"reading": "{'y': 1}"}, "'y', which is not among its columns"),
    "keeps_the_gil": ({"reading": "ctypes.PyDLL(None).sleep(600)"}, ""),
    "waits_for_a_program": ({"reading": "subprocess.run(['sleep', '600'])"}, ""),
}


def test_each_fault_costs_only_its_own_columns_and_has_a_note(configure):
    loud = {"reading": "print('row\\t1' * 9000) or os.write(1, b'\\n') and sys.stdin.read()"}
    configure(good={}, loud=loud, **{name: how for name, (how, _) in FAULTS.items()})

    def unexplained():
        notes = profiler.summary().notes
        return [name for name, (_, cause) in FAULTS.items() if not any(name in n and cause in n for n in notes)]

    with gauger.Profiler(0.1) as profiler:
        wait_for(lambda: not unexplained() or profiler.extent[1] - profiler.extent[0] > 20, "the notes")
        assert unexplained() == [], profiler.summary().notes
        helpers = psutil.Process(profiler.nodes[0].sampler_pid).children(recursive=True)
        now = profiler.mark()
        wait_for(lambda: profiler.counters(now)[["good.reads", "loud.reads"]].nunique().min() > 2, "more readings")
    assert {name for name, value in highest(profiler).items() if value == os.getpid()} == {"good.x", "loud.x"}
    assert profiler.summary().cpu_seconds is not None
    wait_for(lambda: all(is_gone(helper.pid) for helper in helpers), "the collectors to end")


def test_a_stalled_collector_ends_with_a_sampler_that_is_killed(configure, home):
    configure(stuck={"reading": "open('stuck', 'w') and time.sleep(600)"})
    with gauger.Profiler() as profiler:
        wait_for((home / "stuck").exists, "the reading")
        sampler = psutil.Process(profiler.nodes[0].sampler_pid)
        (worker,) = sampler.children()
        sampler.kill()
        wait_for(lambda: is_gone(worker.pid), "the collector to end")


def test_by_hand_it_is_the_sampler_and_shows_what_a_collector_prints(configure):
    words = ["--pid", str(os.getpid()), "--python", "own=lab.py:Good", "--option", "own.opening=print('hello')"]
    command = [sys.executable, "-m", "gauger.sampler", *words, "--requests"]
    result = subprocess.run(command, input="", capture_output=True, text=True, check=True, timeout=60)
    assert json.loads(result.stdout.splitlines()[0])["own_collectors"] == ["own"]
    assert result.stderr == "hello\n"
    assert "--pid" in run_python("-m", "gauger.sampler", "--help").stdout
    assert len(run_python("-m", "gauger.sampler", "--wrong", status=2).stderr.splitlines()) == 1
