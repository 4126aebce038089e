"""The limits on flags, imports, replays and collectors."""

import itertools
import json
import subprocess

import pytest
from harness import ROOT
from limits_rig import answering, capped_fixture, passes, passes_each  # noqa: F401

ABSENT = "absent-file"
HEADER = "user,start,end,gpus\n"
RUN = "u,2026-01-01,2026-01-02,1\n"
SACCT = "JobID|User|Start|End|AllocTRES|NodeList\n1|u|2026-01-01T00:00:00|2026-01-02T00:00:00|{}|{}\n"


def report(capped, *arguments):
    if not capped.ledger.exists():
        capped.import_("csv", capped.write("runs.csv", HEADER + RUN))
    return capped.complaint("report", "--ledger", capped.ledger, *arguments)


@passes_each("Any input", {"A duration": "--last={}".format, "A time": "--to={}-01-01".format})
def test_a_window(capped, limit, make):
    limit.check(lambda amount: report(capped, make(amount)))


@passes("Any input", "A Unix socket")
def test_a_sockets_path(capped, limit):
    def ask(size):
        return capped.complaint("ps", "--connect", f"unix:{capped.home}/".ljust(size + 5, "s"), then="No such file")

    limit.check(ask)


@passes_each(
    "Reports",
    {"Conditions": lambda count: ["--where=user=u"] * count, "`--top`": lambda count: ["--summary", f"--top={count}"]},
)
def test_a_report(capped, limit, make):
    limit.check(lambda count: report(capped, *make(count)))


@passes("Commands", "`process")
def test_how_long_a_process_is_watched(capped, limit):
    limit.check(lambda length: capped.complaint("process", 1, "--duration", length, "--simulate", ABSENT, then=ABSENT))


@passes("Commands", "`dcgm-exporter")
def test_the_exporters_interval(capped, limit):
    limit.check(lambda count: capped.complaint("dcgm-exporter", "-c", count, "-f", ABSENT, then=ABSENT))


def schedule(capped, flag, value):
    return capped.complaint("scheduler", f"{flag}={value}", "--kubeconfig", ABSENT, then=ABSENT)


@passes("Scheduler", "`--reserve", "`--lease-duration", "`--request")
def test_a_time_of_the_scheduler(capped, limit):
    limit.check(lambda length: schedule(capped, *limit.names, length))


@passes("Scheduler", "Bytes in")
def test_the_leases_names(capped, limit):
    for flag in limit.names:
        limit.check(lambda size, flag=flag: schedule(capped, flag, "n" * size))


@passes_each(
    "Imports",
    {
        "A row's devices": lambda count: f"{HEADER}u,2026-01-01,2026-01-02,{count}\n",
        "A row, ": lambda size: "start,end,gpus,other\n" + "2026-01-01,2026-01-02,1,".ljust(size, "x") + "\n",
        "Columns": lambda count: (
            "start,end,gpus" + "".join(f",c{n}" for n in range(count - 3)) + "\n"
            f"2026-01-01,2026-01-02,1{',' * (count - 3)}\n"
        ),
        "Lines": lambda count: "title\n" * (count - 1) + HEADER + RUN,
        "Bytes in a name": lambda size: HEADER + RUN.replace("u", "u" * size),
        "A run's length": lambda years: f"{HEADER}u,2010-01-01,{2010 + years}-01-01,1\n",
        "Running": lambda count: HEADER + RUN + "u,2026-01-01,,1\n" * count,
    },
)
def test_a_table(capped, limit, make):
    limit.check(lambda amount: capped.complaint("import", "csv", capped.write("file", make(amount)), "--dry-run"))


@passes_each(
    "Imports",
    {
        "A row's devices": lambda count: (f"gres/gpu={count}", "n1"),
        "A row's types": lambda count: (",".join(f"gres/gpu:t{n}=1" for n in range(count)), "n1"),
        "A row's nodes": lambda count: ("gres/gpu=1", f"n[1-{count}]"),
        "Bytes in a node": lambda size: ("gres/gpu=1", "n" * size),
    },
)
def test_a_dump_of_sacct(capped, limit, make):
    def read(amount):
        return capped.complaint("import", "sacct", capped.write("file", SACCT.format(*make(amount))), "--dry-run")

    limit.check(read)


@pytest.mark.parametrize(
    "command", ["import csv - --dry-run", "import sacct - --dry-run", "replay - --fleet 1x8", "replay --fleet-file -"]
)
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("exec cat /dev/zero", "NUL byte"),
        (r"exec tr '\0' x < /dev/zero", "the line is longer than"),
        (r"exec tr '\0' '\r' < /dev/zero", "the line is longer than"),
        ("exec yes", ""),
    ],
    ids=["zeros", "line", "returns", "words"],
)
def test_an_endless_table_is_refused(capped, command, source, cause):
    with subprocess.Popen(source, shell=True, stdout=subprocess.PIPE) as writer:
        said = capped.complaint(*command.split(), stdin=writer.stdout)
        writer.kill()
    assert "standard input" in said and cause in said


