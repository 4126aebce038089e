"""The figures, files and messages of `gauger profile`."""

import csv
import json
import os
import resource
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from scenarios import A100, scenario

MIB = 1 << 20
# It works until it has used so many seconds, and prints what getrusage says of it and of its children.
WORKER = """
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
static double used(int who) {
  struct rusage r;
  getrusage(who, &r);
  return r.ru_utime.tv_sec + r.ru_stime.tv_sec + (r.ru_utime.tv_usec + r.ru_stime.tv_usec) / 1e6;
}
int main(int count, char** words) {
  while (clock() < atof(words[1]) * CLOCKS_PER_SEC) {}
  printf("%f", used(RUSAGE_SELF) + used(RUSAGE_CHILDREN));
}
"""
BURN = "import time\nwhile time.process_time() < {}: pass\n"


def summary_of(gauger, *arguments, **options):
    file = gauger.home / "summary.json"
    result = gauger.run("profile", "--summary", file, *arguments, **options)
    return json.loads(file.read_text()), result


def python(code):
    return sys.executable, "-S", "-c", code


class Report(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_summary_has_the_promised_fields_in_a_file_and_as_the_format(gauger):
    summary, result = summary_of(gauger, "--format", "json", "echo", "mine")
    assert next(iter(summary)) == "exit_code"
    promised = (
        "wall_seconds cpu_seconds peak_rss_bytes read_bytes written_bytes devices verdicts samples missed_samples"
    )
    assert set(promised.split()) <= set(summary)
    assert (result.stdout, json.loads(result.stderr)) == ("mine\n", summary)


@pytest.mark.parametrize("name", ["/dev/stdout", "-"])
def test_a_summary_to_standard_output_follows_the_commands(gauger, name):
    log = gauger.home / "log"
    shell = ("sh", "-c", f'("$@"; echo later) > {log}', "sh")
    gauger.run("profile", "--summary", name, "echo", "mine", prefix=shell)
    mine, ours, later = log.read_text().splitlines()
    assert (mine, json.loads(ours)["exit_code"], later) == ("mine", 0, "later")


def test_a_command_that_cannot_run_leaves_an_earlier_runs_files(gauger):
    folder = gauger.home / "run1"
    gauger.run("profile", "--output", folder, "--level", "user", "true")
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert "perf_user.csv" in before
    for program, status in (("pyhton", 127), (gauger.write("script", "exit 5"), 126)):
        summary, result = summary_of(gauger, "--output", folder, program, status=status)
        assert result.stderr.startswith("gauger: cannot run") and result.stderr.count("\n") == 1
        assert summary["exit_code"] == status
        assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    summary_of(gauger, "--output", folder, "sh", "-c", "exit 127", status=127)
    assert json.loads((folder / "summary.json").read_text())["exit_code"] == 127


@pytest.mark.parametrize(
    "script", ['exec "$0" 0.02', 'for i in $(seq 400); do /bin/true; done; exec "$0" 0'], ids=["20 ms", "400 children"]
)
def test_cpu_seconds_are_within_two_percent_of_getrusage(gauger, script):
    worker = gauger.home / "worker"
    subprocess.run(["cc", "-static", "-o", worker, gauger.write("worker.c", WORKER)], check=True)

    def agrees():
        summary, result = summary_of(gauger, "sh", "-c", script, worker)
        assert summary["cpu_seconds"] >= float(result.stdout) - 1e-5
        return summary["cpu_seconds"] <= 1.02 * float(result.stdout)

    # It cannot count its own exit, which on a busy machine sometimes costs more than 2% of 20 ms.
    assert any(agrees() for _ in range(8))


@pytest.mark.parametrize("then", ["", "import os; os.close(1); time.sleep(3)"], ids=["ended", "still running"])
def test_an_orphan_is_counted(gauger, then):
    summary, _ = summary_of(gauger, "sh", "-c", '("$@" 2>&- &) | cat', "sh", *python(BURN.format(0.3) + then))
    assert 0.29 < summary["cpu_seconds"] < 0.4


def test_a_child_from_before_we_began_is_not_counted(gauger):
    fifo = gauger.home / "fifo"
    os.mkfifo(fifo)
    stranger = gauger.write("stranger.py", f"out = open('{fifo}', 'w')\n" + BURN.format(0.3))
    summary, _ = summary_of(gauger, "cat", fifo, prefix=("sh", "-c", f'{sys.executable} {stranger} & exec "$@"', "sh"))
    assert summary["cpu_seconds"] < 0.1


def test_a_peak_between_ticks_is_seen_and_our_own_memory_is_not(gauger):
    summary, _ = summary_of(gauger, "--interval", "1m", *python("b'x' * (100 << 20)"))
    assert 100 * MIB < summary["peak_rss_bytes"] < 120 * MIB
    summary, result = summary_of(gauger, "true")
    assert summary["peak_rss_bytes"] < 8 * MIB
    assert "memory is unknown" not in result.stderr


def test_the_interval_is_the_flags_or_the_sections_and_never_the_agents(gauger):
    def rows(*flags):
        gauger.run("profile", "--output", gauger.home / "out", *flags, "sleep", "0.35")
        with (gauger.home / "out/perf_process.csv").open() as file:
            return len(list(csv.DictReader(file)))

    gauger.environment["GAUGER_INTERVAL"] = "1h"
    gauger.write("gauger.yaml", "interval: 1h")
    assert rows() > 1
    gauger.write("gauger.yaml", "profile: {interval: 1m}")
    assert rows() <= 2
    assert rows("--interval", "10ms") > 2


@pytest.mark.parametrize(
    "flags, status, message",
    [
        (("--interval", "1ms"), 2, "--interval: '1ms' is not between 10ms and 1m"),
        (("--level", "node"), 2, "--level: "),
        (("--level", "slurm"), 2, "needs a Slurm allocation"),
        (("--all-nodes",), 2, "needs a Slurm allocation"),
        (("--format", "csv"), 2, "unknown format"),
        (("--outptu", "--"), 2, "--outptu"),
        (("--output", ""), 2, "--output: the path is empty"),
        (("--output", "gauger.yaml"), 1, "cannot make the folder gauger.yaml"),
        (("--output", "/proc/self"), 1, "cannot write /proc/self/summary.json"),
        (("--summary", "absent/summary.json"), 1, "cannot write absent/summary.json: No such file"),
        (("--summary", "."), 1, "cannot write .: Is a directory"),
        (("--config", "bad.yaml"), 1, "bad.yaml:1"),
        (("--simulate", "bad.yaml"), 1, "bad.yaml:1"),
    ],
)
def test_a_mistake_is_refused_in_one_line_before_the_command_runs(gauger, flags, status, message):
    gauger.write("bad.yaml", "profile: {intervall: 1s}")
    result = gauger.run("profile", *flags, "echo", "ran", status=status, cwd=gauger.home)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert message in result.stderr


@pytest.mark.parametrize("words", [(), ("--",)])
def test_a_command_is_needed(gauger, words):
    assert "no command to run" in gauger.run("profile", *words, status=2).stderr


def test_a_failed_write_costs_neither_the_status_nor_the_summary_nor_an_earlier_file(gauger):
    out = gauger.home / "out"
    gauger.run("profile", "--output", out, "true")
    before = {file.name: file.read_bytes() for file in out.iterdir()}
    result = gauger.run(
        *("profile", "--output", out, "--summary", "/dev/full", "sh", "-c", "exit 9"),
        status=9,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
    )
    assert "sh exited with status 9" in result.stderr
    assert "cannot write /dev/full: No space left" in result.stderr
    assert "report.html: File too large" in result.stderr
    assert {file.name: file.read_bytes() for file in out.iterdir()} == before


def test_a_sampler_that_dies_costs_only_its_samples(gauger):
    kill_sampler = (
        "import glob, os, time\n"
        "time.sleep(0.3)\n"
        "lists = [open(file).read() for file in glob.glob(f'/proc/{os.getppid()}/task/*/children')]\n"
        "for pid in ' '.join(lists).split():\n"
        "    if open(f'/proc/{pid}/comm').read() == 'gauger-sampler\\n': os.kill(int(pid), 9)\n"
    )
    command = python(kill_sampler + BURN.format(0.3) + "os._exit(6)")
    summary, result = summary_of(gauger, "--output", gauger.home / "out", *command, status=6)
    assert summary["cpu_seconds"] == pytest.approx(0.3, abs=0.02)
    assert any("sampler" in note and note in result.stderr for note in summary["notes"])
    assert 'class="gap"' in (gauger.home / "out/report.html").read_text()


def test_python_collectors_that_cannot_start_cost_a_note(gauger):
    gauger.write("lab.py", "class Queue: pass")
    gauger.write("gauger.yaml", "profile: {collectors: {queue: {python: 'lab.py:Queue'}}}")
    gauger.environment["PATH"] = str(gauger.home)
    summary, result = summary_of(gauger, "/bin/echo", "ran")
    assert result.stdout == "ran\n"
    assert any("Python collectors are left out" in note and "python3" in note for note in summary["notes"])


def test_one_node_of_several_hints_at_the_rest(gauger):
    gauger.environment |= {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "1"}
    assert "--all-nodes" not in gauger.run("profile", "true").stderr
    gauger.environment["SLURM_JOB_NUM_NODES"] = "4"
    assert "4 nodes; --all-nodes covers every one" in gauger.run("profile", "true").stderr


def test_the_folder_has_each_level_and_no_secret_and_names_stay_text(gauger):
    name = "<script>\x1b[2J&{{x}}"
    program = gauger.write(name, "#!/bin/sh\nsleep 0.3")
    program.chmod(0o755)
    gauger.write("gauger.yaml", "profile: {levels: [system, slurm]}")
    out = gauger.home / "deep" / "out"
    result = gauger.run("profile", "--output", out, program, "--token=hunter2")
    files = {file.name: file.read_text() for file in out.iterdir()}
    assert set(files) == {"summary.json", "samples.tsv", "perf_process.csv", "perf_system.csv", "report.html"}
    assert not any("hunter2" in text or "\x1b" in text for text in (result.stderr, *files.values()))
    assert files["perf_process.csv"].startswith("time,cpu_util_avg,")

    report = Report(out / "report.html")
    assert r"<script>\x1b[2J&{{x}}" in report.text
    assert "svg" in report.tags and "script" not in report.tags
    assert not report.attributes & {"src", "href"}

    gauger.write("gauger.yaml", "profile: {plots: {default_subsets: [mem]}}")
    gauger.run("profile", "--output", out, "sleep", "0.1")
    assert not (out / "perf_system.csv").exists()
    assert Report(out / "report.html").tags.count("figure") == 1


def test_a_simulated_device_that_is_held_and_idle_gets_its_verdict(gauger):
    file = scenario(gauger, devices=[A100, A100])
    held = {**json.loads(file.read_text()), "processes": [{"device": "1", "pid": "PID", "memory": "9GiB", "load": 0}]}
    draft = gauger.write("draft", json.dumps(held))
    script = f"sed -i s/PID/$$/ {draft}; mv {draft} {file}; sleep 3"
    summary, result = summary_of(gauger, "--simulate", file, "--output", gauger.home / "out", "sh", "-c", script)
    assert summary["simulated"]
    assert [device["used"] for device in summary["devices"]] == [False, True]
    [verdict] = summary["verdicts"]
    assert verdict["tag"] == "gpu-allocated-but-not-used"
    for text in (result.stderr, Report(gauger.home / "out/report.html").text):
        for words in ("SIMULATED", "nvidia 1", "9 GiB", verdict["tag"], verdict["evidence"], verdict["advice"]):
            assert words in text
