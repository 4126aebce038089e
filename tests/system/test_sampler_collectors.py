"""Collectors in shared libraries."""

import signal
import subprocess

from harness import ROOT
from sampling import sampler, sleeper

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]

UNRULY = r"""
#include <gauger/collector.h>
#include <gauger/gauger.h> /* A collector may call libgauger. */
#include <unistd.h>

static size_t columns(void* state, const gauger_plugin_column** columns) {
  static const gauger_plugin_column column = {sizeof column, GAUGER_COLUMN_GAUGE, "value", NULL};
  (void)state;
  *columns = &column;
  return 1;
}

static int print_and_hang(void* state, double* values, char* error, size_t error_size) {
  (void)state, (void)error, (void)error_size;
  values[0] = (double)write(STDOUT_FILENO, "chatter\n", 8);
  for (;;) pause();
  return 0;
}

const gauger_plugin* gauger_get_plugin(void) {
  static const gauger_plugin plugin = {sizeof plugin, NULL, columns, print_and_hang, NULL};
  return &plugin;
}
"""


def build(gauger, name, source):
    library = ["-shared", "-fPIC", "-fvisibility=hidden", "-o", gauger.home / name]
    subprocess.run(["cc", *STRICT, f"-I{ROOT}/include", source, *library], check=True)


def test_the_example_gives_its_columns(gauger):
    build(gauger, "libspool.so", ROOT / "examples/spool_collector.c")
    inbox = gauger.home / "inbox"
    inbox.mkdir()
    options = ("--option", "spool.folder=inbox", "--option", "spool.log=job.log")
    with sleeper() as watched, sampler(gauger, watched.pid, "--library", "spool=libspool.so", *options) as lines:
        assert lines.description["own_collectors"] == ["spool"]
        assert lines.description["columns"][-1] == {"name": "spool.logged", "kind": "counter", "unit": "bytes"}
        lines.row(lambda row: row["spool"] == {"waiting": 0, "logged": None})
        (inbox / "a").touch()
        gauger.write("job.log", "x" * 100)
        lines.row(lambda row: row["spool"] == {"waiting": 1, "logged": 100})
        gauger.write("job.log", "rotated")
        lines.row(lambda row: row["spool"]["logged"] == 107)

        inbox.rename(gauger.home / "away")
        lines.row(lambda row: row["spool"]["waiting"] is None and lines.notes)
        inbox.mkdir()
        lines.row(lambda row: row["spool"]["waiting"] == 0)
        (note,) = lines.notes
        assert "'spool' has failed" in note and "cannot list inbox" in note


def test_a_collector_that_fails_as_the_watched_process_ends_gives_no_note(gauger):
    build(gauger, "libspool.so", ROOT / "examples/spool_collector.c")
    with sleeper() as watched:
        arguments = ("--library=files=libspool.so", f"--option=files.folder=/proc/{watched.pid}/fd")
        with sampler(gauger, watched.pid, *arguments, interval="1m") as lines:
            assert lines.row()["files"]["waiting"] >= 3
            lines.process.send_signal(signal.SIGSTOP)
            watched.kill()
            watched.wait()
            lines.process.send_signal(signal.SIGCONT)
            assert ([row["files"]["waiting"] for row in lines.rest()], lines.notes) == ([None], [])


def test_bad_libraries_cost_only_their_own_columns(gauger):
    build(gauger, "libspool.so", ROOT / "examples/spool_collector.c")
    build(gauger, "unruly.so", gauger.write("unruly.c", UNRULY))
    build(gauger, "other.so", gauger.write("other.c", "int other;\n"))
    libraries = ("good=libspool.so", "bare=libspool.so", "lost=lost.so", "other=other.so", "unruly=unruly.so")
    arguments = [*(f"--library={each}" for each in libraries), "--option=good.folder=.", "--python=snake=lab:Queue"]
    with sleeper() as watched, sampler(gauger, watched.pid, *arguments) as lines:
        assert lines.description["own_collectors"] == ["good", "unruly"]
        lines.row(lambda row: any("stalled" in note for note in lines.notes))
        row = lines.row(lambda row: row["good"]["waiting"])
        assert row["unruly"] == {"value": None} and row["process"]["count"] == 1
        assert lines.stop()
        notes = {note.split("'")[1]: note for note in lines.notes if note != "chatter"}
        assert len(lines.notes) == len(notes) + 1 and set(notes) == {"bare", "lost", "other", "snake", "unruly"}
        assert "needs the option folder" in notes["bare"] and "No such file" in notes["lost"]
        assert "lacks the function gauger_get_plugin" in notes["other"] and "subprocess_python" in notes["snake"]


def test_a_collector_that_aborts_is_named_as_the_likely_cause(gauger):
    source = "#include <stdlib.h>\n" + UNRULY.replace("for (;;) pause();", 'if (access("now", F_OK) == 0) abort();')
    build(gauger, "libfans.so", gauger.write("fans.c", source))
    gauger.write("gauger.yaml", f"profile: {{collectors: {{fans: {{library: {gauger.home}/libfans.so}}}}}}")
    cause = "; the likely cause is your collector 'fans'"
    summary = gauger.run("profile", "--format", "json", "touch", "now", cwd=gauger.home).stderr
    assert "killed by signal 6, so the time after its last row is missing" + cause in summary
    complaint = gauger.run("profile", "true", cwd=gauger.home, status=1).stderr
    assert "killed by signal 6" in complaint and cause in complaint