def import_history(capped, blocks_for, *arguments):
    with answering(blocks_for) as url:
        return capped.complaint("import", "prometheus", url, "--dry-run", *arguments, then="no series")


@passes_each("Prometheus", {"The window": "--last={}d".format, "`--max-gap`": "--max-gap={}".format})
def test_a_flag_of_a_history(capped, limit, make):
    step = 1000 if limit.names else 1
    nothing = [b'{"status": "success", "data": []}']
    limit.check(lambda amount: import_history(capped, lambda _: nothing, make(amount)), step=step)


@passes("Prometheus", "An answer")
def test_an_endless_answer_of_prometheus(capped, limit):
    for arguments in ((), ("--dialect", "dcgm")):
        limit.assert_named_in(import_history(capped, lambda _: itertools.repeat(b" " * (1 << 20)), *arguments))


def replay(capped, *arguments, gpus=1):
    trace = capped.write("trace.csv", f"{HEADER}u,2026-01-01,2026-01-02,{gpus}\n")
    said = capped.complaint("replay", trace, *arguments)
    flags = [str(word).split("=")[0] for word in arguments if str(word).startswith("--")]
    assert not said or any(flag in said for flag in flags), f"no flag is named in {said!r}"
    return said


@passes("Replay", "`--gpus-per-pod`", "`--add-gpus`", "`--pod-gap`", "`--deadlock")
def test_a_rule_of_a_replay(capped, limit):
    step = 1 if "gpus" in limit.what else 1000
    for flag in limit.names:
        limit.check(lambda amount, flag=flag: replay(capped, "--fleet=1x1024", f"{flag}={amount}"), step=step)
        assert flag in replay(capped, "--fleet=1x8", f"{flag}={'9' * 30}")


@passes_each(
    "Replay",
    {
        "Nodes": lambda count: [f"--fleet={count}x8"],
        "GPUs of": lambda count: [f"--fleet=1x{count}"],
        "Larger": lambda count: ["--fleet=1x8", *(f"--add-gpus={n + 1}" for n in range(count))],
    },
)
def test_a_fleet(capped, limit, make):
    limit.check(lambda count: replay(capped, *make(count)))


@passes("Replay", "Nodes")
def test_added_nodes_count(capped, limit):
    said = replay(capped, "--fleet=1x1", f"--add-gpus={limit.most}")
    limit.assert_named_in(said)
    assert "--add-gpus" in said


@passes("Replay", "Pods of a job")
def test_the_pods_of_a_job(capped, limit):
    limit.check(lambda count: replay(capped, "--fleet=4x1024", "--gpus-per-pod=1", gpus=count))


@passes_each(
    "Profiler",
    {
        "The interval": lambda length: {"interval": length},
        "A collector's own": lambda length: {"collectors": {"pss": {"interval": length}}},
        "Collectors of": lambda count: {"collectors": {f"c{n}": {"library": "./none.so"} for n in range(count)}},
    },
)
def test_the_profilers_settings(capped, limit, make):
    def profile(amount):
        settings = capped.write("file", json.dumps({"profile": make(amount)}))
        return capped.complaint("profile", "--config", settings, "--", "true")

    limit.check(profile)


SIZED_COLLECTOR = r"""
#include <gauger/collector.h>
#include <stdio.h>
#include <stdlib.h>

static size_t columns(void* state, const gauger_plugin_column** columns) {
  static gauger_plugin_column all[1000];
  static char names[1000][100];
  const int count = atoi(getenv("COUNT"));
  for (int i = 0; i < count; ++i) {
    sprintf(names[i], "c%0*d", atoi(getenv("LENGTH")) - 1, i);
    all[i] = (gauger_plugin_column){sizeof *all, GAUGER_COLUMN_GAUGE, names[i], NULL};
  }
  *columns = all;
  return count;
}

static int read_nothing(void* state, double* values, char* error, size_t error_size) { return 0; }

const gauger_plugin* gauger_get_plugin(void) {
  static const gauger_plugin plugin = {sizeof plugin, NULL, columns, read_nothing, NULL};
  return &plugin;
}
"""


@passes_each("Profiler", {"Columns": lambda count: (count, 8), "Bytes in a column": lambda size: (1, size)})
def test_a_collectors_columns(capped, limit, make):
    library, source = capped.home / "sized.so", capped.write("sized.c", SIZED_COLLECTOR)
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/include", source, "-o", library], check=True)
    settings = capped.write("file", json.dumps({"profile": {"collectors": {"sized": {"library": str(library)}}}}))

    def notes(amount):
        capped.environment["COUNT"], capped.environment["LENGTH"] = map(str, make(amount))
        summary = capped.home / "summary.json"
        assert capped.complaint("profile", "--config", settings, "--summary", summary, "--", "true") == ""
        return "".join(note for note in json.loads(summary.read_text())["notes"] if "sized" in note)

    limit.check(notes)
