"""gauger-sampler: its lines, and how it starts and ends."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest
from harness import ROOT
from sampling import SAMPLER, running, sampler, sleeper


def run(gauger, *arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, **streams}
    return subprocess.run([SAMPLER, *map(str, arguments)], env=gauger.environment, text=True, timeout=60, **streams)


def leaves(members, prefix=""):
    for name, value in members.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name


def test_it_describes_itself_and_then_gives_every_column_in_every_line(gauger):
    with sleeper() as watched, sampler(gauger, watched.pid, "--levels", "process,user,system") as lines:
        first, later = lines.row(), lines.row(lambda row: row["ticks"] >= 3)
        described = lines.description
        assert (described["pid"], described["sampler_pid"]) == (watched.pid, lines.process.pid)
        assert (described["node"], described["interval_seconds"]) == (socket.gethostname().split(".")[0], 0.05)
        assert set(described["levels"]) == {"process", "user", "system"}
        names = [column["name"] for column in described["columns"]]
        assert sorted(leaves(later)) == sorted([*names, "time", "monotonic", "ticks", "missed", "marks"])
        assert later["process"]["count"] == 1 and later["process"]["rss_bytes"] > 0
        assert first["process"]["cpu_seconds"] == first["system"]["cpu_seconds"] == first["network"]["sent_bytes"] == 0
        assert abs(later["time"] - time.time()) < 30 and 0 < time.monotonic() - later["monotonic"] < 30
        manual = (ROOT / "docs/sampler.md").read_text()
        assert [name for name in names if f"{name.rpartition('.')[2]}`" not in manual] == []


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_with_a_last_row(gauger, how):
    with sleeper() as watched, sampler(gauger, watched.pid, interval="1m") as lines:
        lines.row()
        lines.process.send_signal(how)
        assert [row["ticks"] for row in lines.rest()] == [0]


@pytest.mark.parametrize("has_pidfd", [True, False])
def test_it_ends_with_the_watched_process_though_nobody_has_waited_for_that(gauger, has_pidfd):
    (gauger.home / "proc").symlink_to("/proc")
    root = "/proc" if has_pidfd else gauger.home / "proc"
    with sleeper() as watched, sampler(gauger, watched.pid, "--proc-root", root, interval="1m") as lines:
        lines.row()
        watched.kill()
        (last,) = lines.rest()
        assert (last["ticks"], last["process"]["count"], lines.notes) == (0, 0, [])
        assert last["network"]["sent_bytes"] is not None


def test_it_ends_with_its_parent(gauger):
    parent = (sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])")
    with sleeper() as watched, sampler(gauger, watched.pid, interval="1m", prefix=parent) as lines:
        lines.row()
        lines.process.kill()
        assert [json.loads(line)["ticks"] for line in lines.process.stdout] == [0]


def test_it_outlives_the_thread_that_started_it(gauger):
    with sleeper() as watched:
        context, started = sampler(gauger, watched.pid), []
        thread = threading.Thread(target=lambda: started.append(context.__enter__()))
        thread.start()
        thread.join()
        ended_at = time.monotonic()
        try:
            started[0].row(lambda row: row["monotonic"] > ended_at + 0.2)
        finally:
            context.__exit__(None, None, None)


def test_it_ends_quietly_when_its_reader_goes(gauger):
    with sleeper() as watched, sampler(gauger, watched.pid, interval="1m") as lines:
        lines.row()
        lines.process.stdout.close()
        assert (lines.process.wait(timeout=30), lines.notes) == (0, [])


def test_a_reader_that_takes_no_more_lines_cannot_keep_it_from_ending(gauger):
    with sleeper() as watched, sampler(gauger, watched.pid, interval="10ms") as lines:
        with open(f"/proc/self/fd/{lines.process.stdout.fileno()}", "wb", buffering=0) as pipe:
            os.set_blocking(pipe.fileno(), False)
            while pipe.write(b"x"):
                pass
        lines.process.terminate()
        assert lines.process.wait(timeout=30) == 1


def test_it_works_with_its_input_and_errors_closed_and_raises_its_limit(gauger):
    closing = ("sh", "-c", 'ulimit -Sn 64; exec "$@" <&- 2>&-', "sh")
    with sleeper() as watched, sampler(gauger, watched.pid, "--library", "lost=lost.so", prefix=closing) as lines:
        lines.row(lambda row: row["ticks"] >= 2)
        soft, hard = resource.prlimit(lines.process.pid, resource.RLIMIT_NOFILE)
        assert soft == hard > 64
        assert lines.stop()


def test_each_byte_asks_for_a_row_and_their_end_is_the_samplers(gauger):
    with (
        sleeper() as watched,
        sampler(gauger, watched.pid, "--requests", interval="1m", stdin=subprocess.PIPE) as lines,
    ):
        assert lines.row()["marks"] == 0
        asked_at = time.monotonic()
        os.write(lines.process.stdin.fileno(), b"mmm")
        answer = lines.row()
        assert (answer["marks"], answer["ticks"]) == (3, 0) and answer["monotonic"] > asked_at
        lines.process.stdin.close()
        assert len(lines.rest()) == 1


def test_the_table_format_has_the_notes_among_its_lines(gauger):
    result = run(gauger, "--pid", os.getpid(), "--format", "table", "--requests", "--library", "lost=lost.so")
    kinds = [line.split("\t")[0] for line in result.stdout.splitlines()]
    assert (result.returncode, result.stderr, kinds[0]) == (0, "", "gauger-samples")
    assert kinds[kinds.index("ready") + 1] == "note" and kinds.count("row") == 2


def test_on_each_node_of_a_job_the_process_level_is_the_job(gauger):
    job = str(4_000_000 + os.getpid())
    gauger.environment.update(SLURM_JOB_ID=job, SLURMD_NODENAME="n2")
    with running("sleep", 300, env=gauger.environment) as one, running("sleep", 300, env=gauger.environment):
        with sampler(gauger, 4_194_304, "--home", "n1") as away:
            assert (away.description["node"], list(away.description["levels"])) == ("n2", ["process"])
            row = away.row()
            assert row["process"]["count"] == 2 and "slurm" not in row
        with sampler(gauger, 4_194_304, "--home", "n1", "--levels", "process,slurm") as away:
            row = away.row()
            assert row["process"] == row["slurm"]
        with sampler(gauger, one.pid, "--home", "n2") as home:
            assert home.row()["process"]["count"] == 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ((), 2, "--pid is needed"),
        (("--pid", 1, "--interval", "1ms"), 2, "10ms"),
        (("--pid", 1, "--levels", "galaxy"), 2, "galaxy"),
        (("--pid", 1, "--collectors", "cpu,fan"), 2, "'fan' is not one of"),
        (("--pid", 1, "--every", "cpu=0"), 2, "from 10ms to 1h"),
        (("--pid", 4_194_304), 1, "no process 4194304"),
    ],
)
def test_a_mistake_gives_one_line(gauger, arguments, status, cause):
    result = run(gauger, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert result.stderr.startswith("gauger-sampler: ") and cause in result.stderr


def test_a_full_disk_is_a_failure(gauger):
    with open("/dev/full", "w") as full:
        result = run(gauger, "--pid", os.getpid(), stdout=full)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "No space left" in result.stderr


def test_the_manual_has_every_flag_of_the_help(gauger):
    flags = {word for word in run(gauger, "--help").stdout.split() if word.startswith("--")}
    manual = (ROOT / "docs/sampler.md").read_text()
    assert "--pid" in flags and [flag for flag in flags if f"`{flag}" not in manual] == []
    assert run(gauger, "--version").stdout.startswith("gauger-sampler 0.")
